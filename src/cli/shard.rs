//! `runner shard`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::atomic::Ordering;

use clap::builder::RangedU64ValueParser;

use super::{Exit, output, session};
use crate::base::{Error, Seconds};
use crate::model::MOST_CONCURRENCY;
use crate::run::{Shard, Share};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A copy of the folder that --prepare made; it is only read
    #[arg(value_name = "DIR")]
    run: PathBuf,
    /// This shard's number and the number of shards, such as 3/20
    #[arg(value_name = "M/N")]
    share: Share,
    /// The folder for this shard's part [default: part-M]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Play for about this long, counted from the first game [default: what the last merge advised]
    #[arg(long, value_name = "TIME", value_parser = Seconds::positive)]
    max_time: Option<Seconds>,
    /// Games at once [default: one for each hardware thread; under a clock, one fewer if there are over two]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=MOST_CONCURRENCY as u64))]
    concurrency: Option<usize>,
    /// The Syzygy folders here, for a run that uses the tables; colons between [default: the run's]
    #[arg(long, value_name = "PATHS")]
    syzygy: Option<OsString>,
}

pub(super) fn run(Args { run, share, out, max_time, concurrency, syzygy }: Args) -> Result<Exit, Error> {
    let (out, stop) =
        (out.unwrap_or_else(|| format!("part-{}", share.number).into()), session::stop_requests()?);
    let shard = Shard { run, share, out, max_time: max_time.map(Seconds::get), concurrency, syzygy };
    shard.play(&session::host(&stop))?;
    output::note(format_args!("The part is in {}", shard.out.display()));
    Ok(if stop.load(Ordering::Relaxed) { Exit::Interrupted } else { Exit::Success })
}
