//! `wave`

use super::{Command, Status};

#[derive(clap::Parser)]
#[command(name = "wave", version)]
pub struct Args {}

impl Command for Args {
    fn run(self) -> anyhow::Result<Status> {
        anyhow::bail!("not built yet")
    }
}
