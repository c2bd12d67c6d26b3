//! The flags that choose the main model.

use crate::records::Failure;
use crate::settings::{Model, Settings};

#[derive(Debug, Clone, Default, clap::Args)]
pub struct ModelArgs {
    /// The main model [default: WAVE_MODEL, or "model" in the settings]
    #[arg(short, long)]
    pub model: Option<String>,

    /// Treat the main model as one that cannot see
    #[arg(long)]
    pub text_only: bool,
}

impl ModelArgs {
    pub fn resolve(&self, settings: &Settings) -> Result<Model, Failure> {
        settings.main_model(self.model.as_deref(), self.text_only)
    }
}
