//! The environment variables on which a build depends.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Recipe, Repository, Revision, makefile};
use crate::base::{Error, os};

/// In a command or a variable, this stands for the folder in which the revision is built.
pub(super) const TREE: &str = "{runner-tree}";
pub(crate) const EVALFILE: &str = "EVALFILE";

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
    /// The variables of this process, and over them the recipe's own.
    pub(super) fn environment(&self) -> BTreeMap<String, String> {
        let words: Vec<_> =
            self.command.split(|letter: char| !letter.is_alphanumeric() && letter != '_').collect();
        let matters =
            |name: &str| is_setting(name) || is_local(name) || (name != "PWD" && words.contains(&name));
        let all = std::env::vars_os()
            .map(|(name, value)| (name.display().to_string(), value.display().to_string()));
        all.filter(|(name, _)| matters(name)).chain(self.variables.clone()).collect()
    }

    /// The variables that say what to build. Any other may be a secret.
    pub(crate) fn settings(&self) -> BTreeMap<String, String> {
        let mut all = self.environment();
        all.retain(|name, value| {
            (is_setting(name) && !is_local(name)) || names_network(name, value) || value.contains(TREE)
        });
        all
    }

    /// Whether a service needs this variable to make the build that this machine would.
    pub(super) fn needs_elsewhere(&self, name: &str) -> bool {
        let is_used = [format!("${name}"), format!("${{{name}"), format!("%{name}%")]
            .iter()
            .any(|reference| self.command.contains(reference));
        (is_setting(name) || is_used) && !is_local(name) && !PLACES.contains(&name)
    }

    /// Whether a build of this revision could know of the variable.
    pub(crate) fn reads(&self, name: &str, repository: &Repository, revision: &Revision) -> bool {
        self.command.contains(name) || revision.mentions(repository, name)
    }

    /// The paths that its variables give for a network.
    pub(crate) fn networks(&self) -> Vec<String> {
        self.environment()
            .into_iter()
            .filter(|(name, value)| names_network(name, value))
            .map(|(_, path)| path)
            .collect()
    }
}

/// The paths that a command's assignments give for a network, as in `make EVALFILE=PATH`.
pub(crate) fn networks_in(command: &str) -> Vec<String> {
    let words = os::split_words(command).unwrap_or_default();
    let assignments = words.iter().filter_map(|word| word.split_once('='));
    assignments
        .filter(|(name, value)| names_network(name, value))
        .map(|(_, path)| path.trim_end_matches(';').into())
        .collect()
}

/// Gives each network that a variable names its full path, since the builds run elsewhere.
pub(crate) fn locate_networks<'a>(
    repository: &Repository,
    revisions: &[Revision],
    recipes: impl IntoIterator<Item = &'a mut Recipe>,
) -> Result<(), Error> {
    let mut is_used = None;
    for (revision, recipe) in revisions.iter().zip(recipes) {
        for (name, value) in
            recipe.environment().into_iter().filter(|(name, value)| names_network(name, value))
        {
            let path = match locate(repository, revision, value.as_ref()) {
                None if name == EVALFILE => {
                    return Err(Error::input(format!(
                        "{name} names {value}, and there is no such file; check the path"
                    )));
                }
                found => found.unwrap_or(value),
            };
            let is_ignored = !recipe.reads(&name, repository, revision);
            is_used = is_used.max(Some(!is_ignored));
            recipe.variables.insert(name, if is_ignored { String::new() } else { path });
        }
    }
    if is_used == Some(false) {
        return Err(Error::input(format!(
            "{EVALFILE} is set, but neither the source nor the build command mentions it, so the usual network would play; \
             unset it, and give yours in an option such as --each option.EvalFile=PATH"
        )));
    }
    Ok(())
}

/// A relative path means the revision's own file if it has one, or a retrained network would play on both sides.
fn locate(repository: &Repository, revision: &Revision, given: &Path) -> Option<String> {
    if given.is_absolute() {
        return given.exists().then(|| given.display().to_string());
    }
    let (root, real) = (os::real_path(&repository.root), os::real_path(given));
    let in_tree: Vec<PathBuf> = if !real.is_file() {
        makefile::FOLDERS.iter().map(|folder| Path::new(folder).join(given)).collect()
    } else if real.strip_prefix(&root).is_ok_and(|path| Revision::WorkingTree.holds(repository, path)) {
        // A link may lead to another file in each revision.
        let link = os::real_path(Path::new(".").join(given).parent()?).join(given.file_name()?);
        [link, real.clone()].iter().filter_map(|path| Some(path.strip_prefix(&root).ok()?.into())).collect()
    } else {
        real.strip_prefix(&root).map(Into::into).into_iter().collect()
    };
    let own = in_tree.iter().find(|path| revision.holds(repository, path));
    let own = own.map(|path| format!("{TREE}/{}", os::with_slashes(path).display()));
    own.or_else(|| real.is_file().then(|| real.display().to_string()))
}
