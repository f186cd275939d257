//! Turning the revisions that a command names into its engines.

use std::sync::atomic::{AtomicBool, Ordering};

use super::output;
use super::play_flags::PlayFlags;
use super::revision_flags::CandidateFlags;
use crate::base::{Error, Notice, os};
use crate::builds::{
    Build, Builder, Given, Origin, Recipe, Repository, Revision, RevisionFacts, check_benches,
};
use crate::model::{Signature, WorkerBuild};
use crate::run::{NewRun, Run};
use crate::service;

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
    pub(super) facts: Vec<RevisionFacts>,
    pub(super) warnings: Vec<Notice>,
    builds: Vec<Build>,
    /// One for each build, if the workers are to build too.
    for_workers: Vec<WorkerBuild>,
}

/// The flags that name exactly these commits again.
pub(super) fn pinned(facts: &[RevisionFacts]) -> Vec<(&'static str, String)> {
    let pin = |(flag, facts): (_, &RevisionFacts)| Some((flag, facts.commit.clone()?));
    ["--candidate", "--base"].into_iter().zip(facts).filter_map(pin).collect()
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
        let built = self.check(play, run.clone()).and_then(|()| self.build_each(play, stop));
        // Ctrl-C also ends git or cargo, whose failure is then no error.
        if stop.load(Ordering::Relaxed) {
            return Ok(None);
        }
        let Some(built) = built? else { return Ok(None) };
        for (place, build) in built.builds.iter().enumerate() {
            let mut engine = play.engines.built(&build.role, &build.binary, &build.tree)?;
            if let (Some(recipe), Some(program)) = (built.for_workers.get(place), engine.source.bundle()) {
                let outside = |_| {
                    Error::input(
                        "--build-on-workers needs dir= to lie inside the tree; give it from the root",
                    )
                };
                let dir = os::with_slashes(program.dir.strip_prefix(&build.tree).map_err(outside)?);
                engine.build = Some(WorkerBuild { dir, ..recipe.clone() });
            }
            run.settings.setup.engines.insert(place, engine);
        }
        Ok(Some(built))
    }

    /// Refuses now what would otherwise be refused after the builds.
    pub(super) fn check(&self, play: &PlayFlags, mut run: NewRun) -> Result<(), Error> {
        play.output.destination().check()?;

        for (place, role) in ROLES[..self.count()].iter().enumerate() {
            run.settings.setup.engines.insert(place, play.engines.stand_in(role)?);
        }
        Run::check_files(&run.completed_settings()?)
    }

    fn build_each(&self, play: &PlayFlags, stop: &AtomicBool) -> Result<Option<Built>, Error> {
        let cache = self.flags.cache.clone().unwrap_or_else(|| os::cache_folder().join("builds"));
        let cache = &std::path::absolute(cache).map_err(|cause| Error::input(format!("--cache: {cause}")))?;
        let (in_git, sent);
        let (origins, facts, recipes): (Vec<Origin<'_>>, _, _) = if let Some(folder) = &play.sent_revisions {
            sent = service::sent_revisions(folder)?;
            let recipes = sent.iter().map(|(_, facts)| facts.recipe()).collect::<Result<_, _>>()?;
            let (origins, facts) =
                sent.iter().map(|(file, facts)| (Origin::Archive(file), facts.clone())).unzip();
            (origins, facts, recipes)
        } else {
            let repository = Repository::current()?;
            let (revisions, facts, recipes) = self.find(&repository)?;
            in_git = (repository, revisions);
            (in_git.1.iter().map(|revision| Origin::Git(&in_git.0, revision)).collect(), facts, recipes)
        };

        let (mut builds, mut for_workers) = (Vec::new(), Vec::new());
        for ((role, origin), recipe) in ROLES.into_iter().zip(origins).zip(&recipes) {
            let builder = Builder { origin, recipe, cache, stop };
            let build = builder.build(role, &output::note);
            if let (Some(_), Some(folder)) = (&play.sent_revisions, play.output.destination().chosen()) {
                // The page shows what logs there are.
                let _ = std::fs::copy(builder.log()?, folder.join(service::build_log(role)));
            }
            let Some(build) = build? else { return Ok(None) };
            if play.build_on_workers {
                output::note(format_args!(
                    "Packing the {role}'s source for the workers, and running its bench"
                ));
                for_workers.push(WorkerBuild {
                    archive: builder.archive(&build)?,
                    command: recipe.command.clone(),
                    binary: os::with_slashes(&os::without_exe(
                        build.binary.strip_prefix(&build.tree).unwrap_or(&build.binary),
                    )),
                    dir: Default::default(),
                    signature: build.repeatable_bench(stop).map(Signature::Bench),
                });
            }
            builds.push(build);
        }
        let mut warnings = check_benches(&builds, &facts, stop, &output::note);
        let are_alike = matches!(&facts[..], [candidate, base] if candidate.commit.is_some() && candidate.tree == base.tree);
        warnings.extend(are_alike.then_some(Notice::SameRevisions));
        Ok(Some(Built { facts, warnings, builds, for_workers }))
    }

    pub(super) fn find(&self, repository: &Repository) -> Result<Found, Error> {
        let candidate = self.flags.candidate.as_deref().filter(|&name| name != WORKING_TREE);
        let names = [candidate.unwrap_or("HEAD")].into_iter().chain(self.base);
        let commits: Vec<String> = names.map(|name| repository.commit(name)).collect::<Result<_, _>>()?;
        let mut revisions: Vec<Revision> = commits.iter().cloned().map(Revision::Commit).collect();
        if candidate.is_none() && repository.may_have_changes()? {
            revisions[0] = Revision::WorkingTree;
        }
        let given = Given { command: self.flags.build.clone(), binary: self.flags.bin.clone() };
        let (recipes, mut facts) =
            (Recipe::for_each(repository, &revisions, &given, &output::note)?, Vec::new());
        for ((revision, commit), recipe) in revisions.iter().zip(&commits).zip(&recipes) {
            facts.push(RevisionFacts::new(
                revision.commit(),
                repository.tree(commit)?,
                repository.message(commit)?,
                recipe,
            ));
        }
        Ok((revisions, facts, recipes))
    }
}

/// One of each for each revision.
type Found = (Vec<Revision>, Vec<RevisionFacts>, Vec<Recipe>);
