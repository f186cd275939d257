//! Turning the revisions that a command names into its engines.

use std::sync::atomic::{AtomicBool, Ordering};

use super::output;
use super::play_flags::PlayFlags;
use super::revision_flags::CandidateFlags;
use crate::base::{Error, Notice, os};
use crate::engines::builds::{Build, Builder, Given, Origin, Recipe, Repository, Revision, check_benches};
use crate::model::{Signature, WorkerBuild};
use crate::run::{NewRun, Run};

const ROLES: [&str; 2] = ["candidate", "base"];
/// No branch or tag can have this name.
const WORKING_TREE: &str = ".";

/// A candidate to build, and perhaps a base.
pub(super) struct Revisions<'a> {
    pub(super) flags: &'a CandidateFlags,
    pub(super) base: Option<&'a str>,
}

/// Keep this until the run ends: it keeps the builds in the cache.
pub(super) struct Built {
    /// What each commit holds. `HEAD` stands for the working tree.
    pub(super) trees: Vec<String>,
    pub(super) warnings: Vec<Notice>,
    builds: Vec<Build>,
    /// One for each build, if the workers are to build too.
    for_workers: Vec<WorkerBuild>,
}

impl Built {
    /// The flags that name exactly these commits again.
    pub(super) fn pinned(&self) -> Vec<(&'static str, String)> {
        let pin = |(flag, build): (_, &Build)| Some((flag, build.commit.clone()?));
        ["--candidate", "--base"].into_iter().zip(&self.builds).filter_map(pin).collect()
    }
}

impl Revisions<'_> {
    fn count(&self) -> usize {
        1 + usize::from(self.base.is_some())
    }

    /// Builds them, and puts them before the engines of `run`. `None` if it was told to stop.
    pub(super) fn build(
        &self,
        play: &PlayFlags,
        run: &mut NewRun,
        stop: &AtomicBool,
    ) -> Result<Option<Built>, Error> {
        let built = self.check(play, run.clone()).and_then(|()| self.build_each(play.build_on_workers, stop));
        // Ctrl-C also ends git or cargo, whose failure is then no error.
        if stop.load(Ordering::Relaxed) {
            return Ok(None);
        }
        let Some(built) = built? else { return Ok(None) };
        for (place, build) in built.builds.iter().enumerate() {
            let mut engine = play.engines.built(&build.role, &build.binary, &build.tree)?;
            if let (Some(recipe), Some(program)) = (built.for_workers.get(place), engine.source.program()) {
                let outside = |_| {
                    Error::input(
                        "--build-on-workers needs dir= to lie inside the tree; give it from the root",
                    )
                };
                let dir = program.dir.strip_prefix(&build.tree).map_err(outside)?.to_owned();
                engine.build = Some(WorkerBuild { dir, ..recipe.clone() });
            }
            run.settings.setup.engines.insert(place, engine);
        }
        Ok(Some(built))
    }

    /// Refuses now what would otherwise be refused after the builds.
    fn check(&self, play: &PlayFlags, mut run: NewRun) -> Result<(), Error> {
        play.output.destination().check()?;

        for (place, role) in ROLES[..self.count()].iter().enumerate() {
            run.settings.setup.engines.insert(place, play.engines.stand_in(role)?);
        }
        Run::check_files(&run.completed_settings()?)
    }

    fn build_each(&self, is_for_workers: bool, stop: &AtomicBool) -> Result<Option<Built>, Error> {
        let CandidateFlags { build, bin, cache, .. } = self.flags;
        let cache = cache.clone().unwrap_or_else(|| os::cache_folder().join("builds"));
        let cache = &std::path::absolute(cache).map_err(|cause| Error::input(format!("--cache: {cause}")))?;
        let repository = &Repository::current()?;
        let (revisions, trees) = self.find(repository)?;
        let given = Given { command: build.clone(), binary: bin.clone() };
        let recipes = Recipe::for_each(repository, &revisions, &given, &output::note)?;

        let (mut builds, mut for_workers) = (Vec::new(), Vec::new());
        for ((role, revision), recipe) in ROLES.into_iter().zip(&revisions).zip(&recipes) {
            let builder = Builder { origin: Origin::Git(repository, revision), recipe, cache, stop };
            let Some(build) = builder.build(role, &output::note)? else { return Ok(None) };
            if is_for_workers {
                output::note(format_args!(
                    "Packing the {role}'s source for the workers, and running its bench"
                ));
                for_workers.push(WorkerBuild {
                    archive: builder.archive(&build)?,
                    command: recipe.command.clone(),
                    binary: build.binary.strip_prefix(&build.tree).unwrap_or(&build.binary).to_owned(),
                    dir: Default::default(),
                    signature: build.repeatable_bench(stop).map(Signature::Bench),
                });
            }
            builds.push(build);
        }
        let mut warnings = check_benches(repository, &builds, stop, &output::note)?;
        let are_alike = revisions[0].commit().is_some() && trees.get(1) == trees.first();
        warnings.extend(are_alike.then_some(Notice::SameRevisions));
        Ok(Some(Built { trees, warnings, builds, for_workers }))
    }

    /// The revisions, and the tree of each.
    fn find(&self, repository: &Repository) -> Result<(Vec<Revision>, Vec<String>), Error> {
        let candidate = self.flags.candidate.as_deref().filter(|&name| name != WORKING_TREE);
        let (mut revisions, mut trees) = (Vec::new(), Vec::new());
        for name in [candidate.unwrap_or("HEAD")].into_iter().chain(self.base) {
            let commit = repository.commit(name)?;
            trees.push(repository.tree(&commit)?);
            revisions.push(Revision::Commit(commit));
        }
        if candidate.is_none() && repository.may_have_changes()? {
            revisions[0] = Revision::WorkingTree;
        }
        Ok((revisions, trees))
    }
}
