//! A UCI engine as a [`Player`].

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::connection::{Connection, LONGEST_LINE, NoAnswer, Until};
use super::handshake::{Handshake, Launch, await_word, host_message};
use super::info::{Info, Words};
use super::options::Declared;
use super::pondering::{PONDER, Pondering};
use super::request::Request;
use super::search_info::{InfoOptions, SearchInfo};
use crate::base::{Error, Notice, NoticeQueue};
use crate::chess::Game;
use crate::engines::{Choice, Failure, GameStart, Limits, Player, PlayerError, Reply, STOP_GRACE, Turn};

/// The least wait for a `readyok` that is off the clock.
const READY_TIMEOUT: Duration = Duration::from_secs(1);
/// An engine that answers this fast is given the core, which costs less than sleeping until it has answered.
const INSTANT: Duration = Duration::from_micros(50);
/// On a busy machine that may cost a time slice, so the engine must have this much to spare.
const AMPLE_TIME: Duration = Duration::from_secs(1);

pub(crate) struct UciPlayer {
    connection: Connection,
    declared: Declared,
    info_options: InfoOptions,
    new_game_timeout: Duration,
    request: Request,
    last_answer: String,
    ponders: bool,
    /// The word after `ponder` in its last answer, if it ponders.
    expected: String,
    pondering: Option<Pondering>,
    is_instant: bool,
    /// Since the last request, it has said its last answer again.
    echoed: bool,
    /// The handshake has announced its first game, which has yet to begin.
    fresh: bool,
    /// The engine owes an answer, so there is no use in asking it to quit.
    busy: bool,
    /// The engine's `readyok` comes too late to share a write with `go`, on its clock.
    slow_to_ready: bool,
    shell_line: String,
    /// Only then is `bestmove resign` known to be meant.
    is_library: bool,
    setup: String,
    /// `setoption` lines to send before the next game.
    pub(crate) pending_options: String,
    name: String,
    notices: NoticeQueue,
}

impl UciPlayer {
    pub(crate) fn start(
        launch: &Launch<'_>,
        opened: Connection,
        info_options: InfoOptions,
        new_game_timeout: Duration,
    ) -> Result<Self, Error> {
        let Handshake { connection, declared, setup, slow_to_ready } = launch.handshake_on(opened)?;
        Ok(Self {
            connection,
            ponders: launch.ponders && declared.takes(PONDER, "true"),
            expected: String::new(),
            pondering: None,
            declared,
            info_options,
            new_game_timeout,
            request: Request::new(launch.is_library, launch.short_history),
            last_answer: String::new(),
            is_instant: false,
            echoed: false,
            fresh: true,
            busy: false,
            slow_to_ready,
            shell_line: launch.program.shell_line(launch.is_library),
            is_library: launch.is_library,
            setup,
            pending_options: String::new(),
            name: launch.name.to_owned(),
            notices: launch.notices.clone(),
        })
    }

    pub(crate) fn process_id(&self) -> u32 {
        self.connection.process_id()
    }

    pub(crate) fn declared(&self) -> &Declared {
        &self.declared
    }

    /// Ends the engine, and returns what its author needs to replay the last search.
    pub(crate) fn kill_for_evidence(mut self, later_setup: &str) -> String {
        let (lines, stderr) = self.connection.kill();
        self.busy = true;
        format!(
            "Start the engine with:\n{}\n\nSend it:\nuci\n{}{later_setup}ucinewgame\n{}\n\
             The last protocol lines (> sent, < received):\n{lines}\n\nThe end of its standard error:\n{stderr}",
            self.shell_line,
            self.setup,
            String::from_utf8_lossy(self.request.text()),
        )
    }

    /// Sends the request, and returns when the engine's time began. Whatever precedes the answer to
    /// the request's `isready` belongs to an earlier search. It has `spent` some of that time already.
    fn ask(&mut self, turn: &Turn<'_>, spent: Duration) -> Result<Instant, NoAnswer> {
        let mut limits = *turn.limits();
        if !spent.is_zero() {
            let own = limits.clocks[turn.position().side_to_move().index()].iter_mut();
            let times = own.map(|clock| &mut clock.remaining).chain(&mut limits.move_time);
            times.for_each(|time| *time = time.saturating_sub(spent));
        }
        self.request.update(turn.game(), &limits);
        let (preamble, go) = self.request.split_at_go();
        let (sent_at, timeout) = if self.slow_to_ready {
            (self.connection.send(preamble), turn.allowed.max(READY_TIMEOUT))
        } else {
            (self.connection.send(self.request.text()), turn.allowed)
        };
        if self.is_instant && turn.allowed >= AMPLE_TIME {
            std::thread::yield_now();
        }
        await_word(
            &mut self.connection,
            b"readyok",
            Until { deadline: sent_at + timeout, cancelled: turn.cancelled },
        )?;
        Ok(if self.slow_to_ready { self.connection.send(go) } else { sent_at } - spent)
    }

