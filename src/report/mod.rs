//! `report.html`: one page that needs no network, and whose size does not grow with the games.

mod chart;
mod findings;
mod html;
mod progress;
mod ratings;
mod replay;
mod results;
mod self_play;
mod stored_games;
#[cfg(test)]
mod tests;
mod thrown;
mod verdict;
mod viewer;

pub(crate) use replay::Replay;
pub(crate) use stored_games::replays_from_run;

use crate::diagnosis::Diagnosis;
use crate::records::Summary;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; \
                      img-src data:; base-uri 'none'; form-action 'none'";

/// The whole page. A section with nothing to show is left out.
pub(crate) fn render(summary: &Summary, diagnosis: &Diagnosis, replays: &[Replay]) -> String {
    let path = diagnosis.path(summary.counts.is_paired());
    let sections = [
        thrown::alert(diagnosis, replays),
        verdict::warnings(summary),
        ratings::table(summary),
        ratings::cross_table(summary),
        ratings::superiority(summary),
        self_play::balance(summary),
        self_play::scores(summary),
        self_play::pieces(summary),
        progress::llr(diagnosis.test(), &path),
        progress::elo(&path),
        results::distribution(summary),
        results::terminations(summary),
        results::lengths(diagnosis.lengths()),
        thrown::table(diagnosis),
        findings::faults(summary),
        findings::effort(diagnosis),
        findings::book(diagnosis.book()),
        findings::workers(diagnosis),
        viewer::section(diagnosis, replays),
    ];
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <link rel=\"icon\" href=\"data:,\">\n<title>{title}</title>\n<style>\n{style}</style>\n</head>\n\
         <body>\n{header}\n<main>\n{sections}</main>\n{footer}\n</body>\n</html>\n",
        title = verdict::title(summary),
        style = include_str!("page.css"),
        header = verdict::header(summary),
        sections = sections.into_iter().flatten().collect::<String>(),
        footer = verdict::footer(summary),
    )
}
