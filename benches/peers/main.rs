//! `runner` beside fastchess and c-chess-cli: the same cores, the same engines, alternating rounds.
//!
//! `cargo bench --bench peers` runs every row, and `-- NAME...` only those named.

mod alone;
#[path = "../../tests/common/cargo.rs"]
mod cargo;
#[path = "../common/mod.rs"]
mod common;
mod contenders;
mod measure;

use std::process::{Command, ExitCode};

use contenders::{Contender, Games, Stage};
use measure::{median, medians};

const ROUNDS: usize = 5;
/// In percent. c-chess-cli resets the halfmove clock on castling and plays on with bishops of one
/// colour, which lengthens about one game in a hundred.
const INSTANT_LEEWAY: u64 = 2;
/// In percent. Stockfish's search notices that halfmove clock, so whole games differ.
const STOCKFISH_LEEWAY: u64 = 20;
type Row = (&'static str, fn(&mut Bench));
const ROWS: [Row; 10] = [
    ("instant", instant_pinned),
    ("unpinned", instant_unpinned),
    ("stockfish", stockfish),
    ("plugged", plugged_in),
    ("tuning", tuning),
    ("book", book),
    // A child's peak memory starts from its parent's, which the next row raises.
    ("growth", alone::growth),
    ("coordinator", alone::coordinator),
    ("forfeits", forfeits),
    ("perft", perft),
];

struct Bench {
    stage: Stage,
    misses: u32,
}

impl Bench {
    fn judge(&mut self, figure: String, goal: &str, is_met: bool) {
        println!("  {figure} (goal: {goal}){}", if is_met { "" } else { "  MISSED" });
        self.misses += u32::from(!is_met);
    }

    /// Median plies a second: ours, and then each peer's that is at hand, held against its goal.
    /// fastchess must play exactly our number of plies, and c-chess-cli within `leeway_percent` of it.
    fn race(&mut self, games: &Games, goals: [f64; 2], leeway_percent: u64) -> Option<f64> {
        let contenders = self.stage.contenders();
        let mut plies = None;
        let rates = medians(ROUNDS, contenders.len(), |place| {
            let played = self.stage.play(contenders[place], games);
            let ours = *plies.get_or_insert(played.plies);
            let leeway =
                if contenders[place] == Contender::CChessCli { ours * leeway_percent / 100 } else { 0 };
            assert!(played.plies.abs_diff(ours) <= leeway, "{} plies against {ours}", played.plies);
            played.rate()
        });
        println!("  runner       {:>10.0} plies a second, {:.1} us a ply", rates[0], 1e6 / rates[0]);
        for (&peer, rate) in contenders.iter().zip(&rates).skip(1) {
            let (ratio, goal) = (rates[0] / rate, goals[usize::from(peer == Contender::CChessCli)]);
            self.judge(
                format!("{:<12} {rate:>10.0} plies a second; ratio {ratio:.2}", peer.name()),
                &goal.to_string(),
                ratio >= goal,
            );
        }
        contenders.iter().position(|&peer| peer == Contender::Fastchess).map(|place| rates[place])
    }
}

fn main() -> ExitCode {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if words == [alone::ECHO] {
        return alone::echo();
    }
    if let Some(unknown) = words.iter().find(|word| ROWS.iter().all(|(name, _)| name != word)) {
        eprintln!("there is no row `{unknown}`; choose from {}", ROWS.map(|(name, _)| name).join(", "));
        return ExitCode::from(2);
    }
    let mut bench = Bench { stage: Stage::set_up(), misses: 0 };
    for (_, row) in
        ROWS.into_iter().filter(|(name, _)| words.is_empty() || words.iter().any(|word| word == name))
    {
        row(&mut bench);
    }
    ExitCode::from(u8::from(bench.misses > 0))
}

fn instant_games(stage: &Stage) -> Games {
    let engines = ["--seed 1", "--seed 2"].map(|args| (stage.instant_engine.clone(), args.to_owned()));
    Games { engines, limit: "tc=60+1".into(), options: Vec::new(), games: 200, concurrency: 1, pinned: true }
}

fn instant_pinned(bench: &mut Bench) {
    println!("An engine that answers at once, PGN written, everything on one core");
    let fastchess = bench.race(&instant_games(&bench.stage), [5.0, 2.0], INSTANT_LEEWAY);
    println!("  a bare round trip through two pipes: {:.1} us", alone::round_trip() * 1e6);

    println!("random against random in process, all records written, on one core");
    let flags = "--engine random option.Seed=1 --engine random option.Seed=2 --games 10000 --concurrency 1";
    let rate = medians(ROUNDS, 1, |_| bench.stage.native(flags, true).rate())[0];
    println!("  runner       {rate:>10.0} plies a second");
    if let Some(ratio) = fastchess.map(|fastchess| rate / fastchess) {
        bench.judge(format!("ratio to fastchess above {ratio:.0}"), "100", ratio >= 100.0);
    }
}

fn instant_unpinned(bench: &mut Bench) {
    for concurrency in [1, 2] {
        println!(
            "An engine that answers at once, at concurrency {concurrency}, with nothing pinned by the benchmark"
        );
        bench.race(
            &Games { concurrency, pinned: false, ..instant_games(&bench.stage) },
            [5.0, 2.0],
            INSTANT_LEEWAY,
        );
    }
}

fn tuning(bench: &mut Bench) {
    println!("A tuning of 200 parameters against a match, with an engine that answers at once, on one core");
    let engine = |seed| {
        format!("--engine '{}' 'args=--parameters 200 --seed {seed}'", bench.stage.instant_engine.display())
    };
    let lines = [format!("match {} {}", engine(1), engine(2)), format!("tune {} --only ^P", engine(1))];
    let rates = medians(ROUNDS, 2, |place| {
        1000.0
            / bench
                .stage
                .own_command(&format!("{} --tc 60+1 --games 1000 --concurrency 1", lines[place]), true)
                .seconds
    });
    let ratio = rates[1] / rates[0];
    bench.judge(
        format!("{:.0} games a second against {:.0}; ratio {ratio:.2}", rates[1], rates[0]),
        "0.8",
        ratio >= 0.8,
    );
}

fn stockfish_games(stage: &Stage, limit: &str, games: u64) -> Option<Games> {
    let engines = [stage.stockfish.clone()?, stage.stockfish.clone()?].map(|engine| (engine, String::new()));
    Some(Games {
        engines,
        limit: limit.into(),
        options: vec!["option.Hash=1"],
        games,
        concurrency: 2,
        pinned: false,
    })
}

fn stockfish(bench: &mut Bench) {
    if let Some(games) = stockfish_games(&bench.stage, "nodes=1000", 200) {
        println!("Stockfish at 1,000 nodes a move, concurrency 2");
        bench.race(&games, [1.0, 1.0], STOCKFISH_LEEWAY);
    }
}

fn forfeits(bench: &mut Bench) {
    let Some(games) = stockfish_games(&bench.stage, "tc=0.2+0.002", 500) else { return };
    println!("Stockfish at 0.2+0.002, 2,000 games each in four alternating parts, concurrency 2");
    let contenders: Vec<_> =
        bench.stage.contenders().into_iter().filter(|&peer| peer != Contender::CChessCli).collect();
    let mut lost = vec![0; contenders.len()];
    for _ in 0..4 {
        contenders
            .iter()
            .zip(&mut lost)
            .for_each(|(&peer, lost)| *lost += bench.stage.play(peer, &games).time_forfeits);
    }
    println!("  runner       {} time forfeits", lost[0]);
    if let Some(&theirs) = lost.get(1) {
        bench.judge(format!("fastchess    {theirs} time forfeits"), "no more than that", lost[0] <= theirs);
    }
}

fn plugged_in(bench: &mut Bench) {
    if !bench.stage.contenders().contains(&Contender::Fastchess) {
        return;
    }
    println!("v3 in process against v3 through fastchess, concurrency 1");
    for (nodes, games) in [(100, 100), (1000, 30), (10_000, 6)] {
        let engines = [(); 2].map(|()| (common::RUNNER.into(), "uci v3".to_owned()));
        let piped = Games {
            engines,
            limit: format!("nodes={nodes}"),
            options: Vec::new(),
            games,
            concurrency: 1,
            pinned: false,
        };
        let flags = format!(
            "--engine v3 --engine v3 --nodes {nodes} --games {games} --concurrency 1 --openings book.epd --order sequential"
        );
        let mut plies = None;
        let rates = medians(ROUNDS, 2, |place| {
            let played = match place {
                0 => bench.stage.native(&flags, false),
                _ => bench.stage.play(Contender::Fastchess, &piped),
            };
            assert_eq!(*plies.get_or_insert(played.plies), played.plies, "the games differ");
            played.rate()
        });
        println!(
            "  {nodes:>6} nodes: {:.0} against {:.0} plies a second; ratio {:.2}",
            rates[0],
            rates[1],
            rates[0] / rates[1]
        );
    }
}

fn book(bench: &mut Bench) {
    println!("Loading a million-line EPD book, and playing one pair from it");
    bench.stage.write_book("large.epd", 1_000_000);
    let contenders: Vec<_> =
        bench.stage.contenders().into_iter().filter(|&peer| peer != Contender::CChessCli).collect();
    let games = Games { games: 2, pinned: false, ..instant_games(&bench.stage) };
    let mut costs = vec![Vec::new(); contenders.len()];
    let seconds = medians(2 * ROUNDS - 1, contenders.len(), |place| {
        let played = bench.stage.play_from(contenders[place], &games, "large.epd");
        costs[place].push(played.cost);
        played.seconds
    });
    let megabytes = |place: usize| median(costs[place].iter().map(|cost| cost.megabytes));
    println!("  runner       {:.3} s, {:.0} MB", seconds[0], megabytes(0));
    if let Some(theirs) = seconds.get(1) {
        println!("  fastchess    {theirs:.3} s, {:.0} MB; ratio {:.2}", megabytes(1), theirs / seconds[0]);
        let whole = median(costs[1].iter().map(|cost| cost.wall_seconds));
        println!("  to its exit  {whole:.3} s; ratio {:.2}", whole / seconds[0]);
    }
}

/// That benchmark builds its peers apart, for this processor.
fn perft(bench: &mut Bench) {
    println!("Perft");
    let output = cargo::cargo().args(["bench", "--quiet", "--bench", "perft"]).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{text}{}", String::from_utf8_lossy(&output.stderr));
    let ratio: f64 =
        text.split_whitespace().last().and_then(|ratio| ratio.parse().ok()).expect("the mean ratio");
    text.lines().for_each(|line| println!("  {line}"));
    bench.judge(format!("ratio {ratio:.2}"), "2", ratio >= 2.0);
}

fn on_first_core(command: &Command) -> Command {
    let allowed = rustix::thread::sched_getaffinity(None).unwrap();
    let core = (0..).find(|&core| allowed.is_set(core)).unwrap();
    let mut pinned = Command::new("taskset");
    pinned.args(["-c", &core.to_string()]).arg(command.get_program()).args(command.get_args());
    pinned
}
