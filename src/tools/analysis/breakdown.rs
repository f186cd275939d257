//! The candidate's results by colour, opening, termination or worker.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use serde::Serialize;

use super::pool::Pool;
use crate::formats::excerpt;
use crate::model::{Pairing, Row, elo_text};
use crate::referee::Termination;

/// What a table groups games by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub(crate) enum By {
    #[value(alias = "color")]
    Colour,
    Opening,
    Termination,
    Worker,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Colour(usize),
    Opening(u64),
    Termination(Termination),
    Worker(Arc<str>),
    Unknown,
}

pub(super) struct Breakdown {
    by: By,
    groups: BTreeMap<Key, Pairing>,
}

impl Breakdown {
    pub(super) fn new(by: By) -> Self {
        Self { by, groups: BTreeMap::new() }
    }

    fn key(&self, row: &Row) -> Key {
        match self.by {
            By::Colour => Key::Colour(usize::from(row.engines[0] != 0)),
            By::Opening => row.opening.map_or(Key::Unknown, Key::Opening),
            By::Termination => row.termination.map_or(Key::Unknown, Key::Termination),
            By::Worker if row.worker.is_empty() => Key::Unknown,
            By::Worker => Key::Worker(Arc::clone(&row.worker)),
        }
    }

    /// Counts a pair or a single game, if the candidate plays in it.
    pub(super) fn add(&mut self, rows: &[Row]) {
        match rows {
            [first, ..] if !first.engines.contains(&0) => {}
            [first, second] if self.key(first) == self.key(second) => {
                self.groups
                    .entry(self.key(first))
                    .or_default()
                    .add_pair([first, second].map(|row| row.half_points(0)));
            }
            _ => rows
                .iter()
                .for_each(|row| self.groups.entry(self.key(row)).or_default().add_single(row.half_points(0))),
        }
    }

    pub(super) fn into_table(self, pool: &Pool) -> Table {
        let group = |(key, pairing): (Key, Pairing)| {
            let [losses, draws, wins] = pairing.games;
            let (name, start) = match key {
                Key::Colour(side) => (["white", "black"][side].into(), None),
                Key::Opening(number) => (number.to_string(), pool.opening_name(number).map(String::from)),
                Key::Termination(ending) => (ending.to_string(), None),
                Key::Worker(name) => (name.to_string(), None),
                Key::Unknown => ("unknown".into(), None),
            };
            let score = pairing.counts().score();
            Group { name, start, games: wins + draws + losses, wins, draws, losses, score, pairing }
        };
        Table { by: self.by, groups: self.groups.into_iter().map(group).collect() }
    }
}

#[derive(Serialize)]
pub(super) struct Table {
    by: By,
    groups: Vec<Group>,
}

#[derive(Serialize)]
struct Group {
    name: String,
    /// An opening's FEN, moves or name.
    #[serde(skip_serializing_if = "Option::is_none")]
    start: Option<String>,
    games: u64,
    wins: u64,
    draws: u64,
    losses: u64,
    score: Option<f64>,
    #[serde(skip)]
    pairing: Pairing,
}

impl Display for Table {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let heading = format!("{:?}", self.by);
        let width = self
            .groups
            .iter()
            .map(|group| excerpt(&group.name).chars().count())
            .fold(heading.len(), usize::max);
        // An opening has too few games for an Elo, and a termination is chosen by the result.
        let has_elo = matches!(self.by, By::Colour | By::Worker);
        let last = if has_elo { "  Elo (logistic, 95%)" } else { "" };
        writeln!(out, "{heading:<width$}    Games      Won    Drawn     Lost    Score{last}")?;
        for Group { name, start, games, wins, draws, losses, score, pairing } in &self.groups {
            let (name, percent) = (excerpt(name), 100.0 * score.unwrap_or_default());
            write!(out, "{name:<width$} {games:>8} {wins:>8} {draws:>8} {losses:>8} {percent:>7.2}%")?;
            match start {
                _ if has_elo => writeln!(out, "  {}", elo_text(&pairing.counts())),
                Some(start) => writeln!(out, "  {}", excerpt(start)),
                None => writeln!(out),
            }?;
        }
        Ok(())
    }
}
