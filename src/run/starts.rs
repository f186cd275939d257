//! A run's openings, in the order in which it plays them.

use std::path::Path;
use std::sync::Arc;

use crate::base::{Error, Rng, mix};
use crate::chess::{Position, Variant};
use crate::formats::{Book, BookOptions, Opening};
use crate::model::{Order, Settings};

const BACK_RANKS: usize = 960;

/// Clones share the book.
#[derive(Clone)]
pub(super) struct Starts {
    source: Source,
    /// The order is the same on every pass, so that any `len()` rounds in a row use each opening once.
    shuffled: Option<Arc<Vec<u32>>>,
    offset: u64,
}

#[derive(Clone)]
enum Source {
    Book(Arc<Book>),
    StartPosition,
    Chess960 { double: bool },
}

impl Starts {
    pub(super) fn load(settings: &Settings) -> Result<Self, Error> {
        let (openings, variant) = (&settings.openings, settings.setup.variant);
        let options = BookOptions {
            variant,
            plies: openings.plies,
            skip_bad: openings.skip_bad,
            drops_stale_rights: openings.drops_stale_rights,
        };
        let source = match &openings.file {
            Some(file) => Source::Book(Book::load(file, &options)?.into()),
            None if variant == Variant::Chess960 => Source::Chess960 { double: openings.double_chess960 },
            None if settings.kind.has_default_book() => Source::Book(Book::embedded(&options).into()),
            None => Source::StartPosition,
        };
        let shuffled = shuffle(openings.order, settings.seed, source.len()).map(Arc::new);
        Ok(Self { shuffled, offset: openings.offset % source.len() as u64, source })
    }

    pub(super) fn book(&self) -> Option<&Book> {
        if let Source::Book(book) = &self.source { Some(book) } else { None }
    }

    /// Refuses another book than the one with this hash, which a stored run began with.
    pub(super) fn check_book(&self, sha256: Option<&str>, settings: &Settings) -> Result<(), Error> {
        if self.book().map(|book| &*book.sha256) == sha256 {
            return Ok(());
        }
        let book = settings.openings.file.as_deref().unwrap_or(Path::new("the default suite")).display();
        Err(Error::input(format!(
            "{book} has changed since the run began; put the old book back, or start a new run"
        )))
    }

    pub(super) fn len(&self) -> usize {
        self.source.len()
    }

    pub(super) fn opening(&self, round: u64) -> Opening {
        let place = ((round + self.offset) % self.len() as u64) as usize;
        self.source.get(self.shuffled.as_ref().map_or(place, |order| order[place] as usize))
    }

    /// The openings from which the base engine's speed is measured, for other machines to scale their clocks by.
    pub(super) fn speed_sample(&self) -> [Opening; 3] {
        [0, 1, 2].map(|round| self.opening(round))
    }

    /// How many of the first `rounds` start in the position of an earlier one by another line or
    /// with other move counters. Their games may be alike, yet do not count as duplicates.
    pub(super) fn transpositions(&self, rounds: u64) -> u64 {
        let Some(book) = self.book() else { return 0 };
        let openings = || (0..rounds.min(book.len() as u64)).map(|round| self.opening(round));
        // Positions first, so that only the few that recur take room for their lines.
        let mut ends: Vec<u64> = openings().map(|opening| opening.end().key()).collect();
        ends.sort_unstable();
        let recurring: Vec<u64> =
            ends.chunk_by(u64::eq).filter(|same| same.len() > 1).map(|same| same[0]).collect();
        drop(ends);
        if recurring.is_empty() {
            return 0;
        }
        let line = |Opening { start, moves, .. }| {
            let counters = mix(start.halfmove_clock().into(), start.fullmove_number().into());
            moves.iter().fold(mix(start.key(), counters), |line, next| mix(line, next.to_bits().into()))
        };
        let recurs = |opening: &Opening| recurring.binary_search(&opening.end().key()).is_ok();
        let mut lines: Vec<u64> = openings().filter(recurs).map(line).collect();
        lines.sort_unstable();
        lines.dedup();
        lines.len().saturating_sub(recurring.len()) as u64
    }
}

impl Source {
    fn len(&self) -> usize {
        match self {
            Self::Book(book) => book.len(),
            Self::StartPosition => 1,
            Self::Chess960 { double: false } => BACK_RANKS,
            Self::Chess960 { double: true } => BACK_RANKS * BACK_RANKS,
        }
    }

    fn get(&self, index: usize) -> Opening {
        match self {
            Self::Book(book) => book.get(index),
            Self::StartPosition => Opening { number: 1, start: Position::startpos(), moves: Vec::new() },
            Self::Chess960 { double } => {
                let white = index % BACK_RANKS;
                let black = if *double { index / BACK_RANKS } else { white };
                let start =
                    Position::chess960(white as u16, black as u16).expect("both numbers are below 960");
                Opening { number: index as u64 + 1, start, moves: Vec::new() }
            }
        }
    }
}

fn shuffle(order: Order, seed: u64, openings: usize) -> Option<Vec<u32>> {
    let mut places: Vec<u32> =
        if order == Order::Sequential { return None } else { (0..openings as u32).collect() };
    if order == Order::MersenneTwister {
        let mut twister = rand_mt::Mt64::new(seed);
        for place in 0..openings - 1 {
            places.swap(place, place + (twister.next_u64() % (openings - place) as u64) as usize);
        }
    } else {
        let mut rng = Rng::new(seed);
        for place in (1..openings).rev() {
            places.swap(place, rng.below(place as u64 + 1) as usize);
        }
    }
    Some(places)
}
