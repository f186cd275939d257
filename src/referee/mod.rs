//! One game between two players: every move checked, the clocks kept, the ending decided.

mod adjudication;
mod record;
mod scoresheet;
mod syzygy;
mod time_control;
mod timekeeper;
mod verify;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

pub(crate) use adjudication::{Adjudication, DrawRule, ResignRule};
pub use record::Termination;
pub(crate) use record::{Fault, FaultCause, GameRecord, GameResult, Outcome, Ply};
pub(crate) use scoresheet::{IGNORED_STOP, Scoresheet};
pub(crate) use syzygy::SyzygyRule;
pub(crate) use time_control::{EngineLimits, Stage, TimeControl};
pub(crate) use verify::verify;

use crate::base::Seconds;
use crate::chess::{Color, Game, Move, Position};
use crate::engines::{
    Choice, Failure, Flaw, GameStart, Limits, LineCheck, Player, PlayerError, Reply, Score, Turn,
    panic_message,
};
use crate::formats::Opening;
use adjudication::Adjudicator;
use scoresheet::Wait;
use timekeeper::Timekeeper;

/// The rules that hold for both sides in every game of a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Rules {
    pub(crate) adjudication: Adjudication,
    pub(crate) stall_timeout: Seconds,
    pub(crate) record_pv: bool,
    pub(crate) check_pv: bool,
    pub(crate) line_check: LineCheck,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            adjudication: Adjudication::default(),
            stall_timeout: Seconds::whole(60),
            record_pv: false,
            check_pv: false,
            line_check: LineCheck::default(),
        }
    }
}

/// The two sides of a game, which may be one player.
pub(crate) trait Seats {
    fn player(&mut self, side: Color) -> &mut dyn Player;

    /// Asks this side for a move, while the other may be pondering.
    fn play(&mut self, side: Color, turn: &Turn<'_>) -> Result<Reply, PlayerError>;

    /// Lets the side that has just moved think on, if it does that. The limits are those of its next move.
    fn ponder(&mut self, side: Color, game: &Game, limits: impl FnOnce() -> Limits);

    fn engine_limits(&self, side: Color) -> EngineLimits;

    /// Whether a call into this side's player might never return.
    fn may_hang(&self, side: Color) -> bool;
}

pub(crate) struct Referee<'a> {
    pub(crate) rules: &'a Rules,
    pub(crate) scoresheet: &'a Scoresheet,
    pub(crate) cancelled: &'a AtomicBool,
}

/// Why the loop over moves stopped.
enum End {
    Decided(Outcome),
    /// The run was cancelled or the watchdog took the game, so there is no result here.
    Void,
}

