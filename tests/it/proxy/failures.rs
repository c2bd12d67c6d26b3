//! A failed look costs a marker, and a model that turns out not to see costs one request.

use serde_json::{Value, json};

use super::rig::{Proxy, last_sent, looks, sent, text_of, usual};
use super::shapes::{Api, images_in, user};
use crate::support::{KEY, Reply, Rig, Server, png};

const CHAT: &str = "/v1/chat/completions";

fn question(model: &str) -> Value {
    Api::Chat.asking(model, "Is the merger public yet?", &png(60, 40, 1))
}

/// The first request, a look or not, gets `reply`.
fn with_first_reply(reply: Reply) -> Rig {
    Rig::start(move |request| if request.number == 0 { reply.clone() } else { usual(request) })
}

fn with_every_look(reply: Reply) -> Rig {
    Rig::start(
        move |request| if request.body.model() == "eyes" { reply.clone() } else { usual(request) },
    )
}

#[track_caller]
fn assert_marker(rig: &Rig, words: &str) {
    let sent = last_sent(rig);
    let marker = sent.body["messages"][0]["content"][1]["text"].as_str().unwrap();
    assert!(marker.contains(words) && marker.len() < 400, "{marker}");
    assert!(images_in(&sent.body).is_empty());
}

#[test]
fn a_failed_look_is_a_marker_and_the_next_request_tries_again() {
    let rig = with_first_reply(Reply::error(401, "the server's own words"));
    let proxy = Proxy::start(&rig);
    proxy.ask(CHAT, &question("blind"));
    assert_marker(&rig, "not described");
    assert!(!text_of(&last_sent(&rig)).contains("own words"));
    proxy.ask(CHAT, &question("blind"));
    last_sent(&rig).body.holds("SEEN-");
    assert!(proxy.stop().contains("the server's own words"));
}

#[test]
fn an_answer_with_no_text_is_a_failure_and_one_that_lasts_is_not_paid_for_each_turn() {
    let rig = with_every_look(Reply::text(" "));
    let proxy = Proxy::start(&rig);
    let counts = [(); 3].map(|()| {
        proxy.ask(CHAT, &question("blind"));
        assert_marker(&rig, "not described");
        looks(&rig).len()
    });
    assert!(counts[0] < counts[1] && counts[1] == counts[2], "{counts:?}");
    assert!(rig.stored("descriptions").is_empty());
}

#[test]
fn a_vision_model_that_is_down_is_not_waited_for_once_for_every_image() {
    let rig = with_every_look(Reply::error(401, "no"));
    let images: Vec<_> = (0..20).map(|seed| Api::Chat.image(&png(8, 8, seed))).collect();
    Proxy::start(&rig).ask(CHAT, &Api::Chat.body("blind", [user(images)]));
    assert_eq!(text_of(&last_sent(&rig)).matches("not described").count(), 20);
    assert!((4..8).contains(&looks(&rig).len()));
}

#[test]
fn a_slow_look_ends_at_the_limit() {
    let rig = with_every_look(Reply::unfinished([]).hanging());
    let proxy = Proxy::with(&rig, &["--vision-timeout", "1"]);
    proxy.ask(CHAT, &question("blind"));
    assert_marker(&rig, "not described");
    assert!(proxy.stop().contains("--vision-timeout"));
}

#[test]
fn stderr_gets_no_key_and_no_prompt_even_from_a_server_that_echoes_them() {
    let rig = Rig::start(|request| match request.body.model() {
        "eyes" => Reply::error(401, &format!("{KEY} sent {}", request.body.messages()[1])),
        _ => usual(request),
    });
    let proxy = Proxy::start(&rig);
    proxy.ask(CHAT, &question("blind"));
    let (key, stderr) = (proxy.key.clone(), proxy.stop());
    assert!(stderr.contains("not described"));
    assert!(
        ![KEY, &key, "merger", "iVBOR"].iter().any(|secret| stderr.contains(secret)),
        "{stderr}"
    );
}

#[test]
fn with_no_vision_model_the_turn_goes_on_and_both_readers_learn_the_setting() {
    let rig = Rig::start(usual);
    rig.set("env.WAVE_VISION_MODEL", "");
    let proxy = Proxy::start(&rig);
    proxy.ask(CHAT, &question("blind"));
    assert_marker(&rig, "WAVE_VISION_MODEL");
    assert!(proxy.stop().contains("WAVE_VISION_MODEL"));
}

