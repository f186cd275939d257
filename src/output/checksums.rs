//! Checksums of the settings that decide a run's games, so that an edit is noticed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

/// Keys, at any depth, that say how long or where a run plays. Files are pinned by their hashes.
const FREE_KEYS: &[&str] = &[
    "address",
    "anchors",
    "checksums",
    "command",
    "concurrency",
    "declared",
    "file",
    "folders",
    "games",
    "isolated",
    "lease",
    "log",
    "max_faults",
    "max_time",
    "path",
    "pgn_fields",
    "pin",
    "positions",
    "record",
    "runner_version",
    "search_signature",
    "sitting",
    "started",
    "startup_timeout",
    "stderr",
    "writes",
];

/// By the key at the top of the settings.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Checksums(BTreeMap<String, String>);

impl Checksums {
    /// Of the JSON as it is stored, so that a setting which a later release adds changes nothing.
    pub(crate) fn of(settings: &Value) -> Self {
        let checksum = |(key, value): (&String, &Value)| {
            let mut hasher = Sha256::new();
            add(value, &mut hasher);
            (key.clone(), hex::encode(&hasher.finalize()[..4]))
        };
        Self(deciding_fields(settings).into_iter().map(checksum).collect())
    }

    pub(crate) fn with(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }

    /// A key that was changed, added or removed since `earlier`.
    pub(crate) fn changed_since<'a>(&'a self, earlier: &'a Self) -> Option<&'a str> {
        earlier
            .0
            .keys()
            .chain(self.0.keys())
            .find(|&key| self.0.get(key) != earlier.0.get(key))
            .map(String::as_str)
    }
}

/// Fields that are not set are left out.
fn deciding_fields(value: &Value) -> BTreeMap<&String, &Value> {
    let fields = value.as_object().into_iter().flatten();
    fields.filter(|(key, value)| !FREE_KEYS.contains(&key.as_str()) && !value.is_null()).collect()
}

/// Blind to what an editor may change in saving: the order of keys, and `60` for `60.0`.
fn add(value: &Value, hasher: &mut Sha256) {
    match value {
        Value::Object(_) => {
            for (key, value) in deciding_fields(value) {
                hasher.update(key);
                add(value, hasher);
            }
        }
        Value::Array(items) => items.iter().for_each(|item| add(item, hasher)),
        Value::Number(number) => hasher.update(number.to_string().trim_end_matches(".0")),
        other => hasher.update(other.to_string()),
    }
    hasher.update(";");
}
