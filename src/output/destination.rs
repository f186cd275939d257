//! Where a new run's folder goes.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::run_folder::{GAMES_CSV, GAMES_PGN, MANIFEST, SUMMARY};
use super::utc_now;
use crate::base::{Cause, Error};

pub(crate) const RESULTS: &str = "results";

#[derive(Clone, Debug)]
pub(crate) enum Destination {
    Chosen(PathBuf),
    /// A new folder under `results/`.
    Fresh,
}

impl Destination {
    /// Refuses a folder that holds a run.
    pub(crate) fn check(&self) -> Result<(), Error> {
        match self {
            Self::Chosen(path)
                if [MANIFEST, GAMES_CSV, GAMES_PGN, SUMMARY].iter().any(|file| path.join(file).exists()) =>
            {
                Err(Cause::FolderHoldsRun(path.clone()).input())
            }
            _ => Ok(()),
        }
    }

    pub(super) fn make(&self) -> Result<PathBuf, Error> {
        let (path, made) = match self {
            Self::Chosen(path) => (path.as_path(), fs::create_dir_all(path).map(|()| path.clone())),
            Self::Fresh => (Path::new(RESULTS), make_fresh()),
        };
        made.map_err(|cause| {
            Cause::CannotMakeFolder { path: path.to_owned(), problem: cause.to_string() }.input()
        })
    }
}

fn make_fresh() -> io::Result<PathBuf> {
    fs::create_dir_all(RESULTS)?;
    let stamp = utc_now("%Y%m%d-%H%M%S");
    let (mut path, mut attempt) = (Path::new(RESULTS).join(&stamp), 1);
    while let Err(cause) = fs::create_dir(&path) {
        if cause.kind() != io::ErrorKind::AlreadyExists {
            return Err(cause);
        }
        attempt += 1;
        path.set_file_name(format!("{stamp}-{attempt}"));
    }
    fs::write(path.join(".gitignore"), "*\n")?;
    Ok(path)
}
