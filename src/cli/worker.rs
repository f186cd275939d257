//! `runner worker`.

use std::ffi::OsString;
use std::path::PathBuf;

use super::{output, session};
use crate::base::Error;
use crate::formats::{Tables, tablebase};
use crate::workers::cluster::{self, WorkerSettings};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The NATS server, such as nats://HOST:4222; credentials come from NATS_TOKEN or NATS_CREDS
    #[arg(long, value_name = "URL")]
    cluster: String,
    /// The cores to use [default: all]
    #[arg(long, value_name = "N")]
    concurrency: Option<usize>,
    /// The worker's name in the records [default: the host's name and the process id]
    #[arg(long, value_name = "TEXT")]
    name: Option<String>,
    /// Run any program that is sent from the cluster; without this, only built-in engines play
    #[arg(long)]
    allow_engines: bool,
    /// The Syzygy folders here, for runs that use the tables; colons between
    #[arg(long, value_name = "PATHS")]
    syzygy: Option<OsString>,
    /// Where engines are kept [default: chess-runner/engines in the user's cache folder]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
}

pub(super) fn run(args: Args) -> Result<(), Error> {
    let tables = args.syzygy.map(|paths| Tables::open(&tablebase::folders(&paths)));
    let defaults = WorkerSettings::new(&args.cluster);
    let settings = WorkerSettings {
        name: args.name.unwrap_or(defaults.name),
        concurrency: args.concurrency,
        allow_engines: args.allow_engines,
        cache: args.cache.unwrap_or(defaults.cache),
        tables: tables.transpose().map_err(Error::input)?,
        ..defaults
    };
    cluster::serve(settings, &*session::stop_requests()?, &output::note)
}
