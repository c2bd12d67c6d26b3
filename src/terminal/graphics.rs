//! Finding out what the terminal can draw.

use std::fmt;
use std::process::{Command, Stdio};
use std::str::FromStr;

use super::query::{Query, attributes};
use super::variable;
use crate::images::Graphics;

/// Names the graphics, so that the terminal is not asked: `sixel`, or `sixel:10x20` with the
/// size of a cell in pixels.
pub const GRAPHICS_VARIABLE: &str = "WAVE_GRAPHICS";
const NAMES: [(&str, Graphics); 5] = [
    ("kitty", Graphics::Kitty),
    ("iterm", Graphics::Iterm),
    ("sixel", Graphics::Sixel),
    ("blocks", Graphics::Blocks),
    ("blocks256", Graphics::CoarseBlocks),
];
/// For a terminal that does not say.
const DEFAULT_CELL: (u16, u16) = (8, 16);
/// Asks to check a one-pixel image. Only a terminal with kitty's graphics answers.
const ASK_KITTY: &str = "\x1b_Gi=1,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\";
const ASK_NAME: &str = "\x1b[>q";
const ASK_CELL: &str = "\x1b[16t";

/// `COLUMNSxROWS`
#[derive(Debug, Clone, Copy)]
pub struct Cells(pub u16, pub u16);

/// A terminal's way of drawing.
#[derive(Debug, Clone, Copy)]
pub struct Support {
    pub graphics: Graphics,
    /// The width and height of a cell, in pixels.
    pub cell: (u16, u16),
}

impl Support {
    /// What the user has named, if anything.
    pub fn named() -> Option<Self> {
        let value = variable(GRAPHICS_VARIABLE);
        let (name, cell) = value.split_once(':').unwrap_or((&value, ""));
        let (_, graphics) = NAMES.iter().find(|(it, _)| it.eq_ignore_ascii_case(name.trim()))?;
        let cell = cell.parse().map_or(DEFAULT_CELL, |Cells(width, height)| (width, height));
        Some(Self { graphics: *graphics, cell })
    }

    /// What every terminal can draw.
    pub fn blocks() -> Self {
        let is_coarse = variable("TERM_PROGRAM") == "Apple_Terminal";
        let graphics = if is_coarse { Graphics::CoarseBlocks } else { Graphics::Blocks };
        Self { graphics, cell: DEFAULT_CELL }
    }

    pub fn ask(query: &mut Query) -> Self {
        let is_nested = ["TMUX", "STY", "ZELLIJ"].iter().any(|name| !variable(name).is_empty())
            || ["tmux", "screen"].iter().any(|name| variable("TERM").starts_with(name));
        // A multiplexer would take kitty's question for a title.
        let unusual: &[&str] =
            if is_nested || Query::is_misread() { &[] } else { &[ASK_KITTY, ASK_NAME] };
        let replies = query.ask(&(unusual.concat() + ASK_CELL));
        let replied = |start| replies.iter().any(|reply| reply.starts_with(start));
        // Over SSH, only its name may give a multiplexer away.
        let is_nested = is_nested || replied("P>|tmux") || replied("P>|Zellij");
        // SSH passes LC_TERMINAL on.
        let is_iterm = ["iTerm.app", "WezTerm", "mintty"].contains(&&*variable("TERM_PROGRAM"))
            || variable("LC_TERMINAL") == "iTerm2";
        let claims_sixel = replies.iter().filter_map(|r| attributes(r)).flatten().any(|a| a == "4");

        let graphics = if replied("_Gi=1;OK") {
            Graphics::Kitty
        } else if is_iterm && !is_nested {
            Graphics::Iterm
        } else if claims_sixel && (!is_nested || tmux_client_has_sixel()) {
            Graphics::Sixel
        } else {
            Self::blocks().graphics
        };
        Self { graphics, cell: replies.iter().find_map(|r| cell(r)).unwrap_or(DEFAULT_CELL) }
    }

    pub fn has_pixels(self) -> bool {
        !matches!(self.graphics, Graphics::Blocks | Graphics::CoarseBlocks)
    }
}

/// tmux claims sixel whenever it was built with it, but can show an image only if the terminal
/// that it runs in has sixel too.
fn tmux_client_has_sixel() -> bool {
    let features = || {
        let mut tmux = Command::new("tmux");
        tmux.args(["display-message", "-p", "#{client_termfeatures}"]).stdin(Stdio::null());
        String::from_utf8(tmux.output().ok()?.stdout).ok()
    };
    !variable("TMUX").is_empty()
        && features().is_some_and(|list| list.trim().split(',').any(|it| it == "sixel"))
}

fn cell(reply: &str) -> Option<(u16, u16)> {
    let (height, width) = reply.strip_prefix("[6;")?.strip_suffix('t')?.split_once(';')?;
    Some((width.parse().ok()?, height.parse().ok()?)).filter(|&(w, h)| w > 0 && h > 0)
}

/// As `GRAPHICS_VARIABLE` takes it.
impl fmt::Display for Support {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = NAMES.iter().find(|(_, it)| *it == self.graphics).map_or("", |(name, _)| name);
        write!(f, "{name}:{}", Cells(self.cell.0, self.cell.1))
    }
}

impl fmt::Display for Cells {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.0, self.1)
    }
}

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
