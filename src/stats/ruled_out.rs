//! What games rule out with 95% confidence, by the likelihood ratio's interval, which a sweep has too.

use super::counts::Z_95;
use super::likelihood::{Hypothesis, shortfall};
use super::root::first_point;
use super::{Counts, Model};

/// Few results must show more, as in Student's test: a sweep needs six, as a sign test does.
fn evidence_needed(counts: &Counts) -> f64 {
    let scarcity = 5.0 / counts.observations();
    Z_95 * Z_95 / 2.0 * (1.0 + scarcity * scarcity)
}

/// Whether the whole interval lies below `elo`.
pub(crate) fn is_surely_below(counts: &Counts, model: Model, elo: f64) -> bool {
    shortfall(counts, Hypothesis::new(model, elo)) > evidence_needed(counts)
}

/// The largest loss in the interval, in logistic Elo: 0 if it holds none, and `None` if it has no lower end.
pub(crate) fn largest_possible_loss(counts: &Counts) -> Option<f64> {
    let is_ruled_out =
        |loss: f64| -shortfall(counts, Hypothesis::new(Model::Logistic, -loss)) > evidence_needed(counts);
    let largest = Model::Logistic.largest_bound();
    if is_ruled_out(0.0) {
        Some(0.0)
    } else {
        is_ruled_out(largest).then(|| first_point(largest, is_ruled_out))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MODELS: [Model; 2] = [Model::Normalized, Model::Logistic];

    #[test]
    fn a_rout_is_surely_below_but_a_few_losses_are_not() {
        for model in MODELS {
            let is_below = |counts| is_surely_below(&counts, model, -10.0);
            for pairs in [[36, 4, 0, 0, 0], [6, 0, 0, 0, 0], [0, 40, 0, 0, 0]] {
                assert!(is_below(Counts::pairs(pairs)), "{model} {pairs:?}");
            }
            for pairs in [
                [0; 5],
                [1, 0, 0, 0, 0],
                [2, 0, 0, 0, 0],
                [5, 0, 0, 0, 0],
                [0, 0, 9999, 0, 0],
                [0, 0, 0, 4, 36],
            ] {
                assert!(!is_below(Counts::pairs(pairs)), "{model} {pairs:?}");
            }
            assert!(is_below(Counts::games([20, 0, 0])) && !is_below(Counts::games([2, 0, 0])));
        }
    }

    #[test]
    fn surely_below_agrees_with_the_interval() {
        let counts = Counts::pairs([70, 270, 420, 200, 40]);
        let normalized = counts.normalized_elo().unwrap() + counts.normalized_elo_error().unwrap();
        for (model, top) in MODELS.into_iter().zip([normalized, counts.elo_interval().unwrap().1]) {
            assert!(is_surely_below(&counts, model, top + 0.5), "{model}");
            assert!(!is_surely_below(&counts, model, top - 0.5), "{model}");
        }
    }

    #[test]
    fn many_games_give_the_usual_interval_and_few_rule_out_little() {
        let loss = |pairs| largest_possible_loss(&Counts::pairs(pairs));
        let many = [50, 240, 420, 230, 40];
        assert!((loss(many).unwrap() + Counts::pairs(many).elo_interval().unwrap().0).abs() < 0.1);
        assert_eq!([[0; 5], [2, 0, 0, 0, 0]].map(loss), [None; 2]);
        assert_eq!(loss([0, 0, 0, 0, 6]), Some(0.0));
        assert!(loss([0, 0, 0, 0, 2]) > Some(100.0));
        assert!(loss([0, 0, 5, 0, 0]) > Some(100.0) && loss([0, 0, 10, 0, 0]).unwrap() < 100.0);
    }
}
