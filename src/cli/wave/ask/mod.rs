//! `wave [PROMPT]`

mod input;
mod piped;
mod respondent;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::Arc;

use clap::ValueHint;
use serde::Serialize;
use serde_json::Value;
use tempfile::TempDir;

use self::piped::Piped;
use super::first_run;
use crate::agent::{Question, Runtime, Session, Stop};
use crate::chat::{self, Chat, Screen};
use crate::cli::Status;
use crate::cli::output::{Outcome, Output};
use crate::describe::Schema;
use crate::filters::{Fit, Ingest};
use crate::mcp::client::Servers;
use crate::provider::{Hold, Provider};
use crate::records::{Code, Event, Events, Failure, Image, Record, Usage};
use crate::settings::{Settings, folders};
use crate::stderr::{notice, report};
use crate::store::{Archive, Conversation, temp};
use crate::tools::ReadScope;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    input: input::Args,

    #[command(flatten)]
    respondent: respondent::Args,

    /// Continue the latest conversation in this directory
    #[arg(short = 'c', long = "continue", conflicts_with = "resume")]
    latest: bool,

    /// Continue the conversation whose id starts with ID
    #[arg(long, value_name = "ID")]
    resume: Option<String>,

    /// Keep this out of the history
    #[arg(long)]
    no_save: bool,

    /// Answer with JSON that follows a JSON Schema: a file, JSON, or fields such as 'name, total float'
    #[arg(long, value_hint = ValueHint::FilePath)]
    schema: Option<OsString>,

    /// Have the vision subagent read new images before the main model is asked
    #[arg(long)]
    auto_describe: bool,

    /// Do not cut long images into readable slices
    #[arg(long)]
    no_tile: bool,

    /// Keep location metadata, trailing bytes and EXIF rotation
    #[arg(long)]
    exact: bool,

    /// Keep every colour of a scaled PNG, which takes about three times the bytes
    #[arg(long)]
    lossless: bool,

    /// Let Read reach this folder too (repeatable)
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    add_dir: Vec<PathBuf>,

    /// Run an MCP tool without asking: its name, mcp__SERVER, or a start and * (repeatable)
    #[arg(long, value_name = "TOOL", value_delimiter = ',')]
    allow_tool: Vec<String>,

    /// Print the first request instead of sending it
    #[arg(long)]
    dry_run: bool,

    /// Write events as records instead of the answer's text
    #[arg(long)]
    json: bool,

    /// Show the model's reasoning, dimmed, on stderr
    #[arg(long)]
    reasoning: bool,

    /// Print each pipeline of filters that is run, and subagents' reports in full
    #[arg(short, long)]
    verbose: bool,
}

/// The last record of `--json`.
#[derive(Serialize)]
#[serde(tag = "type", rename = "answer")]
struct AnswerRecord<'a> {
    text: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    json: Option<Value>,
    model: &'a str,
    /// Of every call in the turn, subagents' too.
    usage: Usage,
    conversation: Option<&'a str>,
}

impl Args {
    pub fn writes_records(&self) -> bool {
        self.json || self.dry_run
    }

    pub async fn run(self) -> anyhow::Result<Status> {
        if !self.latest && self.resume.is_none() {
            self.input.refuse_mistyped_command()?;
        }
        let schema = self.schema.as_deref().map(Schema::from_arg).transpose()?.map(Arc::new);
        let screen = Arc::new(Screen::new(self.verbose));
        screen.show_reasoning(self.reasoning && !self.json);
        let mut session = self.session(&screen).await?;
        let status = if self.is_chat() {
            let ingest = self.ingest(&session.runtime.settings, &session.runtime.events);
            match self.all_or_none(
                self.input.attachments(Vec::new(), &session.model, ingest.clone()).await,
            )? {
                Some(images) => {
                    // The chat keeps drafts and typed lines, so they get a folder that goes with it.
                    let folder =
                        self.no_save.then(|| TempDir::new_in(temp::folder()?)).transpose()?;
                    let archive = match &folder {
                        Some(folder) => Archive::at(folder.path().into()),
                        None => archive()?,
                    };
                    let chat = Chat::open(&mut session, &screen, archive, ingest)?;
                    chat.run(images).await.map(|()| Status::Success).map_err(Into::into)
                }
                None => Ok(Status::ItemFailed),
            }
        } else {
            self.ask_once(&mut session, &screen, schema).await
        };
        session.runtime.servers.stop().await;
        screen.finish()?;
        status
    }

    fn is_chat(&self) -> bool {
        let is_interactive = io::stdin().is_terminal() && io::stdout().is_terminal();
        is_interactive
            && self.input.has_no_question()
            && !self.writes_records()
            && self.schema.is_none()
    }

    async fn session(&self, screen: &Arc<Screen>) -> anyhow::Result<Session> {
        let mut settings = Settings::load()?;
        let mut conversation = self.conversation(&settings)?;
        first_run::complete(&mut settings, self.respondent.chosen_model(&conversation)).await?;
        let settings = settings.with_mcp_file()?;
        let (model, instructions) = self.respondent.resolve(&settings, &mut conversation)?;
        model.require_trusted_options()?;
        if !self.dry_run {
            model.endpoint()?;
        }
        let (settings, events) = (Arc::new(settings), self.events(screen));
        let runtime = Runtime {
            roots: ReadScope::roots(settings.directory(), &self.add_dir)?,
            provider: Provider::new(Arc::clone(&settings), events.clone(), self.exact)?
                .with_lossless(self.lossless)
                .with_wave_convert(),
            ingest: Ingest { english: true, ..self.ingest(&settings, &events) },
            servers: Servers::start(&settings, &self.allow_tool, chat::approver(screen), &events)
                .await?,
            settings,
            events,
        };
        let (auto_describe, hang_up) = (self.auto_describe, Arc::clone(&screen.hang_up));
        let is_watched = self.json || io::stdout().is_terminal();
        let hold = if is_watched { Hold::Briefly } else { Hold::UntilPause };
        Ok(Session { runtime, model, conversation, instructions, auto_describe, hold, hang_up })
    }

