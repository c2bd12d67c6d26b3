//! `wave trust`

use std::io::{self, Write};

use crate::cli::{Status, confirm};
use crate::records::text;
use crate::settings::{Settings, trust};
use crate::stderr::notice;

const AFTER_HELP: &str = "\
A cloned project could send your key or images elsewhere, or start a program. So its
.wave/settings.json, .wave/settings.local.json and .mcp.json may choose models, limits
and sampling options, and all else in them is used only once you trust it. A change
asks again.

Examples:
  wave trust --dry-run
  wave trust

Exit status:
  0  done
  1  you said no
  2  could not run";

/// Trust the settings of the project in this directory
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// Print what would be trusted, and change nothing
    #[arg(long)]
    dry_run: bool,

    /// Do not ask first on a terminal
    #[arg(short, long, conflicts_with = "dry_run")]
    yes: bool,

    /// Take the trust back
    #[arg(long, conflicts_with = "dry_run")]
    revoke: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Status> {
        let settings = Settings::load()?;
        let directory = text::one_line(&settings.directory().to_string_lossy());
        if self.revoke {
            let state = if trust::revoke(&settings)? { "is no longer" } else { "was not" };
            notice(format_args!("{directory} {state} trusted"));
            return Ok(Status::Success);
        }
        let settings = settings.with_mcp_file()?;
        let claims = trust::claims(&settings);
        for claim in &claims {
            let file = claim.file.strip_prefix(settings.directory()).unwrap_or(&claim.file);
            let line = format!("{}: {} = {}", file.display(), claim.value.name, claim.value.shown);
            writeln!(io::stdout(), "{}", text::one_line(&line))?;
        }
        if claims.is_empty() {
            notice(format_args!("{directory} has no settings that need trust"));
        } else if !self.dry_run {
            if !self.yes && confirm::is_possible() && !confirm::ask("Trust these values?", false)? {
                return Ok(Status::ItemFailed);
            }
            trust::grant(&settings)?;
            notice(format_args!("these values are now trusted in {directory}"));
        }
        Ok(Status::Success)
    }
}
