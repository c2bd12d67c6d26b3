//! Typing at the prompt.

use super::*;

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
fn a_label_is_edited_as_one_piece() {
    let rig = Rig::new();
    rig.write("a.png", png(4, 4, 1));
    let Some(terminal) = Terminal::new(&rig) else { return };
    terminal.start(&[], &["-i", "a.png"]).has_prompt("[Image #1]");
    terminal.types("z").presses("C-a").types("a ").has_prompt("a [Image #1] z");
    let (before, after) = ("C-a Right Right", "C-e Left Left");
    for keys in [
        format!("{after} BSpace"),
        format!("{after} C-w"),
        format!("{after} M-BSpace"),
        format!("{before} DC"),
        format!("{before} C-d"),
        format!("{before} M-d"),
        format!("{before} Right BSpace"),
        format!("{after} M-b DC"),
    ] {
        terminal.presses(&keys).has_prompt("a  z").presses("C-_").has_prompt("a [Image #1] z");
    }
    terminal.presses(&format!("{after} Left x Right y")).has_prompt("a x[Image #1]y z");
    terminal.presses("C-u C-e C-y").has_prompt(" za x[Image #1]y").enters("", "\nok");
    assert_eq!(rig.server.last().images(), [png(4, 4, 1)]);
}

#[test]
fn long_chinese_input_wraps_and_the_cursor_follows() {
    let rig = Rig::new();
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    terminal.resize(80, 24).types(&"汉".repeat(40)).shows("\n  汉汉");
    assert_eq!(terminal.cursor_column(), 6);
    terminal.presses("BSpace BSpace BSpace").has_prompt(&"汉".repeat(37));
    assert_eq!(terminal.screen().matches('汉').count(), 37);
}

#[test]
fn ctrl_r_searches_earlier_input_and_esc_gives_the_draft_back() {
    let rig = Rig::new();
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    for line in ["apple one", "pear", "apple two"] {
        terminal.enters(line, &format!("{line}\nok"));
    }
    terminal.types("mine").presses("C-r").types("app").has_prompt("apple two");
    terminal.presses("C-r").has_prompt("apple one").presses("Escape").has_prompt("mine");
}

#[test]
fn tab_completes_a_path_and_then_attaches_its_image() {
    let rig = Rig::new();
    rig.write("shots/my page.png", png(4, 4, 1));
    rig.write("shots/my notes.txt", "");
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    terminal.types("what's 看sh\t").has_prompt("what's 看shots/");
    terminal.types("\t").shows("notes.txt").has_prompt(r"what's 看shots/my\ ");
    terminal.types("p\t").has_prompt(r"what's 看shots/my\ page.png");
    terminal.types("\t").has_prompt("what's 看[Image #1]").enters("", "\nok");
    assert_eq!(rig.server.last().images(), [png(4, 4, 1)]);
}

#[test]
fn an_escape_sequence_in_a_completion_stays_text() {
    let rig = Rig::new();
    for name in ["x\u{1b}[2Ja", "x\u{1b}[2Jb"] {
        rig.write(name, "");
        rig.set(&format!("models.{name}"), json!({}));
    }
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    for start in ["", "/model "] {
        terminal.types(&format!("{start}x\t")).shows("x\u{fffd}[2Ja  x\u{fffd}[2Jb");
        terminal.has_prompt(&format!("{start}x\u{fffd}[2J")).presses("C-u").has_prompt("");
    }
}

#[test]
fn edit_hands_the_draft_to_the_users_editor() {
    let rig = Rig::new();
    rig.stand_in("my-editor", r#"read -r more; printf ' %s %s\r\n' "$1" "$more" >> "$2""#);
    let Some(terminal) = Terminal::new(&rig) else { return };
    terminal.start(&["EDITOR=my-editor --wait"], &[]).ready();
    terminal.types("draft").presses("C-c").shows("set aside").types("/edit\r").shows("> /edit");
    wait_until(|| !crate::support::files_in(&rig.tmp).is_empty());
    terminal.types("typed\r").has_prompt("draft --wait typed").presses("C-d").has_exited();
    terminal.start(&["EDITOR=missing"], &[]).ready().presses("C-g").shows("was not found");
    terminal.has_prompt("draft --wait typed");
}

#[test]
fn a_terminal_without_escape_sequences_can_still_chat() {
    let rig = Rig::script([Reply::text("**raw**")]);
    let Some(terminal) = Terminal::new(&rig) else { return };
    terminal.start(&["TERM=dumb"], &[]).ready().enters("hi", "> hi\n**raw**");
    terminal.presses("C-d").exits(0);
}
