use super::*;

const PAIRS: u64 = 15_000;
/// No one parameter can cost more Elo than this.
const WORST_LOSS: f64 = 300.0;

/// A simulated engine. Its best values lie between 40 and 60, unless `best` says otherwise.
#[derive(Clone, Copy)]
struct Shape {
    name: &'static str,
    parameters: usize,
    /// The others do nothing.
    effective: usize,
    elo_to_gain: f64,
    best: (f64, f64),
    /// The start is from this far to 2.5 times as far from the best value.
    distance: f64,
    /// How many times as steep one side of each optimum is.
    lopsidedness: f64,
    range: (f64, f64),
}

const BOWL: Shape = Shape {
    name: "8 parameters",
    parameters: 8,
    effective: 8,
    elo_to_gain: 20.0,
    best: (40.0, 60.0),
    distance: 10.0,
    lopsidedness: 1.0,
    range: (0.0, 100.0),
};
const SHAPES: [Shape; 10] = [
    BOWL,
    Shape { name: "lopsided", lopsidedness: 6.0, ..BOWL },
    Shape { name: "half do nothing", effective: 4, ..BOWL },
    Shape { name: "best near a bound", best: (2.0, 10.0), ..BOWL },
    Shape { name: "far from the best", distance: 18.0, ..BOWL },
    Shape { name: "ranges 100 times too wide", range: (0.0, 10_000.0), ..BOWL },
    Shape { name: "lopsided, and 30 times too wide", lopsidedness: 6.0, range: (-1000.0, 2000.0), ..BOWL },
    Shape { name: "ranges of +/- 1,000,000", range: (-1e6, 1e6), ..BOWL },
    Shape { name: "100, of which 8 matter", parameters: 100, ..BOWL },
    Shape { name: "100 that all matter", parameters: 100, effective: 100, distance: 2.7, ..BOWL },
];

struct Optimum {
    start: f64,
    best: f64,
    /// Below and above `best`.
    steepness: [f64; 2],
}

impl Optimum {
    fn parabola(&self, value: f64) -> f64 {
        self.steepness[usize::from(value > self.best)] * (value - self.best) * (value - self.best)
    }
}

fn elo_lost(optima: &[Optimum], values: &[f64]) -> f64 {
    let losses = optima.iter().zip(values).map(|(optimum, &value)| optimum.parabola(value));
    losses.map(|loss| loss / (1.0 + loss / WORST_LOSS)).sum()
}

fn optima(shape: &Shape, rng: &mut Rng) -> Vec<Optimum> {
    let optimum = |place| {
        let best = shape.best.0 + (shape.best.1 - shape.best.0) * rng.fraction();
        let distance = shape.distance * (1.0 + 1.5 * rng.fraction());
        let is_below = rng.below(2) == 0 && best - distance > shape.range.0;
        let mut steepness = [if place < shape.effective { 0.4 + 1.2 * rng.fraction() } else { 0.0 }; 2];
        steepness[rng.below(2) as usize] *= shape.lopsidedness;
        Optimum { start: if is_below { best - distance } else { best + distance }, best, steepness }
    };
    let mut optima: Vec<Optimum> = (0..shape.parameters).map(optimum).collect();
    let scale = shape.elo_to_gain / optima.iter().map(|one| one.parabola(one.start)).sum::<f64>();
    optima.iter_mut().for_each(|one| one.steepness = one.steepness.map(|steepness| steepness * scale));
    optima
}

fn float(start: f64, min: f64, max: f64) -> Parameter {
    Parameter { name: String::new(), start, min, max, is_integer: false, steps: None, first_offset: None }
}

/// Wins less losses in a pair. Equal engines draw half their games.
fn play_pair(elo: f64, rng: &mut Rng) -> i64 {
    let expected = 1.0 / (1.0 + libm::pow(10.0, -elo / 400.0));
    (0..4).filter(|_| rng.fraction() < expected).count() as i64 - 2
}

/// The Elo that is left to gain, and each parameter's move in units of its noise.
fn tune(shape: &Shape, optima: &[Optimum], is_automatic: bool, rng: &mut Rng) -> (f64, Vec<f64>) {
    let (min, max) = shape.range;
    let steps =
        (!is_automatic).then_some(Steps::AtEnd { c_end: (max - min) / 20.0, r_end: 0.002, least_c: 0.0 });
    let parameter = |&Optimum { start, .. }| {
        let mut parameter = Parameter { steps, ..float(start, min, max) };
        parameter.choose_first_offset();
        parameter
    };
    let plan =
        Plan { iterations: PAIRS, pairs_per: 1, lag: 150, decay: Decay::default(), seed: rng.next_u64() };
    let mut tuner = Tuner::new(optima.iter().map(parameter).collect(), plan);
    for _ in 0..PAIRS {
        while tuner.is_behind() && tuner.apply_score() {}
        let [plus, minus] = tuner.draw();
        let by_play = play_pair(elo_lost(optima, &minus) - elo_lost(optima, &plus), rng);
        tuner.add_score(Score { by_play, by_faults: 0 });
    }
    while tuner.apply_score() {}
    let values: Vec<f64> = tuner.estimates().map(|estimate| estimate.value).collect();
    let moves =
        tuner.estimates().zip(optima).map(|(estimate, one)| (estimate.value - one.start) / estimate.noise);
    (elo_lost(optima, &values), moves.collect())
}

