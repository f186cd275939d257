//! The match builder.

use super::shared_settings::new_run_methods;
use super::{Engine, NewRun};
use crate::base::Error;
use crate::model::Summary;
use crate::run::request::Kind;
use crate::stats::Sprt;

/// A match between two engines, in colour-swapped pairs on all cores.
///
/// ```
/// use chess_runner::{Engine, Match};
///
/// let summary = Match::new(Engine::builtin("v2")?, Engine::builtin("random")?).games(10).nodes(500).seed(1).run()?;
/// assert!(summary.wins() > summary.losses());
/// # Ok::<(), chess_runner::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Match(pub(super) NewRun);

impl Match {
    /// All figures will be from the `candidate`'s side.
    pub fn new(candidate: Engine, base: Engine) -> Self {
        Self(NewRun::new(Kind::Match, [candidate, base]))
    }

    /// The number of games, rounded up to whole pairs: 1,000 by default, and under a test a cap.
    pub fn games(mut self, games: u64) -> Self {
        self.0.request.extent.games = Some(games);
        self
    }

    /// Plays until this test has a verdict. [`Sprt::with_stopping`] can give it a longest length.
    pub fn sprt(mut self, test: Sprt) -> Self {
        self.0.request.test = test.into();
        self
    }

    new_run_methods!();

    /// Plays the match, and prints nothing.
    pub fn run(self) -> Result<Summary, Error> {
        self.0.run()
    }
}
