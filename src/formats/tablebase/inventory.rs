//! Finding a set's tables, and refusing any that is damaged.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::{MOST_PIECES, checksum, header};

/// Larger sets run to many gigabytes, so only their tables' sizes and first bytes are checked.
const MOST_PIECES_READ_WHOLE: usize = 5;

/// The paths of at least one table, by names such as `KRvKP`.
pub(super) fn scan(folders: &[PathBuf]) -> Result<BTreeMap<String, PathBuf>, String> {
    if folders.is_empty() {
        return Err("the Syzygy path is empty; name the folder that holds the tables".into());
    }
    let mut paths = BTreeMap::new();
    for folder in folders {
        let shown = folder.display();
        let files = fs::read_dir(folder)
            .map_err(|cause| format!("cannot read the Syzygy folder {shown}: {cause}; check the path"))?;
        for path in files.flatten().map(|file| file.path()) {
            let Some((name, extension)) = table_name(&path) else { continue };
            match flaw(&path, name, extension) {
                Ok(None) => paths.extend((extension == "rtbw").then(|| (name.to_owned(), path.clone()))),
                Ok(Some(flaw)) => {
                    return Err(format!("the Syzygy table {} {flaw}; download it again", path.display()));
                }
                Err(cause) => return Err(format!("cannot read {}: {cause}", path.display())),
            }
        }
    }
    if paths.is_empty() {
        let shown: Vec<String> = folders.iter().map(|folder| folder.display().to_string()).collect();
        return Err(format!(
            "there is no Syzygy table (.rtbw) in {}; name the folder that holds them",
            shown.join(" or ")
        ));
    }
    Ok(paths)
}

/// The name and the extension, if the file is named like a table.
fn table_name(path: &Path) -> Option<(&str, &str)> {
    let (name, extension) = path.file_name()?.to_str()?.split_once('.')?;
    let is_side = |side: &str| {
        side.strip_prefix('K').is_some_and(|pieces| pieces.chars().all(|piece| "QRBNP".contains(piece)))
    };
    let is_table = name.split_once('v').is_some_and(|(first, second)| is_side(first) && is_side(second));
    (is_table && name.len() - 1 <= MOST_PIECES && ["rtbw", "rtbz", "rtbm"].contains(&extension))
        .then_some((name, extension))
}

/// What is wrong with a table, if anything. A valid one is blocks of 64 bytes and a checksum of 16.
fn flaw(path: &Path, name: &str, extension: &str) -> io::Result<Option<&'static str>> {
    const DAMAGED: &str = "is damaged";
    let size = path.metadata()?.len();
    let is_probed = extension == "rtbw";
    let reads_whole = is_probed && name.len() - 1 <= MOST_PIECES_READ_WHOLE;
    if size % 64 != 16 || (reads_whole && size > checksum::LARGEST) {
        return Ok(Some(DAMAGED));
    }
    // The other kinds are never read here, but an engine that is given the same folder reads them.
    if !is_probed {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(if reads_whole { size } else { header::BYTES }).read_to_end(&mut bytes)?;
    let is_intact = || bytes.split_last_chunk().is_some_and(|(body, stored)| checksum::of(body) == *stored);
    if !header::has_magic(&bytes) || (reads_whole && !is_intact()) {
        return Ok(Some(DAMAGED));
    }
    Ok((!header::matches_name(&bytes, name)).then_some("holds other pieces than its name says"))
}
