//! The tournament builder.

use super::shared_settings::new_run_methods;
use super::{Engine, NewRun};
use crate::base::Error;
use crate::model::{Anchor, Summary};
use crate::run::request::{Kind, Text};

/// A round robin or a gauntlet, with ratings.
///
/// ```
/// use chess_runner::{Engine, Tournament};
///
/// let engines = [Engine::builtin("v3")?, Engine::builtin("v1")?, Engine::builtin("random")?];
/// let summary = Tournament::new(engines).rounds(3).nodes(300).seed(1).run()?;
/// assert!(summary.rating("v3") > summary.rating("random"));
/// # Ok::<(), chess_runner::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Tournament(NewRun);

impl Tournament {
    /// A round robin of about 1,000 games.
    pub fn new(engines: impl IntoIterator<Item = Engine>) -> Self {
        Self(NewRun::new(Kind::Tournament, engines))
    }

    /// Only the first engine meets the others.
    pub fn gauntlet(mut self) -> Self {
        self.0.request.tournament.gauntlet = true;
        self
    }

    /// This many openings, each played as a pair by every pairing.
    pub fn rounds(mut self, rounds: u64) -> Self {
        self.0.request.tournament.rounds = Some(rounds);
        self
    }

    /// Fixes an engine's rating. By default the mean is 0.
    pub fn anchor(mut self, engine: &str, elo: f64) -> Self {
        self.0.request.tournament.anchor.push(Text(Anchor { name: engine.to_owned(), elo, error: None }));
        self
    }

    /// Gives an engine's published rating, with half the width of its 95% interval.
    pub fn anchor_with_error(mut self, engine: &str, elo: f64, error: f64) -> Self {
        self.0.request.tournament.anchor.push(Text(Anchor {
            name: engine.to_owned(),
            elo,
            error: Some(error),
        }));
        self
    }

    new_run_methods!();

    /// Plays the tournament, and prints nothing.
    pub fn run(self) -> Result<Summary, Error> {
        self.0.run()
    }
}
