//! A built-in engine on standard input and output.

mod board;
mod console;
mod go;
mod listener;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::SOFT_NODES;
use crate::chess::{Position, Variant};
use crate::engines::builtin::{Report, SpinOption};
use crate::engines::{Builtin, Score, Version};
use board::Board;
use console::{Console, LONGEST_LINE};
use go::Go;
use listener::Listener;

const CHESS960: &str = "UCI_Chess960";

struct Server {
    version: Version,
    engine: Builtin,
    board: Board,
    soft_nodes: bool,
    console: Console,
    /// Commands that came during a search.
    deferred: VecDeque<Vec<u8>>,
}

/// Obeys commands until `quit` or the end of the input.
pub(crate) fn serve(version: Version) {
    let mut server = Server {
        version,
        engine: Builtin::new(version),
        board: Board::new(Variant::Standard),
        soft_nodes: false,
        console: Console::new(),
        deferred: VecDeque::new(),
    };
    let mut line = Vec::new();
    while server.next_command(&mut line) {
        let text = String::from_utf8_lossy(&line);
        let (command, rest) = first_word(text.trim_start_matches('\u{feff}'));
        let outcome = match command {
            "quit" => break,
            _ if line.len() == LONGEST_LINE => Err(server.refuse_long_line(command)),
            _ => server.obey(command, rest),
        };
        if let Err(complaint) = outcome {
            server.console.complain(&complaint);
        }
    }
    server.console.flush();
}

impl Server {
    fn next_command(&mut self, line: &mut Vec<u8>) -> bool {
        let deferred = self.deferred.pop_front().map(|deferred| *line = deferred);
        !self.console.is_abandoned() && (deferred.is_some() || self.console.read_line(line, true))
    }

    fn obey(&mut self, command: &str, rest: &str) -> Result<(), String> {
        match command {
            "uci" => self.introduce(),
            "isready" => self.console.say("readyok"),
            "ucinewgame" => self.engine.forget(),
            "setoption" => self.set_option(rest)?,
            "position" => self.board.set(rest)?,
            "go" => self.search(&Go::parse(rest, self.soft_nodes)),
            "" | "stop" | "ponderhit" | "debug" | "register" => {}
            _ => return Err(format!("unknown command `{command:.20}`")),
        }
        Ok(())
    }

    fn refuse_long_line(&mut self, command: &str) -> String {
        if command == "position" {
            self.board.clear();
        }
        format!("ignored a line of {} MiB or more", LONGEST_LINE >> 20)
    }

    fn introduce(&mut self) {
        let console = &mut self.console;
        console.say(format_args!("id name runner {}", self.version));
        console.say(concat!("id author ", env!("CARGO_PKG_NAME")));
        for SpinOption { name, default, min, max } in self.version.options() {
            console.say(format_args!("option name {name} type spin default {default} min {min} max {max}"));
        }
        for name in [SOFT_NODES, CHESS960] {
            console.say(format_args!("option name {name} type check default false"));
        }
        console.say("uciok");
    }

    fn set_option(&mut self, text: &str) -> Result<(), String> {
        let words: Vec<&str> = text.split_ascii_whitespace().collect();
        let ["name", words @ ..] = words.as_slice() else {
            return Err("write setoption name NAME value VALUE".into());
        };
        let mut parts = words.splitn(2, |&word| word == "value").map(|part| part.join(" "));
        let (name, value) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        let switch = || {
            let on = value.to_ascii_lowercase().parse::<bool>();
            on.map_err(|_| format!("option `{name}` takes true or false, not `{value}`"))
        };
        if name.eq_ignore_ascii_case(CHESS960) {
            self.board.set_variant(if switch()? { Variant::Chess960 } else { Variant::Standard });
        } else if name.eq_ignore_ascii_case(SOFT_NODES) {
            self.soft_nodes = switch()?;
        } else {
            self.engine.set_option(&name, &value)?;
        }
        Ok(())
    }

    fn search(&mut self, go: &Go) {
        let began = Instant::now();
        if let Some(complaint) = &go.complaint {
            self.console.complain(complaint);
        }
        if self.board.game().is_none() {
            self.console.complain("no position: the last one was refused");
        }
        let listener = RefCell::new(Listener::new(&mut self.console, &mut self.deferred, go));
        let best = self.board.game().and_then(|game| {
            let position = game.position();
            let mut tell = |report: &Report| {
                write_info(report, position, began.elapsed(), &mut listener.borrow_mut().console.output);
            };
            let report =
                self.engine.search(game, &go.limits, &|| listener.borrow_mut().should_stop(), &mut tell);
            if report.is_none() {
                let score = if position.in_check() { "mate" } else { "cp" };
                listener.borrow_mut().console.say(format_args!("info depth 0 score {score} 0"));
            }
            Some(position.uci(report?.best))
        });
        listener.into_inner().hold_answer();
        self.console.say(format_args!("bestmove {}", best.as_deref().unwrap_or("0000")));
        self.console.flush();
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_ascii();
    text.split_once([' ', '\t']).map_or((text, ""), |(word, rest)| (word, rest.trim_ascii_start()))
}

fn write_info(report: &Report, position: &Position, elapsed: Duration, out: &mut Vec<u8>) {
    let mut field = |name: &str, value: i64| {
        out.extend_from_slice(name.as_bytes());
        out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
    };
    field("info depth ", report.depth.into());
    field(" seldepth ", report.seldepth.into());
    match report.score {
        Some(Score::Centipawns(score)) => field(" score cp ", score.into()),
        Some(Score::Mate(moves)) => field(" score mate ", moves.into()),
        None => field(" score cp ", 0),
    }
    // Some runners warn of a move without a score. A bound quiets them, and counts as no score here.
    field(if report.score.is_some() { " nodes " } else { " lowerbound nodes " }, report.nodes as i64);
    field(" nps ", (report.nodes as f64 / elapsed.as_secs_f64().max(1e-6)) as i64);
    field(" time ", elapsed.as_millis() as i64);
    out.extend_from_slice(b" pv");
    for &mv in &report.pv {
        out.push(b' ');
        position.write_uci(mv, out);
    }
    out.push(b'\n');
}
