//! The end of a log, for showing.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

const SHOWN_BYTES: u64 = 24 << 10;

/// `None` if the file cannot be read, or is a link, which an engine could aim at any file.
pub(crate) fn end_of(log: &Path) -> Option<String> {
    let (mut file, mut bytes) = (File::open(log).ok().filter(|_| !log.is_symlink())?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(SHOWN_BYTES))).ok()?;
    file.take(SHOWN_BYTES).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
