//! Whether the engines spend the same time on a move when they have the same clock.
//!
//! Each search is the first of a new game, so only the clock decides where it ends.

use std::ops::ControlFlow;
use std::time::Duration;

use super::clock;
use super::measurer::{Measurer, moves_a_second};
use crate::base::Error;
use crate::formats::Opening;
use crate::model::gate::ClockReason;
use crate::model::{DEFAULT_CLOCK, Job, Played};
use crate::stats::{Rate, Speed, SpeedSample, binomial_tail};

/// As the clock stands in the middle of one of the gate's games, and at the end, where searches reach
/// their hard limit.
const CLOCKS: [&str; 2] = ["1+0.02", "0.15+0.02"];
const ROUND_TIME: Duration = Duration::from_secs(8);
const PAIRS_A_ROUND: usize = 100;
/// A clock gets further rounds for as long as its results so far are this unlikely by chance.
const SUSPICION: f64 = 0.1;
const MOST_ROUNDS: usize = 4;
const LEAST_PAIRS: u32 = 10;
/// Searches end with an iteration, so a little noise can move the mean time this far.
const LARGEST_MEAN_RATIO: f64 = 1.12;
/// Engines that answer faster than this, in seconds a move, take no notice of the clock.
pub(super) const INSTANT: f64 = 0.002;
/// Two times are apart by more than noise if one exceeds this multiple of the other, plus a millisecond.
const APART: f64 = 1.05;
/// The difference is tested after each position, so this is far below the wanted rate of false alarms.
const SIGNIFICANCE: f64 = 2e-4;
/// A speed that is measured slightly wrong separates a few positions too.
const LEAST_SEPARATED_SHARE: f64 = 0.08;

/// Why the engines must play under a clock, unless they use one alike.
///
/// They play the same moves, so they are compared position by position, each with a clock for its own
/// `speed`.
pub(super) fn compare(
    measurer: &mut Measurer<'_>,
    positions: &[Opening],
    speed: f64,
) -> Result<Option<ClockReason>, Error> {
    let mut comparison = Comparison { speed, ..Comparison::default() };
    let mut positions = positions.iter().cycle();
    for base_clock in CLOCKS.map(clock) {
        let probe = measurer.short_games(&[base_clock.with_times_scaled(1.0 / speed), base_clock], 1);
        // A change may show under one clock only, and the other's noise would hide it.
        comparison.separation = Separation::default();
        for _ in 0..MOST_ROUNDS {
            let jobs = positions.by_ref().flat_map(|position| vec![Job::pair(position.clone()); 2]);
            comparison.earlier = None;
            measurer.measure(&probe, ROUND_TIME, jobs.take(PAIRS_A_ROUND), |played| {
                comparison.add(played);
                if comparison.surely_differs() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })?;
            if comparison.surely_differs() {
                return Ok(Some(ClockReason::ClockUseDiffers));
            }
            if comparison.separation.chance() > SUSPICION {
                break;
            }
        }
    }
    if comparison.pairs < LEAST_PAIRS {
        return Ok(Some(ClockReason::TooLittleTime));
    }
    if !comparison.is_instant() {
        return Ok(
            (!comparison.means.ratio().is_some_and(is_near_one)).then_some(ClockReason::ClockUseDiffers)
        );
    }
    // Engines that keep a large reserve begin to think only under a longer clock.
    let jobs = positions.take(1).cloned().map(Job::pair);
    let played = measurer.play(measurer.short_games(&[clock(DEFAULT_CLOCK)], 2), jobs)?;
    let thinks = |moves: Rate| moves.per >= 5.0 * INSTANT * moves.amount;
    let ignore_any_clock = played.first().is_some_and(|pair| !moves_a_second(pair).into_iter().any(thinks));
    Ok((!ignore_any_clock).then_some(ClockReason::QuickClockUnused))
}

fn is_near_one(ratio: f64) -> bool {
    (1.0 / LARGEST_MEAN_RATIO..=LARGEST_MEAN_RATIO).contains(&ratio)
}

#[derive(Default)]
struct Comparison {
    speed: f64,
    pairs: u32,
    forfeits: [u32; 2],
    means: SpeedSample,
    /// The slower engine's mean seconds a move, summed over the pairs.
    seconds: f64,
    /// The first of the two pairs from a position.
    earlier: Option<Played>,
    separation: Separation,
}

