//! Writing the first look's choice into the gate's settings.

use super::measurer::BASE;
use super::{Look, QUICK_CLOCK, clock, limits, threads};
use crate::base::Error;
use crate::chess::Variant;
use crate::model::gate::{ClockReason, FirstLook, Method, RarePositions, Repeatability};
use crate::model::{DEFAULT_CLOCK, GateRules, Settings};
use crate::referee::EngineLimits;

impl Look<'_> {
    /// Gives the gate's own games the restarts that the look found a need for, and the conditions that show a difference.
    pub(super) fn set_conditions(&mut self, method: &Method, settings: &mut Settings) -> Result<(), Error> {
        let chosen_clock = match method {
            Method::Clock(ClockReason::ClockUseDiffersAt(limits)) => Some(*limits),
            Method::Clock(_) => {
                let opening = self.starts.opening(0);
                let can_be_quick = limits::base_can_use(&mut self.measurer, clock(QUICK_CLOCK), &opening)?;
                Some(clock(if can_be_quick { QUICK_CLOCK } else { DEFAULT_CLOCK }))
            }
            _ => None,
        };
        for (engine, looked_at) in settings.setup.engines.iter_mut().zip(&self.measurer.gate.setup.engines) {
            // One pair that differs undoes `identical`, and a rare leak does not show in ten.
            engine.restart = looked_at.restart
                || matches!(method, Method::SamePlay | Method::SlowerPlay | Method::UnclearSpeed);
            engine.limits = match chosen_clock {
                Some(clock) => EngineLimits { nodes: None, ..engine.limits }.or(clock),
                None if self.found.has_given_limit => engine.limits,
                None => looked_at.limits,
            };
            if *method == Method::Clock(ClockReason::WorseWithThreads) {
                threads::give_two(engine);
            }
        }
        if *method == Method::Clock(ClockReason::PlayDiffersIn(RarePositions::Chess960))
            && settings.setup.variant == Variant::Standard
        {
            (settings.setup.variant, settings.openings.file) = (Variant::Chess960, None);
        }
        Ok(())
    }

    pub(super) fn into_rules(self, method: Method) -> GateRules {
        let Self { found, measurer, mut rules, .. } = self;
        let speed = found.speed.as_ref().and_then(|measured| measured.speed);
        let is_cut_short = found.difference() == Some(&ClockReason::TooLittleTime)
            || found.repeats == Some(Repeatability::Unknown)
            || found.speed.as_ref().is_some_and(|measured| speed.is_none() && !measured.is_instant);
        let mut compared = Vec::new();
        if let Some(play) = found.play.as_ref().filter(|_| found.difference().is_none()) {
            compared.extend(play.has_node_counts.then(|| "node counts".to_owned()));
            compared.extend(play.rare_positions.iter().map(ToString::to_string));
            compared.extend(play.has_long_searches.then(|| "long searches".to_owned()));
            compared.extend(self.also_alike);
            let is_default = self.given.request.gate.identical_pairs.is_none();
            if method == Method::SamePlay && play.has_node_counts && is_default {
                rules.identical_pairs = FirstLook::PAIRS;
            }
        }
        // Games that happen to be the same must not undo a difference that has been seen.
        let reason = if let Method::Clock(reason) = &method { Some(reason) } else { found.difference() };
        if reason.is_some_and(ClockReason::is_seen_difference) {
            rules.identical_pairs = 0;
        }
        rules.first_look = Some(FirstLook {
            depth: found.depth.flatten().filter(|_| !found.has_given_limit),
            repeats: found.repeats.unwrap_or(Repeatability::Unknown),
            fault: measurer.candidates_fault().filter(|_| !found.has_given_limit),
            base_failures: measurer.failures[BASE].keys().copied().collect(),
            method,
            speed,
            compared,
            is_cut_short,
            had_given_limit: found.has_given_limit,
        });
        rules
    }
}
