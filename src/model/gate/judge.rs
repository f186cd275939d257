//! Deciding a gate from its pairs, in schedule order.

use std::collections::BTreeMap;

use super::{FirstLook, LARGEST_OPEN_LOSS, Method, Repeatability};
use crate::base::{FrontEnd, Notice, setting};
use crate::chess::Color;
use crate::model::gate_outcome::speed_text;
use crate::model::{GateOutcome, GateReason, GateRules, Row, Status, Summary};
use crate::referee::Termination;
use crate::stats::{
    Rate, Speed, SpeedSample, Sprt, Verdict, is_significantly_more, is_surely_below, largest_possible_loss,
};

const CANDIDATE: usize = 0;
const NOTABLE_SPEED: f64 = 1.1;
/// What a percent of speed is worth under a short clock.
const ELO_A_PERCENT: f64 = 2.1;

#[derive(Default)]
pub(crate) struct Judge {
    rules: GateRules,
    /// The distinct pairs so far, for as long as each was one game played twice.
    identical_pairs: Option<u64>,
    has_differing_pair: bool,
    /// By engine.
    time_losses: [u64; 2],
    /// Each engine's crashes, stalls and illegal moves, by kind.
    failures: BTreeMap<Termination, [u64; 2]>,
    fatal_failure: Option<(u64, Termination)>,
    pairs: u64,
    base_forfeits: u64,
    speed: SpeedSample,
}

impl Judge {
    pub(crate) fn new(rules: GateRules) -> Self {
        let identical_pairs = (rules.identical_pairs > 0).then_some(0);
        let in_first_look = rules.first_look.iter().flat_map(|look| &look.base_failures);
        Self {
            failures: in_first_look.map(|&kind| (kind, [0, 1])).collect(),
            rules,
            identical_pairs,
            ..Self::default()
        }
    }

    pub(crate) fn add_pair(&mut self, pair: [&Row; 2], is_distinct: bool) {
        let same = pair[0].moves_hash == pair[1].moves_hash && pair.iter().all(|row| row.at_fault.is_none());
        // The same moves under the same node limit are the same work, so players need not report nodes.
        let has_equal_work = same
            && matches!(self.method(), Some(Method::NoClock(_)))
            && pair.iter().flat_map(|row| row.sides).all(|side| side.nodes == 0);
        let mut work = [Rate::default(); 2];
        for row in pair {
            for side in Color::ALL {
                let figures = row.sides[side.index()];
                let nodes = if has_equal_work { 1.0 } else { figures.nodes as f64 };
                work[row.engine(side)].add(nodes, figures.time.as_secs_f64());
            }
            let Some(engine) = row.at_fault.map(|side| row.engine(side)) else { continue };
            self.time_losses[engine] += u64::from(row.termination == Some(Termination::TimeForfeit));
            self.base_forfeits += u64::from(engine != CANDIDATE);
            if let Some(kind) = row.termination.filter(|_| row.is_failure()) {
                self.failures.entry(kind).or_default()[engine] += 1;
            }
        }
        self.fatal_failure =
            self.fatal_failure.or_else(|| pair.into_iter().find_map(|row| self.candidates_own_failure(row)));
        self.pairs += 1;
        self.has_differing_pair |= !same && pair.iter().all(|row| row.at_fault.is_none());
        self.speed.add(work);
        self.identical_pairs =
            self.identical_pairs.filter(|_| same).map(|pairs| pairs + u64::from(is_distinct));
    }

    /// After a first look, a failure is not the candidate's own if the base has failed in the same way.
    fn candidates_own_failure(&self, row: &Row) -> Option<(u64, Termination)> {
        let kind = row.termination.filter(|_| row.failed_engine() == Some(CANDIDATE))?;
        (self.rules.first_look.is_none() || self.failures[&kind][1] == 0).then_some((row.game, kind))
    }

    pub(crate) fn has_shared_failures(&self) -> bool {
        self.failures.values().any(|counts| !counts.contains(&0))
    }

    /// The counts of a kind of failure that both have, if the candidate has significantly more.
    fn excess_failures(&self) -> Option<[u64; 2]> {
        self.failures
            .values()
            .copied()
            .find(|&[candidate, base]| base > 0 && is_significantly_more(candidate, base))
    }

    fn first_look_fault(&self) -> Option<&str> {
        self.rules.first_look.as_ref()?.fault.as_deref()
    }

    fn method(&self) -> Option<&Method> {
        self.rules.first_look.as_ref().map(|look| &look.method)
    }

    /// The games after which the gate will pass, if play stays identical.
    pub(crate) fn games_if_identical(&self) -> Option<u64> {
        self.identical_pairs.map(|_| self.rules.identical_pairs.saturating_mul(2))
    }

