//! A summary in words, for a terminal.

use std::fmt::{self, Display, Formatter};

use super::Summary;
use super::bisect::Bisection;
use crate::base::printable;
use crate::referee::Termination;
use crate::stats::{Counts, Verdict};

pub(crate) const ENDINGS_LABEL: &str = "Endings";
pub(crate) const GATE_LABEL: &str = "Gate";
const GAMES_TO_JUDGE_BOOK: u64 = 200;
/// Above this share of draws, an unbalanced book shortens a test.
const MOST_DRAWS: f64 = 0.65;

impl Display for Summary {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.lines().iter().try_for_each(|(label, text)| writeln!(out, "{label:<16}{text}"))?;
        if let Some(figures) = self.self_play.as_ref().filter(|figures| figures.positions > 0) {
            write!(out, "\n{figures}")?;
        }
        self.tune.iter().try_for_each(|tune| write!(out, "\n{tune}"))?;
        self.ratings.iter().try_for_each(|standings| write!(out, "\n{standings}"))?;
        self.result_block().iter().try_for_each(|block| write!(out, "\n{block}"))
    }
}

impl Summary {
    /// Games that were cut short by a move limit say nothing of the book.
    fn book_advice(&self) -> Option<String> {
        let cut_short = self.terminations(Termination::MaxMoves);
        let share = self.draws?.saturating_sub(cut_short) as f64 / self.counted_games as f64;
        (self.counted_games >= GAMES_TO_JUDGE_BOOK && share > MOST_DRAWS).then(|| {
            format!(
                "{:.0}% of the games were drawn; a more unbalanced book would need fewer games",
                100.0 * share
            )
        })
    }

    /// Each figure's label and text.
    pub(crate) fn lines(&self) -> Vec<(&'static str, String)> {
        let mut lines = Vec::new();
        let mut line = |label, text| lines.push((label, text));
        if !self.engines.is_empty() && self.bisect.is_none() {
            line(
                if self.engines.len() == 1 { "Engine" } else { "Engines" },
                self.engines.join(if self.engines.len() == 2 { " vs " } else { ", " }),
            );
        }
        if let Some(record) = &self.record {
            record.note.iter().for_each(|note| line("Note", printable(note, 1000)));
            // A range has a line for each commit in its own table.
            for revision in
                record.revisions.iter().filter(|revision| !record.history.contains(&revision.engine))
            {
                let bench = revision.bench.map(|nodes| format!(", bench {nodes}")).unwrap_or_default();
                line("Revision", format!("{}: {}{bench}", revision.engine, revision.label()));
            }
        }
        match &self.tune {
            Some(tune) => {
                line("Tuning", tune.line());
                if !tune.rejected || self.games > tune.games {
                    line("Verification", self.verification_text(tune.games));
                }
            }
            None => line("Games", self.games_text()),
        }
        let is_head_to_head = matches!(self.engines.len(), 0 | 2) && self.bisect.is_none();
        if is_head_to_head && (self.tune.is_none() || self.counted_games > 0) {
            line("Pairs", self.pairs_text());
            let guess = self.engines.first().filter(|_| self.side_is_a_guess);
            let guess = guess.map(|name| format!(" for {name}, which is a guess"));
            line(
                "Elo",
                format!(
                    "{} (logistic, 95%){}",
                    with_error(self.elo, self.elo_error),
                    guess.unwrap_or_default()
                ),
            );
            let error = self.exact_counts().and_then(|counts| counts.normalized_elo_error());
            line("Normalized Elo", with_error(self.nelo, error));
            line("LOS", self.los.map_or("undefined".into(), |los| format!("{:.2}%", 100.0 * los)));
        }
        for (label, text) in self.self_play.iter().flat_map(|figures| figures.lines()) {
            line(label, text);
        }
        if !self.terminations.is_empty() {
            line(ENDINGS_LABEL, listed(self.terminations.iter().map(|(&ending, &games)| (ending, games))));
        }
        for (engine, faults) in self.faults.iter().filter(|(_, faults)| faults.total() > 0) {
            line(
                "Faults",
                format!("{engine}: {}", listed(Termination::all().map(|kind| (kind, faults.count(kind))))),
            );
        }
        for (engine, hits) in &self.pondering {
            line("Pondering", format!("{engine}: {hits}"));
        }
        for (label, text) in &self.findings {
            line(label, text.clone());
        }
        if let Some(fingerprint) = &self.fingerprint {
            let seed = self.seed.map(|seed| format!(" (seed {seed})")).unwrap_or_default();
            line("Fingerprint", format!("{fingerprint}{seed}"));
        }
        if let Some(sprt) = &self.sprt {
            if let Some(corrected) = sprt.corrected {
                let (elo, low, high) = (corrected.elo(), corrected.low(), corrected.high());
                line(
                    "Corrected Elo",
                    format!("{elo:+.2} [{low:+.2}, {high:+.2}] (logistic, 95%, allowing for the stop)"),
                );
            }
            line("SPRT", sprt.to_string());
            if let Some(stop) = sprt.stopped {
                let bound = if sprt.verdict == Verdict::H1 { "upper" } else { "lower" };
                let (unit, number) =
                    if self.counts().is_paired() { ("pair", stop.games / 2) } else { ("game", stop.games) };
                let crossing =
                    format!("LLR {:.2} crossed the {bound} bound at counted {unit} {number}", stop.llr);
                line("Stop", format!("{crossing}; the verdict and the corrected Elo are from there"));
            }
            if self.gate.is_none() && self.next_wave.is_none() {
                line(
                    "Verdict",
                    sprt.verdict_text(self.engines.first().map_or("the first engine", |name| name)),
                );
            }
            self.book_advice().into_iter().for_each(|advice| line("Book", advice));
        }
        if let Some(gate) = &self.gate {
            gate.method.iter().for_each(|method| line("Tested with", method.clone()));
            line("Speed", gate.speed_text());
            line(GATE_LABEL, gate.to_string());
        }
        lines.extend(self.bisect.iter().flat_map(Bisection::lines));
        lines.extend(self.next_wave.map(|wave| ("Next", wave.to_string())));
        lines
    }