    /// The engine's time runs from the moment that it hears of the move, by `ponderhit` or by `stop`.
    fn search_after(&mut self, pondering: Pondering, turn: &Turn<'_>) -> Result<Reply, NoAnswer> {
        let is_hit = pondering.game.moves().last() == turn.game().moves().last();
        let (asked_at, search_info) = if pondering.has_ended {
            self.notices.push(Notice::EndsPonderingEarly { engine: self.name.clone() });
            (self.ask(turn, Duration::ZERO)?, SearchInfo::new())
        } else if is_hit {
            let told_at = self.connection.send(b"ponderhit\n");
            // For the evidence, should it fail.
            self.request.update(turn.game(), turn.limits());
            (told_at, pondering.search_info)
        } else {
            let told_at = self.connection.send(b"stop\n");
            let until = Until { deadline: told_at + turn.allowed, cancelled: turn.cancelled };
            await_word(&mut self.connection, b"bestmove", until)?;
            (
                self.ask(turn, self.connection.received_at().saturating_duration_since(told_at))?,
                SearchInfo::new(),
            )
        };
        let mut reply = self.await_answer(turn, asked_at, search_info)?;
        reply.extra_info.get_or_insert_default().ponder_hit = Some(is_hit);
        Ok(reply)
    }

    /// Has it search the reply that it expects to its own move, which is the last of `game`.
    pub(crate) fn ponder(&mut self, game: &Game, limits: &Limits) {
        let word = std::mem::take(&mut self.expected);
        if ["", "0000", "(none)"].contains(&&*word) {
            return;
        }
        let mut game = game.clone();
        if game.position().parse_uci(&word).and_then(|expected| game.play(expected)).is_err() {
            self.notices.push(Notice::IllegalPonderMove { engine: self.name.clone() });
        } else if game.ending().is_none() {
            let mut request = self.request.clone();
            request.update(&game, limits);
            self.pondering = Some(Pondering::new(game, self.connection.send(&request.to_ponder())));
            self.busy = true;
        }
    }

    pub(crate) fn is_pondering(&self) -> bool {
        self.pondering.is_some()
    }

    /// Call it often while the engine ponders, or a full pipe would halt its search.
    pub(crate) fn listen(&mut self) {
        if let Some(pondering) = &mut self.pondering {
            pondering.listen(&mut self.connection, &self.last_answer, &self.info_options);
        }
    }

    /// The search on the opponent's time, if there is one, once it can be told how that ends.
    fn take_pondering(&mut self) -> Option<Pondering> {
        self.listen();
        while self.pondering.as_ref()?.is_starting() {
            std::thread::sleep(Duration::from_micros(200));
            self.listen();
        }
        self.pondering.take()
    }

    /// For when the game is over. False if the engine is not fit for another.
    pub(crate) fn stop_pondering(&mut self, cancelled: &AtomicBool) -> bool {
        let Some(pondering) = self.take_pondering() else { return true };
        self.busy = !pondering.has_ended && self.ignores_stop(cancelled);
        if self.busy && !cancelled.load(Ordering::Relaxed) {
            self.notices.push(Notice::FailedWhilePondering { engine: self.name.clone() });
        }
        !self.busy
    }

    /// Sends commands that end in `isready`, and waits for the answer.
    fn prepare(&mut self, commands: &[u8], if_late: &str, start: &GameStart<'_>) -> Result<(), PlayerError> {
        self.busy = true;
        let deadline = self.connection.send(commands) + self.new_game_timeout;
        await_word(&mut self.connection, b"readyok", Until { deadline, cancelled: start.cancelled })
            .map_err(|no_answer| self.failure(no_answer, if_late))?;
        self.busy = false;
        Ok(())
    }

    fn failure(&mut self, no_answer: NoAnswer, if_late: &str) -> PlayerError {
        match no_answer {
            NoAnswer::Deadline => PlayerError { failure: Failure::Stall, message: if_late.to_owned() },
            NoAnswer::Cancelled => PlayerError::new("the run was stopped"),
            NoAnswer::Ended(how) => {
                let said =
                    self.is_library.then(|| host_message(&no_answer, &self.connection.kill().1)).flatten();
                said.map_or_else(
                    || PlayerError { failure: Failure::Exit(how), message: how.to_string() },
                    PlayerError::new,
                )
            }
        }
    }

