//! Named settings, for the commands and for the service.

use std::collections::BTreeSet;

use super::{ConfigFile, Section};
use crate::base::Error;
use crate::builds::recipe_file::NAME;
use crate::run::request::{Layer, Request};

const BUILT_IN: [(&str, &str); 2] = [("stc", "8+0.08"), ("ltc", "40+0.4")];

/// The built-in presets, and those of these files. Of two files that define a name, the first counts.
pub(crate) struct Presets<'a> {
    pub(crate) files: Vec<&'a ConfigFile>,
    /// Whose they are, for a message.
    pub(crate) owner: &'a str,
}

impl Presets<'_> {
    pub(crate) fn names(&self) -> Result<BTreeSet<String>, Error> {
        Ok(self.defined_names()?.into_iter().chain(BUILT_IN.map(|(name, _)| name.into())).collect())
    }

    pub(crate) fn defined_names(&self) -> Result<Vec<String>, Error> {
        Ok(self.files.iter().map(|file| file.preset_names()).collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// The built-in clock lies under a file's preset of the same name, so that `ltc` is long unless it says otherwise.
    pub(crate) fn layers(&self, name: &str, section: Section) -> Result<Vec<Layer>, Error> {
        let defined =
            self.files.iter().find_map(|file| file.preset(name, section).transpose()).transpose()?;
        let built_in = BUILT_IN.into_iter().find(|&(known, _)| known == name).map(|(_, clock)| Layer {
            fields: section.plays().then(|| ("tc".into(), clock.into())).into_iter().collect(),
            source: format!("the preset {name}"),
            ..Layer::default()
        });
        let layers: Vec<_> = defined.into_iter().chain(built_in).collect();
        if layers.is_empty() {
            let (owner, names) = (self.owner, Vec::from_iter(self.names()?).join(", "));
            return Err(Error::input(format!(
                "{owner} has no preset `{name}`; it has {names}. Define others under [presets.NAME] in {NAME}"
            )));
        }
        Ok(layers)
    }
}

/// Each run of a chain starts when the one before has passed, so all but the last need a test.
pub(crate) fn check_chain<'a>(requests: impl DoubleEndedIterator<Item = &'a Request>) -> Result<(), Error> {
    if requests.rev().skip(1).any(|earlier| matches!(earlier.sprt(), Ok(None))) {
        return Err(Error::input(
            "a preset follows only a test that has passed; add --sprt ELO0,ELO1, or give one preset",
        ));
    }
    Ok(())
}

impl Request {
    /// Whether the two name the same programs and the same builds of the same revisions, whatever their settings are.
    pub(crate) fn names_same_engines(&self, other: &Self) -> bool {
        let names = |request: &Self| {
            let words = request.engine_words().filter(|word| ["cmd", "network"].contains(&&*word.key()));
            let names = words
                .map(ToString::to_string)
                .chain(request.named_revisions().into_iter().map(|named| named.name));
            (names.collect::<Vec<_>>(), request.revisions.build.clone(), request.revisions.bin.clone())
        };
        names(self) == names(other)
    }
}
