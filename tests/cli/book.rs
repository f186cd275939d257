//! `runner book`, as a user runs it.

use std::fs;
use std::io::Read;
use std::path::Path;

use flate2::read::GzDecoder;
use serde_json::{Value, json};

use crate::common::{Ran, Running, Scratch};

const SUITE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/openings/default.epd.gz");

/// Runs `runner book`, checks the exit code, and returns standard output and error, which must be UTF-8.
#[track_caller]
fn book(scratch: &Scratch, arguments: &str, code: i32) -> (String, String) {
    let Ran { stdout, stderr, .. } = scratch.run(&format!("book {arguments}")).exits(code);
    assert!(!stdout.contains(char::REPLACEMENT_CHARACTER) && !stderr.contains(char::REPLACEMENT_CHARACTER));
    (stdout, stderr)
}

fn counts(scratch: &Scratch, arguments: &str) -> Value {
    serde_json::from_str(&book(scratch, &format!("check --json {arguments}"), 0).0).unwrap()
}

fn gunzip(path: impl AsRef<Path>) -> String {
    let mut text = String::new();
    GzDecoder::new(fs::File::open(path).unwrap()).read_to_string(&mut text).unwrap();
    text
}

#[test]
fn check_counts_openings_and_names_bad_ones() {
    let scratch = Scratch::new();
    scratch.write("lines", "1. c4 e5 *\n1. c4 c5 *\n1. c4 Bb4 *\n");

    let (out, error) = book(&scratch, "check lines --json", 2);
    assert!(out.is_empty() && error.contains("lines, line 3: `Bb4`"), "{error}");
    let (_, warnings) = book(&scratch, "check lines --skip-bad-openings", 0);
    assert!(warnings.contains("skipped 1 bad opening"), "{warnings}");
    assert_eq!(
        counts(&scratch, "lines --skip-bad-openings"),
        json!({"openings": 2, "duplicates": 0, "skipped": 1})
    );
    assert_eq!(counts(&scratch, "lines --skip-bad-openings --plies 1")["duplicates"], 1);
}

#[cfg(unix)]
#[test]
fn check_reads_a_packed_book_from_a_pipe() {
    use std::io::Write;
    use std::process::Stdio;

    let scratch = Scratch::new();
    let mut child = scratch.command("book check --json /dev/stdin").stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(&fs::read(SUITE).unwrap()).unwrap();
    let counts = Running(Some(child)).wait().json();
    assert_eq!(counts, json!({"openings": 100_000, "duplicates": 0, "skipped": 0}));
}

#[test]
fn generate_writes_a_book_and_never_overwrites_unasked() {
    let scratch = Scratch::new();
    let generate = "generate --count 30 --depth 2 --window -20,80 --variant chess960";

    let (printed, _) = book(&scratch, &format!("{generate} --seed 1"), 0);
    book(&scratch, &format!("{generate} --seed 1 --out a.epd.gz"), 0);
    assert_eq!(
        counts(&scratch, "a.epd.gz --variant chess960"),
        json!({"openings": 30, "duplicates": 0, "skipped": 0})
    );

    let (_, error) = book(&scratch, &format!("{generate} --seed 2 --out a.epd.gz"), 2);
    assert!(error.contains("--force"), "{error}");
    book(&scratch, "generate --count 21 --random-plies 1 --out a.epd.gz --force", 2);
    assert_eq!(gunzip(scratch.path("a.epd.gz")), printed);

    book(&scratch, &format!("{generate} --seed 2 --out a.epd.gz --force"), 0);
    assert_ne!(gunzip(scratch.path("a.epd.gz")), printed);
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 1);
}

#[test]
fn the_documented_command_remakes_the_start_of_the_default_suite() {
    let command = include_str!("../../openings/README.md")
        .lines()
        .find_map(|line| line.strip_prefix("runner book "))
        .and_then(|line| line.strip_suffix(" --out openings/default.epd.gz --force"))
        .unwrap();
    let (first_lines, _) = book(&Scratch::new(), &command.replace("--count 100000", "--count 300"), 0);
    assert_eq!(first_lines.lines().count(), 300);
    assert!(gunzip(SUITE).starts_with(&first_lines));
}
