//! `wave history`

use std::collections::HashSet;
use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use jiff::{Span, SpanRelativeTo};

use crate::cli::Status;
use crate::cli::output::Output;
use crate::cli::table::table;
use crate::dialect::chat;
use crate::records::{Failure, Message, Role, text};
use crate::settings::folders;
use crate::stderr::{count_of, notice};
use crate::store::{Archive, Conversation, Descriptions, Phrases, Summary, inline};

const AFTER_HELP: &str = "\
An ID may be cut short while it stays unique. Nothing is ever deleted unless you ask.

Examples:
  wave history list
  wave history search 'permission denied' docker
  wave history export 3fa9 | wave-convert
  wave history prune --older-than 90d

Exit status:
  0  done
  1  some conversation could not be read
  2  could not run, or no such conversation";

/// List, search, show, export and remove conversations
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP, mut_subcommands = |action| action.after_help(AFTER_HELP))]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List conversations, newest first: a table on a terminal, else records (the default)
    List,
    /// List the conversations that hold every PHRASE, in any letter case
    Search {
        /// Looked for in questions, answers, what tools and subagents reported, and images' names
        #[arg(value_name = "PHRASE", required = true)]
        phrases: Vec<String>,
    },
    /// Print a conversation for reading
    Show {
        /// [default: the latest in this directory]
        id: Option<String>,
    },
    /// Write a conversation's messages, one a line, with their images inside
    Export {
        /// [default: the latest in this directory]
        id: Option<String>,
    },
    /// Remove conversations, and the images that only they use
    Rm {
        #[arg(value_name = "ID", required = true)]
        ids: Vec<String>,
    },
    /// Remove the conversations, and the proxy's descriptions, that have not been used for a while
    Prune {
        /// Such as 30d, 12h or 2w
        #[arg(long, value_name = "AGE", value_parser = age)]
        older_than: Duration,

        /// List them, and remove nothing
        #[arg(long)]
        dry_run: bool,
    },
}

impl Args {
    pub fn run(self) -> anyhow::Result<Status> {
        let archive = Archive::at(folders::data_dir()?);
        let open = |id: Option<String>| archive.reopen(id.as_deref(), &folders::working_dir()?);
        match self.action.unwrap_or(Action::List) {
            Action::List => return list(&archive, archive.ids()?.into_iter().map(|(id, _)| id)),
            Action::Search { phrases } => {
                let search = Phrases::new(&phrases).ok_or_else(|| {
                    Failure::fatal("there is nothing to search for", "Give a word or a phrase.")
                })?;
                let ids = archive.ids()?.into_iter().map(|(id, _)| id);
                return write_summaries(ids, "FOUND", |id| archive.search(id, &search));
            }
            Action::Show { id } => show(&open(id)?)?,
            Action::Export { id } => export(&open(id)?)?,
            Action::Rm { ids } => {
                let ids = ids.iter().map(|id| archive.find(id)).collect::<Result<_, _>>()?;
                remove(&archive, &ids)?;
            }
            Action::Prune { older_than, dry_run } => {
                prune_descriptions(older_than, dry_run)?;
                let all = archive.ids()?.into_iter();
                let old =
                    all.filter(|(_, changed)| changed.elapsed().is_ok_and(|age| age >= older_than));
                let old = old.map(|(id, _)| id);
                if dry_run {
                    return list(&archive, old);
                }
                remove(&archive, &old.collect())?;
            }
        }
        Ok(Status::Success)
    }
}

fn prune_descriptions(age: Duration, dry_run: bool) -> Result<(), Failure> {
    let files = Descriptions::at(&folders::data_dir()?).unused_for(age);
    for file in files.iter().filter(|_| !dry_run) {
        std::fs::remove_file(file).map_err(|error| {
            Failure::fatal(format!("cannot be removed: {error}"), "Check its permissions.").at(file)
        })?;
    }
    if !files.is_empty() {
        let action = if dry_run { "would remove" } else { "removed" };
        notice(format_args!("{action} {} of the proxy's", count_of(files.len(), "description")));
    }
    Ok(())
}

/// A bare number counts days.
pub fn age(text: &str) -> Result<Duration, String> {
    let unit = if text.ends_with(|c: char| c.is_ascii_digit()) { "d" } else { "" };
    let span = format!("{text}{unit}").parse::<Span>().ok();
    let signed = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()).ok());
    signed
        .and_then(|signed| signed.try_into().ok())
        .ok_or("expected an age such as 30d, 12h or 2w".into())
}

fn list(archive: &Archive, ids: impl Iterator<Item = String>) -> anyhow::Result<Status> {
    write_summaries(ids, "TITLE", |id| archive.summary(id).map(Some))
}

fn write_summaries(
    ids: impl Iterator<Item = String>,
    last_column: &str,
    summarise: impl Fn(&str) -> io::Result<Option<Summary>>,
) -> anyhow::Result<Status> {
    let mut status = Status::Success;
    let mut summaries = ids.filter_map(|id| {
        let unreadable = |error| {
            notice(format_args!("conversation {id} cannot be read: {error}"));
            status = Status::ItemFailed;
        };
        summarise(&id).map_err(unreadable).ok()?
    });
    if io::stdout().is_terminal() {
        let row = |summary: Summary| {
            let when = summary.updated_here();
            [
                summary.id,
                when,
                summary.messages.to_string(),
                summary.images.to_string(),
                summary.excerpt.unwrap_or(summary.title),
            ]
        };
        let table = table(["ID", "UPDATED", "MESSAGES", "IMAGES", last_column], summaries.map(row));
        io::stdout().write_all(table.as_bytes())?;
    } else {
        let output = Output::new();
        summaries.try_for_each(|summary| output.write(&summary))?;
    }
    Ok(status)
}

fn show(conversation: &Conversation) -> io::Result<()> {
    conversation.history().try_for_each(|message| {
        let speaker = match &message.role {
            Role::User => "you",
            Role::Tool => "tool",
            _ => "model",
        };
        let body = text::printable(&readable(message)).replace('\n', "\n  ");
        writeln!(io::stdout(), "{}\n  {body}", console::style(speaker).bold())
    })
}

fn readable(message: &Message) -> String {
    let calls = message.tool_calls().map(|c| format!("→ {} {}", c.name, c.arguments));
    let lines = [message.text()]
        .into_iter()
        .chain(message.images().map(|image| image.caption()))
        .chain(calls);
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

fn export(conversation: &Conversation) -> io::Result<()> {
    let output = Output::new();
    conversation.whole().into_iter().try_for_each(|mut message| {
        for image in message.images_mut() {
            image.attachment = None;
            if let Err(error) = inline(image) {
                notice(format_args!("the stored copy of {} cannot be read: {error}", image.name()));
            }
        }
        output.write(&chat::write_message(&message))
    })
}

fn remove(archive: &Archive, ids: &HashSet<String>) -> Result<(), Failure> {
    archive.remove(ids)?;
    notice(format_args!("removed {}", count_of(ids.len(), "conversation")));
    Ok(())
}
