//! The tuning builder.

use std::path::Path;

use super::shared_settings::new_run_methods;
use super::{Engine, NewRun};
use crate::base::Error;
use crate::formats::parameters::read_parameters;
use crate::model::Summary;
use crate::run::request::Kind;
use crate::stats::Sprt;

/// Finds better values for an engine's numeric options, by playing it against itself.
///
/// ```no_run
/// use chess_runner::{Engine, Tune};
///
/// let summary = Tune::new(Engine::builtin("v3")?).only("Futility")?.games(30_000).run()?;
/// for (name, value) in summary.tuned_options() {
///     println!("{name} = {value}");
/// }
/// # Ok::<(), chess_runner::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Tune(NewRun);

impl Tune {
    /// Choose what to tune with [`parameters`](Self::parameters) or [`only`](Self::only). An option that is
    /// set on the engine gives that parameter's start.
    pub fn new(engine: Engine) -> Self {
        Self(NewRun::new(Kind::Tune, [engine]))
    }

    /// Reads `name, start, min, max` lines, or a file of OpenBench, fishtest or weather-factory.
    pub fn parameters(mut self, file: impl AsRef<Path>) -> Result<Self, Error> {
        read_parameters(self.0.request.tuning.params.insert(file.as_ref().into()))?;
        Ok(self)
    }

    /// Tunes the parameters whose names match this regular expression, in any case. With no file, they
    /// are the engine's options that have a range.
    pub fn only(mut self, pattern: &str) -> Result<Self, Error> {
        self.0.request.tuning.only = Some(pattern.into());
        self.0.request.tuning.pattern().map(|_| self)
    }

    /// The games of the tuning itself: 30,000 by default.
    pub fn games(mut self, games: u64) -> Self {
        self.0.request.extent.games = Some(games);
        self
    }

    /// Several pairs are played at once, so a pair starts from the values as they stood this many pairs earlier.
    pub fn lag(mut self, pairs: u64) -> Self {
        self.0.request.tuning.lag = Some(pairs);
        self
    }

    /// Then tests the result against the start, on fresh openings. The summary's Elo and SPRT are that test's.
    pub fn verify(mut self, test: Sprt) -> Self {
        self.0.request.test = test.into();
        self
    }

    new_run_methods!();

    /// Plays the games, and prints nothing.
    pub fn run(self) -> Result<Summary, Error> {
        self.0.run()
    }
}
