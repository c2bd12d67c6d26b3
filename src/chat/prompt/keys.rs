//! What each key means. The editing keys are those of a shell.

use termina::event::{KeyCode, KeyEvent, KeyEventKind, Modifiers};

use super::buffer::Motion;

#[derive(Clone, Copy, PartialEq)]
pub enum Key {
    Edit(Edit),
    Enter,
    Tab,
    Escape,
    Paste,
    Interrupt,
    /// Ctrl+D
    End,
    OpenEditor,
    ClearScreen,
    Suspend,
}

/// The keys that concern only the text.
#[derive(Clone, Copy, PartialEq)]
pub enum Edit {
    Type(char),
    Move(Motion),
    Delete(Motion),
    /// Deletes, and keeps the text for `PutBack`.
    Cut(Motion),
    PutBack,
    Transpose,
    Undo,
    Search,
}

impl Key {
    pub fn of(event: &KeyEvent) -> Option<Self> {
        if event.kind == KeyEventKind::Release {
            return None;
        }
        let has = |modifier| event.modifiers.contains(modifier);
        let (control, alt) = (has(Modifiers::CONTROL), has(Modifiers::ALT));
        let edit = match event.code {
            KeyCode::Char(letter) if control => return Self::with_control(letter),
            KeyCode::Char(letter) if alt => return Self::with_alt(letter.to_ascii_lowercase()),
            KeyCode::Char(character) => Edit::Type(character),
            KeyCode::Enter if alt || has(Modifiers::SHIFT) => Edit::Type('\n'),
            KeyCode::Enter => return Some(Self::Enter),
            KeyCode::Tab => return Some(Self::Tab),
            KeyCode::Escape => return Some(Self::Escape),
            KeyCode::Backspace if control || alt => Edit::Cut(Motion::WordLeft),
            KeyCode::Backspace => Edit::Delete(Motion::Left),
            KeyCode::Delete if control || alt => Edit::Cut(Motion::WordRight),
            KeyCode::Delete => Edit::Delete(Motion::Right),
            KeyCode::Left if control || alt => Edit::Move(Motion::WordLeft),
            KeyCode::Left => Edit::Move(Motion::Left),
            KeyCode::Right if control || alt => Edit::Move(Motion::WordRight),
            KeyCode::Right => Edit::Move(Motion::Right),
            KeyCode::Up => Edit::Move(Motion::Up),
            KeyCode::Down => Edit::Move(Motion::Down),
            KeyCode::Home => Edit::Move(Motion::LineStart),
            KeyCode::End => Edit::Move(Motion::LineEnd),
            _ => return None,
        };
        Some(Self::Edit(edit))
    }

    fn with_control(letter: char) -> Option<Self> {
        Some(match letter {
            'a' => Self::Edit(Edit::Move(Motion::LineStart)),
            'b' => Self::Edit(Edit::Move(Motion::Left)),
            'c' => Self::Interrupt,
            'd' => Self::End,
            'e' => Self::Edit(Edit::Move(Motion::LineEnd)),
            'f' => Self::Edit(Edit::Move(Motion::Right)),
            'g' => Self::OpenEditor,
            'h' => Self::Edit(Edit::Delete(Motion::Left)),
            // An Enter that was typed before the chat had started arrives as this.
            'j' => Self::Enter,
            'k' => Self::Edit(Edit::Cut(Motion::LineEnd)),
            'l' => Self::ClearScreen,
            'n' => Self::Edit(Edit::Move(Motion::Down)),
            'p' => Self::Edit(Edit::Move(Motion::Up)),
            'r' => Self::Edit(Edit::Search),
            't' => Self::Edit(Edit::Transpose),
            'u' => Self::Edit(Edit::Cut(Motion::LineStart)),
            'v' => Self::Paste,
            'w' => Self::Edit(Edit::Cut(Motion::SpaceLeft)),
            'y' => Self::Edit(Edit::PutBack),
            'z' => Self::Suspend,
            // Terminals send one code for Ctrl+_ and Ctrl+7.
            '_' | '7' => Self::Edit(Edit::Undo),
            _ => return None,
        })
    }

    fn with_alt(letter: char) -> Option<Self> {
        Some(match letter {
            'b' => Self::Edit(Edit::Move(Motion::WordLeft)),
            'd' => Self::Edit(Edit::Cut(Motion::WordRight)),
            'f' => Self::Edit(Edit::Move(Motion::WordRight)),
            'v' => Self::Paste,
            _ => return None,
        })
    }
}
