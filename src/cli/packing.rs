//! Gathering what a command names on this machine, so that a service can play it.

use std::path::{Component, Path, PathBuf, absolute};

use super::engine_words::key_of_path;
use super::revision_flags::CandidateFlags;
use super::revisions::{Revisions, pinned};
use crate::base::Error;
use crate::base::os::{self, below_root};
use crate::builds::{Origin, Repository};
use crate::engines::bundle::{Bundle, HashedFile};
use crate::service::{FlagList, INPUTS, Package, archive_name, is_written};

struct Packer {
    package: Package,
    here: PathBuf,
    /// Words of `--each` that name files then mean a built tree's.
    has_revisions: bool,
}

/// Revisions are looked for in the repository that holds `here`.
pub(super) fn pack(mut command: FlagList, here: &Path) -> Result<Package, Error> {
    command.refuse_local_flags()?;
    let value = |name| command.value(name).map(str::to_owned);
    let flags = CandidateFlags {
        candidate: value("candidate"),
        build: value("build"),
        bin: value("bin").map(Into::into),
        cache: None,
    };
    let base = value("base");
    let has_revisions = base.is_some() || flags.asks_for_build();
    let mut packer = Packer { package: Package::new()?, here: plain(here)?, has_revisions };
    if has_revisions {
        packer.add_revisions(&Revisions { flags: &flags, base: base.as_deref() }, &mut command)?;
    }
    let shared: Vec<String> = command
        .flags
        .iter()
        .filter(|flag| flag.name == "each")
        .flat_map(|flag| flag.values.clone())
        .collect();
    let engines: Vec<_> =
        command.flags.iter().filter(|flag| flag.name == "engine").map(|flag| flag.values.clone()).collect();
    for flag in &mut command.flags {
        let words = &mut flag.values;
        match flag.name.as_str() {
            "openings" | "params" => words[0] = packer.send(&here.join(&words[0]))?,
            "engine" => *words = packer.engine_words(words, &[packer.folder_of(&shared, words)], false)?,
            "each" => {
                let own = engines.iter().map(|words| packer.folder_of(&shared, words));
                let folders: Vec<_> = own.chain([packer.folder_of(&shared, &[])]).collect();
                *words = packer.engine_words(words, &folders, packer.has_revisions)?;
            }
            _ => {}
        }
    }
    let Packer { mut package, here, .. } = packer;
    (package.submission.command, package.submission.folder) = (command.words(), below_root(&here));
    Ok(package)
}

/// The full path, with no `..`.
fn plain(path: &Path) -> Result<PathBuf, Error> {
    let mut plain = PathBuf::new();
    for part in
        absolute(path).map_err(|cause| Error::input(format!("{}: {cause}", path.display())))?.components()
    {
        match part {
            // After a link, this is not the folder that the path came through.
            Component::ParentDir => {
                plain = os::canonicalize(&plain).unwrap_or(plain).parent().unwrap_or(Path::new("/")).into()
            }
            part => plain.push(part),
        }
    }
    Ok(plain)
}

/// The service keeps each file under its path here, so that relative paths between them still hold.
fn on_service(path: &Path) -> String {
    format!("{INPUTS}/{}", below_root(path).display())
}

impl Packer {
    fn add_revisions(&mut self, revisions: &Revisions<'_>, command: &mut FlagList) -> Result<(), Error> {
        let repository = Repository::holding(&self.here)?;
        let (found, facts, _) = revisions.find(&repository)?;
        for (place, revision) in found.iter().enumerate() {
            let path = self.package.scratch().join(archive_name(place));
            Origin::Git(&repository, revision).pack(&path)?;
            let file = HashedFile::read(&path).map_err(|cause| Error::cannot_write(&path, cause))?;
            self.package.add(archive_name(place).into(), file);
        }
        pinned(&facts).into_iter().for_each(|(flag, commit)| command.set(&flag[2..], commit));
        (self.package.submission.revisions, self.package.submission.repository) =
            (facts, Some(repository.name()));
        Ok(())
    }

    /// Returns the word that names it on the service. One that is missing is left for the command to refuse there.
    fn send(&mut self, path: &Path) -> Result<String, Error> {
        let path = plain(path)?;
        if path.exists() {
            let file = HashedFile::read(&path)
                .map_err(|cause| Error::input(format!("cannot send {}: {cause}", path.display())))?;
            self.package.add(below_root(&path), file);
        }
        Ok(on_service(&path))
    }

    fn folder_of(&self, shared: &[String], words: &[String]) -> PathBuf {
        self.here.join(
            shared.iter().chain(words).filter_map(|word| word.strip_prefix("dir=")).next_back().unwrap_or(""),
        )
    }

    /// Sends the file that a value names from any of these folders, if it names one.
    fn send_named(&mut self, value: &str, folders: &[PathBuf]) -> Result<String, Error> {
        let mut word = value.to_owned();
        for path in folders.iter().map(|folder| folder.join(value)).filter(|path| path.is_file()) {
            let sent = self.send(&path)?;
            word = if os::stays_inside(value.as_ref()) {
                os::with_slashes(value.as_ref()).display().to_string()
            } else {
                sent
            };
        }
        Ok(word)
    }

    /// `folders` are those that the engines of these words run in.
    fn engine_words(
        &mut self,
        words: &[String],
        folders: &[PathBuf],
        is_for_trees: bool,
    ) -> Result<Vec<String>, Error> {
        let mut sent = Vec::new();
        for (place, word) in words.iter().enumerate() {
            let bare = || Some((key_of_path(word).filter(|_| place == 0)?, word.as_str()));
            let Some((key, value)) = word.split_once('=').or_else(bare).filter(|(key, _)| !is_written(key))
            else {
                sent.push(word.clone());
                continue;
            };
            let (path, folder) = (Path::new(value), Some(folders[0].as_path()));
            let value = match key {
                "cmd" => self.send(&Bundle::locate(path, Vec::new(), folder, &[])?.binary.path)?,
                "lib" => self.send(&Bundle::locate_library(path, folder, &[])?.binary.path)?,
                "options" => self.send(&self.here.join(path))?,
                "dir" if !is_for_trees && self.here.join(path).is_dir() => {
                    let folder = plain(&self.here.join(path))?;
                    self.package.submission.folders.push(below_root(&folder));
                    on_service(&folder)
                }
                "file" => self.send_named(value, &[folders, std::slice::from_ref(&self.here)].concat())?,
                "args" => self.arguments(value, folders)?,
                _ if key.starts_with("option.") => self.send_named(value, folders)?,
                _ => value.to_owned(),
            };
            sent.push(format!("{key}={value}"));
        }
        Ok(sent)
    }

    fn arguments(&mut self, text: &str, folders: &[PathBuf]) -> Result<String, Error> {
        let Some(mut arguments) = os::split_words(text) else { return Ok(text.into()) };
        for argument in &mut arguments {
            let (name, value) = argument.split_at(argument.find('=').map_or(0, |at| at + 1));
            *argument = format!("{name}{}", self.send_named(value, folders)?);
        }
        Ok(os::portable_line(&arguments))
    }
}
