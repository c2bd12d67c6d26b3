//! The chat's prompt. It reads keys during an answer too, so that typing ahead is shown and kept.

mod attach;
mod buffer;
mod completion;
mod composer;
mod editor;
mod external;
mod inquiry;
mod keys;
mod pasting;
mod view;

use std::io;
use std::pin::pin;
use std::sync::Arc;

use console::style;
use futures_util::FutureExt;
use termina::Event;

pub use self::attach::Attacher;
use self::buffer::{Buffer, Motion};
use self::completion::Completer;
pub use self::composer::Composer;
use self::inquiry::Inquiries;
use self::keys::{Edit, Key};
pub use self::pasting::names_image_file;
use super::Screen;
use crate::records::{Failure, Image};
use crate::store::Archive;
use crate::terminal::{Frame, Keyboard};

/// For a terminal that cannot be redrawn, and so needs no wrapping.
const UNLIMITED: (usize, usize) = (1 << 20, 1 << 20);

/// What the prompt cannot deal with alone.
pub enum Input {
    Line(String),
    Interrupt,
    Escape,
    End,
    OpenEditor,
    /// Tab asks for a model, and the servers' lists are not known yet.
    ListModels,
}

pub struct Prompt {
    pub composer: Composer,
    attacher: Attacher,
    keyboard: Keyboard,
    screen: Arc<Screen>,
    completer: Completer,
    knows_models: bool,
    /// What the last Tab could have meant.
    choices: Vec<String>,
    inquiries: Inquiries,
    is_busy: bool,
    /// The user has left during an answer, or the terminal has.
    has_ended: bool,
}

impl Prompt {
    pub fn open(
        composer: Composer,
        attacher: Attacher,
        screen: &Arc<Screen>,
        archive: &Archive,
    ) -> io::Result<Self> {
        Ok(Self {
            composer,
            attacher,
            keyboard: Keyboard::open()?,
            screen: Arc::clone(screen),
            completer: Completer { archive: archive.clone(), models: Vec::new() },
            knows_models: false,
            choices: Vec::new(),
            inquiries: Inquiries::new(screen),
            is_busy: false,
            has_ended: false,
        })
    }

    /// The next line, or another request, with the prompt cleared away.
    pub async fn read(&mut self) -> Input {
        self.show_attached();
        let input = match self.composer.queue.pop_front() {
            Some(line) => Input::Line(line),
            None if std::mem::take(&mut self.has_ended) => Input::End,
            None => self.next().await.unwrap_or(Input::End),
        };
        self.screen.set_prompt(Frame::default());
        match &input {
            Input::Line(line) if !line.is_empty() => self.echo(&line.clone().into()),
            Input::End => self.echo(self.composer.editor.draft()),
            _ => {}
        }
        input
    }

    /// Lets the user type while `work` runs. Esc and Ctrl+C tell the screen's `hang_up`.
    pub async fn during<T>(&mut self, work: impl Future<Output = T>) -> T {
        let (mut work, mut has_terminal) = (pin!(work), true);
        self.set_busy(true);
        let outcome = loop {
            let input = tokio::select! {
                outcome = &mut work => break outcome,
                input = self.next(), if has_terminal => input,
            };
            match input {
                Ok(Input::Line(line)) if !line.is_empty() => self.composer.queue.push_back(line),
                Ok(Input::Interrupt | Input::Escape) => self.screen.hang_up.notify_one(),
                Ok(Input::End) => self.has_ended = true,
                Ok(_) => {}
                Err(_) => (has_terminal, self.has_ended) = (false, true),
            }
            self.composer.save();
        };
        // A stop that came too late for this work is not meant for the next.
        self.screen.hang_up.notified().now_or_never();
        self.close();
        // What was entered meanwhile counted on its images.
        if self.attacher.has_unseen_refusal() {
            self.composer.unqueue();
        }
        outcome
    }

    /// Takes the prompt and the status off the screen.
    pub fn close(&mut self) {
        self.inquiries.dismiss();
        self.set_busy(false);
        self.screen.set_prompt(Frame::default());
        self.screen.end_line();
    }

