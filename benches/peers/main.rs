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
mod race;

use std::process::{Command, ExitCode};

use contenders::{Contender, Games, Stage, find};
use measure::{median, medians};
use race::{instant_games, self_match};

const ROUNDS: usize = 5;
type Row = (&'static str, fn(&mut Bench));
const ROWS: [Row; 15] = [
    ("stockfish", race::stockfish),
    ("ethereal", race::ethereal),
    ("served", race::served),
    ("instant", race::instant),
    ("unpinned", race::unpinned),
    ("waiting", race::waiting),
    ("random", race::random),
    ("plugged", race::plugged),
    ("large", alone::large_machine),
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

fn forfeits(bench: &mut Bench) {
    let Some(engine) = find("stockfish") else { return };
    let games = self_match(engine, "tc=0.2+0.002", 500);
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
    bench.judge(format!("ratio {ratio:.2}"), "4", ratio >= 4.0);
}

fn on_first_core(command: &Command) -> Command {
    let allowed = rustix::thread::sched_getaffinity(None).unwrap();
    let core = (0..).find(|&core| allowed.is_set(core)).unwrap();
    let mut pinned = Command::new("taskset");
    pinned.args(["-c", &core.to_string()]).arg(command.get_program()).args(command.get_args());
    pinned
}
