//! Ctrl+V, and what is pasted or dropped through the terminal.

use super::*;
use crate::support::data_url;

#[test]
fn only_images_still_referenced_are_sent_in_the_order_of_the_text() {
    let rig = Rig::new();
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    terminal
        .copy("image/png", png(2400, 1200, 1))
        .types("vs ")
        .presses("C-v")
        .shows("2000x1000 (from 2400x1200)")
        .shows("▀");
    terminal
        .copy("image/png", png(8, 8, 2))
        .presses("C-a M-v")
        .has_prompt("[Image #2]vs [Image #1]");
    terminal
        .copy("image/png", png(9, 9, 3))
        .presses("C-e C-v")
        .has_prompt("[Image #2]vs [Image #1][Image #3]");
    terminal.presses("BSpace").enters("", "\nok");
    let body = rig.server.last();
    assert_eq!(body.holds("[Image #2]vs [Image #1]\n").sizes(), [(8, 8), (2000, 1000)]);
    assert_eq!(fs::read(&body.sources()[1]).unwrap(), png(2400, 1200, 1));
}

#[test]
fn a_bad_image_inserts_nothing_and_text_pastes_as_text() {
    let rig = Rig::new();
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    terminal
        .copy("image/png", &png(64, 64, 1)[..60])
        .types("a")
        .presses("C-v")
        .shows("hint:")
        .has_prompt("a");
    terminal.copy("UTF8_STRING", "你好\u{1b}").presses("C-v").has_prompt("a你好");
    assert_eq!(terminal.cursor_column(), "> a".len() + 4);
}

#[test]
fn dropped_files_are_read_at_the_drop() {
    let rig = Rig::new();
    let [a, b] = [("a b.png", 1), ("c d.png", 2)]
        .map(|(name, seed)| rig.write(name, png(4, 4, seed)).display().to_string());
    let [bad, notes] = ["bad.png", "notes.txt"].map(|it| rig.write(it, "").display().to_string());
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    terminal.pastes(&bad).shows("hint:").has_prompt("");
    terminal
        .pastes(&format!("{} '{b}' {notes} ", a.replace(' ', "\\ ")))
        .has_prompt(&format!("[Image #1] [Image #2] {notes}"));
    fs::remove_file(&a).and_then(|()| fs::remove_file(&b)).unwrap();
    terminal.enters("why?", "\nok");
    assert_eq!(rig.server.last().holds("notes.txt why?").images(), [png(4, 4, 1), png(4, 4, 2)]);
    terminal.pastes(&format!("'{a}'")).shows("no such file");
}

#[test]
fn a_path_among_other_words_attaches_nothing_by_any_route() {
    let rig = Rig::new();
    let path = rig.write("private.png", png(4, 4, 1)).display().to_string();
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    let sends_as_text = |text: &str| {
        let count = rig.server.count();
        terminal.presses("Enter");
        wait_until(|| rig.server.count() > count);
        terminal.ready();
        assert!(rig.server.last().holds(text).urls().is_empty());
    };
    for log in
        [format!("ERROR cannot open {path}"), format!("{path}: denied"), "private.png".into()]
    {
        terminal.pastes(&log).has_prompt(&log);
        sends_as_text(&log);
        terminal.presses("Up").has_prompt(&log);
        sends_as_text(&log);
        terminal.copy("UTF8_STRING", &log).presses("C-v").has_prompt(&log);
        sends_as_text(&log);
    }
    terminal.pastes(&format!("{path}\nis broken")).shows("is broken");
    sends_as_text(&format!("{path}\nis broken"));
    terminal.types("not ").pastes(&path).has_prompt("not [Image #1]").presses("C-_");
    terminal.has_prompt(&format!("not {path}"));
    sends_as_text(&format!("not {path}"));
    terminal.shows("Tab after a path attaches");
}

#[test]
fn a_drop_that_the_terminal_does_not_mark_still_attaches() {
    let rig = Rig::new();
    let path = rig.write("a.png", png(4, 4, 1)).display().to_string();
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    terminal.types("see ").has_prompt("see").types(&path).has_prompt("see [Image #1]");
    terminal.presses("C-u").types(&path[..5]).has_prompt(&path[..5]).enters(&path[5..], "\nok");
    assert_eq!(rig.server.last().images(), [png(4, 4, 1)]);
}

#[test]
fn a_pasted_data_url_is_an_image() {
    let rig = Rig::new();
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    let (url, cut) = (data_url(&png(30, 30, 1)), data_url(&png(30, 30, 1)[..60]));
    terminal.pastes(&cut).shows("hint:").has_prompt("");
    terminal.pastes(&format!("{}\n{}\n", &url[..60], &url[60..])).has_prompt("[Image #1]");
    terminal.enters("", "\nok");
    assert_eq!(rig.server.last().images(), [png(30, 30, 1)]);
}

#[test]
fn a_paste_that_cannot_be_fitted_is_kept() {
    let rig = Rig::new();
    let Some(terminal) = Terminal::new(&rig) else { return };
    let wave = rig.wave_without("wave-shrink");
    terminal
        .run(&[wave.get_program().to_str().unwrap()])
        .ready()
        .copy("image/png", png(2400, 100, 1));
    terminal.presses("C-v").has_prompt("[Image #1]").enters("", "\nok");
    assert_eq!(rig.server.last().images(), [png(2400, 100, 1)]);
}

#[test]
fn with_convert_a_dropped_document_brings_every_page() {
    let rig = Rig::new();
    let path = rig.write("scan.tif", crate::formats::tiff(2)).display().to_string();
    let Some(terminal) = Terminal::chat(&rig, &["--convert"]) else { return };
    terminal.pastes(&path).shows("page 2").enters("", "\nok");
    assert_eq!(rig.server.last().holds("[Image page: 2 of 2]").sizes(), [(8, 6); 2]);
}

#[test]
fn a_path_that_undo_gave_back_stays_text() {
    let rig = Rig::start(|request| Reply::text(&format!("answer {}", request.number)));
    let path = rig.write("a.png", png(4, 4, 1)).display().to_string();
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    terminal.pastes(&path).has_prompt("[Image #1]").presses("C-_").has_prompt(&path);
    terminal.enters("", "answer 0").presses("Up").has_prompt(&path).enters("", "answer 1");
    terminal.pastes(&path).has_prompt("[Image #2]").presses("C-_").has_prompt(&path);
    terminal.presses("C-d").has_exited().start(&[], &["-c"]).has_prompt(&path);
    terminal.enters("", "answer 2");
    assert!(rig.server.last().holds(&path).urls().is_empty());
}

#[test]
fn a_label_that_is_recalled_from_another_conversation_means_no_image() {
    let rig = Rig::start(|request| Reply::text(&format!("answer {}", request.number)));
    let path = rig.write("a.png", png(4, 4, 1)).display().to_string();
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    terminal.pastes(&path).enters(" one", "answer 0").enters("/new", "new conversation");
    terminal.pastes(&path).enters(" two", "answer 1");
    for _ in 0..2 {
        terminal.presses("Up").has_prompt("[Image #1] two");
        terminal.presses("Up Up").has_prompt("[Image not attached] one").kill();
        terminal.start(&[], &["-c"]).shows("2 messages").ready();
    }
}
