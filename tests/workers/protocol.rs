//! A change to the types that a cluster sends must come with a new protocol.
//!
//! The types are read from the source, since a value would not show a field that serde leaves out by default.

use std::collections::BTreeMap;
use std::fs;

use regex::bytes::{Regex, RegexBuilder};
use sha2::{Digest, Sha256};

use crate::architecture::{folders, rust_files};
use crate::common::in_repository;

const RECORD: &str = "src/workers/cluster/protocols.txt";
const MESSAGES: &str = "src/workers/cluster/wire.rs";

/// By name: the aliases and the serializable types in this code, without what cannot alter a message.
fn definitions(code: &str) -> Vec<(String, String)> {
    let [remarks, skipped, decoration, item] = [
        r"(?m)^\s*//.*\n|\bpub(\(\w+\))? ",
        r" *#\[serde\(skip\)\]\s*\w+:.*\n",
        r"#\[(derive|strum|expect|non_exhaustive)[^\]]*\]|\s",
        r"(?m)((?:^#\[[^\]]*\]\n)*)^((?:struct|enum|type) (\w+)(?:.*[;}]$|(?s:.*?)^[})]))",
    ]
    .map(|pattern| RegexBuilder::new(pattern).unicode(false).build().unwrap());
    let without = |pattern: &Regex, text: &[u8]| pattern.replace_all(text, b"").into_owned();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let (code, mut found) = (without(&skipped, &without(&remarks, code.as_bytes())), Vec::new());
    for (whole, [attributes, body, name]) in item.captures_iter(&code).map(|parts| parts.extract()) {
        if text(attributes).contains("Serialize") || body.starts_with(b"type") {
            found.push((text(name), text(&without(&decoration, whole)).replace(",}", "}")));
        }
    }
    found
}

/// The messages and all types that they name, however indirectly. Two types of one name both count.
fn shape(messages: &str, files: &[String]) -> BTreeMap<String, Vec<String>> {
    let all = definitions(&files.concat());
    let mut wanted: Vec<_> = definitions(messages).into_iter().map(|(name, _)| name).collect();
    let (mut shape, type_name) = (BTreeMap::new(), regex::Regex::new(r"\b[A-Z]\w*").unwrap());
    while let Some(name) = wanted.pop() {
        let mut texts: Vec<_> =
            all.iter().filter(|(other, _)| *other == name).map(|(_, text)| text.clone()).collect();
        texts.sort();
        if !texts.is_empty() && shape.insert(name, texts.clone()).is_none() {
            wanted.extend(type_name.find_iter(&texts.join(" ")).map(|name| name.as_str().to_owned()));
        }
    }
    shape
}

fn digest_after(edit: impl Fn(String) -> String) -> String {
    let read = |file| edit(fs::read_to_string(file).unwrap());
    // The cluster can name no type of a later folder.
    let mut folders = folders();
    folders.truncate(folders.iter().position(|folder| folder == "workers").unwrap() + 1);
    let files = folders.iter().flat_map(|folder| rust_files(&in_repository("src").join(folder)));
    let files: Vec<_> = files.map(read).collect();
    let shape = shape(&read(in_repository(MESSAGES)), &files);
    hex::encode(&Sha256::digest(format!("{shape:?}"))[..8])
}

#[test]
fn the_last_protocol_is_that_of_todays_messages() {
    let record = fs::read_to_string(in_repository(RECORD)).unwrap();
    for (number, line) in (1..).zip(record.lines()) {
        assert!(
            line.starts_with(&format!("{number} ")),
            "line {number} of {RECORD} must begin with {number}"
        );
    }
    let (digest, next) = (digest_after(|code| code), record.lines().count() + 1);
    assert!(
        record.trim_end().ends_with(&format!(" {digest}")),
        "a cluster's messages have changed; add this line to {RECORD}:\n{next} {digest}"
    );
}

#[test]
fn any_new_field_that_travels_changes_the_digest() {
    let with = |item: &str, addition: &str| {
        digest_after(|code| code.replace(&format!("{item} {{\n"), &format!("{item} {{\n    {addition}\n")))
    };
    let unchanged = digest_after(|code| code);
    let field = "#[serde(default, skip_serializing_if = \"Option::is_none\")]\n    added: Option<u8>,";
    for name in ["GameSettings", "EngineSpec", "EngineLimits", "DrawRule", "HashedFile", "Ply", "Presence"] {
        assert_ne!(with(&format!("struct {name}"), field), unchanged, "{name}");
    }
    assert_ne!(with("enum Termination", "Added,"), unchanged);
    assert_eq!(with("struct Settings", field), unchanged);
    assert_eq!(with("struct GameSettings", "/// Local.\n    #[serde(skip)]\n    added: bool,"), unchanged);
}
