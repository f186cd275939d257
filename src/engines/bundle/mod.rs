//! An engine's command and files, pinned by their hashes.

mod changes;
mod gather;
mod hashed_file;
mod layout;
mod store;
mod watch;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

pub(crate) use gather::{find_program, is_log};
pub(crate) use hashed_file::HashedFile;
pub(crate) use hashed_file::Stamp;
pub(crate) use layout::plain_path;
pub(crate) use store::{Access, Claim, Slot, Store, mark_needed};
pub(crate) use watch::FileWatch;

use crate::base::os;
use crate::engines::plugin::host_command;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Bundle {
    pub(crate) binary: HashedFile,
    pub(crate) args: Vec<String>,
    pub(crate) dir: PathBuf,
    /// Networks, scripts and whatever else is part of the engine.
    pub(crate) files: Vec<HashedFile>,
    /// Folders that its options name, such as those of tablebases. They are never copied or sent.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) folders: Vec<PathBuf>,
    /// Files that it changes as it plays, and that are therefore not part of it.
    pub(crate) writes: Vec<PathBuf>,
    pub(crate) stderr: Option<PathBuf>,
    /// Stands for the moves and node counts of a short search, where the run was asked for.
    #[serde(default, rename = "search_signature", skip_serializing_if = "Option::is_none")]
    pub(crate) signature: Option<u64>,
}

/// Refuses to do without a folder that an option names, as most engines would in silence.
pub(crate) fn check_folders(folders: &[PathBuf], from: &Path) -> Result<(), String> {
    folders.iter().find(|folder| !from.join(folder).is_dir()).map_or(Ok(()), |folder| {
        Err(format!(
            "an option names the folder {}, which is missing here; folders are not sent, so give a full path that \
             every machine has",
            folder.display()
        ))
    })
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
        if changed.contains(&file.path) { Store::copy_of(file) } else { Some(file.path.clone()) }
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
