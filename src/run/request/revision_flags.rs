//! The flags that name revisions of an engine to build and play.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Kind, Request};
use crate::base::{Error, Seconds};
use crate::builds::RevisionFacts;

#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
#[command(next_help_heading = "Revisions")]
pub(crate) struct RevisionFlags {
    #[arg(skip)]
    pub(crate) base: Option<String>,
    /// The git revision to test; . is the working tree as it stands [default with the other flags here: .]
    #[arg(long, value_name = "REV")]
    pub(crate) candidate: Option<String>,
    /// The build command; it runs in a shell at the root of a copy of each tree [default: from runner.toml, a makefile or Cargo.toml]
    #[arg(long, value_name = "CMD")]
    pub(crate) build: Option<String>,
    /// The engine binary that the build makes, relative to that root [default: from runner.toml, or the program that the build makes]
    #[arg(long, value_name = "PATH")]
    pub(crate) bin: Option<PathBuf>,
    /// Where builds are kept [default: chess-runner/builds in the user's cache folder]
    #[arg(long, value_name = "DIR")]
    pub(crate) cache: Option<PathBuf>,
    /// Give up a build that takes longer than this [default: 1h]
    #[arg(long, value_name = "TIME", value_parser = Seconds::positive)]
    pub(crate) build_timeout: Option<Seconds>,
    /// Play a build even if its bench does not count the nodes that its commit's message gives
    #[arg(long)]
    pub(crate) no_bench_check: bool,
    /// The archives that a service was sent, in place of a repository.
    #[arg(skip)]
    pub(crate) sent: Vec<(PathBuf, RevisionFacts)>,
}

impl RevisionFlags {
    /// The names of the engines that are to be built.
    pub(crate) fn roles(&self) -> &'static [&'static str] {
        match (&self.base, self.candidate.is_some() || self.build.is_some() || self.bin.is_some()) {
            (Some(_), _) => &["candidate", "base"],
            (None, true) => &["candidate"],
            (None, false) => &[],
        }
    }

    /// Names the revisions by their commits, so that the names mean the same later.
    pub(crate) fn pin(&mut self, facts: &[RevisionFacts]) {
        for (name, facts) in [&mut self.candidate, &mut self.base].into_iter().zip(facts) {
            *name = facts.commit.clone().or(name.take());
        }
    }
}

impl Request {
    /// Refuses revisions that this kind of run cannot play, alone or beside its other engines.
    pub(crate) fn check_sides(&self) -> Result<(), Error> {
        let (built, given) =
            (self.revisions.roles().len(), self.linked.as_ref().map_or(self.engine.len(), Vec::len));
        Err(Error::input(match (self.kind, built, given) {
            (Kind::Match | Kind::Gate, 1.., 1..) => {
                "give either --base REV, or --engine twice; `runner tournament` plays revisions against other engines"
            }
            (Kind::Match | Kind::Gate, 1, _) => {
                "there is no revision to compare with; give --base REV, such as --base main"
            }
            (Kind::Gate, 0, 0 | 1 | 3..) => "give either --base REV, or --engine twice",
            (Kind::Selfplay | Kind::Tune, 1.., 1..) => {
                "give either --engine, or a revision with --candidate, --build and --bin"
            }
            _ if !self.run.build_on_workers => return Ok(()),
            _ if self.extent.cluster.is_none() => "--build-on-workers needs workers; give --cluster",
            (_, 0, _) => "--build-on-workers needs a revision to build; give --base or --candidate",
            _ => return Ok(()),
        }))
    }
}
