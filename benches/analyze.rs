//! `runner analyze` against a bare read with the csv crate, and against `pgn-extract -r`.
//!
//! Every contender is a process, and its figure is the least CPU time of several interleaved runs.

mod common;

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use common::cost::{Cost, cost};
use common::{RUNNER, find_program};

const ROUNDS: usize = 5;
const PLAYED_GAMES: usize = 2000;
const PGN_COPIES: usize = 5;
const BARE_READ: &str = "--bare-read";

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    if let [_, flag, path] = &arguments[..]
        && flag == BARE_READ
    {
        let (mut reader, mut record) = (csv::Reader::from_path(path).unwrap(), csv::ByteRecord::new());
        while reader.read_byte_record(&mut record).unwrap() {
            std::hint::black_box(&record);
        }
        return;
    }
    let scratch = tempfile::tempdir().unwrap();
    let run = scratch.path().join("run");
    let games = PLAYED_GAMES.to_string();
    cost(
        Command::new(RUNNER)
            .args(["match", "--nodes", "50", "--seed", "1", "--games", &games, "--out"])
            .arg(&run),
    );
    compare_csv(&run.join("games.csv"), scratch.path());
    compare_pgn(&run.join("games.pgn"), scratch.path());
}

fn compare_csv(played: &Path, scratch: &Path) {
    let [small, large] = [100_000, 1_000_000].map(|rows| stretch(played, rows, scratch));
    let mut bare = Command::new(std::env::current_exe().unwrap());
    bare.arg(BARE_READ).arg(&large);
    let [bare, large, small] = least_costs([bare, analyze(&large), analyze(&small)]);
    println!("csv crate, 1,000,000 rows  {:.3} s", bare.seconds);
    println!(
        "analyze, 1,000,000 rows    {:.3} s, {:.2} times that, in {:.0} MB (goal: 200)",
        large.seconds,
        large.seconds / bare.seconds,
        large.megabytes
    );
    let growth = large.seconds / small.seconds;
    println!(
        "analyze, 100,000 rows      {:.3} s; ten times the rows take {growth:.1} times as long",
        small.seconds
    );
}

fn compare_pgn(played: &Path, scratch: &Path) {
    let Some(peer) = find_program("pgn-extract") else {
        return println!("pgn-extract is missing from PATH and /usr/games, so PGN is not compared");
    };
    let (pgn, text) = (scratch.join("large.pgn"), fs::read(played).unwrap().repeat(PGN_COPIES));
    fs::write(&pgn, &text).unwrap();
    let mut peer = Command::new(peer);
    peer.arg("-r").arg(&pgn);
    let [peer, own] = least_costs([peer, analyze(&pgn)]);
    let (games, megabytes) = (PLAYED_GAMES * PGN_COPIES, text.len() / 1_000_000);
    println!("pgn-extract -r, {games} games in {megabytes} MB  {:.3} s", peer.seconds);
    println!(
        "analyze, the same file     {:.3} s, {:.2} times as fast (goal: 1)",
        own.seconds,
        peer.seconds / own.seconds
    );
}

/// Repeats real rows under new numbers and hashes, so that no pair is a duplicate.
fn stretch(played: &Path, rows: u64, scratch: &Path) -> PathBuf {
    let (text, path) = (fs::read_to_string(played).unwrap(), scratch.join(format!("{rows}.csv")));
    let header = text.lines().next().unwrap();
    let hash_column = header.split(',').position(|name| name == "moves_hash").unwrap();
    let mut out = BufWriter::new(File::create(&path).unwrap());
    writeln!(out, "{header}").unwrap();
    for (game, line) in (1..=rows).zip(text.lines().skip(1).cycle()) {
        let hash = format!("h{:016x}", game.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let mut cells: Vec<&str> = line.split(',').collect();
        cells[hash_column] = &hash;
        writeln!(out, "{game},{},{}", game.div_ceil(2), cells[2..].join(",")).unwrap();
    }
    out.flush().unwrap();
    path
}

fn analyze(path: &Path) -> Command {
    let mut command = Command::new(RUNNER);
    command.arg("analyze").arg(path);
    command
}

fn least_costs<const N: usize>(mut commands: [Command; N]) -> [Cost; N] {
    let rounds: Vec<[Cost; N]> = (0..ROUNDS).map(|_| commands.each_mut().map(cost)).collect();
    std::array::from_fn(|place| {
        rounds.iter().map(|costs| costs[place]).min_by(|a, b| a.seconds.total_cmp(&b.seconds)).unwrap()
    })
}
