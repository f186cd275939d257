//! The game in progress, kept where another thread can finish it.
//!
//! A thread cannot be killed. If an in-process player never returns, the watchdog takes the
//! scoresheet, scores the game as the referee would have, and leaves the thread behind.

use std::mem;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use super::{Fault, GameRecord, Outcome, Ply, Termination};
use crate::base::lock;
use crate::chess::{Color, Game, Position};
use crate::engines::{Flaw, STOP_GRACE};
use crate::formats::Opening;

/// Ends the detail of a time forfeit whose engine ignored `stop`. It is part of the format of
/// `games.pgn`, which records that in no other way.
pub(crate) const IGNORED_STOP: &str = "nor after stop";

/// A call into a player that has not returned yet.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wait {
    pub(super) side: Color,
    pub(super) since: Instant,
    pub(super) allowed: Duration,
    pub(super) on_clock: bool,
}

impl Wait {
    /// The forfeit of a player that took longer than allowed.
    pub(super) fn overrun(&self, taken: Duration, ignored_stop: bool, position: &Position) -> Outcome {
        let allowed = self.allowed.as_secs_f64();
        let (termination, detail) = match (self.on_clock, ignored_stop) {
            (true, false) => (Termination::TimeForfeit, format!("no move within its {allowed:.3} s")),
            (true, true) => {
                (Termination::TimeForfeit, format!("no move within its {allowed:.3} s, {IGNORED_STOP}"))
            }
            (false, _) => (Termination::Stall, format!("no answer within {allowed} s")),
        };
        let unresponsive = ignored_stop || !self.on_clock;
        let overrun = taken.saturating_sub(self.allowed);
        let fault = Fault { unresponsive, overrun, ..Fault::new(self.side, detail) };
        Outcome::forfeit(termination, fault, position)
    }
}

#[derive(Default)]
pub(super) struct Sheet {
    pub(super) plies: Vec<Ply>,
    pub(super) line_flaws: [Option<Flaw>; 2],
    pub(super) wait: Option<Wait>,
    taken: bool,
}

impl Sheet {
    /// Hands over the game, and leaves the sheet blank.
    pub(super) fn take_record(&mut self, outcome: Outcome) -> GameRecord {
        let next = Vec::with_capacity(self.plies.len());
        GameRecord {
            plies: mem::replace(&mut self.plies, next),
            line_flaws: mem::take(&mut self.line_flaws),
            outcome,
        }
    }
}

/// One worker's own record of its game; only the watchdog ever contends for it.
#[derive(Default)]
pub(crate) struct Scoresheet(Mutex<Sheet>);

impl Scoresheet {
    /// The sheet, unless the watchdog has taken the game away.
    pub(super) fn open(&self) -> Option<MutexGuard<'_, Sheet>> {
        let sheet = lock(&self.0);
        (!sheet.taken).then_some(sheet)
    }

    /// The side whose player has been called and has not returned, and the game so far.
    pub(crate) fn waiting_for(&self, opening: &Opening) -> Option<(Color, Game)> {
        let (sheet, mut game) = (self.open()?, opening.game());
        sheet.plies.iter().try_for_each(|ply| game.play(ply.played)).ok()?;
        Some((sheet.wait?.side, game))
    }

    /// Ends the game if its player is stuck well past the deadline. Time before `awake_since`,
    /// when the runner itself was suspended, is not held against it.
    pub(crate) fn take_if_stuck(&self, opening: &Opening, awake_since: Instant) -> Option<GameRecord> {
        let mut sheet = self.open()?;
        let wait =
            sheet.wait.filter(|wait| wait.since.max(awake_since).elapsed() > wait.allowed + STOP_GRACE)?;
        sheet.taken = true;
        let position =
            sheet.plies.iter().fold(opening.end(), |position, ply| position.after_legal(ply.played));
        Some(sheet.take_record(wait.overrun(wait.allowed, true, &position)))
    }
}