/// The mean Elo that the usual steps leave, and that automatic ones do.
fn elo_left(shape: &Shape, seeds: u64) -> [f64; 2] {
    [false, true].map(|is_automatic| {
        let left = |seed| {
            let rng = &mut Rng::new(seed);
            tune(shape, &optima(shape, rng), is_automatic, rng).0
        };
        (0..seeds).map(left).sum::<f64>() / seeds as f64
    })
}

fn check_shapes(seeds: impl Fn(&Shape) -> u64) {
    for shape in &SHAPES {
        let [usual, automatic] = elo_left(shape, seeds(shape));
        println!("| {} | {usual:.1} | {automatic:.1} |", shape.name);
        assert!(automatic <= usual / 3.0, "{}: {automatic} against {usual}", shape.name);
    }
}

#[test]
fn automatic_steps_leave_at_most_a_third_of_what_the_usual_ones_leave() {
    check_shapes(|shape| if shape.parameters > 8 { 2 } else { 6 });
}

#[test]
#[ignore = "makes the table in docs/tuning.md, which takes a minute"]
fn the_same_over_many_seeds() {
    check_shapes(|shape| if shape.parameters > 8 { 20 } else { 100 });
}

#[test]
fn a_parameter_that_does_nothing_seldom_moves_twice_its_noise() {
    let (shape, rng) = (Shape { parameters: 300, effective: 1, ..BOWL }, &mut Rng::new(1));
    for is_automatic in [false, true] {
        let moves = tune(&shape, &optima(&shape, rng), is_automatic, rng).1;
        let spread = (moves[1..].iter().map(|size| size * size).sum::<f64>() / 299.0).sqrt();
        assert!((0.85..1.1).contains(&spread), "{spread}");
    }
}

#[test]
fn an_engine_that_starts_at_its_best_loses_little() {
    let rng = &mut Rng::new(1);
    let mut optima = optima(&BOWL, rng);
    optima.iter_mut().for_each(|one| one.start = one.best);
    let (lost, moves) = tune(&BOWL, &optima, true, rng);
    assert!(lost < 1.0 && moves.iter().all(|size| size.abs() < 2.0), "{lost} {moves:?}");
}

#[test]
fn an_integer_is_rounded_at_random_and_alike_on_both_sides() {
    let steps = Some(Steps::AtEnd { c_end: 1.0, r_end: 0.0, least_c: 0.5 });
    let parameter = Parameter { is_integer: true, steps, ..float(5.25, 0.0, 9.0) };
    let decay = Decay { gamma: 0.0, ..Decay::default() };
    let mut tuner =
        Tuner::new(vec![parameter], Plan { iterations: 4000, pairs_per: 1, lag: 0, decay, seed: 1 });
    let sides: Vec<[f64; 2]> = (0..4000).map(|_| tuner.draw().map(|values| values[0])).collect();
    assert!(sides.iter().all(|[plus, minus]| (plus - minus).abs() == 2.0 && plus.fract() == 0.0));
    assert!((sides.iter().flatten().sum::<f64>() / 8000.0 - 5.25).abs() < 0.03);
}

#[test]
fn a_range_that_tells_no_scale_leaves_the_first_offset_to_the_start() {
    for (is_integer, start, (min, max), offset) in [
        (true, 640.0, (-1e6, 1e6), 160.0),
        (true, 640.0, (0.0, 1280.0), 320.0),
        (true, 0.0, (-1e6, 1e6), 5.0),
        (true, 5.0, (0.0, 300.0), 75.0),
        (false, -0.5, (-1e6, 1e6), 0.125),
        (false, 0.01, (0.0, 1.0), 0.25),
        (false, 2.0, (0.0, 100.0), 25.0),
    ] {
        let mut parameter = Parameter { is_integer, ..float(start, min, max) };
        assert_eq!(automatic::first_c(&parameter), (max - min) / 4.0, "a stored tuning keeps its offset");
        parameter.choose_first_offset();
        assert_eq!(automatic::first_c(&parameter), offset);
    }
}

/// That tool's default of 16 games an iteration, with `A` at a tenth of the games.
#[test]
fn weather_factorys_step_gives_its_offsets_and_its_updates() {
    let parameter = Parameter { steps: Some(Steps::AtStart { step: 10.0 }), ..float(500.0, 0.0, 1000.0) };
    let plan = Plan { iterations: 1000, pairs_per: 8, lag: 0, decay: Decay::WEATHER_FACTORY, seed: 1 };
    let mut tuner = Tuner::new(vec![parameter], plan);
    for iteration in 1..=1000 {
        let (games, [plus, minus]) = (16.0 * f64::from(iteration), tuner.draw().map(|values| values[0]));
        let (c, a) = (games.powf(-0.102), (games + 1600.0).powf(-0.601));
        assert!(((plus - minus).abs() / 2.0 - 10.0 * c).abs() < 1e-9);
        tuner.add_score(Score { by_play: 3, by_faults: 0 });
        tuner.apply_score();
        let moved = tuner.estimates().next().unwrap().theta - plus.midpoint(minus);
        assert!((moved - (plus - minus).signum() * 3.0 * 10.0 * a / c).abs() < 1e-9);
    }
}