impl Referee<'_> {
    /// Plays a game to its end; `None` if it was cancelled or taken by the watchdog.
    pub(crate) fn play(&self, opening: &Opening, seats: &mut impl Seats) -> Option<GameRecord> {
        let Err(end) = self.play_moves(opening.game(), seats);
        let mut sheet = self.scoresheet.open()?;
        match end {
            End::Decided(outcome) => Some(sheet.take_record(outcome)),
            End::Void => {
                (sheet.plies, sheet.line_flaws) = Default::default();
                None
            }
        }
    }

    fn play_moves(&self, mut game: Game, seats: &mut impl Seats) -> Result<std::convert::Infallible, End> {
        for side in Color::ALL {
            let wait = self.wait(side, Instant::now(), None);
            let start = GameStart { game: &game, color: side, cancelled: self.cancelled };
            self.call(seats, wait, game.position(), |seats| seats.player(side).new_game(&start))?;
        }
        let mut keepers = Color::ALL.map(|side| Timekeeper::new(seats.engine_limits(side)));
        let mut adjudicator = Adjudicator::new(&self.rules.adjudication);
        let mut answered_at = None;
        loop {
            let ply = self.take_turn(&mut game, seats, &mut keepers, &mut answered_at)?;
            let score = ply.score;
            self.scoresheet.open().ok_or(End::Void)?.plies.push(ply);
            if let Some(outcome) = ending_after(&game, score, &mut adjudicator) {
                return Err(End::Decided(outcome));
            }
            let mover = !game.position().side_to_move();
            seats.ponder(mover, &game, || limits_of(mover, &keepers));
        }
    }

    fn take_turn(
        &self,
        game: &mut Game,
        seats: &mut impl Seats,
        keepers: &mut [Timekeeper; 2],
        answered_at: &mut Option<Instant>,
    ) -> Result<Ply, End> {
        let position = *game.position();
        let side = position.side_to_move();
        let limits = limits_of(side, keepers);
        let keeper = &mut keepers[side.index()];
        let budget = keeper.budget();
        // Off the clock one reading ends a move and begins the next, which the quickest players notice.
        let since = answered_at.take().filter(|_| budget.is_none()).unwrap_or_else(Instant::now);
        let wait = self.wait(side, since, budget);
        let turn = Turn {
            game,
            limits,
            since: wait.since,
            allowed: wait.allowed,
            cancelled: self.cancelled,
            host: None,
        };
        let reply = self.call(seats, wait, &position, |seats| seats.play(side, &turn))?;
        let time = reply.elapsed.unwrap_or_else(|| *answered_at.insert(Instant::now()) - since);
        if time > wait.allowed {
            return Err(End::Decided(wait.overrun(time, false, &position)));
        }
        keeper.spend(time);

        let Reply { choice, score, depth, seldepth, nodes, pv, flaw, extra_info, .. } = reply;
        if let Some(flaw) = flaw {
            let mut sheet = self.scoresheet.open().ok_or(End::Void)?;
            sheet.line_flaws[side.index()].get_or_insert_with(|| Flaw {
                detail: format!("{}, in {}", flaw.detail, position.fen()),
                ..flaw
            });
        }
        let played = make_move(game, choice).map_err(End::Decided)?;
        let pv = if self.rules.record_pv { legal_part(position, pv) } else { Vec::new() };
        Ok(Ply {
            played,
            score,
            depth,
            seldepth,
            nodes,
            time,
            time_left: keeper.clock().map(|clock| clock.remaining),
            pv,
            extra_info,
        })
    }

    fn wait(&self, side: Color, since: Instant, budget: Option<Duration>) -> Wait {
        let allowed = budget.unwrap_or(self.rules.stall_timeout.get());
        Wait { side, since, allowed, on_clock: budget.is_some() }
    }

    /// Calls into a player while the watchdog watches, and turns its failure into a forfeit.
    fn call<T, S: Seats>(
        &self,
        seats: &mut S,
        wait: Wait,
        position: &Position,
        action: impl FnOnce(&mut S) -> Result<T, PlayerError>,
    ) -> Result<T, End> {
        let watched = seats.may_hang(wait.side);
        if watched {
            self.scoresheet.open().ok_or(End::Void)?.wait = Some(wait);
        }
        // A player that panicked is never used again, so no broken state is seen.
        let answer = catch_unwind(AssertUnwindSafe(|| action(seats)))
            .unwrap_or_else(|panic| Err(PlayerError::new(format!("panicked: {}", panic_message(&*panic)))));
        if watched {
            self.scoresheet.open().ok_or(End::Void)?.wait = None;
        }
        if self.cancelled.load(Ordering::Relaxed) {
            return Err(End::Void);
        }
        answer.map_err(|PlayerError { failure, message }| {
            let fault = Fault::new(wait.side, message);
            let forfeit = |termination, fault| Outcome::forfeit(termination, fault, position);
            End::Decided(match failure {
                Failure::Late { ignored_stop } => wait.overrun(wait.since.elapsed(), ignored_stop, position),
                Failure::Stall => forfeit(Termination::Stall, Fault { unresponsive: true, ..fault }),
                Failure::Crash => forfeit(Termination::Crash, fault),
                Failure::Exit(how) => {
                    forfeit(Termination::Crash, Fault { cause: Some(FaultCause::Exit(how)), ..fault })
                }
            })
        })
    }
}

fn limits_of(side: Color, keepers: &[Timekeeper; 2]) -> Limits {
    let EngineLimits { nodes, soft_nodes, depth, st, .. } = keepers[side.index()].engine_limits;
    Limits {
        nodes,
        soft_nodes,
        depth,
        move_time: st.map(Seconds::get),
        clocks: [keepers[0].clock(), keepers[1].clock()],
    }
}

/// The outcome, if the game is over after a move that had this score.
fn ending_after(game: &Game, score: Option<Score>, adjudicator: &mut Adjudicator<'_>) -> Option<Outcome> {
    match game.ending() {
        Some(ending) => Some(Outcome::by_rule(ending, game.position())),
        None => adjudicator.after_move(score, game.position()),
    }
}

fn make_move(game: &mut Game, choice: Choice) -> Result<Move, Outcome> {
    let chosen = match choice {
        Choice::Move(chosen) => chosen,
        Choice::Uci(text) => {
            game.position().parse_uci(&text).map_err(|_| illegal_move(&text, game.position()))?
        }
        Choice::Resign => {
            return Err(Outcome::loss(game.position().side_to_move(), Termination::Resignation));
        }
    };
    game.play(chosen).map_err(|_| illegal_move(&game.position().uci(chosen), game.position()))?;
    Ok(chosen)
}

#[cold]
fn illegal_move(text: &str, position: &Position) -> Outcome {
    let shown: String = text.chars().take(40).collect();
    let detail = if text.is_empty() { "gave no move".to_owned() } else { format!("played {shown}") };
    let cause = (!text.is_empty()).then_some(FaultCause::IllegalMove(shown));
    let fault = Fault { cause, ..Fault::new(position.side_to_move(), detail) };
    Outcome::forfeit(Termination::IllegalMove, fault, position)
}

fn legal_part(mut position: Position, mut line: Vec<Move>) -> Vec<Move> {
    let legal = line.iter().map_while(|&next| position.after(next).map(|after| position = after)).count();
    line.truncate(legal);
    line
}
