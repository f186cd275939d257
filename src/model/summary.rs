//! The figures of a run, which are also `summary.json`.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, de};

use super::bisect::Bisection;
use super::{
    DataFigures, GateOutcome, GateReason, NextWave, Pairing, PonderHits, Row, RunRecord, SprtOutcome,
    Standings, Tally, TuningFigures,
};
use crate::base::Notice;
use crate::referee::Termination;
use crate::stats::{Counts, GivenRating, Sprt, Verdict};

const FORMAT: u32 = 1;

/// The figures of a run, from the first engine's side. A figure that is undefined is `None`.
///
/// [`games`](Self::games) and [`terminations`](Self::terminations) count every game; the other
/// counts leave out pairs that repeat an earlier one.
///
/// It can be deserialized from the `summary.json` of this release or any earlier one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    #[serde(deserialize_with = "known_format")]
    format: u32,
    pub(crate) engines: Vec<String>,
    pub(crate) games: u64,
    pub(crate) counted_games: u64,
    pub(crate) wins: Option<u64>,
    pub(crate) draws: Option<u64>,
    pub(crate) losses: Option<u64>,
    pub(crate) pentanomial: Option<[u64; 5]>,
    pub(crate) duplicate_pairs: u64,
    pub(super) elo: Option<f64>,
    pub(super) elo_error: Option<f64>,
    pub(crate) nelo: Option<f64>,
    pub(crate) los: Option<f64>,
    pub(crate) terminations: BTreeMap<Termination, u64>,
    pub(crate) faults: BTreeMap<String, Faults>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) pondering: BTreeMap<String, PonderHits>,
    pub(crate) sprt: Option<SprtOutcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) gate: Option<GateOutcome>,
    pub(crate) ratings: Option<Standings>,
    #[serde(flatten)]
    pub(crate) self_play: Option<DataFigures>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) tune: Option<TuningFigures>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) bisect: Option<Bisection>,
    pub(crate) fingerprint: Option<String>,
    pub(crate) seed: Option<u64>,
    pub(crate) status: Option<Status>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) next_wave: Option<NextWave>,
    pub(crate) warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) record: Option<RunRecord>,
    /// With the weights of repeated openings, which the JSON does not hold.
    #[serde(skip)]
    pub(crate) counts: Option<Counts>,
    /// Labelled lines of the diagnosis, to be shown with the figures.
    #[serde(skip)]
    pub(crate) findings: Vec<(&'static str, String)>,
    /// The input does not say which engine comes first.
    #[serde(skip)]
    pub(crate) side_is_a_guess: bool,
}

fn known_format<'de, D: Deserializer<'de>>(input: D) -> Result<u32, D::Error> {
    match u32::deserialize(input)? {
        format @ ..=FORMAT => Ok(format),
        format => {
            Err(de::Error::custom(format!("the summary has format {format}; upgrade runner to read it")))
        }
    }
}

/// Why a run is no longer playing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// The run played its games, or its test ended.
    Finished,
    /// The run reached its time limit.
    OutOfTime,
    /// The test went once through the book without a new pair.
    OutOfOpenings,
    /// The run was prepared for shards, and needs another wave of them.
    AwaitingShards,
    /// The run was told to stop.
    Interrupted,
    /// The run could not go on.
    Failed,
}

impl Status {
    /// Whether the run has no more games to play.
    pub(crate) fn is_complete(self) -> bool {
        matches!(self, Self::Finished | Self::OutOfOpenings)
    }
}

/// One engine's forfeits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Faults {
    crash: u64,
    stall: u64,
    illegal_move: u64,
    time_forfeit: u64,
    /// The time forfeits after which the engine ignored `stop`.
    ignored_stop: u64,
}

impl Faults {
    pub(super) fn add(&mut self, row: &Row) {
        match row.termination {
            Some(Termination::Crash) => self.crash += 1,
            Some(Termination::Stall) => self.stall += 1,
            Some(Termination::IllegalMove) => self.illegal_move += 1,
            Some(Termination::TimeForfeit) => {
                self.time_forfeit += 1;
                self.ignored_stop += u64::from(row.unresponsive);
            }
            _ => {}
        }
    }

    /// Crashes, stalls and illegal moves.
    pub(crate) fn failures(&self) -> u64 {
        self.crash + self.stall + self.illegal_move + self.ignored_stop
    }

    /// The games that it forfeited in this way.
    pub fn count(&self, termination: Termination) -> u64 {
        match termination {
            Termination::Crash => self.crash,
            Termination::Stall => self.stall,
            Termination::IllegalMove => self.illegal_move,
            Termination::TimeForfeit => self.time_forfeit,
            _ => 0,
        }
    }

