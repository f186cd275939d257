//! Finding a set's tables, and refusing any that is damaged.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::checksum;

const MAGIC: [u8; 4] = [0x71, 0xe8, 0x23, 0x5d];
/// Larger sets run to many gigabytes, so only their tables' sizes and first bytes are checked.
const MOST_PIECES_READ_WHOLE: usize = 5;

/// The tables' names, such as `KRvKP`.
pub(super) struct Inventory(BTreeSet<String>);

impl Inventory {
    pub(super) fn take(folders: &[PathBuf]) -> Result<Self, String> {
        if folders.is_empty() {
            return Err("the Syzygy path is empty; name the folder that holds the tables".into());
        }
        let mut names = BTreeSet::new();
        for folder in folders {
            let shown = folder.display();
            let files = fs::read_dir(folder)
                .map_err(|cause| format!("cannot read the Syzygy folder {shown}: {cause}; check the path"))?;
            for path in files.flatten().map(|file| file.path()) {
                let Some(name) = table_name(&path) else { continue };
                match is_whole(&path, name.len() - 1) {
                    Ok(true) => names.insert(name.to_owned()),
                    Ok(false) => {
                        return Err(format!(
                            "the Syzygy table {} is damaged; download it again",
                            path.display()
                        ));
                    }
                    Err(cause) => return Err(format!("cannot read {}: {cause}", path.display())),
                };
            }
        }
        if names.is_empty() {
            let shown: Vec<String> = folders.iter().map(|folder| folder.display().to_string()).collect();
            return Err(format!(
                "there is no Syzygy table (.rtbw) in {}; name the folder that holds them",
                shown.join(" or ")
            ));
        }
        Ok(Self(names))
    }

    pub(super) fn digest(&self, pieces: u32) -> String {
        let used: Vec<&str> =
            self.0.iter().map(String::as_str).filter(|name| name.len() - 1 <= pieces as usize).collect();
        hex::encode(&Sha256::digest(used.join(" "))[..8])
    }
}

fn table_name(path: &Path) -> Option<&str> {
    let name = path.file_name()?.to_str()?.strip_suffix(".rtbw")?;
    let is_side = |side: &str| {
        side.strip_prefix('K').is_some_and(|pieces| pieces.chars().all(|piece| "QRBNP".contains(piece)))
    };
    name.split_once('v').is_some_and(|(first, second)| is_side(first) && is_side(second)).then_some(name)
}

/// A table is whole blocks of 64 bytes, and then their checksum in 16.
fn is_whole(path: &Path, pieces: usize) -> io::Result<bool> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    let size = file.metadata()?.len();
    let reads_whole = pieces <= MOST_PIECES_READ_WHOLE;
    if size % 64 != 16 || (reads_whole && size > checksum::LARGEST) {
        return Ok(false);
    }
    file.take(if reads_whole { size } else { 4 }).read_to_end(&mut bytes)?;
    let sum_fits = || bytes.split_last_chunk().is_some_and(|(body, stored)| checksum::of(body) == *stored);
    Ok(bytes.starts_with(&MAGIC) && (!reads_whole || sum_fits()))
}
