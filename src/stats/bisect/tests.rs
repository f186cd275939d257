//! Seeded bisections of made-up histories. With `--nocapture` they print the figures of `docs/bisect.md`.

use std::collections::HashMap;

use super::{Answer, Bisector};
use crate::base::{Rng, mix};
use crate::stats::simulation::{BOOKS, draw, run_to_verdict};
use crate::stats::{Counts, Model, Population, Sprt, Verdict};

const COMMITS: usize = 64;
const MOST_PAIRS: u64 = 100_000;

/// The chances of a pair's scores at each gap, which are slow to work out.
struct Book {
    spread: Population,
    by_elo: HashMap<i64, Population>,
}

impl Book {
    fn new(spread: Population) -> Self {
        Self { spread, by_elo: HashMap::new() }
    }

    /// From the newer engine's side. `changes` has each commit's gain in Elo.
    fn between(&mut self, changes: &[f64], [older, newer]: [usize; 2]) -> Population {
        let tenths = (10.0 * changes[older..newer].iter().sum::<f64>()).round() as i64;
        *self.by_elo.entry(tenths).or_insert_with(|| self.spread.at(tenths as f64 / 10.0, Model::Logistic))
    }
}

#[derive(Debug, Default)]
struct Outcomes {
    /// Searches that named a commit that lost at least a quarter of what the ends differ by.
    right: u32,
    wrong: u32,
    no_loss: u32,
    spread: u32,
    mean_games: u64,
}

fn bisect(changes: &[f64], mut pair: impl FnMut([usize; 2]) -> usize) -> (Bisector, u64) {
    let (mut bisector, mut pairs) = (Bisector::new(&vec![1; changes.len()]), 0);
    while let Some(engines) = bisector.pairing(pairs).filter(|_| pairs < MOST_PAIRS) {
        bisector.add(Some(pair(engines)));
        pairs += 1;
    }
    (bisector, 2 * pairs)
}

fn simulate(name: &str, runs: u32, spread: Population, history: impl Fn(&mut Rng) -> Vec<f64>) -> Outcomes {
    let (mut outcomes, mut book, rng) = (Outcomes::default(), Book::new(spread), &mut Rng::new(1));
    for _ in 0..runs {
        let changes = history(rng);
        let (bisector, games) = bisect(&changes, |engines| draw(&book.between(&changes, engines).0, rng));
        let is_culprit = |step: usize| changes[step] < changes.iter().sum::<f64>().min(0.0) / 4.0;
        match bisector.answer() {
            Some(Answer::Step(step)) if is_culprit(step) => outcomes.right += 1,
            Some(Answer::Step(_)) => outcomes.wrong += 1,
            Some(Answer::NoLoss) => outcomes.no_loss += 1,
            Some(Answer::Spread) => outcomes.spread += 1,
            None => {}
        }
        outcomes.mean_games += games;
    }
    outcomes.mean_games /= u64::from(runs);
    println!("{name}, {runs} runs: {outcomes:?}");
    outcomes
}

/// Every commit gains `usual` Elo, but for some at random places that lose these amounts.
fn history(usual: f64, losses: &[f64]) -> impl Fn(&mut Rng) -> Vec<f64> {
    move |rng| {
        let mut changes = vec![usual; COMMITS - losses.len()];
        losses.iter().for_each(|loss| changes.insert(rng.below(changes.len() as u64 + 1) as usize, -loss));
        changes
    }
}

/// Measures the ends until their loss is three standard errors, and then halves the range with an SPRT at each
/// step. It is even told the true loss to test for. Returns the step that it ends at, and its games.
fn binary_search(changes: &[f64], error_rate: f64, book: &mut Book, rng: &mut Rng) -> (usize, u64) {
    let (mut good, mut bad, mut ends) = (0, changes.len(), [0; 5]);
    while Counts::pairs(ends).los().is_none_or(|los| los > 0.00135) {
        (0..32).for_each(|_| ends[draw(&book.between(changes, [good, bad]).0, rng)] += 1);
    }
    let test = Sprt::with(Model::Logistic, changes.iter().sum(), 0.0, error_rate, error_rate).unwrap();
    let mut games = Counts::pairs(ends).game_count();
    while bad - good > 1 {
        let middle = good.midpoint(bad);
        let (counts, verdict) = run_to_verdict(&test, &book.between(changes, [good, middle]), rng);
        games += counts.game_count();
        if verdict == Verdict::H0 { bad = middle } else { good = middle }
    }
    (good, games)
}

