//! Playing a stored run again, in a new folder. It takes the settings as they were resolved, and builds its revisions anew.

use std::path::{Path, PathBuf, absolute};

use super::record::{self, Patches};
use super::resolve::Resolved;
use super::revisions::{build_cache, discard_if_written, patch_of, stopped, unusable};
use super::{Host, Run, shards};
use crate::base::{Error, Seconds};
use crate::builds::{Build, Builder, Origin, Recipe, Repository, Revision};
use crate::engines::bundle::HashedFile;
use crate::model::{
    BuildRecord, BuildSource, ClusterSettings, EngineSpec, RevisionRecord, RunRecord, Settings, Status,
    Summary,
};
use crate::output::{Destination, Manifest};

/// What may differ from the first time, since it changes no game.
#[derive(clap::Args)]
pub(crate) struct Repeat {
    /// The run's folder
    #[arg(value_name = "DIR")]
    pub(crate) folder: PathBuf,
    /// The new run's folder [default: a new one under results/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// What this run is for [default: the first one's note]
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    /// Games at once [default: as the first time]
    #[arg(long, value_name = "N")]
    concurrency: Option<usize>,
    /// Play on the workers of this NATS server
    #[arg(long, value_name = "URL")]
    cluster: Option<String>,
    /// Where builds are kept [default: chess-runner/builds in the user's cache folder]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
}

impl Repeat {
    /// `earlier` is the summary of the stored run, if it has one.
    pub(crate) fn open(&self, earlier: Option<&Summary>, host: &Host<'_>) -> Result<Run, Error> {
        let destination = self.out.clone().map_or(Destination::Fresh, Destination::Chosen);
        destination.check()?;
        let Manifest { mut settings, book_sha256, .. } = Manifest::of_folder(&self.folder)?;
        let folder = absolute(&self.folder)
            .map_err(|cause| Error::input(format!("{}: {cause}", self.folder.display())))?;
        if settings.shards.take().is_some() {
            shards::find_book(&mut settings, &folder)?;
        }
        settings.cluster = self.cluster.as_ref().map(|address| ClusterSettings::new(address));
        settings.concurrency = self.concurrency.or(settings.concurrency);
        settings.setup.engines.iter_mut().for_each(|engine| engine.build = None);
        earlier.iter().for_each(|earlier| end_as(earlier, &mut settings));
        settings.validate()?;

        let old = std::mem::take(&mut settings.record);
        let RunRecord { started, machine, .. } = record::begun_here();
        let (note, repeats) = (self.note.clone().or(old.note), Some(self.folder.display().to_string()));
        settings.record = RunRecord { started, machine, note, repeats, repeat: None, ..old };
        let (mut builds, mut patches) = (Vec::new(), Patches::default());
        for revision in &mut settings.record.revisions {
            let Some(mut stored) = revision.build.take() else { continue };
            let patch = patch_of(revision, &stored, &folder)?;
            revision.patch = patch.as_ref().map(|patch| patches.add(patch));
            let build = self.build(revision, &mut stored, patch.as_ref(), &folder, host)?;
            settings.setup.engines.iter_mut().try_for_each(|engine| move_to(&build, &stored.tree, engine))?;
            revision.build = Some(BuildRecord { tree: build.tree.clone(), ..stored });
            builds.push(build);
        }

        let run = Run::of(Resolved::of_stored(settings, self.out.as_deref())?, builds)?;
        run.starts.check_book(book_sha256.as_deref(), &run.settings)?;
        run.begin(Some(destination), |folder| patches.copy_into(folder))
    }

    /// Leaves in `stored` the source that it has used.
    fn build(
        &self,
        revision: &RevisionRecord,
        stored: &mut BuildRecord,
        patch: Option<&HashedFile>,
        folder: &Path,
        &Host { stop, tell, .. }: &Host<'_>,
    ) -> Result<Build, Error> {
        let recipe = &Recipe::exactly(&stored.command, &stored.binary, stored.variables.clone());
        if let Some(name) = recipe.settings().keys().find(|name| !stored.variables.contains_key(*name)) {
            return Err(Error::input(format!("{name} is set, and the run was built without it; unset it")));
        }
        let (commit, repository, archive);
        let origin = match &mut stored.source {
            BuildSource::Archive(path) => {
                *path = folder.join(&path);
                archive = HashedFile::read(path).map_err(|cause| unusable(path, cause))?;
                Origin::Archive(&archive)
            }
            BuildSource::Repository(root) => {
                repository = holding(&revision.commit, root)?;
                root.clone_from(&repository.root);
                commit = Revision::Commit(revision.commit.clone());
                match patch {
                    Some(patch) => Origin::Patched(&repository, &revision.commit, patch),
                    None => Origin::Git(&repository, &commit),
                }
            }
        };
        let (cache, time_limit) = (&build_cache(self.cache.as_deref())?, stored.time_limit.map(Seconds::get));
        let builder =
            Builder { origin, recipe, cache, stop, time_limit, is_for_workers: false, log_copy: None };
        builder.build(&format!("engine {}", revision.engine), tell)?.ok_or_else(stopped)
    }
}

/// Where games repeat, the run ends after the same game, however long that takes this time.
fn end_as(earlier: &Summary, settings: &mut Settings) {
    if settings.setup.is_timed() || earlier.games == 0 {
        return;
    }
    settings.max_time = None;
    let was_cut_short = !earlier.status.is_some_and(Status::is_complete);
    // A tuning's steps and a fitted test's bounds follow from their length.
    let has_own_length = settings.kind.tuning().is_some() || settings.sprt.is_some_and(|test| test.is_fit());
    if was_cut_short && !has_own_length {
        settings.games = Some(earlier.games);
    }
}

/// The current repository, or else the one in which the run was made.
fn holding(commit: &str, earlier: &Path) -> Result<Repository, Error> {
    let mut known =
        [Path::new("."), earlier].into_iter().filter_map(|folder| Repository::holding(folder).ok());
    let is_hash = commit.bytes().all(|digit| digit.is_ascii_hexdigit());
    known.find(|repository| is_hash && repository.has_commit(commit)).ok_or_else(|| {
        Error::input(format!(
            "the run played {commit}; repeat it in a clone that has that commit, or `git fetch` it"
        ))
    })
}

/// If the engine was built in `old_tree`, it is now this build. Its signature is to show that it searches alike.
fn move_to(build: &Build, old_tree: &Path, engine: &mut EngineSpec) -> Result<(), Error> {
    let Some(program) =
        engine.source.bundle_mut().filter(|program| program.binary.path.starts_with(old_tree))
    else {
        return Ok(());
    };
    let place = |path: &Path| match path.strip_prefix(old_tree) {
        Ok(inner) => build.tree.components().chain(inner.components()).collect(),
        Err(_) => path.to_owned(),
    };
    program.relocate(&mut engine.options, place);
    program.binary.path.clone_from(&build.binary);
    for file in program.all_files_mut().filter(|file| file.path.starts_with(&build.tree)) {
        *file = HashedFile::read(&file.path).map_err(|cause| {
            Error::aborted(format!("the new build lacks {}: {cause}", file.path.display()))
        })?;
    }
    discard_if_written(engine, build);
    Ok(())
}
