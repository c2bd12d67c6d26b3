//! What a request looks like, for models that see and for those that do not.

use super::*;
use crate::support::{files_in, utf16};

const PLACEHOLDER: &str =
    "[User shared an image, but the current model does not support image recognition]";

#[test]
fn bare_records_and_a_prompt_make_one_user_message() {
    let (rig, image) = (Rig::new(), png(1200, 800, 1));
    let record = file(&rig, "a.png", &image);
    let source = text(&format!("[Image source: {}]", record["path"].as_str().unwrap()));
    let body = run(&rig, &["--prompt", "hi"], &record).exits(0).record();
    assert_eq!(
        body,
        json!({"model": "seer", "messages": [user([text("hi"), url(&data_url(&image)), source.clone()])]})
    );
    let wordless = run(&rig, &["--prompt", " "], &record).record();
    assert_eq!(wordless["messages"], json!([user([url(&data_url(&image)), source])]));
}

#[test]
fn messages_come_one_a_line_in_an_array_or_in_a_body() {
    let rig = Rig::new();
    let messages = json!([user("a"), {"role": "assistant", "content": "b"}]);
    let lines = format!("{}\n\n{}\n", messages[0], messages[1]);
    for input in [
        lines.clone().into_bytes(),
        utf16(&lines),
        format!("{messages:#}").into(),
        format!("{:#}", json!({"messages": messages})).into(),
    ] {
        assert_eq!(
            rig.command("wave-convert").write_stdin(input).run().exits(0).record()["messages"],
            messages
        );
    }
    assert_eq!(run(&rig, &[], "").exits(0).text(), "");
}

#[test]
fn a_body_keeps_its_other_fields_and_names_the_model() {
    let rig = Rig::new();
    let assistant = json!({
        "role": "assistant", "content": "", "reasoning_content": "hm", "reasoning_details": [{"b": 1, "a": 2}],
        "tool_calls": [{"id": "c", "type": "function", "function": {"name": "f", "arguments": "{}"}, "extra_content": {"google": 1}}],
    });
    let body = json!({"model": "theirs", "messages": [assistant], "temperature": 0.5, "tools": [{"x": 1}]});
    assert_eq!(*convert(&rig, &[], &body), body);
    assert_eq!(convert(&rig, &["-m", "mine"], &body).model(), "mine");
}

#[test]
fn text_alone_is_a_plain_string_and_no_part_is_empty() {
    let rig = Rig::new();
    let audio = json!({"type": "input_audio", "input_audio": {}});
    let body = convert(
        &rig,
        &[],
        json!([user([text("a"), text(""), text("b")]), user([text(""), audio.clone()])]),
    );
    assert_eq!(body.messages(), [user("a\nb"), user([audio])]);
}

#[test]
fn a_text_only_model_gets_a_placeholder_and_a_path_for_each_image() {
    let rig = Rig::new();
    let [a, b] = [file(&rig, "a.png", png(4, 4, 1)), file(&rig, "b.png", png(9000, 4, 2))];
    let expected = format!(
        "hi\n{PLACEHOLDER}\n[Image source: {}]\n{PLACEHOLDER}\n[Image source: {}]",
        a["path"].as_str().unwrap(),
        b["path"].as_str().unwrap()
    );
    let message = user([text("hi"), a, b]);
    let for_seer = convert(&rig, &[], &message);
    for (args, input) in [
        (&["-m", "blind"][..], &message),
        (&["--text-only"], &message),
        (&["-m", "blind"], &for_seer),
    ] {
        assert_eq!(convert(&rig, args, input).messages(), [user(expected.as_str())]);
    }
}

#[test]
fn a_data_url_is_saved_so_that_it_has_a_path() {
    let (rig, image) = (Rig::new(), png(4, 4, 1));
    let message = user([url(&data_url(&image))]);
    let [seen, blind] = ["seer", "blind"].map(|model| convert(&rig, &["-m", model], &message));
    assert_eq!(seen.sources(), blind.sources());
    assert_eq!(std::fs::read(&seen.sources()[0]).unwrap(), image);
    assert_eq!(seen.images(), [image]);
}

#[cfg(unix)]
#[test]
fn an_image_that_cannot_be_saved_goes_without_a_path() {
    let (rig, image) = (Rig::new(), png(4, 4, 1));
    std::fs::remove_dir(&rig.tmp).unwrap();
    let message = user([url(&data_url(&image))]);
    assert_eq!(convert(&rig, &[], &message).messages(), std::slice::from_ref(&message));
    assert_eq!(convert(&rig, &["--text-only"], &message).text(), PLACEHOLDER);
}

