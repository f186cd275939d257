//! What an analysis is asked for, from Rust or from the command line.

use std::path::PathBuf;

use super::{By, analyze};
use crate::base::{Error, FrontEnd};
use crate::model::{Anchor, Summary};
use crate::stats::{Sprt, Stopping};

/// Figures from games that have been played, here or by other tools.
///
/// ```
/// let summary = chess_runner::Analysis::new(["results/example"]).candidate("v2").run()?;
/// assert_eq!(summary.engines(), ["v2", "v1"]);
/// # Ok::<(), chess_runner::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Analysis {
    pub(crate) paths: Vec<PathBuf>,
    pub(crate) candidate: Option<String>,
    pub(crate) opponent: Option<String>,
    pub(crate) test: Option<Sprt>,
    /// Replaces the rule of a stored test.
    pub(crate) stopping: Option<Stopping>,
    pub(crate) anchors: Vec<Anchor>,
    pub(crate) tables: Vec<By>,
    pub(crate) csv: Option<PathBuf>,
    pub(crate) report: Option<PathBuf>,
    /// Whether the analysis will be displayed, which takes a diagnosis.
    pub(crate) in_words: bool,
    pub(crate) front_end: FrontEnd,
}

impl Analysis {
    /// Run folders, CSV or PGN files, which are added up.
    pub fn new(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        let (candidate, opponent, test, stopping, anchors, tables, csv, report) = Default::default();
        let paths = paths.into_iter().map(Into::into).collect();
        let (in_words, front_end) = (true, FrontEnd::Library);
        Self { paths, candidate, opponent, test, stopping, anchors, tables, csv, report, in_words, front_end }
    }

    /// The engine from whose side the figures are.
    pub fn candidate(self, name: &str) -> Self {
        Self { candidate: Some(name.to_owned()), ..self }
    }

    /// Keeps only the candidate's games against this engine.
    pub fn opponent(self, name: &str) -> Self {
        Self { opponent: Some(name.to_owned()), ..self }
    }

    /// Replays this test, in place of a run's own.
    pub fn sprt(self, test: Sprt) -> Self {
        Self { test: Some(test), ..self }
    }

    /// Fixes an engine's rating.
    pub fn anchor(mut self, engine: &str, elo: f64) -> Self {
        self.anchors.push(Anchor { name: engine.to_owned(), elo, error: None });
        self
    }

    /// Gives an engine's published rating, with half the width of its 95% interval.
    pub fn anchor_with_error(mut self, engine: &str, elo: f64, error: f64) -> Self {
        self.anchors.push(Anchor { name: engine.to_owned(), elo, error: Some(error) });
        self
    }

    /// Also writes the games in the format of `games.csv`.
    pub fn csv(self, file: impl Into<PathBuf>) -> Self {
        Self { csv: Some(file.into()), ..self }
    }

    /// Also writes the HTML report.
    pub fn report(self, file: impl Into<PathBuf>) -> Self {
        Self { report: Some(file.into()), ..self }
    }

    /// Reads the inputs, and prints nothing.
    pub fn run(self) -> Result<Summary, Error> {
        if self.paths.is_empty() {
            return Err(Error::input("there is nothing to analyze; give a run folder or a file"));
        }
        analyze(&self).map(|figures| figures.summary).map_err(|error| error.worded_for(FrontEnd::Library))
    }
}
