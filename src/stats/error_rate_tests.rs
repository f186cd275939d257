//! Proof by simulation that the error rates and the corrected interval are what they claim.

use super::simulation::{BOOKS, run_to_verdict};
use super::{Model, Sprt, Verdict};
use crate::base::Rng;

const TESTS: u32 = 10_000;

/// Wide bounds keep CI short. The manual's table is for `SIMULATED_ELO1=10`.
fn upper_bound() -> f64 {
    std::env::var("SIMULATED_ELO1").map_or(20.0, |elo| elo.parse().unwrap())
}

fn assert_honest(model: Model) {
    for ((book, spread), seed) in BOOKS.into_iter().zip(1..) {
        // A logistic Elo is worth about two normalized ones on the drawish book.
        let elo1 = upper_bound() / if (model, book) == (Model::Logistic, "drawish") { 2.0 } else { 1.0 };
        let (test, mut rng) = (Sprt::with(model, 0.0, elo1, 0.05, 0.05).unwrap(), Rng::new(seed));
        for (elo, right) in [(0.0, Verdict::H0), (elo1, Verdict::H1)] {
            let population = spread.at(elo, model);
            let truth = population.elo(Model::Logistic).unwrap();
            let mut counted = [0; 3];
            for _ in 0..TESTS {
                let (counts, verdict) = run_to_verdict(&test, &population, &mut rng);
                let corrected = test.corrected(&counts).map(|corrected| (corrected.low(), corrected.high()));
                let covers = |interval: Option<(f64, f64)>| {
                    interval.is_some_and(|(low, high)| (low..=high).contains(&truth))
                };
                for (count, happened) in counted.iter_mut().zip([
                    verdict != right,
                    covers(corrected),
                    covers(counts.elo_interval()),
                ]) {
                    *count += u32::from(happened);
                }
            }
            let [wrong, corrected, raw] = counted.map(|count| 100.0 * f64::from(count) / f64::from(TESTS));
            println!("| {model} | {book} | `0,{elo1}` | {elo} | {wrong:.2}% | {corrected:.2}% | {raw:.2}% |");
            assert!(wrong <= 5.7 && (93.0..=97.0).contains(&corrected));
        }
    }
}

#[test]
#[ignore = "simulates 40,000 tests"]
fn normalized_tests_are_honest() {
    assert_honest(Model::Normalized);
}

#[test]
#[ignore = "simulates 40,000 tests"]
fn logistic_tests_are_honest() {
    assert_honest(Model::Logistic);
}
