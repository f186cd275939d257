//! The command lines and the output of fastchess and cutechess-cli.

mod console;
mod cutechess;
mod files;
mod flags;
mod saved_match;
mod schedule;

use crate::common::{Ran, Scratch, scripted};

const TWO: &str = "-engine builtin=v2 name=a -engine builtin=v1 name=b -each nodes=100";

const THIRD: &str = "-engine builtin=random name=c";

const FOOLS_MATE: &str = "--script 'f2f3 e7e5 g2g4 d8h4'";

fn engine(name: &str, flags: &str) -> String {
    scripted(name, flags)[1..].to_owned()
}

/// `a`, with these flags, against a sound `b`.
fn against_sound(flags: &str) -> String {
    format!("{} {} -each nodes=1 -rounds 1 -maxmoves 5", engine("a", flags), engine("b", ""))
}

/// Black mates in each of two games.
fn mates() -> String {
    format!("{} {} -each nodes=7 -rounds 1", engine("a", FOOLS_MATE), engine("b", FOOLS_MATE))
}

fn lines_with<'a>(ran: &'a Ran, words: &[&str]) -> Vec<&'a str> {
    let lines = ran.stdout.lines().chain(ran.stderr.lines());
    lines.filter(|line| words.iter().any(|word| line.contains(word))).collect()
}

/// Writes `b.epd`, in which each opening's move number is its place.
fn write_book(scratch: &Scratch, openings: u32) {
    let book = (1..=openings).map(|place| format!("4k3/pppppppp/8/8/8/8/PPPPPPPP/4K3 w - - 0 {place}\n"));
    scratch.write("b.epd", book.collect::<String>());
}

/// Each game as White, Black and the opening's place in a book of seven.
fn schedule(flags: &str, book_words: &str) -> String {
    let scratch = Scratch::new();
    write_book(&scratch, 7);
    let files = format!("-openings file=b.epd format=epd {book_words} -pgnout out.pgn");
    scratch.run(&format!("{TWO} {flags} -maxmoves 1 {files}")).exits(0);
    let last_letter = |line: &str| line.chars().rev().nth(2).unwrap();
    let is_wanted = |line: &&str| ["[White ", "[Black ", "[FEN "].iter().any(|tag| line.starts_with(tag));
    let letters: Vec<char> = scratch.read("out.pgn").lines().filter(is_wanted).map(last_letter).collect();
    letters.chunks(3).map(String::from_iter).collect::<Vec<_>>().join(" ")
}
