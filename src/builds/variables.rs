//! The environment variables on which a build depends.

use std::collections::BTreeMap;
use std::path::Path;

use super::{Recipe, Repository, Revision};
use crate::base::{Error, os};

/// In a command or a variable, this stands for the folder in which the revision is built.
pub(super) const TREE: &str = "{runner-tree}";
pub(super) const EVALFILE: &str = "EVALFILE";

/// They say what to build, and so go with a submission.
const SETTINGS: [&str; 5] = ["CC", "CXX", "LDLIBS", EVALFILE, "RUSTUP_TOOLCHAIN"];
const SETTING_PREFIX: &str = "CARGO_PROFILE_";
/// They may change a binary too, but mean nothing on another machine.
const LOCAL_PREFIXES: [&str; 4] = ["CARGO_BUILD_", "RUSTC", "GIT_LFS_SKIP_SMUDGE", "MAKEFLAGS"];
/// A command that mentions one of these means each machine's own.
const PLACES: [&str; 9] =
    ["PATH", "HOME", "USER", "TMPDIR", "SHELL", "CARGO_HOME", "USERPROFILE", "TEMP", "OS"];

/// Whether a variable, an assignment or an option of this name and value gives an engine its network.
pub(crate) fn names_network(name: &str, value: &str) -> bool {
    let has = |words: &[&str]| words.iter().any(|word| name.to_lowercase().contains(word));
    let is_path = value.contains(['.', '/', '\\']) && value.parse::<f64>().is_err();
    has(&["eval", "net", "nnue", "weight"]) && (is_path || (has(&["file", "path"]) && !value.is_empty()))
}

fn is_setting(name: &str) -> bool {
    SETTINGS.contains(&name) || name.starts_with(SETTING_PREFIX) || name.ends_with("FLAGS")
}

fn is_local(name: &str) -> bool {
    LOCAL_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

impl Recipe {
    /// Those of this process, and over them the recipe's own.
    pub(super) fn environment(&self) -> BTreeMap<String, String> {
        let words: Vec<_> =
            self.command.split(|letter: char| !letter.is_alphanumeric() && letter != '_').collect();
        let matters =
            |name: &str| is_setting(name) || is_local(name) || (name != "PWD" && words.contains(&name));
        let all = std::env::vars_os()
            .map(|(name, value)| (name.display().to_string(), value.display().to_string()));
        all.filter(|(name, _)| matters(name)).chain(self.variables.clone()).collect()
    }

    /// Whether a service needs this variable to make the build that this machine would.
    pub(super) fn needs_elsewhere(&self, name: &str) -> bool {
        let is_used = [format!("${name}"), format!("${{{name}"), format!("%{name}%")]
            .iter()
            .any(|reference| self.command.contains(reference));
        (is_setting(name) || is_used) && !is_local(name) && !PLACES.contains(&name)
    }

    pub(crate) fn replaces_network(&self) -> bool {
        self.environment().iter().any(|(name, value)| names_network(name, value))
    }

    /// Gives each network that a variable names its full path, since the build runs elsewhere. A relative path
    /// means the revision's own file if it has one, or a retrained network would play on both sides.
    pub(crate) fn locate_networks(
        &mut self,
        repository: &Repository,
        revision: &Revision,
    ) -> Result<(), Error> {
        for (name, value) in self.environment().into_iter().filter(|(name, value)| names_network(name, value))
        {
            let (given, here) = (Path::new(&value), os::real_path(value.as_ref()));
            if given.is_absolute() {
                if name == EVALFILE && !given.exists() {
                    return Err(Error::input(format!(
                        "{name} names {value}, and there is no such file; check the path"
                    )));
                }
                continue;
            }
            let from_root = if here.is_file() {
                here.strip_prefix(os::real_path(&repository.root)).ok()
            } else {
                Some(given)
            };
            let path = match from_root.filter(|path| revision.holds(repository, path)) {
                Some(path) => format!("{TREE}/{}", os::with_slashes(path).display()),
                None if here.is_file() => here.display().to_string(),
                // The makefile may know where to get it.
                None => value,
            };
            self.variables.insert(name, path);
        }
        Ok(())
    }
}