#[test]
fn a_damaged_image_is_a_note_and_costs_no_look() {
    let (rig, whole) = (Rig::start(usual), png(60, 40, 1));
    let proxy = Proxy::start(&rig);
    let mut parts =
        [&[], &whole[..whole.len() / 2], b"<svg/>"].map(|bytes| Api::Chat.image(bytes)).to_vec();
    parts.push(Api::Chat.link("data:image/png;base64,!!!"));
    for part in parts {
        proxy.ask(CHAT, &Api::Chat.body("blind", [user([Api::Chat.text("?"), part])]));
        assert_marker(&rig, "[Image left out");
    }
    assert!(looks(&rig).is_empty());
}

#[test]
fn no_file_is_read_and_no_url_fetched_for_a_client() {
    let (rig, web) = (Rig::start(usual), Server::start(usual));
    let file = rig.write("private.png", png(60, 40, 1)).display().to_string();
    let proxy = Proxy::start(&rig);
    for api in Api::ALL {
        let references = [&file, "private.png", &format!("file://{file}"), &web.url()];
        let mut parts = references.map(|reference| api.link(reference)).to_vec();
        parts.push(json!({"type": "input_image", "file_id": "file-1"}));
        proxy.ask(api.path(), &api.body("blind", [user(parts.clone())]));
        assert_eq!(text_of(&last_sent(&rig)).matches("only a reference").count(), 5);

        let body = api.body("seer", [user(parts)]);
        proxy.ask(api.path(), &body);
        assert_eq!(text_of(&last_sent(&rig)), body.to_string());
    }
    assert_eq!((web.count(), looks(&rig).len()), (0, 0));
}

#[test]
fn an_undeclared_model_that_refuses_images_gets_descriptions_from_then_on() {
    for (api, status, words) in [
        (Api::Chat, 400, "unknown variant `image_url`, expected `text`"),
        (Api::Chat, 400, "Unexpected item type in content"),
        (Api::Messages, 404, "No endpoints found that support image input"),
        (Api::Responses, 500, "image input is not supported - hint: if this is unexpected, ..."),
    ] {
        let rig = with_first_reply(Reply::error(status, words));
        let (proxy, body) = (Proxy::start(&rig), api.asking("new", "?", &png(60, 40, 1)));
        proxy.ask(api.path(), &body);
        proxy.ask(api.path(), &body);
        assert_eq!(rig.server.models(), ["new", "eyes", "new", "new"]);
        assert_eq!(text_of(&sent(&rig)[0]), body.to_string());
        assert!(text_of(&last_sent(&rig)).contains("SEEN-1"));
        assert!(proxy.stop().contains(r#"models["new"].capabilities.vision"#));
    }
}

#[test]
fn a_refusal_that_may_be_about_one_image_gets_descriptions_only_that_time() {
    let error = json!({"error": {"code": "1210", "message": "Invalid API parameter"}});
    let rig = with_first_reply(Reply::status(400, error));
    let proxy = Proxy::start(&rig);
    proxy.ask(CHAT, &question("new"));
    last_sent(&rig).body.holds("SEEN-1");
    proxy.ask(CHAT, &question("new"));
    assert_eq!(last_sent(&rig).body.images().len(), 1);
}

#[test]
fn any_other_error_is_relayed_and_teaches_nothing() {
    let blind = "this model does not support image input";
    for (model, words) in
        [("new", "prompt is too long"), ("new", "Could not process image"), ("seer", blind)]
    {
        let rig = with_first_reply(Reply::error(400, words));
        let proxy = Proxy::start(&rig);
        let answer = proxy.post(CHAT, &question(model));
        assert_eq!((answer.status, answer.json()), (400, json!({"error": {"message": words}})));
        proxy.ask(CHAT, &question(model));
        assert_eq!((rig.server.count(), last_sent(&rig).body.images().len()), (2, 1));
    }
}

#[test]
fn a_model_that_may_see_keeps_its_image_whatever_ails_the_vision_model() {
    let rig = with_every_look(Reply::error(401, "no"));
    Proxy::start(&rig).ask(CHAT, &question("new"));
    assert_eq!(text_of(&last_sent(&rig)), question("new").to_string());
}
