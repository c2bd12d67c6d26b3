//! A model that sees gets its images, repaired only where its server would refuse them.

use image::ImageFormat;
use serde_json::{Value, json};

use super::rig::{Proxy, last_sent, sent, text_of, usual};
use super::shapes::{Api, assistant, images_in, sizes_in, user};
use crate::support::{Rig, base64, data_url, png, swatch};

/// A valid PNG with a comment, which wave would cut from an image of its own.
fn commented() -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 2, 2);
    encoder.add_text_chunk("Comment".into(), "kept".into()).unwrap();
    encoder.write_header().unwrap().write_image_data(&[0, 80, 160, 240]).unwrap();
    bytes
}

#[test]
fn a_valid_image_keeps_its_bytes() {
    let rig = Rig::start(usual);
    let proxy = Proxy::start(&rig);
    for api in Api::ALL {
        let body = format!("{:#}", api.asking("seer", "?", &commented()));
        assert_eq!(proxy.call(&format!("POST {}", api.path()), "", body.as_bytes()).status, 200);
        assert_eq!(text_of(&last_sent(&rig)), body);
    }
}

#[test]
fn an_oversize_image_is_fitted_once_so_that_the_21st_changes_nothing() {
    for api in Api::ALL {
        let rig = Rig::start(usual);
        let mut messages = vec![user([api.image(&png(2400, 600, 1))])];
        Proxy::start(&rig).ask(api.path(), &api.body("seer", messages.clone()));
        let first = last_sent(&rig).body;
        assert_eq!(sizes_in(&first), [(2000, 500)]);
        assert!(first[api.list()][0]["content"][1]["text"].to_string().contains("from 2400x600"));

        let [fitted] = &rig.stored("descriptions")[..] else { panic!("not one file") };
        let made = fitted.metadata().unwrap().modified().unwrap();
        messages.extend([assistant("Seen."), user(vec![api.image(&png(8, 8, 2)); 20])]);
        Proxy::start(&rig).ask(api.path(), &api.body("seer", messages));
        let second = last_sent(&rig).body;
        assert_eq!((&second[api.list()][0], images_in(&second).len()), (&first[api.list()][0], 21));
        assert_eq!(fitted.metadata().unwrap().modified().unwrap(), made);
    }
}

#[test]
fn a_wrong_type_is_corrected_and_a_damaged_image_becomes_a_note() {
    let (rig, jpeg, whole) = (Rig::start(usual), swatch(ImageFormat::Jpeg), png(60, 40, 1));
    let proxy = Proxy::start(&rig);
    for api in Api::ALL {
        let parts = [&jpeg, &[][..], &whole[..whole.len() / 2]].map(|bytes| api.image(bytes));
        proxy.ask(api.path(), &api.body("seer", [user(parts)]));
        let sent = last_sent(&rig);
        assert_eq!(images_in(&sent.body), [("image/jpeg".into(), jpeg.clone())]);
        assert_eq!(text_of(&sent).matches("[Image left out").count(), 2);
    }
}

#[test]
fn base64_that_is_wrapped_or_lacks_its_prefix_is_written_properly() {
    let (rig, image) = (Rig::start(usual), crate::support::static_png(40, 1));
    let proxy = Proxy::start(&rig);
    let encoded = base64(&image);
    let wrapped = format!("data:image/png;base64,{}\n{}", &encoded[..76], &encoded[76..]);
    for (api, url) in
        [(Api::Chat, wrapped), (Api::Responses, encoded), (Api::Messages, data_url(&image))]
    {
        proxy.ask(api.path(), &api.body("seer", [user([api.link(&url)])]));
        assert_eq!(images_in(&last_sent(&rig).body), [("image/png".into(), image.clone())]);
    }
}

