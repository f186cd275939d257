//! Whether the engines spend the same time on a move under other kinds of clock than the gate's own.
//!
//! These searches are long, so a clock is left as soon as a few agree. That finds a change which touches most moves.

use super::clock;
use super::measurer::{BASE, CANDIDATE, Measurer, has_forfeit_by, plies_by};
use super::play::Compared;
use crate::base::Error;
use crate::formats::Opening;
use crate::model::gate::ClockReason;
use crate::model::{DEFAULT_CLOCK, Job, Played};
use crate::referee::EngineLimits;

/// The usual clock, a period, its last move, no increment, and a long clock. The first to differ is played.
const CLOCKS: [&str; 5] = [DEFAULT_CLOCK, "40/8", "1/0.2", "2", "30+0.3"];
const MOVE_TIME: &str = "0.05";
/// Two times are apart if one exceeds this multiple of the other, plus `NOISE` seconds.
const APART: f64 = 1.15;
const FAR_APART: f64 = 3.0;
const NOISE: f64 = 0.003;
/// A search that is apart counts 1 towards this, and one that is far apart 2.
const SURE: u32 = 8;
/// The clock is used alike once this many searches do not bear a difference out.
const ENOUGH_AGAINST: u32 = 3;

/// Returns the clocks that both use alike, or why they must play under one. The candidate gets each for its own `speed`.
pub(super) fn compare(
    measurer: &mut Measurer<'_>,
    positions: &[Opening],
    speed: f64,
    with_move_time: bool,
) -> Result<Result<Vec<EngineLimits>, ClockReason>, Error> {
    let move_time = EngineLimits { tc: None, st: MOVE_TIME.parse().ok(), ..clock(DEFAULT_CLOCK) };
    let (mut alike, mut positions) = (Vec::new(), positions.iter().cycle());
    for limits in CLOCKS.map(clock).into_iter().chain(with_move_time.then_some(move_time)) {
        match compare_at(measurer, &mut positions, limits, speed)? {
            Compared::Alike => alike.push(limits),
            Compared::BaseCannot => {}
            Compared::Not(reason) => return Ok(Err(reason)),
        }
    }
    Ok(Ok(alike))
}

fn compare_at<'a>(
    measurer: &mut Measurer<'_>,
    positions: impl Iterator<Item = &'a Opening>,
    limits: EngineLimits,
    speed: f64,
) -> Result<Compared, Error> {
    let mut probe = measurer.short_games(&[limits.with_times_scaled(1.0 / speed), limits], 1);
    probe.threads = measurer.threads;
    let mut evidence = Evidence::default();
    for position in positions {
        // Each engine has a game to itself, so that both can be played at once.
        let jobs = [CANDIDATE, BASE].map(|engine| Job::against_itself(engine, position.clone()));
        let Some(games) = measurer.play_if_base_can(probe.clone(), jobs)? else {
            return Ok(Compared::BaseCannot);
        };
        let [candidate, base] = &games[..] else { break };
        let times = |engine, game: &'_ Played| -> Vec<f64> {
            plies_by(engine, game).map(|ply| ply.time.as_secs_f64()).collect()
        };
        if has_forfeit_by(CANDIDATE, candidate) {
            evidence.add_forfeit();
        }
        for (one, other) in times(CANDIDATE, candidate).into_iter().zip(times(BASE, base)) {
            evidence.add(one * speed, other);
        }
        match evidence.is_alike() {
            Some(true) => return Ok(Compared::Alike),
            Some(false) => return Ok(Compared::Not(ClockReason::ClockUseDiffersAt(limits))),
            None => {}
        }
    }
    Ok(Compared::Not(ClockReason::TooLittleTime))
}

/// For the candidate taking longer, and for it taking less long.
#[derive(Default)]
struct Evidence {
    in_favour: [u32; 2],
    against: [u32; 2],
}

impl Evidence {
    fn add(&mut self, candidate: f64, base: f64) {
        for (way, (long, short)) in [(candidate, base), (base, candidate)].into_iter().enumerate() {
            let weight =
                [APART, FAR_APART].iter().filter(|&ratio| long > ratio * short + NOISE).count() as u32;
            self.in_favour[way] += weight;
            self.against[way] += u32::from(weight == 0);
        }
    }

    fn add_forfeit(&mut self) {
        self.in_favour[0] += SURE / 2;
    }

    /// `None` while more searches are needed.
    fn is_alike(&self) -> Option<bool> {
        let is_closed = |way: usize| self.in_favour[way] == 0 || self.against[way] >= ENOUGH_AGAINST;
        if self.in_favour.iter().any(|&weight| weight >= SURE) {
            return Some(false);
        }
        (is_closed(0) && is_closed(1)).then_some(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Rng;

    /// Of 1,000 comparisons, those that find a difference. A search ends with the first iteration past its budget.
    fn alarms(noise: f64, change: f64) -> usize {
        let mut rng = Rng::new(1);
        let mut signed = move || rng.below(2001) as f64 / 1000.0 - 1.0;
        let mut finds_one = || {
            let mut evidence = Evidence::default();
            loop {
                for first_iteration in [signed(), signed()].map(|shift| 1e-4 * 1.6_f64.powf(shift)) {
                    let [candidate, base] = [0.3 * change, 0.3].map(|budget| {
                        let first = first_iteration * (1.0 + noise * signed());
                        (0..).map(|depth| first * 1.6_f64.powi(depth)).find(|&time| time > budget).unwrap()
                    });
                    evidence.add(candidate, base);
                }
                if let Some(is_alike) = evidence.is_alike() {
                    return !is_alike;
                }
            }
        };
        (0..1000).filter(|_| finds_one()).count()
    }

    #[test]
    fn a_budget_that_is_half_as_large_again_is_found_and_noise_is_not() {
        for noise in [0.0, 0.05, 0.5] {
            assert!(alarms(noise, 1.0) <= 3, "{noise}");
        }
        assert!(alarms(0.05, 1.5) >= 850 && alarms(0.05, 0.01) == 1000);
    }
}
