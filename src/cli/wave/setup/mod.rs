//! `wave setup`

mod flags;
mod questions;
mod steps;

use console::Term;
use tokio::runtime::Handle;

use self::flags::{MainFlags, VisionFlags};
use self::steps::Setup;
use crate::cli::{Status, confirm};

const AFTER_HELP: &str = "\
On a terminal it asks for whatever the flags leave out. It writes ~/.wave/settings.json,
which only you can read, and keeps all else that is in it.

Examples:
  wave setup
  wave setup --provider openai --model \"$MODEL\"
  wave setup --url http://localhost:8080/v1 --model \"$MODEL\" --vision-model \"$VISION_MODEL\"
  pass show llm | wave setup --provider deepseek --key-stdin --model \"$MODEL\"

Exit status:
  0    the settings were written
  2    they were not: usage, a wrong key, an unknown model, or a vision model that cannot see
  130  interrupted";

/// Choose a server and its models, and save them in your settings
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    main: MainFlags,

    /// Record that the main model cannot see, without asking it
    #[arg(long)]
    text_only: bool,

    /// Send no test images, which cost a few hundred tokens for each model
    #[arg(long)]
    no_probe: bool,

    #[command(
        flatten,
        next_help_heading = "The vision model, which looks for a main one that cannot"
    )]
    vision: VisionFlags,
}

impl Args {
    pub async fn run(self) -> anyhow::Result<Status> {
        let setup = Setup {
            runtime: Handle::current(),
            asks: confirm::is_possible(),
            probes: !self.no_probe,
        };
        let _terminal = setup.asks.then(TerminalState::save);
        // Questions block, so they get a thread, and this one is left to hear Ctrl+C.
        let steps = move || setup.run(self.main.read()?, self.text_only, self.vision.read()?);
        let ended = tokio::select! {
            biased;
            _ = tokio::signal::ctrl_c() => return Ok(Status::Interrupted),
            ended = tokio::task::spawn_blocking(steps) => ended?,
        };
        match ended {
            Err(error) if questions::was_interrupted(&error) => Ok(Status::Interrupted),
            ended => ended.map(|()| Status::Success),
        }
    }
}

/// Brings back the cursor and the echo, which an interrupted question leaves off.
struct TerminalState {
    #[cfg(unix)]
    modes: Option<rustix::termios::Termios>,
}

impl TerminalState {
    fn save() -> Self {
        Self {
            #[cfg(unix)]
            modes: rustix::termios::tcgetattr(std::io::stdin()).ok(),
        }
    }
}

impl Drop for TerminalState {
    fn drop(&mut self) {
        #[cfg(unix)]
        if let Some(modes) = &self.modes {
            use rustix::termios::{OptionalActions, tcsetattr};
            let _ = tcsetattr(std::io::stdin(), OptionalActions::Now, modes);
        }
        let _ = Term::stderr().show_cursor();
    }
}
