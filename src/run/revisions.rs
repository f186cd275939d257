//! Turning the revisions that a request names into its engines.

use super::Host;
use super::request::{EngineDraft, Request};
use crate::base::{Error, Notice, os};
use crate::builds::{
    Build, Builder, Given, Origin, Recipe, Repository, Revision, RevisionFacts, check_benches,
};
use crate::engines::bundle::HashedFile;
use crate::model::{BenchCount, EngineSpec, WorkerBuild};

/// No branch or tag can have this name.
const WORKING_TREE: &str = ".";

#[derive(Default)]
pub(super) struct Built {
    pub(super) engines: Vec<EngineSpec>,
    pub(super) facts: Vec<RevisionFacts>,
    pub(super) warnings: Vec<Notice>,
    /// They stay in the cache for as long as these live.
    pub(super) builds: Vec<Build>,
}

/// In the folder of a service's run.
pub(crate) fn build_log(role: &str) -> String {
    format!("build-{role}.log")
}

pub(super) fn build(request: &Request, shared: &EngineDraft, host: &Host<'_>) -> Result<Built, Error> {
    let (flags, &Host { stop, tell, .. }) = (&request.revisions, host);
    let cache = flags.cache.clone().unwrap_or_else(|| os::cache_folder().join("builds"));
    let cache = &std::path::absolute(cache).map_err(|cause| Error::input(format!("--cache: {cause}")))?;
    let (in_git, archives): (_, Vec<HashedFile>);
    let (origins, facts, recipes): (Vec<Origin<'_>>, Vec<_>, _) = if flags.sent.is_empty() {
        let repository = Repository::current()?;
        let (revisions, facts, recipes) = find_revisions(request, &repository, tell)?;
        in_git = (repository, revisions);
        (in_git.1.iter().map(|revision| Origin::Git(&in_git.0, revision)).collect(), facts, recipes)
    } else {
        let read = flags.sent.iter().map(|(path, _)| HashedFile::read(path)).collect::<Result<_, _>>();
        archives = read.map_err(|cause| {
            Error::input(format!("cannot read the revisions: {cause}; submit them again"))
        })?;
        let facts: Vec<_> = flags.sent.iter().map(|(_, facts)| facts.clone()).collect();
        let recipes = facts.iter().map(RevisionFacts::recipe).collect::<Result<_, _>>()?;
        (archives.iter().map(Origin::Archive).collect(), facts, recipes)
    };

    let stopped = || Error::aborted("the build was stopped");
    let (mut builds, mut engines) = (Vec::new(), Vec::new());
    for ((role, origin), recipe) in flags.roles().iter().zip(origins).zip(&recipes) {
        let builder = Builder { origin, recipe, cache, stop };
        let build = builder.build(role, tell);
        if let Some(folder) = request.output.out.as_ref().filter(|_| !flags.sent.is_empty()) {
            // The page shows what logs there are.
            let _ = std::fs::copy(builder.log()?, folder.join(build_log(role)));
        }
        let build = build?.ok_or_else(stopped)?;
        let mut engine = shared.built(role, &build.binary, &build.tree)?;
        if request.run.build_on_workers {
            tell(format!("Packing the {role}'s source for the workers, and running its bench"));
            engine.build = Some(for_workers(&builder, &build, &engine)?);
        }
        engines.push(engine);
        builds.push(build);
    }
    let mut warnings = check_benches(&builds, &facts, stop, tell);
    if stop.load(std::sync::atomic::Ordering::Relaxed) {
        return Err(stopped());
    }
    let are_alike =
        matches!(&facts[..], [candidate, base] if candidate.commit.is_some() && candidate.tree == base.tree);
    warnings.extend(are_alike.then_some(Notice::SameRevisions));
    Ok(Built { engines, facts, warnings, builds })
}

fn for_workers(builder: &Builder<'_>, build: &Build, engine: &EngineSpec) -> Result<WorkerBuild, Error> {
    let dir =
        engine.source.bundle().and_then(|bundle| bundle.dir.strip_prefix(&build.tree).ok()).ok_or_else(
            || Error::input("--build-on-workers needs dir= to lie inside the tree; give it from the root"),
        )?;
    let binary = build.binary.strip_prefix(&build.tree).unwrap_or(&build.binary);
    Ok(WorkerBuild {
        archive: builder.archive(build)?,
        command: builder.recipe.command.clone(),
        binary: os::with_slashes(&os::without_exe(binary)),
        dir: os::with_slashes(dir),
        bench: BenchCount { nodes: build.repeatable_bench(builder.stop) },
    })
}

/// One of each for each revision.
type Found = (Vec<Revision>, Vec<RevisionFacts>, Vec<Recipe>);

pub(crate) fn find_revisions(
    request: &Request,
    repository: &Repository,
    tell: &dyn Fn(String),
) -> Result<Found, Error> {
    let flags = &request.revisions;
    let candidate = flags.candidate.as_deref().filter(|&name| name != WORKING_TREE);
    let names = [candidate.unwrap_or("HEAD")].into_iter().chain(flags.base.as_deref());
    let commits: Vec<String> = names.map(|name| repository.commit(name)).collect::<Result<_, _>>()?;
    let mut revisions: Vec<Revision> = commits.iter().cloned().map(Revision::Commit).collect();
    if candidate.is_none() && repository.may_have_changes()? {
        revisions[0] = Revision::WorkingTree;
    }
    let given = Given { command: flags.build.clone(), binary: flags.bin.clone() };
    let (recipes, mut facts) = (Recipe::for_each(repository, &revisions, &given, tell)?, Vec::new());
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