    /// The first game in which the candidate crashed, stalled or played an illegal move.
    pub(crate) fn fatal_game(&self) -> Option<u64> {
        self.fatal_failure.map(|(game, _)| game)
    }

    /// Whether the gate has its answer without the test's.
    pub(crate) fn is_decided(&self) -> bool {
        // What the first look found stands once the gate has played the same pairs on record.
        let is_failing = self.first_look_fault().is_some() || self.is_decided_by_speed();
        self.fatal_game().is_some()
            || self.excess_failures().is_some()
            || self.loses_on_time()
            || self.is_identical()
            || (is_failing && self.pairs >= FirstLook::PAIRS)
    }

    /// Under a given limit, the gate's own games may show other moves than the first look's shorter searches did.
    fn is_decided_by_speed(&self) -> bool {
        self.rules.first_look.as_ref().is_some_and(|look| {
            let do_games_tell = look.had_given_limit && !matches!(look.repeats, Repeatability::No(_));
            matches!(look.method, Method::SlowerPlay | Method::UnclearSpeed)
                && !(do_games_tell && self.has_differing_pair)
        })
    }

    fn loses_on_time(&self) -> bool {
        is_significantly_more(self.time_losses[0], self.time_losses[1])
    }

    fn is_identical(&self) -> bool {
        self.method() == Some(&Method::SameBuild)
            || self.identical_pairs.is_some_and(|pairs| pairs >= self.rules.identical_pairs)
    }

    /// The first look's figure is the better one, since its searches are longer and undisturbed.
    fn speed(&self) -> Option<Speed> {
        self.rules.first_look.as_ref().and_then(|look| look.speed).or_else(|| self.speed.speed())
    }

    /// The percentage by which the candidate may be slower, if there is a limit.
    fn slowdown_allowed(&self) -> Option<f64> {
        if self.is_decided_by_speed() {
            return Some(self.rules.slowdown_of_same_play());
        }
        // The games' own figure is rough, and stands in only where the look could not vouch for the speed.
        let is_left_to_games = self.rules.first_look.as_ref().is_some_and(|look| {
            look.is_cut_short || matches!(look.method, Method::Clock(_) | Method::NoClock(_))
        });
        self.rules
            .max_slowdown
            .or((is_left_to_games && self.is_identical()).then(|| self.rules.gross_slowdown()))
    }

    /// `fault` describes the fatal game, where its details are at hand.
    pub(crate) fn outcome(&self, summary: &Summary, fault: Option<&str>, front_end: FrontEnd) -> GateOutcome {
        let speed = self.speed();
        let (ratio, interval) =
            (speed.map(|speed| speed.ratio).or(self.speed.ratio()), speed.map(|speed| speed.interval));
        let (passes, reason, why) = self.by_play(summary, fault, front_end);
        let is_open = passes || (reason == GateReason::Inconclusive && self.is_decided_by_speed());
        let (passed, reason, explanation) = match (self.slowdown_allowed().filter(|_| is_open), speed) {
            (Some(percent), Some(speed)) if speed.is_surely_slower(percent) => {
                let speed = speed_text(ratio, interval);
                let why = format!("the candidate is more than {percent}% slower: {speed}");
                (false, GateReason::Slowdown, why)
            }
            (Some(percent), Some(speed)) if self.is_decided_by_speed() => {
                let why = format!(
                    "the moves are the same, but the time ran out before the speed could be told from a slowdown of \
                     {percent}%: {}",
                    speed_text(ratio, interval)
                );
                let is_loss_small = speed.rules_out_slowdown(LARGEST_OPEN_LOSS / ELO_A_PERCENT);
                (self.rules.allow_inconclusive && is_loss_small, GateReason::Inconclusive, why)
            }
            (Some(_), None) if self.speed.only_second_is_known() => {
                let limit = front_end.name(setting::MAX_SLOWDOWN);
                let why = format!("the candidate no longer reports its nodes, so {limit} cannot be checked");
                (self.rules.allow_inconclusive, GateReason::Inconclusive, why)
            }
            _ => (passes, reason, why),
        };
        GateOutcome {
            passed,
            reason,
            speed_ratio: ratio,
            speed_interval: interval,
            explanation,
            method: self.rules.first_look.as_ref().map(FirstLook::text),
            command: self.rules.command.clone(),
        }
    }

