//! `runner bench`.

use super::output;
pub(super) use super::uci::ServedEngine as Args;
use crate::base::{Error, os};
use crate::engines::{Bench, builtin};

pub(super) fn run(args: &Args) -> Result<(), Error> {
    let _catcher = os::CrashCatcher::new();
    let bench = match args.library()? {
        Some(mut player) => Bench::of(&mut player, None).map_err(Error::aborted)?,
        None => builtin::bench(args.version),
    };
    output::print(format_args!("{bench}\n"))
}
