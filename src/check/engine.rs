//! The engine being checked. It is asked as a match would ask it, and restarted after a crash or a hang.

use std::time::{Duration, Instant};

use crate::base::{Error, printable};
use crate::chess::{Game, Move, Position, Variant};
use crate::engines::uci::{Connection, Declared, Handshake, Info, Launch, NoAnswer, Request, Until, Words};
use crate::engines::{Limits, STOP_GRACE, Score};

/// For a search that should take a small part of this.
pub(super) const SEARCH_TIMEOUT: Duration = Duration::from_secs(2);

pub(super) enum CheckError {
    /// The engine crashed, hung or answered with no legal move.
    Fault(String),
    /// The checks cannot go on.
    Abort(Error),
}

/// What one search said.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct SearchInfo {
    pub(super) score: Option<Score>,
    pub(super) depth: Option<u32>,
    pub(super) nodes: Option<u64>,
}

pub(super) struct Answer {
    pub(super) best: Move,
    pub(super) info: SearchInfo,
    pub(super) elapsed: Duration,
    /// The engine was still searching when the time allowed ran out, and was sent `stop`.
    pub(super) stopped: bool,
}

/// What all searches so far have shown.
#[derive(Default)]
pub(super) struct Observations {
    pub(super) searches: usize,
    pub(super) scored: usize,
    pub(super) lines: usize,
    pub(super) illegal_line: Option<String>,
    pub(super) extra_answers: usize,
    pub(super) obeys_nodes: bool,
    pub(super) obeys_depth: bool,
}

pub(super) enum Heard {
    Ready,
    /// The word after `bestmove`.
    Best(String),
    Nothing,
}

pub(super) struct TestedEngine<'a> {
    launch: Launch<'a>,
    pub(super) declared: Declared,
    pub(super) startup: Duration,
    pub(super) observations: Observations,
    /// Whether a match would start it afresh for each game.
    pub(super) restarts: bool,
    connection: Option<Connection>,
    /// The position last sent, and what has been said of it.
    position: Position,
    info: SearchInfo,
    last_answer: String,
}

impl<'a> TestedEngine<'a> {
    pub(super) fn start(launch: Launch<'a>, restarts: bool) -> Result<Self, Error> {
        let began = Instant::now();
        let Handshake { connection, declared, .. } = launch.start()?;
        Ok(Self {
            launch,
            restarts,
            declared,
            startup: began.elapsed(),
            observations: Observations::default(),
            connection: Some(connection),
            position: Position::startpos(),
            info: SearchInfo::default(),
            last_answer: String::new(),
        })
    }

    /// The value that the user gave, or else the engine's default.
    pub(super) fn option(&self, name: &str) -> Option<&str> {
        let given = self.launch.options.iter().rfind(|(option, _)| option.eq_ignore_ascii_case(name));
        given.map(|(_, value)| value.as_str()).or_else(|| self.declared.default_of(name))
    }

    pub(super) fn is_running(&self) -> bool {
        self.connection.is_some()
    }

    fn connection(&mut self) -> Result<&mut Connection, CheckError> {
        let connection = match self.connection.take() {
            Some(connection) => connection,
            None => self.launch.start().map_err(CheckError::Abort)?.connection,
        };
        Ok(self.connection.insert(connection))
    }

    pub(super) fn send(&mut self, lines: &[u8]) -> Result<Instant, CheckError> {
        Ok(self.connection()?.send(lines))
    }

    /// Kills the engine; the next command starts it again.
    pub(super) fn kill(&mut self, cause: &str) -> CheckError {
        let stderr = self.connection.take().map(|mut connection| connection.kill().1).unwrap_or_default();
        CheckError::Fault(match stderr.lines().rfind(|line| !line.trim().is_empty()) {
            Some(line) => format!("{cause} (standard error: {})", printable(line, 100)),
            None => cause.to_owned(),
        })
    }

    /// Whether it exited when asked to.
    pub(super) fn quit(&mut self) -> Result<bool, CheckError> {
        let exited = self.connection()?.quit();
        self.connection = None;
        Ok(exited)
    }

    /// Reads up to the next `readyok` or `bestmove`.
    pub(super) fn listen(&mut self, deadline: Instant) -> Result<Heard, CheckError> {
        let (until, position) = (Until { deadline, cancelled: self.launch.cancelled }, self.position);
        while let Some(connection) = &mut self.connection {
            let mut words = match connection.next_line(until) {
                Ok(line) => Words(line),
                Err(NoAnswer::Deadline) => break,
                Err(NoAnswer::Cancelled) => return Err(CheckError::Abort(Error::aborted("interrupted"))),
                Err(NoAnswer::Ended(how)) => {
                    return Err(self.kill(&format!("it {how} in {}", position.fen())));
                }
            };
            match words.next() {
                Some(b"readyok") => return Ok(Heard::Ready),
                Some(b"bestmove") => {
                    return Ok(Heard::Best(String::from_utf8_lossy(words.next().unwrap_or_default()).into()));
                }
                Some(b"info") => {
                    let info = Info::parse(words);
                    self.info.add_info(&info);
                    self.observations.check_line(info.pv, &position);
                }
                _ => {}
            }
        }
        Ok(Heard::Nothing)
    }

