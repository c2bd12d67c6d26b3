//! The unsent line.

use super::*;

#[test]
fn a_draft_survives_a_kill_and_an_exit_and_is_cleared_on_send() {
    let rig = Rig::new();
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    terminal
        .copy("image/png", png(8, 8, 1))
        .types("see ")
        .presses("C-v")
        .types(" here")
        .has_prompt("see [Image #1] here")
        .kill();
    fs::remove_dir_all(&rig.tmp).unwrap();
    terminal
        .start(&[], &[])
        .has_prompt("see [Image #1] here")
        .types("!")
        .presses("C-d")
        .has_exited();
    rig.write("other.png", png(8, 8, 2));
    terminal
        .start(&[], &["-i", "other.png"])
        .shows("▀")
        .has_prompt("[Image #1]")
        .enters("", "\nok");
    terminal.start(&[], &[]).has_prompt("see [Image #1] here!").enters("", "\nok");
    assert_eq!(rig.server.last().images(), [png(8, 8, 1)]);
    assert!(rig.stored("drafts").is_empty());
}

#[test]
fn each_conversation_has_its_own() {
    let rig = Rig::new();
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    terminal
        .enters("first", "\nok")
        .copy("image/png", png(8, 8, 1))
        .presses("C-v")
        .has_prompt("[Image #1]");
    terminal.presses("C-c").shows("set aside").enters("/new", "new conversation").has_prompt("");
    let id = rig.wave(&["history", "list"]).record()["id"].as_str().unwrap().to_owned();
    terminal
        .types("other")
        .presses("C-c")
        .has_prompt("")
        .enters("/resume", &id)
        .has_prompt("other");
    terminal
        .presses("C-c")
        .has_prompt("")
        .enters(&format!("/resume {id}"), "2 messages")
        .has_prompt("[Image #1]");
    terminal.enters("", "[Image #1]\nok");
    assert_eq!(rig.server.last().holds("first").images(), [png(8, 8, 1)]);
}

#[test]
fn only_the_latest_twenty_images_that_are_referenced_are_kept() {
    let rig = Rig::new();
    for seed in 1..=22 {
        rig.write(format!("in/{seed:02}.png"), png(4, 4, seed));
    }
    let Some(terminal) = Terminal::new(&rig) else { return };
    terminal.start(&[], &["-i", "in"]).shows("[Image #21] [Image #22]");
    let images = || {
        rig.stored("drafts")
            .into_iter()
            .filter(|file| file.extension().is_some_and(|it| it == "png"))
            .map(|file| fs::read(file).unwrap())
            .collect::<Vec<_>>()
    };
    assert!(images().len() == 20 && !images().contains(&png(4, 4, 2)));
    terminal.presses("C-u").has_prompt("");
    assert!(images().is_empty());
}

/// Written out, so that a change to the format cannot pass unnoticed.
#[test]
fn format_version_1_opens_and_lost_bytes_leave_the_label_as_text() {
    let rig = Rig::new();
    rig.wave(&["hi"]).exits(0);
    let folder = rig
        .data
        .join("drafts")
        .join(rig.wave(&["history", "list"]).record()["id"].as_str().unwrap());
    let image = |number, file| json!({"file": file, "wave_attachment": {"number": number}});
    let draft = json!({"version": 1, "text": "[Image #1][Image #2]", "cursor": 20, "images": [image(1, "kept.png"), image(2, "lost.png")]});
    rig.write(folder.join("draft.json"), draft.to_string());
    rig.write(folder.join("kept.png"), png(4, 4, 1));
    let Some(terminal) = Terminal::chat(&rig, &["-c"]) else { return };
    terminal
        .copy("image/png", png(4, 4, 3))
        .presses("C-v")
        .has_prompt("[Image #1][Image #2][Image #3]")
        .enters("", "as text.\nok");
    assert_eq!(rig.server.last().images(), [png(4, 4, 1), png(4, 4, 3)]);
}

#[test]
fn unwritable_storage_blocks_neither_typing_nor_sending() {
    let rig = Rig::new();
    rig.write(&rig.data, "a file where the folder should be");
    fs::remove_dir(&rig.tmp).unwrap();
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    terminal
        .copy("image/png", png(8, 8, 1))
        .presses("C-v")
        .has_prompt("[Image #1]")
        .enters("", "\nok")
        .enters("more", "more\nok");
    assert_eq!(rig.server.last().images(), [png(8, 8, 1)]);
}

#[test]
fn neither_recalled_input_nor_a_stray_key_nor_a_failed_send_costs_the_draft() {
    let rig = Rig::script([Reply::text("ok"), Reply::error(401, "no"), Reply::text("fine")]);
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    terminal
        .enters("first", "\nok")
        .copy("image/png", png(8, 8, 1))
        .presses("C-v")
        .has_prompt("[Image #1]");
    terminal
        .presses("C-c")
        .has_prompt("")
        .types("h")
        .presses("BSpace Enter")
        .has_prompt("[Image #1]");
    terminal.presses("Up").has_prompt("first").presses("C-d").has_exited();
    terminal.start(&[], &["-c"]).has_prompt("[Image #1]").enters("", "got no answer").kill();
    terminal.start(&[], &["-c"]).has_prompt("[Image #1]").enters("", "\nfine");
    assert_eq!(rig.server.last().images(), [png(8, 8, 1)]);
    terminal.enters("/new", "new conversation").enters("[Image #1]", "goes as text");
}

