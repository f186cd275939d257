//! The statistics against figures from independent implementations, and on chosen edge cases.

use std::collections::HashSet;

use chess_runner::stats::Model::{Logistic, Normalized};
use chess_runner::stats::{Counts, Model, Sprt, Stopping, Verdict};
use serde_json::json;

use super::{assert_near, counts, figures, sprt};

#[test]
fn llr_matches_reference_figures() {
    #[rustfmt::skip]
    let cases: &[(&[u64], Model, f64, f64, f64)] = &[
        (&[20, 779, 1836, 834, 18], Normalized, -1.75, 0.25, 0.670102),
        (&[5271, 9405, 17226, 10012, 5572], Normalized, 0.0, 5.0, 11.563767),
        (&[1690, 4728, 5613, 2120, 297], Logistic, -3.0, 1.0, -118.497215),
        (&[0, 118, 857, 148, 0], Normalized, 0.5, 2.5, 0.446126),
        (&[0, 0, 0, 0, 1], Normalized, 0.0, 5.0, 0.020153),
        (&[0, 0, 1, 0, 0], Logistic, 0.0, 5.0, -0.011282),
        (&[0, 0, 500, 0, 0], Normalized, 0.0, 5.0, -0.201550),
        (&[0, 0, 500, 0, 0], Logistic, 0.0, 5.0, -7.237921),
        (&[200, 0, 0, 0, 0], Normalized, 0.0, 5.0, -4.111576),
        (&[0, 0, 0, 300, 0], Normalized, 0.0, 5.0, 4.255190),
        (&[0, 3, 40, 0, 0], Normalized, 0.0, 5.0, -0.171450),
        (&[40, 0, 0, 0, 55], Logistic, 0.0, 5.0, 0.206035),
        (&[0, 0, 0, 0, 5550], Normalized, 0.0, 5.0, 111.797555),
        (&[1692, 13210, 1802], Normalized, -5.0, 0.0, 5.190954),
        (&[4526, 2275, 4565], Logistic, 0.0, 10.0, -4.481808),
        // The likelihood has two peaks for these.
        (&[2, 0, 11, 1, 0], Normalized, 50.0, 100.0, -1.689140),
        (&[0, 0, 100, 1, 0], Normalized, 0.0, 100.0, -13.607802),
        (&[0, 2, 19, 1, 0], Normalized, 0.0, 200.0, -11.234594),
    ];
    for &(cells, model, elo0, elo1, llr) in cases {
        assert_near(sprt(model, elo0, elo1).llr(&counts(cells)), llr, 1e-6);
    }
}

/// Without draws, the logistic test is Wald's test of a coin.
#[test]
fn llr_without_draws_is_binomial() {
    for elo in [5.0, 200.0, 2000.0] {
        let win = 1.0 / (1.0 + 10f64.powf(-elo / 400.0));
        let expected = 7e6 * (2.0 * win).ln() + 3e6 * (2.0 * (1.0 - win)).ln();
        let found = sprt(Logistic, 0.0, elo).llr(&Counts::games([3_000_000, 0, 7_000_000]));
        assert_near(found, expected, 0.02);
    }
}

/// A changed bit can move the pair at which a stored run stops.
#[test]
fn llr_has_the_same_bits_on_every_platform() {
    let llr = |model, cells| sprt(model, 0.0, 5.0).llr(&Counts::pairs(cells));
    assert_eq!(llr(Normalized, [218, 1175, 1933, 1172, 272]), 1.2620965448348913);
    assert_eq!(llr(Normalized, [0, 0, 500, 0, 0]), -0.20154985624566948);
    assert_eq!(llr(Logistic, [0, 0, 97, 3, 0]), 1.2059183260824569);
}

