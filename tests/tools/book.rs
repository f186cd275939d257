//! `runner book`, as a user runs it.

use std::fs;
use std::io::Read;
use std::path::Path;
use std::process::Command;

use flate2::read::GzDecoder;
use serde_json::{Value, json};

const SUITE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/openings/default.epd.gz");

/// Runs `runner book` in `folder`, checks the exit code, and returns standard output and error.
#[track_caller]
fn book(folder: &Path, arguments: &str, code: i32) -> (String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_runner"));
    let outcome = command.current_dir(folder).arg("book").args(arguments.split(' ')).output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8(bytes.to_vec()).unwrap();
    assert_eq!(outcome.status.code(), Some(code), "{}", text(&outcome.stderr));
    (text(&outcome.stdout), text(&outcome.stderr))
}

fn counts(folder: &Path, arguments: &str) -> Value {
    serde_json::from_str(&book(folder, &format!("check --json {arguments}"), 0).0).unwrap()
}

fn gunzip(path: impl AsRef<Path>) -> String {
    let mut text = String::new();
    GzDecoder::new(fs::File::open(path).unwrap()).read_to_string(&mut text).unwrap();
    text
}

#[test]
fn check_counts_openings_and_names_bad_ones() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("lines"), "1. c4 e5 *\n1. c4 c5 *\n1. c4 Bb4 *\n").unwrap();

    let (out, error) = book(folder, "check lines --json", 2);
    assert!(out.is_empty() && error.contains("lines, line 3: `Bb4`"), "{error}");
    let (_, warnings) = book(folder, "check lines --skip-bad-openings", 0);
    assert!(warnings.contains("skipped 1 bad opening"), "{warnings}");
    assert_eq!(
        counts(folder, "lines --skip-bad-openings"),
        json!({"openings": 2, "duplicates": 0, "skipped": 1})
    );
    assert_eq!(counts(folder, "lines --skip-bad-openings --plies 1")["duplicates"], 1);
}

#[cfg(unix)]
#[test]
fn check_reads_a_packed_book_from_a_pipe() {
    use std::io::Write;
    use std::process::Stdio;

    let mut command = Command::new(env!("CARGO_BIN_EXE_runner"));
    command.args(["book", "check", "--json", "/dev/stdin"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(&fs::read(SUITE).unwrap()).unwrap();
    let outcome = child.wait_with_output().unwrap();
    let counts: Value = serde_json::from_slice(&outcome.stdout).unwrap();
    assert_eq!(counts, json!({"openings": 100_000, "duplicates": 0, "skipped": 0}));
}

#[test]
fn generate_writes_a_book_and_never_overwrites_unasked() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let generate = "generate --count 30 --depth 2 --window -20,80 --variant chess960";

    let (printed, _) = book(folder, &format!("{generate} --seed 1"), 0);
    book(folder, &format!("{generate} --seed 1 --out a.epd.gz"), 0);
    assert_eq!(
        counts(folder, "a.epd.gz --variant chess960"),
        json!({"openings": 30, "duplicates": 0, "skipped": 0})
    );

    let (_, error) = book(folder, &format!("{generate} --seed 2 --out a.epd.gz"), 2);
    assert!(error.contains("--force"), "{error}");
    book(folder, "generate --count 21 --random-plies 1 --out a.epd.gz --force", 2);
    assert_eq!(gunzip(folder.join("a.epd.gz")), printed);

    book(folder, &format!("{generate} --seed 2 --out a.epd.gz --force"), 0);
    assert_ne!(gunzip(folder.join("a.epd.gz")), printed);
    assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
}

#[test]
fn the_documented_command_remakes_the_start_of_the_default_suite() {
    let command = include_str!("../../openings/README.md")
        .lines()
        .find_map(|line| line.strip_prefix("runner book "))
        .and_then(|line| line.strip_suffix(" --out openings/default.epd.gz --force"))
        .unwrap();
    let (first_lines, _) = book(Path::new("."), &command.replace("--count 100000", "--count 300"), 0);
    assert_eq!(first_lines.lines().count(), 300);
    assert!(gunzip(SUITE).starts_with(&first_lines));
}
