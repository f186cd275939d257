//! The service's `runner.toml`. It is read at each use, so a change needs no restart.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::base::Error;
use crate::formats::TomlFile;

const FILE: &str = "runner.toml";
const BUILT_IN_PRESETS: [(&str, &str); 2] = [("stc", "8+0.08"), ("ltc", "40+0.4")];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Config {
    /// Where people reach the service, for links in messages.
    pub(super) url: Option<String>,
    pub(super) webhook: Option<String>,
    /// Each is as a command's own config file.
    pub(super) presets: BTreeMap<String, toml::Table>,
    /// Clones on this machine, for the form.
    pub(super) repositories: BTreeMap<String, PathBuf>,
}

impl Config {
    pub(super) fn read(folder: &Path) -> Result<Self, Error> {
        let (path, mut config) = (folder.join(FILE), Self::default());
        if path.exists() {
            let file = TomlFile::read(&path)?;
            let table = file.table("[presets.quick] and then tc = \"2+0.02\"")?;
            config = Self::deserialize(toml::de::Deserializer::from(toml::Spanned::new(0..0, table)))
                .map_err(|cause| file.error_at(cause.span().map_or(0, |span| span.start), cause.message()))?;
        }
        for (name, clock) in BUILT_IN_PRESETS {
            config
                .presets
                .entry(name.into())
                .or_insert_with(|| toml::Table::from_iter([("tc".into(), clock.into())]));
        }
        config.repositories.values_mut().for_each(|clone| *clone = folder.join(&clone));
        Ok(config)
    }

    pub(super) fn preset(&self, name: &str) -> Result<&toml::Table, Error> {
        self.presets.get(name).ok_or_else(|| {
            let known: Vec<&str> = self.presets.keys().map(String::as_str).collect();
            Error::input(format!("the service has no preset `{name}`; it has {}", known.join(", ")))
        })
    }
}
