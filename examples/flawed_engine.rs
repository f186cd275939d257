//! Stands between the runner and a sound UCI engine, and gives it a flaw that real changes bring.
//! The gate's tests use it. With no flaw it only relays, so that both sides can pay for the same pipes.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio, exit};
use std::sync::mpsc;
use std::time::Instant;

use clap::Parser;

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
    /// Search a random share of the nodes
    #[arg(long)]
    unrepeatable: bool,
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

impl Flags {
    /// One limit of a `go` command, as the engine is to get it.
    fn limit(&self, name: &str, value: u64, games: u64, position: &str) -> String {
        let factor = match name {
            "nodes" if self.no_node_limit => return "infinite".into(),
            "nodes" if self.leaky => 1.0 + (games % 7) as f64 / 10.0,
            "nodes" if self.unrepeatable => 0.5 + (RandomState::new().hash_one(0) % 100) as f64 / 200.0,
            "nodes" => {
                return format!("nodes {}", value * self.node_factor);
            }
            "wtime" | "btime" | "winc" | "binc" if self.crash_under_clock => exit(3),
            "wtime" | "btime" | "winc" | "binc" if self.uneven_clock => {
                [0.5, 1.5][position.bytes().map(usize::from).sum::<usize>() % 2]
            }
            "wtime" | "btime" | "winc" | "binc" => self.clock_share / self.slowness,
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
    let ((began, beginnings), slowness) = (mpsc::channel::<Instant>(), flags.slowness);
    let speed_file = flags.speed_file.clone();
    std::thread::spawn(move || {
        for line in BufReader::new(output).lines().map_while(Result::ok) {
            if line.starts_with("bestmove") {
                let took = beginnings.recv().map(|began| began.elapsed()).unwrap_or_default();
                std::thread::sleep(took.mul_f64(slowness - 1.0));
                let speed = speed_file
                    .as_ref()
                    .and_then(|file| std::fs::read_to_string(file).ok()?.parse::<f64>().ok());
                speed.into_iter().for_each(|speed| println!("info nodes {:.0}", speed * took.as_secs_f64()));
            }
            println!("{line}");
        }
    });
    let (mut games, mut position) = (0, String::new());
    for line in io::stdin().lines() {
        let mut line = line?;
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["ucinewgame"] => games += 1,
            ["position", ..] => position.clone_from(&line),
            ["go", ..]
                if flags
                    .crash_one_in
                    .is_some_and(|odds| RandomState::new().hash_one(0).is_multiple_of(odds)) =>
            {
                exit(3)
            }
            ["go", ref limits @ ..] => {
                let limit = |[name, value]: &[&str; 2]| {
                    flags.limit(name, value.parse().unwrap_or(0), games, &position)
                };
                line = format!("go {}", limits.as_chunks().0.iter().map(limit).collect::<Vec<_>>().join(" "));
                let _ = began.send(Instant::now());
            }
            _ => {}
        }
        input.write_all((line + "\n").as_bytes())?;
    }
    drop(input);
    engine.wait().map(drop)
}
