//! Stands between the runner and a sound UCI engine, and gives it a flaw that real changes bring.
//! The gate's tests use it. With no flaw it only relays, so that both sides can pay for the same pipes.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio, exit};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use clap::{Parser, ValueEnum};

#[derive(Parser)]
struct Flags {
    /// Take this many times as long over the same search
    #[arg(long, default_value_t = 1.0)]
    slowness: f64,
    /// Use only this share of the clock
    #[arg(long, default_value_t = 1.0)]
    clock_share: f64,
    /// Use half as much of the clock again in some positions, and half of it in the others
    #[arg(long)]
    uneven_clock: bool,
    /// Use that share only while it has over this many milliseconds
    #[arg(long, default_value_t = 0)]
    clock_share_above: u64,
    /// Use that share only when told the moves to go
    #[arg(long)]
    clock_share_in_periods: bool,
    /// Exit when given a clock
    #[arg(long)]
    crash_under_clock: bool,
    /// Search until `stop` when given a node limit
    #[arg(long)]
    no_node_limit: bool,
    /// Search this many times the node limit, which makes it stronger for each node
    #[arg(long, default_value_t = 1)]
    node_factor: u64,
    /// Search more nodes with each game that this process has played
    #[arg(long)]
    leaky: bool,
    /// Search a random share of the nodes, as an engine does that polls its limit from a timer
    #[arg(long)]
    inexact_nodes: bool,
    /// The same, and to a random depth
    #[arg(long)]
    unrepeatable: bool,
    /// Search half the nodes in games that start from such a position
    #[arg(long, value_enum)]
    weak_in: Option<Start>,
    /// Exit in games that start from a FEN with just these letters for its men, sorted
    #[arg(long)]
    crash_with_men: Option<String>,
    /// Offer the option Threads, and take this many times as long with two; with 0, exit
    #[arg(long)]
    slowness_with_threads: Option<f64>,
    /// Exit in one of this many searches, at random
    #[arg(long)]
    crash_one_in: Option<u64>,
    /// Report the nodes a second that this file holds at the time
    #[arg(long)]
    speed_file: Option<PathBuf>,
    /// The engine and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Start {
    PawnEnding,
    LongHalfmoveClock,
    Chess960,
}

/// What the runner has said so far.
#[derive(Default)]
struct State {
    games: u64,
    position: String,
    is_chess960: bool,
    has_threads: bool,
}

impl State {
    fn men_at_start(&self) -> String {
        let board = self.position.split(' ').nth(2).unwrap_or_default().to_lowercase();
        let mut men: Vec<_> = board.chars().filter(char::is_ascii_alphabetic).collect();
        men.sort_unstable();
        men.into_iter().collect()
    }

    fn started_in(&self, start: Start) -> bool {
        let fen: Vec<_> =
            self.position.strip_prefix("position fen ").unwrap_or_default().split(' ').collect();
        match start {
            Start::PawnEnding => fen.len() > 4 && !fen[0].to_lowercase().contains(['q', 'r', 'b', 'n']),
            Start::LongHalfmoveClock => fen.get(4).and_then(|clock| clock.parse::<u32>().ok()) > Some(60),
            Start::Chess960 => self.is_chess960,
        }
    }
}

fn random(below: u64) -> u64 {
    RandomState::new().hash_one(0) % below
}

impl Flags {
    fn clock_share(&self, limits: &[&str]) -> f64 {
        let time =
            limits.iter().skip_while(|&&word| word != "wtime").nth(1).and_then(|time| time.parse().ok());
        let is_in_period = limits.contains(&"movestogo");
        if time > Some(self.clock_share_above) && (is_in_period || !self.clock_share_in_periods) {
            self.clock_share
        } else {
            1.0
        }
    }

    /// One of the `limits` of a `go` command, as the engine is to get it.
    fn limit(&self, name: &str, value: u64, limits: &[&str], state: &State) -> String {
        let State { games, position, .. } = state;
        let factor = match name {
            "nodes" if self.no_node_limit => return "infinite".into(),
            "nodes" if self.leaky => 1.0 + (games % 7) as f64 / 10.0,
            "nodes" if self.unrepeatable || self.inexact_nodes => 0.5 + random(100) as f64 / 200.0,
            "depth" if self.unrepeatable => return format!("depth {}", value + random(2)),
            "nodes" if self.weak_in.is_some_and(|start| state.started_in(start)) => 0.5,
            "nodes" => {
                return format!("nodes {}", value * self.node_factor);
            }
            "wtime" | "btime" | "winc" | "binc" if self.crash_under_clock => exit(3),
            "wtime" | "btime" | "winc" | "binc" if self.uneven_clock => {
                [0.5, 1.5][position.bytes().map(usize::from).sum::<usize>() % 2]
            }
            "wtime" | "btime" | "winc" | "binc" => self.clock_share(limits) / self.slowness,
            _ => 1.0,
        };
        format!("{name} {}", (value as f64 * factor).ceil())
    }
}

fn main() -> io::Result<()> {
    let flags = Flags::parse();
    let mut engine = Command::new(&flags.command[0])
        .args(&flags.command[1..])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let (mut input, output) = (engine.stdin.take().expect("piped"), engine.stdout.take().expect("piped"));
    let (began, beginnings) = mpsc::channel::<(Instant, f64)>();
    let (speed_file, offers_threads) = (flags.speed_file.clone(), flags.slowness_with_threads.is_some());
    std::thread::spawn(move || {
        for line in BufReader::new(output).lines().map_while(Result::ok) {
            if line == "uciok" && offers_threads {
                println!("option name Threads type spin default 1 min 1 max 8");
            }
            if line.starts_with("bestmove") {
                let (took, slowness) = beginnings
                    .recv()
                    .map_or((Duration::ZERO, 1.0), |(began, slowness)| (began.elapsed(), slowness));
                std::thread::sleep(took.mul_f64(slowness - 1.0));
                let speed = speed_file
                    .as_ref()
                    .and_then(|file| std::fs::read_to_string(file).ok()?.parse::<f64>().ok());
                speed.into_iter().for_each(|speed| println!("info nodes {:.0}", speed * took.as_secs_f64()));
            }
            println!("{line}");
        }
    });
    let mut state = State::default();
    for line in io::stdin().lines() {
        let mut line = line?;
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["ucinewgame"] => state.games += 1,
            ["position", ..] => state.position.clone_from(&line),
            ["setoption", "name", "UCI_Chess960", "value", value] => state.is_chess960 = value == "true",
            ["setoption", "name", "Threads", "value", value] if offers_threads => {
                state.has_threads = value != "1";
                continue;
            }
            ["go", ..] if flags.crash_one_in.is_some_and(|odds| random(odds) == 0) => exit(3),
            ["go", ..] if flags.crash_with_men.as_ref().is_some_and(|men| *men == state.men_at_start()) => {
                exit(3)
            }
            ["go", ..] if state.has_threads && flags.slowness_with_threads == Some(0.0) => exit(3),
            ["go", ref limits @ ..] => {
                let limit =
                    |[name, value]: &[&str; 2]| flags.limit(name, value.parse().unwrap_or(0), limits, &state);
                line = format!("go {}", limits.as_chunks().0.iter().map(limit).collect::<Vec<_>>().join(" "));
                let with_threads = flags.slowness_with_threads.filter(|_| state.has_threads);
                let _ = began.send((Instant::now(), with_threads.unwrap_or(flags.slowness)));
            }
            _ => {}
        }
        input.write_all((line + "\n").as_bytes())?;
    }
    drop(input);
    engine.wait().map(drop)
}
