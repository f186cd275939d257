//! The regression gate, from Rust.

use super::{Engine, Match};
use crate::base::Error;
use crate::model::{GateRules, Summary, gate};
use crate::stats::Sprt;

/// A regression gate: is the candidate no weaker than the base, and not broken?
///
/// By default it tests -10 against 0 normalized Elo at 5,000 nodes a move, with a seed that
/// follows from the two engines, so that a rerun gives the same answer.
///
/// ```
/// use chess_runner::{Engine, Gate};
///
/// Gate::new(Engine::builtin("v3")?.nodes(200), Engine::builtin("v1")?.nodes(50)).assert_passes();
/// # Ok::<(), chess_runner::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Gate {
    games: Match,
    rules: GateRules,
}

/// A gate with this match's settings; those that it leaves open get the gate's defaults.
impl From<Match> for Gate {
    fn from(games: Match) -> Self {
        Self { games, rules: GateRules::default() }
    }
}

impl Gate {
    /// A gate with the defaults. For other settings, convert a [`Match`] with `Gate::from`.
    pub fn new(candidate: Engine, base: Engine) -> Self {
        Match::new(candidate, base).into()
    }

    /// Fails a candidate whose nodes a second are surely more than this many percent lower.
    pub fn max_slowdown(mut self, percent: f64) -> Self {
        self.rules.max_slowdown = Some(percent);
        self
    }

    /// Passes once both games are the same in each of this many first pairs: 200 by default, and 0 is off.
    pub fn identical_pairs(mut self, pairs: u64) -> Self {
        self.rules.identical_pairs = pairs;
        self
    }

    /// Takes a short first look at both engines and chooses how to test them, as `runner gate` does.
    /// Unless a limit was set, that also checks their speed and their use of a clock, so both must be able
    /// to play under one.
    pub fn first_look(mut self) -> Self {
        self.rules.wants_first_look = true;
        self
    }

    /// Passes when the games, the time or the openings run out without a verdict, unless the candidate is
    /// surely below the lower bound.
    pub fn allow_inconclusive(mut self) -> Self {
        self.rules.allow_inconclusive = true;
        self
    }

    /// Plays the gate. A failed gate is `Ok`: its answer is in [`Summary::gate`].
    pub fn run(self) -> Result<Summary, Error> {
        let (Match(mut run), (elo0, elo1)) = (self.games, gate::DEFAULT_BOUNDS);
        run.settings.sprt.get_or_insert(Sprt::new(elo0, elo1).map_err(Error::input)?);
        if !run.seeded {
            run.settings.seed = gate::seed_from(run.settings.setup.engines.iter().map(gate::identity));
        }
        run.gate = Some(self.rules);
        run.run()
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
