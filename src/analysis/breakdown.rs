//! The candidate's results by colour, opening, termination, worker or run.

use std::collections::{BTreeMap, HashSet};
use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use serde::Serialize;

use super::pool::Pool;
use crate::formats::excerpt;
use crate::model::{Pairing, Row, elo_text, pair_key};
use crate::referee::Termination;
use crate::stats::{Counts, Repeats};

/// What a table groups games by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub(crate) enum By {
    #[value(alias = "color")]
    Colour,
    Opening,
    Termination,
    Worker,
    Run,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Colour(usize),
    Opening(u64),
    Termination(Termination),
    Worker(Arc<str>),
    Run(usize),
    Unknown,
}

/// A pair or a single game.
pub(super) struct Unit<'a> {
    pub(super) input: usize,
    pub(super) rows: &'a [Row],
    /// The opening's key, which is the same in every input.
    pub(super) opening: Option<u64>,
    pub(super) is_distinct: bool,
    pub(super) is_copy: bool,
    /// Whether the figures count pairs.
    pub(super) is_paired: bool,
}

#[derive(Default)]
struct Results {
    distinct: Pairing,
    pairs: Repeats<5>,
    /// Games that are in another group than their partners.
    halves: Repeats<3>,
}

pub(super) struct Breakdown {
    by: By,
    groups: BTreeMap<Key, Results>,
    /// A run's line is what that run gives alone, so it has its own duplicates.
    seen_in_run: HashSet<(usize, u64)>,
}

impl Breakdown {
    pub(super) fn new(by: By) -> Self {
        Self { by, groups: BTreeMap::new(), seen_in_run: HashSet::new() }
    }

    fn key(&self, input: usize, row: &Row) -> Key {
        match self.by {
            By::Colour => Key::Colour(usize::from(row.engines[0] != 0)),
            By::Opening => row.opening.map_or(Key::Unknown, Key::Opening),
            By::Termination => row.termination.map_or(Key::Unknown, Key::Termination),
            By::Worker if row.worker.is_empty() => Key::Unknown,
            By::Worker => Key::Worker(Arc::clone(&row.worker)),
            By::Run => Key::Run(input),
        }
    }

    /// Counts it if the candidate plays in it.
    pub(super) fn add(
        &mut self,
        &Unit { input, rows, opening, mut is_distinct, is_copy, is_paired }: &Unit<'_>,
    ) {
        if !rows[0].engines.contains(&0) || is_copy && self.by != By::Run {
            return;
        }
        if let (By::Run, [first, second]) = (self.by, rows) {
            is_distinct = pair_key(first, second).is_none_or(|key| self.seen_in_run.insert((input, key)));
        }
        match rows {
            [first, second] if is_paired && self.key(input, first) == self.key(input, second) => {
                let points = [first, second].map(|row| row.half_points(0));
                let results = self.groups.entry(self.key(input, first)).or_default();
                results.pairs.add(opening, points[0] + points[1], is_distinct);
                if is_distinct {
                    results.distinct.add_pair(points);
                }
            }
            _ => {
                for row in rows {
                    let results = self.groups.entry(self.key(input, row)).or_default();
                    if is_paired {
                        results.halves.add(opening, row.half_points(0), is_distinct);
                    }
                    if is_distinct {
                        results.distinct.add_single(row.half_points(0));
                    }
                }
            }
        }
    }

    pub(super) fn into_table(mut self, pool: &Pool) -> Table {
        self.groups.retain(|_, results| results.distinct.games != [0; 3]);
        // Repeats are those of one pairing, and a termination is chosen by the result.
        let is_weighed = pool.names.len() == 2 && self.by != By::Termination;
        let group = |(key, Results { distinct, pairs, halves }): (Key, Results)| {
            let [losses, draws, wins] = distinct.games;
            let counts = match distinct.counts() {
                counts if !is_weighed => counts,
                counts if distinct.pairs == [0; 5] => counts.weighed(halves.weighed()),
                counts => counts.weighed(pairs.weighed()),
            };
            let (name, start) = match key {
                Key::Colour(side) => (["white", "black"][side].into(), None),
                Key::Opening(number) => (number.to_string(), pool.opening_name(number).map(String::from)),
                Key::Termination(ending) => (ending.to_string(), None),
                Key::Worker(name) => (name.to_string(), None),
                Key::Run(input) => (pool.members[input].source.label(), None),
                Key::Unknown => ("unknown".into(), None),
            };
            Group {
                name,
                start,
                games: wins + draws + losses,
                wins,
                draws,
                losses,
                score: counts.score(),
                counts,
            }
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
    counts: Counts,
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
        let has_elo = matches!(self.by, By::Colour | By::Worker | By::Run);
        let last = if has_elo { "  Elo (logistic, 95%)" } else { "" };
        writeln!(out, "{heading:<width$}    Games      Won    Drawn     Lost    Score{last}")?;
        for Group { name, start, games, wins, draws, losses, score, counts } in &self.groups {
            let (name, percent) = (excerpt(name), 100.0 * score.unwrap_or_default());
            write!(out, "{name:<width$} {games:>8} {wins:>8} {draws:>8} {losses:>8} {percent:>7.2}%")?;
            match start {
                _ if has_elo => writeln!(out, "  {}", elo_text(counts)),
                Some(start) => writeln!(out, "  {}", excerpt(start)),
                None => writeln!(out),
            }?;
        }
        Ok(())
    }
}