    fn conversation(&self, settings: &Settings) -> Result<Conversation, Failure> {
        let conversation = if self.latest || self.resume.is_some() {
            archive()?.reopen(self.resume.as_deref(), settings.directory())?
        } else {
            archive()?.start(settings.directory())
        };
        Ok(if self.no_save { conversation.unsaved() } else { conversation })
    }

    fn events(&self, screen: &Arc<Screen>) -> Events {
        let (screen, json, verbose) =
            (Arc::clone(screen), self.json && !self.dry_run, self.verbose);
        let output = Output::new();
        Events::new(move |event| {
            if json && (verbose || !matches!(event, Event::Pipeline { .. })) {
                screen.end_line();
                screen.write(&output.format(&event).unwrap_or_default());
            }
            if !(json && matches!(event, Event::Text { .. })) {
                screen.show(event);
            }
        })
    }

    fn ingest(&self, settings: &Settings, events: &Events) -> Ingest {
        let fit = Fit {
            tile: !self.no_tile,
            exact: self.exact,
            lossless: self.lossless,
            ..Fit::default()
        };
        let convert = self.input.convert || settings.converts();
        Ingest { fit, english: false, convert, events: events.clone() }
    }

    async fn ask_once(
        &self,
        session: &mut Session,
        screen: &Arc<Screen>,
        schema: Option<Arc<Schema>>,
    ) -> anyhow::Result<Status> {
        let Piped { attachments, text: piped } = self.input.read_stdin()?;
        let (images, participant) = tokio::join!(
            self.input.attachments(
                attachments,
                &session.model,
                self.ingest(&session.runtime.settings, &session.runtime.events)
            ),
            session.prepare(),
        );
        let Some(images) = self.all_or_none(images)? else { return Ok(Status::ItemFailed) };
        let question =
            Question { prompt: self.input.prompt(), piped, images, schema, ..Question::default() };
        if question.is_empty() {
            let hint = "Give a prompt or an image, or run wave on a terminal to chat.";
            return Err(Failure::fatal("there is nothing to ask", hint).into());
        }
        if self.dry_run {
            let request = session.dry_run(question, participant?).await?;
            // A model's `options` may hold a key.
            let secrets = session.runtime.settings.known_secrets();
            let request = secrets.hide(&String::from_utf8_lossy(&request)) + "\n";
            Output::new().write_json(request.as_bytes())?;
            return Ok(Status::Success);
        }

        let mut outcome = session.ask(question.clone(), Some(participant?)).await;
        let cannot_see = matches!(outcome, Err(Stop::CannotSee(_)));
        if cannot_see && !self.json && chat::offer_vision(session, screen).await {
            outcome = session.ask(question, None).await;
        }
        screen.finish()?;
        match outcome {
            Ok(answer) if self.json => Output::new().write(&AnswerRecord {
                text: &answer.text,
                json: answer.json,
                model: &session.model.id,
                usage: session.runtime.provider.used(),
                conversation: session.conversation.id(),
            })?,
            Ok(answer) => answer.json.iter().try_for_each(|json| Output::new().write(json))?,
            Err(Stop::Interrupted) => return Ok(Status::Interrupted),
            Err(Stop::CannotSee(failure)) => return Err(failure.into()),
            Err(Stop::Failed(failure)) if failure.code == Code::Fatal => return Err(failure.into()),
            Err(Stop::Failed(failure)) => {
                return self.fail(failure, true).map(|()| Status::ItemFailed);
            }
        }
        Ok(Status::Success)
    }

    /// Every image; or none if any is bad, since an answer without it would mislead.
    fn all_or_none(&self, attachments: Vec<Outcome>) -> anyhow::Result<Option<Vec<Image>>> {
        let (count, mut images) = (attachments.len(), Vec::new());
        let mut why = "an answer without the image would mislead";
        for attachment in attachments {
            match attachment {
                Outcome::Done(image) => images.push(Image { attachment: None, ..image }),
                Outcome::Failed(failure) if failure.code == Code::Fatal => {
                    return Err(failure.into());
                }
                Outcome::Failed(failure) => self.fail(failure, true)?,
                Outcome::Upstream(failure) => {
                    why = "stdin holds an error record in an image's place";
                    self.fail(failure, false)?;
                }
            }
        }
        if images.len() < count {
            notice(format_args!("nothing was sent, since {why}"));
        }
        Ok(Some(images).filter(|images| images.len() == count))
    }

    fn fail(&self, failure: Failure, is_news: bool) -> anyhow::Result<()> {
        if is_news {
            report(&failure);
        }
        if self.writes_records() {
            Output::new().write(&Record::Error(failure))?;
        }
        Ok(())
    }
}

fn archive() -> Result<Archive, Failure> {
    folders::data_dir().map(Archive::at)
}
