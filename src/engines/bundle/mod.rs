//! An engine's command and files, pinned by their hashes.

mod old_version;
mod store;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf, absolute};
use std::process::Command;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub(crate) use old_version::OldVersion;
pub(crate) use store::Store;

use crate::base::{Error, Notice, NoticeQueue, os};
use crate::engines::plugin::host_command;

/// Where Debian puts engines; it is often missing from `PATH`.
const GAMES_FOLDER: &str = "/usr/games";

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
    /// Finds and hashes an engine. `files` are those that the user says are part of it.
    pub(crate) fn locate(
        command: &Path,
        args: Vec<String>,
        dir: Option<&Path>,
        files: &[PathBuf],
    ) -> Result<Self, Error> {
        let dir = working_folder(dir)?;
        let cannot_start =
            |cause: &str| Error::aborted(format!("cannot start {}: {cause}", command.display()));
        let path =
            find(command, &dir).ok_or_else(|| cannot_start("there is no such file; check the path"))?;
        if !os::is_executable(&path) {
            return Err(cannot_start(os::NOT_EXECUTABLE));
        }
        let binary = HashedFile::read(&path).map_err(|cause| cannot_start(&cause.to_string()))?;
        Self::with_files(binary, args, dir, files)
    }

    /// The same for a shared library.
    pub(crate) fn locate_library(path: &Path, dir: Option<&Path>, files: &[PathBuf]) -> Result<Self, Error> {
        let dir = working_folder(dir)?;
        let found = Some(dir.join(path)).filter(|path| path.exists()).unwrap_or_else(|| path.to_owned());
        let library = HashedFile::read(&found).map_err(|cause| {
            Error::input(format!("cannot load {}: {cause}; check the path", path.display()))
        })?;
        Self::with_files(library, Vec::new(), dir, files)
    }

    fn with_files(
        binary: HashedFile,
        args: Vec<String>,
        dir: PathBuf,
        files: &[PathBuf],
    ) -> Result<Self, Error> {
        let mut program = Self { binary, args, dir, files: Vec::new(), writes: Vec::new(), stderr: None };
        for file in files {
            let path =
                Some(program.dir.join(file)).filter(|path| path.exists()).unwrap_or_else(|| file.clone());
            program.include(&path)?;
        }
        Ok(program)
    }

    /// Makes the files that its arguments and options name part of the engine, but for those that
    /// it writes.
    pub(crate) fn include_named_files(&mut self, options: &[(String, String)]) -> Result<(), Error> {
        let mut named = options.to_vec();
        let flags =
            [""].into_iter().chain(self.args.iter().map(|arg| if arg.starts_with('-') { arg } else { "" }));
        for (flag, arg) in flags.zip(&self.args) {
            let (name, value) = arg.split_once('=').unwrap_or((flag, arg));
            named.push((name.to_owned(), value.to_owned()));
        }
        for (_, value) in named.iter().filter(|(name, _)| !name.to_lowercase().contains("log")) {
            let path = self.dir.join(value);
            if path.is_file() && !self.writes.iter().any(|written| self.dir.join(written) == path) {
                self.include(&path)?;
            }
        }
        Ok(())
    }

    fn include(&mut self, path: &Path) -> Result<(), Error> {
        let file = HashedFile::read(path)
            .map_err(|cause| Error::input(format!("cannot read {}: {cause}", path.display())))?;
        if !self.files.iter().any(|known| known.path == file.path) {
            self.files.push(file);
        }
        Ok(())
    }

    /// The files that are no longer those that were hashed. An error unless a copy can stand in for each.
    pub(crate) fn verify(&mut self, options: &[(String, String)]) -> Result<Vec<PathBuf>, String> {
        let changed: Vec<(HashedFile, String)> = self
            .all_files_mut()
            .filter_map(|file| file.verify().err().map(|cause| (file.clone(), cause)))
            .collect();
        let has_copy =
            |file: &HashedFile| Store::of_copies().is_ok_and(|copies| copies.find(&file.sha256).is_some());
        let replaced = |(file, cause): (HashedFile, String)| {
            if self.dir.is_dir() && self.would_find_copy(&file.path, options) && has_copy(&file) {
                Ok(file.path)
            } else {
                Err(cause)
            }
        };
        changed.into_iter().map(replaced).collect()
    }

    pub(crate) fn has_its_binary(&self) -> bool {
        self.binary.clone().verify().is_ok()
    }

    /// As [`Self::verify`], for the start of an instance. It warns of each file.
    pub(crate) fn changed_files(
        &self,
        name: &str,
        options: &[(String, String)],
        notices: &NoticeQueue,
    ) -> Result<Vec<PathBuf>, Error> {
        let changed =
            self.clone().verify(options).map_err(|cause| Error::aborted(format!("{name}: {cause}")))?;
        for file in &changed {
            notices.push(Notice::PlayedFromCopy { engine: name.to_owned(), file: file.clone() });
        }
        Ok(changed)
    }

    /// Not if the engine knows the file by a full path of its own, where it would find the new one.
    fn would_find_copy(&self, file: &Path, options: &[(String, String)]) -> bool {
        let values = self
            .args
            .iter()
            .flat_map(|arg| [arg.as_str(), arg.split_once('=').map_or("", |(_, value)| value)]);
        let mut values = values.chain(options.iter().map(|(_, value)| value.as_str()));
        if file == self.binary.path || values.any(|value| self.dir.join(value) == file) {
            return true;
        }
        let names_it =
            |other: &HashedFile| std::fs::read(&other.path).is_ok_and(|bytes| has_full_path(&bytes, file));
        let is_near = file.starts_with(&self.dir)
            || self.binary.path.parent().is_some_and(|folder| file.starts_with(folder));
        is_near && !self.all_files().any(names_it)
    }

    /// The binary first.
    pub(crate) fn all_files(&self) -> impl Iterator<Item = &HashedFile> {
        [&self.binary].into_iter().chain(&self.files)
    }

    pub(crate) fn all_files_mut(&mut self) -> impl Iterator<Item = &mut HashedFile> {
        [&mut self.binary].into_iter().chain(&mut self.files)
    }

    /// Where an option's value is to be found from any folder, if it names one of the engine's files.
    /// `changed` are those that only their copies can stand for.
    pub(crate) fn full_path(&self, value: &str, changed: &[PathBuf]) -> Option<PathBuf> {
        let file = self.files.iter().find(|file| file.path == self.dir.join(value))?;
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

fn working_folder(dir: Option<&Path>) -> Result<PathBuf, Error> {
    let named = dir.unwrap_or(Path::new("."));
    let dir = absolute(named).ok().filter(|dir| dir.is_dir());
    dir.ok_or_else(|| Error::input(format!("dir={}: there is no such folder", named.display())))
}

/// An engine's files that have new paths. Arguments and options that name one must follow it.
pub(crate) struct MovedFiles {
    dir: PathBuf,
    paths: Vec<(PathBuf, PathBuf)>,
}

impl MovedFiles {
    pub(crate) fn from_folder(dir: &Path) -> Self {
        Self { dir: dir.to_owned(), paths: Vec::new() }
    }

    pub(crate) fn add(&mut self, file: &mut HashedFile, new_path: PathBuf) {
        self.paths.push((std::mem::replace(&mut file.path, new_path.clone()), new_path));
    }

    pub(crate) fn new_paths(&self) -> impl ExactSizeIterator<Item = &PathBuf> {
        self.paths.iter().map(|(_, new)| new)
    }

    pub(crate) fn new_name(&self, value: &str) -> Option<String> {
        let (_, new) = self.paths.iter().find(|(old, _)| *old == self.dir.join(value))?;
        // A wrapper would look for a bare name along PATH, so none is made that was not one before.
        Some(if new == Path::new(value) {
            value.into()
        } else {
            os::with_slashes(&Path::new(".").join(new)).display().to_string()
        })
    }

    pub(crate) fn rename_in_options(&self, options: &mut [(String, String)]) {
        for (_, value) in options {
            *value = self.new_name(value).unwrap_or_else(|| value.clone());
        }
    }

    pub(crate) fn rename_in(&self, args: &mut [String]) {
        for arg in args {
            let assigned = || {
                arg.split_once('=').and_then(|(key, value)| Some(format!("{key}={}", self.new_name(value)?)))
            };
            *arg = self.new_name(arg).or_else(assigned).unwrap_or_else(|| arg.clone());
        }
    }
}

/// Whether a program has the full path of `file`, or a script that of a folder above it, as after `cd`.
fn has_full_path(program: &[u8], file: &Path) -> bool {
    let home = std::env::home_dir().unwrap_or_default();
    let is_there = |path: &Path| {
        let in_home = path
            .strip_prefix(&home)
            .into_iter()
            .flat_map(|below| ["~", "$HOME", "${HOME}"].map(|home| Path::new(home).join(below)));
        let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"._-".contains(byte);
        in_home.chain([path.to_owned(), os::real_path(path)]).any(|spelling| {
            let spelling = spelling.as_os_str().as_encoded_bytes();
            memchr::memmem::find_iter(program, spelling).any(|at| {
                let rest = &program[at + spelling.len()..];
                !rest.strip_prefix(b"/").unwrap_or(rest).first().is_some_and(is_name)
            })
        })
    };
    let mut folders = file.ancestors().skip(1).filter(|folder| folder.parent().is_some());
    is_there(file) || program.starts_with(b"#!") && folders.any(is_there)
}

/// Looks in the engine's folder, then here, and for a bare name along `PATH`.
fn find(command: &Path, dir: &Path) -> Option<PathBuf> {
    let mut places = vec![dir.join(command), command.to_owned()];
    if command.parent() == Some(Path::new("")) {
        let folders = std::env::var_os("PATH").unwrap_or_default();
        places.extend(
            std::env::split_paths(&folders).chain([GAMES_FOLDER.into()]).map(|folder| folder.join(command)),
        );
    }
    let places: Vec<_> = places.iter().flat_map(|place| os::program_paths(place)).collect();
    places
        .iter()
        .find(|path| os::is_executable(path))
        .or_else(|| places.iter().find(|path| path.is_file()))
        .cloned()
}
