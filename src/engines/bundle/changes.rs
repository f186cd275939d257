//! Noticing that an engine's files have changed, and playing on from their copies.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

use super::layout::mirrored;
use super::{Bundle, HashedFile, Stamp, Store};
use crate::base::{Error, Notice, NoticeQueue, os};

impl Bundle {
    /// The files that are no longer those that were hashed. An error unless a copy can stand in for each.
    pub(crate) fn verify(&mut self, options: &[(String, String)]) -> Result<Vec<PathBuf>, String> {
        let changed: Vec<(HashedFile, String)> = self
            .all_files_mut()
            .filter_map(|file| file.verify().err().map(|cause| (file.clone(), cause)))
            .collect();
        let replaced = |(file, cause): (HashedFile, String)| {
            if self.dir.is_dir()
                && self.would_find_copy(&file.path, options)
                && Store::copy_of(&file).is_some()
            {
                Ok(file.path)
            } else {
                Err(cause)
            }
        };
        changed.into_iter().map(replaced).collect()
    }

    /// Differs once any of its files has been written or replaced.
    pub(crate) fn stamps(&self) -> Vec<Option<Stamp>> {
        self.all_files().map(|file| Stamp::of(&file.path).ok()).collect()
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

    /// Lays the engine out as it was when its run began. Engines look for files beside themselves and
    /// above, so the copies stand among links to everything that is around the originals.
    pub(crate) fn lay_out_old_version(
        &mut self,
        options: &mut [(String, String)],
        changed: &[PathBuf],
    ) -> io::Result<TempDir> {
        let (store, dir) = (Store::of_copies()?, self.dir.clone());
        let in_real_folder = |path: &Path| match path.parent().zip(path.file_name()) {
            Some((folder, name)) if path != dir => os::real_path(folder).join(name),
            _ => os::real_path(path),
        };
        let has_copy =
            |file: &&HashedFile| changed.contains(&file.path) || store.find(&file.sha256).is_some();
        let (copied, others): (Vec<_>, Vec<_>) = self.all_files().partition(has_copy);
        let [copied, mut staying]: [Vec<_>; 2] =
            [copied, others].map(|files| files.iter().map(|file| in_real_folder(&file.path)).collect());
        // The folders that hold its files, which the rest of the mirror lies above.
        let mut nearest = BTreeSet::new();
        // What it writes in its folder stays there, unless it must find an old file there.
        if changed.iter().all(|path| *path == self.binary.path) {
            staying.push(in_real_folder(&dir));
        } else {
            nearest.insert(in_real_folder(&dir));
        }
        self.relocate(options, in_real_folder);
        let root = self.lay_out(options, &store, &staying)?;
        for named in BTreeSet::from_iter(copied) {
            // A link and its target both get their surroundings, since an engine may look beside either.
            let target = os::real_path(&named);
            if target != named {
                make_link(&mirrored(&named, root.path()), &mirrored(&target, root.path()))?;
            }
            nearest.extend([named, target].iter().filter_map(|path| Some(path.parent()?.to_owned())));
        }
        link_surroundings(&nearest, root.path()).map(|()| root)
    }
}

/// Turns a file into a link. It moves to the target, unless that is there already.
fn make_link(file: &Path, target: &Path) -> io::Result<()> {
    target.parent().map(fs::create_dir_all).transpose()?;
    if target.exists() { fs::remove_file(file) } else { fs::rename(file, target) }?;
    os::alias(target, file)
}

fn link_surroundings(nearest: &BTreeSet<PathBuf>, root: &Path) -> io::Result<()> {
    for folder in nearest.iter().flat_map(|folder| folder.ancestors()).collect::<BTreeSet<_>>() {
        for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
            let place = mirrored(&path, root);
            // Windows links no file on another drive, and none of its own. Further up, they are left out.
            if place.symlink_metadata().is_err()
                && let Err(cause) = os::alias(&path, &place)
                && nearest.contains(folder)
            {
                fs::copy(&path, &place).map_err(|_| cause)?;
            }
        }
    }
    Ok(())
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
