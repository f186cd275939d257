//! `runner uci`.

use super::Exit;
use crate::engines::Version;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The built-in engine
    #[arg(default_value_t = Version::NEWEST)]
    version: Version,
}

pub(super) fn run(args: &Args) -> Exit {
    crate::engines::uci::serve(args.version);
    Exit::Success
}
