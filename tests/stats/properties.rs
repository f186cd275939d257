//! What holds for any counts and any bounds.

use chess_runner::stats::Model::{Logistic, Normalized};
use chess_runner::stats::{Counts, Sprt};
use proptest::prelude::*;

use super::{assert_near, counts, figures, sprt};
use crate::common::proptest_config;

/// Three or five counts below `2^bits`, of very different sizes and often zero.
fn any_cells(bits: u32) -> impl Strategy<Value = Vec<u64>> {
    let count = (any::<u64>(), 64 - bits..64).prop_map(|(count, shift)| count >> shift);
    let cell = prop_oneof![1 => Just(0), 3 => count];
    prop_oneof![3 => prop::collection::vec(cell.clone(), 5), 1 => prop::collection::vec(cell, 3)]
}

/// Usual bounds, the widest ones, and all between.
fn any_sprt() -> impl Strategy<Value = Sprt> {
    let share = || prop_oneof![Just(-1f64), Just(0.0), Just(1.0), -0.05..0.05, -1.0..1.0];
    let scale = prop_oneof![3 => Just((Normalized, 230.0)), 1 => Just((Logistic, 2000.0))];
    (scale, share(), share()).prop_filter_map("equal bounds", |((model, limit), a, b)| {
        Sprt::with(model, a.min(b) * limit, a.max(b) * limit, 0.05, 0.05).ok()
    })
}

proptest! {
    #![proptest_config(proptest_config(20_000, 1))]

    #[test]
    fn swapping_the_engines_negates_the_llr(cells in any_cells(24), test in any_sprt()) {
        let swapped: Vec<_> = cells.iter().rev().copied().collect();
        let mirror = sprt(test.model(), -test.elo1(), -test.elo0());
        let llr = test.llr(&counts(&cells));
        assert_near(-mirror.llr(&counts(&swapped)), llr, 1e-7 * llr.abs().max(1.0));
    }

    /// The likelihood falls away on both sides of the measured strength.
    #[test]
    fn llr_favours_the_nearer_bound(cells in any_cells(24), test in any_sprt()) {
        let counts = counts(&cells.iter().map(|count| count + 1).collect::<Vec<_>>());
        let measured = match test.model() {
            Logistic => counts.elo(),
            _ => counts.normalized_elo(),
        };
        let (measured, llr) = (measured.unwrap(), test.llr(&counts));
        prop_assert!(measured < test.elo1() || llr > 0.0, "{llr}");
        prop_assert!(measured > test.elo0() || llr < 0.0, "{llr}");
    }

    #[test]
    fn a_better_result_raises_the_llr(
        mut cells in prop::array::uniform5(100..400u64),
        cell in 0..4usize,
        model in prop_oneof![Just(Normalized), Just(Logistic)],
        elo0 in -20.0..20.0,
        gap in 0.5..20.0,
    ) {
        let test = sprt(model, elo0, elo0 + gap);
        let before = test.llr(&Counts::pairs(cells));
        cells[cell] -= 1;
        cells[cell + 1] += 1;
        prop_assert!(test.llr(&Counts::pairs(cells)) > before);
    }

    #[test]
    fn extreme_counts_give_finite_figures(cells in any_cells(64), test in any_sprt()) {
        let counts = counts(&cells);
        let mut all = vec![test.llr(&counts)];
        all.extend(figures(&counts).into_iter().flatten());
        if let Some(corrected) = test.corrected(&counts) {
            let ends = [corrected.low(), corrected.elo(), corrected.high()];
            prop_assert!(ends.is_sorted(), "{ends:?}");
            all.extend(ends);
        }
        for figure in all {
            prop_assert!(figure.is_finite() && figure.to_bits() != (-0f64).to_bits(), "{figure}");
        }
    }
}
