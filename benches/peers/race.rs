//! The rows that compare moves a second.

use std::path::PathBuf;

use crate::common::RUNNER;
use crate::contenders::Contender::{CChessCli, Fastchess, Runner, ShortHistory};
use crate::contenders::{Contender, Games, Played, Stage, find};
use crate::measure::{Spread, median, rounds};
use crate::{Bench, ROUNDS, alone};

/// In percent. c-chess-cli resets the halfmove clock on castling and plays on with bishops of one
/// colour, which lengthens about one game in a hundred.
const INSTANT_LEEWAY: u64 = 2;
/// In percent. A real search notices that halfmove clock, so whole games differ.
const SEARCH_LEEWAY: u64 = 20;

/// One of ours, a peer, and the least ratio of their moves a CPU second.
type Goal = (Contender, Contender, f64);
const INSTANT_GOALS: [Goal; 2] = [(Runner, Fastchess, 9.0), (Runner, CChessCli, 3.0)];

/// Ratios are taken within each round. Returns the one by CPU time, and both as text.
fn ratios(ours: &[Played], theirs: &[Played]) -> (f64, String) {
    let [cpu, wall] = [Played::cpu_rate, Played::rate]
        .map(|rate| Spread::of(ours.iter().zip(theirs).map(|(ours, theirs)| rate(ours) / rate(theirs))));
    (cpu.median, format!("{cpu} by CPU time, {wall} by the wall clock"))
}

fn print_rates(name: &str, played: &[Played]) {
    let [cpu, wall] = [Played::cpu_rate, Played::rate].map(|rate| median(played.iter().map(rate)));
    println!("  {name:<16} {cpu:>9.0} plies a CPU second, {wall:>9.0} a second");
}

/// All must play the same number of plies, but c-chess-cli only within `leeway_percent`.
fn race(bench: &mut Bench, games: &Games, goals: &[Goal], leeway_percent: u64) {
    let mut contenders = bench.stage.contenders();
    contenders.extend(goals.iter().map(|goal| goal.0).find(|&ours| ours == ShortHistory));
    let results = rounds(ROUNDS, contenders.len(), |place| bench.stage.play(contenders[place], games));
    let plies = results[0][0].plies;
    for (&contender, played) in contenders.iter().zip(&results) {
        let leeway = if contender == CChessCli { plies * leeway_percent / 100 } else { 0 };
        assert!(played.iter().all(|played| played.plies.abs_diff(plies) <= leeway), "the games differ");
        print_rates(contender.name(), played);
    }
    let of = |wanted| contenders.iter().position(|&known| known == wanted).map(|place| &results[place]);
    for &(ours, peer, goal) in goals {
        if let Some((ratio, text)) = of(ours).zip(of(peer)).map(|(ours, theirs)| ratios(ours, theirs)) {
            bench.judge(
                format!("{} to {}: {text}", ours.name(), peer.name()),
                &goal.to_string(),
                ratio >= goal,
            );
        }
    }
}

pub fn instant_games(stage: &Stage) -> Games {
    let engines = ["--seed 1", "--seed 2"].map(|args| (stage.instant_engine.clone(), args.to_owned()));
    Games {
        engines,
        limit: "tc=60+1".into(),
        options: Vec::new(),
        games: 200,
        concurrency: Some(1),
        pinned: true,
    }
}

pub fn instant(bench: &mut Bench) {
    println!("An engine that answers at once, PGN written, everything on one core");
    race(bench, &instant_games(&bench.stage), &INSTANT_GOALS, INSTANT_LEEWAY);
    println!("  a bare round trip through two pipes: {:.1} us", alone::round_trip() * 1e6);
}

pub fn unpinned(bench: &mut Bench) {
    for concurrency in [1, 2] {
        println!("An engine that answers at once, at concurrency {concurrency}, with nothing pinned for it");
        let games = Games { concurrency: Some(concurrency), pinned: false, ..instant_games(&bench.stage) };
        race(bench, &games, &INSTANT_GOALS, INSTANT_LEEWAY);
    }
}

