//! Recognizing OpenBench's convention: `make EXE=NAME`, at the root or in `src`.

use std::path::Path;

use super::git::Repository;
use super::recipe::{Detected, Fit};
use super::revision::Revision;
use crate::base::Error;

const FOLDERS: [&str; 2] = ["", "src"];
/// In the order in which make looks for them.
const NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
/// Unlike `engine`, this is no project's folder or source file.
const EXE: &str = "runner-engine";

pub(super) fn detect(
    repository: &Repository,
    revision: &Revision,
    binary: Option<&Path>,
) -> Result<Fit, Error> {
    let mut found = Vec::new();
    for folder in FOLDERS.map(Path::new) {
        for name in NAMES {
            let file = folder.join(name).display().to_string();
            if let Some(bytes) = revision.read(repository, &file)? {
                let text = String::from_utf8_lossy(&bytes);
                let mut words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
                found.push((folder, file, words.any(|word| word == "EXE")));
                break;
            }
        }
    }
    // One that never mentions EXE comes last, but may still pass it on to another.
    let best = found
        .into_iter()
        .min_by_key(|&(folder, _, knows_exe)| (binary.and_then(Path::parent) != Some(folder), !knows_exe));
    let Some((folder, file, _)) = best else {
        return Ok(Err("it has no makefile at its root or in src".into()));
    };

    let name = binary.and_then(Path::file_name).map_or(EXE.into(), |name| name.to_string_lossy());
    // No quoting keeps make and its shell from interpreting anything else.
    if !name.chars().all(|letter| letter.is_alphanumeric() || "-_.+".contains(letter)) {
        return Ok(Err(format!("make cannot take `{name}` as EXE")));
    }
    let enter = if folder == Path::new("") { String::new() } else { format!("cd {} && ", folder.display()) };
    Ok(Ok(Detected { command: format!("{enter}make EXE={name}"), binary: folder.join(&*name), file }))
}
