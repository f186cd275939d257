//! `runner bench`.

use super::{Exit, output};
use crate::base::Error;
use crate::engines::{Version, builtin};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The built-in engine
    #[arg(default_value_t = Version::NEWEST)]
    version: Version,
}

pub(super) fn run(args: &Args) -> Result<Exit, Error> {
    let bench = builtin::bench(args.version);
    let speed = bench.nodes as f64 / bench.elapsed.as_secs_f64().max(1e-9);
    output::print(format_args!("{} nodes {speed:.0} nps\n", bench.nodes))?;
    Ok(Exit::Success)
}
