//! The rows that have no peer.

use std::io::{Read, Write};
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

use chess_runner::stats::Sprt;
use chess_runner::{Engine, Match, Player, PlayerError, Reply, Score, Turn};
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};
use rustix::time::{ClockId, clock_gettime};

use crate::measure::{Spread, median, medians, rounds};
use crate::{Bench, ROUNDS};

/// The argument that makes this program the other end of [`round_trip`].
pub const ECHO: &str = "echo";

pub fn echo() -> ExitCode {
    let mut line = [0; 64];
    while let Ok(size @ 1..) = rustix::io::read(std::io::stdin(), &mut line) {
        rustix::io::write(std::io::stdout(), &line[..size]).unwrap();
    }
    ExitCode::SUCCESS
}

/// The seconds for a line to go to a process on the same core and come back: the floor for a ply.
pub fn round_trip() -> f64 {
    const TRIPS: u32 = 100_000;
    let (allowed, mut one) = (sched_getaffinity(None).unwrap(), CpuSet::new());
    one.set(sched_getcpu());
    sched_setaffinity(None, &one).unwrap();
    let mut child = Command::new(std::env::current_exe().unwrap())
        .arg(ECHO)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, mut output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let seconds = medians(ROUNDS, 1, |_| {
        let began = Instant::now();
        for _ in 0..TRIPS {
            input.write_all(b"go\n").unwrap();
            output.read_exact(&mut [0; 3]).unwrap();
        }
        began.elapsed().as_secs_f64() / f64::from(TRIPS)
    });
    drop(input);
    child.wait().unwrap();
    sched_setaffinity(None, &allowed).unwrap();
    seconds[0]
}

/// Moves at once, and says as much about it as a real engine does.
struct Hasty(u64);

impl Player for Hasty {
    fn play(&mut self, turn: &Turn<'_>) -> Result<Reply, PlayerError> {
        let (moves, hash) = (turn.position().legal_moves(), turn.position().key().wrapping_mul(self.0) >> 32);
        Ok(Reply::new(moves[hash as usize % moves.len()])
            .score(Score::Centipawns(hash as i32 % 300))
            .depth(12)
            .nodes(90_000))
    }
}

/// A match's coordinator is the thread that runs it, so that thread's CPU time is the coordinator's alone.
pub fn coordinator(bench: &mut Bench) {
    println!("The coordinator alone: ordering, records and an LLR each pair, for games of 120 plies");
    let cpu_seconds = || {
        let time = clock_gettime(ClockId::ThreadCPUTime);
        time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
    };
    let rate = medians(ROUNDS, 1, |_| {
        let [first, second] =
            [3, 5].map(|seed| Engine::custom("hasty", move || Hasty(seed * 0x1234_5678_9abc_def1)));
        let never_ends = Sprt::new(0.0, 0.01).unwrap();
        let games =
            Match::new(first, second).games(40_000).max_moves(60).sprt(never_ends).seed(1).concurrency(1);
        let began = cpu_seconds();
        let played = games.out(bench.stage.path("run")).run().unwrap().games();
        let rate = played as f64 / (cpu_seconds() - began);
        std::fs::remove_dir_all(bench.stage.path("run")).unwrap();
        rate
    })[0];
    bench.judge(format!("{rate:.0} games a second"), "20000", rate >= 20_000.0);
}

pub fn growth(bench: &mut Bench) {
    println!("100,000 against a million short games, all from different starts");
    let mut megabytes = [0.0; 2];
    // Ten small runs make one round, so that both figures average over as much of the machine's noise.
    let seconds = medians(3, 2, |place| {
        let (games, runs) = [(100_000, 10), (1_000_000, 1)][place];
        let flags = format!(
            "--engine random --engine random option.Seed=1 --variant dfrc --max-moves 10 --games {games}"
        );
        let costs: Vec<_> = (0..runs).map(|_| bench.stage.native(&flags, false).cost).collect();
        megabytes[place] = median(costs.iter().map(|cost| cost.megabytes));
        costs.iter().map(|cost| cost.wall_seconds).sum::<f64>() / f64::from(runs)
    });
    let (growth, [small, large]) = (seconds[1] / seconds[0], megabytes);
    let time = format!("{:.2} s and {:.2} s: {growth:.1} times as long", seconds[0], seconds[1]);
    bench.judge(time, "10, give or take 1", growth <= 11.0);
    let bytes = (large - small) * 1e6 / 450_000.0;
    bench.judge(
        format!("{small:.1} MB and {large:.1} MB: {bytes:.1} bytes a pair"),
        "at most 32",
        bytes <= 32.0,
    );
}

/// Engines that sleep need no core, so a small machine can hold a large one's games.
pub fn large_machine(bench: &mut Bench) {
    const MOVE_MILLIS: u32 = 50;
    println!("256 games at once against 16, between engines that sleep for {MOVE_MILLIS} ms a move");
    let engine = format!("--engine '{}' 'args=--sleep {MOVE_MILLIS}'", bench.stage.instant_engine.display());
    let results = rounds(3, 2, |place| {
        let slots = [16, 256][place];
        let flags = format!("--tc 60+1 --max-moves 20 --concurrency {slots} --games {}", 8 * slots);
        bench.stage.native(&format!("{engine} {engine} {flags}"), false)
    });
    let gain = Spread::of(results[0].iter().zip(&results[1]).map(|(few, many)| many.rate() / few.rate()));
    bench.judge(format!("{gain} times the moves a second"), "15 of 16", gain.median >= 15.0);
}
