//! The files that a build left, by which it is checked before it is used again.

use std::path::Path;
use std::{fs, io};

use walkdir::WalkDir;

use crate::engines::bundle::{HashedFile, Stamp};

/// With its path from the root of the tree.
type Item = (HashedFile, Option<Stamp>);

pub(super) fn write(tree: &Path, inventory: &Path) -> io::Result<()> {
    let entries = WalkDir::new(tree).into_iter().filter_entry(|entry| entry.file_name() != ".git").flatten();
    let item = |entry: walkdir::DirEntry| -> Option<Item> {
        let path = entry.path().strip_prefix(tree).ok()?.to_str()?.into();
        let file = HashedFile::read(entry.path()).ok()?;
        Some((HashedFile { path, stamp: None, ..file.clone() }, file.stamp))
    };
    fs::write(inventory, serde_json::to_vec(&entries.filter_map(item).collect::<Vec<_>>())?)
}

/// Whether each file is still there, as it was.
pub(super) fn holds(tree: &Path, inventory: &Path) -> bool {
    let items = fs::read(inventory).ok().and_then(|bytes| serde_json::from_slice::<Vec<Item>>(&bytes).ok());
    let is_sound =
        |(file, stamp): Item| HashedFile { path: tree.join(&file.path), stamp, ..file }.verify().is_ok();
    items.is_some_and(|items| items.into_iter().all(is_sound))
}
