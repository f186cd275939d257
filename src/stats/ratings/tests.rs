use super::*;
use crate::base::Rng;

fn assert_near(value: f64, expected: f64, slack: f64) {
    assert!((value - expected).abs() <= slack, "{value} is not {expected}");
}

fn fit(encounters: &[Encounter], anchors: &[Option<f64>]) -> Ratings {
    Ratings::fit(encounters, &Rounds::default(), &exactly(anchors))
}

fn exactly(anchors: &[Option<f64>]) -> Vec<Option<GivenRating>> {
    anchors.iter().map(|elo| elo.map(|elo| GivenRating { elo, error: 0.0 })).collect()
}

#[test]
fn a_chain_of_matches_adds_up_their_elo_and_their_errors() {
    let (first, second) =
        (Counts::pairs([218, 1175, 1933, 1172, 272]), Counts::pairs([45, 276, 647, 494, 183]));
    let ratings = fit(&[([0, 1], first), ([1, 2], second)], &[None, None, Some(3000.0)]);
    assert_near(ratings.elo(0), 3000.0 + first.elo().unwrap() + second.elo().unwrap(), 1e-6);
    assert_near(ratings.error(0), first.elo_error().unwrap().hypot(second.elo_error().unwrap()), 0.02);
    assert_near(ratings.superiority(0, 1).unwrap(), first.los().unwrap(), 1e-3);
    assert_eq!(ratings.error(2), 0.0);
}

#[test]
fn two_anchors_both_hold() {
    let level = Counts::games([10, 10, 10]);
    let ratings = fit(&[([0, 1], level), ([1, 2], level)], &[Some(2000.0), None, Some(2100.0)]);
    for (engine, elo) in [2000.0, 2050.0, 2100.0].into_iter().enumerate() {
        assert_near(ratings.elo(engine), elo, 1e-6);
    }
}

#[test]
fn sweeps_are_finite_and_flagged_and_strangers_are_apart() {
    let (level, sweep) = (Counts::games([5, 0, 5]), Counts::games([0, 0, 10]));
    let ratings = fit(&[([0, 1], sweep), ([1, 2], level), ([3, 4], level)], &[None; 6]);
    assert_near(ratings.elo(0) - ratings.elo(1), 400.0 * 19f64.log10(), 1e-6);
    assert_near(ratings.elo(0) + ratings.elo(1) + ratings.elo(2), 0.0, 1e-6);
    assert_eq!(ratings.swept, [true, false, false, false, false, false]);
    assert_eq!((&ratings.groups[..], ratings.superiority(0, 3)), (&[0, 0, 0, 3, 3, 5][..], None));
}

#[test]
fn an_engine_that_wins_every_game_is_first() {
    let mut encounters = Vec::new();
    for a in 0..7 {
        for b in a + 1..7 {
            let games = match (a, b) {
                (1, 2) => [0, 1, 1],
                (0 | 1, _) => [0, 0, 2],
                _ => [1, 0, 1],
            };
            encounters.push(([a, b], Counts::games(games)));
        }
    }
    let ratings = fit(&encounters, &[None; 7]);
    assert!(ratings.elo(0) > ratings.elo(1) && ratings.elo(1) > ratings.elo(2));
}

#[test]
fn anchors_join_what_games_do_not() {
    let (level, sweep) = (Counts::games([5, 0, 5]), Counts::games([0, 0, 10]));
    let anchors = [None, Some(2000.0), Some(3000.0), None];
    let ratings = fit(&[([0, 1], sweep), ([0, 2], level)], &anchors);
    assert_near(ratings.elo(0), 3002.2, 0.1);
    assert_eq!(ratings.swept, [false; 4]);
    assert_eq!(fit(&[([0, 1], level), ([2, 3], level)], &anchors).groups, [0; 4]);
}

#[test]
fn the_same_games_against_four_copies_are_no_more_evidence_than_against_one() {
    let cells = [40, 100, 160, 120, 80];
    let mut rounds = Rounds::default();
    let each_pair = (0..5).flat_map(|cell| std::iter::repeat_n(cell, cells[cell] as usize));
    for (opening, cell) in (0..).zip(each_pair) {
        (1..5).for_each(|copy| rounds.add(Some(opening), [0, copy], cell as f64 / 2.0));
    }
    let encounters = [1, 2, 3, 4].map(|copy| ([0, copy], Counts::pairs(cells)));
    let ratings =
        Ratings::fit(&encounters, &rounds, &exactly(&[None, Some(0.0), Some(0.0), Some(0.0), Some(0.0)]));
    assert_near(ratings.error(0), Counts::pairs(cells).elo_error().unwrap(), 0.1);
}

