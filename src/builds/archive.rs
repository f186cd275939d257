//! A revision's files in one file, for a cluster's workers to build.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter};
use std::path::{Component, Path, PathBuf};

use zip::write::SimpleFileOptions;
use zip::{DateTime, ZipArchive, ZipWriter};

use crate::base::os;

/// The same files give the same bytes, so a worker knows a revision that it has built. `extra` are
/// files from elsewhere, by their places in the tree.
pub(super) fn pack(tree: &Path, extra: &BTreeMap<String, PathBuf>, archive: &File) -> io::Result<()> {
    let mut writer = ZipWriter::new(BufWriter::new(archive));
    add_folder(tree, "", &mut writer)?;
    for (name, path) in extra.iter().filter(|(name, _)| !tree.join(name).exists()) {
        add_file(path, name, &mut writer)?;
    }
    writer.finish()?.into_inner().map(drop).map_err(io::Error::from)
}

fn options() -> SimpleFileOptions {
    SimpleFileOptions::default().last_modified_time(DateTime::default())
}

fn add_file(path: &Path, name: &str, writer: &mut ZipWriter<BufWriter<&File>>) -> io::Result<()> {
    let mut file = File::open(path)?;
    let is_large = file.metadata()?.len() >= 1 << 31;
    writer.start_file(name, options().unix_permissions(os::unix_mode(path)).large_file(is_large))?;
    io::copy(&mut file, writer).map(drop)
}

fn add_folder(folder: &Path, prefix: &str, writer: &mut ZipWriter<BufWriter<&File>>) -> io::Result<()> {
    let mut names: Vec<_> =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<_>>()?;
    names.sort();
    // The copy's repository only points at the user's.
    for name in names.iter().filter(|name| *name != ".git") {
        let (path, name) = (folder.join(name), format!("{prefix}{}", name.display()));
        if let Ok(target) = path.read_link() {
            // What lies outside is not there on another machine, and unpacking refuses a link to it.
            if leads_inside(&target, prefix.matches('/').count()) {
                writer.add_symlink(name, target.to_string_lossy(), options())?;
            }
        } else if path.is_dir() {
            writer.add_directory(&name, options().unix_permissions(0o755))?;
            add_folder(&path, &format!("{name}/"), writer)?;
        } else {
            add_file(&path, &name, writer)?;
        }
    }
    Ok(())
}

fn leads_inside(target: &Path, depth: usize) -> bool {
    let step = |depth: usize, part| match part {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        _ => None,
    };
    target.components().try_fold(depth, step).is_some()
}

pub(super) fn unpack(archive: &Path, tree: &Path) -> io::Result<()> {
    Ok(ZipArchive::new(BufReader::new(File::open(archive)?))?.extract(tree)?)
}
