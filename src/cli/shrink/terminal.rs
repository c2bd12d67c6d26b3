//! `--show`: finding out what the terminal can draw, and how much room it has.

use std::env;
use std::io::{self, IsTerminal};
use std::str::FromStr;

use crate::images::{Canvas, Graphics};

/// For a terminal that does not say.
const DEFAULT_CELL: (u16, u16) = (8, 16);
/// Asks to check a one-pixel image. Only a terminal with kitty's graphics answers.
const ASK_KITTY: &str = "\x1b_Gi=1,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\";
/// Asks for the cell size, and then for the device attributes, which every terminal answers.
const ASK_CELL_AND_ATTRIBUTES: &str = "\x1b[16t\x1b[c";

/// `COLUMNSxROWS`
#[derive(Debug, Clone, Copy)]
pub struct Cells(u16, u16);

impl FromStr for Cells {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers =
            text.split_once(['x', 'X']).map(|(c, r)| (c.trim().parse(), r.trim().parse()));
        match numbers {
            Some((Ok(columns @ 1..=u16::MAX), Ok(rows @ 1..=u16::MAX))) => Ok(Self(columns, rows)),
            _ => Err("expected COLUMNSxROWS, such as 40x8"),
        }
    }
}

pub fn canvas(most: Option<Cells>) -> Canvas {
    let variable = |name| env::var(name).unwrap_or_default();
    let (term, program) = (variable("TERM"), variable("TERM_PROGRAM"));
    let is_apple = program == "Apple_Terminal";
    let blocks = if is_apple { Graphics::CoarseBlocks } else { Graphics::Blocks };
    if !io::stdout().is_terminal() {
        let Cells(columns, rows) = most.unwrap_or(Cells(80, 24));
        return Canvas { graphics: blocks, columns, rows, cell: DEFAULT_CELL };
    }

    let is_multiplexed = term.starts_with("tmux") || term.starts_with("screen");
    // These would print kitty's question, or take it for a title.
    let ask_kitty = if is_apple || is_multiplexed || term == "linux" { "" } else { ASK_KITTY };
    let answer = ask(&[ask_kitty, ASK_CELL_AND_ATTRIBUTES].concat()).unwrap_or_default();
    // SSH passes LC_TERMINAL on.
    let is_iterm = ["iTerm.app", "WezTerm", "mintty"].contains(&&*program)
        || variable("LC_TERMINAL") == "iTerm2";
    let graphics = if answer.contains("_Gi=1;OK") {
        Graphics::Kitty
    } else if is_iterm && !is_multiplexed {
        Graphics::Iterm
    } else if attributes(&answer).is_some_and(|list| list.split(';').skip(1).any(|it| it == "4")) {
        Graphics::Sixel
    } else {
        blocks
    };

    let (rows, columns) = console::Term::stdout().size();
    let Cells(most_columns, most_rows) = most.unwrap_or(Cells(u16::MAX, u16::MAX));
    // Two rows stay free for the prompt.
    let rows = rows.saturating_sub(2).clamp(1, most_rows);
    Canvas {
        graphics,
        columns: columns.min(most_columns),
        rows,
        cell: cell(&answer).unwrap_or(DEFAULT_CELL),
    }
}

fn attributes(answer: &str) -> Option<&str> {
    Some(answer.split_once("\x1b[?")?.1.split_once('c')?.0)
}

fn cell(answer: &str) -> Option<(u16, u16)> {
    let (height, width) = answer.split_once("\x1b[6;")?.1.split_once('t')?.0.split_once(';')?;
    Some((width.parse().ok()?, height.parse().ok()?)).filter(|&(w, h)| w > 0 && h > 0)
}

/// What the terminal answers, up to its attributes or half a second of silence.
#[cfg(unix)]
fn ask(question: &str) -> io::Result<String> {
    use std::io::{Read, Write};

    use rustix::termios::{self, OptionalActions, SpecialCodeIndex};

    let mut tty = std::fs::File::options().read(true).write(true).open("/dev/tty")?;
    // A background job would be stopped for changing the terminal's mode.
    if termios::tcgetpgrp(&tty)? != rustix::process::getpgrp() {
        return Ok(String::new());
    }
    let usual = termios::tcgetattr(&tty)?;
    let mut raw = usual.clone();
    raw.make_raw();
    raw.special_codes[SpecialCodeIndex::VMIN] = 0;
    raw.special_codes[SpecialCodeIndex::VTIME] = 5;
    termios::tcsetattr(&tty, OptionalActions::Now, &raw)?;
    let mut answer = String::new();
    let asked = tty.write_all(question.as_bytes());
    let mut byte = [0];
    while attributes(&answer).is_none() && answer.len() < 512 && tty.read_exact(&mut byte).is_ok() {
        answer.push(byte[0].into());
    }
    termios::tcsetattr(&tty, OptionalActions::Now, &usual)?;
    asked.map(|()| answer)
}

#[cfg(not(unix))]
fn ask(_question: &str) -> io::Result<String> {
    Err(io::ErrorKind::Unsupported.into())
}