    /// All the games that it forfeited.
    pub fn total(&self) -> u64 {
        self.crash + self.stall + self.illegal_move + self.time_forfeit
    }
}

impl Summary {
    /// The figures that follow from counts alone. Pair counts do not tell two draws from a win
    /// and a loss, so they leave wins, draws and losses unknown.
    pub(crate) fn of_counts(counts: Counts, test: Option<Sprt>) -> Self {
        let [losses, draws, wins] =
            <[u64; 3]>::try_from(counts.cells()).map_or([None; 3], |games| games.map(Some));
        Self {
            format: FORMAT,
            engines: Vec::new(),
            games: counts.game_count(),
            counted_games: counts.game_count(),
            wins,
            draws,
            losses,
            pentanomial: counts.cells().try_into().ok(),
            duplicate_pairs: 0,
            elo: counts.elo(),
            elo_error: counts.elo_error(),
            nelo: counts.normalized_elo(),
            los: counts.los(),
            terminations: BTreeMap::new(),
            faults: BTreeMap::new(),
            pondering: BTreeMap::new(),
            sprt: test.map(|test| SprtOutcome::new(test, &counts)),
            gate: None,
            ratings: None,
            self_play: None,
            tune: None,
            bisect: None,
            record: None,
            fingerprint: None,
            seed: None,
            status: None,
            next_wave: None,
            warnings: Vec::new(),
            counts: Some(counts),
            findings: Vec::new(),
            side_is_a_guess: false,
        }
    }

    pub(crate) fn of_tally(tally: &Tally, test: Option<Sprt>) -> Self {
        let is_match = matches!(tally.names.len(), 0 | 2);
        let pairing = if is_match { tally.head_to_head() } else { Pairing::default() };
        let [losses, draws, wins] = pairing.games.map(|games| is_match.then_some(games));
        let figures = Self::of_counts(pairing.counts(), None);
        Self {
            engines: tally.names.clone(),
            games: tally.games,
            counted_games: tally.pairings.values().flat_map(|pairing| pairing.games).sum(),
            pentanomial: figures.pentanomial.filter(|_| is_match),
            sprt: test.filter(|_| is_match).map(|test| SprtOutcome::new(test, &tally.tested_counts())),
            wins,
            draws,
            losses,
            duplicate_pairs: tally.duplicate_pairs,
            terminations: Termination::all()
                .into_iter()
                .zip(tally.terminations)
                .filter(|&(_, games)| games > 0)
                .collect(),
            faults: tally.names.iter().cloned().zip(tally.faults.iter().copied()).collect(),
            pondering: (tally.names.iter().zip(&tally.ponder_hits))
                .filter(|(_, hits)| hits.moves() > 0)
                .map(|(name, &hits)| (name.clone(), hits))
                .collect(),
            fingerprint: tally.fingerprint.as_ref().map(ToString::to_string),
            ..figures
        }
    }

    /// Whether the run has given the answer that was hoped for, as any does that tests nothing. `None` if its test or
    /// its search has no answer.
    pub(crate) fn is_success(&self) -> Option<bool> {
        match (&self.bisect, &self.gate, self.sprt.map(|sprt| sprt.verdict)) {
            _ if self.tune.as_ref().is_some_and(|tune| tune.rejected) => Some(false),
            (Some(bisection), ..) => bisection.commit.as_ref().map(|_| true),
            (_, Some(gate), _) => {
                (gate.passed || gate.reason != GateReason::Inconclusive).then_some(gate.passed)
            }
            (.., Some(Verdict::Inconclusive)) => None,
            (.., verdict) => Some(verdict != Some(Verdict::H0)),
        }
    }

    /// For a run in which this worker's scores were odd, and no check cleared it. A fault still fails a gate.
    pub(crate) fn withhold_verdict(&mut self, worker: &str) {
        self.bisect.iter_mut().for_each(Bisection::withhold_verdict);
        self.sprt.iter_mut().for_each(SprtOutcome::withhold_verdict);
        if let Some(gate) = self.gate.as_mut().filter(|gate| gate.reason != GateReason::Fault) {
            (gate.passed, gate.reason) = (false, GateReason::Inconclusive);
            gate.explanation = format!("no verdict: the games of worker {worker} are in doubt");
        }
    }

