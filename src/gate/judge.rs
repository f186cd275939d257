//! Deciding a gate from its pairs, in schedule order.

use crate::chess::Color;
use crate::records::{GateOutcome, GateReason, Row, Status, Summary};
use crate::referee::Termination;
use crate::settings::GateRules;
use crate::stats::{SpeedSample, Verdict, is_significantly_more};

const CANDIDATE: usize = 0;

pub(crate) struct Judge {
    rules: GateRules,
    /// The distinct pairs so far, for as long as each was one game played twice.
    identical_pairs: Option<u64>,
    /// By engine.
    time_losses: [u64; 2],
    breakdown: Option<(u64, Termination)>,
    base_forfeits: u64,
    speed: SpeedSample,
}

impl Judge {
    pub(crate) fn new(rules: GateRules) -> Self {
        let identical_pairs = (rules.identical_pairs > 0).then_some(0);
        Self {
            rules,
            identical_pairs,
            time_losses: [0; 2],
            breakdown: None,
            base_forfeits: 0,
            speed: SpeedSample::default(),
        }
    }

    pub(crate) fn add_pair(&mut self, pair: [&Row; 2], is_distinct: bool) {
        let mut work = [(0.0, 0.0); 2];
        for row in pair {
            for side in Color::ALL {
                let (figures, (nodes, seconds)) = (row.sides[side.index()], &mut work[row.engine(side)]);
                *nodes += figures.nodes as f64;
                *seconds += figures.time.as_secs_f64();
            }
            let Some(engine) = row.at_fault.map(|side| row.engine(side)) else { continue };
            self.time_losses[engine] += u64::from(row.termination == Some(Termination::TimeForfeit));
            self.base_forfeits += u64::from(engine != CANDIDATE);
            if engine == CANDIDATE && row.is_breakdown() {
                self.breakdown = self.breakdown.or(row.termination.map(|ending| (row.game, ending)));
            }
        }
        self.speed.add(work);
        let same = pair[0].moves_hash == pair[1].moves_hash && pair.iter().all(|row| row.at_fault.is_none());
        self.identical_pairs =
            self.identical_pairs.filter(|_| same).map(|pairs| pairs + u64::from(is_distinct));
    }

    /// The games after which the gate will pass, if play stays identical.
    pub(crate) fn games_if_identical(&self) -> Option<u64> {
        self.identical_pairs.map(|_| self.rules.identical_pairs.saturating_mul(2))
    }

    /// The game in which the candidate broke down.
    pub(crate) fn fatal_game(&self) -> Option<u64> {
        self.breakdown.map(|(game, _)| game)
    }

    /// Whether the gate has its answer without the test's.
    pub(crate) fn is_decided(&self) -> bool {
        self.fatal_game().is_some() || self.loses_on_time() || self.is_identical()
    }

    fn loses_on_time(&self) -> bool {
        is_significantly_more(self.time_losses[0], self.time_losses[1])
    }

    fn is_identical(&self) -> bool {
        self.identical_pairs.is_some_and(|pairs| pairs >= self.rules.identical_pairs)
    }

    /// `fault` describes the fatal game, where its details are at hand.
    pub(crate) fn outcome(&self, summary: &Summary, fault: Option<&str>) -> GateOutcome {
        let (passed, reason, explanation) = self.by_play(summary, fault);
        let (speed_ratio, speed_interval) = (self.speed.ratio(), self.speed.interval());
        let outcome = GateOutcome { passed, reason, speed_ratio, speed_interval, explanation };
        match (self.rules.max_slowdown, speed_interval) {
            (Some(percent), Some((_, high))) if passed && high < 1.0 - percent / 100.0 => {
                let explanation =
                    format!("the candidate is more than {percent}% slower: {}", outcome.speed_text());
                GateOutcome { passed: false, reason: GateReason::Slowdown, explanation, ..outcome }
            }
            (Some(_), None) if passed && self.speed.only_second_is_known() => {
                let explanation =
                    "the candidate no longer reports its nodes, so --max-slowdown cannot be checked".into();
                GateOutcome {
                    passed: self.rules.allow_inconclusive,
                    reason: GateReason::Inconclusive,
                    explanation,
                    ..outcome
                }
            }
            _ => outcome,
        }
    }

    fn by_play(&self, summary: &Summary, fault: Option<&str>) -> (bool, GateReason, String) {
        if let Some((game, termination)) = self.breakdown {
            let brief = || format!("game {game}: the candidate forfeits by {termination}");
            return (false, GateReason::Fault, fault.map_or_else(brief, str::to_owned));
        }
        if self.loses_on_time() {
            let [candidate, base] = self.time_losses;
            return (
                false,
                GateReason::Fault,
                format!("the candidate lost {candidate} games on time, and the base {base}"),
            );
        }
        if self.is_identical() {
            let pairs = self.rules.identical_pairs;
            return (
                true,
                GateReason::Identical,
                format!("the change did not alter a move in {pairs} pairs of games"),
            );
        }
        match summary.sprt.map(|sprt| (sprt.verdict, sprt.verdict_text())) {
            Some((Verdict::H1, text)) if self.base_forfeits > 0 => (
                true,
                GateReason::H1,
                format!("{text}, but {} games were won by the base's faults", self.base_forfeits),
            ),
            Some((Verdict::H1, text)) => (true, GateReason::H1, text),
            Some((Verdict::H0, text)) => (false, GateReason::H0, text),
            _ => {
                let (ran_its_course, why) = match summary.status {
                    Some(Status::Finished) => (true, "the games ran out; raise --games"),
                    Some(Status::OutOfTime) if summary.games == 0 => {
                        (false, "the time ran out before a pair was played; --max-time includes the builds")
                    }
                    Some(Status::OutOfTime) => (true, "the time ran out; raise --max-time"),
                    Some(Status::OutOfOpenings) => (true, "the openings ran out; give a larger book"),
                    _ => (false, "the run was cut short"),
                };
                let explanation = format!("no verdict after {} games: {why}", summary.games);
                (ran_its_course && self.rules.allow_inconclusive, GateReason::Inconclusive, explanation)
            }
        }
    }

    pub(crate) fn doubt(&self) -> Option<String> {
        (self.rules.max_slowdown.is_some() && self.speed.interval().is_none()).then(|| {
            "--max-slowdown was not checked: it needs two pairs of games, and both engines to report their nodes".into()
        })
    }
}
