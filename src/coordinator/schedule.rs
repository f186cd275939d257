//! Which engines play which opening: a pure function of the settings and the job's index.

use arrayvec::ArrayVec;

use super::random_starts::RandomStarts;
use crate::chess::{Position, Variant};
use crate::error::Error;
use crate::openings::{Book, BookOptions, Opening};
use crate::random::{Rng, mix};
use crate::settings::{Order, Rounds, Settings};

const BACK_RANKS: usize = 960;

/// The unit of work: the games that one worker plays from one opening.
#[derive(Clone, Debug)]
pub(crate) struct Job {
    /// The place in the schedule, from 0.
    pub(crate) index: u64,
    pub(crate) opening: Opening,
    /// For each game, the engines that have White and Black.
    pub(crate) seatings: ArrayVec<[usize; 2], 2>,
}

/// Where a run's openings come from.
pub(crate) enum Starts {
    Book(Book),
    /// Self-play varies it with random plies.
    Usual,
    Chess960 {
        double: bool,
    },
}

impl Starts {
    pub(crate) fn load(settings: &Settings) -> Result<Self, Error> {
        let (openings, variant) = (&settings.openings, settings.setup.variant);
        let options = BookOptions { variant, plies: openings.plies, skip_bad: openings.skip_bad };
        Ok(match &openings.file {
            Some(file) => Self::Book(Book::load(file, &options)?),
            None if variant == Variant::Chess960 => Self::Chess960 { double: openings.double_chess960 },
            None if settings.event.self_play().is_some() || settings.event.rounds().is_some() => Self::Usual,
            None => Self::Book(Book::embedded(&options)),
        })
    }

    pub(crate) fn book(&self) -> Option<&Book> {
        match self {
            Self::Book(book) => Some(book),
            Self::Usual | Self::Chess960 { .. } => None,
        }
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Book(book) => book.len(),
            Self::Usual => 1,
            Self::Chess960 { double: false } => BACK_RANKS,
            Self::Chess960 { double: true } => BACK_RANKS * BACK_RANKS,
        }
    }

    fn get(&self, index: usize) -> Opening {
        match self {
            Self::Book(book) => book.get(index),
            Self::Usual => Opening { number: 1, start: Position::startpos(), moves: Vec::new() },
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

pub(crate) struct Schedule {
    starts: Starts,
    /// The same on every pass, so that any `starts.len()` jobs in a row use each opening once.
    shuffled: Option<Vec<u32>>,
    offset: u64,
    pairings: Vec<[usize; 2]>,
    games: Option<u64>,
    jobs: Jobs,
}

/// What a job is made of.
#[derive(Clone, Copy)]
enum Jobs {
    Pairs,
    Rounds(Rounds),
    SelfPlay { seed: u64, random_plies: u32 },
}

impl Jobs {
    fn games_each(self) -> u64 {
        match self {
            Self::Pairs => 2,
            Self::Rounds(rounds) => rounds.games_a_job(),
            Self::SelfPlay { .. } => 1,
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

impl Schedule {
    pub(crate) fn new(settings: &Settings, starts: Starts) -> Self {
        let shuffled = shuffle(settings.openings.order, settings.seed, starts.len());
        let offset = settings.openings.offset % starts.len() as u64;
        let pairings = settings.event.pairings(settings.setup.engines.len());
        let jobs = match settings.event.self_play() {
            Some(self_play) => Jobs::SelfPlay { seed: settings.seed, random_plies: self_play.random_plies },
            None => settings.event.rounds().map_or(Jobs::Pairs, Jobs::Rounds),
        };
        let whole_jobs = |games: u64| games.div_ceil(jobs.games_each()).saturating_mul(jobs.games_each());
        Self { starts, shuffled, offset, pairings, games: settings.games.map(whole_jobs), jobs }
    }

    pub(crate) fn starts(&self) -> &Starts {
        &self.starts
    }

    /// The number of games, if there is an end to them.
    pub(crate) fn games(&self) -> Option<u64> {
        self.games
    }

    /// The index after the last job's. Self-play has none, since some of its jobs give no game.
    pub(crate) fn end(&self) -> u64 {
        match (self.jobs, self.games) {
            (Jobs::SelfPlay { .. }, _) | (_, None) => u64::MAX,
            (jobs, Some(games)) => games / jobs.games_each(),
        }
    }

    pub(super) fn opening(&self, round: u64) -> Opening {
        let place = ((round + self.offset) % self.starts.len() as u64) as usize;
        self.starts.get(self.shuffled.as_ref().map_or(place, |order| order[place] as usize))
    }

    /// In each round every pairing plays one pair from the same opening. Not for self-play.
    pub(crate) fn job(&self, index: u64) -> Job {
        let pairings = self.pairings.len() as u64;
        let [first, second] = self.pairings[(index % pairings) as usize];
        if let Jobs::Rounds(rounds) = self.jobs {
            let games = index * rounds.games_a_job()..(index + 1) * rounds.games_a_job();
            let seatings = games.map(|game| rounds.seating([first, second], game)).collect();
            return Job { index, opening: self.opening(index % rounds.rounds), seatings };
        }
        Job {
            index,
            opening: self.opening(index / pairings),
            seatings: [[first, second], [second, first]].into(),
        }
    }

    /// How many of the first `jobs` pairs start in the position of an earlier one by another line
    /// or with other move counters. Their games may be alike, yet do not count as duplicates.
    pub(crate) fn transpositions(&self, jobs: u64) -> u64 {
        let pairings = self.pairings.len() as u64;
        let (Some(book), Some(rounds)) = (self.starts.book(), jobs.checked_div(pairings)) else { return 0 };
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
        lines.len().saturating_sub(recurring.len()) as u64 * pairings
    }

    pub(crate) fn jobs_from(&self, first: u64) -> Box<dyn Iterator<Item = Job> + '_> {
        if let Jobs::SelfPlay { seed, random_plies } = self.jobs {
            // Fused, or how often the coordinator asks again would decide which starts are found.
            let starts = RandomStarts::new(self, seed, random_plies).fuse();
            return Box::new(starts.skip_while(move |job| job.index < first));
        }
        Box::new((first..self.end()).map(|index| self.job(index)))
    }
}
