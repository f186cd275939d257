//! The real shares, wave lengths and stopping rule, on made-up machines that are unequal and fail.

use std::collections::{BTreeMap, HashSet};

use super::share::{Overlap, Share};
use super::waves::{Outlook, Pace};
use crate::base::Rng;
use crate::model::gate::DEFAULT_BOUNDS;
use crate::stats::{Counts, Population, Sprt, StopRule, Stopping, Verdict, draw};

const START_UP: f64 = 60.0;
/// A pair at 2+0.02 on the machine that the clock is meant for.
const PAIR_SECONDS: f64 = 13.0;
/// By the candidate's half points. Its wins are the quickest, so a preference for short pairs would show.
const PAIR_LENGTHS: [f64; 5] = [0.9, 1.0, 1.15, 0.8, 0.6];
/// A shard's part is lost this often, and as often it is killed in mid-wave.
const FAILURES: f64 = 0.05;

#[derive(Clone, Copy)]
struct Fleet {
    shards: u32,
    slots: usize,
    is_timed: bool,
}

#[derive(Default)]
struct Outcome {
    is_passed: bool,
    seconds: f64,
    waves: u32,
    played: u64,
    counted: u64,
}

fn uniform(rng: &mut Rng) -> f64 {
    rng.next_u64() as f64 / u64::MAX as f64
}

/// The jobs with their results and the times at which they end, on a machine of half to full speed.
fn play_shard(
    jobs: impl Iterator<Item = u64>,
    (slots, limit): (usize, f64),
    mut result_of: impl FnMut(u64, &mut Rng) -> usize,
    rng: &mut Rng,
) -> Vec<(u64, usize, f64)> {
    let usual = PAIR_SECONDS / (0.5 + 0.5 * uniform(rng).sqrt());
    let (mut free_at, mut played) = (vec![0.0; slots], Vec::new());
    for job in jobs {
        let slot = free_at.iter_mut().min_by(|one, other| f64::total_cmp(one, other)).unwrap();
        if *slot > 0.0 && *slot + usual > limit {
            break;
        }
        let result = result_of(job, rng);
        *slot += usual * PAIR_LENGTHS[result] * (0.7 + 0.6 * uniform(rng));
        played.push((job, result, *slot));
    }
    played
}

fn simulate(rule: StopRule, population: &Population, fleet: Fleet, rng: &mut Rng) -> Outcome {
    let Fleet { shards, slots, is_timed } = fleet;
    let (mut outcome, seed) = (Outcome { seconds: START_UP, ..Outcome::default() }, rng.next_u64());
    let result_of = |job, rng: &mut Rng| match is_timed {
        true => draw(&population.0, rng),
        false => draw(&population.0, &mut Rng::new(crate::base::mix(seed, job))),
    };
    let (mut pairs, mut counted, mut waiting, mut pace) = ([0; 5], HashSet::new(), BTreeMap::new(), None);
    let mut first = 0;
    loop {
        let test = Some((rule, Counts::pairs(pairs)));
        let outlook =
            Outlook { counted: outcome.counted, waiting: waiting.len() as u64, wanted: u64::MAX, test };
        let limit = outlook.seconds(pace, Some(PAIR_SECONDS), shards).unwrap();
        first = (first..).find(|job| !counted.contains(job)).unwrap();
        let most = (limit / PAIR_SECONDS * 3.0) as u64 * u64::from(shards) * slots as u64 + outlook.waiting;
        let missing =
            (first..).filter(|job| !counted.contains(job)).take(outlook.most_jobs().min(most) as usize);
        let missing: Vec<_> = missing.filter(|job| !waiting.contains_key(job)).collect();
        let gaps = missing.iter().filter(|&job| Some(job) < waiting.keys().last()).count() as u64;
        let overlap =
            if is_timed { Overlap::default() } else { Overlap::for_repeatable_games(gaps, outlook.waiting) };

        let (mut longest, mut busy, mut arrived) = (0.0, 0.0, 0);
        for number in 1..=shards {
            let jobs =
                Share { number, of: shards }.of_jobs(missing.iter().copied(), outcome.waves + 1, overlap);
            let mut played = play_shard(jobs, (slots, limit), result_of, rng);
            let (luck, killed_at) = (uniform(rng), uniform(rng) * limit);
            played.retain(|&(_, _, end)| luck > FAILURES || end < killed_at);
            let seconds = played.iter().map(|&(_, _, end)| end).fold(0.0, f64::max);
            (outcome.played, longest) = (outcome.played + played.len() as u64, seconds.max(longest));
            if luck < 1.0 - FAILURES {
                (busy, arrived) = (busy + seconds * slots.min(played.len()) as f64, arrived + played.len());
                waiting.extend(played.into_iter().map(|(job, result, _)| (job, result)));
            }
        }
        pace = (arrived > 0)
            .then(|| Pace { seconds_a_job: busy / arrived as f64, slots: slots as f64 })
            .or(pace);
        (outcome.waves, outcome.seconds) = (outcome.waves + 1, outcome.seconds + 2.0 * START_UP + longest);

        while let Some(next) = waiting.first_entry().filter(|next| is_timed || *next.key() == outcome.counted)
        {
            counted.insert(*next.key());
            pairs[next.remove()] += 1;
            outcome.counted += 1;
            let decision = rule.decide(&Counts::pairs(pairs));
            if decision.is_final() {
                return Outcome { is_passed: decision.verdict == Verdict::H1, ..outcome };
            }
        }
    }
}

