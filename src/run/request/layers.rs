//! Merging a request's layers: its flags, then a preset, then a config file.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Request, Word};
use crate::base::Error;

/// The settings that one place gives, by their flags' ids. Unlike flags, it can turn a switch off.
#[derive(Clone, Debug)]
pub(crate) struct Layer(pub(super) Map<String, Value>);

/// Two ways to give one setting.
const LENGTH: [&str; 2] = ["games", "rounds"];

impl Request {
    /// The settings that it gives.
    pub(super) fn fields(&self) -> Result<Map<String, Value>, Error> {
        let mut fields =
            Map::deserialize(serde_json::to_value(self).map_err(Error::input)?).map_err(Error::input)?;
        fields.retain(|_, value| ![Value::Null, json!(false), json!([])].contains(value));
        Ok(fields)
    }

    fn of_fields(fields: &Map<String, Value>) -> Result<Self, Error> {
        let mut all = json!(Self::default());
        fields.iter().for_each(|(key, value)| all[key] = value.clone());
        Self::deserialize(all).map_err(Error::input)
    }

    pub(crate) fn as_layer(&self) -> Result<Layer, Error> {
        self.fields().map(Layer)
    }

    /// Takes each setting that it lacks from the first of `layers` that has it.
    pub(crate) fn over(&self, layers: &[Layer]) -> Result<Self, Error> {
        let mut fields = self.fields()?;
        for Layer(lower) in layers {
            let (upper, mut each) = (Self::of_fields(&fields)?, Self::of_fields(lower)?.each);
            each.retain(|word| !upper.outranks(word));
            each.extend(upper.each);
            // Only the first word may be bare.
            each.sort_by_key(|word| !matches!(word, Word::Bare(_)));
            fields.insert("each".into(), json!(each));
            let has_length = LENGTH.iter().any(|&key| fields.contains_key(key));
            for (key, value) in
                lower.iter().filter(|(key, _)| !(has_length && LENGTH.contains(&key.as_str())))
            {
                fields.entry(key).or_insert_with(|| value.clone());
            }
        }
        let mut merged = Self::of_fields(&fields)?;
        // A repository's runner.toml can then also serve for engines that are already built.
        let revisions = &mut merged.revisions;
        let names_revision = revisions.base.is_some() || revisions.candidate.is_some();
        if !merged.engine.is_empty() && !names_revision && self.revisions.roles().is_empty() {
            (revisions.build, revisions.bin) = (None, None);
        }
        Ok(merged)
    }

    /// Whether it sets what this word of a lower layer's `each` sets.
    fn outranks(&self, word: &Word) -> bool {
        let by_flag = self.limits.engine_limits();
        word.limit().is_some_and(|limit| by_flag.or(limit) == by_flag)
            || self.each.iter().any(|own| own.key() == word.key())
    }
}
