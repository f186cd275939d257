//! What a bisection has found, as the summary's `bisect` and in words.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{BisectOptions, Summary};
use crate::base::{count, printable};
use crate::stats::Counts;
use crate::stats::bisect::{Answer, Bisector, SMALLEST_LOSS};

const SHOWN_COMMITS: usize = 5;
const LONGEST_SUBJECT: usize = 100;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Bisection {
    /// The commit that lost the strength, if one is named.
    pub(crate) commit: Option<String>,
    /// The probability of the named commit.
    pub(crate) probability: Option<f64>,
    pub(crate) outcome: BisectOutcome,
    /// These two and the commits' probabilities add up to 1.
    pub(crate) no_loss_probability: f64,
    pub(crate) spread_probability: f64,
    /// The bad commit against the good one.
    pub(crate) ends: Option<Gap>,
    /// Once the loss is placed: the build after it against the build before it.
    pub(crate) culprit: Option<Gap>,
    /// From the good one to the bad one.
    pub(crate) commits: Vec<Suspect>,
    /// Every two commits that have met.
    pub(crate) matches: Vec<Gap>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum BisectOutcome {
    Found,
    /// The loss is placed, but commits there do not build.
    Unbuilt,
    NoLoss,
    /// Every commit builds to the same engine.
    SameEngine,
    Spread,
    Undecided,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Suspect {
    pub(crate) commit: String,
    pub(crate) subject: String,
    /// The commit's place among the run's engines, if it builds.
    pub(crate) engine: Option<usize>,
    /// The probability that this commit made the whole loss.
    pub(crate) probability: f64,
}

/// The distinct games of two commits against each other, from the newer one's side.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Gap {
    pub(crate) older: String,
    pub(crate) newer: String,
    pub(crate) games: u64,
    pub(crate) score: f64,
    pub(crate) elo: Option<f64>,
    pub(crate) elo_error: Option<f64>,
}

impl Bisection {
    /// `steps` has the places of the commits in each of the bisector's steps.
    pub(crate) fn new(options: &BisectOptions, steps: &[RangeInclusive<usize>], bisector: &Bisector) -> Self {
        let mut commits = Vec::from_iter(options.commits.iter().map(|listed| Suspect {
            commit: listed.commit.clone(),
            subject: listed.subject.clone(),
            engine: listed.engine,
            probability: 0.0,
        }));
        for (step, probability) in steps.iter().zip(bisector.steps()) {
            let each = probability / step.clone().count() as f64;
            commits[step.clone()].iter_mut().for_each(|suspect| suspect.probability = each);
        }
        // Of the commits that are one engine, these two are the nearest to each other.
        let gap = |([older, newer], counts): ([usize; 2], Counts)| Gap {
            older: commits[steps[older].start() - 1].commit.clone(),
            newer: commits[*steps[newer - 1].end()].commit.clone(),
            games: counts.game_count(),
            score: counts.score().unwrap_or(0.5),
            elo: counts.elo(),
            elo_error: counts.elo_error(),
        };
        let between = |engines| bisector.results().find(|result| result.0 == engines).map(gap);
        let (outcome, step) = match bisector.answer() {
            Some(Answer::Step(step)) if steps[step].clone().count() == 1 => {
                (BisectOutcome::Found, Some(step))
            }
            Some(Answer::Step(step)) => (BisectOutcome::Unbuilt, Some(step)),
            Some(Answer::NoLoss) if steps.is_empty() => (BisectOutcome::SameEngine, None),
            Some(Answer::NoLoss) => (BisectOutcome::NoLoss, None),
            Some(Answer::Spread) => (BisectOutcome::Spread, None),
            None => (BisectOutcome::Undecided, None),
        };
        let named = step.filter(|_| outcome == BisectOutcome::Found).map(|step| &commits[*steps[step].end()]);
        Self {
            commit: named.map(|named| named.commit.clone()),
            probability: named.map(|named| named.probability),
            outcome,
            no_loss_probability: bisector.no_loss(),
            spread_probability: bisector.spread(),
            ends: between(bisector.ends()),
            culprit: step.and_then(|step| between([step, step + 1])),
            matches: bisector.results().map(gap).collect(),
            commits,
        }
    }

    /// For a run whose games are in doubt.
    pub(crate) fn withhold_verdict(&mut self) {
        (self.commit, self.probability, self.culprit, self.outcome) =
            (None, None, None, BisectOutcome::Undecided);
    }

    /// The few commits that are worth a look, the likeliest first.
    pub(crate) fn likeliest(&self) -> Vec<&Suspect> {
        let mut suspects = Vec::from_iter(self.commits.iter().filter(|suspect| suspect.probability >= 0.01));
        suspects.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        suspects.truncate(SHOWN_COMMITS);
        suspects
    }

    /// The answer, as one sentence without its full stop.
    pub(crate) fn verdict_text(&self) -> String {
        match (self.outcome, &self.culprit) {
            (BisectOutcome::Found, Some(Gap { newer, .. })) => {
                let probability = percent(self.probability.unwrap_or_default());
                format!("Commit {newer:.8} lost the strength, with a probability of {probability}")
            }
            (BisectOutcome::Unbuilt, Some(Gap { older, newer, .. })) => format!(
                "The loss is in {older:.8}..{newer:.8}, but only the last commit there builds, so any of them may \
                 have made it"
            ),
            (BisectOutcome::NoLoss, _) if self.ends.as_ref().is_some_and(Gap::is_gain) => {
                "There is no loss to find: the bad commit is stronger than the good one".into()
            }
            (BisectOutcome::NoLoss, _) => {
                format!("The ends do not differ: the games show no loss of {SMALLEST_LOSS} Elo or more")
            }
            (BisectOutcome::SameEngine, _) => {
                "The ends do not differ: they build the same engine, so no game was played".into()
            }
            (BisectOutcome::Spread, _) => "The loss is spread over several commits, so none is named".into(),
            _ => "No commit is named: the games so far do not settle it".into(),
        }
    }

    /// What to try next, if the answer leaves something open.
    pub(crate) fn advice(&self) -> Option<String> {
        let (good, bad) = (&self.commits.first()?.commit, &self.commits.last()?.commit);
        let plot = format!("`runner tournament --engine rev={good:.8}..{bad:.8}` rates every commit");
        if self.outcome == BisectOutcome::Spread {
            return Some(format!("Bisect a shorter range; or {plot}"));
        }
        let (ends, culprit) = (self.ends.as_ref()?, self.culprit.as_ref()?);
        let is_partial = culprit.elo? - ends.elo? > ends.elo_error?.hypot(culprit.elo_error?);
        is_partial.then(|| {
            format!("The ends differ by more, so the loss may be spread over other commits too; {plot}")
        })
    }

    pub(crate) fn progress_text(&self) -> String {
        let best = self.commits.iter().max_by(|a, b| a.probability.total_cmp(&b.probability));
        let best = best.map(|best| format!("likeliest {:.8} {}, ", best.commit, percent(best.probability)));
        best.unwrap_or_default() + &self.others_text()
    }

    fn others_text(&self) -> String {
        format!(
            "no loss {}, several commits {}",
            percent(self.no_loss_probability),
            percent(self.spread_probability)
        )
    }

    /// How many commits there are, and how many of them could not be played apart.
    pub(crate) fn range_text(&self) -> String {
        let unbuilt = self.commits.iter().filter(|suspect| suspect.engine.is_none()).count();
        let engines =
            self.commits.iter().filter_map(|suspect| suspect.engine).max().map_or(0, |last| last + 1);
        let alike = (self.commits.len() - unbuilt).saturating_sub(engines);
        let commits = count(self.commits.len().saturating_sub(1) as u64, "commit");
        let exceptions = [(unbuilt, "did not build"), (alike, "left the engine as it was")];
        let exceptions = exceptions.into_iter().filter(|&(commits, _)| commits > 0);
        exceptions.fold(format!("{commits} after the good one"), |text, (commits, what)| {
            format!("{text}; {commits} {what}")
        })
    }

    /// Each figure's label and text.
    pub(crate) fn lines(&self) -> Vec<(&'static str, String)> {
        let mut lines = vec![("Range", self.range_text())];
        lines.extend(self.ends.iter().map(|ends| ("Bad vs good", ends.text())));
        lines.extend(
            self.culprit
                .iter()
                .map(|culprit| ("After vs before", culprit.text() + "; this tends to overstate the loss")),
        );
        if matches!(self.outcome, BisectOutcome::Undecided | BisectOutcome::Unbuilt) {
            for (suspect, rank) in self.likeliest().into_iter().zip(0..) {
                let text = format!("{:>5} {}", percent(suspect.probability), suspect.label());
                lines.push((if rank == 0 { "Likeliest" } else { "" }, text));
            }
            lines.push(("Otherwise", self.others_text()));
        }
        let named = self.commits.iter().find(|suspect| Some(&suspect.commit) == self.commit.as_ref());
        lines.extend(named.map(|named| ("Commit", format!("{} {}", named.commit, named.shown_subject()))));
        lines.push(("Verdict", self.verdict_text()));
        lines.extend(self.advice().map(|advice| ("Next", advice)));
        lines
    }
}

impl Suspect {
    fn shown_subject(&self) -> String {
        printable(&self.subject, LONGEST_SUBJECT)
    }

    /// The commit's short hash and subject.
    pub(crate) fn label(&self) -> String {
        let unbuilt = if self.engine.is_none() { " (does not build)" } else { "" };
        format!("{:.8} {}{unbuilt}", self.commit, self.shown_subject())
    }
}

impl Gap {
    /// A rout has no interval.
    fn is_gain(&self) -> bool {
        self.elo.zip(self.elo_error).map_or(self.score > 0.5, |(elo, error)| elo > error)
    }

    fn text(&self) -> String {
        let games = count(self.games, "game");
        match self.elo.zip(self.elo_error) {
            Some((elo, error)) => format!("{elo:+.1} +/- {error:.1} Elo (logistic, 95%) in {games}"),
            None => format!("scored {:.1}% in {games}", 100.0 * self.score),
        }
    }
}

/// Rounded down, so that a doubt never shows as certainty.
pub(crate) fn percent(probability: f64) -> String {
    format!("{:.1}%", (1000.0 * probability).floor().min(999.0) / 10.0)
}

impl Summary {
    /// Also drops the figures of a match, which a range of only two engines has: `ends` gives them, from the bad one's side.
    pub(crate) fn with_bisection(mut self, bisection: Bisection) -> Self {
        (self.wins, self.draws, self.losses, self.pentanomial, self.counts) = Default::default();
        (self.elo, self.elo_error, self.nelo, self.los) = Default::default();
        self.bisect = Some(bisection);
        self
    }
}
