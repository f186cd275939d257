//! Ratings for many engines: one joint maximum-likelihood fit on the logistic scale.
//!
//! A draw is half a win, so each engine's expected score equals its actual one. The covariance is
//! the sandwich estimate with the pair as the unit, so that draws and a pair's shared opening
//! narrow the intervals as they should.

mod matrix;
mod rounds;
#[cfg(test)]
mod tests;

use std::f64::consts::LN_10;

use libm::exp;
use statrs::distribution::{ContinuousCDF, Normal};

use super::Counts;
use super::counts::Z_95;
use matrix::Matrix;
pub(crate) use rounds::Rounds;

/// The fit takes time in the cube of this.
pub(crate) const MOST_RATED: usize = 500;
const ELO_PER_UNIT: f64 = 400.0 / LN_10;

/// Two engines, and their games from the side of the first.
pub(crate) type Encounter = ([usize; 2], Counts);

/// A rating that is known from elsewhere.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GivenRating {
    pub(crate) elo: f64,
    /// Half the width of its 95% interval. With 0 it is fixed, and otherwise the games can move it.
    pub(crate) error: f64,
}

impl GivenRating {
    /// One over its variance, in natural units; 0 if it is fixed.
    fn weight(self) -> f64 {
        if self.error > 0.0 { (Z_95 * ELO_PER_UNIT / self.error).powi(2) } else { 0.0 }
    }
}

pub(crate) struct Ratings {
    /// By engine, in natural units.
    strengths: Vec<f64>,
    /// With the pair as the unit, and with the round. A few rounds say little, so the wider one counts.
    covariances: [Matrix; 2],
    /// By engine: the first engine of the group that it is linked to by games or anchors.
    pub(crate) groups: Vec<usize>,
    /// By engine: only sweeps link it to the bulk of its group, so its figure is a bound.
    pub(crate) swept: Vec<bool>,
}

struct Link {
    engines: [usize; 2],
    counts: Counts,
    games: f64,
    points: f64,
}

fn expected_score([first, second]: [usize; 2], strengths: &[f64]) -> f64 {
    1.0 / (1.0 + exp(strengths[second] - strengths[first]))
}

impl Link {
    fn expected_score(&self, strengths: &[f64]) -> f64 {
        expected_score(self.engines, strengths)
    }

    /// The summed squares of each pair's points less those expected. A share of an imagined pair is added,
    /// so that a few identical results do not claim certainty.
    fn scatter(&self, expected: f64, imagined: f64) -> f64 {
        let games_each = (self.counts.cells().len() / 2) as f64;
        let squared =
            |(cell, amount): (usize, f64)| amount * (cell as f64 / 2.0 - games_each * expected).powi(2);
        self.counts.amounts().enumerate().map(squared).sum::<f64>()
            + imagined * 2.0 * expected * (1.0 - expected)
    }
}

impl Ratings {
    /// `anchors` has an entry for each engine. A group without one has a mean of zero.
    pub(crate) fn fit(encounters: &[Encounter], rounds: &Rounds, anchors: &[Option<GivenRating>]) -> Self {
        let size = anchors.len();
        let link = |&(engines, counts): &Encounter| {
            let games = counts.observations() * (counts.cells().len() / 2) as f64;
            Some(Link { engines, counts, games, points: counts.score()? * games })
        };
        let mut links: Vec<Link> = encounters.iter().filter(|([a, b], _)| a != b).filter_map(link).collect();
        let anchored = (0..size).filter(|&engine| anchors[engine].is_some()).collect::<Vec<_>>();
        let ties: Vec<_> = anchored.windows(2).flat_map(|two| [(two[0], two[1]), (two[1], two[0])]).collect();
        let met = links.iter().flat_map(|&Link { engines: [a, b], .. }| [(a, b), (b, a)]);
        let groups = components(size, met.chain(ties.iter().copied()));
        let swept = soften_sweeps(&mut links, &ties, &groups);

        let has_anchor =
            |group: usize| (0..size).any(|engine| groups[engine] == group && anchors[engine].is_some());
        let floats: Vec<usize> =
            (0..size).filter(|&engine| groups[engine] == engine && !has_anchor(engine)).collect();
        let is_exact = |engine: usize| anchors[engine].is_some_and(|given| given.error == 0.0);
        let fixed: Vec<bool> = (0..size).map(|engine| is_exact(engine) || floats.contains(&engine)).collect();
        let group_anchor = |engine: usize| {
            (0..size).filter(|&other| groups[other] == groups[engine]).find_map(|other| anchors[other])
        };
        let start = (0..size).map(|engine| anchors[engine].or_else(|| group_anchor(engine)));
        let start: Vec<f64> =
            start.map(|given| given.map_or(0.0, |given| given.elo / ELO_PER_UNIT)).collect();
        let weights: Vec<f64> = anchors.iter().map(|given| given.map_or(0.0, GivenRating::weight)).collect();
        let strengths = maximize(&links, &fixed, &weights, &start);

        let imagined = imagined_share(&links, anchors);
        let scatter =
            laplacian(&links, &weights, |link| link.scatter(link.expected_score(&strengths), imagined(link)));
        let by_round = with_shared_openings(scatter.clone(), rounds, &strengths);
        let inverse = inverse_information(&links, &fixed, &weights, &strengths);
        let covariances = [scatter, by_round].map(|scatter| matrix::sandwich(&inverse, &scatter));
        let mut ratings = Self { strengths, covariances, groups, swept };
        floats.into_iter().for_each(|group| ratings.centre(group));
        ratings
    }