fn bounded((elo0, elo1): (f64, f64)) -> Sprt {
    Sprt::new(elo0, elo1).unwrap().with_stopping(Stopping::Bounded)
}

fn many(test: Sprt, elo: f64, fleet: Fleet, runs: u64) -> Vec<Outcome> {
    let (rule, population, rng) =
        (StopRule::new(test), Population::TYPICAL.at(elo, test.model()), &mut Rng::new(27));
    (0..runs).map(|_| simulate(rule, &population, fleet, rng)).collect()
}

fn assert_error_rates(bounds: (f64, f64), fleet: Fleet, runs: u64) {
    for (elo, should_pass) in [(bounds.0, false), (bounds.1, true)] {
        let outcomes = many(bounded(bounds), elo, fleet, runs);
        let wrong =
            outcomes.iter().filter(|outcome| outcome.is_passed != should_pass).count() as f64 / runs as f64;
        println!("{bounds:?} at {elo}: {:.2}% wrong in {runs} runs", 100.0 * wrong);
        assert!((0.03..=0.057).contains(&wrong));
    }
}

/// Without a clock the pairs are a local run's, and so are the error rates.
#[test]
fn unequal_and_failing_shards_keep_the_error_rates_under_a_clock() {
    assert_error_rates((-60.0, 0.0), Fleet { shards: 5, slots: 2, is_timed: true }, 6000);
}

/// With `--nocapture` it prints the table in `docs/shards.md`.
#[test]
#[ignore = "simulates for most of a minute"]
fn twenty_shards_decide_a_gate_in_time_and_waste_little() {
    const RUNS: u64 = 400;
    for fleet in
        [Fleet { shards: 20, slots: 3, is_timed: true }, Fleet { shards: 20, slots: 4, is_timed: false }]
    {
        for elo in [-150.0, -30.0, -10.0, -5.0, 0.0, 10.0] {
            let mut outcomes = many(bounded(DEFAULT_BOUNDS), elo, fleet, RUNS);
            outcomes.sort_by(|one, other| one.seconds.total_cmp(&other.seconds));
            let mean = |figure: fn(&Outcome) -> f64| outcomes.iter().map(figure).sum::<f64>() / RUNS as f64;
            let (minutes, games) = (mean(|run| run.seconds / 60.0), mean(|run| 2.0 * run.counted as f64));
            let wasted = 1.0 - games / mean(|run| 2.0 * run.played as f64);
            let (slow, waves) =
                (outcomes[RUNS as usize * 9 / 10].seconds / 60.0, mean(|run| run.waves.into()));
            println!(
                "| {elo} | {games:.0} | {waves:.1} | {minutes:.0} | {slow:.0} | {:.0}% |",
                100.0 * wasted
            );
            if fleet.is_timed {
                assert!(elo > -100.0 || minutes <= 10.0);
                assert!(elo != 0.0 || minutes <= 30.0);
                assert!(elo < -10.0 || wasted <= 0.25);
            }
        }
    }
    assert_error_rates(DEFAULT_BOUNDS, Fleet { shards: 20, slots: 3, is_timed: true }, 2000);
}
