//! The commits among which a bisection looks for a loss.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::base::Error;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct BisectOptions {
    /// From the good one to the bad one, along first parents.
    pub(crate) commits: Vec<BisectCommit>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct BisectCommit {
    pub(crate) commit: String,
    pub(crate) subject: String,
    /// Its place among the run's engines, which are in the same order. Neighbours that play alike share one, and
    /// a commit that does not build has none.
    pub(crate) engine: Option<usize>,
}

impl BisectOptions {
    /// For each engine but the first, the places of the commits that may have made it differ from the one before: its
    /// own first commit, and those just before it that do not build.
    pub(crate) fn steps(&self, engines: usize) -> Result<Vec<RangeInclusive<usize>>, Error> {
        let built =
            self.commits.iter().enumerate().filter_map(|(place, commit)| Some((place, commit.engine?)));
        let built: Vec<_> = built.collect();
        let stretches: Vec<_> = built.chunk_by(|one, next| one.1 == next.1).collect();
        if engines == 0 || !stretches.iter().map(|stretch| stretch[0].1).eq(0..engines) {
            return Err(Error::input(
                "run.json: the commits of `event.bisect` do not follow its engines; put the file back, or start a new run",
            ));
        }
        Ok(stretches.windows(2).map(|two| two[0][two[0].len() - 1].0 + 1..=two[1][0].0).collect())
    }
}
