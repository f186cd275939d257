//! Finding the engine among the programs that a build made.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::base::{Error, os};

/// Linkers make some of these executable too.
const LIBRARY_EXTENSIONS: [&str; 3] = ["so", "dylib", "o"];

/// The executable files of a tree, each with its time.
pub(super) struct Programs(BTreeSet<(PathBuf, Option<SystemTime>)>);

impl Programs {
    pub(super) fn under(tree: &Path) -> Self {
        let (mut programs, mut folders) = (BTreeSet::new(), vec![PathBuf::new()]);
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(tree.join(&folder)).into_iter().flatten().flatten() {
                let path = folder.join(entry.file_name());
                let is_library =
                    LIBRARY_EXTENSIONS.iter().any(|kind| path.extension() == Some(kind.as_ref()));
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) && entry.file_name() != ".git" {
                    folders.push(path);
                } else if !is_library && os::is_executable(&entry.path()) {
                    programs.insert((path, entry.metadata().and_then(|file| file.modified()).ok()));
                }
            }
        }
        Self(programs)
    }

    /// Lists those that are new or changed.
    pub(super) fn store_new(&self, before: &Self, list: &Path) -> Result<(), Error> {
        let paths: Vec<_> = self.0.difference(&before.0).filter_map(|(path, _)| path.to_str()).collect();
        fs::write(list, paths.join("\0")).map_err(|cause| Error::cannot_write(list, cause))
    }
}

/// The listed program nearest the root, since a build's own helpers lie deeper. One with the `likely`
/// name wins. `Err` says what there is instead.
pub(super) fn find_engine(list: &Path, likely: Option<&Path>) -> Result<PathBuf, String> {
    let list = fs::read_to_string(list).unwrap_or_default();
    let rank = |path: &&str| {
        let path = &*os::without_exe(Path::new(path));
        (
            path.file_name() != likely.and_then(Path::file_name),
            Some(path) != likely,
            path.components().count(),
        )
    };
    let best = list.split_terminator('\0').map(|path| rank(&path)).min();
    match &list.split_terminator('\0').filter(|path| Some(rank(path)) == best).collect::<Vec<_>>()[..] {
        [] => Err("no program".into()),
        [engine] => Ok(engine.into()),
        several => Err(format!("several programs ({})", several.join(", "))),
    }
}
