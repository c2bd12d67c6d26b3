//! How an answer is shown, and what the keys do meanwhile.

use std::sync::{Mutex, mpsc};

use super::*;

const MARKDOWN: &str = "# Title\n\n1. **Bold** and a line that is long enough to be wrapped once\n   \
    - inner\n\n```sh\nls -l\n```\n\n| 名称 | N |\n|---|--:|\n| 按钮宽度 | 12 |\n";
const RENDERED: &str = "Title\n\n1. Bold and a line that is long enough\n   to be wrapped once\n   \
    • inner\n\n─── sh\nls -l\n───\n\n名称     │  N\n─────────┼───\n按钮宽度 │ 12";

#[test]
fn markdown_is_rendered_on_a_terminal_and_raw_in_a_pipe() {
    let rig = Rig::script([Reply::text(MARKDOWN).bytewise()]);
    assert_eq!(rig.wave(&["hi"]).text(), MARKDOWN);
    let Some(terminal) = Terminal::new(&rig) else { return };
    terminal.resize(40, 30).start(&[], &["hi"]).shows(RENDERED).has_exited();
    assert!(terminal.styled_screen().contains("\u{1b}[1mBold"));
    terminal.start(&[], &[]).ready().enters("hi", RENDERED);
}

#[test]
fn an_answer_higher_than_the_screen_is_shown_once_and_while_it_streams() {
    let items: String = (1..=60).map(|number| format!("- item {number}.\n")).collect();
    let paragraph: String = (1..=200).map(|number| format!("w{number}. ")).collect();
    let rig = Rig::script([unfinished(&format!("{items}\n{paragraph}"))]);
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    terminal.resize(40, 10).types("hi\r").shows("w200.").shows("• item 1.\n");
    let screen = terminal.presses("Escape").shows("Stopped.").screen();
    assert!((1..=60).all(|number| screen.matches(&format!("item {number}.")).count() == 1));
    assert!((1..=200).all(|number| screen.matches(&format!("w{number}.")).count() == 1));
}

#[test]
fn typing_during_an_answer_is_kept_apart_and_esc_stops_the_answer() {
    let rig = Rig::script([unfinished("The first half"), Reply::text("ok")]);
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    terminal.types("hi\r").shows("The first half");
    terminal.copy("image/png", png(4, 4, 1)).types("and 这个 ").presses("C-v");
    terminal.has_prompt("and 这个 [Image #1]").presses("Escape");
    terminal.shows("> hi\nThe first half\nStopped.").ready().has_prompt("and 这个 [Image #1]");
    terminal.enters("", "\nok");
    assert_eq!(rig.server.last().holds("The first half").images(), [png(4, 4, 1)]);
}

#[test]
fn a_line_entered_during_an_answer_is_sent_after_it_unless_it_fails() {
    let (release, released) = mpsc::channel();
    let released = Mutex::new(released);
    let rig = Rig::start(move |_| released.lock().unwrap().recv().unwrap_or_default());
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    terminal.types("one\rtwo\rthree\r").shows("↳ two\n↳ three");
    release.send(Reply::text("first")).unwrap();
    release.send(Reply::error(401, "no")).unwrap();
    terminal.shows("> one\nfirst\n\n> two\n").shows("got no answer").has_prompt("three");
    assert!(
        rig.server.count() == 2 && rig.server.last().holds("first").holds("two").urls().is_empty()
    );
}

#[test]
fn typing_during_one_question_is_not_echoed_and_waits_for_the_shell() {
    let rig = Rig::script([unfinished("The answer")]);
    let Some(terminal) = Terminal::new(&rig) else { return };
    let wave = crate::support::Sandbox::binary("wave");
    let script =
        r#"trap : INT; /bin/stty noflsh; "$0" hi; read -r line; echo "got $line"; read -r line"#;
    terminal.run(&["/bin/sh", "-c", script, wave.to_str().unwrap()]).shows("The answer");
    terminal.types("ahead\r").presses("C-c").shows("The answer\ngot ahead");
    terminal.types("echoed").shows("echoed");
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

fn unfinished(text: &str) -> Reply {
    Reply::unfinished([json!({"content": text})]).hanging()
}

#[test]
fn reasoning_is_shown_dimmed_on_request_and_never_on_stdout() {
    let deltas = [json!({"reasoning_content": "Let me think."}), json!({"content": "Four."})];
    let rig = Rig::script([Reply::stream(deltas, "stop")]);
    assert!(!rig.wave(&["hi"]).stderr.contains("think"));
    assert_eq!(rig.wave(&["--reasoning", "hi"]).says("Let me think.\n").text(), "Four.\n");
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    terminal.enters("one", "one\nFour.").enters("/reasoning", "now shown");
    terminal.enters("two", "two\nLet me think.\n\nFour.");
    assert!(terminal.styled_screen().contains("\u{1b}[2mLet me think."));
}

#[test]
fn what_vision_reported_is_shown_briefly_and_in_full_on_request() {
    let report = format!("It starts \u{1b}[2J so. {} Finis.", "More words. ".repeat(60));
    let rig = Rig::start(move |request| match request.body.model() {
        "eyes" => Reply::text(&report),
        _ if request.body.tool_results().is_empty() => Reply::agent("vision", "look"),
        _ => Reply::text("ok"),
    });
    assert_eq!(rig.wave(&["-v", "-m", "blind", "hi"]).says("Finis.").text(), "ok\n");
    let Some(terminal) = Terminal::chat(&rig, &["-m", "blind"]) else { return };
    terminal.enters("/report", "No subagent").enters("hi", "/report shows it all\nok");
    assert!(!terminal.shows("  It starts [2J so.").screen().contains("Finis."));
    terminal.start(&[], &["-c"]).ready().enters("/report", "Finis.");
}

#[test]
fn a_line_whose_image_was_refused_during_an_answer_returns_to_the_prompt() {
    let (release, released) = mpsc::channel();
    let released = Mutex::new(released);
    let rig = Rig::start(move |_| released.lock().unwrap().recv().unwrap_or_default());
    let bad = rig.write("bad.png", "").display().to_string();
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    terminal.types("one\rwhat ").has_prompt("what").pastes(&bad).types("\r").shows("↳ what");
    release.send(Reply::text("first")).unwrap();
    terminal.shows("hint:").ready().has_prompt("what");
    assert_eq!(rig.server.count(), 1);
}

#[test]
fn marks_inside_a_word_are_shown_as_written() {
    let kept = r"2*3*4, 2**3**4, (a+b)*(c)*(d), __init__.py, src/*/a/*.rs, C:\Users\*.png, \(x\)";
    let paragraphs = kept.replace(", ", "\n\n");
    let rig = Rig::script([Reply::text(&format!("{paragraphs}\n\n**a**/*b*. 用Go**很快**吗 \\*"))]);
    let Some(terminal) = Terminal::new(&rig) else { return };
    terminal.start(&[], &["hi"]).shows(&format!("{paragraphs}\n\na/b. 用Go很快吗 *"));
}
