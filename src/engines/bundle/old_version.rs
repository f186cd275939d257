//! An engine as it was when its run began, laid out from the copies of its files.
//!
//! Engines look for files beside themselves and above. So each copy stands at its old path under a
//! new root, among links to everything that is around the original.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

use super::{Bundle, MovedFiles, Store};
use crate::base::os;

pub(crate) struct OldVersion {
    pub(crate) program: Bundle,
    pub(crate) moves: MovedFiles,
    _root: TempDir,
}

impl OldVersion {
    pub(crate) fn lay_out(original: &Bundle, changed: &[PathBuf]) -> io::Result<Self> {
        let cache = Store::of_copies()?;
        let root = cache.new_home()?;
        let under_root = |path: &Path| root.path().join(os::below_root(path));
        let (mut program, mut moves) = (original.clone(), MovedFiles::from_folder(&original.dir));
        // The folders that hold its files, which the rest of `folders` lie above.
        let mut nearest = BTreeSet::new();
        // What it writes in its folder stays there, unless it must find an old file there.
        if changed.iter().any(|path| *path != original.binary.path) {
            let dir = os::real_path(&original.dir);
            program.dir = under_root(&dir);
            nearest.insert(dir);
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
                os::alias(&under_root(&target), &under_root(&named))?;
            }
            nearest.extend(target.parent().map(Path::to_owned).into_iter().chain([folder]));
            moves.add(file, under_root(&named));
        }
        let folders: BTreeSet<&Path> = nearest.iter().flat_map(|folder| folder.ancestors()).collect();
        folders.iter().try_for_each(|folder| fs::create_dir_all(under_root(folder)))?;
        for folder in folders {
            for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
                let place = under_root(&path);
                // Windows links no file on another drive, and none of its own. Further up, they are left out.
                if place.symlink_metadata().is_err()
                    && let Err(cause) = os::alias(&path, &place)
                    && nearest.contains(folder)
                {
                    fs::copy(&path, &place).map_err(|_| cause)?;
                }
            }
        }
        moves.rename_in(&mut program.args);
        Ok(Self { program, moves, _root: root })
    }
}
