//! A UCI engine for testing runners: instant, repeatable, and faulty on request. See `--help`.

mod board;
mod flags;

use std::fs::File;
use std::io::{self, BufRead, Write};
use std::process::{Command, exit};
use std::thread::{self, sleep};
use std::time::Duration;

use board::Board;
use chess_runner::chess::Variant;
use clap::Parser;
use flags::{Fault, Flags};

/// Longer than any test, but an engine that a broken runner leaves behind does end.
const FOREVER: Duration = Duration::from_secs(300);
const OPTIONS: [&str; 6] = [
    "Hash type spin default 16 min 1 max 1024",
    "Threads type spin default 1 min 1 max 1024",
    "Skill Level type spin default 20 min 0 max 20",
    "Style type combo default Solid var Solid var Risky",
    "EvalFile type string default <empty>",
    "Clear Hash type button",
];

struct Engine {
    flags: Flags,
    script: Vec<String>,
    board: Board,
    /// Written in one call when the commands at hand are dealt with.
    output: Vec<u8>,
    games: u32,
    searches: u32,
    last_move: String,
    awaits_stop: bool,
    /// The limits of the search that it will make on `ponderhit`.
    pondering: Option<String>,
    parameters: Vec<u64>,
}

impl Engine {
    fn say(&mut self, line: impl AsRef<[u8]>) {
        self.output.extend_from_slice(line.as_ref());
        self.output.extend_from_slice(if self.flags.fault == Fault::Crlf { b"\r\n" } else { b"\n" });
    }

    fn flush(&mut self) {
        let mut stdout = io::stdout().lock();
        if stdout.write_all(&self.output).and_then(|()| stdout.flush()).is_err() {
            exit(1);
        }
        self.output.clear();
    }

    fn pause(&mut self, time: Duration) {
        if !time.is_zero() {
            self.flush();
            sleep(time);
        }
    }

    fn freeze(&mut self) -> ! {
        #[cfg(unix)]
        signal_hook::flag::register(signal_hook::consts::SIGTERM, std::sync::Arc::default())
            .expect("a signal handler");
        self.pause(FOREVER);
        exit(1)
    }

    fn obey(&mut self, line: &str) {
        let fault = self.flags.fault;
        let (command, rest) = line.split_once(' ').unwrap_or((line, ""));
        match command {
            "uci" => self.introduce(),
            "isready" if fault == Fault::NoReadyok || (fault == Fault::NoLaterReadyok && self.games > 1) => {}
            "isready" => self.say("readyok"),
            "setoption" if rest == "name UCI_Chess960 value true" => self.board.variant = Variant::Chess960,
            "setoption" => drop(self.set_parameter(rest)),
            "ucinewgame" => {
                (self.games, self.searches) = (self.games + 1, 0);
                self.board.forget();
            }
            "position" => self.board.set(rest),
            "go" if rest.starts_with("ponder") && fault != Fault::EarlyBestmove => self.ponder(rest),
            "go" => self.search(rest),
            "ponderhit" | "stop" if self.pondering.is_some() && fault == Fault::PonderForEver => {}
            "ponderhit" => self.pondering.take().into_iter().for_each(|limits| self.search(&limits)),
            "stop" if self.pondering.take().is_some() => {
                self.pause(Duration::from_millis(if fault == Fault::SlowStop { 100 } else { 0 }));
                self.say(format!("bestmove {}", self.choose()));
            }
            "genfens" => {
                let [count, seed] = ["genfens", "seed"].map(|name| limit(line, name).expect("a number"));
                let start = |place: u64| {
                    Board::seeded_start((seed << 20 | place).wrapping_mul(0x2545_f491_4f6c_dd1d))
                };
                (0..count).for_each(|place| self.say(format!("info string genfens {}", start(place))));
            }
            "stop" if std::mem::take(&mut self.awaits_stop) => self.answer(),
            "quit" if fault != Fault::IgnoreQuit => {
                self.flush();
                exit(0)
            }
            _ => {}
        }
    }

    fn set_parameter(&mut self, words: &str) -> Option<()> {
        let (number, value) = words.strip_prefix("name P")?.split_once(" value ")?;
        let (parameter, value) =
            (self.parameters.get_mut(number.parse::<usize>().ok()? - 1)?, value.parse().ok()?);
        self.flags.seed =
            self.flags.seed.wrapping_add(value).wrapping_sub(std::mem::replace(parameter, value));
        Some(())
    }

