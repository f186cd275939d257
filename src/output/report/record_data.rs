//! What `record.html` takes.

use minijinja::Value;

use crate::model::Summary;

pub(super) fn all(summary: &Summary) -> Option<Value> {
    summary.record.as_ref().map(|it| minijinja::value::Serde(it).into())
}
