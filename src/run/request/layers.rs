//! Merging a request's layers: its flags, then a preset, then the files.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Kind, Request, SprtFlags, Word, revision_in};
use crate::base::Error;

/// The settings that one place gives.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layer {
    /// By their flags' ids. Unlike flags, these can turn a switch off.
    pub(super) fields: Map<String, Value>,
    /// The place, as a run names it.
    pub(super) source: String,
    /// A `--config` file continues the command line, so the limits and a tournament's engines of the two add up.
    pub(super) continues_flags: bool,
    /// The repository's root, if the layer is from its `runner.toml`.
    pub(super) root: Option<PathBuf>,
}

impl Request {
    /// The settings that it gives.
    pub(super) fn fields(&self) -> Result<Map<String, Value>, Error> {
        let mut fields =
            Map::deserialize(serde_json::to_value(self).map_err(Error::input)?).map_err(Error::input)?;
        fields.retain(|_, value| ![Value::Null, json!(false), json!([])].contains(value));
        Ok(fields)
    }

    pub(super) fn of_fields(fields: &Map<String, Value>) -> Result<Self, Error> {
        let mut all = json!(Self::default());
        fields.iter().for_each(|(key, value)| all[key] = value.clone());
        Self::deserialize(all).map_err(Error::input)
    }

    /// For a request that already has the settings of its files.
    pub(crate) fn as_layer(&self) -> Result<Layer, Error> {
        Ok(Layer { fields: self.fields()?, continues_flags: true, ..Layer::default() })
    }

    /// Takes each setting that it lacks from the first of `layers` that has it.
    pub(crate) fn over(&self, layers: &[Layer]) -> Result<Self, Error> {
        self.merge(layers).map(|(merged, _)| merged)
    }

    /// As [`Self::over`], and with what each layer gave.
    pub(super) fn merge(&self, layers: &[Layer]) -> Result<(Self, Vec<Self>), Error> {
        let (mut fields, mut parts) = (self.fields()?, Vec::<Self>::new());
        for layer in layers {
            let (upper, mut each) = (Self::of_fields(&fields)?, Self::of_fields(&layer.fields)?.each);
            let adds_up = layer.continues_flags && !parts.iter().any(Self::limits_all_engines);
            let replaces_limits = upper.limits_all_engines() && !adds_up;
            each.retain(|word| !(upper.outranks(word) || (replaces_limits && limits_search(word))));
            let mut taken = layer.fields.clone();
            taken.retain(|key, _| match key.as_str() {
                _ if fields.contains_key(key) => false,
                "tc" | "st" | "nodes" | "soft_nodes" | "depth" => !replaces_limits,
                key => !upper.displaces(key, layer),
            });
            taken.insert("each".into(), json!(each));
            parts.push(Self { kind: self.kind, ..Self::of_fields(&taken)? });
            each.extend(upper.each);
            // Only the first word may be bare.
            each.sort_by_key(|word| !matches!(word, Word::Bare(_)));
            fields.extend(taken);
            fields.insert("each".into(), json!(each));
        }
        let mut merged = Self::of_fields(&fields)?;
        let (is_prebuilt, has_no_test) = (self.is_prebuilt(&merged), merged.test.is_off());
        for request in parts.iter_mut().chain([&mut merged]) {
            (request.run.config, request.run.no_config) = (None, false);
            // One file can then also serve for engines that are already built.
            if is_prebuilt {
                (request.revisions.build, request.revisions.bin) = (None, None);
                request.each.retain(|word| !matches!(word, Word::Network(_)) || self.outranks(word));
            }
            if has_no_test {
                request.test = SprtFlags::default();
            }
        }
        Ok((merged, parts))
    }

    /// Whether the engines of `merged` need no build, and these flags ask for none.
    fn is_prebuilt(&self, merged: &Self) -> bool {
        !merged.engine.is_empty()
            && !merged.names_candidate_or_base()
            && merged.engine.iter().all(|words| revision_in(words).is_none())
            && !self.builds_revisions()
    }

    fn names_candidate_or_base(&self) -> bool {
        self.revisions.base.is_some() || self.revisions.candidate.is_some()
    }

    fn limits_all_engines(&self) -> bool {
        let (by_flag, has_limit) =
            (self.limits.engine_limits(), |words: &Vec<Word>| words.iter().any(limits_search));
        by_flag != Default::default()
            || has_limit(&self.each)
            || (!self.engine.is_empty()
                && self.engine.iter().all(has_limit)
                && !self.names_candidate_or_base())
    }

    /// Whether it says in another way what this key of a lower layer says.
    fn displaces(&self, key: &str, layer: &Layer) -> bool {
        let is_tournament = self.kind == Kind::Tournament;
        match key {
            "games" | "rounds" => self.extent.games.is_some() || self.tournament.rounds.is_some(),
            "base" | "candidate" => !(self.engine.is_empty() || (is_tournament && layer.continues_flags)),
            "engine" => self.names_candidate_or_base() && !is_tournament,
            "stopping" | "model" => self.test.is_fit(),
            "cluster" | "build_on_workers" => self.run.prepare,
            _ => false,
        }
    }

    /// Whether it sets what this word of a lower layer's `each` sets.
    fn outranks(&self, word: &Word) -> bool {
        let by_flag = self.limits.engine_limits();
        word.limit().is_some_and(|limit| by_flag.or(limit) == by_flag)
            || self.each.iter().any(|own| own.key() == word.key())
    }
}

fn limits_search(word: &Word) -> bool {
    word.limit().is_some() && !matches!(word, Word::TimeMargin(_))
}
