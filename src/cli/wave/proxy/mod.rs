//! `wave proxy`

mod child;
mod log;

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::num::{NonZeroU64, NonZeroUsize};
use std::sync::Arc;
use std::time::Duration;

use clap::ValueHint;

use self::log::Log;
use crate::cli::Status;
use crate::proxy::clients::{Client, Launch, Setup, Target};
use crate::proxy::{self, Options, Upstream};
use crate::records::{Failure, text};
use crate::settings::{Model, Settings, Var};

const AFTER_HELP: &str = "\
Serves /v1/chat/completions, /v1/messages and /v1/responses on 127.0.0.1. For a
text-only model, each image becomes the vision agent's report on it, made once.
WAVE_PROXY_KEY fixes the key that clients must send.

Examples:
  wave proxy -- claude
  wave proxy -m MODEL -- codex
  wave proxy --port 8787

Exit status:
  that of COMMAND, if one is given
  2    could not run
  130  interrupted";

/// Let Claude Code, Codex, OpenCode or any client use images with a text-only model
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// The model that clients are told to use [default: WAVE_MODEL, or "model" in the settings]
    #[arg(short, long)]
    model: Option<String>,

    /// Treat every model that a client asks for as one that cannot see
    #[arg(long)]
    text_only: bool,

    /// The port [default: a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,

    /// The base URL for all requests, or for those in chat, messages or responses (repeatable)
    #[arg(long, value_name = "[DIALECT=]URL")]
    upstream: Vec<Upstream>,

    /// How long one look at an image may take
    #[arg(long, value_name = "SECONDS", default_value = "180")]
    vision_timeout: NonZeroU64,

    /// The largest request body, after decompression
    #[arg(long, value_name = "N", default_value = "134217728")]
    max_body_bytes: NonZeroUsize,

    /// A command to run, pointed at the proxy
    #[arg(trailing_var_arg = true, value_hint = ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

impl Args {
    /// Stdout is the command's, if there is one.
    pub fn writes_records(&self) -> bool {
        self.command.is_empty()
    }

    pub async fn run(self) -> anyhow::Result<Status> {
        let settings = Arc::new(Settings::load()?);
        let model = self.main_model(&settings)?;
        let options = Options {
            port: self.port.unwrap_or(0),
            model: model.as_ref().map(|model| model.id.clone()),
            text_only: self.text_only,
            upstreams: self.upstream,
            vision_timeout: Duration::from_secs(self.vision_timeout.get()),
            max_body_bytes: self.max_body_bytes.get(),
        };
        let log = Arc::new(Log::default());
        let listening = proxy::start(&settings, &options, log.events()).await?;
        let fast_model = settings.get(Var::FastModel);
        let target = Target { proxy: &listening, model: model.as_ref(), fast_model };

        let Some((program, arguments)) = self.command.split_first() else {
            writeln!(io::stdout(), "{}", serde_json::to_string(&listening)?)?;
            if io::stdout().is_terminal() {
                io::stderr().write_all(text::printable(&lines_to_paste(&target)).as_bytes())?;
            }
            tokio::signal::ctrl_c().await?;
            return Ok(Status::Interrupted);
        };
        let launch = Launch::new(program, arguments, &target, &settings.secret_variables())?;
        let code = log.held_during(child::run(launch)).await?;
        std::process::exit(code)
    }

    /// The known clients must be told a model. Others name their own.
    fn main_model(&self, settings: &Settings) -> Result<Option<Model>, Failure> {
        let is_needed =
            self.command.first().is_some_and(|program| Client::of(program) != Client::Other);
        match settings.main_model(self.model.as_deref(), self.text_only) {
            Ok(model) => Ok(Some(model)),
            Err(unset) if is_needed => Err(unset),
            Err(_) => Ok(None),
        }
    }
}

fn lines_to_paste(target: &Target<'_>) -> String {
    let quoted = |word: &String| shlex::try_quote(word).unwrap_or_default().into_owned();
    let lines = Client::ALL.map(|client| {
        let Setup { variables, arguments, .. } = client.setup(target);
        let (unset, set): (Vec<_>, Vec<_>) = variables.iter().partition(|(_, v)| v.is_empty());
        let mut words = vec!["env".to_owned()];
        words.extend(unset.iter().map(|(name, _)| format!("-u {name}")));
        words.extend(set.iter().map(|(name, value)| format!("{name}={}", quoted(value))));
        words.push(client.program().unwrap_or("YOUR_PROGRAM").into());
        words.extend(arguments.iter().map(quoted));
        words.join(" ")
    });
    let heading = "Paste one of these into another terminal. Ctrl+C stops the proxy.";
    format!("\n{heading}\n\n{}\n", lines.join("\n\n"))
}
