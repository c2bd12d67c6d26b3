//! Questions to the user that come up during a turn, such as whether a tool may run.

use std::time::Duration;

use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use super::buffer::Buffer;
use super::keys::{Edit, Key};
use super::{Input, view};
use crate::chat::screen::{Inquiry, Screen};
use crate::terminal::Frame;

/// A question waits for a pause in the typing, so that the end of a word cannot answer it.
const PAUSE: Duration = Duration::from_secs(1);

pub struct Inquiries {
    waiting: mpsc::UnboundedReceiver<Inquiry>,
    /// The one on the screen, and its answer so far.
    open: Option<(Inquiry, String)>,
    last_key: Instant,
}

impl Inquiries {
    pub fn new(screen: &Screen) -> Self {
        Self { waiting: screen.take_inquiries(), open: None, last_key: Instant::now() }
    }

    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn note_typing(&mut self) {
        self.last_key = Instant::now();
    }

    /// Waits for a question, and for the time to put it.
    pub async fn pose_next(&mut self, screen: &Screen) {
        sleep_until(self.last_key + PAUSE).await;
        let next = if self.is_open() { None } else { self.waiting.recv().await };
        let Some(mut inquiry) = next else { return std::future::pending().await };
        // Only the last line is redrawn, since the rest may be higher than the screen.
        if let Some((start, last_line)) = inquiry.question.rsplit_once('\n') {
            screen.print(&format!("{start}\n"));
            inquiry.question = last_line.into();
        }
        self.open = Some((inquiry, String::new()));
    }

    pub fn press(&mut self, key: Key, screen: &Screen) -> Option<Input> {
        let (_, answer) = self.open.as_mut()?;
        match key {
            Key::Edit(Edit::Type(character)) if !character.is_control() => answer.push(character),
            Key::Edit(Edit::Delete(_)) => drop(answer.pop()),
            Key::Enter => {
                let (inquiry, answer) = self.open.take()?;
                screen.set_prompt(Frame::default());
                screen.print(&format!("{}{answer}\n", inquiry.question));
                let _ = inquiry.answer.send(answer);
            }
            Key::Escape | Key::Interrupt | Key::End => {
                self.open = None;
                return Some(Input::Interrupt);
            }
            _ => {}
        }
        None
    }

    /// Leaves every question unanswered.
    pub fn dismiss(&mut self) {
        self.open = None;
        while self.waiting.try_recv().is_ok() {}
    }

    pub fn frame(&self, columns: usize) -> Option<Frame> {
        let (inquiry, answer) = self.open.as_ref()?;
        Some(view::frame("", &Buffer::from(format!("{}{answer}", inquiry.question)), columns))
    }
}