#[test]
fn web_urls_pass_through_unfetched() {
    let rig = Rig::new();
    let message = user([
        json!({"type": "image_url", "image_url": {"url": rig.server.url(), "detail": "low"}}),
    ]);
    assert_eq!(convert(&rig, &[], &message).messages(), std::slice::from_ref(&message));
    assert!(convert(&rig, &["--text-only"], &message).holds(PLACEHOLDER).urls().is_empty());
    assert_eq!(rig.server.count(), 0);
}

#[test]
fn tool_images_follow_all_of_the_turns_results_in_one_user_message() {
    let (rig, images) = (Rig::new(), [png(4, 4, 1), png(4, 4, 2)]);
    let [a, b] = images
        .each_ref()
        .map(|bytes| json!({"type": "image", "data": base64(bytes), "mimeType": "image/gif"}));
    let mut messages = tool_turn(&[json!([text("shot"), a]), json!([b]), json!("plain")]);
    messages.push(json!({"role": "assistant", "content": "done"}));

    let body = convert(&rig, &[], json!(messages));
    assert_eq!(body.roles(), ["user", "assistant", "tool", "tool", "tool", "user", "assistant"]);
    assert_eq!(body.messages()[1]["content"], "");
    assert!(body.tool_results().iter().all(|result| !result.is_empty()));
    assert_eq!(body.urls(), images.each_ref().map(|bytes| data_url(bytes)));
    assert!(files_in(&rig.tmp).is_empty());

    let body = convert(&rig, &["--text-only"], json!(messages));
    body.holds(
        "[Tool returned an image, but the current model does not support image recognition]",
    );
    assert!(body.urls().is_empty());
    assert_eq!(
        body.sources().iter().map(|path| std::fs::read(path).unwrap()).collect::<Vec<_>>(),
        images
    );
}

#[test]
fn a_fitted_image_keeps_its_bytes_and_says_how_it_was_scaled() {
    let rig = Rig::new();
    rig.write("a.png", png(2880, 180, 1));
    let fitted = rig.command("wave-shrink").arg("a.png").run().record();
    let body = convert(&rig, &[], &fitted);
    body.holds("2880x180 to 2000x125").holds("1.44");
    assert_eq!(base64(&body.images()[0]), fitted["data"]);
}

#[test]
fn each_slice_says_which_region_it_is() {
    let rig = Rig::new();
    rig.write("page.png", png(300, 5000, 1));
    let fitted = rig.command("wave-shrink").args(["--tile", "page.png"]).run().record();
    let (body, slices) = (convert(&rig, &[], &fitted), fitted["slices"].as_array().unwrap());
    assert_eq!((body.images().len(), body.sources().len()), (slices.len() + 1, 1));
    for (index, slice) in slices.iter().enumerate() {
        body.holds(&format!(
            "[Slice {} of {}: region x=0, y={},",
            index + 1,
            slices.len(),
            slice["region"]["y"]
        ));
    }
    assert_eq!(convert(&rig, &["--text-only"], &*body).text().lines().count(), 2);
}

#[test]
fn an_image_for_an_undeclared_model_is_mentioned_when_a_vision_model_is_set() {
    let rig = Rig::new();
    let record = file(&rig, "a.png", png(4, 4, 1));
    let run_on = |model| run(&rig, &["-m", model], &record).exits(0);
    assert_eq!(run_on("other").says("capabilities.vision").stderr.lines().count(), 1);
    assert!(["seer", "blind", "eyes"].iter().all(|model| run_on(model).stderr.is_empty()));
}

#[test]
fn mutated_input_never_panics() {
    let rig = Rig::new();
    let input = json!(tool_turn(&[json!([
        text("a"),
        url(&data_url(&png(4, 4, 1))),
        file(&rig, "a.png", png(4, 4, 2))
    ])]))
    .to_string();
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..100 {
        let mut bytes = input.clone().into_bytes();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..bytes.len());
            bytes[at] = *random.choice(b"{}[]\",:\\\n0a\xff").unwrap();
        }
        let run = rig.command("wave-convert").write_stdin(bytes).run();
        assert!(run.status == 1 || run.exits(0).record()["messages"].is_array());
    }
}