    fn introduce(&mut self) {
        let fault = self.flags.fault;
        self.say(if fault == Fault::NonUtf8 { &b"id name Script\xe9 \xff"[..] } else { b"id name Scripted" });
        self.say("id author the chess-runner developers");
        let own_book = (fault == Fault::OwnBook).then_some("OwnBook type check default true");
        let chess960 = (fault != Fault::NoChess960).then_some("UCI_Chess960 type check default false");
        let (ponder, more) =
            (self.flags.ponder.map(|_| "Ponder type check default false"), self.flags.declare.clone());
        for option in OPTIONS
            .into_iter()
            .chain(own_book)
            .chain(chess960)
            .chain(ponder)
            .chain(more.iter().map(|more| &**more))
        {
            self.say(format!("option name {option}"));
        }
        for number in 1..=self.parameters.len() {
            self.say(format!("option name P{number} type spin default 50 min 0 max 100"));
        }
        if !self.parameters.is_empty() {
            self.say("option name F type string default 0.5");
        }
        if fault != Fault::NoUciok {
            self.say("uciok");
        }
    }

    fn ponder(&mut self, limits: &str) {
        self.pondering = Some(limits.to_owned());
        if self.flags.fault == Fault::PonderAloud {
            (0..50_000).for_each(|_| self.say("info string thinking"));
            self.flush();
            File::create("pondered").expect("a file");
        }
    }

    fn search(&mut self, limits: &str) {
        self.searches += 1;
        let is_armed = self.flags.only_above.is_none_or(|limit| self.parameters[0] > limit);
        let (fault, strikes) = (self.flags.fault, is_armed && self.searches == self.flags.after);
        if fault == Fault::EchoAfterReadyok && !self.last_move.is_empty() {
            self.flush();
            thread::scope(|scope| drop(scope.spawn(|| println!("bestmove {}", self.last_move))));
        }
        self.pause(Duration::from_millis(self.flags.sleep));
        while self.flags.wait_for.as_ref().is_some_and(|file| !file.exists()) {
            self.pause(Duration::from_millis(2));
        }
        if !(strikes && fault == Fault::StaleMove) {
            self.last_move = self.choose();
        }
        self.report(limits);
        if strikes {
            self.strike(limits);
        } else {
            self.finish(limits);
        }
    }

    fn choose(&self) -> String {
        let castling =
            (self.flags.fault == Fault::CastleThroughCheck).then(|| self.board.forbidden_castling());
        let scripted = || self.script.get(self.board.plies()).cloned();
        castling.flatten().or_else(scripted).unwrap_or_else(|| self.board.seeded_move(self.flags.seed))
    }

    fn report(&mut self, limits: &str) {
        let (chosen, score) = (&self.last_move, self.flags.score);
        let (depth, nodes) = (limit(limits, "depth").unwrap_or(1), limit(limits, "nodes").unwrap_or(1));
        let usual = |depth, nodes| {
            format!("info depth {depth} seldepth 2 score cp {score} nodes {nodes} pv {chosen}")
        };
        let text = match self.flags.fault {
            Fault::NoScore => format!("info depth {depth} nodes {nodes} pv {chosen}"),
            Fault::BadPv => format!("{} {chosen}", usual(depth, nodes)),
            Fault::ExceedLimits => usual(2 * depth, 100 * nodes),
            Fault::OddInfo => format!(
                "\tinfo  depth\t{depth} multipv 1\tscore cp {score} nodes {} pv {chosen}\t\n\n\
                 info depth 99999999999 score cp 3000 upperbound\n\
                 info multipv 2 depth {depth} score mate -1 pv {chosen}\n\
                 info string score cp -3000 bestmove h9h9",
                u128::MAX
            ),
            _ => usual(depth, nodes),
        };
        self.say(text);
        if self.flags.fault == Fault::NonUtf8 {
            self.say(b"info string \xc3\x28 \xfe");
        }
    }

