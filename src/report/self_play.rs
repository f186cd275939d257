//! What a self-play run's data holds.

use super::html::{self, figures, section};
use super::results::shares;
use crate::records::Summary;
use crate::training::{Class, HarvestFigures};
use crate::wording::grouped;

pub(super) fn key_figures(harvest: &HarvestFigures) -> String {
    let mut shown = vec![("Positions", grouped(harvest.positions))];
    shown.extend(
        harvest.positions_per_second.map(|rate| ("Positions a second", grouped(rate.round() as u64))),
    );
    shown.push(("Lopsided starts drawn again", grouped(harvest.lopsided_starts)));
    figures(&shown)
}

pub(super) fn balance(summary: &Summary) -> Option<String> {
    let results = summary.self_play.as_ref()?.results;
    let rows = [
        ("White won".into(), "good", results.white_wins),
        ("Drawn".into(), "even", results.draws),
        ("Black won".into(), "good", results.black_wins),
    ];
    let games @ 1.. = rows.iter().map(|row| row.2).sum() else { return None };
    Some(section(
        "balance",
        "Result balance",
        &shares(&rows, games),
        "Games that ended in a fault are left out.",
    ))
}

pub(super) fn scores(summary: &Summary) -> Option<String> {
    let body = distribution(&summary.self_play.as_ref()?.score_distribution)?;
    Some(section("scores", "Scores", &body, "The positions written, by centipawns from White's side."))
}

pub(super) fn pieces(summary: &Summary) -> Option<String> {
    let body = distribution(&summary.self_play.as_ref()?.piece_groups())?;
    Some(section("material", "Pieces on the board", &body, "The positions written. Kings and pawns count."))
}

fn distribution(classes: &[Class]) -> Option<String> {
    let total @ 1.. = classes.iter().map(|class| class.positions).sum() else { return None };
    let rows: Vec<_> =
        classes.iter().map(|class| (html::text(&class.label()), "good", class.positions)).collect();
    Some(shares(&rows, total))
}