    /// As `during`, for work that does not itself heed `hang_up`.
    pub async fn unless_stopped<T>(&mut self, work: impl Future<Output = T>) -> Option<T> {
        let hang_up = Arc::clone(&self.screen.hang_up);
        let race = async {
            tokio::select! {
                outcome = work => Some(outcome),
                () = hang_up.notified() => None,
            }
        };
        self.during(race).await
    }

    /// Adds images to the end of the text.
    pub fn append(&mut self, images: Vec<Image>) {
        self.attacher.append(images, &mut self.composer);
        self.composer.save();
    }

    /// Draws an image as large as the terminal allows.
    pub fn draw(&mut self, image: &Image) -> Result<String, Failure> {
        self.attacher.draw(image, &mut self.keyboard, &self.screen)
    }

    /// Lets the user change the text in their own editor.
    pub fn edit_externally(&mut self) -> Result<(), Failure> {
        let editor = &mut self.composer.editor;
        let old = editor.buffer().text().to_owned();
        let edited = self.keyboard.lend(|| external::edit(&old));
        editor.replace(0..old.len(), &edited.map_err(external::failure)??);
        self.composer.save();
        Ok(())
    }

    /// Goes on with the Tab that asked for these.
    pub fn complete_model(&mut self, models: Vec<String>) {
        (self.completer.models, self.knows_models) = (models, true);
        self.complete();
    }

    /// Nothing is lost if this is cancelled, since it waits only between keys.
    async fn next(&mut self) -> io::Result<Input> {
        loop {
            self.show();
            tokio::select! {
                arrived = self.keyboard.wait() => arrived?,
                () = self.inquiries.pose_next(&self.screen) => continue,
            }
            self.inquiries.note_typing();
            self.choices.clear();
            while let Some(event) = self.keyboard.arrived().pop_front() {
                if let Some(input) = self.handle(event) {
                    // A line that is on its way out stays in the draft until the chat has it.
                    if !matches!(input, Input::Line(_)) {
                        self.composer.save();
                    }
                    return Ok(input);
                }
            }
            self.composer.save();
        }
    }

    fn handle(&mut self, event: Event) -> Option<Input> {
        match event {
            Event::Key(key) if self.inquiries.is_open() => {
                return self.inquiries.press(Key::of(&key)?, &self.screen);
            }
            Event::Key(key) => return self.press(Key::of(&key)?),
            Event::Paste(text) => self.attacher.paste(&text, &mut self.composer),
            _ => {}
        }
        self.show_attached();
        None
    }

    fn press(&mut self, key: Key) -> Option<Input> {
        let editor = &mut self.composer.editor;
        let (buffer, is_searching) = (editor.buffer(), editor.search().is_some());
        let (before, cursor) = (buffer.before_cursor(), buffer.cursor());
        match key {
            Key::Escape | Key::Interrupt | Key::OpenEditor if is_searching => editor.stop_recall(),
            Key::Edit(Edit::Type(first)) if !is_searching => self.type_run(first),
            Key::Edit(edit) => editor.apply(edit),
            Key::Enter if before.ends_with('\\') => drop(editor.replace(cursor - 1..cursor, "\n")),
            Key::Enter => return self.enter(),
            Key::Tab if before.starts_with("/model ") && !self.knows_models => {
                return Some(Input::ListModels);
            }
            Key::Tab => self.complete(),
            Key::Paste => self.paste_clipboard(),
            Key::End if cursor < buffer.text().len() => editor.apply(Edit::Delete(Motion::Right)),
            Key::End => return Some(Input::End),
            Key::Escape => return Some(Input::Escape),
            Key::Interrupt => return Some(Input::Interrupt),
            Key::OpenEditor => return Some(Input::OpenEditor),
            Key::ClearScreen => self.screen.clear(),
            Key::Suspend => self.suspend(),
        }
        self.show_attached();
        None
    }

    /// It may take a while, as over a slow link. During an answer, the status is the answer's.
    fn paste_clipboard(&mut self) {
        if !self.is_busy {
            self.screen.wait(("pasting", "正在粘贴"));
        }
        self.attacher.paste_clipboard(&mut self.keyboard, &mut self.composer);
        if !self.is_busy {
            self.screen.end_line();
        }
    }

