use super::*;
use crate::stats::paths::Paths;
use crate::stats::{Forecast, Model};

const MODELS: [Model; 2] = [Model::Normalized, Model::Logistic];

fn bounded(model: Model, (elo0, elo1): (f64, f64), (alpha, beta): (f64, f64)) -> StopRule {
    StopRule::new(Sprt::with(model, elo0, elo1, alpha, beta).unwrap().with_stopping(Stopping::Bounded))
}

fn usual(model: Model, bounds: (f64, f64)) -> StopRule {
    bounded(model, bounds, (0.05, 0.05))
}

/// The verdict, and the games it takes, if the pairs fall in these cells over and over.
fn repeat(rule: &StopRule, cells: &[usize]) -> (Verdict, u64) {
    let mut pairs = [0; 5];
    let decide = |&cell: &usize| {
        pairs[cell] += 1;
        let counts = Counts::pairs(pairs);
        let decision = rule.decide(&counts);
        decision.is_final().then(|| (decision.verdict, counts.game_count()))
    };
    cells.iter().cycle().take(1_000_000).find_map(decide).unwrap()
}

#[test]
fn the_boundary_keeps_any_error_rates() {
    let rates = [1e-6, 1e-3, 0.01, 0.05, 0.1, 0.2, 0.45, 0.8];
    for (alpha, beta) in rates.into_iter().flat_map(|alpha| rates.map(|beta| (alpha, beta))) {
        if alpha + beta < 1.0 {
            let boundary = bounded(Model::Normalized, (0.0, 5.0), (alpha, beta)).boundary.unwrap();
            let paths = Paths::new(|time| boundary.at(time), boundary.end);
            let used = [
                paths.ending(-0.5, boundary.cut).upper_chance / alpha,
                (1.0 - paths.ending(0.5, boundary.cut).upper_chance) / beta,
            ];
            // The fit errs on the safe side where one rate is very large.
            let least = if alpha.max(beta) <= 0.2 { 0.85 } else { 0.5 };
            assert!(used.iter().all(|used| (least..1.02).contains(used)), "{alpha}, {beta}: {used:?}");
        }
    }
}

/// Stored runs resume under these.
#[test]
fn the_bounds_never_change() {
    let counts = [[1, 2, 3, 2, 1], [1, 2, 4, 2, 1], [10, 48, 84, 48, 10], [200, 960, 1680, 960, 200]];
    let text = MODELS.map(|model| {
        let rule = bounded(model, (-10.0, 0.0), (0.05, 0.1));
        counts.map(|pairs| format!("{:.6?}", rule.bounds(&Counts::pairs(pairs)))).join(" ")
    });
    assert_eq!(
        text,
        [
            "(-2.901001, 3.653460) (-0.580840, 0.633296) (-1.687329, 1.817904) (-2.141676, 2.894135)",
            "(-2.901001, 3.653460) (-0.607774, 0.662217) (-2.433409, 2.616785) (-1.179791, 1.932250)"
        ]
    );
}

#[test]
fn a_test_without_evidence_fails_at_its_largest_length() {
    let rule = usual(Model::Normalized, (-20.0, 20.0));
    assert_eq!(repeat(&rule, &[2]), (Verdict::H0, rule.largest_games().unwrap()));
    // Double wins and double losses are the slowest pairs for logistic bounds.
    let rule = usual(Model::Logistic, (-20.0, 20.0));
    let largest = rule.largest_games().unwrap();
    assert!((largest * 9 / 10..=largest).contains(&repeat(&rule, &[0, 4]).1));
    let (lower, upper) = rule.bounds(&Counts::pairs([largest / 4, 0, 0, 0, largest / 4 + 1]));
    assert_eq!(lower, upper);
}

#[test]
fn even_pairs_are_judged_as_by_the_classic_rule_and_no_sooner() {
    for model in MODELS {
        for (bounds, verdict) in [((-10.0, 0.0), Verdict::H1), ((0.0, 10.0), Verdict::H0)] {
            let rule = usual(model, bounds);
            let classic = repeat(&StopRule::new(rule.test.with_stopping(Stopping::Classic)), &[2]);
            let bounded = repeat(&rule, &[2]);
            assert_eq!((classic.0, bounded.0), (verdict, verdict));
            assert!((0.9..1.2).contains(&(bounded.1 as f64 / classic.1 as f64)), "{bounded:?} {classic:?}");
        }
    }
}

#[test]
fn a_sweep_ends_early_but_not_among_the_first_pairs() {
    for model in MODELS {
        for (cell, verdict) in [(0, Verdict::H0), (4, Verdict::H1)] {
            for bounds in [(-10.0, 0.0), (0.0, 50.0)] {
                let (found, games) = repeat(&usual(model, bounds), &[cell]);
                assert!(
                    found == verdict && (20..=60).contains(&games),
                    "{model} {bounds:?}: {found}, {games}"
                );
            }
        }
    }
}

#[test]
fn extreme_tests_give_finite_figures() {
    let counts = [[0, 0, 1, 0, 0], [0, 0, 50, 0, 0], [3, 0, 0, 0, 9], [1 << 40, 5, 0, 7, 1 << 41]];
    for (model, bounds) in
        MODELS.into_iter().flat_map(|model| [(model, (0.0, 0.001)), (model, (-230.0, 230.0))])
    {
        for rates in [(0.05, 0.05), (1e-12, 0.9), (0.5, 0.499_999_999)] {
            let rule = bounded(model, bounds, rates);
            let forecast = Forecast::new(&rule.test, &Population::TYPICAL, 1.0);
            let largest = rule.largest_games().unwrap() as f64;
            assert!((2.0..=largest).contains(&forecast.expected_games), "{rule:?} {forecast:?}");
            assert!((0.0..=1.0).contains(&forecast.pass_probability), "{rule:?} {forecast:?}");
            for counts in counts.map(Counts::pairs) {
                let (lower, upper) = rule.bounds(&counts);
                assert!(lower <= upper && (upper - lower).is_finite());
                let is_ordered =
                    |elo: crate::stats::Corrected| elo.low() <= elo.elo() && elo.elo() <= elo.high();
                assert!(rule.test.corrected(&counts).is_none_or(is_ordered), "{rule:?} {counts:?}");
            }
        }
    }
}

#[test]
fn the_games_left_are_those_of_a_steady_llr() {
    for stopping in [Stopping::Classic, Stopping::Bounded] {
        let rule = StopRule::new(Sprt::new(0.0, 10.0).unwrap().with_stopping(stopping));
        let expected = 40.0 + rule.games_left(&Counts::pairs([4, 4, 4, 4, 4]));
        assert!((expected / repeat(&rule, &[2, 0, 4, 1, 3]).1 as f64 - 1.0).abs() < 0.03, "{stopping}");
        assert!(!rule.games_left(&Counts::pairs([0; 5])).is_finite());
    }
}
