//! How the games went: scores, endings and lengths.

use super::chart::Chart;
use super::html::{self, bars, capitalized, legend, section, segment};
use crate::diagnosis::{Lengths, ending_text, percent};
use crate::records::Summary;
use crate::wording::{count, grouped};

/// Each row is a label, a fill and a count, which is shown as a share of `total`.
pub(super) fn shares(rows: &[(String, &str, u64)], total: u64) -> String {
    let most = rows.iter().map(|row| row.2).max().unwrap_or(0);
    bars(rows.iter().map(|(label, class, number)| {
        let figure = format!("{} <small>{}</small>", grouped(*number), percent(*number, total));
        [label.clone(), segment(class, *number, most), figure]
    }))
}

pub(super) fn distribution(summary: &Summary) -> Option<String> {
    let cells = summary.counts.cells();
    let (total @ 1.., [first, _]) = (cells.iter().sum(), &summary.engines[..]) else { return None };
    let first = html::name(first);
    let (title, kinds, note): (_, &[_], _) = if summary.counts.is_paired() {
        let kinds =
            &[("0 – 2", "bad"), ("½ – 1½", "bad"), ("1 – 1", "even"), ("1½ – ½", "good"), ("2 – 0", "good")];
        let pairs = count(total, "pair");
        (
            "Pentanomial",
            kinds,
            format!("{pairs} by score, {first} first. A pair plays one opening with both colours."),
        )
    } else {
        let kinds = &[("Lost", "bad"), ("Drawn", "even"), ("Won", "good")];
        ("Results", kinds, format!("For {first}. The games are unpaired, so each is treated as independent."))
    };
    let rows = kinds.iter().zip(cells).map(|(&(label, class), &number)| (label.into(), class, number));
    Some(section("results", title, &shares(&rows.collect::<Vec<_>>(), total), &note))
}

pub(super) fn terminations(summary: &Summary) -> Option<String> {
    let endings = summary.terminations.iter().map(|(&ending, &games)| {
        (capitalized(&ending_text(ending)), if ending.is_fault() { "bad" } else { "good" }, games)
    });
    let mut rows: Vec<_> = endings.collect();
    if rows.is_empty() {
        return None;
    }
    rows.sort_by_key(|row| std::cmp::Reverse(row.2));
    if let unknown @ 1.. = summary.games.saturating_sub(summary.terminations.values().sum()) {
        rows.push(("Unknown".into(), "even", unknown));
    }
    Some(section("endings", "How the games ended", &shares(&rows, summary.games), ""))
}

pub(super) fn lengths(lengths: &Lengths) -> Option<String> {
    let mean = lengths.mean_moves()?;
    let used = lengths.bins.iter().rposition(|&bin| bin != [0, 0])? + 1;
    let tallest = lengths.bins.iter().map(|[decisive, drawn]| decisive + drawn).max()?;
    let width = Lengths::MOVES_A_BIN as f64;
    // With fewer than four games to its height, the axis would show fractions of a game.
    let mut chart = Chart::new(used as f64 * width, 0.0, tallest.max(4) as f64 * 1.05);
    for (index, bin) in lengths.bins.iter().enumerate() {
        let (span, [decisive, drawn]) =
            ((index as f64 + 0.08, index as f64 + 0.92), bin.map(|games| games as f64));
        let span = (span.0 * width, span.1 * width);
        chart.column("decisive", span, (0.0, decisive));
        chart.column("drawn", span, (decisive, decisive + drawn));
    }
    let state = format!("A game lasts {mean:.0} moves on average");
    let body =
        chart.finish("moves", &state) + &legend([("good", "decisive".into()), ("even", "drawn".into())]);
    let open_end =
        if used == lengths.bins.len() { " The last column holds all longer games too." } else { "" };
    Some(section("lengths", "Game lengths", &body, &format!("{state}.{open_end}")))
}
