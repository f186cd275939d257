//! Turning the revisions that a request names into its engines.

mod bisection;
mod find;
mod stored;

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

pub(super) use bisection::merge_alike;
use find::FoundRevision;
pub(crate) use find::find_revisions;
pub(super) use stored::{check_unchanged, patch_of, unusable};

use super::Host;
use super::request::{Kind, NamedRevision, Request, revision_in};
use crate::base::{Error, Notice, Seconds, os};
use crate::builds::{
    Build, Builder, Origin, Recipe, Repository, RevisionFacts, check_benches, names_network, networks_in,
    patch_beside,
};
use crate::engines::bundle::{Bundle, HashedFile};
use crate::model::{BenchCount, BuildRecord, BuildSource, EngineSpec, RevisionRecord, Settings, WorkerBuild};
use crate::workers::vet;

/// The revisions of a request, before any is built.
#[derive(Default)]
pub(super) struct Sources {
    pub(super) facts: Vec<RevisionFacts>,
    /// Without this, they are the archives that a service was sent.
    in_git: Option<(Repository, Vec<FoundRevision>)>,
}

#[derive(Default)]
pub(super) struct Built {
    pub(super) revisions: Vec<BuiltRevision>,
    pub(super) warnings: Vec<Notice>,
}

pub(super) struct BuiltRevision {
    /// Among the sources.
    pub(super) source: usize,
    /// Among the run's engines, once those are in order.
    pub(super) place: usize,
    pub(super) record: RevisionRecord,
    pub(super) is_in_history: bool,
    pub(super) patch: Option<HashedFile>,
    /// The build stays in the cache for as long as this lives.
    pub(super) build: Build,
}

impl Built {
    pub(super) fn trees(&self) -> Vec<&Path> {
        self.revisions.iter().map(|revision| &*revision.build.tree).collect()
    }

    pub(super) fn into_builds(self) -> Vec<Build> {
        self.revisions.into_iter().map(|revision| revision.build).collect()
    }
}

pub(super) fn build_cache(given: Option<&Path>) -> Result<PathBuf, Error> {
    let cache = given.map_or_else(|| os::cache_folder().join("builds"), Into::into);
    std::path::absolute(cache).map_err(|cause| Error::input(format!("--cache: {cause}")))
}

pub(super) fn stopped() -> Error {
    Error::aborted("the build was stopped")
}

impl Sources {
    pub(super) fn of(request: &Request) -> Result<Self, Error> {
        if !request.builds_revisions() || !request.revisions.sent.is_empty() {
            return Self::sent(request);
        }
        let repository = Repository::current()?;
        if let Some(earlier) = &request.follows {
            let (found, facts) = stored::revisions_of_run(earlier, request, &repository)?;
            return Ok(Self { facts, in_git: Some((repository, found)) });
        }
        let found = find_revisions(request, &repository, true)?;
        let facts = found.iter().map(|found| found.facts(&repository)).collect::<Result<_, _>>()?;
        Ok(Self { facts, in_git: Some((repository, found)) })
    }

    pub(super) fn sent(request: &Request) -> Result<Self, Error> {
        let facts = request.revisions.sent.iter().map(|(_, facts)| facts.clone()).collect();
        let (sources, names) = (Self { facts, in_git: None }, request.named_revisions());
        let mut places: Vec<_> = (0..sources.facts.len()).map(|source| sources.named(source)).collect();
        places
            .dedup_by(|one, other| one == other && names.get(*one).and_then(NamedRevision::range).is_some());
        if places.into_iter().eq(0..names.len()) {
            Ok(sources)
        } else {
            Err(Error::input(
                "the revisions that were sent are not those that the command names; use `runner submit`",
            ))
        }
    }

    /// The place of its name among the request's.
    fn named(&self, source: usize) -> usize {
        self.facts[source].named.unwrap_or(source)
    }

    fn commit(&self, source: usize) -> &str {
        self.facts[source].commit.as_ref().unwrap_or(&self.facts[source].head)
    }

    /// The request's engines, with a stand-in for each that is still to be built. With no sources, each name has one.
    pub(super) fn stand_ins(&self, request: &Request) -> Result<Vec<EngineSpec>, Error> {
        let (names, mut engines) = (request.named_revisions(), Vec::new());
        for source in 0..self.facts.len().max(names.len()) {
            let (named, typed, commit) = match self.facts.get(source) {
                Some(facts) => (&names[self.named(source)], &facts.name, &facts.head),
                None => (&names[source], &names[source].name, &names[source].name),
            };
            engines.push((named.engine, named.draft()?.stand_in(&named.engine_name(typed, commit))?));
        }
        among_given(request, engines).map(|(engines, _)| engines)
    }

