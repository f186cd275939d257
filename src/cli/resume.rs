//! `runner resume`.

use std::path::PathBuf;

use super::Exit;
use super::play_flags::ExtentFlags;
use super::session::Session;
use crate::error::Error;
use crate::run::Run;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The run's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Print the summary object and nothing else
    #[arg(long)]
    json: bool,
    /// Play the rest on this machine, though the run began on a cluster
    #[arg(long, conflicts_with = "cluster")]
    local: bool,
    #[command(flatten)]
    extent: ExtentFlags,
}

pub(super) fn run(args: &Args) -> Result<Exit, Error> {
    let run = Run::resume(&args.folder, |settings| {
        args.extent.apply(settings);
        settings.cluster.take_if(|_| args.local);
    })?;
    Session::new(args.json)?.play(run)
}
