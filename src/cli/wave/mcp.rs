//! `wave mcp`

use std::path::PathBuf;
use std::sync::Arc;

use clap::ValueHint;

use crate::cli::Status;
use crate::describe::Describer;
use crate::filters::{Fit, Ingest};
use crate::mcp::server::Server;
use crate::provider::Provider;
use crate::settings::{self, Settings, folders};
use crate::stderr::warnings_only;
use crate::store::Conversation;
use crate::tools::ReadScope;

const AFTER_HELP: &str = "\
Offers describe_image, answered by the vision model, and read_image, for models that
see. Both reach the files under the working directory and --add-dir, but no hidden one.

Examples:
  claude mcp add wave -- wave mcp --clipboard
  wave mcp --add-dir ~/Screenshots

Exit status:
  0  the client left
  2  could not run";

/// Serve wave's eyes to another agent, over MCP on stdio
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// The model [default: the vision model, else the main model]
    #[arg(short, long)]
    model: Option<String>,

    /// Let the tools read the clipboard's image
    #[arg(long)]
    clipboard: bool,

    /// Convert HEIC, AVIF, TIFF, BMP, SVG and PDF [default: "convert" in your settings]
    #[arg(long)]
    convert: bool,

    /// Keep every colour of a scaled PNG, which takes about three times the bytes
    #[arg(long)]
    lossless: bool,

    /// Let the tools reach this folder too (repeatable)
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    add_dir: Vec<PathBuf>,
}

impl Args {
    pub async fn run(self) -> anyhow::Result<Status> {
        let events = warnings_only();
        let settings = Settings::load();
        let secrets = settings.as_ref().map(Settings::known_secrets).unwrap_or_default();
        let describer = settings.and_then(|settings| {
            let model = settings.seeing_model(self.model.as_deref())?;
            let provider = Provider::new(Arc::new(settings), events.clone(), false)?
                .with_lossless(self.lossless);
            Ok(Describer { provider, model, schema: None })
        });
        let roots = ReadScope::roots(&folders::working_dir()?, &self.add_dir)?;
        let scope = ReadScope::new(&roots, &Conversation::in_memory());
        let convert = self.convert || settings::user_converts();
        let ingest = Ingest {
            fit: Fit { tile: true, lossless: self.lossless, ..Fit::default() },
            english: true,
            convert,
            events,
        };
        Server { describer, scope, ingest, secrets, clipboard: self.clipboard }.run().await?;
        Ok(Status::Success)
    }
}
