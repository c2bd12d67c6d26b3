//! Commands that change the turns so far, and what is offered when a turn fails.

use super::*;
use crate::support::RunExt;

#[test]
fn retry_replaces_the_last_answer_and_keeps_it_if_no_new_one_comes() {
    let rig = Rig::script([
        Reply::text("first"),
        Reply::error(401, "no"),
        Reply::text("second"),
        Reply::text("ok"),
    ]);
    rig.write("a.png", png(4, 4, 1));
    rig.wave(&["-i", "a.png", "hi"]).exits(0);
    let Some(terminal) = Terminal::chat(&rig, &["-c"]) else { return };
    terminal.enters("/retry", "earlier answer stands").has_prompt("");
    assert!(rig.wave(&["history", "show"]).text().contains("first"));
    terminal.types("mine").presses("C-c").enters("/retry", "second").has_prompt("mine");
    assert_eq!(rig.server.body(2).0, rig.server.body(0).0);
    terminal.enters("", "mine\nok");
    let body = rig.server.last();
    assert!(!body.holds("second").0.to_string().contains("first") && body.images().len() == 1);
}

#[test]
fn retry_sends_an_unanswered_message_and_undo_discards_one() {
    let refusal = Reply::error(401, "no");
    let rig = Rig::script([refusal.clone(), Reply::text("fine"), refusal, Reply::text("ok")]);
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    terminal.copy("image/png", png(4, 4, 1)).presses("C-v").enters("one", "got no answer");
    terminal.enters("/images", "not sent yet").enters("/retry", "fine").has_prompt("");
    assert_eq!(rig.server.last().holds("[Image #1]one").images(), [png(4, 4, 1)]);
    terminal.enters("two", "two\nwave:").enters("/undo", "discarded").enters("three", "three\nok");
    assert_eq!(rig.server.last().holds("fine").roles(), ["system", "user", "assistant", "user"]);
}

#[test]
fn a_retry_neither_resends_a_dropped_image_nor_lets_piped_text_name_a_file() {
    let rig = Rig::start(|request| match request.number {
        1 => Reply::read(request.body.0.to_string().split('%').nth(1).unwrap()),
        number => Reply::text(&format!("answer {number}")),
    });
    let secret = rig.write(rig.home.join("secret.txt"), "hunter2");
    rig.write("a.png", png(4, 4, 1));
    let piped = format!("%{0}% {0}", secret.display());
    rig.command("wave").args(["-i", "a.png", "-"]).write_stdin(piped).run().exits(0);
    let Some(terminal) = Terminal::chat(&rig, &["-c"]) else { return };
    terminal.enters("/drop 1", "left out").enters("/retry", "answer 2");
    let body = rig.server.last();
    assert!(body.urls().is_empty() && !body.tool_results()[0].contains("hunter2"));
}

#[test]
fn undo_takes_a_turn_back_and_offers_its_question_with_its_images() {
    let rig = Rig::start(|request| Reply::text(&format!("answer {}", request.number)));
    rig.write("a.png", png(4, 4, 1));
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    terminal.enters("/undo", "no question").enters("one", "answer 0");
    rig.wave(&["-c", "-i", "a.png", "two"]).exits(0);
    terminal.enters("/undo", "another wave has changed").enters("/undo", "taken back").kill();
    assert!(!rig.wave(&["history", "show"]).text().contains("answer 1"));
    terminal.start(&[], &["-c"]).has_prompt("two [Image #1]").enters("!", "answer 2");
    let body = rig.server.last();
    assert_eq!(body.holds("answer 0").holds("two [Image #1]!").images(), [png(4, 4, 1)]);
    terminal.enters("/undo", "taken back").enters("/retry", "answer 3").has_prompt("");
    assert_eq!(rig.server.last().0, body.0);
    terminal.enters("/usage", "Last turn: 15 tokens, 10 in and 5 out\nConversation: 60 tokens");
}

#[test]
fn compact_sends_a_summary_from_then_on() {
    let rig = Rig::script([Reply::text("verbose"), Reply::text("the gist"), Reply::text("ok")]);
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    terminal.enters("/compact", "no question").enters("hi", "verbose");
    terminal.enters("/compact", "in place of 1 turn.").enters("more", "more\nok");
    assert!(!rig.server.last().holds("the gist").0.to_string().contains("verbose"));
}

