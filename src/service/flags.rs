//! A submitted command, and the flags that it may not have.

use std::path::Path;

use crate::base::os::stays_inside;
use crate::base::{Error, printable};

/// In a word, this stands for the folder that holds the submitter's files.
pub(crate) const INPUTS: &str = "{inputs}";
/// Each names a place on the service's machine, which is for the service to choose.
const SERVICES_OWN: [&str; 7] = ["out", "log", "cache", "cluster", "config", "check-only", "sent-revisions"];

#[derive(Clone, Debug)]
pub(crate) struct Flag {
    pub(crate) name: String,
    pub(crate) values: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct FlagList {
    /// `match`, `gate` and so on.
    pub(crate) kind: String,
    pub(crate) flags: Vec<Flag>,
}

/// Whether the engine word with this key names a file that is written.
pub(crate) fn is_written(key: &str) -> bool {
    matches!(key, "stderr" | "writes") || (key.starts_with("option.") && key.to_lowercase().contains("log"))
}

impl FlagList {
    pub(crate) fn value(&self, name: &str) -> Option<&str> {
        self.flags.iter().find(|flag| flag.name == name)?.values.first().map(String::as_str)
    }

    /// Whether it was there.
    pub(crate) fn remove(&mut self, name: &str) -> bool {
        self.flags.extract_if(.., |flag| flag.name == name).count() > 0
    }

    pub(crate) fn set(&mut self, name: &str, value: String) {
        self.remove(name);
        self.flags.push(Flag { name: name.into(), values: vec![value] });
    }

    pub(crate) fn words(&self) -> Vec<String> {
        let words = |Flag { name, values }: &Flag| match &values[..] {
            [value] if value.starts_with('-') => vec![format!("--{name}={value}")],
            _ => [format!("--{name}")].into_iter().chain(values.iter().cloned()).collect(),
        };
        [self.kind.clone()].into_iter().chain(self.flags.iter().flat_map(words)).collect()
    }

    /// Near enough to the names that the run will give them, for a page to show until then.
    pub(super) fn engine_names(&self) -> Vec<String> {
        let name = |Flag { values, .. }: &Flag| {
            let named = values.iter().find_map(|word| word.strip_prefix("name="));
            named.or_else(|| values.first()?.rsplit(['/', '=']).next()).map(|name| printable(name, 200))
        };
        self.flags.iter().filter(|flag| flag.name == "engine").filter_map(name).collect()
    }

    fn engine_words(&self) -> impl Iterator<Item = (&str, &str)> {
        let lists = self.flags.iter().filter(|flag| matches!(flag.name.as_str(), "engine" | "each"));
        lists.flat_map(|flag| &flag.values).map(|word| word.split_once('=').unwrap_or(("cmd", word)))
    }

    pub(crate) fn refuse_local_flags(&self) -> Result<(), Error> {
        self.flags.iter().try_for_each(|flag| refuse_local_flag(&flag.name))?;
        match self
            .engine_words()
            .find(|&(key, value)| key == "stderr" || is_written(key) && !is_plain_path(value))
        {
            Some((key, value)) => Err(Error::input(format!(
                "{key}={value} would write on the service's machine; leave it out, since faults/ keeps an engine's last output"
            ))),
            None => Ok(()),
        }
    }

    /// Refuses a path that is not among the submitted files.
    pub(super) fn refuse_outside_paths(&self) -> Result<(), Error> {
        let in_words =
            self.engine_words().filter(|(key, _)| matches!(*key, "cmd" | "lib" | "dir" | "file" | "options"));
        let in_flags = ["openings", "params"].into_iter().filter_map(|name| Some((name, self.value(name)?)));
        let is_inside = |path: &str| {
            is_plain_path(path.strip_prefix(INPUTS).and_then(|rest| rest.strip_prefix('/')).unwrap_or(path))
        };
        match in_words.chain(in_flags).find(|(_, path)| !is_inside(path)) {
            Some((key, path)) => {
                Err(Error::input(format!("{key}: {path} is not among the submitted files; check the path")))
            }
            None => Ok(()),
        }
    }
}

fn is_plain_path(path: &str) -> bool {
    !path.contains(INPUTS) && stays_inside(Path::new(path))
}

pub(super) fn refuse_local_flag(name: &str) -> Result<(), Error> {
    if SERVICES_OWN.contains(&name) {
        return Err(Error::input(format!("--{name} is for the service to choose; leave it out")));
    }
    Ok(())
}