#[test]
fn two_new_chats_in_one_folder_keep_their_own_drafts() {
    let rig = Rig::new();
    let [Some(one), Some(two)] = [(); 2].map(|()| Terminal::chat(&rig, &[])) else { return };
    one.copy("image/png", png(8, 8, 1)).presses("C-v").has_prompt("[Image #1]");
    two.copy("image/png", png(8, 8, 2)).presses("C-v").has_prompt("[Image #1]").enters("", "\nok");
    two.start(&[], &[]).shows("/help lists").has_prompt("");
    two.copy("image/png", png(8, 8, 3)).presses("C-v").types(" two").has_prompt("[Image #1] two");
    one.types(" one").has_prompt("[Image #1] one");
    one.kill();
    two.kill();
    for (text, seed) in [("[Image #1] one", 1), ("[Image #1] two", 3)] {
        one.start(&[], &[]).has_prompt(text).enters("", "\nok");
        assert_eq!(rig.server.last().images(), [png(8, 8, seed)]);
    }
}

#[test]
fn a_label_changes_when_another_wave_takes_its_number() {
    let rig = Rig::new();
    rig.write("b.png", png(8, 8, 9));
    rig.wave(&["hi"]).exits(0);
    let Some(terminal) = Terminal::chat(&rig, &["-c"]) else { return };
    terminal.copy("image/png", png(8, 8, 1)).presses("C-v").has_prompt("[Image #1]").kill();
    rig.wave(&["-c", "-i", "b.png", "x"]).exits(0);
    terminal.start(&[], &["-c"]).has_prompt("[Image #2]");
    rig.wave(&["-c", "-i", "b.png", "y"]).exits(0);
    terminal.enters("", "is now [Image #3]").enters("/drop 2", "left out").enters("z", "z\nok");
    assert_eq!(rig.server.last().holds("[Image #3]").images(), [png(8, 8, 9), png(8, 8, 1)]);
}

#[test]
fn a_kill_before_the_answer_loses_neither_the_message_nor_what_was_typed_since() {
    let rig = Rig::script([Reply::status(200, "").hanging(), Reply::text("ok")]);
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    terminal.copy("image/png", png(8, 8, 1)).presses("C-v").has_prompt("[Image #1]").types("\r");
    wait_until(|| rig.server.count() == 1);
    terminal.types("later").has_prompt("later").kill();
    terminal.start(&[], &[]).shows("set aside").has_prompt("later").presses("C-u Enter");
    terminal.has_prompt("[Image #1]").enters("", "\nok");
    assert_eq!(rig.server.last().images(), [png(8, 8, 1)]);
}

#[test]
fn a_turn_that_could_not_be_written_is_written_at_the_exit_or_loudly_lost() {
    let rig = Rig::new();
    let blocker = rig.write(rig.data.join("conversations"), "a file where the folder should be");
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    terminal.enters("lost", "\nok").presses("C-d").shows("Make room").ready();
    terminal.presses("C-d").exits(2);
    terminal.start(&[], &[]).ready().enters("one", "one\nok").enters("/new", "new conversation");
    terminal.enters("two", "two\nok");
    fs::remove_file(blocker).unwrap();
    terminal.presses("C-d").exits(0);
    assert_eq!(rig.wave(&["history", "list"]).records().len(), 2);
}

/// The release 0.1.0 wrote these files. Only the path of the image's original was changed.
#[test]
fn a_draft_of_the_first_release_opens_whole() {
    let rig = Rig::new();
    let key = blake3::hash(rig.work.as_os_str().as_encoded_bytes()).to_hex();
    let folder = rig.data.join(format!("drafts/new-{}", &key[..16]));
    let image = include_bytes!("draft-0.1/0560263fbdcb058ddd2c55181d7c2b8c.png");
    rig.write(folder.join("0560263fbdcb058ddd2c55181d7c2b8c.png"), image);
    rig.write(folder.join("draft.json"), include_bytes!("draft-0.1/draft.json"));
    let Some(terminal) = Terminal::new(&rig) else { return };
    terminal.start(&[], &[]).shows("second").enters("!", "\nok");
    assert_eq!(rig.server.last().holds("[Image #1] 这是 what\nsecond!").images(), [image]);
}

#[test]
fn a_draft_that_cannot_be_read_is_left_alone() {
    let rig = Rig::new();
    rig.wave(&["hi"]).exits(0);
    let id = rig.wave(&["history", "list"]).record()["id"].as_str().unwrap().to_owned();
    let newer = rig.write(rig.data.join(format!("drafts/{id}/draft.json")), r#"{"version":2}"#);
    let Some(terminal) = Terminal::chat(&rig, &["-c"]) else { return };
    terminal.enters("more", "more\nok");
    assert_eq!(fs::read_to_string(newer).unwrap(), r#"{"version":2}"#);
}

#[test]
fn a_signal_leaves_time_for_the_last_save() {
    for signal in [rustix::process::Signal::HUP, rustix::process::Signal::TERM] {
        let rig = Rig::script([Reply::text("first"), Reply::status(200, "").hanging()]);
        let blocker = rig.write(rig.data.join("conversations"), "in the folder's way");
        let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
        terminal.enters("one", "first").types("unanswered\r");
        wait_until(|| rig.server.count() == 2);
        fs::remove_file(blocker).unwrap();
        terminal.ends_by(signal).exits(2);
        let shown = rig.wave(&["history", "show"]).text().to_owned();
        assert!(shown.contains("first") && !shown.contains("unanswered"), "{shown}");
    }
}

#[test]
fn closing_the_window_leaves_nothing_of_a_chat_that_is_not_saved() {
    let rig = Rig::new();
    let has_input = || {
        let mut files = walkdir::WalkDir::new(&rig.tmp).into_iter().flatten();
        files.any(|file| file.file_name() == "input-history" || file.file_name() == "draft.json")
    };
    let Some(terminal) = Terminal::chat(&rig, &["--no-save"]) else { return };
    terminal.enters("sent", "\nok").types("unsent").has_prompt("unsent");
    assert!(has_input());
    drop(terminal);
    wait_until(|| !has_input());
}