    fn verification_text(&self, tuning_games: u64) -> String {
        match self.games - tuning_games {
            0 => "none, so the result may be weaker than the start".into(),
            games => format!(
                "the result against the start, in {games} games: {} won, {} drawn, {} lost",
                self.wins(),
                self.draws(),
                self.losses()
            ),
        }
    }

    fn games_text(&self) -> String {
        let mut text = self.games.to_string();
        if self.counted_games != self.games {
            text += &format!(", of which {} counted", self.counted_games);
        }
        if let (Some(wins), Some(draws), Some(losses)) = (self.wins, self.draws, self.losses) {
            text += &format!(": {wins} won, {draws} drawn, {losses} lost");
        }
        if let Some(score) = self.counts().score().filter(|_| !self.is_weighed()) {
            text += &format!(" ({:.2}%)", 100.0 * score);
        }
        text
    }

    fn is_weighed(&self) -> bool {
        self.exact_counts().is_none_or(|counts| counts != counts.unweighed())
    }

    fn pairs_text(&self) -> String {
        let Some(pairs) = self.pentanomial else {
            return "none: the figures treat each game as independent".into();
        };
        let weights = match self.exact_counts() {
            _ if !self.is_weighed() => String::new(),
            Some(counts) => format!("; weighed by opening, they are worth {:.0}", counts.observations()),
            None => "; weighed by opening".into(),
        };
        format!("{pairs:?} scoring 0, 0.5, 1, 1.5 and 2{weights}")
    }
}

/// Logistic Elo with its error.
pub(crate) fn elo_text(counts: &Counts) -> String {
    with_error(counts.elo(), counts.elo_error())
}

fn with_error(value: Option<f64>, error: Option<f64>) -> String {
    match (value, error) {
        (Some(value), Some(error)) => format!("{value:+.2} +/- {error:.2}"),
        (Some(value), None) => format!("{value:+.2}, error undefined"),
        (None, _) => "undefined".into(),
    }
}

fn listed(counts: impl IntoIterator<Item = (Termination, u64)>) -> String {
    let seen = counts.into_iter().filter(|&(_, games)| games > 0);
    seen.map(|(ending, games)| format!("{ending} {games}")).collect::<Vec<_>>().join(", ")
}
