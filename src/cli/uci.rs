//! `runner uci`.

use std::path::PathBuf;

use super::Exit;
use crate::base::Error;
use crate::engines::plugin::LibraryPlayer;
use crate::engines::uci::Program;
use crate::engines::{Builtin, Version, serve};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The built-in engine
    #[arg(default_value_t = Version::NEWEST)]
    pub(super) version: Version,
    /// A shared library, in place of a built-in engine
    #[arg(long, value_name = "PATH", conflicts_with = "version")]
    lib: Option<PathBuf>,
}

impl Args {
    pub(super) fn library(&self) -> Result<Option<LibraryPlayer>, Error> {
        let Some(path) = &self.lib else { return Ok(None) };
        let file = Program::locate_library(path, None, &[])?.binary;
        LibraryPlayer::load(&path.file_name().unwrap_or_default().to_string_lossy(), &file, true).map(Some)
    }
}

pub(super) fn run(args: &Args) -> Result<Exit, Error> {
    let served = match args.library()? {
        Some(mut player) => serve(&player.own_name(), &mut player),
        None => serve(&format!("runner {}", args.version), &mut Builtin::new(args.version)),
    };
    served.map(|()| Exit::Success).map_err(Error::aborted)
}