    /// Tells the engine to exit, without waiting, so that two can take their time at once.
    pub(crate) fn ask_to_quit(&mut self) {
        if !self.busy {
            self.connection.ask_to_quit();
        }
    }

    /// Reads up to the `bestmove` that answers the request.
    fn await_answer(
        &mut self,
        turn: &Turn<'_>,
        asked_at: Instant,
        mut search_info: SearchInfo,
    ) -> Result<Reply, NoAnswer> {
        let until = Until { deadline: asked_at + turn.allowed, cancelled: turn.cancelled };
        let position = turn.position();
        loop {
            let mut words = Words(self.connection.next_line(until)?);
            search_info.keep_matching_line(words.0, &self.info_options);
            match words.next() {
                Some(b"info") => search_info.add_info(&Info::parse(words), turn.game(), &self.info_options),
                Some(b"bestmove") => {
                    let answer = String::from_utf8_lossy(words.next().unwrap_or_default());
                    // An engine with a search thread can repeat itself even after `readyok`.
                    if !answer.is_empty()
                        && answer == self.last_answer
                        && position.parse_uci(&answer).is_err()
                    {
                        self.echoed = true;
                        continue;
                    }
                    self.last_answer.clear();
                    self.last_answer.push_str(&answer);
                    if self.ponders {
                        let expected = words.skip_while(|&word| word != b"ponder").nth(1);
                        self.expected = String::from_utf8_lossy(expected.unwrap_or_default()).into_owned();
                    }
                    break;
                }
                _ => {}
            }
        }
        if std::mem::take(&mut self.connection.has_discarded)
            && self.info_options.extra_info.as_ref().is_some_and(|patterns| !patterns.is_empty())
        {
            self.notices
                .push(Notice::LineTooLong { engine: self.name.clone(), kibibytes: LONGEST_LINE >> 10 });
        }
        let elapsed = self.connection.received_at().saturating_duration_since(asked_at);
        self.is_instant = elapsed <= INSTANT;
        let reply = Reply {
            elapsed: Some(elapsed),
            ..search_info.into_reply(&self.last_answer, turn.game(), &self.info_options)
        };
        if self.is_library && self.last_answer == "resign" {
            self.last_answer.clear();
            return Ok(Reply { choice: Choice::Resign, ..reply });
        }
        Ok(reply)
    }

    fn ignores_stop(&mut self, cancelled: &AtomicBool) -> bool {
        let deadline = self.connection.send(b"stop\n") + STOP_GRACE;
        await_word(&mut self.connection, b"bestmove", Until { deadline, cancelled }).is_err()
    }
}

impl Player for UciPlayer {
    fn new_game(&mut self, start: &GameStart<'_>) -> Result<(), PlayerError> {
        let options = std::mem::take(&mut self.pending_options);
        // By themselves, since some engines drop the commands that come while they take an option in.
        if !options.is_empty() {
            self.fresh = false;
            self.prepare((options + "isready\n").as_bytes(), "no readyok after setoption", start)?;
        }
        if !std::mem::take(&mut self.fresh) {
            self.prepare(b"ucinewgame\nisready\n", "no readyok after ucinewgame", start)?;
        }
        // Only now, since the last game's search is the evidence if the engine has died of it.
        self.request.begin(start.game().start());
        Ok(())
    }

    fn play(&mut self, turn: &Turn<'_>) -> Result<Reply, PlayerError> {
        (self.echoed, self.busy) = (false, true);
        let answer = match self.take_pondering() {
            Some(pondering) => self.search_after(pondering, turn),
            None => {
                self.ask(turn, Duration::ZERO).and_then(|at| self.await_answer(turn, at, SearchInfo::new()))
            }
        };
        match answer {
            Ok(reply) => {
                self.busy = false;
                self.connection.transcript.flush();
                Ok(reply)
            }
            Err(NoAnswer::Deadline) => {
                let limits = turn.limits();
                let on_clock =
                    limits.move_time().is_some() || limits.clock(turn.position().side_to_move()).is_some();
                let ignored_stop = !(on_clock || self.echoed) || self.ignores_stop(turn.cancelled);
                if self.echoed && ignored_stop {
                    // Nothing followed, so that was no echo but its answer.
                    return Ok(Reply { elapsed: Some(Duration::ZERO), ..Reply::uci(&self.last_answer) });
                }
                Err(PlayerError { failure: Failure::Late { ignored_stop }, message: String::new() })
            }
            Err(no_answer) => Err(self.failure(no_answer, "")),
        }
    }
}

impl Drop for UciPlayer {
    fn drop(&mut self) {
        if !self.busy {
            self.connection.quit();
        }
    }
}
