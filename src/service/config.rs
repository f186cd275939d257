//! The service's `runner.toml`. It is read at each use, so a change needs no restart.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::base::Error;
use crate::run::request::config_file::{ConfigFile, Presets};

pub(super) const FILE: &str = "runner.toml";
const EXAMPLE: &str = "[presets.quick] and then tc = \"2+0.02\"";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Config {
    /// At the top of each page.
    pub(super) name: Option<String>,
    /// Where people reach the service, for links in messages.
    pub(super) url: Option<String>,
    pub(super) webhook: Option<String>,
    /// More variables for builds and engines to inherit.
    pub(super) environment: Vec<String>,
    /// Each is as a command's own config file, and so is read only once the command is known.
    #[serde(rename = "presets")]
    _presets: BTreeMap<String, BTreeMap<String, IgnoredAny>>,
    /// Clones on this machine, for the form.
    pub(super) repositories: BTreeMap<String, PathBuf>,
    #[serde(skip)]
    file: Option<ConfigFile>,
}

impl Config {
    pub(super) fn read(folder: &Path) -> Result<Self, Error> {
        let (path, mut config) = (folder.join(FILE), Self::default());
        if path.exists() {
            let file = ConfigFile::read(&path)?;
            let table = file.toml().table(EXAMPLE)?;
            config = Self::deserialize(toml::de::Deserializer::from(toml::Spanned::new(0..0, table)))
                .map_err(|cause| {
                    file.toml().error_at(cause.span().map_or(0, |span| span.start), cause.message())
                })?;
            config.file = Some(file);
        }
        config.repositories.values_mut().for_each(|clone| *clone = folder.join(&clone));
        Ok(config)
    }

    pub(super) fn presets(&self) -> Presets<'_> {
        Presets { files: self.file.iter().collect(), owner: "the service" }
    }
}
