//! A prepared run as its folder has it, with no engine started.

use std::ffi::OsStr;
use std::path::Path;

use super::inputs::find_book;
use crate::base::Error;
use crate::formats::tablebase;
use crate::model::{Job, Settings, ShardSettings};
use crate::output::{Manifest, Recovered, ShardLog};
use crate::run::modes::{self, Mode};
use crate::run::starts::Starts;

pub(super) struct PreparedRun {
    pub(super) settings: Settings,
    pub(super) shards: ShardSettings,
    pub(super) starts: Starts,
    /// Has counted the folder's games.
    pub(super) mode: Box<dyn Mode>,
    pub(super) recovered: Recovered,
    /// The first job that the folder lacks, if the mode has handed it out already.
    pub(super) first_job: Option<Job>,
    pub(super) log: ShardLog,
}

impl PreparedRun {
    /// Only reads the folder. `syzygy` are this machine's own tables.
    pub(super) fn open(folder: &Path, manifest: &Manifest, syzygy: Option<&OsStr>) -> Result<Self, Error> {
        let mut settings = manifest.settings.clone();
        let shards = settings.shards.clone().ok_or_else(|| {
            Error::input(format!(
                "{} was not made for shards; start the run with --prepare",
                folder.display()
            ))
        })?;
        if let Some((rule, paths)) = settings.setup.rules.adjudication.syzygy.as_mut().zip(syzygy) {
            rule.folders = tablebase::folders(paths);
        }
        let name_flag =
            |cause| Error::input(format!("{cause}. To name the tables on this machine, give --syzygy"));
        settings.setup.open_tables().map_err(name_flag)?;
        find_book(&mut settings, folder)?;
        let starts = Starts::load(&settings)?;
        starts.check_book(manifest.book_sha256.as_deref(), &settings)?;
        let mut mode = modes::for_settings(&settings, starts.clone(), &mut Vec::new())?;
        let (recovered, first_job) = mode.recover(folder, &[])?;
        Ok(Self { settings, shards, starts, mode, recovered, first_job, log: ShardLog::read(folder)? })
    }
}
