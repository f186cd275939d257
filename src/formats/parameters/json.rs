//! weather-factory's form.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};

use super::{ListedParameter, Problem};
use crate::stats::spsa::Steps;

const FORM: &str = r#"write {"name": {"value": 50, "min_value": 0, "max_value": 100, "step": 5}}"#;

#[derive(Deserialize)]
struct Fields {
    value: f64,
    min_value: f64,
    max_value: f64,
    step: f64,
}

/// Keeps the order, and the names that are given twice.
struct Entries;

impl<'de> Visitor<'de> for Entries {
    type Value = Vec<(String, Fields)>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

pub(super) fn parse(text: &str) -> Result<Vec<ListedParameter>, Problem> {
    let mut reader = serde_json::Deserializer::from_slice(text.as_bytes());
    let entries = reader.deserialize_map(Entries).and_then(|entries| reader.end().map(|()| entries));
    let entries = entries.map_err(|cause| {
        (cause.line() as u64, crate::base::printable(&cause.to_string(), 200), FORM.to_owned())
    })?;
    let (mut rest, mut line) = (text, 1);
    let parameter = |(name, fields): (String, Fields)| {
        if let Some((before, after)) = rest.split_once(&format!("\"{name}\"")) {
            (rest, line) = (after, line + before.matches('\n').count() as u64);
        }
        let Fields { value: start, min_value: min, max_value: max, step } = fields;
        let steps = Some(Steps::AtStart { step });
        ListedParameter { line, name: name.trim().to_owned(), is_integer: None, start, min, max, steps }
    };
    Ok(entries.into_iter().map(parameter).collect())
}
