//! A typed command with the files that apply to it, and the requests that they make together.

use std::path::Path;

use super::{ConfigFile, Presets, Section, repository};
use crate::base::{Error, os, printable};
use crate::builds::Revision;
use crate::builds::recipe_file::NAME;
use crate::run::request::{Layer, Request};

/// A service chooses these for itself.
const LOCAL_KEYS: [&str; 6] = ["out", "log", "cache", "cluster", "lease", "concurrency"];

pub(crate) struct TypedRequest {
    flags: Request,
    section: Section,
    config: Option<ConfigFile>,
    repositorys: Option<ConfigFile>,
    /// In CI, the base that the working tree asks for, in case the base's own file names none.
    fallback: Option<Layer>,
    is_for_service: bool,
}

/// A request that needs no file any more.
pub(crate) struct Merged {
    pub(crate) request: Request,
    /// A line for each file or preset that gave it settings.
    pub(crate) taken: Vec<String>,
}

impl TypedRequest {
    pub(crate) fn read(flags: Request, section: Section, tell: &dyn Fn(String)) -> Result<Self, Error> {
        let config = flags.run.config.as_deref().map(ConfigFile::read).transpose()?;
        config.as_ref().map(|file| file.check(section)).transpose()?;
        let mut typed =
            Self { flags, section, config, repositorys: None, fallback: None, is_for_service: false };
        if typed.flags.run.no_config {
            return Ok(typed);
        }
        let root = repository::root();
        if Path::new(NAME).is_file() && typed.config.is_none() && root != std::env::current_dir().ok() {
            tell(format!(
                "Not reading the {NAME} here, which is not at a repository's root; for that, give --config {NAME}"
            ));
        }
        let Some(root) = root else { return Ok(typed) };
        let typed_base = typed.base()?;
        typed.repositorys = ConfigFile::of_working_tree(&root)?;
        // In CI too, so that a mistake is not merged.
        typed.repositorys.as_ref().map(|file| file.check(section)).transpose()?;
        if repository::is_in_ci() {
            typed.use_bases_file(&root, typed_base, tell)?;
        }
        Ok(typed)
    }

    /// So that a change cannot loosen the test that it has to pass.
    fn use_bases_file(
        &mut self,
        root: &Path,
        typed_base: Option<String>,
        tell: &dyn Fn(String),
    ) -> Result<(), Error> {
        let (own_base, is_typed) = (self.base()?, typed_base.is_some());
        let base = typed_base.or_else(repository::merge_target).or(own_base.clone());
        let Some(base) = base.filter(|base| base != Revision::WORKING_TREE) else { return Ok(()) };
        let has_settings = self.repositorys.as_ref().is_some_and(ConfigFile::has_settings);
        self.repositorys = match ConfigFile::of_base(root, &base) {
            Ok(file) => file,
            Err(error) if is_typed => return Err(error),
            Err(error) if has_settings => {
                return Err(Error::input(format!(
                    "in CI the settings come from the base's {NAME}, but {error}\nTo do without them, give --no-config"
                )));
            }
            // A job that only plays programs has no other need of the history.
            Err(_) => None,
        };
        self.repositorys.as_ref().map(|file| file.check(self.section)).transpose()?;
        if has_settings && !self.repositorys.as_ref().is_some_and(ConfigFile::has_settings) {
            tell(format!(
                "The settings in {NAME} do not apply yet: in CI they come from the base, which has none"
            ));
        }
        let fields = own_base.map(|_| ("base".into(), base.into())).into_iter().collect();
        self.fallback = Some(Layer { fields, source: NAME.into(), ..Layer::default() });
        Ok(())
    }

    fn base(&self) -> Result<Option<String>, Error> {
        Ok(self.flags.over(&self.file_layers()?)?.revisions.base)
    }

    /// Leaves out the settings of `runner.toml` that are about this machine.
    pub(crate) fn for_service(self) -> Self {
        Self { is_for_service: true, ..self }
    }

    pub(crate) fn presets(&self) -> Presets<'_> {
        let files: Vec<_> = self.config.iter().chain(&self.repositorys).collect();
        Presets { owner: files.last().map_or("runner", |file| &file.label), files }
    }

    /// The presets that the flags choose, or else a file.
    pub(crate) fn chosen_presets(&self) -> Result<Vec<String>, Error> {
        Ok(self.flags.over(&self.file_layers()?)?.run.preset)
    }

    /// The command as it was typed, without the flags that choose files and presets.
    pub(crate) fn flags(&self) -> Request {
        let mut flags = self.flags.clone();
        (flags.run.config, flags.run.no_config, flags.run.preset) = (None, false, Vec::new());
        flags
    }

    fn file_layers(&self) -> Result<Vec<Layer>, Error> {
        let files = self.config.iter().chain(&self.repositorys).map(|file| file.layers(self.section));
        Ok(files.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().chain(self.fallback.clone()).collect())
    }

    pub(crate) fn merge(&self, preset: Option<&str>) -> Result<Merged, Error> {
        let mut layers =
            preset.map(|name| self.presets().layers(name, self.section)).transpose()?.unwrap_or_default();
        layers.extend(self.file_layers()?);
        let draft = self.flags.over(&layers)?;
        for layer in &mut layers {
            layer.start_paths_at_root(&draft)?;
            if self.is_for_service && layer.root.is_some() {
                layer.fields.retain(|key, _| !LOCAL_KEYS.contains(&key.as_str()));
            }
        }
        let (mut request, parts) = self.flags.merge(&layers)?;
        request.run.preset.clear();
        // Before it is shown, since it may hold a password.
        request.extent.cluster.as_deref().map(crate::workers::cluster::check_address).transpose()?;

        let mut taken: Vec<(&str, Vec<String>)> = Vec::new();
        for (layer, part) in layers.iter().zip(parts).rev() {
            let words = part.words()?.split_off(1);
            match taken.last_mut() {
                Some((source, earlier)) if *source == layer.source => earlier.extend(words),
                _ if words.is_empty() => {}
                _ => taken.push((&layer.source, words)),
            }
        }
        let line = |(source, words): &(&str, Vec<String>)| {
            printable(&format!("From {source}: {}", os::shell_line(words)), usize::MAX)
        };
        Ok(Merged { taken: taken.iter().map(line).collect(), request })
    }
}
