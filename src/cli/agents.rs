//! `wave-agents`

use super::{Command, Status};

#[derive(clap::Parser)]
#[command(name = "wave-agents", version)]
pub struct Args {}

impl Command for Args {
    fn run(self) -> anyhow::Result<Status> {
        anyhow::bail!("not built yet")
    }
}