impl Comparison {
    fn add(&mut self, played: Played) {
        let scale = self.speed;
        played.forfeits().for_each(|(engine, _)| self.forfeits[engine] += 1);
        self.add_means(moves_a_second(&played));
        let Some(earlier) = self.earlier.take() else {
            self.earlier = Some(played);
            return;
        };
        let games: Vec<_> = earlier.games.iter().chain(&played.games).collect();
        let first_mover = played.job.opening.end().side_to_move().index();
        for ply in 0..2 {
            let plies: Option<Vec<_>> = games.iter().map(|game| game.plies.get(ply)).collect();
            let Some(plies) = plies else { break };
            // The engines take turns at each position, and the candidate is White in the first game.
            let scales = if (first_mover + ply).is_multiple_of(2) { [scale, 1.0] } else { [1.0, scale] };
            self.separation
                .add(std::array::from_fn(|game| plies[game].time.as_secs_f64() * scales[game % 2]));
            if plies.iter().any(|other| other.played != plies[0].played) {
                break;
            }
        }
    }

    fn add_means(&mut self, [candidate, base]: [Rate; 2]) {
        if let Some((one, other)) = candidate.get().zip(base.get()) {
            self.means.add([Rate { per: candidate.per * self.speed, ..candidate }, base]);
            self.seconds += 1.0 / one.min(other);
            self.pairs += 1;
        }
    }

    fn is_instant(&self) -> bool {
        self.seconds < INSTANT * f64::from(self.pairs)
    }

    fn surely_differs(&self) -> bool {
        let is_far_from_one =
            |Speed { interval: (low, high), .. }| high < 1.0 / LARGEST_MEAN_RATIO || low > LARGEST_MEAN_RATIO;
        let means_differ = self.pairs >= LEAST_PAIRS && self.means.speed().is_some_and(is_far_from_one);
        (self.forfeits[0] > 0 && self.forfeits[1] == 0)
            || (means_differ && !self.is_instant())
            || self.separation.is_significant()
    }
}

/// A permutation test for a change that moves time between positions and leaves the mean alone.
///
/// Of four searches of a position, two may both take clearly longer than the other two. If the
/// engines are alike, those two are the same engine's only one time in three, however noisy the machine.
#[derive(Default)]
struct Separation {
    positions: u64,
    by_engine: u64,
    by_chance: u64,
}

impl Separation {
    /// The engines take turns: the first and the third time are one engine's.
    fn add(&mut self, [a, b, c, d]: [f64; 4]) {
        let is_below =
            |low: [f64; 2], high: [f64; 2]| low[0].max(low[1]) * APART + 0.001 < high[0].min(high[1]);
        let are_apart = |one, other| is_below(one, other) || is_below(other, one);
        self.positions += 1;
        self.by_engine += u64::from(are_apart([a, c], [b, d]));
        self.by_chance += u64::from(are_apart([a, b], [c, d]) || are_apart([a, d], [b, c]));
    }

    fn is_significant(&self) -> bool {
        self.by_engine as f64 >= LEAST_SEPARATED_SHARE * self.positions as f64 && self.chance() < SIGNIFICANCE
    }

    fn chance(&self) -> f64 {
        binomial_tail(self.by_engine, self.by_engine + self.by_chance, 1.0 / 3.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Rng;

    /// Of 1,000 comparisons over 200 positions, those that find a difference. The engines stop after
    /// the first iteration to end past their budget, and the first's budget is off by up to `change`.
    fn alarms(noise: f64, change: f64) -> usize {
        let mut rng = Rng::new(1);
        let mut signed = move || rng.below(2001) as f64 / 1000.0 - 1.0;
        let mut finds_one = || {
            let mut separation = Separation::default();
            (0..200).any(|_| {
                let (first_iteration, budget) =
                    (1e-4 * 1.6_f64.powf(signed()), 0.02 * (1.0 + change * signed()));
                separation.add([budget, 0.02, budget, 0.02].map(|budget| {
                    let first = first_iteration * (1.0 + noise * signed());
                    (0..).map(|depth| first * 1.6_f64.powi(depth)).find(|&time| time > budget).unwrap()
                }));
                separation.is_significant()
            })
        };
        (0..1000).filter(|_| finds_one()).count()
    }

    #[test]
    fn like_engines_seldom_raise_an_alarm_however_noisy_the_machine() {
        for noise in [0.0, 0.03, 0.1, 0.5] {
            assert!(alarms(noise, 0.0) <= 5, "{noise}");
        }
    }

    #[test]
    fn mean_times_differ_unless_the_speed_explains_them_or_both_are_instant() {
        let differs = |speed, seconds: [f64; 2]| {
            let mut comparison = Comparison { speed, ..Comparison::default() };
            (0..LEAST_PAIRS).for_each(|_| comparison.add_means(seconds.map(|time| Rate::of([(1.0, time)]))));
            comparison.surely_differs()
        };
        assert!(differs(1.0, [0.001, 0.05]) && differs(1.0, [0.06, 0.05]));
        assert!(!differs(1.0, [0.052, 0.05]) && !differs(0.5, [0.1, 0.05]) && !differs(1.0, [1e-4, 1e-3]));
    }

    #[test]
    fn time_that_is_only_moved_between_positions_is_found() {
        assert!(alarms(0.03, 0.2) >= 990);
    }
}
