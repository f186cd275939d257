//! The flags that name revisions of an engine to build and play.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{EngineDraft, Kind, Request, Word};
use crate::base::{Error, Seconds};
use crate::builds::{Revision, RevisionFacts};
use crate::model::short_hash;

/// In one run.
pub(crate) const MOST_REVISIONS: usize = 256;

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

#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
#[command(next_help_heading = "Bisection")]
pub(crate) struct BisectFlags {
    /// A revision from before the loss
    #[arg(long, value_name = "REV")]
    pub(crate) good: Option<String>,
    /// A later one that is weaker [default: HEAD]
    #[arg(long, value_name = "REV")]
    pub(crate) bad: Option<String>,
}

/// A name for one revision or for a range of them, and the words of the engines that it stands for.
pub(crate) struct NamedRevision<'a> {
    pub(crate) name: String,
    /// `candidate` or `base`.
    pub(crate) role: Option<&'static str>,
    /// The place of its `--engine`, if it has one.
    pub(crate) engine: Option<usize>,
    /// The words of `--each` come first.
    words: [&'a [Word]; 2],
}

impl NamedRevision<'_> {
    /// The range's two ends, as git reads them.
    pub(crate) fn range(&self) -> Option<[&str; 2]> {
        let ends: [&str; 2] = self.name.split_once("..").filter(|_| self.role.is_none())?.into();
        Some(ends.map(|end| if end.is_empty() { "HEAD" } else { end }))
    }

    pub(crate) fn network(&self) -> Option<&str> {
        let mut words = self.words.into_iter().flatten().rev();
        words.find_map(|word| if let Word::Network(path) = word { Some(&**path) } else { None })
    }

    pub(crate) fn draft(&self) -> Result<EngineDraft, Error> {
        EngineDraft::default().with(self.words[0])?.with(self.words[1])
    }

    /// Of the engine that is built from this one of its revisions.
    pub(crate) fn engine_name(&self, typed: &str, commit: &str) -> String {
        let is_hash = typed.len() >= 40 && typed.bytes().all(|digit| digit.is_ascii_hexdigit());
        let given = self.words[1]
            .iter()
            .rev()
            .find_map(|word| if let Word::Name(name) = word { Some(name) } else { None });
        match (self.role, given, self.range()) {
            (Some(role), ..) => role.into(),
            (None, Some(name), Some(_)) => format!("{name}-{commit:.8}"),
            (None, None, Some(_)) => short_hash(commit),
            (None, Some(name), None) => name.clone(),
            (None, None, None) if typed == Revision::WORKING_TREE => "working-tree".into(),
            (None, None, None) if is_hash || self.engine.is_none() => short_hash(commit),
            (None, None, None) => typed.into(),
        }
    }
}

/// The revision that the words of an engine name, if they name one.
pub(crate) fn revision_in(words: &[Word]) -> Option<&String> {
    words.iter().find_map(|word| if let Word::Revision(name) = word { Some(name) } else { None })
}

impl Request {
    /// The sides that are to be built. `--build` or `--bin` alone stands for a candidate, unless revisions are
    /// named in another way.
    fn roles(&self) -> &'static [&'static str] {
        let RevisionFlags { base, candidate, build, bin, .. } = &self.revisions;
        let has_others =
            self.kind == Kind::Bisect || self.engine.iter().any(|words| revision_in(words).is_some());
        if base.is_some() {
            &["candidate", "base"]
        } else if candidate.is_some() || (!has_others && (build.is_some() || bin.is_some())) {
            &["candidate"]
        } else {
            &[]
        }
    }

    /// In the order in which they play.
    pub(crate) fn named_revisions(&self) -> Vec<NamedRevision<'_>> {
        let named = |name: &str, role, engine: Option<usize>| NamedRevision {
            name: name.into(),
            role,
            engine,
            words: [&self.each, engine.map_or(&[], |place| &self.engine[place])],
        };
        if let Some(good) = &self.bisect.good {
            let later = format!("{good}..{}", self.bisect.bad.as_deref().unwrap_or("HEAD"));
            return vec![named(good, None, None), named(&later, None, None)];
        }
        let names = [&self.revisions.candidate, &self.revisions.base]
            .map(|name| name.as_deref().unwrap_or(Revision::WORKING_TREE));
        let roles = self.roles().iter().zip(names).map(|(&role, name)| named(name, Some(role), None));
        let engines = self.engine.iter().enumerate();
        roles
            .chain(engines.filter_map(|(place, words)| Some(named(revision_in(words)?, None, Some(place)))))
            .collect()
    }

    pub(crate) fn builds_revisions(&self) -> bool {
        !self.named_revisions().is_empty()
    }

    pub(crate) fn has_range(&self) -> bool {
        self.named_revisions().iter().any(|named| named.range().is_some())
    }

    /// Names the revisions by their commits, so that the names mean the same later. With a range, only the
    /// candidate and the base are.
    pub(crate) fn pin(&mut self, mut commits: impl Iterator<Item = Option<String>>) {
        let has_range = self.has_range();
        let (roles, flags) = (self.roles(), &mut self.revisions);
        for name in [&mut flags.candidate, &mut flags.base].into_iter().take(roles.len()) {
            *name = commits.next().flatten().or(name.take());
        }
        for word in self.engine.iter_mut().flatten().filter(|_| !has_range) {
            if let Word::Revision(name) = word {
                *name = commits.next().flatten().unwrap_or_else(|| name.clone());
            }
        }
    }

    fn check_revision_words(&self) -> Result<(), Error> {
        let count = |words: &[Word], key: &str| words.iter().filter(|word| word.key() == key).count();
        let is_built = |words: &&Vec<Word>| revision_in(words).is_some();
        let (built, given): (Vec<_>, Vec<_>) = self.engine.iter().partition(is_built);
        Err(Error::input(if revision_in(&self.each).is_some() {
            "rev= names one engine; give it with --engine"
        } else if built.iter().any(|words| count(words, "cmd") > 1) {
            "an --engine with rev= is that revision; give --engine once for each engine"
        } else if given.iter().any(|words| count(words, "network") > 0)
            || (count(&self.each, "network") > 0 && !self.builds_revisions())
        {
            "network= is built into a revision; give a program its network in an option, such as option.EvalFile=PATH"
        } else if self.revisions.base.iter().chain(&self.revisions.candidate).any(|name| name.contains(".."))
        {
            "--base and --candidate take one revision each; for a range, give `runner tournament --engine rev=A..B`"
        } else {
            return Ok(());
        }))
    }

    /// Refuses revisions that this kind of run cannot play, alone or beside its other engines.
    pub(crate) fn check_sides(&self) -> Result<(), Error> {
        self.check_revision_words()?;
        let (built, given) = (self.roles().len(), self.linked.as_ref().map_or(self.engine.len(), Vec::len));
        Err(Error::input(match (self.kind, built, given) {
            (Kind::Bisect, ..) if self.bisect.good.is_none() => {
                "give a revision from before the loss, as in `runner bisect --good v2.0 --bad main`"
            }
            (Kind::Bisect, 1.., _) | (Kind::Bisect, _, 1..) => {
                "a bisection plays the commits from --good to --bad; give their settings with --each"
            }
            (Kind::Match | Kind::Gate, 1.., 1..) => {
                "give either --base REV, or --engine twice; `--engine rev=REV` plays a revision against another engine"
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
            _ if !self.builds_revisions() => {
                "--build-on-workers needs a revision to build; give --base or --candidate"
            }
            _ => return Ok(()),
        }))
    }
}
