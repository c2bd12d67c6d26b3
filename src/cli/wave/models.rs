//! `wave models`

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;

use crate::cli::Status;
use crate::cli::output::Output;
use crate::cli::table::table;
use crate::provider::{Catalogue, ListedModel, Provider};
use crate::records::Failure;
use crate::settings::{Settings, Var};
use crate::stderr::{notice, report, warnings_only};

const AFTER_HELP: &str = "\
A table on a terminal, else records. No token is spent.

Examples:
  wave models
  wave models flash
  wave models | jq -r .id

Exit status:
  0  done
  1  some server gave no list
  2  could not run";

/// List the models of the servers in your settings
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// Only those whose id holds every WORD
    #[arg(value_name = "WORD")]
    words: Vec<String>,
}

impl Args {
    pub async fn run(self) -> anyhow::Result<Status> {
        let settings = Arc::new(Settings::load()?);
        if !settings.is_set(Var::BaseUrl) && settings.model_ids().is_empty() {
            return Err(Failure::fatal("no server is set", "Run `wave setup`.").into());
        }
        let provider = Provider::new(Arc::clone(&settings), warnings_only(), false)?;
        let Catalogue { mut models, unlisted, failures } =
            Catalogue::fetch(&provider, &settings).await;
        failures.iter().for_each(report);
        for id in unlisted {
            notice(format_args!("{id} is in your settings, but not on its server's list"));
        }
        let holds = |id: &str, word: &String| id.to_lowercase().contains(&word.to_lowercase());
        models.retain(|model| self.words.iter().all(|word| holds(&model.id, word)));

        if io::stdout().is_terminal() {
            let rows =
                models.iter().map(|model| [model.id.clone(), model.server.clone(), notes(model)]);
            io::stdout().write_all(table(["MODEL", "SERVER", "NOTES"], rows).as_bytes())?;
        } else {
            let output = Output::new();
            models.iter().try_for_each(|model| output.write(model))?;
        }
        Ok(if failures.is_empty() { Status::Success } else { Status::ItemFailed })
    }
}

fn notes(model: &ListedModel) -> String {
    let sight = model.vision.map(|sees| if sees { "sees" } else { "text-only" });
    let unusable = (!model.usable).then_some("needs `wave setup`");
    model.roles.iter().copied().chain(sight).chain(unusable).collect::<Vec<_>>().join(", ")
}
