//! The shape of `src` that `docs/architecture.md` describes.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::common::in_repository;

/// The first column of the document's table of folders. Each may import only from those before it.
pub fn folders() -> Vec<String> {
    let document = fs::read_to_string(in_repository("docs/architecture.md")).unwrap();
    let section = document.split("## Folders").nth(1).unwrap().split("\n## ").next().unwrap();
    Regex::new(r"(?m)^\| `(\w+)` \|").unwrap().captures_iter(section).map(|row| row[1].to_owned()).collect()
}

pub fn rust_files(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().flat_map(|entry| rust_files(&entry.unwrap().path())).collect();
    }
    assert!(path.exists(), "{} is missing", path.display());
    Vec::from_iter(path.extension().is_some_and(|extension| extension == "rs").then(|| path.to_owned()))
}

fn without_comments(file: &Path) -> String {
    Regex::new(r"(?m)^\s*//.*").unwrap().replace_all(&fs::read_to_string(file).unwrap(), "").into_owned()
}

#[test]
fn the_documented_folders_are_all_that_there_are() {
    let names = fs::read_dir(in_repository("src")).unwrap().map(|entry| entry.unwrap().file_name());
    let found: BTreeSet<String> = names.map(|name| name.into_string().unwrap()).collect();
    assert_eq!(found, folders().into_iter().chain(["lib.rs".into(), "main.rs".into()]).collect());
    assert!(folders().len() <= 15);
}

#[test]
fn each_folder_imports_only_from_those_before_it() {
    let (folders, source) = (folders(), in_repository("src"));
    let from_root = Regex::new(r"\bcrate::(\w*)").unwrap();
    for (place, folder) in folders.iter().enumerate() {
        for file in rust_files(&source.join(folder)) {
            let code = without_comments(&file);
            // `crate::Error` and `crate::{..}` would hide where a name comes from, so they fail too.
            for path in from_root.captures_iter(&code) {
                assert!(
                    folders[..=place].contains(&path[1].to_owned()),
                    "{} uses {}",
                    file.display(),
                    &path[0]
                );
            }
            let depth =
                file.strip_prefix(&source).unwrap().iter().count() - usize::from(file.ends_with("mod.rs"));
            let to_root = "super::".repeat(depth);
            let product = code.split("#[cfg(test)]\nmod tests {").next().unwrap();
            assert!(!product.contains(&to_root), "{} leaves its folder by {to_root}", file.display());
        }
    }
}

#[test]
fn only_the_modes_ask_what_kind_of_run_is_playing() {
    let asks = Regex::new(r"settings\.kind\b|\bRunKind::|settings\.gate\b|\.self_play\(");
    let (asks, source) = (asks.unwrap(), in_repository("src"));
    let parts = ["run/main_loop.rs", "run/mod.rs", "run/recorder.rs", "workers", "output", "cli/progress.rs"];
    for file in parts.iter().flat_map(|part| rust_files(&source.join(part))) {
        assert_eq!(
            asks.find(&without_comments(&file)).map(|found| found.as_str()),
            None,
            "{}",
            file.display()
        );
    }
    assert!(asks.is_match(&without_comments(&source.join("run/modes/mod.rs"))));
}
