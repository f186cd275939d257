//! What `bisect.html` and `history.html` take.

use minijinja::Value;

use crate::model::Summary;

pub(super) fn bisection(summary: &Summary) -> Option<Value> {
    summary.bisect.as_ref().map(|it| minijinja::value::Serde(it).into())
}

pub(super) fn history(summary: &Summary) -> Option<Value> {
    summary.record.as_ref().map(|record| minijinja::value::Serde(&record.history).into())
}
