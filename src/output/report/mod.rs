//! `report.html`: one page that needs no network, and whose size does not grow with the games.
//!
//! The `_data` modules prepare plain values. The templates hold the markup and the wording.

mod bisect_data;
pub(crate) mod chart;
mod chart_data;
mod comparison_data;
mod diagnosis_data;
mod record_data;
mod replay;
mod stored_games;
mod summary_data;
pub(crate) mod templates;
#[cfg(test)]
mod tests;
mod tuning_data;

use minijinja::{Value, context};
use serde::{Deserialize, Serialize};

pub(crate) use replay::Replay;
pub(crate) use stored_games::{StoredGames, replays_from_run};

use crate::model::diagnosis::{BookFigures, Diagnosis};
use crate::model::{Summary, TuningPath};
use crate::stats::Counts;

/// These keep the page small whatever a file holds.
const LONGEST_NAME: usize = 80;
const LONGEST_TEXT: usize = 1000;

/// All that a report shows, but for the games' moves. It is stored only as a cache, so its form may change.
#[derive(Serialize, Deserialize)]
pub(crate) struct Report {
    pub(crate) summary: Summary,
    pub(crate) diagnosis: Diagnosis<BookFigures>,
    /// The summary's own JSON leaves these two out.
    counts: Option<Counts>,
    tuning_path: TuningPath,
}

impl Report {
    pub(crate) fn new(summary: Summary, diagnosis: &Diagnosis) -> Self {
        let tuning_path = summary.tune.as_ref().map(|tune| tune.path.clone()).unwrap_or_default();
        Self { counts: summary.counts, tuning_path, summary, diagnosis: diagnosis.summed_up() }
    }

    pub(crate) fn from_json(json: &[u8]) -> Option<Self> {
        let mut report: Self = serde_json::from_slice(json).ok()?;
        (report.summary.counts, report.summary.findings) = (report.counts, report.diagnosis.urgent_lines());
        Some(report)
    }

    /// What `header.html` and `sections.html` take. A section with nothing to show is left out. In the service, each
    /// game has a page of its own below `game_pages`.
    pub(crate) fn template_data(&self, replays: &[Replay], game_pages: Option<String>) -> Value {
        let Self { summary, diagnosis, tuning_path, .. } = self;
        let last = summary.exact_counts().filter(|_| summary.engines.len() == 2);
        let history = last.map(|counts| diagnosis.path.ending_in(counts)).unwrap_or_default();
        context! {
            summary => summary_data::all(summary, tuning_path),
            diagnosis => diagnosis_data::all(diagnosis, replays),
            record => record_data::all(summary),
            bisect => bisect_data::bisection(summary),
            history => bisect_data::history(summary),
            llr => diagnosis.test.and_then(|test| chart_data::llr(test, &history)),
            elo => chart_data::elo(&history),
            lengths => chart_data::lengths(&diagnosis.lengths),
            game_pages,
            version => env!("CARGO_PKG_VERSION"),
        }
    }

    pub(crate) fn page(&self, replays: &[Replay]) -> String {
        templates::render("report.html", self.template_data(replays, None))
    }
}

fn shortened(text: &str, letters: usize) -> String {
    text.char_indices().nth(letters).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

fn short_name(name: &str) -> String {
    shortened(name, LONGEST_NAME)
}

fn short_text(text: &str) -> String {
    shortened(text, LONGEST_TEXT)
}