    /// Adds ratings if there are three or more engines, and returns warnings about them. `anchors`
    /// has an entry for each engine.
    pub(crate) fn rate(&mut self, tally: &Tally, anchors: &[Option<GivenRating>]) -> Vec<Notice> {
        if self.engines.len() < 3 {
            return Vec::new();
        }
        match Standings::new(&self.engines, &tally.pairings(), &tally.rounds, anchors) {
            Ok(standings) => self.ratings.insert(standings).warnings(),
            Err(warning) => vec![warning],
        }
    }

    /// The engines' names.
    pub fn engines(&self) -> &[String] {
        &self.engines
    }

    /// The games played.
    pub fn games(&self) -> u64 {
        self.games
    }

    /// The first engine's wins.
    pub fn wins(&self) -> u64 {
        self.wins.unwrap_or(0)
    }

    /// The draws.
    pub fn draws(&self) -> u64 {
        self.draws.unwrap_or(0)
    }

    /// The first engine's losses.
    pub fn losses(&self) -> u64 {
        self.losses.unwrap_or(0)
    }

    /// The pentanomial, from which every statistic follows.
    ///
    /// JSON does not hold the weights of repeated openings. So in a deserialized summary, take the Elo from
    /// [`elo`](Self::elo) and [`elo_error`](Self::elo_error), and not from these counts.
    pub fn counts(&self) -> Counts {
        self.counts.unwrap_or_else(|| match (self.pentanomial, self.wins) {
            (None, Some(wins)) => Counts::games([self.losses(), self.draws(), wins]),
            (pairs, _) => Counts::pairs(pairs.unwrap_or_default()),
        })
    }

    /// `None` if the counts have lost their weights, and so would give other figures than the stored ones.
    pub(crate) fn exact_counts(&self) -> Option<Counts> {
        Some(self.counts()).filter(|counts| self.follows_from(counts))
    }

    pub(crate) fn follows_from(&self, counts: &Counts) -> bool {
        let agree = |(one, other): (Option<f64>, Option<f64>)| {
            one.zip(other).map_or(one == other, |(one, other)| (one - other).abs() < 1e-6)
        };
        [(counts.elo(), self.elo), (counts.elo_error(), self.elo_error)].into_iter().all(agree)
    }

    /// The pairs that repeated an earlier one move for move.
    pub fn duplicate_pairs(&self) -> u64 {
        self.duplicate_pairs
    }

    /// The difference in logistic Elo.
    pub fn elo(&self) -> Option<f64> {
        self.elo
    }

    /// Half the width of the 95% interval of [`elo`](Self::elo).
    pub fn elo_error(&self) -> Option<f64> {
        self.elo_error
    }

    /// The games that ended in this way.
    pub fn terminations(&self, termination: Termination) -> u64 {
        self.terminations.get(&termination).copied().unwrap_or(0)
    }

    /// The forfeits of the engine with this name.
    pub fn faults(&self, engine: &str) -> Option<Faults> {
        self.faults.get(engine).copied()
    }

    /// The sequential test, if there was one.
    pub fn sprt(&self) -> Option<&SprtOutcome> {
        self.sprt.as_ref()
    }

    /// The gate's answer, if the run was a gate.
    pub fn gate(&self) -> Option<&GateOutcome> {
        self.gate.as_ref()
    }

    /// A hash of all moves and results, in order: equal for runs that played the same games.
    pub fn fingerprint(&self) -> Option<&str> {
        self.fingerprint.as_deref()
    }

    /// Why the run stopped.
    pub fn status(&self) -> Option<Status> {
        self.status
    }

    /// The seed that repeats the run.
    pub fn seed(&self) -> Option<u64> {
        self.seed
    }

    /// Reasons to doubt the figures, each with its cure.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// An engine's Elo, if three or more were rated.
    pub fn rating(&self, engine: &str) -> Option<f64> {
        self.ratings.as_ref()?.0.iter().find(|standing| standing.name == engine)?.elo
    }

    /// Half the width of that rating's 95% interval.
    pub fn rating_error(&self, engine: &str) -> Option<f64> {
        self.ratings.as_ref()?.0.iter().find(|standing| standing.name == engine)?.elo_error
    }

    /// The positions in the data, if the run is self-play.
    pub fn positions(&self) -> Option<u64> {
        self.self_play.as_ref().map(|data| data.positions)
    }

    /// Each parameter's name and the value to give the engine, if the run is a tuning.
    /// In a deserialized summary, an integer's value is not rounded.
    pub fn tuned_options(&self) -> Vec<(&str, f64)> {
        let parameters = self.tune.iter().flat_map(|tune| &tune.parameters);
        parameters.map(|parameter| (parameter.name.as_str(), parameter.setting())).collect()
    }

    /// The text of `summary.json`.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("every map in a summary has text for keys")
    }
}
