//! Building revisions of an engine, outside the user's working tree.

mod archive;
mod bench;
mod bench_text;
mod cargo;
mod command;
mod export;
mod git;
mod makefile;
mod named_files;
mod origin;
mod packed;
mod patch;
mod programs;
pub(crate) mod recipe;
pub(crate) mod recipe_file;
mod revision;
mod toolchain;
mod variables;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};

pub(crate) use bench::{TimedBench, check_benches, count_bench, repeatable_bench, time_bench};
pub(crate) use git::Repository;
use named_files::NamedFiles;
pub(crate) use origin::Origin;
use packed::Compilers;
pub(crate) use packed::{RevisionFacts, patch_beside};
use programs::Programs;
use recipe::Binary;
pub(crate) use recipe::{Given, Recipe, is_in_engines_repository};
pub(crate) use revision::Revision;
pub(crate) use variables::{EVALFILE, locate_networks, names_network, networks_in};

use crate::base::{Cause, Error, end_of, first_error, os};
use crate::engines::bundle::{Claim, HashedFile, Slot, Store};

/// Part of every key. Raise it when a build made by an earlier release must not be reused.
const CACHE_VERSION: u32 = 4;
const POLL_INTERVAL: Duration = Duration::from_millis(20);
const LOG_COPY_INTERVAL: Duration = Duration::from_secs(1);
const USUAL_TIME_LIMIT: Duration = Duration::from_secs(3600);

pub(crate) struct Builder<'a> {
    pub(crate) origin: Origin<'a>,
    pub(crate) recipe: &'a Recipe,
    pub(crate) cache: &'a Path,
    pub(crate) stop: &'a AtomicBool,
    pub(crate) time_limit: Option<Duration>,
    /// Whether other machines may build it too.
    pub(crate) is_for_workers: bool,
    /// Gets the build's output, whether or not it succeeds.
    pub(crate) log_copy: Option<PathBuf>,
}

/// A built revision. It stays in the cache for at least as long as this lives.
pub(crate) struct Build {
    pub(crate) role: String,
    pub(crate) tree: PathBuf,
    pub(crate) binary: PathBuf,
    /// What workers need to build it: the files that it was made from, and a recipe that finds them.
    pub(crate) packed: Option<(HashedFile, Recipe)>,
    slot: Slot,
}

impl Build {
    /// The next use builds it again, in case the cause has been mended.
    pub(crate) fn discard(&self) {
        self.slot.mark_unsound();
    }

    /// The build's uncommitted work, if it was made from a working tree. The file is empty if there was none.
    pub(crate) fn patch(&self) -> PathBuf {
        self.slot.patch()
    }

    pub(crate) fn end_of_log(&self) -> String {
        end_of(&self.slot.log()).unwrap_or_default()
    }
}

/// A revision's files, laid out before a slot is claimed, so that no later edit reaches the build.
struct Draft {
    folder: tempfile::TempDir,
    digest: String,
    /// The recipe of its archive, if it has one.
    packed: Option<Recipe>,
}

impl Draft {
    fn tree(&self) -> PathBuf {
        self.folder.path().join("tree")
    }

    fn archive(&self) -> PathBuf {
        self.folder.path().join("archive")
    }

    fn patch(&self) -> PathBuf {
        self.folder.path().join("patch")
    }
}

