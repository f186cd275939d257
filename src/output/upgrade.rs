//! Bringing an earlier release's `run.json` to today's form. No other code asks which release wrote one.
//!
//! A new setting that is left out unless it is set needs nothing here. One that every run stores needs a
//! line that says how runs played before it.

use serde_json::{Value, json};

/// Whether the release that wrote these fields also wrote checksums. The two came together.
pub(super) fn must_have_checksums(stored: &Value) -> bool {
    stored["weighs_repeats"] == true
}

/// Adds the settings that the file lacks. Checksums are of the fields as stored, so test them first.
pub(super) fn manifest(mut stored: Value) -> Value {
    for (parent, key, before) in [
        ("", "record", json!({ "started": stored["started"] })),
        ("", "event", json!("match")),
        ("", "pin", json!(false)),
        ("", "weighs_repeats", json!(false)),
        ("/openings", "drops_stale_rights", json!(false)),
        ("/rules", "check_pv", json!(false)),
        ("/rules", "line_check", json!({ "ends_at_draws": false, "whole_mates": false })),
        ("/rules/adjudication/resign", "either_sign", json!(false)),
    ] {
        add(stored.pointer_mut(parent), key, before);
    }
    for engine in stored.get_mut("engines").and_then(Value::as_array_mut).into_iter().flatten() {
        add(Some(engine), "declared", json!({}));
    }
    stored
}

fn add(parent: Option<&mut Value>, key: &str, value: Value) {
    if let Some(Value::Object(fields)) = parent {
        fields.entry(key).or_insert(value);
    }
}