#[test]
fn elo_matches_reference_figures() {
    #[rustfmt::skip]
    let cases: &[(&[u64], [f64; 4])] = &[
        (&[218, 1175, 1933, 1172, 272], [3.8241, 4.6841, 5.6927, 0.945241]),
        (&[35, 79, 95, 41, 5], [-67.6025, 21.6134, -96.8512, 0.0]),
        (&[0, 14, 24, 15, 0], [3.2777, 34.7055, 6.2685, 0.573672]),
        (&[172, 326, 176], [2.0620, 18.8660, 2.8697, 0.584894]),
    ];
    for &(cells, [elo, error, normalized, los]) in cases {
        let counts = counts(cells);
        assert_near(counts.elo().unwrap(), elo, 1e-3);
        assert_near(counts.elo_error().unwrap(), error, 0.01);
        assert_near(counts.normalized_elo().unwrap(), normalized, 1e-3);
        assert_near(counts.los().unwrap(), los, 1e-4);
    }
    // 1.959964 * 800 / ln 10 / sqrt(400 games), paired or not.
    for cells in [&[10, 40, 90, 50, 10][..], &[100, 190, 110]] {
        assert_near(counts(cells).normalized_elo_error().unwrap(), 34.048, 1e-3);
    }
}

#[test]
fn undefined_figures_are_none() {
    let test = sprt(Normalized, 0.0, 5.0);
    let empty = Counts::pairs([0; 5]);
    assert_eq!(figures(&empty), [None; 6]);
    assert_eq!((test.llr(&empty), test.corrected(&empty)), (0.0, None));
    assert_eq!(figures(&Counts::games([0, 0, 9])), [Some(1.0), None, None, None, None, None]);
    assert_eq!(figures(&Counts::pairs([0, 0, 9, 0, 0])), [Some(0.5), Some(0.0), None, None, None, None]);
    let lopsided = Counts::games([1, 0, 9]);
    assert!(lopsided.elo().is_some());
    assert_eq!(lopsided.elo_interval(), None);
    assert_eq!(Counts::pairs([u64::MAX; 5]).game_count(), u64::MAX);
}

#[test]
fn corrected_elo_matches_reference_figures() {
    #[rustfmt::skip]
    let cases = [
        ([20, 952, 1910, 881, 17], Normalized, 0.0, 5.0, [-3.110, -7.190, 1.013]),
        ([262, 1173, 2105, 1294, 286], Logistic, 0.0, 5.0, [4.914, -0.090, 9.697]),
        ([343, 603, 1050, 587, 357], Logistic, 0.0, 10.0, [2.315, -5.612, 10.843]),
        ([302, 19039, 41860, 19072, 327], Normalized, -1.75, 0.25, [0.015, -0.928, 0.908]),
    ];
    for (cells, model, elo0, elo1, [elo, low, high]) in cases {
        let found = sprt(model, elo0, elo1).corrected(&Counts::pairs(cells)).unwrap();
        assert_near(found.elo(), elo, 0.005);
        assert_near(found.low(), low, 0.005);
        assert_near(found.high(), high, 0.005);
        let fields = json!({"elo": found.elo(), "low": found.low(), "high": found.high()});
        assert_eq!(json!(found), fields);
    }
}

#[test]
fn a_test_far_from_its_bounds_needs_no_correction() {
    let counts = Counts::pairs([10, 16, 36, 18, 14]);
    let corrected = sprt(Normalized, 0.0, 2.0).corrected(&counts).unwrap();
    let (low, high) = counts.elo_interval().unwrap();
    assert_near(corrected.elo(), counts.elo().unwrap(), 1e-3);
    assert_near(corrected.low(), low, 1e-3);
    assert_near(corrected.high(), high, 1e-3);
}

#[test]
fn corrected_elo_needs_a_score_from_10_to_90_percent() {
    let served = |cells| sprt(Normalized, 0.0, 5.0).corrected(&Counts::games(cells)).is_some();
    assert!(served([100, 0, 900]) && served([900, 0, 100]));
    assert!(!served([99, 0, 901]) && !served([901, 0, 99]));
}