#[test]
fn a_computer_use_screenshot_is_never_resized() {
    let (rig, screen) = (Rig::start(usual), png(2560, 400, 1));
    let proxy = Proxy::start(&rig);
    let mut bodies = Api::ALL
        .map(|api| (api, api.using("seer", "computer", json!([api.image(&screen)]))))
        .to_vec();

    let api = Api::Messages;
    let mut member = api.using("seer", "screenshot", json!([api.image(&screen)]));
    member["messages"][1]["content"][1]["toolset_name"] = "browser".into();
    let mut insisting = api.asking("seer", "?", &screen);
    insisting["messages"][0]["content"][1]["transformations"] = json!({"oversized_image": "error"});
    bodies.extend([(api, member), (api, insisting)]);

    let output = json!({"type": "computer_screenshot", "image_url": data_url(&screen)});
    let item = json!({"type": "computer_call_output", "call_id": "c", "output": output});
    bodies.push((Api::Responses, Api::Responses.body("seer", [item])));

    for (api, mut body) in bodies {
        body[api.list()]
            .as_array_mut()
            .unwrap()
            .extend([assistant("Done."), user([api.image(&screen)])]);
        proxy.ask(api.path(), &body);
        let sent = last_sent(&rig).body;
        assert_eq!((&images_in(&sent)[0].1, sizes_in(&sent)[1].0), (&screen, 2000));
    }
}

#[test]
fn in_chat_tools_images_follow_all_the_tool_messages_in_one_user_message() {
    let (rig, api, images) = (Rig::start(usual), Api::Chat, [png(8, 8, 1), png(8, 8, 2)]);
    let result =
        |id: &str, content: Value| json!({"role": "tool", "tool_call_id": id, "content": content});
    let body = api.body(
        "seer",
        [
            assistant(Value::Null),
            result("a", json!([api.image(&images[0])])),
            result("b", json!([api.image(&images[1])]).to_string().into()),
            result("c", "text".into()),
            assistant("Done."),
        ],
    );
    Proxy::start(&rig).ask(api.path(), &body);
    let sent = last_sent(&rig);
    assert_eq!(sent.body.roles(), ["assistant", "tool", "tool", "tool", "user", "assistant"]);
    let carrier = &sent.body["messages"][4];
    assert!(!carrier["content"][0]["text"].as_str().unwrap().is_empty());
    assert_eq!(images_in(carrier), images.map(|image| ("image/png".into(), image)));
    assert_eq!(text_of(&sent).matches("iVBOR").count(), 2);
}

#[test]
fn an_image_in_stringified_json_becomes_a_real_one() {
    let (rig, image) = (Rig::start(usual), png(60, 40, 1));
    let proxy = Proxy::start(&rig);
    for api in Api::ALL {
        for text in [json!([api.text("ok"), api.image(&image)]).to_string(), data_url(&image)] {
            for result in [json!(text), json!([api.text(&text), api.text("more")])] {
                proxy.ask(api.path(), &api.using("seer", "shot", result));
                let sent = last_sent(&rig);
                assert_eq!(images_in(&sent.body), [("image/png".into(), image.clone())]);
                assert_eq!(text_of(&sent).matches("iVBOR").count(), 1);
            }
        }
    }
}

#[test]
fn a_models_declared_limits_hold_and_cost_only_answered_images() {
    let (rig, api) = (Rig::start(usual), Api::Chat);
    rig.set("models.seer.image", json!({"formats": ["png"], "maxImages": 2}));
    let proxy = Proxy::start(&rig);
    let old = user([api.image(&png(8, 8, 1)), api.image(&png(9, 9, 2))]);
    let new = api.image(&swatch(ImageFormat::WebP));
    for count in [1, 3] {
        proxy.ask(
            api.path(),
            &api.body("seer", [old.clone(), assistant("Seen."), user(vec![new.clone(); count])]),
        );
    }
    let sent = sent(&rig);
    assert_eq!(sizes_in(&sent[0].body), [(9, 9), (40, 30)]);
    assert_eq!(sizes_in(&sent[1].body), [(40, 30); 3]);
    assert!(!text_of(&sent[1]).contains("image/webp"));
}
