//! Makes opening suites: random lines that a built-in engine scores within a window.
//!
//! Each candidate depends only on the seed and its own number, and is scored by an engine with no
//! memory of another. Candidates are accepted in order, so threads cannot change the suite.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::base::{Error, Rng, mix};
use crate::chess::{Color, Game, Position, Variant};
use crate::engines::{Builtin, Limits, Score, Version};

/// Most random lines hang a piece. A one-ply search drops those that are this many centipawns
/// outside the window, at a small part of the cost of the real one.
const SCREEN_MARGIN: i32 = 50;
/// How many positions in a row may be rejected before the window counts as impossible to fill.
const MAX_MISSES: u32 = 10_000;
/// How many lines in a row may bring no new position before there count as being none left.
const MAX_REPEATS: usize = 200_000;

/// Everything that decides a suite's content.
#[derive(Clone, Debug)]
pub(crate) struct BookSettings {
    pub(crate) count: usize,
    pub(crate) random_plies: u32,
    /// In centipawns, from White's side.
    pub(crate) window: RangeInclusive<i32>,
    pub(crate) engine: Version,
    pub(crate) limits: Limits,
    pub(crate) seed: u64,
    pub(crate) variant: Variant,
    /// Under Chess960, each side draws a back rank of its own.
    pub(crate) double_chess960: bool,
}

/// Hands the suite's positions to `emit`, in order. A smaller count gives a prefix of the suite.
pub(crate) fn generate(
    settings: &BookSettings,
    concurrency: usize,
    mut emit: impl FnMut(&Position),
) -> Result<(), Error> {
    if settings.engine == Version::Random {
        let newest = Version::NEWEST;
        return Err(Error::input(format!("`random` gives no scores; use `--engine {newest}`")));
    }
    let mut engines: Vec<_> =
        (0..concurrency.min(settings.count)).map(|_| Builtin::new(settings.engine)).collect();
    let mut candidates = candidates(settings);
    let (mut found, mut misses) = (0, 0);
    let give_up = |found, cause: &str, cure: &str| {
        Error::input(format!("found only {found} of {} positions: {cause}; {cure}", settings.count))
    };
    while found < settings.count {
        // Large enough to keep the threads busy, and small enough to waste little at the end.
        let size = (settings.count - found).clamp(8 * engines.len(), 256 * engines.len());
        let batch: Vec<_> = candidates.by_ref().take(size).collect();
        for (position, fits) in batch.iter().zip(judge_all(&batch, settings, &mut engines)?) {
            misses = if fits { 0 } else { misses + 1 };
            if fits {
                emit(position);
                found += 1;
            }
            if found == settings.count {
                return Ok(());
            }
            if misses == MAX_MISSES {
                let cause = format!("{MAX_MISSES} in a row scored outside the window");
                return Err(give_up(found, &cause, "widen `--window`"));
            }
        }
        if batch.len() < size {
            let cause = "the random lines lead to no new ones";
            return Err(give_up(found, cause, "raise `--random-plies`, widen `--window` or lower `--count`"));
        }
    }
    Ok(())
}

/// The distinct end positions of random lines.
fn candidates(settings: &BookSettings) -> impl Iterator<Item = Position> {
    let (mut numbers, mut seen) = (1.., HashSet::new());
    std::iter::from_fn(move || {
        let tries = numbers.by_ref().take(MAX_REPEATS);
        tries.filter_map(|number| random_line(settings, number)).find(|end| seen.insert(end.key()))
    })
}

/// `None` if the game ends on the way.
fn random_line(settings: &BookSettings, number: u64) -> Option<Position> {
    let mut rng = Rng::new(mix(settings.seed, number));
    let mut game = Game::new(match settings.variant {
        Variant::Standard => Position::startpos(),
        Variant::Chess960 => {
            let white = rng.below(960) as u16;
            let black = if settings.double_chess960 { rng.below(960) as u16 } else { white };
            Position::chess960(white, black).expect("arrangements are numbered 0 to 959")
        }
    });
    for _ in 0..settings.random_plies {
        // By encoding, so that the order of move generation is free to change.
        let chosen = game.position().ranked_move(|moves| rng.below(moves.into()) as u32)?;
        game.play(chosen).expect("generated moves are legal");
        if game.ending().is_some() {
            return None;
        }
    }
    Some(*game.position())
}

/// Whether each position fits the window, with one thread for each engine.
fn judge_all(
    batch: &[Position],
    settings: &BookSettings,
    engines: &mut [Builtin],
) -> Result<Vec<bool>, Error> {
    let verdicts = vec![OnceLock::new(); batch.len()];
    let next = AtomicUsize::new(0);
    let work = |engine: &mut Builtin| {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(position) = batch.get(index) else { break };
            verdicts[index].get_or_init(|| fits(position, settings, engine));
        }
    };
    thread::scope(|scope| {
        let mut engines = engines.iter_mut();
        engines.try_for_each(|engine| thread::Builder::new().spawn_scoped(scope, || work(engine)).map(drop))
    })
    .map_err(Error::no_thread)?;
    Ok(verdicts.iter().map(|verdict| verdict.get() == Some(&true)).collect())
}

fn fits(position: &Position, settings: &BookSettings, engine: &mut Builtin) -> bool {
    let (low, high) = (*settings.window.start(), *settings.window.end());
    let screen = low.saturating_sub(SCREEN_MARGIN)..=high.saturating_add(SCREEN_MARGIN);
    let one_ply = Limits { depth: Some(1), ..Limits::default() };
    white_score(position, &one_ply, engine).is_some_and(|score| screen.contains(&score))
        && white_score(position, &settings.limits, engine)
            .is_some_and(|score| settings.window.contains(&score))
}

/// `None` for a mate score.
fn white_score(position: &Position, limits: &Limits, engine: &mut Builtin) -> Option<i32> {
    engine.forget();
    match engine.search(&Game::new(*position), limits, &|| false, &mut |_| {})?.score? {
        Score::Centipawns(score) if position.side_to_move() == Color::White => Some(score),
        Score::Centipawns(score) => Some(-score),
        Score::Mate(_) => None,
    }
}
