//! An engine's command and files, pinned by their hashes.

mod changes;
mod gather;
mod layout;
mod store;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf, absolute};
use std::process::Command;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub(crate) use gather::is_log;
pub(crate) use layout::plain_path;
pub(crate) use store::{Claim, Slot, Store, mark_needed};

use crate::base::os;
use crate::engines::plugin::host_command;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Bundle {
    pub(crate) binary: HashedFile,
    pub(crate) args: Vec<String>,
    pub(crate) dir: PathBuf,
    /// Networks, scripts and whatever else is part of the engine.
    pub(crate) files: Vec<HashedFile>,
    /// Files that it changes as it plays, and that are therefore not part of it.
    pub(crate) writes: Vec<PathBuf>,
    pub(crate) stderr: Option<PathBuf>,
    /// Stands for the moves and node counts of a short search, where the run was asked for.
    #[serde(default, rename = "search_signature", skip_serializing_if = "Option::is_none")]
    pub(crate) signature: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct HashedFile {
    pub(crate) path: PathBuf,
    pub(crate) sha256: String,
    /// Its size and time when it last had that hash, which saves reading it at every restart.
    #[serde(skip)]
    stamp: Option<(u64, SystemTime)>,
}

impl HashedFile {
    pub(crate) fn read(path: &Path) -> io::Result<Self> {
        let stamp = stamp(path)?;
        let (mut file, mut hasher, mut block) = (File::open(path)?, Sha256::new(), vec![0; 1 << 16]);
        while let size @ 1.. = file.read(&mut block)? {
            hasher.update(&block[..size]);
        }
        let sha256 = hex::encode(hasher.finalize());
        Ok(Self { path: absolute(path)?, sha256, stamp: Some(stamp) })
    }

    fn verify(&mut self) -> Result<(), String> {
        if self.stamp.is_some() && self.stamp == stamp(&self.path).ok() {
            return Ok(());
        }
        let shown = self.path.display();
        let now =
            Self::read(&self.path).map_err(|cause| format!("cannot read {shown}: {cause}; put it back"))?;
        if now.sha256 != self.sha256 {
            return Err(format!(
                "{shown} has changed since the run began; put the old file back, or start a new run \
                 (with writes=FILE if the engine writes it)"
            ));
        }
        self.stamp = now.stamp;
        Ok(())
    }
}

fn stamp(path: &Path) -> io::Result<(u64, SystemTime)> {
    let file = path.metadata()?;
    if file.is_file() {
        Ok((file.len(), file.modified()?))
    } else {
        Err(io::Error::other("it is not a file"))
    }
}

impl Bundle {
    /// The binary first.
    pub(crate) fn all_files(&self) -> impl Iterator<Item = &HashedFile> {
        [&self.binary].into_iter().chain(&self.files)
    }

    pub(crate) fn all_files_mut(&mut self) -> impl Iterator<Item = &mut HashedFile> {
        [&mut self.binary].into_iter().chain(&mut self.files)
    }

    /// The file that an argument or an option's value names, if it is one of the engine's.
    fn file_named(&self, value: &str) -> Option<&HashedFile> {
        self.all_files().find(|file| file.path == self.dir.join(value))
    }

    /// Where an option's value is to be found from any folder, if it names one of the engine's files.
    /// `changed` are those that only their copies can stand for.
    pub(crate) fn full_path(&self, value: &str, changed: &[PathBuf]) -> Option<PathBuf> {
        let file = self.file_named(value)?;
        if changed.contains(&file.path) {
            Store::of_copies().ok()?.find(&file.sha256)
        } else {
            Some(file.path.clone())
        }
    }

    pub(crate) fn command(&self, is_library: bool) -> Command {
        let mut command =
            if is_library { host_command("uci", &self.binary.path) } else { Command::new(&self.binary.path) };
        command.args(is_library.then_some("--hosted")).args(&self.args).current_dir(&self.dir);
        command
    }

    /// What to type in a shell to start it as we do.
    pub(crate) fn shell_line(&self, is_library: bool) -> String {
        let command = self.command(is_library);
        let words = [command.get_program()].into_iter().chain(command.get_args());
        os::shell_line_in(&self.dir, &words.map(|word| word.to_string_lossy()).collect::<Vec<_>>())
    }
}