    /// Whether `readyok` came in time. No search is under way, so an answer before it is an extra one.
    fn await_ready(&mut self, deadline: Instant) -> Result<bool, CheckError> {
        loop {
            match self.listen(deadline)? {
                Heard::Ready => return Ok(true),
                Heard::Best(word) => {
                    self.observations.extra_answers += 1;
                    self.last_answer = word;
                }
                Heard::Nothing => return Ok(false),
            }
        }
    }

    /// Takes in whatever it says for this long, unasked.
    pub(super) fn watch_for(&mut self, time: Duration) -> Result<(), CheckError> {
        let deadline = Instant::now() + time;
        while self.await_ready(deadline)? {}
        Ok(())
    }

    pub(super) fn new_game(&mut self, variant: Variant) -> Result<(), CheckError> {
        if std::mem::replace(&mut self.launch.variant, variant) != variant {
            self.connection = None;
        }
        // It may clear as much memory now as it set up at the start.
        let allowed = SEARCH_TIMEOUT + self.startup * 2;
        let deadline = self.send(b"ucinewgame\nisready\n")? + allowed;
        if !self.await_ready(deadline)? {
            return Err(self.kill(&format!("no readyok within {} ms of ucinewgame", allowed.as_millis())));
        }
        Ok(())
    }

    /// Sends `request`, which ends in `isready` and `go`, and returns when it did.
    pub(super) fn ask(
        &mut self,
        game: &Game,
        request: &[u8],
        allowed: Duration,
    ) -> Result<Instant, CheckError> {
        let asked_at = self.send(request)?;
        if !self.await_ready(asked_at + allowed.max(SEARCH_TIMEOUT))? {
            return Err(self.kill(&format!("it hangs: no readyok before {}", game.position().fen())));
        }
        (self.position, self.info) = (*game.position(), SearchInfo::default());
        Ok(asked_at)
    }

    /// The first search of a new game.
    pub(super) fn search_afresh(
        &mut self,
        game: &Game,
        limits: &Limits,
        allowed: Duration,
    ) -> Result<Answer, CheckError> {
        self.new_game(game.start().variant())?;
        self.search(game, limits, allowed)
    }

    pub(super) fn search(
        &mut self,
        game: &Game,
        limits: &Limits,
        allowed: Duration,
    ) -> Result<Answer, CheckError> {
        let mut request = Request::default();
        request.begin(game.start());
        request.update(game, limits);
        let asked_at = self.ask(game, request.text(), allowed)?;
        let mut word = self.await_best(asked_at + allowed)?;
        let stopped = word.is_none();
        if stopped {
            word = self.stop()?;
        }
        let (elapsed, fen) = (asked_at.elapsed(), self.position.fen());
        let word =
            word.ok_or_else(|| self.kill(&format!("it hangs: no bestmove, even after stop, in {fen}")))?;
        let best = self.position.parse_uci(&word);
        let best = best
            .map_err(|_| CheckError::Fault(format!("illegal move `{}` in {fen}", printable(&word, 100))))?;
        self.observations.searches += 1;
        self.observations.scored += usize::from(self.info.score.is_some());
        Ok(Answer { best, info: self.info, elapsed, stopped })
    }

    pub(super) fn stop(&mut self) -> Result<Option<String>, CheckError> {
        let deadline = self.send(b"stop\n")? + STOP_GRACE;
        self.await_best(deadline)
    }

    pub(super) fn await_best(&mut self, deadline: Instant) -> Result<Option<String>, CheckError> {
        let mut echo = None;
        loop {
            match self.listen(deadline)? {
                Heard::Ready => {}
                // An engine with a search thread can repeat its last answer even after `readyok`.
                Heard::Best(word) if self.is_echo(&word) => echo = Some(word),
                Heard::Best(word) => {
                    self.observations.extra_answers += usize::from(echo.is_some());
                    self.last_answer.clone_from(&word);
                    return Ok(Some(word));
                }
                Heard::Nothing => return Ok(echo),
            }
        }
    }

    fn is_echo(&self, word: &str) -> bool {
        !word.is_empty() && word == self.last_answer && self.position.parse_uci(word).is_err()
    }
}

impl SearchInfo {
    fn add_info(&mut self, info: &Info<'_>) {
        self.score = info.exact_score().or(self.score);
        self.nodes = info.nodes.or(self.nodes);
        // Some engines announce a depth that they then do not search.
        if info.score.is_some() || !info.pv.is_empty() {
            self.depth = self.depth.max(info.depth);
        }
    }
}

impl Observations {
    fn check_line(&mut self, line: &[u8], root: &Position) {
        if line.is_empty() || self.illegal_line.is_some() {
            return;
        }
        self.lines += 1;
        let (line, mut position) = (String::from_utf8_lossy(line), *root);
        for (ply, word) in line.split_ascii_whitespace().enumerate() {
            let Ok(mv) = position.parse_uci(word) else {
                let (word, place) = (printable(word, 100), ply + 1);
                self.illegal_line =
                    Some(format!("`{word}`, move {place} of a line from {}, is illegal", root.fen()));
                return;
            };
            position = position.after_legal(mv);
        }
    }
}