/// Openings favour one colour, which only an interval that respects pairs sees through.
#[test]
fn the_intervals_cover_the_truth_19_times_in_20() {
    const TRUTH: [f64; 4] = [-120.0, -30.0, 10.0, 140.0];
    const TOURNAMENTS: u32 = 2000;
    let mut rng = Rng::new(1);
    let mut chance = || rng.next_u64() as f64 / u64::MAX as f64;
    let mut covered = [0; 4];
    for _ in 0..TOURNAMENTS {
        let biases: Vec<f64> = (0..100).map(|_| 0.3 * chance()).collect();
        let mut played = Vec::new();
        let mut encounter = |engines @ [a, b]: [usize; 2]| {
            let (score, mut pairs) = (1.0 / (1.0 + exp((TRUTH[b] - TRUTH[a]) / ELO_PER_UNIT)), [0; 5]);
            for (opening, bias) in (0..).zip(&biases) {
                let bias = bias * 3.0 * score.min(1.0 - score);
                let mut game = |score: f64| {
                    let (half_draws, luck) = (0.6 * score.min(1.0 - score), chance());
                    usize::from(luck < score - half_draws) + usize::from(luck < score + half_draws)
                };
                let cell = game(score + bias) + game(score - bias);
                pairs[cell] += 1;
                played.push((opening, engines, cell));
            }
            (engines, Counts::pairs(pairs))
        };
        let encounters = [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]].map(&mut encounter);
        played.sort_unstable();
        let mut rounds = Rounds::default();
        played
            .into_iter()
            .for_each(|(opening, engines, cell)| rounds.add(Some(opening), engines, cell as f64 / 2.0));
        let ratings = Ratings::fit(&encounters, &rounds, &[None; 4]);
        for (engine, count) in covered.iter_mut().enumerate() {
            *count += u32::from((ratings.elo(engine) - TRUTH[engine]).abs() <= ratings.error(engine));
        }
    }
    let percent = covered.map(|count| 100.0 * f64::from(count) / f64::from(TOURNAMENTS));
    println!("coverage: {percent:?}");
    assert!(percent.iter().all(|percent| (93.0..=97.0).contains(percent)), "{percent:?}");
}

#[test]
fn an_anchors_error_adds_to_that_of_the_games() {
    let games = Counts::pairs([218, 1175, 1933, 1172, 272]);
    let anchors = [None, Some(GivenRating { elo: 2744.0, error: 31.0 })];
    let ratings = Ratings::fit(&[([0, 1], games)], &Rounds::default(), &anchors);
    assert_near(ratings.elo(0), 2744.0 + games.elo().unwrap(), 1e-6);
    assert_near(ratings.error(0), games.elo_error().unwrap().hypot(31.0), 0.01);
    assert_near(ratings.error(1), 31.0, 1e-6);
}

/// The share of gauntlets, in percent, whose interval holds the truth. Each has 100 single games against
/// opponents within 200 Elo, whose published ratings have this error.
fn gauntlet_coverage(opponents: usize, error: f64, gauntlets: u32) -> f64 {
    let (mut rng, mut covered) = (Rng::new(opponents as u64), 0);
    for _ in 0..gauntlets {
        let (mut encounters, mut anchors) = (Vec::new(), vec![None]);
        for opponent in 1..=opponents {
            let elo = 400.0 * rng.fraction() - 200.0;
            let (score, mut games) = (1.0 / (1.0 + exp(elo / ELO_PER_UNIT)), [0; 3]);
            for _ in 0..100 / opponents {
                let (half_draws, luck) = (0.4 * score.min(1.0 - score), rng.fraction());
                games[usize::from(luck < score - half_draws) + usize::from(luck < score + half_draws)] += 1;
            }
            encounters.push(([0, opponent], Counts::games(games)));
            let mistake = error / Z_95 * Normal::standard().inverse_cdf(rng.fraction());
            anchors.push(Some(GivenRating { elo: elo + mistake, error }));
        }
        let ratings = Ratings::fit(&encounters, &Rounds::default(), &anchors);
        covered += u32::from(ratings.elo(0).abs() <= ratings.error(0));
    }
    100.0 * f64::from(covered) / f64::from(gauntlets)
}

#[test]
fn a_gauntlets_interval_covers_the_truth_19_times_in_20() {
    for (opponents, error) in [(4, 0.0), (4, 100.0), (20, 0.0), (20, 100.0)] {
        let percent = gauntlet_coverage(opponents, error, 1000);
        assert!((93.0..=97.0).contains(&percent), "{opponents} +/- {error}: {percent}");
    }
}

#[test]
#[ignore = "makes the figures in docs/statistics.md, which takes half a minute"]
fn the_same_against_many_opponents() {
    for opponents in [4, 50, 100] {
        let percent = gauntlet_coverage(opponents, 0.0, 1000);
        println!("{opponents} opponents: {percent}%");
        assert!((93.0..=97.0).contains(&percent), "{opponents}: {percent}");
    }
}
