//! `wave history rm` and `prune` take nothing that another conversation or process needs.

use std::fs;

use super::ids;
use crate::support::{Rig, png, read_text, utf16};

#[test]
fn a_damaged_transcript_keeps_its_images_until_it_is_removed_itself() {
    let damages: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.replacen('{', "", 1).into(),
        |text| text.split_once('\n').unwrap().1.into(),
        |text| text.replace("\"role\"", "\"role").into(),
        utf16,
    ];
    for damage in damages {
        let rig = Rig::new();
        rig.write("a.png", png(4, 4, 1));
        rig.wave(&["-i", "a.png", "hi"]).exits(0);
        rig.wave(&["-i", "a.png", "hi"]).exits(0);
        let [whole, damaged] = <[_; 2]>::try_from(ids(&rig)).unwrap();
        let path = rig.data.join(format!("conversations/{damaged}.jsonl"));
        fs::write(&path, damage(&read_text(&path))).unwrap();
        rig.wave(&["history", "rm", &whole]).exits(0);
        assert_eq!(rig.stored("images").len(), 1);
        rig.wave(&["history", "rm", &damaged]).exits(0);
        assert!(rig.stored("images").is_empty());
    }
}

#[test]
fn a_line_that_cannot_be_read_is_mentioned_and_left_alone() {
    let rig = Rig::new();
    rig.wave(&["first"]).exits(0);
    rig.wave(&["-c", "second"]).exits(0);
    let path = rig.stored("conversations").remove(0);
    let damaged = read_text(&path).replace("\"second\"", "second");
    fs::write(&path, &damaged).unwrap();
    rig.wave(&["-c", "third"]).exits(0).says("1 line").says("cannot be read");
    assert!(read_text(&path).starts_with(&damaged));
}

#[test]
fn a_removed_conversations_questions_leave_the_input_history() {
    let rig = Rig::new();
    rig.wave(&["kept"]).exits(0);
    rig.wave(&["my password\nis hunter2"]).exits(0);
    let path =
        rig.write(rig.data.join("input-history"), "#V2\nkept\nmy password\\nis hunter2\n/help\n");
    rig.wave(&["history", "rm", &ids(&rig)[0]]).exits(0);
    assert_eq!(read_text(path), "#V2\nkept\n/help\n");
}

#[cfg(target_os = "linux")]
#[test]
fn a_conversation_that_an_idle_chat_has_open_is_not_removed() {
    use crate::chat::Terminal;

    for args in [&[][..], &["-c"]] {
        let rig = Rig::new();
        let is_new = args.is_empty();
        if !is_new {
            rig.wave(&["hi"]).exits(0);
        }
        let Some(chat) = Terminal::chat(&rig, args) else { return };
        if is_new {
            chat.enters("hi", "ok");
        }
        let id = ids(&rig).remove(0);
        rig.wave(&["history", "rm", &id]).exits(2).says("in use");
        rig.wave(&["history", "prune", "--older-than", "0s"]).exits(2).says(&id);
        assert_eq!(ids(&rig), [id.as_str()]);
        chat.presses("C-d").has_exited();
        rig.wave(&["history", "rm", &id]).exits(0);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_undone_question_leaves_the_input_history_too() {
    let rig = Rig::new();
    let Some(chat) = crate::chat::Terminal::chat(&rig, &[]) else { return };
    chat.enters("secret", "\nok").enters("/undo", "taken back").enters("other", "other\nok");
    chat.presses("C-d").has_exited();
    rig.wave(&["history", "rm", &ids(&rig)[0]]).exits(0);
    assert_eq!(read_text(rig.data.join("input-history")), "#V2\n/undo\n");
}
