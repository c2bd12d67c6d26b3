//! `wave`: a question, the chat, or one of the subcommands.

mod ask;
mod describe;
mod doctor;
mod first_run;
mod history;
mod mcp;
mod mistyped;
mod models;
mod proxy;
mod results;
mod setup;
mod trust;

use std::ffi::OsString;

use super::{Command, Status};
use crate::filters::{Filter, Invocation};

const AFTER_HELP: &str = "\
Examples:
  wave setup
  wave --paste 'Why does this build fail?'
  wave -i before.png -i after.png 'What changed?'
  git diff | wave -i mockup.png 'Does this match the mock-up?' -
  wave -i receipt.jpg --schema 'merchant, total float'
  wave -c 'And how do I fix it?'
  wave

Exit status:
  0    answered
  1    an image was bad, so nothing was sent; or the request failed or was cut off
  2    could not run: usage, settings, trust, a wrong key or an unknown model
  130  interrupted";

/// Get any screenshot to any language model
#[derive(clap::Parser)]
#[command(name = "wave", version, after_help = AFTER_HELP, args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,

    #[command(flatten)]
    ask: ask::Args,
}

#[derive(clap::Subcommand)]
enum Action {
    Describe(Box<describe::Args>),
    Results(results::Args),
    History(history::Args),
    Setup(Box<setup::Args>),
    Models(models::Args),
    Doctor(doctor::Args),
    Trust(trust::Args),
    Mcp(mcp::Args),
    Proxy(proxy::Args),
    /// Run wave-paste
    Paste(Forwarded),
    /// Run wave-imgcheck
    Imgcheck(Forwarded),
    /// Run wave-shrink
    Shrink(Forwarded),
    /// Run wave-convert
    Convert(Forwarded),
    /// Run wave-agents
    Agents(Forwarded),
}

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
struct Forwarded {
    /// The filter's own arguments
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<OsString>,
}

impl Command for Args {
    fn run(self) -> anyhow::Result<Status> {
        match self.action {
            None => block_on(self.ask.run()),
            Some(Action::Describe(args)) => block_on(args.run()),
            Some(Action::Results(args)) => args.run(),
            Some(Action::History(args)) => args.run(),
            Some(Action::Setup(args)) => block_on(args.run()),
            Some(Action::Models(args)) => block_on(args.run()),
            Some(Action::Doctor(args)) => block_on(args.run()),
            Some(Action::Trust(args)) => args.run(),
            Some(Action::Mcp(args)) => block_on(args.run()),
            Some(Action::Proxy(args)) => block_on(args.run()),
            Some(Action::Paste(rest)) => rest.run(Filter::Paste),
            Some(Action::Imgcheck(rest)) => rest.run(Filter::Imgcheck),
            Some(Action::Shrink(rest)) => rest.run(Filter::Shrink),
            Some(Action::Convert(rest)) => rest.run(Filter::Convert),
            Some(Action::Agents(rest)) => rest.run(Filter::Agents),
        }
    }

    fn writes_records(&self) -> bool {
        match &self.action {
            None => self.ask.writes_records(),
            Some(Action::Setup(_) | Action::Trust(_) | Action::Mcp(_)) => false,
            Some(Action::Results(args)) => args.writes_records(),
            Some(Action::Doctor(args)) => args.json,
            Some(Action::Proxy(args)) => args.writes_records(),
            Some(_) => true,
        }
    }

    fn usually_writes_records() -> bool {
        let args: Vec<_> = std::env::args_os().skip(1).collect();
        let is_command = |words: &[&str]| args.get(..words.len()).is_some_and(|head| head == words);
        args.iter().any(|arg| arg == "--json")
            || is_command(&["describe"])
            || is_command(&["results", "search"])
    }
}

impl Forwarded {
    fn run(self, filter: Filter) -> anyhow::Result<Status> {
        // As they were typed: clap keeps a leading `--` to itself.
        let mut command = Invocation::new(filter).args(std::env::args_os().skip(2)).command();
        #[cfg(unix)]
        let status = Err::<std::process::ExitStatus, _>(std::os::unix::process::CommandExt::exec(
            &mut command,
        ));
        #[cfg(not(unix))]
        let status = command.status();
        Ok(match status.map_err(|error| filter.unusable(error))?.code() {
            Some(0) => Status::Success,
            Some(1) => Status::ItemFailed,
            _ => Status::CouldNotRun,
        })
    }
}

fn block_on(work: impl Future<Output = anyhow::Result<Status>>) -> anyhow::Result<Status> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let status = runtime.block_on(work);
    // A thread may still be blocked on stdin, or on a filter whose result nobody wants.
    runtime.shutdown_background();
    status
}
