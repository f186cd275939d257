//! Other programs' output, made fit to show.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

const SHOWN_BYTES: u64 = 24 << 10;
const ERROR_LINES: usize = 20;
const LONGEST_ERROR: usize = 4000;

/// `None` if the file cannot be read, or is a link, which an engine could aim at any file.
fn open(log: &Path) -> Option<File> {
    File::open(log).ok().filter(|_| !log.is_symlink())
}

pub(crate) fn end_of(log: &Path) -> Option<String> {
    let (mut file, mut bytes) = (open(log)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(SHOWN_BYTES))).ok()?;
    file.take(SHOWN_BYTES).read_to_end(&mut bytes).ok()?;
    Some(without_escapes(String::from_utf8_lossy(&bytes).into_owned()))
}

/// The first error of a compiler, a linker or `make` in a build's log, with the lines after it. Later ones mostly
/// follow from it.
pub(crate) fn first_error(log: &Path) -> Option<String> {
    static ERROR: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(?i)(^|[: ])error( ?\[?[a-z]*\d+\]?)?:|undefined (reference|symbol)|^cmake error|: \*\*\* ",
        )
        .expect("the pattern is sound")
    });
    let lines = BufReader::new(open(log)?).split(b'\n').map_while(Result::ok);
    let lines = lines.map(|line| without_escapes(String::from_utf8_lossy(&line).into_owned()));
    let error: Vec<_> = lines.skip_while(|line| !ERROR.is_match(line)).take(ERROR_LINES).collect();
    (!error.is_empty()).then(|| error.join("\n").trim_end().chars().take(LONGEST_ERROR).collect())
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_error_is_found_past_lines_that_only_have_the_word() {
        let log = tempfile::NamedTempFile::new().unwrap();
        let harmless =
            "gcc -Werror -c error.c\n   Compiling thiserror v2.0.0\nerror.c:1:2: warning: unused\n";
        for error in [
            "search.c:12:3: error: expected ';'",
            "search.c:1:10: fatal error: nnue.h: No such file or directory",
            "error[E0425]: cannot find value `depth`",
            "search.cpp(12): error C2065: 'depth': undeclared identifier",
            "search.c:(.text+0x1f): undefined reference to `eval'",
            "make: *** No rule to make target 'all'.  Stop.",
        ] {
            std::fs::write(&log, format!("{harmless}\x1b[1m{error}\r\nerror: a later one\n")).unwrap();
            assert_eq!(first_error(log.path()).unwrap().lines().next(), Some(error));
        }
        std::fs::write(&log, harmless).unwrap();
        assert_eq!(first_error(log.path()), None);
    }
}