impl Builder<'_> {
    /// `None` if it was told to stop. `role` names the side in messages.
    pub(crate) fn build(&self, role: &str, tell: &dyn Fn(String)) -> Result<Option<Build>, Error> {
        let choice = self.recipe.choice().map(|choice| format!(": {choice}")).unwrap_or_default();
        let (revision, store) =
            (self.origin, Store::of_builds(self.cache).map_err(|cause| self.unusable(cause))?);
        let (mut files, digest) = (NamedFiles::of(self.recipe)?, revision.digest()?);
        let toolchain = toolchain::identity(&self.recipe.environment(), self.cache);
        let key_of = |digest: &str, files: &NamedFiles| self.key(digest, &toolchain, files);
        let is_cached = !self.is_for_workers && store.has_build(&key_of(&digest, &files));
        let mut draft = (!is_cached).then(|| self.draft(&store, tell)).transpose()?;
        let (mut has_waited, mut is_second_try) = (false, false);
        let slot = loop {
            let key = key_of(draft.as_ref().map_or(&digest, |draft| &draft.digest), &files);
            match (store.claim(&key).map_err(|cause| self.unusable(cause))?, &draft) {
                (Claim::Built(slot), _) => {
                    tell(format!("Using the cached build of the {role}, {revision}{choice}"));
                    self.copy_log(&slot);
                    break slot;
                }
                (Claim::Vacant(slot), Some(ready)) => {
                    tell(format!("Building the {role}, {revision}{choice}"));
                    os::rename(&ready.tree(), &slot.tree()).map_err(|cause| self.unusable(cause))?;
                    let has_patch = ready.patch().exists();
                    let kept = has_patch.then(|| os::rename(&ready.patch(), &slot.patch())).transpose();
                    kept.map_err(|cause| self.unusable(cause))?;
                    let built = self.build_in(&slot, role);
                    self.copy_log(&slot);
                    if self.stop.load(Ordering::Relaxed) {
                        return Ok(None);
                    }
                    built?;
                    // A file that changes in both tries is one that the build writes.
                    if files.are_untouched() || std::mem::replace(&mut is_second_try, true) {
                        self.binary_in(&slot, role)?;
                        slot.mark_built().map_err(|cause| self.unusable(cause))?;
                        store.evict();
                        break slot;
                    }
                    tell(format!("A file that the {role}'s build names has changed meanwhile"));
                    (files, draft) = (NamedFiles::of(self.recipe)?, Some(self.draft(&store, tell)?));
                }
                (Claim::Vacant(_), None) => draft = Some(self.draft(&store, tell)?),
                (Claim::Busy, _) if self.stop.load(Ordering::Relaxed) => return Ok(None),
                (Claim::Busy, _) if !std::mem::replace(&mut has_waited, true) => {
                    tell(format!("Waiting for another process that is building the {role}"));
                }
                (Claim::Busy, _) => std::thread::sleep(10 * POLL_INTERVAL),
            }
        };
        let (tree, binary) = (slot.tree(), self.binary_in(&slot, role)?);
        if !self.recipe.binary.path().is_some_and(|named| os::program_paths(named).any(|path| path == binary))
        {
            tell(format!("The {role}'s build made {}", binary.display()));
        }
        let keep_archive = |(path, recipe): (PathBuf, Recipe)| {
            let kept = os::rename(&path, &slot.archive()).and_then(|()| HashedFile::read(&slot.archive()));
            kept.map(|archive| (archive, recipe)).map_err(|cause| self.unusable(cause))
        };
        let packed = draft.as_mut().and_then(|draft| Some((draft.archive(), draft.packed.take()?)));
        let packed = packed.map(keep_archive).transpose()?;
        Ok(Some(Build { role: role.into(), binary: tree.join(binary), tree, packed, slot }))
    }

    fn unusable(&self, cause: std::io::Error) -> Error {
        Cause::UnusableCache { path: self.cache.into(), problem: cause.to_string() }.aborted()
    }

    fn copy_log(&self, slot: &Slot) {
        // The page that shows the copy does without it.
        if let Some(copy) = &self.log_copy {
            let draft = copy.with_added_extension("part");
            let _ = fs::copy(slot.log(), &draft).and_then(|_| os::rename(&draft, copy));
        }
    }

    fn draft(&self, store: &Store, tell: &dyn Fn(String)) -> Result<Draft, Error> {
        let folder = store.new_home().map_err(|cause| self.unusable(cause))?;
        // The cache may lie in the working tree that is about to be listed.
        fs::write(folder.path().join(".gitignore"), "*\n").map_err(|cause| self.unusable(cause))?;
        let mut draft = Draft { folder, digest: String::new(), packed: None };
        draft.digest = self.origin.lay_out(&draft.tree())?;
        self.origin.write_patch(&draft.tree(), &draft.patch(), tell);
        if self.is_for_workers {
            draft.packed = Some(self.recipe.pack(&draft.tree(), Compilers::Stay, &draft.archive(), tell)?);
        }
        Ok(draft)
    }

    fn key(&self, digest: &str, toolchain: &str, files: &NamedFiles) -> String {
        let (command, variables, files) = (&self.recipe.command, self.recipe.environment(), files.hashes());
        hex::encode(Sha256::digest(format!(
            "{digest}\0{CACHE_VERSION}\0{toolchain}\0{command}\0{variables:?}\0{files:?}"
        )))
    }

    fn build_in(&self, slot: &Slot, role: &str) -> Result<(), Error> {
        let (revision, tree, log) = (self.origin, slot.tree(), slot.log());
        let (before, time_limit) = (Programs::under(&tree), self.time_limit.unwrap_or(USUAL_TIME_LIMIT));
        let mut copied_at = Instant::now();
        let mut show_log = || {
            if copied_at.elapsed() > LOG_COPY_INTERVAL {
                self.copy_log(slot);
                copied_at = Instant::now();
            }
        };
        let Err(failure) = command::run(self.recipe, &tree, &log, time_limit, self.stop, &mut show_log)
        else {
            return Programs::under(&tree).store_new(&before, &slot.programs());
        };
        // Nothing will use it, and a failed build can be large.
        let _ = fs::remove_dir_all(&tree);
        Err(Error::aborted(format!(
            "the {role}, {revision}, did not build: `{}` {failure}\n{}\nAll its output is in {}{}",
            self.recipe.command,
            first_error(&log).or_else(|| end_of(&log)).unwrap_or_default().trim_end(),
            log.display(),
            self.recipe.advice()
        )))
    }

    /// Relative to the tree.
    fn binary_in(&self, slot: &Slot, role: &str) -> Result<PathBuf, Error> {
        let tree = slot.tree();
        let found = match &self.recipe.binary {
            Binary::Named(path) => os::program_paths(path)
                .find(|path| tree.join(path).is_file())
                .ok_or_else(|| format!("no {}", path.display())),
            Binary::Unknown { likely: Some(path) }
                if os::is_library_name(path) && tree.join(path).is_file() =>
            {
                Ok(path.clone())
            }
            Binary::Unknown { likely } => programs::find_engine(&slot.programs(), likely.as_deref()),
        };
        found.map_err(|left| {
            Error::aborted(format!(
                "the {role}'s build left {left} in {}; name the engine with --bin, or with bin in runner.toml",
                tree.display()
            ))
        })
    }
}
