//! The figures of three or more engines: ratings, and who scored what against whom.

use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

use super::Pairing;
use crate::base::{Cause, Error, Notice, setting};
use crate::stats::{GivenRating, MOST_RATED, Ratings, Rounds};

/// Wider tables do not fit a terminal; the summary object has them whole.
const MOST_COLUMNS: usize = 12;
const LARGEST_ELO: f64 = 1e4;
/// An anchor with a smaller error than this is exact.
const LEAST_ERROR: f64 = 0.01;

/// A rating that is known from elsewhere.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Anchor {
    pub(crate) name: String,
    pub(crate) elo: f64,
    /// Half the width of its 95% interval, unless it is exact.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) error: Option<f64>,
}

impl std::str::FromStr for Anchor {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let read = |(name, rating): (&str, &str)| {
            let number =
                |text: &str| text.trim().parse().ok().filter(|number: &f64| number.abs() <= LARGEST_ELO);
            let (elo, error) = match ["+-", "+/-", "±"].into_iter().find_map(|sign| rating.split_once(sign))
            {
                Some((elo, error)) => (elo, Some(number(error).filter(|&error| error >= 0.0)?)),
                None => (rating, None),
            };
            Some(Self { name: name.to_owned(), elo: number(elo)?, error })
        };
        let anchor = text.rsplit_once('=').and_then(read);
        anchor
            .ok_or_else(|| format!("give NAME=ELO or NAME=ELO+-ERROR, with an Elo within {LARGEST_ELO} of 0"))
    }
}

impl std::fmt::Display for Anchor {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}={}", self.name, self.elo)?;
        self.error.iter().try_for_each(|error| write!(out, "+-{error}"))
    }
}

/// Each engine's anchor, if it has one.
pub(crate) fn place_anchors(anchors: &[Anchor], names: &[String]) -> Result<Vec<Option<GivenRating>>, Error> {
    let refused = |problem| Cause::BadValue { setting: setting::ANCHOR, problem }.input();
    let mut placed = vec![None; names.len()];
    for &Anchor { ref name, elo, error } in anchors {
        if names.len() < 3 {
            return Err(Cause::AnchorWithoutRatings.input());
        }
        let place = names.iter().position(|known| known == name);
        let place = place.ok_or_else(|| {
            refused(format!(
                "no engine is named {name}; choose from {}",
                names[..names.len().min(20)].join(", ")
            ))
        })?;
        let error = error.unwrap_or(0.0);
        if !elo.is_finite() || !(0.0..=LARGEST_ELO).contains(&error) {
            return Err(refused(format!("{name} needs a number, and an error from 0 to {LARGEST_ELO}")));
        }
        if placed[place]
            .replace(GivenRating { elo, error: if error < LEAST_ERROR { 0.0 } else { error } })
            .is_some()
        {
            return Err(refused(format!("{name} is given twice")));
        }
    }
    Ok(placed)
}

/// One engine's line. The lists have an entry for each line of the standings, in order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Standing {
    pub(crate) name: String,
    pub(crate) elo: Option<f64>,
    pub(crate) elo_error: Option<f64>,
    pub(crate) games: u64,
    pub(crate) points: f64,
    /// Ratings compare only within a group. From 1.
    pub(crate) group: usize,
    pub(crate) sweep: bool,
    /// Losses, draws and wins.
    pub(crate) against: Vec<Option<[u64; 3]>>,
    pub(crate) superiority: Vec<Option<f64>>,
}

/// The strongest first, group by group.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Standings(pub(crate) Vec<Standing>);

pub(crate) fn points([_, draws, wins]: [u64; 3]) -> f64 {
    wins as f64 + draws as f64 / 2.0
}

