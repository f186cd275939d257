//! What the API answers. A client only passes a summary on, so it takes any release's as plain JSON.

use serde::{Deserialize, Serialize};

use super::Record;
use crate::model::Summary;

#[derive(Serialize, Deserialize)]
pub(crate) struct RunAnswer<S = Summary> {
    #[serde(flatten)]
    pub(crate) record: Record,
    pub(crate) summary: Option<S>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct RunDetails<S = Summary> {
    #[serde(flatten)]
    pub(crate) run: RunAnswer<S>,
    /// The summary as the command prints it.
    pub(crate) result: Option<String>,
    /// The end of it, if the run failed.
    pub(crate) log: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct RunList<S = Summary> {
    pub(super) runs: Vec<RunAnswer<S>>,
    pub(super) page: u32,
    pub(super) has_more: bool,
}
