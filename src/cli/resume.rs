//! `runner resume`.

use std::path::PathBuf;

use super::Exit;
use super::play_flags::ExtentFlags;
use super::session::Session;
use crate::base::Error;
use crate::model::Event;
use crate::run::Run;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The run's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Print the summary object and nothing else
    #[arg(long)]
    json: bool,
    /// Extend a self-play run to this many positions
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    positions: Option<u64>,
    /// Play the rest on this machine, though the run began on a cluster
    #[arg(long, conflicts_with = "cluster")]
    local: bool,
    #[command(flatten)]
    extent: ExtentFlags,
}

pub(super) fn run(args: &Args) -> Result<Exit, Error> {
    let run = Run::resume(&args.folder, |settings| {
        if args.positions.is_some() && settings.event.self_play().is_none() {
            return Err(Error::input("--positions is for self-play; extend this run with --games"));
        }
        // Whichever end is given replaces the other, or the run would stop where it did before.
        if let Event::SelfPlay(self_play) = &mut settings.event
            && (args.positions.is_some() || args.extent.games.is_some())
        {
            (self_play.positions, settings.games) = (args.positions, None);
        }
        args.extent.apply(settings);
        settings.cluster.take_if(|_| args.local);
        Ok(())
    })?;
    Session::new(args.json)?.play(run)
}