impl Standings {
    /// `Err` is a warning.
    pub(super) fn new(
        names: &[String],
        pairings: &[([usize; 2], Pairing)],
        rounds: &Rounds,
        anchors: &[Option<GivenRating>],
    ) -> Result<Self, Notice> {
        if names.len() > MOST_RATED {
            return Err(Notice::TooManyToRate { engines: names.len(), limit: MOST_RATED });
        }
        let encounters: Vec<_> =
            pairings.iter().map(|(engines, pairing)| (*engines, pairing.counts())).collect();
        let ratings = Ratings::fit(&encounters, rounds, anchors);
        let mut order: Vec<usize> = (0..names.len()).collect();
        order.sort_by(|&a, &b| {
            ratings.groups[a].cmp(&ratings.groups[b]).then(ratings.elo(b).total_cmp(&ratings.elo(a)))
        });
        let mut results = vec![vec![None; names.len()]; names.len()];
        for &([a, b], Pairing { games: [losses, draws, wins], .. }) in pairings {
            (results[a][b], results[b][a]) = (Some([losses, draws, wins]), Some([wins, draws, losses]));
        }
        let standing = |&engine: &usize| {
            let against: Vec<_> = order.iter().map(|&other| results[engine][other]).collect();
            let games = against.iter().flatten().flatten().sum();
            Standing {
                name: names[engine].clone(),
                elo: (games > 0).then(|| ratings.elo(engine)),
                elo_error: (games > 0).then(|| ratings.error(engine)),
                games,
                points: against.iter().flatten().fold(0.0, |sum, &games| sum + points(games)),
                group: (0..=ratings.groups[engine]).filter(|&first| ratings.groups[first] == first).count(),
                sweep: ratings.swept[engine],
                against,
                superiority: order.iter().map(|&other| ratings.superiority(engine, other)).collect(),
            }
        };
        Ok(Self(order.iter().map(standing).collect()))
    }

    pub(super) fn warnings(&self) -> Vec<Notice> {
        let names = |lines: &mut dyn Iterator<Item = &Standing>| -> Vec<String> {
            lines.take(20).map(|line| line.name.clone()).collect()
        };
        let groups = self.0.chunk_by(|a, b| a.group == b.group).take(20);
        let groups: Vec<_> = groups.map(|group| names(&mut group.iter())).collect();
        let swept = names(&mut self.0.iter().filter(|line| line.sweep));
        let mut warnings = Vec::from_iter((groups.len() > 1).then_some(Notice::GroupsNeverMet(groups)));
        warnings.extend((!swept.is_empty()).then_some(Notice::LinkedOnlyBySweeps(swept)));
        warnings
    }

    fn table(
        &self,
        out: &mut Formatter<'_>,
        title: &str,
        cell: impl Fn(&Standing, usize) -> Option<String>,
    ) -> fmt::Result {
        let rows: Vec<Vec<String>> = self
            .0
            .iter()
            .map(|line| (0..self.0.len()).map(|other| cell(line, other).unwrap_or("-".into())).collect())
            .collect();
        let (names, width) =
            (self.name_width(), rows.iter().flatten().map(String::len).max().unwrap_or(0) + 2);
        write!(out, "\n{title}\n{:1$}", "", names + 5)?;
        (1..=self.0.len()).try_for_each(|rank| write!(out, "{rank:>width$}"))?;
        for ((line, cells), rank) in self.0.iter().zip(&rows).zip(1..) {
            write!(out, "\n{rank:>3}  {:<names$}", line.name)?;
            cells.iter().try_for_each(|cell| write!(out, "{cell:>width$}"))?;
        }
        writeln!(out)
    }

    fn name_width(&self) -> usize {
        self.0.iter().map(|line| line.name.chars().count()).fold("Engine".len(), usize::max)
    }
}

impl Display for Standings {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let names = self.name_width();
        writeln!(
            out,
            "Ratings (logistic Elo, 95%)\n{:5}{:<names$}{:>10}{:>8}{:>10}{:>8}",
            "", "Engine", "Elo", "+/-", "Games", "Score"
        )?;
        for (line, rank) in self.0.iter().zip(1..) {
            let [elo, error] = [line.elo, line.elo_error]
                .map(|figure| figure.map_or("-".into(), |figure| format!("{figure:.1}")));
            let (score, flag) =
                (100.0 * line.points / line.games.max(1) as f64, if line.sweep { "  sweep" } else { "" });
            writeln!(
                out,
                "{rank:>3}  {:<names$}{elo:>10}{error:>8}{:>10}{score:>7.1}%{flag}",
                line.name, line.games
            )?;
        }
        if self.0.len() <= MOST_COLUMNS {
            self.table(out, "Cross table (points/games)", |line, other| {
                line.against[other].map(|games| format!("{}/{}", points(games), games.iter().sum::<u64>()))
            })?;
            self.table(out, "Likelihood of superiority", |line, other| {
                line.superiority[other].map(|chance| format!("{:.1}%", 100.0 * chance))
            })?;
        }
        Ok(())
    }
}
