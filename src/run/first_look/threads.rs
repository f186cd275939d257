//! Whether the candidate works on two threads as well as the base does.

use std::time::Duration;

use super::measurer::Measurer;
use super::play::Compared;
use super::speed::{LEAST_ROUNDS, Timing};
use crate::base::Error;
use crate::formats::Opening;
use crate::model::EngineSpec;
use crate::model::gate::ClockReason;
use crate::stats::{Speed, SpeedRounds};

/// In percent. Threads never search the same way twice, so a smaller loss would take long to see.
const LARGEST_SLOWDOWN: f64 = 20.0;
const MOST_TIME: Duration = Duration::from_secs(15);

pub(super) fn give_two(engine: &mut EngineSpec) {
    engine.options.retain(|(name, _)| !name.eq_ignore_ascii_case("Threads"));
    engine.options.insert(0, ("Threads".into(), "2".into()));
}

pub(super) fn compare(measurer: &mut Measurer<'_>, positions: &[Opening]) -> Result<Compared, Error> {
    let mut timing = Timing::new(measurer, positions)?;
    timing.probe.setup.engines.iter_mut().for_each(give_two);
    let has_speed = !timing.is_instant();
    let is_told = |speed: Speed| {
        !has_speed || speed.is_surely_slower(LARGEST_SLOWDOWN) || speed.rules_out_slowdown(LARGEST_SLOWDOWN)
    };
    let is_enough =
        |rounds: &SpeedRounds| rounds.len() >= LEAST_ROUNDS && rounds.speed().is_some_and(is_told);
    let end = measurer.end_of_step(MOST_TIME);
    if !timing.run(measurer, positions, end, is_enough)? {
        return Ok(Compared::BaseCannot);
    }
    Ok(match timing.rounds.speed() {
        _ if timing.has_forfeit() => Compared::Not(ClockReason::WorseWithThreads),
        Some(speed) if has_speed && speed.is_surely_slower(LARGEST_SLOWDOWN) => {
            Compared::Not(ClockReason::WorseWithThreads)
        }
        _ if timing.pairs.is_empty() => Compared::Not(ClockReason::TooLittleTime),
        _ => Compared::Alike,
    })
}
