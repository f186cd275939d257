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
    /// The commit's place among the run's engines, which are in the same order. Neighbours that play alike share one, and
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_holds_the_commits_that_may_have_changed_the_engine() {
        let steps = |engines: &[Option<usize>], count| {
            let commit = |&engine| BisectCommit { commit: String::new(), subject: String::new(), engine };
            BisectOptions { commits: engines.iter().map(commit).collect() }.steps(count).ok()
        };
        assert_eq!(
            steps(&[Some(0), None, Some(0), None, Some(1), Some(1), Some(2)], 3),
            Some(vec![3..=4, 6..=6])
        );
        assert_eq!([steps(&[], 0), steps(&[Some(0), Some(2)], 2), steps(&[Some(0)], 2)], [None, None, None]);
    }
}
