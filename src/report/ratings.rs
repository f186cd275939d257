//! Three or more engines: their ratings, and each against each.

use super::html::{self, UNKNOWN, section};
use crate::records::{Standing, Summary, points};
use crate::wording::grouped;

/// A square table shows this many engines, the strongest.
const MOST_COLUMNS: usize = 24;
/// The superiority at which a 95% interval of the gap leaves out zero.
const CLEAR_LEAD: f64 = 0.975;

fn lines(summary: &Summary) -> Option<&[Standing]> {
    Some(&summary.ratings.as_ref()?.0)
}

/// Who is first, if every engine compares with every other.
pub(super) fn lead(summary: &Summary, games: &str) -> Option<String> {
    let lines @ [first, second, ..] = lines(summary)? else { return None };
    if lines.iter().any(|line| line.group != first.group) {
        return None;
    }
    let (leader, next, gap) = (html::name(&first.name), html::name(&second.name), first.elo? - second.elo?);
    let is_clear =
        first.superiority[1..].iter().all(|chance| chance.is_some_and(|chance| chance >= CLEAR_LEAD));
    Some(match (is_clear, first.sweep || second.sweep) {
        (true, true) => format!("{leader} is the strongest over {games}, ahead of {next}."),
        (true, false) => {
            format!("{leader} is the strongest over {games}, about {gap:.0} Elo ahead of {next}.")
        }
        (false, _) => format!("{leader} is rated first after {games}, but is not clearly the strongest."),
    })
}

pub(super) fn table(summary: &Summary) -> Option<String> {
    let lines = lines(summary)?;
    let is_split = lines.iter().any(|line| line.group > 1);
    let rows = lines.iter().zip(1..).map(|(line, rank)| {
        let [elo, interval] = match line.elo.zip(line.elo_error) {
            Some((elo, 0.0)) => [format!("{elo:.1}"), "anchor".into()],
            Some((elo, error)) => [
                format!("{elo:.1} <small>± {error:.1}</small>"),
                format!(
                    "{:.0} to {:.0}{}",
                    elo - error,
                    elo + error,
                    if line.sweep { ", sweep" } else { "" }
                ),
            ],
            None => [UNKNOWN; 2].map(String::from),
        };
        let score = (line.games > 0).then(|| format!("{:.1}%", 100.0 * line.points / line.games as f64));
        let cells =
            [heading(line, rank), elo, interval, grouped(line.games), score.unwrap_or(UNKNOWN.into())];
        cells.into_iter().chain(is_split.then(|| line.group.to_string())).collect()
    });
    let headings = ["Engine", "Elo", "95% interval", "Games", "Score", "Group"];
    let body = html::table(&headings[..5 + usize::from(is_split)], rows)?;
    let note = "Logistic Elo from one fit of all the games. An interval is relative to the anchors, or else to the \
                mean; to compare two engines, see their superiority.";
    Some(section("ratings", "Ratings", &body, note))
}

pub(super) fn cross_table(summary: &Summary) -> Option<String> {
    square(
        summary,
        "cross",
        "Cross table",
        "The points of the row against the column, and their games.",
        |line, other| {
            let games = line.against[other]?;
            Some(format!("{}<small>/{}</small>", points(games), games.iter().sum::<u64>()))
        },
    )
}

pub(super) fn superiority(summary: &Summary) -> Option<String> {
    square(
        summary,
        "superiority",
        "Superiority",
        "The likelihood that the row is stronger than the column.",
        |line, other| Some(format!("{:.1}%", 100.0 * line.superiority[other]?)),
    )
}

fn heading(line: &Standing, rank: usize) -> String {
    format!("<small>{rank}</small> {}", html::name(&line.name))
}

fn square(
    summary: &Summary,
    id: &str,
    title: &str,
    note: &str,
    cell: impl Fn(&Standing, usize) -> Option<String>,
) -> Option<String> {
    let lines = lines(summary)?;
    let size = lines.len().min(MOST_COLUMNS);
    let ranks: Vec<String> = (1..=size).map(|rank| rank.to_string()).collect();
    let headings: Vec<&str> = ["Engine"].into_iter().chain(ranks.iter().map(String::as_str)).collect();
    let rows = lines.iter().zip(1..=size).map(|(line, rank)| {
        let cells = (0..size).map(|other| cell(line, other).unwrap_or(UNKNOWN.into()));
        [heading(line, rank)].into_iter().chain(cells).collect()
    });
    let cut =
        if size < lines.len() { format!(" Only the first {size} engines are shown.") } else { String::new() };
    Some(section(id, title, &html::table(&headings, rows)?, &format!("{note}{cut}")))
}