    /// Characters that arrive together are a paste or a drop that the terminal did not mark.
    fn type_run(&mut self, first: char) {
        let typed = |event: &Event| match event {
            Event::Key(key) => match Key::of(key)? {
                Key::Edit(Edit::Type(character)) => Some(character),
                _ => None,
            },
            _ => None,
        };
        let arrived = self.keyboard.arrived();
        let rest: Vec<_> = arrived.iter().map_while(typed).collect();
        arrived.drain(..rest.len());
        let run: String = [first].into_iter().chain(rest).collect();
        self.attacher.type_text(&run, &mut self.composer);
    }

    fn enter(&mut self) -> Option<Input> {
        let is_sendable = self.attacher.attach_whole_text(&mut self.composer);
        self.show_attached();
        let editor = &mut self.composer.editor;
        let line = is_sendable.then(|| editor.start(Buffer::default()).text().trim().to_owned())?;
        // Recalled, it would pass for typed.
        if !self.composer.names_piped_path(&line) {
            self.composer.editor.remember(&line);
        }
        Some(Input::Line(line))
    }

    fn complete(&mut self) {
        let typed = self.composer.editor.buffer().before_cursor();
        let completion = self.completer.complete(typed);
        let (range, common) = (completion.start..typed.len(), completion.common_start());
        if let Some(file) = &completion.file
            && self.attacher.attach_file(file, range.clone(), &mut self.composer)
        {
            return;
        }
        if completion.choices.len() == 1 || common.len() > range.len() {
            self.composer.editor.replace(range, common);
        }
        if completion.choices.len() > 1 {
            self.choices = completion.choices;
        }
    }

    /// As Ctrl+Z does where the terminal is not raw.
    fn suspend(&mut self) {
        #[cfg(unix)]
        if !self.is_busy {
            use rustix::process::{Signal, kill_current_process_group};
            self.screen.set_prompt(Frame::default());
            let _ = self.keyboard.lend(|| kill_current_process_group(Signal::TSTP));
        }
    }

    fn set_busy(&mut self, is_busy: bool) {
        self.is_busy = is_busy;
        self.screen.set_busy(is_busy);
    }

    /// During an answer this waits, since it would land in the middle of the text.
    pub fn show_attached(&mut self) {
        if !self.is_busy {
            self.attacher.show_results(&mut self.keyboard, &self.screen);
        }
    }

    fn show(&self) {
        let (columns, rows) = self.screen.size().unwrap_or(UNLIMITED);
        if let Some(frame) = self.inquiries.frame(columns) {
            return self.screen.set_prompt(frame);
        }
        let Composer { editor, queue, .. } = &self.composer;
        let mut lines: Vec<_> =
            queue.iter().map(|line| view::quiet(&format!("↳ {line}"), columns)).collect();
        lines.extend(view::choices(&self.choices, columns));
        lines.extend(editor.search().map(|it| view::quiet(&format!("Ctrl+R: {it}"), columns)));
        let buffer = editor.buffer();
        if self.is_busy && buffer.text().is_empty() {
            return self.screen.set_prompt(Frame { lines, cursor: None });
        }
        // During an answer, most of the screen is the answer's.
        let rows = if self.is_busy { rows / 4 } else { rows.saturating_sub(lines.len() + 1) };
        let mut text = view::window(view::frame(view::MARK, buffer, columns), rows.max(1));
        if let (Some(hint), Some(line)) = (completion::hint(buffer.text()), text.lines.last_mut()) {
            *line += &style(hint).dim().to_string();
        }
        let cursor = text.cursor.map(|(line, column)| (lines.len() + line, column));
        lines.extend(text.lines);
        self.screen.set_prompt(Frame { lines, cursor });
    }

    fn echo(&self, buffer: &Buffer) {
        if let Some((columns, _)) = self.screen.size().filter(|_| !buffer.text().is_empty()) {
            self.screen.print(&(view::frame(view::MARK, buffer, columns).lines.join("\n") + "\n"));
        }
    }
}
