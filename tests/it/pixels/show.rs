//! `--show`, to a pipe and to stand-in terminals.

use image::{Rgb, RgbImage};

use super::filter;
use super::make::png;

/// Red above blue.
fn flag() -> Vec<u8> {
    png(&RgbImage::from_fn(80, 48, |_, y| Rgb(if y < 24 { [255, 0, 0] } else { [0, 0, 255] })))
}

#[test]
fn a_pipe_gets_half_blocks_within_the_cells_given() {
    let run = filter("wave-shrink", &flag(), "--show=40x6").exits(0);
    let lines: Vec<_> = run.text().lines().collect();
    assert_eq!(lines.len(), 6);
    assert!(lines.iter().all(|line| line.matches('▀').count() == 20 && line.ends_with("\x1b[0m")));
    assert!(lines[0].starts_with("\x1b[38;2;255;0;0m") && lines[5].contains("48;2;0;0;255m"));
    assert_eq!(filter("wave-shrink", b"text", "--show").exits(1).stdout, b"");
}

#[cfg(target_os = "linux")]
mod terminal {
    use std::io::{Read, Write};
    use std::process::Stdio;

    use base64::prelude::{BASE64_STANDARD, Engine};

    use crate::support::{Sandbox, programs};

    /// What wave-shrink writes to a terminal that gives `answer` when it is asked.
    fn screen(flag: &str, program: &str, answer: &str) -> Option<String> {
        screen_in(&Sandbox::new(), &[("TERM_PROGRAM", program)], flag, answer)
    }

    fn screen_in(
        sandbox: &Sandbox,
        variables: &[(&str, &str)],
        flag: &str,
        answer: &str,
    ) -> Option<String> {
        let [script] = programs(["script"])?;
        sandbox.write("a.png", super::flag());
        let mut command = sandbox.process(script);
        command.args(["-qc", &format!("exec \"$SHRINK\" {flag} a.png"), "/dev/null"]);
        command.env("SHRINK", Sandbox::binary("wave-shrink")).envs(variables.iter().copied());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut stdout, mut screen, mut byte) = (child.stdout.take().unwrap(), Vec::new(), [0]);
        while stdout.read_exact(&mut byte).is_ok() {
            screen.extend(byte);
            if screen.ends_with(b"\x1b[c") {
                child.stdin.as_ref().unwrap().write_all(answer.as_bytes()).unwrap();
            }
        }
        child.wait().unwrap();
        Some(String::from_utf8(screen).unwrap())
    }

    #[track_caller]
    fn assert_holds_the_flag(screen: &str, before: &str, after: char) {
        let base64 = screen.split_once(before).unwrap().1.split_once(after).unwrap().0;
        let image = image::load_from_memory(&BASE64_STANDARD.decode(base64).unwrap()).unwrap();
        assert_eq!(image, image::load_from_memory(&super::flag()).unwrap());
    }

    #[test]
    fn each_terminal_gets_the_graphics_that_it_has() {
        let Some(kitty) = screen("--show", "", "\x1b_Gi=1;OK\x1b\\\x1b[?62;c") else { return };
        assert_holds_the_flag(&kitty, "a=T,f=100,q=2,m=0;", '\x1b');
        assert_holds_the_flag(
            &screen("--show", "iTerm.app", "\x1b[?62;4c").unwrap(),
            "48px:",
            '\x07',
        );
        let sixel = screen("--show", "", "\x1b[6;20;10t\x1b[?62;4;22c").unwrap();
        assert!(sixel.contains("q\"1;1;80;48#") && sixel.contains(";2;100;0;0"));
        assert_eq!(sixel.matches("!80~$-").count(), 8);
    }

    #[test]
    fn a_multiplexers_claim_to_sixel_counts_only_if_the_terminal_around_it_has_it() {
        let (sandbox, claim) = (Sandbox::new(), "\x1b[?1;2;4c");
        sandbox.stand_in("tmux", "echo \"$FEATURES\"");
        let is_sixel = |variables: &[_], answer| {
            screen_in(&sandbox, variables, "--show", answer)
                .map(|screen| screen.contains("\x1bP0;1"))
        };
        let Some(is_believed_alone) = is_sixel(&[], claim) else { return };
        assert!(is_believed_alone);
        assert_eq!(is_sixel(&[("TMUX", "x"), ("FEATURES", "RGB,sixel")], claim), Some(true));
        assert_eq!(is_sixel(&[("TMUX", "x"), ("FEATURES", "RGB")], claim), Some(false));
        assert_eq!(is_sixel(&[("ZELLIJ", "0")], claim), Some(false));
        // Over SSH from inside tmux.
        assert_eq!(is_sixel(&[("TERM", "tmux-256color")], claim), Some(false));
        assert_eq!(is_sixel(&[], "\x1bP>|tmux 3.5\x1b\\\x1b[?1;2;4c"), Some(false));
        assert_eq!(is_sixel(&[("TERM", "tmux"), ("WAVE_GRAPHICS", "Sixel")], ""), Some(true));
    }

    #[test]
    fn a_terminal_that_never_answers_gets_half_blocks() {
        assert!(screen("--show", "", "").is_none_or(|screen| screen.contains('▀')));
    }

    #[test]
    fn a_terminal_never_gets_raw_bytes() {
        assert!(screen("--raw", "", "").is_none_or(|screen| screen.contains("small.png")));
    }
}
