//! The base engine's speed, and the factor by which a worker scales the clocks for it.

use crate::chess::Color;
use crate::model::Job;
use crate::referee::GameRecord;
use crate::stats::Rate;

/// Only a game's first moves are measured, here and for the reference, since endgames are searched faster.
pub(super) const MEASURED_MOVES: usize = 10;
/// Beyond this, a machine is too unlike the reference for a scaled clock to make up for it.
const LARGEST_SCALE: f64 = 10.0;
/// The weight of the newest pair. After 20 pairs, 4% of a change is left.
const LEAST_WEIGHT: f64 = 0.15;

/// An engine's nodes a second in these games, if it reports nodes.
pub(super) fn nodes_a_second<'a>(
    engine: usize,
    jobs: impl IntoIterator<Item = (&'a Job, &'a [GameRecord])>,
) -> Option<f64> {
    let mut speed = Rate::default();
    for (job, games) in jobs {
        for (seating, game) in job.seatings.iter().zip(games) {
            let sides = Color::ALL.into_iter().filter(|side| seating[side.index()] == engine);
            for ply in sides.flat_map(|side| game.plies_of(side, &job.opening).take(MEASURED_MOVES)) {
                speed.add(ply.nodes.unwrap_or(0) as f64, ply.time.as_secs_f64());
            }
        }
    }
    // Fewer nodes than this are no search, and their rate would be that of the pipe.
    speed.get().filter(|_| speed.amount >= 100.0)
}

pub(super) struct ClockScale {
    reference_nps: f64,
    logarithm: f64,
    samples: f64,
}

impl ClockScale {
    /// From a first measurement.
    pub(super) fn new(reference_nps: f64, speed: f64) -> Result<Self, String> {
        let logarithm = (reference_nps / speed).ln();
        (logarithm.abs() <= LARGEST_SCALE.ln()).then_some(Self { reference_nps, logarithm, samples: 1.0 }).ok_or_else(|| {
            format!("the base engine searches {speed:.0} nodes a second here, too far from the reference of {reference_nps:.0}")
        })
    }

    pub(super) fn add(&mut self, speed: f64) {
        self.samples += 1.0;
        let measured = (self.reference_nps / speed).clamp(1.0 / LARGEST_SCALE, LARGEST_SCALE).ln();
        self.logarithm += (measured - self.logarithm) * LEAST_WEIGHT.max(1.0 / self.samples);
    }

    /// As it is recorded.
    pub(super) fn factor(&self) -> f64 {
        (1000.0 * self.logarithm.exp()).round() / 1000.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scale_follows_a_change_of_speed_and_stays_within_its_limit() {
        let mut scale = ClockScale::new(1000.0, 3000.0).unwrap();
        for (speed, pairs, expected) in [(1000.0, 100, 1.0), (500.0, 20, 1.947), (1.0, 100, 10.0)] {
            (0..pairs).for_each(|_| scale.add(speed));
            assert_eq!(scale.factor(), expected);
        }
        assert!(ClockScale::new(1000.0, 99.0).is_err());
    }
}
