//! `runner repeat`.

use std::path::PathBuf;

use super::Exit;
use crate::base::Error;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The run's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub(super) fn run(args: &Args) -> Result<Exit, Error> {
    Err(Error::input(format!("{} does not say how it was asked for", args.folder.display())))
}
