//! Having each runner play the same match.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use chess_runner::chess::{Game, Position};
use tempfile::TempDir;

use crate::cargo::cargo;
use crate::common::cost::{Cost, cost};
use crate::common::{RUNNER, find_program};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Contender {
    Runner,
    /// `runner --short-history`.
    ShortHistory,
    Fastchess,
    CChessCli,
}

impl Contender {
    pub fn name(self) -> &'static str {
        ["runner", "--short-history", "fastchess", "c-chess-cli"][self as usize]
    }
}

pub struct Games {
    /// Each with its arguments.
    pub engines: [(PathBuf, String); 2],
    pub limit: String,
    pub options: Vec<&'static str>,
    pub games: u64,
    /// With none, ours chooses for itself, and a peer gets a game for each core.
    pub concurrency: Option<usize>,
    pub pinned: bool,
}

pub struct Played {
    pub cost: Cost,
    /// Ours to its exit, but a peer's only to its last game: fastchess then idles for up to 1.2 s.
    pub seconds: f64,
    pub plies: u64,
    pub time_forfeits: u64,
}

impl Played {
    pub fn rate(&self) -> f64 {
        self.plies as f64 / self.seconds
    }

    /// Plies for each second of CPU time, the engines' and the kernel's included.
    pub fn cpu_rate(&self) -> f64 {
        self.plies as f64 / self.cost.seconds
    }
}

pub struct Stage {
    folder: TempDir,
    peers: Vec<(Contender, PathBuf)>,
    pub instant_engine: PathBuf,
}

pub fn find(program: &str) -> Option<PathBuf> {
    let found = find_program(program);
    if found.is_none() {
        println!("{program} is not on PATH, so its rows are left out");
    }
    found
}

impl Stage {
    pub fn set_up() -> Self {
        let built = cargo().args(["build", "--quiet", "--release", "--example", "scripted_engine"]).status();
        assert!(built.unwrap().success());
        let peer = |peer: Contender| Some((peer, find(peer.name())?));
        let stage = Self {
            folder: TempDir::new().unwrap(),
            peers: [Contender::Fastchess, Contender::CChessCli].into_iter().filter_map(peer).collect(),
            instant_engine: Path::new(RUNNER).with_file_name("examples").join("scripted_engine"),
        };
        stage.write_book("book.epd", 1000);
        stage
    }

    pub fn contenders(&self) -> Vec<Contender> {
        [Contender::Runner].into_iter().chain(self.peers.iter().map(|(peer, _)| *peer)).collect()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Positions after eight plies, each chosen by a hash of the position and the line's number.
    pub fn write_book(&self, name: &str, lines: usize) {
        let opening = |number: u64| {
            let mut game = Game::new(Position::startpos());
            for _ in 0..8 {
                let (moves, hash) = (
                    game.position().legal_moves(),
                    (game.position().key() ^ number).wrapping_mul(0x9e37_79b9_7f4a_7c15),
                );
                game.play(moves[(hash >> 40) as usize % moves.len()])
                    .ok()
                    .filter(|()| game.ending().is_none())?;
            }
            Some(game.position().fen())
        };
        let mut file = BufWriter::new(File::create(self.path(name)).unwrap());
        (0..).filter_map(opening).take(lines).for_each(|fen| writeln!(file, "{fen}").unwrap());
    }

    pub fn play(&self, contender: Contender, games: &Games) -> Played {
        self.play_from(contender, games, "book.epd")
    }

    pub fn play_from(&self, contender: Contender, games: &Games, book: &str) -> Played {
        let program = self
            .peers
            .iter()
            .find(|(peer, _)| *peer == contender)
            .map_or(Path::new(RUNNER), |(_, path)| path);
        let (Games { concurrency, games: count, .. }, mut command) = (games, Command::new(program));
        let (dash, flags) = match contender {
            Contender::Runner | Contender::ShortHistory => {
                ("--", format!("match --games {count} --openings {book} --order sequential --out run"))
            }
            Contender::Fastchess => (
                "-",
                format!(
                    "-rounds {} -repeat -recover -openings file={book} format=epd -pgnout file=run/games.pgn",
                    count / 2
                ),
            ),
            Contender::CChessCli => {
                ("-", format!("-games {count} -repeat -openings file={book} -pgn run/games.pgn"))
            }
        };
        command.args(flags.split(' '));
        let cores = std::thread::available_parallelism().unwrap().get();
        if let Some(at_once) = concurrency.or((program != RUNNER).then_some(cores)) {
            command.args([format!("{dash}concurrency"), at_once.to_string()]);
        }
        command.args((contender == Contender::ShortHistory).then_some("--short-history"));
        for ((engine, args), name) in games.engines.iter().zip(["name=first", "name=second"]) {
            command.args([&format!("{dash}engine"), name, &games.limit]).args(&games.options);
            match contender {
                _ if args.is_empty() => command.arg(format!("cmd={}", engine.display())),
                Contender::CChessCli => command.arg(format!("cmd={} {args}", engine.display())),
                _ => command.args([format!("cmd={}", engine.display()), format!("args={args}")]),
            };
        }
        self.time(command, games.pinned)
    }

    /// `runner match` with these flags.
    pub fn native(&self, flags: &str, pinned: bool) -> Played {
        self.own_command(&format!("match {flags}"), pinned)
    }

    /// Any of our commands that plays, quoted as for a shell.
    pub fn own_command(&self, line: &str, pinned: bool) -> Played {
        let mut command = Command::new(RUNNER);
        command.args(shlex::split(line).unwrap()).args(["--seed", "1", "--out", "run"]);
        self.time(command, pinned)
    }

    fn time(&self, command: Command, pinned: bool) -> Played {
        fs::create_dir(self.path("run")).unwrap();
        let is_ours = command.get_program() == RUNNER;
        let mut command = if pinned { crate::on_first_core(&command) } else { command };
        let began = SystemTime::now();
        let cost = cost(command.current_dir(self.folder.path()));
        let pgn = File::open(self.path("run/games.pgn")).unwrap();
        let last_game = pgn.metadata().unwrap().modified().unwrap().duration_since(began).unwrap();
        let seconds = if is_ours { cost.wall_seconds } else { last_game.as_secs_f64() };
        let mut played = Played { cost, seconds, plies: 0, time_forfeits: 0 };
        for line in BufReader::new(pgn).lines().map(Result::unwrap) {
            let plies = line
                .strip_prefix("[PlyCount \"")
                .map(|count| count.trim_end_matches(['"', ']']).parse::<u64>().unwrap());
            played.plies += plies.unwrap_or(0);
            played.time_forfeits += u64::from(line == "[Termination \"time forfeit\"]");
        }
        fs::remove_dir_all(self.path("run")).unwrap();
        played
    }
}
