//! An engine as it was when its run began, laid out from the copies of its files.
//!
//! Engines look for files beside themselves and above. So each copy stands at its old path under a
//! new root, among links to everything that is around the original.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

use super::{FileCache, MovedFiles, Program};
use crate::base::os;

pub(super) struct OldVersion {
    pub(super) program: Program,
    pub(super) moves: MovedFiles,
    _root: TempDir,
}

impl OldVersion {
    pub(super) fn lay_out(original: &Program, changed: &[PathBuf]) -> io::Result<Self> {
        let cache = FileCache::of_copies()?;
        let root = cache.new_home()?;
        let under_root = |path: &Path| {
            let below: PathBuf =
                path.components().filter(|part| matches!(part, Component::Normal(_))).collect();
            root.path().join(below)
        };
        let (mut program, mut moves) = (original.clone(), MovedFiles::from_folder(&original.dir));
        let mut folders = BTreeSet::new();
        // What it writes in its folder stays there, unless it must find an old file there.
        if changed.iter().any(|path| *path != original.binary.path) {
            let dir = os::real_path(&original.dir);
            program.dir = under_root(&dir);
            folders.extend(dir.ancestors().map(Path::to_owned));
        }
        for file in program.all_files_mut() {
            if !changed.contains(&file.path) && cache.find(&file.sha256).is_none() {
                continue;
            }
            // A link and its target both get their surroundings, since an engine may look beside either.
            let folder = os::real_path(file.path.parent().unwrap_or(&file.path));
            let (named, target) =
                (folder.join(file.path.file_name().unwrap_or_default()), os::real_path(&file.path));
            if !under_root(&target).exists() {
                cache.place(&file.sha256, &under_root(&target))?;
            }
            if !under_root(&named).exists() {
                fs::create_dir_all(under_root(&folder))?;
                os::symlink(&under_root(&target), &under_root(&named))?;
            }
            folders.extend(folder.ancestors().chain(target.ancestors().skip(1)).map(Path::to_owned));
            moves.add(file, under_root(&named));
        }
        folders.iter().try_for_each(|folder| fs::create_dir_all(under_root(folder)))?;
        for entry in folders.iter().filter_map(|folder| fs::read_dir(folder).ok()).flatten().flatten() {
            match os::symlink(&entry.path(), &under_root(&entry.path())) {
                Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {}
                linked => linked?,
            }
        }
        moves.rename_in(&mut program.args);
        Ok(Self { program, moves, _root: root })
    }
}
