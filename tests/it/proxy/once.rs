//! A description is made once, and the same history gives the same bytes.

use std::fs::{self, File};
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::rig::{Answer, Proxy, last_sent, looks, sent, text_of, usual};
use super::shapes::{Api, assistant, user};
use crate::support::{Rig, png, read_text};

fn question() -> Value {
    Api::Chat.asking("blind", "What is this?", &png(60, 40, 1))
}

/// A rig whose vision model says when a look has begun, and answers when it is told to.
fn with_held_looks() -> (Rig, mpsc::Receiver<()>, mpsc::Sender<()>) {
    let ((begin, begun), (release, released)) = (mpsc::channel(), mpsc::channel::<()>());
    let released = Mutex::new(released);
    let rig = Rig::start(move |request| {
        if request.body.model() == "eyes" {
            begin.send(()).unwrap();
            let _ = released.lock().unwrap().recv();
        }
        usual(request)
    });
    (rig, begun, release)
}

fn begin(proxy: &Proxy, body: &Value) -> std::net::TcpStream {
    proxy.begin("POST /v1/chat/completions", &proxy.headers(), body.to_string().as_bytes())
}

#[test]
fn an_image_in_the_history_keeps_its_description_through_follow_ups_and_restarts() {
    for api in Api::ALL {
        let rig = Rig::start(usual);
        let mut messages = vec![user([api.text("What is this?"), api.image(&png(60, 40, 1))])];
        let proxy = Proxy::start(&rig);
        proxy.ask(api.path(), &api.body("blind", messages.clone()));
        messages.extend([assistant("A page."), user("And its colour?")]);
        let body = api.body("blind", messages);
        proxy.ask(api.path(), &body);
        drop(proxy);
        Proxy::start(&rig).ask(api.path(), &body);

        let sent = sent(&rig);
        assert_eq!(looks(&rig).len(), 1);
        assert!(text_of(&sent[0]).contains("SEEN-0"));
        assert_eq!(sent[0].body[api.list()][0], sent[1].body[api.list()][0]);
        assert_eq!(sent[1].raw, sent[2].raw);
    }
}

#[test]
fn what_claude_code_changes_between_turns_causes_no_new_look() {
    let (rig, api) = (Rig::start(usual), Api::Messages);
    let proxy = Proxy::start(&rig);
    let marked = |mut part: Value| {
        part["cache_control"] = json!({"type": "ephemeral"});
        part
    };
    let reminder = |text| api.text(&format!("<system-reminder>\n{text}\n</system-reminder>"));
    let image = api.image(&png(60, 40, 1));

    let mut first = vec![user([reminder("Monday"), marked(api.text("Check it."))])];
    first.extend(api.tool_turn("I will open it.", "Read", "c", json!([marked(image.clone())])));
    let thinking = json!({"type": "thinking", "thinking": "Hm.", "signature": "s"});
    first[1]["content"].as_array_mut().unwrap().insert(0, thinking);

    let mut second = vec![
        user([reminder("Tuesday")]),
        user("Check it."),
        json!({"role": "system", "content": "x"}),
    ];
    second.extend(api.tool_turn("I will open it.", "Read", "c", json!([image])));
    second[4]["content"].as_array_mut().unwrap().push(api.text("Typed while it ran."));

    for messages in [first, second] {
        proxy.ask(api.path(), &api.body("blind", messages));
        assert!(text_of(&last_sent(&rig)).contains("SEEN-0"));
    }
    assert_eq!(looks(&rig).len(), 1);
    assert!(!looks(&rig)[0].body.text().contains("Monday"));
}

#[test]
fn a_file_opened_again_for_a_new_reason_gets_a_second_description() {
    for api in Api::ALL {
        let rig = Rig::start(usual);
        let (proxy, mut messages) = (Proxy::start(&rig), vec![user("Check the page.")]);
        for (id, reason) in [("a", "First, the title."), ("b", "Now the footer.")] {
            messages.extend(api.tool_turn(reason, "Read", id, json!([api.image(&png(60, 40, 1))])));
            proxy.ask(api.path(), &api.body("blind", messages.clone()));
        }
        assert_eq!(rig.server.models(), ["eyes", "blind", "eyes", "blind"]);
        looks(&rig)[1].body.holds("Now the footer.");
        let sent = last_sent(&rig);
        assert!(text_of(&sent).split_once("SEEN-0").unwrap().1.contains("SEEN-2"));
    }
}

#[test]
fn requests_at_once_share_one_look_which_outlives_a_client_that_left() {
    let (rig, begun, release) = with_held_looks();
    let proxy = Proxy::start(&rig);
    let impatient = begin(&proxy, &question());
    begun.recv().unwrap();
    drop(impatient);
    let mut title = question();
    title["messages"].as_array_mut().unwrap().insert(0, user("Generate a title:"));
    // On Messages, OpenCode joins that line to the user's message.
    let (mut joined, line) = (question(), "Generate a title for this conversation:\n");
    joined["messages"][0]["content"].as_array_mut().unwrap().insert(0, Api::Chat.text(line));
    let waiting = [question(), title, joined].map(|body| begin(&proxy, &body));
    // Answered only after the proxy has taken up those before it.
    proxy.ask(Api::Chat.path(), &Api::Chat.body("seer", []));
    drop(release);
    assert_eq!(waiting.map(|stream| Answer::read(stream).status), [200; 3]);
    assert_eq!(looks(&rig).len(), 1);
    assert_eq!(sent(&rig).iter().filter(|sent| text_of(sent).contains("SEEN-0")).count(), 3);
}

