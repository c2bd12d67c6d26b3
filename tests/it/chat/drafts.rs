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
    terminal.start(&[], &["-i", "in"]).shows("[Image #22]");
    let images = || {
        rig.stored("drafts")
            .into_iter()
            .filter(|file| file.extension().unwrap() == "png")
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
    let rig = Rig::script([Reply::text("ok"), Reply::error(400, "no"), Reply::text("fine")]);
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
