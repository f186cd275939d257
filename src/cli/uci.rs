//! `runner uci`.

use std::path::{Path, PathBuf};

use crate::base::{Error, os};
use crate::engines::bundle::Bundle;
use crate::engines::plugin::LibraryPlayer;
use crate::engines::{Builtin, Version, serve};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The built-in engine
    #[arg(default_value_t = Version::NEWEST)]
    version: Version,
    /// A shared library, in place of a built-in engine
    #[arg(long, value_name = "PATH", conflicts_with = "version")]
    lib: Option<PathBuf>,
    /// Hold a library for a run
    #[arg(long, hide = true, requires = "lib")]
    hosted: bool,
}

pub(super) fn load_library(path: &Path) -> Result<LibraryPlayer, Error> {
    let file = Bundle::locate_library(path, None, &[])?.binary;
    LibraryPlayer::load(&path.file_name().unwrap_or_default().to_string_lossy(), &file, "", true)
}

pub(super) fn run(args: &Args) -> Result<(), Error> {
    // What a library prints must not break into a line of the protocol.
    let output = Box::new(os::take_stdout().map_err(Error::aborted)?);
    let version = args.version;
    let served = match args.lib.as_deref().map(load_library).transpose()? {
        Some(mut player) => serve(&player.own_name(), &mut player, output, args.hosted),
        None => serve(&format!("runner {version}"), &mut Builtin::new(version), output, false),
    };
    // Exit code 2 tells the run that the message is the library's own.
    served.map_err(if args.hosted { Error::input } else { Error::aborted })
}
