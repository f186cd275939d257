//! `runner resume`.

use std::path::PathBuf;

use super::managed::Managed;
use super::session::Session;
use super::{Exit, list, output};
use crate::base::{Error, FrontEnd};
use crate::model::Status;
use crate::output::RESULTS;
use crate::run::request::ExtentFlags;
use crate::run::{Host, Resume};
use crate::service::{ListedRun, State};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The run's folder [default: the latest unfinished run under results/]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Print the summary object and nothing else
    #[arg(long)]
    json: bool,
    /// Extend a self-play run to this many positions
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    positions: Option<u64>,
    /// Play the rest on this machine, though the run began on a cluster
    #[arg(long, conflicts_with = "cluster")]
    local: bool,
    /// From now on, play shared libraries in child processes, where a crash costs one game
    #[arg(long)]
    isolate: bool,
    #[command(flatten)]
    extent: ExtentFlags,
}

pub(super) fn run(args: &Args) -> Result<Exit, Error> {
    let mut resume = Resume::new(args.folder.clone().map_or_else(latest_unfinished, Ok)?);
    (resume.extent, resume.positions) = (args.extent.clone(), args.positions);
    (resume.isolates, resume.is_local) = (args.isolate, args.local);
    resume.continues_time = Managed::from_environment().is_some();
    let run = resume.open(&Host { tell: &output::note, ..Host::quiet(FrontEnd::CommandLine) })?;
    Session::new(args.json)?.play(run)
}

fn latest_unfinished() -> Result<PathBuf, Error> {
    let is_unfinished = |run: &&ListedRun| {
        run.answer.record.state != State::Playing && !run.status.is_some_and(Status::is_complete)
    };
    let runs = list::runs_in_results()?;
    let run = &runs
        .iter()
        .rfind(is_unfinished)
        .ok_or_else(|| {
            Error::input(format!("no run under {RESULTS} is waiting to go on; give a run's folder"))
        })?
        .answer
        .record;
    output::note(format_args!("Resuming {}: {}", run.folder, run.title()));
    Ok(run.folder.clone().into())
}
