//! What can be refused of a request before anything is built or played.

use std::path::PathBuf;

use super::request::{Kind, Request};
use super::revisions::Sources;
use super::starts::Starts;
use super::tuning;
use crate::base::Error;
use crate::formats::Tables;
use crate::model::Settings;
use crate::workers::{self, signature};

impl Request {
    /// Refuses all that can be refused without a build, a game or a folder.
    pub(crate) fn check(&self) -> Result<(), Error> {
        self.check_sides()?;
        if self.run.prepare {
            return Err(Error::input("a service plays its runs itself; leave out --prepare"));
        }
        let mut settings = self.check_with(&Sources::sent(self)?)?;
        if !self.builds_revisions() {
            tuning::choose_parameters(&mut settings, &self.tuning, &mut Vec::new())?;
            workers::vet(&settings.setup, false)?;
        }
        Ok(())
    }

    /// Refuses to prepare what shards cannot play.
    pub(super) fn check_sharding(&self) -> Result<(), Error> {
        Err(Error::input(match self.kind {
            _ if !self.run.prepare => return Ok(()),
            Kind::Tune => {
                "a tuning cannot be sharded, since each step needs the results of the one before; use --cluster"
            }
            Kind::Bisect => {
                "a bisection cannot be sharded, since it chooses its games by their results; use --cluster"
            }
            _ if self.self_play.genfens().is_some() => {
                "--genfens cannot be sharded, since merge does not run the engine; use --cluster"
            }
            _ if self.extent.cluster.is_some() => "give either --prepare or --cluster",
            _ if self.test.is_fit() && self.extent.games.is_none() => {
                "with --prepare, --sprt fit needs --games, since the shards cannot be timed beforehand"
            }
            _ if self.book.openings.as_ref().is_some_and(|book| book.exists() && !book.is_file()) => {
                "--prepare copies the book, so that must be a file"
            }
            _ => return Ok(()),
        }))
    }

    /// Refuses an engine that does not search here as it did where it was given its signature.
    pub(crate) fn compare_signatures(&self, signatures: &[Option<u64>]) -> Result<(), Error> {
        let mut engines = self.given_engines(&self.shared_draft()?)?;
        self.complete_engines(&mut engines)?;
        engines.iter_mut().zip(signatures).for_each(|(engine, &signature)| engine.set_signature(signature));
        signature::compare(&engines)
    }

    /// Refuses what can be refused without asking git. How many engines a range holds is not known by then.
    pub(crate) fn check_files(&self) -> Result<(), Error> {
        (!self.has_range()).then(|| self.check_with(&Sources::default())).transpose().map(drop)
    }

    /// Returns the settings, with a stand-in for each engine that is still to be built.
    pub(super) fn check_with(&self, sources: &Sources) -> Result<Settings, Error> {
        let settings = self.settings(sources.stand_ins(self)?)?;
        if let Some(rule) = &settings.setup.rules.adjudication.syzygy {
            Tables::open(&rule.folders).map_err(Error::input)?;
        }
        // Not a pipe, which can be read only once.
        let can_reread = |file: &PathBuf| file.is_file() || !file.exists();
        if self.book.openings.as_ref().is_some_and(can_reread) {
            Starts::load(&settings)?;
        }
        if self.tuning.params.as_ref().is_some_and(can_reread) {
            tuning::read_choice(&self.tuning)?;
        }
        Ok(settings)
    }
}
