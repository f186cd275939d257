//! Moving an engine: its files keep their places relative to each other, below a new root.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

use super::{Access, Bundle, Stamp, Store};
use crate::base::os;

impl Bundle {
    /// Gives its folder and each file the path that `place` returns. An argument or an option that would
    /// then miss its file names it in full.
    pub(crate) fn relocate(&mut self, options: &mut [(String, String)], place: impl Fn(&Path) -> PathBuf) {
        let (old, dir) = (self.clone(), place(&self.dir));
        let follow = |value: &str| {
            let path = place(&old.file_named(value)?.path);
            let name = if dir.join(value) == path { os::with_slashes(value.as_ref()) } else { path };
            Some(name.display().to_string())
        };
        for arg in &mut self.args {
            let assigned =
                || arg.split_once('=').and_then(|(key, value)| Some(format!("{key}={}", follow(value)?)));
            *arg = follow(arg).or_else(assigned).unwrap_or_else(|| arg.clone());
        }
        for (_, value) in options {
            *value = follow(value).unwrap_or_else(|| value.clone());
        }
        self.all_files_mut().for_each(|file| file.path = place(&file.path));
        let written = old.writes.iter().map(|path| old.dir.join(path));
        self.writes = written
            .map(|path| if old.files.iter().any(|file| file.path == path) { place(&path) } else { path })
            .collect();
        self.dir = dir;
    }

    /// Moves the engine into a new folder, which mirrors its paths with files from the store.
    /// `staying` are those of its files, and perhaps its folder, that are to be used where they are.
    pub(crate) fn lay_out(
        &mut self,
        options: &mut [(String, String)],
        store: &Store,
        staying: &[PathBuf],
    ) -> io::Result<TempDir> {
        let (root, moves) = (store.new_home()?, |path: &Path| !staying.iter().any(|stays| stays == path));
        let files = self.all_files().filter(|file| moves(&file.path));
        // A map, since the binary may be one of the files too.
        let files: BTreeMap<_, _> = files.map(|file| (os::below_root(&file.path), file)).collect();
        for (path, file) in files {
            let access = if self.is_written(&file.path) { Access::Writes } else { Access::Reads };
            store.place(&file.sha256, &path, root.path(), access)?;
        }
        self.relocate(options, |path| if moves(path) { mirrored(path, root.path()) } else { path.into() });
        self.files.retain(|file| !self.writes.contains(&file.path));
        // The store has just checked them.
        self.all_files_mut()
            .filter(|file| moves(&file.path))
            .for_each(|file| file.stamp = Stamp::of(&file.path).ok());
        moves(&self.dir).then(|| fs::create_dir_all(&self.dir)).transpose()?;
        Ok(root)
    }

    /// For another machine. The folder that holds all of the engine becomes `/`.
    pub(crate) fn make_portable(&mut self, options: &mut [(String, String)]) {
        let below_root = |path: &Path| os::below_root(&plain_path(path));
        let (dir, files): (_, Vec<_>) =
            (below_root(&self.dir), self.all_files().map(|file| below_root(&file.path)).collect());
        let top = dir.ancestors().find(|folder| files.iter().all(|file| file.starts_with(folder)));
        let depth = top.map_or(0, |top| top.iter().count());
        let below_top =
            |path: &Path| os::with_slashes(&below_root(path).iter().skip(depth).collect::<PathBuf>());
        self.relocate(options, |path| format!("/{}", below_top(path).display()).into());
        self.writes.retain(|written| self.files.iter().any(|file| file.path == *written));
        self.stderr = None;
    }
}

pub(super) fn mirrored(path: &Path, root: &Path) -> PathBuf {
    root.iter().chain(&os::below_root(path)).collect()
}

/// A full path with no `..`.
pub(crate) fn plain_path(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |plain, part| match part {
        // After a link, this is not the folder that the path came through.
        Component::ParentDir if plain.is_symlink() => os::real_path(&plain.join(part)),
        Component::ParentDir => plain.parent().unwrap_or(&plain).into(),
        part => plain.join(part),
    })
}