#[test]
fn a_classic_test_decides_at_walds_bounds() {
    let test = Sprt::with(Normalized, 0.0, 5.0, 0.05, 0.1).unwrap();
    let mut seen = HashSet::new();
    for wins in 2000..3000 {
        let counts = Counts::pairs([300, 2500, 4000, wins, 300]);
        let due = match test.llr(&counts) {
            ..=-2.251292 => Verdict::H0,
            2.890372.. => Verdict::H1,
            _ => Verdict::Inconclusive,
        };
        assert_eq!(test.decide(&counts), due, "{counts:?}");
        seen.insert(due);
    }
    assert_eq!(seen.len(), 3);
}

#[test]
fn a_bounded_test_decides_by_its_own_rule() {
    let classic = sprt(Normalized, 0.0, 5.0);
    let rout = Counts::pairs([0, 0, 0, 0, 60]);
    assert_eq!(classic.decide(&rout), Verdict::Inconclusive);
    assert_eq!(classic.with_stopping(Stopping::Bounded).decide(&rout), Verdict::H1);
}

#[test]
fn a_test_is_read_back_and_checked() {
    let classic = Sprt::with(Logistic, 0.0, 5.0, 0.05, 0.1).unwrap();
    let text = r#"{"model":"logistic","elo0":0.0,"elo1":5.0,"alpha":0.05,"beta":0.1}"#;
    assert_eq!(serde_json::to_string(&classic).unwrap(), text);
    for test in [classic, classic.with_stopping(Stopping::Bounded)] {
        assert_eq!(serde_json::from_str::<Sprt>(&serde_json::to_string(&test).unwrap()).unwrap(), test);
    }
    let refusal = serde_json::from_str::<Sprt>(&text.replace("5.0", "-5.0")).unwrap_err();
    assert!(refusal.to_string().contains("the lower first"), "{refusal}");
}

#[test]
fn bad_settings_are_refused_with_a_cure() {
    #[rustfmt::skip]
    let cases = [
        (Normalized, [5.0, 0.0, 0.05, 0.05], "the lower first"),
        (Normalized, [5.0, 5.0, 0.05, 0.05], "two different bounds"),
        (Normalized, [0.0, 1e-9, 0.05, 0.05], "at least 0.001 apart"),
        (Normalized, [0.0, 231.0, 0.05, 0.05], "from -230 to 230"),
        (Normalized, [f64::NAN, 5.0, 0.05, 0.05], "out of range"),
        (Logistic, [f64::NEG_INFINITY, 0.0, 0.05, 0.05], "from -2000 to 2000"),
        (Logistic, [0.0, 5.0, 0.0, 0.05], "alpha is 0"),
        (Logistic, [0.0, 5.0, 0.05, f64::NAN], "beta is NaN"),
        (Logistic, [0.0, 5.0, 0.5, 0.5], "sum is below 1"),
    ];
    for (model, [elo0, elo1, alpha, beta], words) in cases {
        let message = Sprt::with(model, elo0, elo1, alpha, beta).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    let message = "bayes".parse::<Model>().unwrap_err().to_string();
    assert!(message.contains("`logistic`"), "{message}");
}

#[test]
fn stored_forms_round_trip_and_are_validated() {
    let test = Sprt::new(-5.0, 0.0).unwrap();
    let mut stored = json!({"model": "normalized", "elo0": -5.0, "elo1": 0.0, "alpha": 0.05, "beta": 0.05});
    assert_eq!(json!(test), stored);
    assert_eq!(serde_json::from_value::<Sprt>(stored.clone()).unwrap(), test);
    stored["elo0"] = json!(1);
    let error = serde_json::from_value::<Sprt>(stored).unwrap_err();
    assert!(error.to_string().contains("elo0 below elo1"), "{error}");
    for (verdict, text) in [(Verdict::H1, "H1"), (Verdict::H0, "H0"), (Verdict::Inconclusive, "inconclusive")]
    {
        assert_eq!(json!(verdict), text);
        assert_eq!(verdict.to_string(), text);
    }
}
