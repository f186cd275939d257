//! Other programs' output, made fit to show.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

const SHOWN_BYTES: u64 = 24 << 10;

/// `None` if the file cannot be read, or is a link, which an engine could aim at any file.
pub(crate) fn end_of(log: &Path) -> Option<String> {
    let (mut file, mut bytes) = (File::open(log).ok().filter(|_| !log.is_symlink())?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(SHOWN_BYTES))).ok()?;
    file.take(SHOWN_BYTES).read_to_end(&mut bytes).ok()?;
    Some(without_escapes(String::from_utf8_lossy(&bytes).into_owned()))
}

/// With no control character but line ends and tabs, and no remains of a colour or a window's title.
pub(crate) fn without_escapes(text: String) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[\p{Cc}&&[^\n\t]]")
            .expect("the pattern is sound")
    });
    if text.chars().all(|letter| !letter.is_control() || letter == '\n') {
        return text;
    }
    ESCAPE.replace_all(&text.replace("\r\n", "\n").replace('\r', "\n"), "").into_owned()
}
