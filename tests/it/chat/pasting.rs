//! Ctrl+V, and typing.

use super::*;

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
    assert_eq!(body.holds("[Image #2]vs [Image #1][Image #3\n").sizes(), [(8, 8), (2000, 1000)]);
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
fn dropped_files_become_images() {
    let rig = Rig::new();
    let [a, b] = [("a b.png", 1), ("c d.png", 2)]
        .map(|(name, seed)| rig.write(name, png(4, 4, seed)).display().to_string());
    let bad = rig.write("bad.png", "").display().to_string();
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    terminal.enters(&bad, "hint:").has_prompt(&bad).presses("C-u");
    terminal.enters(&format!("{} '{b}' why?", a.replace(' ', "\\ ")), "\nok");
    assert_eq!(rig.server.count(), 1);
    assert_eq!(
        rig.server.last().holds("[Image #1] [Image #2] why?").images(),
        [png(4, 4, 1), png(4, 4, 2)]
    );
}

#[test]
fn input_may_span_lines_and_comes_back_with_up() {
    let rig = Rig::new();
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    terminal
        .types("one")
        .presses("M-Enter")
        .types("two\\")
        .presses("Enter")
        .enters("three", "\nok");
    rig.server.last().holds("one\ntwo\nthree");
    terminal.enters("again", "again\nok").presses("C-d").has_exited();
    terminal.start(&[], &[]).ready().presses("Up").has_prompt("again");
}

#[test]
fn ctrl_c_stops_the_turn_and_the_conversation_goes_on() {
    let rig = Rig::script([
        Reply::agent("vision", "look"),
        Reply::status(200, "").hanging(),
        Reply::text("ok"),
    ]);
    let Some(terminal) = Terminal::chat(&rig, &["-m", "blind"]) else { return };
    terminal.types("hi").presses("Enter").shows("vision (eyes) is at work");
    wait_until(|| rig.server.count() == 2);
    terminal.presses("C-c").shows("Stopped.").ready().enters("next", "\nok");
    assert_eq!(rig.server.last().roles(), ["system", "user", "assistant", "tool", "user"]);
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