#[test]
fn two_proxies_that_look_at_once_send_the_same_bytes() {
    let (rig, begun, release) = with_held_looks();
    let proxies = [Proxy::start(&rig), Proxy::start(&rig)];
    let waiting = proxies.each_ref().map(|proxy| begin(proxy, &question()));
    begun.iter().take(2).for_each(drop);
    drop(release);
    assert_eq!(waiting.map(|stream| Answer::read(stream).status), [200; 2]);
    assert_eq!(sent(&rig)[0].raw, sent(&rig)[1].raw);
}

#[test]
fn four_looks_run_at_once_and_no_more() {
    let (rig, begun, release) = with_held_looks();
    let proxy = Proxy::start(&rig);
    let images: Vec<_> = (0..7).map(|seed| Api::Chat.image(&png(60, 40, seed))).collect();
    let waiting = begin(&proxy, &Api::Chat.body("blind", [user(images)]));
    begun.iter().take(4).for_each(drop);
    thread::sleep(Duration::from_millis(300));
    assert_eq!(looks(&rig).len(), 4);
    drop(release);
    assert_eq!(Answer::read(waiting).status, 200);
    assert_eq!(text_of(&last_sent(&rig)).matches("SEEN-").count(), 7);
}

#[test]
fn counting_tokens_makes_no_look() {
    for (api, path) in [
        (Api::Messages, "/v1/messages/count_tokens"),
        (Api::Responses, "/v1/responses/input_tokens"),
    ] {
        let rig = Rig::start(usual);
        let (proxy, body) = (Proxy::start(&rig), api.asking("blind", "?", &png(60, 40, 1)));
        proxy.ask(path, &body);
        assert!(looks(&rig).is_empty() && !text_of(&last_sent(&rig)).contains("iVBOR"));
        proxy.ask(api.path(), &body);
        proxy.ask(path, &body);
        let sent = sent(&rig);
        assert_eq!((&*sent[2].target, &sent[2].raw), (path, &sent[1].raw));
    }
}

#[test]
fn descriptions_are_private_versioned_files_that_prune_clears_once_unused() {
    let rig = Rig::start(usual);
    let proxy = Proxy::start(&rig);
    proxy.ask(Api::Chat.path(), &question());
    let [file] = &rig.stored("descriptions")[..] else { panic!("not one file") };
    let stored: Value = serde_json::from_str(&read_text(file)).unwrap();
    assert_eq!(stored["version"], 1);
    #[cfg(unix)]
    for path in [file, file.parent().unwrap()] {
        use std::os::unix::fs::MetadataExt;
        assert_eq!(path.metadata().unwrap().mode() & 0o077, 0);
    }

    let age = || {
        let long_ago = SystemTime::now() - Duration::from_secs(40 * 24 * 3600);
        File::options().write(true).open(file).unwrap().set_modified(long_ago).unwrap();
    };
    let prune = ["history", "prune", "--older-than", "30d", "--dry-run"];
    age();
    proxy.ask(Api::Chat.path(), &question());
    rig.wave(&prune[..4]).exits(0);
    assert!(file.exists(), "it was just used");
    age();
    rig.wave(&prune).exits(0).says("1 description");
    assert!(file.exists());
    rig.wave(&prune[..4]).exits(0).says("1 description");
    assert!(!file.exists());
}

#[test]
fn a_damaged_file_is_set_aside_and_made_again() {
    let rig = Rig::start(usual);
    let proxy = Proxy::start(&rig);
    proxy.ask(Api::Chat.path(), &question());
    fs::write(&rig.stored("descriptions")[0], "{\"vers").unwrap();
    proxy.ask(Api::Chat.path(), &question());
    proxy.ask(Api::Chat.path(), &question());
    assert_eq!(looks(&rig).len(), 2);
    assert_eq!(read_text(&rig.stored("descriptions")[0]), "{\"vers");
}

#[test]
fn without_a_usable_disk_descriptions_last_as_long_as_the_proxy() {
    let rig = Rig::start(usual);
    rig.write(rig.data.join("descriptions"), "a file where the folder should be");
    let proxy = Proxy::start(&rig);
    proxy.ask(Api::Chat.path(), &question());
    proxy.ask(Api::Chat.path(), &question());
    assert_eq!(rig.server.models(), ["eyes", "blind", "blind"]);
    assert!(proxy.stop().contains("cannot be saved"));
}

#[test]
fn text_that_joins_an_images_message_later_causes_no_new_look() {
    let (rig, api) = (Rig::start(usual), Api::Messages);
    let proxy = Proxy::start(&rig);
    let image = |seed| api.image(&png(60, 40, seed));
    let messages = [
        vec![api.text("What is this?"), image(1)],
        vec![image(2), api.text("What is this?")],
        vec![api.text("Here:"), image(3), api.text("What is this?")],
    ];
    for (count, mut parts) in (1..).zip(messages) {
        let mut before = Vec::new();
        for joined in ["[Request interrupted by user]", "Go on.", ""] {
            proxy.ask(api.path(), &api.body("blind", [user(parts.clone())]));
            let sent = last_sent(&rig).body["messages"][0]["content"].as_array().unwrap().clone();
            assert!(sent.starts_with(&before));
            before = sent;
            parts.push(api.text(joined));
        }
        assert_eq!(looks(&rig).len(), count);
        looks(&rig)[count - 1].body.holds("What is this?");
    }

    proxy.ask(api.path(), &api.body("blind", [user([image(4)])]));
    proxy.ask(api.path(), &api.body("blind", [user([image(4), api.text("Its first question.")])]));
    looks(&rig).pop().unwrap().body.holds("Its first question.");
}
