//! Building revisions of an engine for the gate, outside the user's working tree.

mod cache;
mod export;
mod git;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Component, Path, PathBuf};
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use sha2::{Digest, Sha256};

use cache::{Claim, Slot};
pub(crate) use git::Repository;

use crate::base::os::{self, Ending, ProcessGroup};
use crate::base::{Cause, Error};

const POLL_INTERVAL: Duration = Duration::from_millis(20);
const SHOWN_OUTPUT_BYTES: u64 = 16 << 10;
/// These change a binary, so a build made under other values is not reused.
const COMPILER_VARIABLES: [&str; 4] = ["CC", "CXX", "LDLIBS", "EVALFILE"];
const COMPILER_PREFIXES: [&str; 4] = ["CARGO_BUILD_", "CARGO_PROFILE_", "RUSTC", "RUSTUP_TOOLCHAIN"];
/// These would send both sides' binaries to one place.
const OUTPUT_VARIABLES: [&str; 2] = ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"];

#[derive(Clone, Debug)]
pub(crate) enum Revision {
    Commit(String),
    WorkingTree,
}

impl std::fmt::Display for Revision {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Commit(commit) => write!(out, "{commit:.12}"),
            Self::WorkingTree => out.write_str("the working tree"),
        }
    }
}

pub(crate) struct Builder<'a> {
    pub(crate) repository: &'a Repository,
    pub(crate) command: &'a str,
    /// Relative to a tree's root.
    pub(crate) binary: &'a Path,
    pub(crate) cache: PathBuf,
    pub(crate) stop: &'a AtomicBool,
}

/// A built revision. It stays in the cache for at least as long as this lives.
pub(crate) struct Build {
    pub(crate) tree: PathBuf,
    pub(crate) binary: PathBuf,
    _slot: Slot,
}

impl Builder<'_> {
    /// `None` if it was told to stop. `role` names the side in messages.
    pub(crate) fn build(
        &self,
        role: &str,
        revision: &Revision,
        tell: &dyn Fn(String),
    ) -> Result<Option<Build>, Error> {
        if !self.binary.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return Err(Error::input(
                "--bin must lie inside the tree; give it relative to the repository's root",
            ));
        }
        let key = self.key(revision)?;
        let unusable = |cause: std::io::Error| {
            Cause::UnusableCache { path: self.cache.clone(), problem: cause.to_string() }.aborted()
        };
        let mut told_of_wait = false;
        let slot = loop {
            match Slot::claim(&self.cache, &key).map_err(unusable)? {
                Claim::Built(slot) => {
                    tell(format!("Using the cached build of the {role}, {revision}"));
                    break slot;
                }
                Claim::Vacant(slot) => {
                    tell(format!("Building the {role}, {revision}"));
                    let built = self.build_in(&slot, role, revision);
                    if self.stop.load(Ordering::Relaxed) {
                        return Ok(None);
                    }
                    built?;
                    self.binary_in(&slot, role)?;
                    slot.mark_built().map_err(unusable)?;
                    cache::prune(&self.cache);
                    break slot;
                }
                Claim::Busy if self.stop.load(Ordering::Relaxed) => return Ok(None),
                Claim::Busy if !std::mem::replace(&mut told_of_wait, true) => {
                    tell(format!("Waiting for another process that is building the {role}"));
                }
                Claim::Busy => std::thread::sleep(10 * POLL_INTERVAL),
            }
        };
        Ok(Some(Build { tree: slot.tree(), binary: self.binary_in(&slot, role)?, _slot: slot }))
    }

    fn key(&self, revision: &Revision) -> Result<String, Error> {
        let mut hasher = Sha256::new();
        match revision {
            Revision::Commit(commit) => hasher.update(commit),
            Revision::WorkingTree => export::hash_working_tree(self.repository, &mut hasher)?,
        }
        let variables: BTreeMap<_, _> = std::env::vars_os()
            .filter(|(name, _)| name.to_str().is_some_and(|name| self.depends_on(name)))
            .collect();
        hasher.update(format!("\0{}\0{variables:?}", self.command));
        Ok(hex::encode(hasher.finalize()))
    }

    fn depends_on(&self, variable: &str) -> bool {
        let mut words = self.command.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        COMPILER_VARIABLES.contains(&variable)
            || COMPILER_PREFIXES.iter().any(|prefix| variable.starts_with(prefix))
            || variable.ends_with("FLAGS")
            || (variable != "PWD" && words.any(|word| word == variable))
    }

    fn build_in(&self, slot: &Slot, role: &str, revision: &Revision) -> Result<(), Error> {
        let (tree, log) = (slot.tree(), slot.log());
        let outputs = File::create(&log).and_then(|file| Ok((file.try_clone()?, file)));
        let (stdout, stderr) = outputs.map_err(|cause| Error::cannot_write(&log, cause))?;
        match revision {
            Revision::Commit(commit) => export::commit(self.repository, commit, &tree)?,
            Revision::WorkingTree => export::working_tree(self.repository, &tree)?,
        }
        let mut shell = os::shell(self.command);
        shell.current_dir(&tree).env("PWD", &tree).stdin(Stdio::null()).stdout(stdout).stderr(stderr);
        for variable in git::REPOSITORY_VARIABLES.iter().chain(&OUTPUT_VARIABLES) {
            shell.env_remove(variable);
        }
        let process = ProcessGroup::spawn(&mut shell)
            .map_err(|cause| Error::aborted(format!("cannot run a shell: {cause}")))?;
        while !self.stop.load(Ordering::Relaxed) {
            match process.ending() {
                None => std::thread::sleep(POLL_INTERVAL),
                Some(Ending::Code(0)) => break,
                Some(ending) => {
                    let (command, output) = (self.command, end_of(&log).unwrap_or_default());
                    // Nothing will use it, and a failed build can be large.
                    let _ = fs::remove_dir_all(&tree);
                    return Err(Error::aborted(format!(
                        "the {role}, {revision}, did not build: `{command}` {ending}\n{}\nAll its output is in {}",
                        output.trim_end(),
                        log.display()
                    )));
                }
            }
        }
        Ok(())
    }

    fn binary_in(&self, slot: &Slot, role: &str) -> Result<PathBuf, Error> {
        Some(slot.tree().join(self.binary)).filter(|binary| binary.is_file()).ok_or_else(|| {
            let (binary, tree) = (self.binary.display(), slot.tree());
            Error::aborted(format!("the {role}'s build left no {binary} in {}; check --bin", tree.display()))
        })
    }
}

fn end_of(log: &Path) -> std::io::Result<String> {
    let (mut file, mut bytes) = (File::open(log)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(SHOWN_OUTPUT_BYTES)))?;
    file.take(SHOWN_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
