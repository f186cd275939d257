//! The engine of `check`, `bench` or `init`: a program, or a revision that is built first.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use super::{output, session};
use crate::base::{Error, Seconds};
use crate::builds::{Build, Repository, Revision};
use crate::engines::bundle::find_program;
use crate::model::EngineSpec;
use crate::run::build_engines;
use crate::run::request::config_file::{Section, TypedRequest};
use crate::run::request::{EngineDraft, Request, Word, revision_in};

#[derive(clap::Args)]
#[command(next_help_heading = "Building a revision")]
pub(super) struct BuildFlags {
    /// The build command; it runs in a shell at the root of a copy of the tree [default: from runner.toml, a makefile or Cargo.toml]
    #[arg(long, value_name = "CMD")]
    pub(super) build: Option<String>,
    /// The engine binary that the build makes, relative to that root [default: from runner.toml, or the program that the build makes]
    #[arg(long, value_name = "PATH")]
    pub(super) bin: Option<PathBuf>,
    /// Where builds are kept [default: chess-runner/builds in the user's cache folder]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Give up a build that takes longer than this [default: 1h]
    #[arg(long, value_name = "TIME", value_parser = Seconds::positive)]
    build_timeout: Option<Seconds>,
}

pub(super) struct OneEngine {
    pub(super) spec: EngineSpec,
    /// A build stays in the cache for as long as this lives.
    _builds: Vec<Build>,
}

/// The words of an engine, whose first may also be a revision, if no program has its name.
pub(super) fn read_words(words: &[String]) -> Result<Vec<Word>, Error> {
    let mut words = words.to_vec();
    if let Some(first) = words.first_mut().filter(|first| !first.contains('=')) {
        let is_commit = || Repository::current().is_ok_and(|repository| repository.commit(first).is_ok());
        let is_engine = matches!(first.parse(), Ok(Word::Bare(_)))
            || find_program(first.as_ref(), Path::new("")).is_some();
        if first == Revision::WORKING_TREE || (!is_engine && is_commit()) {
            first.insert_str(0, "rev=");
        } else if is_engine && is_commit() {
            output::note(format_args!(
                "Using the engine {first}; for the revision of that name, write rev={first}"
            ));
        }
    }
    Word::read_all(&words).map_err(Error::input)
}

impl BuildFlags {
    pub(super) fn names_a_build(&self) -> bool {
        self.build.is_some() || self.bin.is_some()
    }

    /// For the engine of these words, which name a revision.
    pub(super) fn request(&self, words: Vec<Word>, section: Section) -> Request {
        let mut request = Request { kind: section.kind, engine: vec![words], ..Request::default() };
        let flags = &mut request.revisions;
        (flags.build, flags.bin) = (self.build.clone(), self.bin.clone());
        (flags.cache, flags.build_timeout) = (self.cache.clone(), self.build_timeout);
        request
    }

    /// A revision gets the settings that `runner.toml` has for `section`.
    pub(super) fn engine(
        &self,
        words: Vec<Word>,
        section: Section,
        checks_bench: bool,
        stop: &AtomicBool,
    ) -> Result<OneEngine, Error> {
        if revision_in(&words).is_none() {
            if self.names_a_build() {
                return Err(Error::input("--build and --bin are for a revision; give one, such as rev=main"));
            }
            return Ok(OneEngine {
                spec: EngineDraft::default().with(&words)?.finish()?,
                _builds: Vec::new(),
            });
        }
        let mut flags = self.request(words, section);
        flags.revisions.no_bench_check = !checks_bench;
        let merged = TypedRequest::read(flags, section, &output::note)?.merge(None)?;
        merged.taken.iter().for_each(output::note);
        OneEngine::build(&merged.request, stop)
    }
}

impl OneEngine {
    pub(super) fn build(request: &Request, stop: &AtomicBool) -> Result<Self, Error> {
        if request.has_range() {
            return Err(Error::input("this command takes one revision, and not a range"));
        }
        request.check_sides()?;
        let (mut engines, _builds) = build_engines(request, &session::host(stop))?;
        Ok(Self { spec: engines.remove(0), _builds })
    }
}

pub(super) fn working_tree() -> Vec<Word> {
    vec![Word::Revision(Revision::WORKING_TREE.into())]
}
