//! Settings in TOML: a repository's `runner.toml`, a `--config` file, and the presets of those and of a service.

mod keys;
mod paths;
mod presets;
mod repository;
mod tables;
mod typed_request;

use std::path::{Path, PathBuf};

use toml::de::DeTable;

pub(crate) use keys::{Section, flag_in_place_of};
pub(crate) use presets::{Presets, check_chain};
pub(crate) use repository::way_to_root;
use tables::{Entry, Readers, in_order};
pub(crate) use typed_request::{Merged, TypedRequest};

use super::{Kind, Layer};
use crate::base::Error;
use crate::builds::{Revision, recipe_file};
use crate::formats::TomlFile;

const EXAMPLE: &str = "build = \"make -C src\", games = 1000 or tc = \"8+0.08\"";
const PRESETS: &str = "presets";

/// Keys for every command, then a section for each, and presets.
pub(crate) struct ConfigFile {
    toml: TomlFile,
    /// As a run names it.
    label: String,
    /// The repository's, if this is its own file.
    root: Option<PathBuf>,
}

impl ConfigFile {
    pub(crate) fn read(path: &Path) -> Result<Self, Error> {
        TomlFile::read(path).map(|toml| Self { label: toml.name().into(), toml, root: None })
    }

    pub(crate) fn toml(&self) -> &TomlFile {
        &self.toml
    }

    /// The command's section, and then the keys for every command.
    pub(super) fn layers(&self, section: Section) -> Result<[Layer; 2], Error> {
        let table = self.toml.table(EXAMPLE)?;
        let own = self.layer(&self.entries_under(&table, section.name)?, section, Readers::OneCommand)?;
        let (shared, is_repositorys) = (self.shared_entries(&table), self.root.is_some());
        // A file that was written for one command has no use for the keys of another.
        let is_for_all = is_repositorys
            || self.label.ends_with(recipe_file::NAME)
            || shared.len() < table.len()
            || !section.plays();
        let readers = if is_for_all { Readers::AllCommands } else { Readers::OneCommand };
        let mut top = Layer { continues_flags: !is_repositorys, ..self.layer(&shared, section, readers)? };
        let has_base = shared.iter().any(|(key, _)| key.get_ref().eq_ignore_ascii_case("base"));
        // With a base, the file means the repository's engine also in a command that plays only one.
        if has_base
            && section.plays()
            && matches!(section.kind, Kind::Selfplay | Kind::Tune)
            && !top.fields.contains_key("engine")
        {
            top.fields.entry("candidate").or_insert(Revision::WORKING_TREE.into());
        }
        Ok([own, top])
    }

    /// Reads all of it, so that a mistake shows at once, whichever command it is for.
    fn check(&self, section: Section) -> Result<(), Error> {
        let table = self.toml.table(EXAMPLE)?;
        self.layers(section)?;
        for other in Section::all().filter(|other| table.contains_key(other.name)) {
            self.layer(&self.entries_under(&table, other.name)?, other, Readers::OneCommand)?;
        }
        self.preset_names()?.iter().try_for_each(|name| self.preset(name, section).map(drop))
    }

    /// Whether it has more than a repository's `build` and `bin`.
    fn has_settings(&self) -> bool {
        self.toml.table(EXAMPLE).is_ok_and(|table| table.keys().any(|key| !is_build_key(key.get_ref())))
    }

    fn preset_names(&self) -> Result<Vec<String>, Error> {
        let table = self.toml.table(EXAMPLE)?;
        Ok(self.entries_under(&table, PRESETS)?.iter().map(|(name, _)| name.get_ref().to_string()).collect())
    }

    fn preset(&self, name: &str, section: Section) -> Result<Option<Layer>, Error> {
        let table = self.toml.table(EXAMPLE)?;
        let presets = self.entries_under(&table, PRESETS)?;
        let Some(&(key, value)) = presets.iter().find(|(key, _)| key.get_ref() == name) else {
            return Ok(None);
        };
        let not_a_table = || self.toml.error_at_key(key, "put a preset's keys under a line [presets.NAME]");
        let entries = in_order(value.get_ref().as_table().ok_or_else(not_a_table)?);
        if let Some((key, _)) = entries.iter().find(|(key, _)| key.get_ref().eq_ignore_ascii_case("preset")) {
            return Err(self
                .toml
                .error_at_key(key, "a preset cannot name another; give it the keys themselves"));
        }
        let layer = self.layer(&entries, section, Readers::AllCommands)?;
        Ok(Some(Layer { source: format!("the preset {name} in {}", self.label), ..layer }))
    }

    /// Without a repository's `build` and `bin`, which each revision reads from its own file.
    fn shared_entries<'a, 'i>(&self, table: &'a DeTable<'i>) -> Vec<Entry<'a, 'i>> {
        let is_heading = |key: &str| key == PRESETS || Section::all().any(|section| section.name == key);
        let mut entries = in_order(table);
        entries.retain(|(key, _)| {
            !(is_heading(key.get_ref()) || (self.root.is_some() && is_build_key(key.get_ref())))
        });
        entries
    }

    fn entries_under<'a, 'i>(
        &self,
        table: &'a DeTable<'i>,
        heading: &str,
    ) -> Result<Vec<Entry<'a, 'i>>, Error> {
        let Some((key, value)) = table.get_key_value(heading) else { return Ok(Vec::new()) };
        let line = if heading == PRESETS { "presets.NAME" } else { heading };
        let not_a_table = || self.toml.error_at_key(key, &format!("put its keys under a line [{line}]"));
        value.get_ref().as_table().map(in_order).ok_or_else(not_a_table)
    }

    fn layer(&self, entries: &[Entry<'_, '_>], section: Section, readers: Readers) -> Result<Layer, Error> {
        let fields = tables::read(&self.toml, entries, section, readers)?;
        Ok(Layer { fields, source: self.label.clone(), continues_flags: false, root: self.root.clone() })
    }
}

fn is_build_key(key: &str) -> bool {
    ["build", "bin"].iter().any(|name| key.eq_ignore_ascii_case(name))
}

#[cfg(test)]
impl ConfigFile {
    /// With a `root`, a repository's file; otherwise one for `--config`.
    pub(super) fn of_text(text: &str, root: Option<&str>) -> Self {
        let toml = TomlFile::from_bytes("test.toml".into(), text.into()).unwrap();
        Self { toml, label: "test.toml".into(), root: root.map(PathBuf::from) }
    }
}
