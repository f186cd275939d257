//! Turning the revisions that a request names into its engines.

use std::path::Path;
use std::sync::atomic::Ordering;

use super::Host;
use super::request::{EngineDraft, Request};
use crate::base::{Error, Notice, Seconds, os};
use crate::builds::{
    Build, Builder, Given, Origin, Recipe, Repository, Revision, RevisionFacts, check_benches,
    locate_networks, names_network, networks_in,
};
use crate::engines::bundle::{Bundle, HashedFile};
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

impl Built {
    pub(super) fn trees(&self) -> Vec<&Path> {
        self.builds.iter().map(|build| &*build.tree).collect()
    }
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
        let (revisions, mut recipes) = find_revisions(request, &repository, tell)?;
        locate_networks(&repository, &revisions, &mut recipes)?;
        let describe = |(revision, recipe)| RevisionFacts::new(&repository, revision, recipe);
        let facts = revisions.iter().zip(&recipes).map(describe).collect::<Result<_, _>>()?;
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
        let builder = Builder {
            origin,
            recipe,
            cache,
            stop,
            time_limit: flags.build_timeout.map(Seconds::get),
            is_for_workers: request.run.build_on_workers || request.run.prepare,
            log_copy: request
                .output
                .out
                .as_ref()
                .filter(|_| !flags.sent.is_empty())
                .map(|out| out.join(build_log(role))),
        };
        let mut build = builder.build(role, tell)?.ok_or_else(stopped)?;
        let mut engine = shared.built(role, &build.binary, &build.tree)?;
        if let Some(packed) = build.packed.take() {
            tell(format!("Running the {role}'s bench, which a build on another machine must repeat"));
            engine.build = Some(for_workers(packed, &build, &engine, &builder)?);
        }
        // What it learns in this run must not reach the next.
        let writes_in_tree = |program: &Bundle| {
            program.writes.iter().any(|path| program.dir.join(path).starts_with(&build.tree))
        };
        if engine.source.bundle().is_some_and(writes_in_tree) {
            build.discard();
        }
        engines.push(engine);
        builds.push(build);
    }
    let mut checked = Vec::new();
    for (place, build) in builds.iter().enumerate().filter(|_| !flags.no_bench_check) {
        if has_replaced_network(flags.build.as_deref(), &recipes[place], &engines[place], build) {
            tell(format!("Not checking the {}'s bench, since its network is replaced", build.role));
        } else {
            checked.push((build, &facts[place]));
        }
    }
    let mut warnings = check_benches(&checked, stop, tell)?;
    if stop.load(Ordering::Relaxed) {
        return Err(stopped());
    }
    let are_alike =
        matches!(&facts[..], [candidate, base] if candidate.commit.is_some() && candidate.tree == base.tree);
    warnings.extend(are_alike.then_some(Notice::SameRevisions));
    Ok(Built { engines, facts, warnings, builds })
}

/// Whether the user gives this side a network in place of its own, whose bench its commit cannot know.
fn has_replaced_network(command: Option<&str>, recipe: &Recipe, engine: &EngineSpec, build: &Build) -> bool {
    let options = engine
        .options
        .iter()
        .filter(|(name, value)| names_network(name, value))
        .map(|(_, path)| path.clone());
    let folders =
        [Some(&*build.tree), build.binary.parent(), engine.source.bundle().map(|program| &*program.dir)];
    // One that git ignores is not in the tree, and so replaces nothing.
    let is_there = |path: String| {
        let is_full = path.starts_with(['~', '$', '%', '{']) || Path::new(&path).has_root();
        is_full || folders.iter().flatten().any(|folder| folder.join(&path).is_file())
    };
    recipe.networks().into_iter().chain(networks_in(command.unwrap_or_default())).chain(options).any(is_there)
}

fn for_workers(
    (archive, recipe): (HashedFile, Recipe),
    build: &Build,
    engine: &EngineSpec,
    builder: &Builder<'_>,
) -> Result<WorkerBuild, Error> {
    let dir =
        engine.source.bundle().and_then(|bundle| bundle.dir.strip_prefix(&build.tree).ok()).ok_or_else(
            || {
                Error::input(
                    "a build on another machine needs dir= to lie inside the tree; give it from the root",
                )
            },
        )?;
    let binary = build.binary.strip_prefix(&build.tree).unwrap_or(&build.binary);
    Ok(WorkerBuild {
        archive,
        command: recipe.command,
        variables: recipe.variables,
        time_limit: builder.time_limit.map(Into::into),
        binary: os::with_slashes(&os::without_exe(binary)),
        dir: os::with_slashes(dir),
        bench: BenchCount { nodes: build.repeatable_bench(builder.stop) },
    })
}

/// The candidate first.
pub(crate) fn find_revisions(
    request: &Request,
    repository: &Repository,
    tell: &dyn Fn(String),
) -> Result<(Vec<Revision>, Vec<Recipe>), Error> {
    let flags = &request.revisions;
    let candidate = flags.candidate.as_deref().filter(|&name| name != WORKING_TREE);
    let names = [candidate.unwrap_or("HEAD")].into_iter().chain(flags.base.as_deref());
    let mut revisions: Vec<_> =
        names.map(|name| repository.commit(name).map(Revision::Commit)).collect::<Result<_, _>>()?;
    if candidate.is_none() && repository.may_have_changes()? {
        revisions[0] = Revision::WorkingTree;
    }
    let given = Given { command: flags.build.clone(), binary: flags.bin.clone() };
    Recipe::for_each(repository, &revisions, &given, tell).map(|recipes| (revisions, recipes))
}
