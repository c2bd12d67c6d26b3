//! `/images`, `/show`, `/drop` and `/restore`.

use std::collections::BTreeMap;

use crate::chat::Chat;
use crate::records::{Failure, Image, Message, Text};

impl Chat<'_> {
    pub(super) fn list_images(&self) {
        let conversation = &self.session.conversation;
        let sent = self.numbers_sent(Some(&self.session.model.id));
        let line = |image: &Image, note: (&str, &str)| {
            (image.number(), image.caption() + Text::from(note).localized())
        };
        let stored = conversation.history().flat_map(Message::images).map(|image| {
            let is_sent = sent.contains(&image.number());
            line(image, if is_sent { ("", "") } else { (" (left out)", "（已略去）") })
        });
        let unsent = self.prompt.composer.unsent_images();
        let unsent = unsent.iter().map(|image| line(image, (" (not sent yet)", "（尚未发送）")));
        let lines: BTreeMap<_, _> = stored.chain(unsent).collect();
        if lines.is_empty() {
            self.screen.say((
                "There are no images yet. Ctrl+V pastes one.",
                "还没有图片。按 Ctrl+V 粘贴。",
            ));
        }
        lines.into_values().for_each(|line| self.screen.say(line));
    }

    /// Draws the stored bytes; without them, opens the original.
    pub(super) fn show_image(&mut self, argument: &str) -> Result<(), Failure> {
        let image = self.image(argument)?;
        if image.data.is_some() || image.file.as_ref().is_some_and(|file| file.is_file()) {
            self.screen.print(&self.prompt.draw(&image)?);
            self.screen.say(image.caption());
            return Ok(());
        }
        let label = image.label();
        self.screen.say(match image.path.as_ref().map(|path| (path, path.display())) {
            Some((path, _)) if path.is_file() && open::that_detached(path).is_ok() => Text::from((
                format!("{label} opened in the system viewer"),
                format!("已用系统看图程序打开 {label}"),
            )),
            Some((path, name)) if path.is_file() => Text::from((
                format!("{label} is {name}, and no viewer could be started"),
                format!("{label} 位于 {name}，但无法启动看图程序"),
            )),
            Some((_, name)) => Text::from((
                format!("{label} is gone: {name} no longer exists"),
                format!("{label} 已丢失：{name} 不存在"),
            )),
            None => label.into(),
        });
        Ok(())
    }

    pub(super) fn drop_image(&mut self, argument: &str) -> Result<(), Failure> {
        let image = self.sent_image(argument)?;
        self.session.conversation.drop_image(image.number());
        self.save_change();
        let label = image.label();
        self.screen.say((
            format!("{label} is left out of later requests, and stays in the history."),
            format!("之后的请求不再带上 {label}，历史记录里仍会保留。"),
        ));
        Ok(())
    }

    pub(super) fn restore_image(&mut self, argument: &str) -> Result<(), Failure> {
        let image = self.sent_image(argument)?;
        self.session.conversation.restore_image(image.number());
        self.save_change();
        let label = image.label();
        self.screen.say((
            format!("{label} goes with later requests again."),
            format!("之后的请求会重新带上 {label}。"),
        ));
        Ok(())
    }

    fn sent_image(&self, argument: &str) -> Result<Image, Failure> {
        let image = self.image(argument)?;
        let label = image.label();
        self.session.conversation.image(image.number()).cloned().ok_or_else(|| {
            Failure::fatal(
                (format!("{label} is not sent yet"), format!("{label} 尚未发送")),
                (
                    "It goes with the message that holds its label.",
                    "它会随含有其标签的消息一起发送。",
                ),
            )
        })
    }

    /// `argument` is a number, or a whole label.
    fn image(&self, argument: &str) -> Result<Image, Failure> {
        let number = argument.trim_matches(|c: char| !c.is_ascii_digit()).parse().ok();
        let (conversation, composer) = (&self.session.conversation, &self.prompt.composer);
        let found = number.and_then(|number| conversation.image(number).or(composer.image(number)));
        found.cloned().ok_or_else(|| {
            let message = match number {
                Some(number) => {
                    (format!("there is no image #{number}"), format!("没有图片 #{number}"))
                }
                None => ("that needs an image's number".into(), "请给出图片的编号".into()),
            };
            Failure::fatal(message, ("/images lists their numbers.", "/images 列出各图片的编号。"))
        })
    }
}
