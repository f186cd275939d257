//! `runner merge`.

use std::ffi::OsString;
use std::path::PathBuf;

use super::Exit;
use super::session::{Notices, conclude};
use crate::base::{Error, FrontEnd};
use crate::run::Merge;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The folder that --prepare made
    #[arg(value_name = "DIR")]
    run: PathBuf,
    /// The folders that its shards wrote
    #[arg(value_name = "PART")]
    parts: Vec<PathBuf>,
    /// No wave will follow: conclude as a run does whose time is up
    #[arg(long)]
    last: bool,
    /// The Syzygy folders here, for a run that uses the tables; colons between [default: the run's]
    #[arg(long, value_name = "PATHS")]
    syzygy: Option<OsString>,
    /// Print the summary object and nothing else
    #[arg(long)]
    json: bool,
}

pub(super) fn run(Args { run, parts, last, syzygy, json }: Args) -> Result<Exit, Error> {
    let merge = Merge { run, parts, is_last: last, syzygy };
    conclude(merge.run(FrontEnd::CommandLine, &mut Notices)?, &merge.run.display().to_string(), json)
}
