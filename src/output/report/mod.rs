//! `report.html`: one page that needs no network, and whose size does not grow with the games.
//!
//! The `_data` modules prepare plain values. The templates hold the markup and the wording.

pub(crate) mod chart;
mod chart_data;
mod diagnosis_data;
mod replay;
mod stored_games;
mod summary_data;
pub(crate) mod templates;
#[cfg(test)]
mod tests;
mod tuning_data;

use minijinja::context;

pub(crate) use replay::Replay;
pub(crate) use stored_games::replays_from_run;

use crate::model::Summary;
use crate::model::diagnosis::Diagnosis;

/// These keep the page small whatever a file holds.
const LONGEST_NAME: usize = 80;
const LONGEST_TEXT: usize = 1000;

/// The whole page. A section with nothing to show is left out.
pub(crate) fn render(summary: &Summary, diagnosis: &Diagnosis, replays: &[Replay]) -> String {
    let history =
        if summary.engines.len() == 2 { diagnosis.path.ending_in(summary.counts) } else { Vec::new() };
    let data = context! {
        summary => summary_data::all(summary),
        diagnosis => diagnosis_data::all(diagnosis, replays),
        llr => diagnosis.test.and_then(|test| chart_data::llr(test, &history)),
        elo => chart_data::elo(&history),
        lengths => chart_data::lengths(&diagnosis.lengths),
        version => env!("CARGO_PKG_VERSION"),
    };
    templates::render("report.html", data)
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
