//! Faults, time, the book and the workers.

use super::html::{self, UNKNOWN, figures, section, table};
use crate::chess::Color;
use crate::diagnosis::{BookQuality, Diagnosis, percent, seconds_text, speed_text};
use crate::records::Summary;
use crate::referee::Termination;
use crate::wording::{count, grouped};

const FAULTS: [Termination; 4] =
    [Termination::Crash, Termination::Stall, Termination::IllegalMove, Termination::TimeForfeit];

fn known(figure: Option<f64>, text: fn(f64) -> String) -> String {
    figure.map_or(UNKNOWN.into(), text)
}

pub(super) fn faults(summary: &Summary) -> Option<String> {
    let endings: u64 = summary.terminations.values().sum();
    let rows = summary.faults.iter().filter(|(_, faults)| faults.total() > 0).map(|(name, faults)| {
        [html::name(name)].into_iter().chain(FAULTS.map(|fault| grouped(faults.count(fault)))).collect()
    });
    let body =
        table(&["Engine", "Crashes", "Stalls", "Illegal moves", "Lost on time"], rows).or_else(|| {
            let games = count(endings, "game");
            match FAULTS.iter().map(|&fault| summary.terminations(fault)).sum() {
                _ if endings == 0 => None,
                0 => Some(format!("<p>No crash, stall, illegal move or loss on time in {games}.</p>")),
                faults => Some(format!(
                    "<p>{} in {games}; the records do not say whose.</p>",
                    count(faults, "fault")
                )),
            }
        })?;
    Some(section("faults", "Faults", &body, ""))
}

pub(super) fn effort(diagnosis: &Diagnosis) -> Option<String> {
    let rows = diagnosis.engines().map(|(name, engine)| {
        vec![
            html::name(name),
            known(engine.effort.seconds_a_game(), seconds_text),
            known(engine.effort.seconds_a_move(), seconds_text),
            known(engine.effort.nodes_a_move(), speed_text),
            known(engine.effort.nodes_a_second(), speed_text),
        ]
    });
    let rows = rows.filter(|row| row[1..].iter().any(|cell| cell != UNKNOWN));
    let body = table(&["Engine", "Time a game", "Time a move", "Nodes a move", "Nodes a second"], rows)?;
    Some(section("time", "Time and speed", &body, ""))
}

pub(super) fn book(book: &BookQuality) -> Option<String> {
    let mut shown = vec![
        ("Draws", percent(book.results[1], book.games())),
        ("White's score", format!("{:.1}%", 100.0 * book.white_score()?)),
    ];
    let (one_sided, listed) = book.one_sided();
    if let openings @ 1.. = book.openings() {
        shown.extend([("Openings", grouped(openings)), ("One-sided", grouped(one_sided))]);
    }
    let rows = listed.iter().map(|listed| {
        let winner = if listed.winner == Color::White { "White" } else { "Black" };
        vec![listed.opening.to_string(), winner.into(), grouped(listed.games)]
    });
    let Some(list) = table(&["Opening", "Always won by", "Games"], rows) else {
        return Some(section("book", "The book", &figures(&shown), ""));
    };
    let which = if one_sided > listed.len() as u64 { "most played one-sided" } else { "one-sided" };
    let body = format!("{}<details><summary>The {which} openings</summary>{list}</details>", figures(&shown));
    let note = "An opening is one-sided if the same colour won all its games, and at least two. After one pair \
                that is often chance.";
    Some(section("book", "The book", &body, note))
}

pub(super) fn workers(diagnosis: &Diagnosis) -> Option<String> {
    let rows = diagnosis.workers().map(|(name, worker)| {
        let name = if name.is_empty() { UNKNOWN.into() } else { html::name(name) };
        vec![
            name,
            grouped(worker.games),
            known(worker.effort.nodes_a_second(), speed_text),
            grouped(worker.faults),
        ]
    });
    Some(section("workers", "Workers", &table(&["Worker", "Games", "Nodes a second", "Faults"], rows)?, ""))
}
