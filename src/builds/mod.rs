//! Building revisions of an engine, outside the user's working tree.

mod archive;
mod bench;
mod cargo;
mod export;
mod git;
mod makefile;
mod origin;
mod packed;
mod programs;
mod recipe;
mod recipe_file;
mod revision;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use sha2::{Digest, Sha256};

pub(crate) use bench::check_benches;
pub(crate) use git::Repository;
pub(crate) use origin::Origin;
pub(crate) use packed::RevisionFacts;
use programs::Programs;
use recipe::Binary;
pub(crate) use recipe::{Given, Recipe};
pub(crate) use revision::Revision;

use crate::base::os::{self, Ending, ProcessGroup};
use crate::base::{Cause, Error, end_of};
use crate::engines::bundle::{Claim, HashedFile, Slot, Store};

/// Part of every key. Raise it when a build made by an earlier release must not be reused.
const CACHE_VERSION: u32 = 2;
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// These change a binary, so a build made under other values is not reused.
const COMPILER_VARIABLES: [&str; 5] = ["CC", "CXX", "LDLIBS", "EVALFILE", "GIT_LFS_SKIP_SMUDGE"];
const COMPILER_PREFIXES: [&str; 4] = ["CARGO_BUILD_", "CARGO_PROFILE_", "RUSTC", "RUSTUP_TOOLCHAIN"];
/// These would send both sides' binaries to one place.
const OUTPUT_VARIABLES: [&str; 2] = ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"];

pub(crate) struct Builder<'a> {
    pub(crate) origin: Origin<'a>,
    pub(crate) recipe: &'a Recipe,
    pub(crate) cache: &'a Path,
    pub(crate) stop: &'a AtomicBool,
}

/// A built revision. It stays in the cache for at least as long as this lives.
pub(crate) struct Build {
    pub(crate) role: String,
    pub(crate) tree: PathBuf,
    pub(crate) binary: PathBuf,
    slot: Slot,
}

impl Build {
    /// The next use builds it again, in case the compiler has been mended.
    pub(crate) fn discard(&self) {
        self.slot.mark_unbuilt(&self.binary);
    }

    pub(crate) fn end_of_log(&self) -> String {
        end_of(&self.slot.log()).unwrap_or_default()
    }
}

impl Builder<'_> {
    /// `None` if it was told to stop. `role` names the side in messages.
    pub(crate) fn build(&self, role: &str, tell: &dyn Fn(String)) -> Result<Option<Build>, Error> {
        let choice = self.recipe.choice().map(|choice| format!(": {choice}")).unwrap_or_default();
        let (revision, key) = (self.origin, self.key()?);
        let unusable = |cause: std::io::Error| {
            Cause::UnusableCache { path: self.cache.into(), problem: cause.to_string() }.aborted()
        };
        let (store, mut told_of_wait) = (Store::of_builds(self.cache), false);
        let slot = loop {
            match store.claim(&key).map_err(unusable)? {
                Claim::Built(slot) => {
                    tell(format!("Using the cached build of the {role}, {revision}{choice}"));
                    break slot;
                }
                Claim::Vacant(slot) => {
                    tell(format!("Building the {role}, {revision}{choice}"));
                    let built = self.build_in(&slot, role);
                    if self.stop.load(Ordering::Relaxed) {
                        return Ok(None);
                    }
                    built?;
                    self.binary_in(&slot, role)?;
                    slot.mark_built().map_err(unusable)?;
                    store.evict();
                    break slot;
                }
                Claim::Busy if self.stop.load(Ordering::Relaxed) => return Ok(None),
                Claim::Busy if !std::mem::replace(&mut told_of_wait, true) => {
                    tell(format!("Waiting for another process that is building the {role}"));
                }
                Claim::Busy => std::thread::sleep(10 * POLL_INTERVAL),
            }
        };
        let (tree, binary) = (slot.tree(), self.binary_in(&slot, role)?);
        if !self.recipe.binary.path().is_some_and(|named| os::program_paths(named).any(|path| path == binary))
        {
            tell(format!("The {role}'s build made {}", binary.display()));
        }
        Ok(Some(Build { role: role.into(), binary: tree.join(binary), tree, slot }))
    }

    /// The files that `build` was made from, in one file.
    pub(crate) fn archive(&self, build: &Build) -> Result<HashedFile, Error> {
        let path = build.slot.archive();
        let unwritable = |cause| Error::cannot_write(&path, cause);
        if !path.exists() {
            let folder = tempfile::tempdir_in(self.cache).map_err(unwritable)?;
            let draft = folder.path().join("draft");
            self.origin.pack(&draft)?;
            if !build.slot.has_key(&self.key()?) {
                return Err(Error::aborted(
                    "the working tree has changed since it was built; start the run again",
                ));
            }
            os::rename(&draft, &path).map_err(unwritable)?;
        }
        HashedFile::read(&path).map_err(unwritable)
    }

    /// Where the build's output is, whether or not it succeeded.
    pub(crate) fn log(&self) -> Result<PathBuf, Error> {
        Ok(Store::of_builds(self.cache).build_log(&self.key()?))
    }

    fn key(&self) -> Result<String, Error> {
        let mut hasher = Sha256::new();
        self.origin.add_to(&mut hasher)?;
        let variables: BTreeMap<_, _> = std::env::vars_os()
            .filter(|(name, _)| name.to_str().is_some_and(|name| self.depends_on(name)))
            .collect();
        hasher.update(format!("\0{CACHE_VERSION}\0{}\0{variables:?}", self.recipe.command));
        Ok(hex::encode(hasher.finalize()))
    }

    fn depends_on(&self, variable: &str) -> bool {
        let mut words = self.recipe.command.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        COMPILER_VARIABLES.contains(&variable)
            || COMPILER_PREFIXES.iter().any(|prefix| variable.starts_with(prefix))
            || variable.ends_with("FLAGS")
            || (variable != "PWD" && words.any(|word| word == variable))
    }

    fn build_in(&self, slot: &Slot, role: &str) -> Result<(), Error> {
        let (revision, tree, log) = (self.origin, slot.tree(), slot.log());
        let outputs = File::create(&log).and_then(|file| Ok((file.try_clone()?, file)));
        let (stdout, stderr) = outputs.map_err(|cause| Error::cannot_write(&log, cause))?;
        revision.lay_out(&tree)?;
        let before = Programs::under(&tree);
        let mut shell = os::shell(&self.recipe.command);
        shell.current_dir(&tree).env("PWD", &tree).stdin(Stdio::null()).stdout(stdout).stderr(stderr);
        for variable in git::REPOSITORY_VARIABLES.iter().chain(&OUTPUT_VARIABLES) {
            shell.env_remove(variable);
        }
        let process = ProcessGroup::spawn(&mut shell)
            .map_err(|cause| Error::aborted(format!("cannot run a shell: {cause}")))?;
        while !self.stop.load(Ordering::Relaxed) {
            match process.ending() {
                None => std::thread::sleep(POLL_INTERVAL),
                Some(Ending::Code(0)) => return Programs::under(&tree).store_new(&before, &slot.programs()),
                Some(ending) => {
                    let (command, output) = (&self.recipe.command, end_of(&log).unwrap_or_default());
                    // Nothing will use it, and a failed build can be large.
                    let _ = fs::remove_dir_all(&tree);
                    return Err(Error::aborted(format!(
                        "the {role}, {revision}, did not build: `{command}` {ending}\n{}\nAll its output is in {}{}",
                        output.trim_end(),
                        log.display(),
                        self.recipe.advice()
                    )));
                }
            }
        }
        Ok(())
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
