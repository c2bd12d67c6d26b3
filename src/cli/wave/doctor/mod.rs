//! `wave doctor`

mod checks;
mod line;

use std::io::{self, Write};

use console::style;

use self::checks::Doctor;
use self::line::{Check, Health};
use crate::cli::Status;
use crate::cli::model_args::ModelArgs;
use crate::cli::output::Output;
use crate::records::text;
use crate::settings::Settings;

const AFTER_HELP: &str = "\
Keys are never printed. Without --probe no token is spent.

Examples:
  wave doctor
  wave doctor --probe
  wave doctor --json | jq 'select(.status == \"problem\")'

Exit status:
  0  nothing is wrong
  1  some check found a problem
  2  could not run";

/// Show the settings in force, and check that they work
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    model: ModelArgs,

    /// Send each model two tiny images, to find out whether it really sees
    #[arg(long)]
    probe: bool,

    /// Write one record for each check
    #[arg(long)]
    pub json: bool,
}

impl Args {
    pub async fn run(self) -> anyhow::Result<Status> {
        let doctor = Doctor::new(Settings::load()?.with_mcp_file()?, &self.model)?;
        let mut checks = doctor.settings();
        checks.extend(doctor.machine());
        checks.push(doctor.vision());
        checks.extend(doctor.models());
        checks.extend(doctor.servers(self.probe).await);

        let mut topic = None;
        for check in &checks {
            if self.json {
                Output::new().write(check)?;
                continue;
            }
            if topic.replace(check.topic) != Some(check.topic) {
                writeln!(io::stdout(), "{}", style(check.topic).bold())?;
            }
            print(check)?;
        }
        let is_well = checks.iter().all(|check| check.status != Health::Problem);
        Ok(if is_well { Status::Success } else { Status::ItemFailed })
    }
}

fn print(check: &Check) -> io::Result<()> {
    let mark = match check.status {
        Health::Ok => style("✓").green(),
        Health::Note => style("·").dim(),
        Health::Problem => style("✗").red(),
    };
    let mut stdout = io::stdout().lock();
    write!(stdout, "  {mark} {}", text::one_line(&format!("{}: {}", check.name, check.value)))?;
    if let Some(source) = &check.source {
        write!(stdout, " {}", style(format!("(from {})", text::one_line(source))).dim())?;
    }
    writeln!(stdout)?;
    check.hint.iter().try_for_each(|hint| writeln!(stdout, "    {}", text::one_line(hint)))
}
