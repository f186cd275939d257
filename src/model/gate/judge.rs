//! Deciding a gate from its pairs, in schedule order.

use crate::base::{FrontEnd, Notice};
use crate::chess::Color;
use crate::model::{Explanation, GateOutcome, GateReason, GateRules, Row, Status, Summary};
use crate::referee::Termination;
use crate::stats::{SpeedSample, Verdict, is_significantly_more};

const CANDIDATE: usize = 0;

pub(crate) struct Judge {
    rules: GateRules,
    /// The distinct pairs so far, for as long as each was one game played twice.
    identical_pairs: Option<u64>,
    /// By engine.
    time_losses: [u64; 2],
    failure: Option<(u64, Termination)>,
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
            failure: None,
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
            if engine == CANDIDATE && row.is_failure() {
                self.failure = self.failure.or(row.termination.map(|ending| (row.game, ending)));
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

    /// The first game in which the candidate crashed, stalled or played an illegal move.
    pub(crate) fn fatal_game(&self) -> Option<u64> {
        self.failure.map(|(game, _)| game)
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
    pub(crate) fn outcome(&self, summary: &Summary, fault: Option<&str>, front_end: FrontEnd) -> GateOutcome {
        let (ratio, interval) = (self.speed.ratio(), self.speed.interval());
        let (passed, reason, why) = match (self.by_play(summary, fault), self.rules.max_slowdown, interval) {
            ((true, ..), Some(percent), Some((_, high))) if high < 1.0 - percent / 100.0 => {
                (false, GateReason::Slowdown, Explanation::TooSlow { percent, ratio, interval })
            }
            ((true, ..), Some(_), None) if self.speed.only_second_is_known() => {
                (self.rules.allow_inconclusive, GateReason::Inconclusive, Explanation::SpeedUnknown)
            }
            (by_play, ..) => by_play,
        };
        let cause = why.text(front_end);
        let explanation = match why {
            Explanation::Verdict { .. } => format!("{reason} accepted: {cause}"),
            _ => cause.clone(),
        };
        let command = self.rules.command.clone();
        GateOutcome {
            passed,
            reason,
            speed_ratio: ratio,
            speed_interval: interval,
            explanation,
            cause,
            command,
        }
    }

    /// Whether the games alone pass the candidate, and why.
    fn by_play<'a>(
        &self,
        summary: &Summary,
        details: Option<&'a str>,
    ) -> (bool, GateReason, Explanation<'a>) {
        if let Some((game, termination)) = self.failure {
            return (false, GateReason::Fault, Explanation::Fault { game, termination, details });
        }
        if self.loses_on_time() {
            let [candidate, base] = self.time_losses;
            return (false, GateReason::Fault, Explanation::LossesOnTime { candidate, base });
        }
        if self.is_identical() {
            return (
                true,
                GateReason::Identical,
                Explanation::Identical { pairs: self.rules.identical_pairs },
            );
        }
        match summary.sprt {
            Some(test) if test.verdict == Verdict::H1 => {
                (true, GateReason::H1, Explanation::Verdict { test, won_by_faults: self.base_forfeits })
            }
            Some(test) if test.verdict == Verdict::H0 => {
                (false, GateReason::H0, Explanation::Verdict { test, won_by_faults: 0 })
            }
            _ => {
                let Summary { games, status, .. } = *summary;
                let reached_a_limit = match status {
                    Some(Status::Finished | Status::OutOfOpenings) => true,
                    Some(Status::OutOfTime) => games > 0,
                    _ => false,
                };
                let passed = reached_a_limit && self.rules.allow_inconclusive;
                (passed, GateReason::Inconclusive, Explanation::NoVerdict { games, status })
            }
        }
    }

    pub(crate) fn warning(&self) -> Option<Notice> {
        (self.rules.max_slowdown.is_some() && self.speed.interval().is_none())
            .then_some(Notice::SlowdownUnchecked)
    }
}