pub fn waiting(bench: &mut Bench) {
    if !bench.stage.contenders().contains(&Fastchess) {
        return;
    }
    println!("An engine that waits 1 ms in each search, against fastchess with a game for each core");
    let engines = [1, 2].map(|seed| (bench.stage.instant_engine.clone(), format!("--sleep 1 --seed {seed}")));
    let games = Games {
        engines,
        limit: "nodes=1".into(),
        options: Vec::new(),
        games: 100,
        concurrency: None,
        pinned: false,
    };
    let results = rounds(3, 2, |place| bench.stage.play([Runner, Fastchess][place], &games));
    assert_eq!(results[0][0].plies, results[1][0].plies, "the games differ");
    let gain =
        Spread::of(results[0].iter().zip(&results[1]).map(|(ours, theirs)| ours.rate() / theirs.rate()));
    bench.judge(format!("{gain} times the games a second"), "2.5", gain.median >= 2.5);
}

pub fn random(bench: &mut Bench) {
    if !bench.stage.contenders().contains(&Fastchess) {
        return;
    }
    println!("random in process, all records written, against an instant engine in fastchess, on one core");
    let flags = "--engine random option.Seed=1 --engine random option.Seed=2 --games 10000 --concurrency 1";
    let results = rounds(ROUNDS, 2, |place| match place {
        0 => bench.stage.native(flags, true),
        _ => bench.stage.play(Fastchess, &instant_games(&bench.stage)),
    });
    print_rates("runner", &results[0]);
    let (ratio, text) = ratios(&results[0], &results[1]);
    bench.judge(format!("runner to fastchess: {text}"), "200", ratio >= 200.0);
}

/// An engine against itself, at concurrency 2.
pub fn self_match(engine: PathBuf, limit: &str, games: u64) -> Games {
    let engines = [(); 2].map(|()| (engine.clone(), String::new()));
    Games {
        engines,
        limit: limit.into(),
        options: vec!["option.Hash=2"],
        games,
        concurrency: Some(2),
        pinned: false,
    }
}

pub fn stockfish(bench: &mut Bench) {
    let Some(engine) = find("stockfish") else { return };
    println!("Stockfish at 1,000 nodes a move, concurrency 2");
    let goals = [
        (ShortHistory, Fastchess, 1.3),
        (ShortHistory, CChessCli, 1.02),
        (Runner, Fastchess, 1.0),
        (Runner, CChessCli, 1.0),
    ];
    race(bench, &self_match(engine, "nodes=1000", 100), &goals, SEARCH_LEEWAY);
}

pub fn ethereal(bench: &mut Bench) {
    let Some(engine) = find("ethereal-chess") else { return };
    println!("Ethereal at depth 4, concurrency 2");
    // c-chess-cli always shortens the history, and this engine is slow to replay a long one.
    let goals = [(ShortHistory, Fastchess, 1.0), (ShortHistory, CChessCli, 1.0), (Runner, Fastchess, 1.0)];
    race(bench, &self_match(engine, "depth=4", 100), &goals, SEARCH_LEEWAY);
}

/// The same games of `v3` in process, and over UCI under `contender`.
fn in_process_and_served(stage: &Stage, contender: Contender, nodes: u64, games: u64) -> (f64, String) {
    let engines = [(); 2].map(|()| (RUNNER.into(), "uci v3".to_owned()));
    let limit = format!("nodes={nodes}");
    let served = Games { engines, limit, options: Vec::new(), games, concurrency: Some(1), pinned: false };
    let flags = format!(
        "--engine v3 --engine v3 --nodes {nodes} --games {games} --concurrency 1 --openings book.epd --order sequential"
    );
    let results = rounds(ROUNDS, 2, |place| match place {
        0 => stage.native(&flags, false),
        _ => stage.play(contender, &served),
    });
    assert_eq!(results[0][0].plies, results[1][0].plies, "the games differ");
    ratios(&results[0], &results[1])
}

pub fn served(bench: &mut Bench) {
    println!("The cost of v3 over UCI against its cost in process, at 1,000 nodes, concurrency 1");
    let (ratio, text) = in_process_and_served(&bench.stage, Runner, 1000, 100);
    bench.judge(text, "at most 1.15", ratio <= 1.15);
}

pub fn plugged(bench: &mut Bench) {
    if bench.stage.contenders().contains(&Fastchess) {
        println!("v3 in process against v3 through fastchess, concurrency 1");
        for (nodes, games) in [(100, 100), (1000, 30), (10_000, 6)] {
            println!(
                "  {nodes:>6} nodes: {}",
                in_process_and_served(&bench.stage, Fastchess, nodes, games).1
            );
        }
    }
}