#[test]
fn it_finds_a_loss_of_30_elo_more_surely_and_sooner_than_a_binary_search() {
    const RUNS: u32 = 400;
    let history = history(0.0, &[30.0]);
    let found = simulate("a loss of 30", RUNS, Population::TYPICAL, &history);
    assert!(found.right >= RUNS * 97 / 100);
    let (mut right, mut games, book, rng) = (0, 0, &mut Book::new(Population::TYPICAL), &mut Rng::new(2));
    for _ in 0..RUNS {
        let changes = history(rng);
        let (step, played) = binary_search(&changes, 0.008, book, rng);
        (right, games) = (right + u32::from(changes[step] < 0.0), games + played);
    }
    let mean_games = games / u64::from(RUNS);
    println!("a binary search: right {right}, mean games {mean_games}");
    assert!(right <= found.right && found.mean_games < mean_games * 9 / 10);
}

#[test]
fn it_is_as_sure_on_a_drawish_book_and_on_a_sharp_one() {
    for (name, book) in BOOKS {
        assert!(simulate(name, 200, book, history(0.0, &[30.0])).right >= 190);
    }
}

#[test]
fn it_names_no_commit_if_nothing_was_lost() {
    assert!(simulate("no change", 200, Population::TYPICAL, history(0.0, &[])).no_loss >= 196);
    assert_eq!(simulate("a gain of 30", 100, Population::TYPICAL, history(0.0, &[-30.0])).no_loss, 100);
}

#[test]
fn it_need_not_know_the_size_of_the_loss() {
    for (loss, runs, least) in [(10.0, 40, 34), (200.0, 100, 97), (1500.0, 20, 20)] {
        let found = simulate(&format!("a loss of {loss}"), runs, Population::TYPICAL, history(0.0, &[loss]));
        assert!(found.right >= least);
    }
}

#[test]
fn it_finds_a_loss_among_commits_that_change_a_little() {
    let gains = simulate("gains of 0.5 and a loss of 60", 100, Population::TYPICAL, history(0.5, &[60.0]));
    let uneven = simulate("changes of up to 3 and a loss of 40", 100, Population::TYPICAL, |rng| {
        history(0.0, &[40.0])(rng).iter().map(|change| change + 6.0 * (rng.fraction() - 0.5)).collect()
    });
    assert!(gains.right >= 95 && uneven.right >= 80 && uneven.wrong <= 5);
}

#[test]
fn it_says_that_a_loss_is_spread() {
    let two = simulate("two losses of 30", 100, Population::TYPICAL, history(0.0, &[30.0, 30.0]));
    let decline = simulate("a loss of 1 at every commit", 100, Population::TYPICAL, history(-1.0, &[]));
    assert!(two.spread >= 70 && two.wrong <= 5 && decline.spread >= 95);
}

#[test]
fn commits_that_play_alike_do_not_make_it_overconfident() {
    let (book, rng, changes) = (&mut Book::new(BOOKS[1].1), &mut Rng::new(3), history(0.0, &[30.0]));
    let is_right = |_: &u32| {
        let changes = changes(rng);
        let (bisector, _) = bisect(&changes, |engines @ [older, newer]| {
            let are_alike = changes[older..newer].iter().all(|&change| change == 0.0);
            if are_alike { 2 } else { draw(&book.between(&changes, engines).0, rng) }
        });
        matches!(bisector.answer(), Some(Answer::Step(step)) if changes[step] < 0.0)
    };
    assert!((0..100).filter(is_right).count() >= 97);
}

#[test]
fn duplicates_change_no_probability() {
    let mut bisector = Bisector::new(&[1, 3]);
    let before = bisector.steps().to_vec();
    (0..1000).for_each(|_| bisector.add(None));
    assert!(
        bisector.steps() == before && bisector.results().count() == 0 && bisector.pairing(1000).is_some()
    );
    assert!((before[1] / before[0] - 3.0).abs() < 1e-9);
}

/// A stored bisection resumes only if every release chooses the same games.
#[test]
fn the_choice_of_games_never_changes() {
    let (rng, mut digest) = (&mut Rng::new(4), 0);
    let (bisector, games) = bisect(&[0.0; COMMITS], |[older, newer]| {
        digest = mix(digest, (older * 100 + newer) as u64);
        let has_lost = (older..newer).contains(&41) && rng.below(4) == 0;
        (rng.below(3) + rng.below(3)).saturating_sub(has_lost.into()) as usize
    });
    assert_eq!((bisector.answer(), games, digest), (Some(Answer::Step(41)), 5984, 9_871_224_608_304_716_125));
}