fn rig_whose_new_model_cannot_see() -> Rig {
    let rig = Rig::start(|request| match request.body.model() {
        "eyes" => Reply::text("a pelican"),
        _ if !request.body.urls().is_empty() => {
            Reply::error(400, "This model does not support image input")
        }
        _ if request.body.tool_results().is_empty() => Reply::agent("vision", "look"),
        _ => Reply::text("It is a bird."),
    });
    rig.write("a.png", png(4, 4, 1));
    rig
}

#[test]
fn a_model_that_refuses_images_can_be_recorded_as_text_only() {
    let rig = rig_whose_new_model_cannot_see();
    let settings = fs::read(rig.settings_path()).unwrap();
    let Some(terminal) = Terminal::chat(&rig, &["-m", "new", "-i", "a.png"]) else { return };
    terminal.types("\r").shows("[y/N]").enters("", "got no answer");
    assert_eq!(fs::read(rig.settings_path()).unwrap(), settings);
    terminal.types("/retry\r");
    wait_until(|| terminal.screen().ends_with("[y/N]:"));
    terminal.enters("y", "It is a bird.").enters("/model seer", "is now seer");
    terminal.enters("/model new", "is now new: it is text-only");
    assert_eq!(rig.wave(&["-m", "new", "-i", "a.png", "hi"]).exits(0).text(), "It is a bird.\n");
}

#[test]
fn one_question_gets_that_offer_only_on_a_terminal() {
    let (rig, args) = (rig_whose_new_model_cannot_see(), ["-m", "new", "-i", "a.png", "hi"]);
    assert!(!rig.wave(&args).exits(2).stderr.contains("[y/N]"));
    let Some(terminal) = Terminal::new(&rig) else { return };
    terminal.start(&[], &args).shows("[y/N]").types("y\r").shows("It is a bird.").exits(0);
}

#[test]
fn vision_sees_a_dropped_thumbnail_that_is_gone_by_the_time_of_the_question() {
    let rig = rig_whose_new_model_cannot_see();
    let Some(terminal) = Terminal::chat(&rig, &["-m", "blind"]) else { return };
    let thumbnail = rig.write(rig.tmp.join("Screenshot at 1.00\u{202f}PM.png"), png(6, 6, 2));
    terminal.pastes(&thumbnail.display().to_string().replace(' ', "\\ ")).has_prompt("[Image #1]");
    fs::remove_file(thumbnail).unwrap();
    terminal.enters("", "It is a bird.");
    assert_eq!(rig.server.body(1).images(), [png(6, 6, 2)]);
}

#[test]
fn a_retry_that_is_stopped_or_killed_leaves_the_earlier_answer() {
    let partial = Reply::unfinished([json!({"content": "partial"})]).hanging();
    let hanging = Reply::status(200, "").hanging();
    let rig = Rig::script([Reply::text("first"), partial, Reply::read("a.txt"), hanging]);
    rig.write("a.txt", "notes");
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    terminal.enters("hi", "first").types("/retry\r").shows("partial");
    terminal.presses("Escape").shows("earlier answer stands").has_prompt("").types("/retry\r");
    wait_until(|| rig.server.count() == 4);
    terminal.kill();
    let shown = rig.wave(&["history", "show"]).text().to_owned();
    assert!(shown.contains("first") && !shown.contains("partial"), "{shown}");
}

#[test]
fn undo_does_not_let_piped_text_name_a_file() {
    let rig = Rig::start(|request| match request.body.roles().last() {
        Some(&"user") if request.number > 0 => {
            Reply::read(request.body.text().split('%').nth(1).unwrap())
        }
        _ => Reply::text(&format!("answer {}", request.number)),
    });
    let secret = rig.write(rig.home.join("secret.txt"), "hunter2").display().to_string();
    let piped = format!("%{secret}% {secret} end");
    rig.command("wave").arg("-").write_stdin(piped).run().exits(0);
    let Some(terminal) = Terminal::chat(&rig, &["-c"]) else { return };
    terminal.enters("/undo", "taken back").kill();
    terminal.start(&[], &["-c"]).shows(" end").enters(" edited", "answer 2").shows("piped in");
    assert!(!rig.server.last().tool_results()[0].contains("hunter2"));
    terminal.presses("Up").has_prompt("/undo").presses("C-u");
    terminal.enters(&format!("read {secret}"), "answer 4");
    assert!(rig.server.last().tool_results()[1].contains("hunter2"));
}