    fn centre(&mut self, group: usize) {
        let members: Vec<usize> =
            (0..self.groups.len()).filter(|&engine| self.groups[engine] == group).collect();
        let mean =
            |values: &[f64]| members.iter().map(|&member| values[member]).sum::<f64>() / members.len() as f64;
        let shift = mean(&self.strengths);
        members.iter().for_each(|&member| self.strengths[member] -= shift);
        for covariance in &mut self.covariances {
            let with_mean: Vec<f64> = covariance.iter().map(|row| mean(row)).collect();
            let of_mean = mean(&with_mean);
            for &a in &members {
                members.iter().for_each(|&b| covariance[a][b] += of_mean - with_mean[a] - with_mean[b]);
            }
        }
    }

    fn widest(&self, variance: impl Fn(&Matrix) -> f64) -> f64 {
        self.covariances.iter().map(variance).fold(0.0, f64::max)
    }

    pub(crate) fn elo(&self, engine: usize) -> f64 {
        self.strengths[engine] * ELO_PER_UNIT
    }

    /// Half the width of the 95% interval.
    pub(crate) fn error(&self, engine: usize) -> f64 {
        Z_95 * self.widest(|covariance| covariance[engine][engine]).sqrt() * ELO_PER_UNIT
    }

    /// The likelihood that `a` is stronger than `b`, if games link them and leave any doubt.
    pub(crate) fn superiority(&self, a: usize, b: usize) -> Option<f64> {
        let variance = self.widest(|covariance| covariance[a][a] + covariance[b][b] - 2.0 * covariance[a][b]);
        (self.groups[a] == self.groups[b] && a != b && variance > 0.0)
            .then(|| Normal::standard().cdf((self.strengths[a] - self.strengths[b]) / variance.sqrt()))
    }
}

/// Each engine without an anchor gets one imagined pair, spread over its opponents. A whole pair for each
/// pairing would outweigh the real games where it met many opponents once.
fn imagined_share(links: &[Link], anchors: &[Option<GivenRating>]) -> impl Fn(&Link) -> f64 {
    let mut opponents = vec![0.0_f64; anchors.len()];
    links.iter().flat_map(|link| link.engines).for_each(|engine| opponents[engine] += 1.0);
    move |&Link { engines: [a, b], .. }| {
        let fitted = [a, b].into_iter().filter(|&engine| anchors[engine].is_none());
        let fewest = fitted.map(|engine| opponents[engine]).reduce(f64::min);
        1.0 / fewest.unwrap_or(opponents[a].max(opponents[b]))
    }
}

/// For each engine, the first of those that it can both reach and be reached from.
fn components(size: usize, arrows: impl Iterator<Item = (usize, usize)>) -> Vec<usize> {
    let mut reaches: Vec<Vec<bool>> =
        (0..size).map(|from| (0..size).map(|to| to == from).collect()).collect();
    arrows.for_each(|(from, to)| reaches[from][to] = true);
    for via in 0..size {
        let onward = reaches[via].clone();
        for row in reaches.iter_mut().filter(|row| row[via]) {
            row.iter_mut().zip(&onward).for_each(|(cell, further)| *cell |= further);
        }
    }
    (0..size).map(|a| (0..size).find(|&b| reaches[a][b] && reaches[b][a]).unwrap_or(a)).collect()
}