    /// Returns all the request's engines. A commit of a range is left out if it does not build or start, or has a wrong bench.
    pub(super) fn build(
        &self,
        request: &Request,
        host: &Host<'_>,
    ) -> Result<(Vec<EngineSpec>, Built), Error> {
        let (names, count, mut built) = (request.named_revisions(), self.facts.len(), Built::default());
        let (mut made, mut order) = (Vec::new(), Vec::from_iter(0..count));
        // A bisection needs both its ends, so those come first.
        let is_needed = |source: usize| {
            names[self.named(source)].range().is_none()
                || (request.kind == Kind::Bisect && source == count - 1)
        };
        order.sort_by_key(|&source| !is_needed(source));
        for (done, source) in order.into_iter().enumerate() {
            let progress =
                if request.has_range() { format!("[{}/{count}] ", done + 1) } else { String::new() };
            let tell = &|line| (host.tell)(format!("{progress}{line}"));
            let one = self.build_one(source, &names[self.named(source)], request, &Host { tell, ..*host });
            match one.and_then(|one| {
                if is_needed(source) { Ok(one) } else { try_start(&one.0, request).map(|()| one) }
            }) {
                Ok(one) => made.push(one),
                Err(error) if is_needed(source) || host.stop.load(Ordering::Relaxed) => return Err(error),
                Err(error) => built.warnings.push(self.pass_over(source, &error.to_string(), host)),
            }
        }
        made.sort_by_key(|(_, revision, _)| revision.source);
        if !request.revisions.no_bench_check {
            let benches = made.iter().map(|(_, BuiltRevision { source, build, .. }, has_own_network)| {
                (build, Some(&self.facts[*source]).filter(|_| *has_own_network))
            });
            let (counts, warnings) = check_benches(&Vec::from_iter(benches), host.stop, host.tell);
            built.warnings.extend(warnings);
            let mut wrong = Vec::new();
            for (mut one, count) in std::mem::take(&mut made).into_iter().zip(counts) {
                match count {
                    Ok(nodes) => {
                        one.1.record.bench = nodes;
                        made.push(one);
                    }
                    Err(problem) if is_needed(one.1.source) => wrong.push(problem),
                    Err(problem) => built.warnings.push(self.pass_over(one.1.source, &problem, host)),
                }
            }
            if !wrong.is_empty() {
                return Err(Error::aborted(format!(
                    "{}\nCheck the build command, and that the engine finds its network: files that git ignores are not \
                     copied. If the message is wrong, give --no-bench-check",
                    wrong.join(", and ")
                )));
            }
        }
        let is_played =
            |place: &usize| made.iter().any(|(_, revision, _)| self.named(revision.source) == *place);
        if let Some(place) = (0..names.len()).find(|place| !is_played(place)) {
            return Err(Error::aborted(format!("no commit of {} builds and plays", names[place].name)));
        }
        if host.stop.load(Ordering::Relaxed) {
            return Err(stopped());
        }
        let are_alike = names.iter().all(|named| named.role.is_some())
            && matches!(&self.facts[..], [candidate, base] if candidate.commit.is_some() && base.commit.is_some() && candidate.tree == base.tree);
        built.warnings.extend(are_alike.then_some(Notice::SameRevisions));

        let mut engines = Vec::new();
        for (engine, revision, _) in made {
            engines.push((names[self.named(revision.source)].engine, engine));
            built.revisions.push(revision);
        }
        let (engines, places) = among_given(request, engines)?;
        built.revisions.iter_mut().zip(places).for_each(|(revision, place)| revision.place = place);
        Ok((engines, built))
    }

    fn pass_over(&self, source: usize, problem: &str, host: &Host<'_>) -> Notice {
        (host.tell)(format!("Passing over a commit: {problem}"));
        let (commit, problem) =
            (self.commit(source).into(), problem.lines().next().unwrap_or_default().into());
        Notice::CommitPassedOver { commit, problem }
    }

