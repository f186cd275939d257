//! The tuning builder.

use std::path::Path;

use regex::RegexBuilder;

use super::shared_settings::new_run_methods;
use super::{Engine, NewRun};
use crate::base::Error;
use crate::formats::parameters::read_parameters;
use crate::model::{RunKind, Settings, Summary, TuningOptions};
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
pub struct Tune(pub(crate) NewRun);

impl Tune {
    /// Choose what to tune with [`parameters`](Self::parameters) or [`only`](Self::only). An option that is
    /// set on the engine gives that parameter's start.
    pub fn new(engine: Engine) -> Self {
        Self::of(NewRun::new(Settings::new(vec![engine.0])))
    }

    pub(crate) fn of(mut run: NewRun) -> Self {
        run.settings.kind = RunKind::Tuning(TuningOptions::default());
        Self(run)
    }

    pub(crate) fn with(mut self, change: impl FnOnce(&mut TuningOptions)) -> Self {
        if let RunKind::Tuning(options) = &mut self.0.settings.kind {
            change(options);
        }
        self
    }

    /// Reads `name, start, min, max` lines, or a file of OpenBench, fishtest or weather-factory.
    pub fn parameters(self, file: impl AsRef<Path>) -> Result<Self, Error> {
        let listed = read_parameters(file.as_ref())?;
        Ok(self.with(|options| options.choice.file = Some((file.as_ref().to_owned(), listed))))
    }

    /// Tunes the parameters whose names match this regular expression, in any case. With no file, they
    /// are the engine's spin options.
    pub fn only(self, pattern: &str) -> Result<Self, Error> {
        let only = RegexBuilder::new(pattern).case_insensitive(true).build();
        let only =
            only.map_err(|cause| Error::input(format!("{cause}\nwrite a pattern such as Lmr|Null")))?;
        Ok(self.with(|options| options.choice.only = Some(only)))
    }

    /// The games of the tuning itself: 30,000 by default.
    pub fn games(mut self, games: u64) -> Self {
        self.0.settings.games = Some(games);
        self
    }

    /// A pair's values ignore the results of this many pairs before it, so that those can be played at once.
    pub fn lag(self, pairs: u64) -> Self {
        self.with(|options| options.lag = Some(pairs))
    }

    /// Then tests the result against the start, on fresh openings. The summary's Elo and SPRT are that test's.
    pub fn verify(mut self, test: Sprt) -> Self {
        self.0.settings.sprt = Some(test);
        self
    }

    new_run_methods!();

    /// Plays the games, and prints nothing.
    pub fn run(self) -> Result<Summary, Error> {
        self.0.run()
    }
}
