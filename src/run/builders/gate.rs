//! The regression gate, from Rust.

use super::{Engine, Match, NewRun};
use crate::base::Error;
use crate::model::Summary;
use crate::run::request::Kind;

/// A regression gate: is the candidate no weaker than the base, and not broken?
///
/// It has the defaults of `runner gate`: a first look chooses the limit, a bounded test compares -10 with 0
/// normalized Elo, and the seed follows from the two engines.
///
/// ```
/// use chess_runner::{Engine, Gate};
///
/// Gate::new(Engine::builtin("v3")?.nodes(200), Engine::builtin("v1")?.nodes(50)).assert_passes();
/// # Ok::<(), chess_runner::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Gate(NewRun);

/// A gate with this match's settings; those that it leaves open get the gate's defaults.
impl From<Match> for Gate {
    fn from(Match(mut run): Match) -> Self {
        run.request.kind = Kind::Gate;
        Self(run)
    }
}

impl Gate {
    /// A gate with the defaults. For other settings, convert a [`Match`] with `Gate::from`.
    pub fn new(candidate: Engine, base: Engine) -> Self {
        Match::new(candidate, base).into()
    }

    /// Fails a candidate whose nodes a second are surely more than this many percent lower.
    pub fn max_slowdown(mut self, percent: f64) -> Self {
        self.0.request.gate.max_slowdown = Some(percent);
        self
    }

    /// Passes once both games are the same in each of this many first pairs: 200 by default, and 0 is off.
    pub fn identical_pairs(mut self, pairs: u64) -> Self {
        self.0.request.gate.identical_pairs = Some(pairs);
        self
    }

    /// Has the first look choose exactly as `runner gate` does, so both players must be able to use a clock.
    /// Otherwise it spares a player that knows none, and tests it under a node limit.
    pub fn first_look(mut self) -> Self {
        self.0.request.gate.requires_clock = true;
        self
    }

    /// Passes when the games, the time or the openings run out without a verdict, if they rule out a loss of
    /// 100 Elo, and the candidate is not surely below the lower bound.
    pub fn allow_inconclusive(mut self) -> Self {
        self.0.request.gate.allow_inconclusive = true;
        self
    }

    /// Plays the gate. A failed gate is `Ok`: its answer is in [`Summary::gate`].
    pub fn run(self) -> Result<Summary, Error> {
        self.0.run()
    }

    /// Plays the gate in a test.
    ///
    /// # Panics
    ///
    /// If it fails or cannot be played, with the reason and the figures.
    #[track_caller]
    pub fn assert_passes(self) -> Summary {
        match self.run() {
            Ok(summary) if summary.gate().is_some_and(|gate| gate.passed()) => summary,
            Ok(summary) => panic!("the gate failed\n{summary}"),
            Err(error) => panic!("the gate could not run: {error}"),
        }
    }
}