/// Where one part of a group never dropped a point to another, the likeliest gap is infinite.
/// Moves half a point across an engine's sweeps, all told, since half a point for each could put it
/// below one that it beat. Says who is outside the largest part. `ties` join the anchors.
fn soften_sweeps(links: &mut [Link], ties: &[(usize, usize)], groups: &[usize]) -> Vec<bool> {
    let scored = links.iter().flat_map(|&Link { engines: [a, b], games, points, .. }| {
        [(points > 0.0).then_some((a, b)), (points < games).then_some((b, a))]
    });
    let parts = components(groups.len(), scored.flatten().chain(ties.iter().copied()));
    let is_sweep = |link: &Link| parts[link.engines[0]] != parts[link.engines[1]];
    let mut sweeps = vec![0.0_f64; groups.len()];
    links
        .iter()
        .filter(|link| is_sweep(link))
        .flat_map(|link| link.engines)
        .for_each(|engine| sweeps[engine] += 1.0);
    for link in links.iter_mut().filter(|link| is_sweep(link)) {
        let share = 0.5 / sweeps[link.engines[0]].max(sweeps[link.engines[1]]);
        link.points = link.points.clamp(share, link.games - share);
    }
    let part_sizes: Vec<usize> =
        parts.iter().map(|part| parts.iter().filter(|other| *other == part).count()).collect();
    let is_outside = |a: usize| {
        (0..groups.len())
            .any(|b| groups[b] == groups[a] && parts[b] != parts[a] && part_sizes[b] >= part_sizes[a])
    };
    (0..groups.len()).map(is_outside).collect()
}

fn with_shared_openings(mut scatter: Matrix, rounds: &Rounds, strengths: &[f64]) -> Matrix {
    for (&couple, moments) in &rounds.couples {
        let [[a, b], [c, d]] = couple;
        let shared = moments.scatter(couple.map(|engines| 2.0 * expected_score(engines, strengths)));
        for (row, column, sign) in [(a, c, 1.0), (b, d, 1.0), (a, d, -1.0), (b, c, -1.0)] {
            scatter[row][column] += sign * shared;
            scatter[column][row] += sign * shared;
        }
    }
    scatter
}

fn laplacian(links: &[Link], diagonal: &[f64], weight: impl Fn(&Link) -> f64) -> Matrix {
    let mut matrix = matrix::zeros(diagonal.len());
    diagonal.iter().enumerate().for_each(|(engine, &own)| matrix[engine][engine] = own);
    for link in links {
        let ([a, b], weight) = (link.engines, weight(link));
        for (row, column, sign) in [(a, a, 1.0), (b, b, 1.0), (a, b, -1.0), (b, a, -1.0)] {
            matrix[row][column] += sign * weight;
        }
    }
    matrix
}

/// The inverse of the likelihood's curvature, with zeros for the fixed engines.
fn inverse_information(links: &[Link], fixed: &[bool], weights: &[f64], strengths: &[f64]) -> Matrix {
    let mut information = laplacian(links, weights, |link| {
        let expected = link.expected_score(strengths);
        link.games * (expected * (1.0 - expected)).max(1e-9)
    });
    let pin = |matrix: &mut Matrix, diagonal: f64| {
        for engine in (0..fixed.len()).filter(|&engine| fixed[engine]) {
            matrix.iter_mut().for_each(|row| row[engine] = 0.0);
            matrix[engine].fill(0.0);
            matrix[engine][engine] = diagonal;
        }
    };
    pin(&mut information, 1.0);
    let mut inverse = matrix::invert(information);
    pin(&mut inverse, 0.0);
    inverse
}

/// Newton's method. No step changes a gap by more than one unit, within which it cannot overshoot.
/// Each engine is drawn to its `start` by its weight.
fn maximize(links: &[Link], fixed: &[bool], weights: &[f64], start: &[f64]) -> Vec<f64> {
    let mut strengths = start.to_vec();
    for _ in 0..500 {
        let pull = |engine: usize| weights[engine] * (start[engine] - strengths[engine]);
        let mut surplus: Vec<f64> = (0..start.len()).map(pull).collect();
        for link in links {
            let points = link.points - link.games * link.expected_score(&strengths);
            surplus[link.engines[0]] += points;
            surplus[link.engines[1]] -= points;
        }
        let step = matrix::apply(&inverse_information(links, fixed, weights, &strengths), &surplus);
        let longest = links
            .iter()
            .map(|link| (step[link.engines[0]] - step[link.engines[1]]).abs())
            .fold(0.0, f64::max);
        strengths.iter_mut().zip(step).for_each(|(strength, change)| *strength += change / longest.max(1.0));
        if longest < 1e-10 {
            break;
        }
    }
    strengths
}
