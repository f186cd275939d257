//! The service's `runner.toml`. It is read at each use, so a change needs no restart.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::base::Error;
use crate::formats::TomlFile;
use crate::run::request::{Kind, Layer, Request};

const FILE: &str = "runner.toml";
const EXAMPLE: &str = "[presets.quick] and then tc = \"2+0.02\"";
const BUILT_IN_PRESETS: [(&str, &str); 2] = [("stc", "8+0.08"), ("ltc", "40+0.4")];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Config {
    /// Where people reach the service, for links in messages.
    pub(super) url: Option<String>,
    pub(super) webhook: Option<String>,
    /// More variables for builds and engines to inherit.
    pub(super) environment: Vec<String>,
    /// Each is as a command's own config file, and so is read only once the command is known.
    pub(super) presets: BTreeMap<String, BTreeMap<String, IgnoredAny>>,
    /// Clones on this machine, for the form.
    pub(super) repositories: BTreeMap<String, PathBuf>,
    #[serde(skip)]
    file: Option<TomlFile>,
}

impl Config {
    pub(super) fn read(folder: &Path) -> Result<Self, Error> {
        let (path, mut config) = (folder.join(FILE), Self::default());
        if path.exists() {
            let file = TomlFile::read(&path)?;
            let table = file.table(EXAMPLE)?;
            config = Self::deserialize(toml::de::Deserializer::from(toml::Spanned::new(0..0, table)))
                .map_err(|cause| file.error_at(cause.span().map_or(0, |span| span.start), cause.message()))?;
            config.file = Some(file);
        }
        config.presets.extend(BUILT_IN_PRESETS.map(|(name, _)| (name.into(), BTreeMap::new())));
        config.repositories.values_mut().for_each(|clone| *clone = folder.join(&clone));
        Ok(config)
    }

    pub(super) fn preset(&self, name: &str, kind: Kind) -> Result<Layer, Error> {
        if let Some(file) = &self.file
            && let Some(presets) = file.table(EXAMPLE)?.get("presets")
            && let Some(preset) = presets.get_ref().get(name).and_then(|preset| preset.get_ref().as_table())
        {
            return Layer::read(kind, file, preset);
        }
        let (_, clock) = BUILT_IN_PRESETS.into_iter().find(|&(known, _)| known == name).ok_or_else(|| {
            let known: Vec<&str> = self.presets.keys().map(String::as_str).collect();
            Error::input(format!("the service has no preset `{name}`; it has {}", known.join(", ")))
        })?;
        let mut request = Request::default();
        request.limits.tc = clock.parse().ok();
        request.as_layer()
    }
}
