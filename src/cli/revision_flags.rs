//! The flags that name revisions of an engine to build and play.

use std::path::PathBuf;

use super::engine_words::EngineFlags;
use super::revisions::Revisions;
use crate::base::Error;

#[derive(clap::Args)]
#[command(next_help_heading = "Revisions")]
pub(super) struct RevisionFlags {
    /// The git revision to compare with
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    #[command(flatten)]
    candidate: CandidateFlags,
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Revisions")]
pub(super) struct CandidateFlags {
    /// The git revision to test; . is the working tree as it stands [default with the other flags here: .]
    #[arg(long, value_name = "REV")]
    pub(super) candidate: Option<String>,
    /// The build command; it runs in a shell at the root of a copy of each tree [default: from runner.toml, Cargo.toml or a Makefile]
    #[arg(long, value_name = "CMD")]
    pub(super) build: Option<String>,
    /// The engine binary that the build makes, relative to that root [default: from runner.toml, or the program that the build makes]
    #[arg(long, value_name = "PATH")]
    pub(super) bin: Option<PathBuf>,
    /// Where builds are kept [default: chess-runner/builds in the user's cache folder]
    #[arg(long, value_name = "DIR")]
    pub(super) cache: Option<PathBuf>,
}

impl RevisionFlags {
    /// The candidate, and the base if there is one. `None` if the flags ask for no build.
    pub(super) fn any(&self) -> Option<Revisions<'_>> {
        (self.base.is_some() || self.candidate.asks_for_build())
            .then_some(Revisions { flags: &self.candidate, base: self.base.as_deref() })
    }

    /// For a command that plays two engines.
    pub(super) fn pair(&self, engines: &EngineFlags) -> Result<Option<Revisions<'_>>, Error> {
        match self.any() {
            Some(_) if engines.count() > 0 => Err(Error::input(
                "give either --base REV, or --engine twice; `runner tournament` plays revisions against other engines",
            )),
            Some(Revisions { base: None, .. }) => Err(Error::input(
                "there is no revision to compare with; give --base REV, such as --base main",
            )),
            revisions => Ok(revisions),
        }
    }
}

impl CandidateFlags {
    pub(super) fn asks_for_build(&self) -> bool {
        self.candidate.is_some() || self.build.is_some() || self.bin.is_some()
    }

    /// For a command that plays one engine.
    pub(super) fn alone(&self, engines: &EngineFlags) -> Result<Option<Revisions<'_>>, Error> {
        if self.asks_for_build() && engines.count() > 0 {
            return Err(Error::input(
                "give either --engine, or a revision with --candidate, --build and --bin",
            ));
        }
        Ok(self.asks_for_build().then_some(Revisions { flags: self, base: None }))
    }
}