    /// Whether the games alone pass the candidate, and why.
    fn by_play(
        &self,
        summary: &Summary,
        details: Option<&str>,
        front_end: FrontEnd,
    ) -> (bool, GateReason, String) {
        if let Some(why) = self.fault_text(details) {
            return (false, GateReason::Fault, why);
        }
        if self.is_identical() {
            return (true, GateReason::Identical, self.identical_text());
        }
        match summary.sprt {
            Some(test) if test.verdict == Verdict::H1 => {
                let mut why = test.evidence();
                if self.base_forfeits > 0 {
                    why += &format!(", but {} games were won by the base's faults", self.base_forfeits);
                }
                (true, GateReason::H1, why)
            }
            Some(test) if test.verdict == Verdict::H0 => (false, GateReason::H0, test.evidence()),
            _ => self.without_verdict(summary, front_end),
        }
    }

    fn identical_text(&self) -> String {
        if self.method() == Some(&Method::SameBuild) {
            return "both have the same binary, settings, data files and signature".into();
        }
        let why = format!("the change did not alter a move in {} pairs of games", self.rules.identical_pairs);
        match self.rules.first_look.as_ref().map(|look| look.compared.join(", ")) {
            Some(compared) if !compared.is_empty() => format!("{why}. Also alike: {compared}"),
            _ => why,
        }
    }

    /// The faults that fail the candidate, if any do.
    fn fault_text(&self, details: Option<&str>) -> Option<String> {
        if let Some((game, termination)) = self.fatal_failure {
            let in_short = || format!("game {game}: the candidate forfeits by {termination}");
            return Some(details.map_or_else(in_short, str::to_owned));
        }
        if let Some(details) = self.first_look_fault() {
            return Some(details.to_owned());
        }
        if let Some([candidate, base]) = self.excess_failures() {
            return Some(format!(
                "the candidate crashed, stalled or played an illegal move in {candidate} games, and the base in {base}"
            ));
        }
        let [candidate, base] = self.time_losses;
        self.loses_on_time()
            .then(|| format!("the candidate lost {candidate} games on time, and the base {base}"))
    }

    fn without_verdict(&self, summary: &Summary, front_end: FrontEnd) -> (bool, GateReason, String) {
        let Summary { games, status, .. } = *summary;
        let max_time = front_end.name(setting::MAX_TIME);
        let (reached_a_limit, why) = match status {
            Some(Status::Finished) => {
                (true, format!("the games ran out; raise {}", front_end.name(setting::GAMES)))
            }
            Some(Status::OutOfTime) if games == 0 => {
                (false, format!("the time ran out before a pair was played; {max_time} includes the builds"))
            }
            Some(Status::OutOfTime) => (true, format!("the time ran out; raise {max_time}")),
            Some(Status::OutOfOpenings) => (true, "the openings ran out; give a larger book".into()),
            _ => (false, "the run was cut short".into()),
        };
        let (why, counts) = (format!("no verdict after {games} games: {why}"), summary.counts());
        if !(reached_a_limit && self.rules.allow_inconclusive) {
            return (false, GateReason::Inconclusive, why);
        }
        let is_below = |test: &Sprt| is_surely_below(&counts, test.model(), test.elo0());
        if let Some(test) = summary.sprt.map(|outcome| outcome.test).filter(is_below) {
            let bound = format!("{} {} Elo", test.elo0(), test.model());
            let why = format!(
                "the test has no verdict after {games} games, but the candidate is surely below {bound}"
            );
            return (false, GateReason::Weaker, why);
        }
        let loss = largest_possible_loss(&counts).filter(|&loss| loss <= LARGEST_OPEN_LOSS);
        let shown = match loss {
            None => format!("do not even rule out a loss of {LARGEST_OPEN_LOSS} Elo"),
            Some(0.0) => "rule out any loss".into(),
            Some(loss) => format!("rule out only a loss of over {} Elo", loss.ceil()),
        };
        (loss.is_some(), GateReason::Inconclusive, format!("{why}. The games {shown}"))
    }

    /// What a node or depth limit may have kept from the verdict.
    pub(crate) fn hidden_change(&self) -> Option<Notice> {
        if self.is_decided_by_speed() {
            return None;
        }
        if self.identical_pairs.is_some_and(|pairs| pairs > 0) {
            return Some(Notice::LimitHidesChange);
        }
        let is_far =
            |speed: &Speed| speed.interval.1 < 1.0 / NOTABLE_SPEED || speed.interval.0 > NOTABLE_SPEED;
        self.speed().filter(is_far).map(|speed| Notice::LimitHidesSpeed { ratio: speed.ratio })
    }

    pub(crate) fn warning(&self) -> Option<Notice> {
        let is_unknown = self.speed().is_none() && self.method() != Some(&Method::SameBuild);
        (self.rules.max_slowdown.is_some() && is_unknown).then_some(Notice::SlowdownUnchecked)
    }
}