    fn finish(&mut self, limits: &str) {
        self.awaits_stop = limits == "infinite"
            || (self.flags.fault == Fault::IgnoreNodes
                && limits.starts_with("nodes")
                && limits.split(' ').count() == 2);
        if !self.awaits_stop {
            self.answer();
        }
    }

    fn answer(&mut self) {
        self.output.extend_from_slice(b"bestmove ");
        let chosen = std::mem::take(&mut self.last_move);
        let expected = match self.flags.fault {
            Fault::IllegalPonderMove => Some(chosen.clone()),
            _ => self.flags.ponder.and_then(|seed| self.board.seeded_reply(&chosen, seed)),
        };
        match expected {
            Some(expected) => self.say(format!("{chosen} ponder {expected}")),
            None => self.say(&chosen),
        }
        self.last_move = chosen;
    }

    /// Ends a search with the fault, if it is of the kind that happens once.
    fn strike(&mut self, limits: &str) {
        match self.flags.fault {
            Fault::Crash => self.crash(),
            Fault::Orphan => {
                let mut child = Command::new(std::env::current_exe().expect("its own path"));
                drop(child.args(["--fault", "sleep-at-start"]).spawn().expect("a child"));
                self.crash()
            }
            Fault::Hang => self.freeze(),
            Fault::Deaf => {
                self.answer();
                self.freeze()
            }
            Fault::Flood => loop {
                (0..500).for_each(|_| self.report(limits));
                self.flush();
            },
            Fault::LongLine => (0..2000).for_each(|_| {
                self.output.resize(100_000, b'#');
                self.flush();
            }),
            Fault::LateBestmove => {
                let clock = limit(limits, if self.board.white_to_move() { "wtime" } else { "btime" });
                self.pause(Duration::from_millis(clock.or(limit(limits, "movetime")).unwrap_or(1500) + 500));
                self.answer();
            }
            Fault::WaitForStop => self.awaits_stop = true,
            Fault::IllegalMove => self.say(format!("bestmove {}", self.board.illegal_move())),
            Fault::MalformedMove => self.say("bestmove }castle{"),
            Fault::NullMove => self.say("bestmove 0000"),
            Fault::NoneMove => self.say("bestmove (none)"),
            Fault::BareBestmove => self.say("bestmove"),
            Fault::DoubleBestmove => {
                self.answer();
                self.pause(Duration::from_millis(20));
                self.answer();
            }
            Fault::StderrFlood => {
                eprint!("{}", "still thinking..\n".repeat(250_000));
                self.answer();
            }
            _ => self.finish(limits),
        }
    }

    fn crash(&mut self) -> ! {
        self.flush();
        eprintln!("scripted crash in search {}", self.searches);
        exit(3)
    }
}

fn limit(limits: &str, name: &str) -> Option<u64> {
    limits.split_ascii_whitespace().skip_while(|&word| word != name).nth(1)?.parse().ok()
}

fn main() -> io::Result<()> {
    let flags = Flags::parse();
    if flags.fault == Fault::ExitAtStart {
        eprintln!("scripted exit at the start");
        exit(3);
    }
    if flags.fault == Fault::SleepAtStart {
        sleep(FOREVER);
    }
    let mut log =
        flags.log.as_ref().map(|path| File::options().append(true).create(true).open(path)).transpose()?;
    let mut engine = Engine {
        parameters: vec![50; flags.parameters],
        script: flags.script.split_whitespace().map(str::to_owned).collect(),
        flags,
        board: Board::new(),
        output: Vec::new(),
        games: 0,
        searches: 0,
        last_move: String::new(),
        awaits_stop: false,
        pondering: None,
    };
    for command in std::mem::take(&mut engine.flags.commands) {
        log.as_mut().map(|log| log.write_all(format!("{command}\n").as_bytes())).transpose()?;
        engine.obey(&command);
    }
    let (mut input, mut line) = (io::BufReader::with_capacity(1 << 16, io::stdin()), String::new());
    while input.read_line(&mut line)? > 0 {
        log.as_mut().map(|log| log.write_all(line.as_bytes())).transpose()?;
        engine.obey(line.trim());
        line.clear();
        if input.buffer().is_empty() {
            engine.flush();
        }
    }
    if engine.flags.fault == Fault::IgnoreQuit {
        engine.freeze();
    }
    Ok(())
}