    /// Also returns whether it has its own network, and so the bench that its commit gives.
    fn build_one(
        &self,
        source: usize,
        named: &NamedRevision<'_>,
        request: &Request,
        &Host { stop, tell, .. }: &Host<'_>,
    ) -> Result<(EngineSpec, BuiltRevision, bool), Error> {
        let (flags, facts, out) = (&request.revisions, &self.facts[source], request.output.out.as_deref());
        let (archive, sent_recipe);
        let (origin, recipe, from, given_patch) = match &self.in_git {
            Some((repository, found)) => {
                let FoundRevision { revision, patch, recipe, .. } = &found[source];
                let origin = match patch {
                    Some(patch) => Origin::Patched(repository, &facts.head, patch),
                    None => Origin::Git(repository, revision),
                };
                let patch = patch.as_ref().map(|patch| patch.path.clone());
                (origin, recipe, BuildSource::Repository(repository.root.clone()), patch)
            }
            None => {
                let path = &flags.sent[source].0;
                archive = HashedFile::read(path).map_err(|cause| {
                    Error::input(format!("cannot read the revisions: {cause}; submit them again"))
                })?;
                sent_recipe = facts.recipe()?;
                let in_folder = out.and_then(|out| path.strip_prefix(out).ok()).unwrap_or(path);
                (
                    Origin::Archive(&archive),
                    &sent_recipe,
                    BuildSource::Archive(in_folder.into()),
                    Some(patch_beside(path)),
                )
            }
        };
        let name = named.engine_name(&facts.name, &facts.head);
        let role = named.role.map_or_else(|| format!("engine {name}"), Into::into);
        let log = format!("build-{}.log", named.role.map_or_else(|| (source + 1).to_string(), Into::into));
        let builder = Builder {
            origin,
            recipe,
            cache: &build_cache(flags.cache.as_deref())?,
            stop,
            time_limit: flags.build_timeout.map(Seconds::get),
            is_for_workers: request.run.build_on_workers || request.run.prepare,
            log_copy: out.filter(|_| self.in_git.is_none()).map(|out| out.join(log)),
        };
        let mut build = builder.build(&role, tell)?.ok_or_else(stopped)?;
        let mut engine = named.draft()?.built(&name, &build.binary, &build.tree)?;
        if let Some(packed) = build.packed.take() {
            tell(format!("Running the {role}'s bench, which a build on another machine must repeat"));
            engine.build = Some(for_workers(packed, &build, &engine, &builder)?);
        }
        discard_if_written(&engine, &build);
        let has_own_network = !has_replaced_network(flags.build.as_deref(), recipe, &engine, &build);
        if !has_own_network && !flags.no_bench_check {
            tell(format!("Not checking the {role}'s bench, since its network is replaced"));
        }

        let patch = given_patch.unwrap_or_else(|| build.patch());
        let is_unchanged = facts.commit.is_some() || patch.metadata().is_ok_and(|file| file.len() == 0);
        let patch = HashedFile::read(&patch).ok().filter(|_| !is_unchanged);
        let record = RevisionRecord {
            engine: name,
            name: facts.name.clone(),
            commit: self.commit(source).into(),
            branch: facts.branch.clone(),
            subject: facts.subject(),
            uncommitted: !is_unchanged,
            build: Some(BuildRecord {
                source: from,
                patch_sha256: patch.as_ref().map(|patch| patch.sha256.clone()),
                command: recipe.command.clone(),
                variables: recipe.settings(),
                time_limit: flags.build_timeout,
                tree: build.tree.clone(),
                binary: path_in_tree(&build),
            }),
            ..RevisionRecord::default()
        };
        let is_in_history = named.range().is_some() || request.kind == Kind::Bisect;
        Ok((
            engine,
            BuiltRevision { source, place: source, record, is_in_history, patch, build },
            has_own_network,
        ))
    }
}

fn try_start(engine: &EngineSpec, request: &Request) -> Result<(), Error> {
    let mut setup = Settings::new(vec![engine.clone()]).setup;
    setup.startup_timeout = request.limits.startup_timeout.unwrap_or(setup.startup_timeout);
    vet(&setup, false).map(drop)
}

/// Each built engine comes with the place of its `--engine`. Also returns where each has gone.
fn among_given(
    request: &Request,
    built: Vec<(Option<usize>, EngineSpec)>,
) -> Result<(Vec<EngineSpec>, Vec<usize>), Error> {
    let places =
        (0..).filter(|&place| request.engine.get(place).is_none_or(|words| revision_in(words).is_none()));
    let given = places.zip(request.given_engines(&request.shared_draft()?)?);
    let mut all: Vec<_> = built.into_iter().map(|(place, engine)| (place, true, engine)).collect();
    all.extend(given.map(|(place, engine)| (Some(place), false, engine)));
    all.sort_by_key(|&(place, ..)| place);
    let built = (0..all.len()).filter(|&place| all[place].1).collect();
    Ok((all.into_iter().map(|(.., engine)| engine).collect(), built))
}

/// What it learns in this run must not reach the next.
pub(super) fn discard_if_written(engine: &EngineSpec, build: &Build) {
    let writes_in_tree =
        |program: &Bundle| program.writes.iter().any(|path| program.dir.join(path).starts_with(&build.tree));
    if engine.source.bundle().is_some_and(writes_in_tree) {
        build.discard();
    }
}

/// Of the engine, in a form that every system takes.
fn path_in_tree(build: &Build) -> PathBuf {
    os::with_slashes(&os::without_exe(build.binary.strip_prefix(&build.tree).unwrap_or(&build.binary)))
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
    Ok(WorkerBuild {
        archive,
        command: recipe.command,
        variables: recipe.variables,
        time_limit: builder.time_limit.map(Into::into),
        binary: path_in_tree(build),
        dir: os::with_slashes(dir),
        bench: BenchCount { nodes: build.repeatable_bench(builder.stop) },
    })
}
