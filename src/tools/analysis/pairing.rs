//! Finds the pairs in a PGN file and their playing order, whatever order they were written in.

use std::cmp::Ordering;
use std::collections::{HashMap, VecDeque};
use std::num::NonZeroU64;

use super::source::{Source, StoredGame};

/// A `Round` tag: `7`, or c-chess-cli's `1.7` for a round's seventh game. Anything else is 0.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Round {
    pub(super) number: u32,
    pub(super) game: Option<u32>,
}

impl Round {
    pub(super) fn parse(tag: &str) -> Self {
        let (number, game) = tag.trim().split_once('.').unwrap_or((tag.trim(), ""));
        Self { number: number.parse().unwrap_or(0), game: game.parse().ok() }
    }
}

/// What a game's tags tell of its place in the schedule.
pub(super) struct ScheduleTags {
    pub(super) round: Round,
    /// Grows with the time at which it began; 0 if unknown.
    pub(super) started: u64,
}

/// A game and its partner, as places in the file.
type Unit = (usize, Option<usize>);

/// Numbers the games and pairs of `source`, and puts them in playing order.
pub(super) fn arrange(source: &mut Source, tags: &[ScheduleTags]) {
    let games = &source.games;
    let is_own = games.iter().any(|game| game.pair.is_some())
        && games.iter().all(|game| game.pair.is_some() || game.result.is_none());
    let mut units = find_units(games, tags, is_own);
    let is_paired = is_own || pairs_most(&units, games);
    if is_paired && !is_own && games.iter().all(|game| game.opening.is_none()) {
        source.warnings.push(format!(
            "{} marks no openings, so its pairs come from the Round tags alone; they hold only if each opening was played twice",
            source.path.display()
        ));
    }
    if !is_paired {
        units = (0..games.len()).map(|place| (place, None)).collect();
    }

    // Tools append to a file, so rounds that come again belong to a later run.
    let mut laps: HashMap<_, u32> = HashMap::new();
    units.sort_by_cached_key(|&(first, _)| {
        let lap = laps.entry((tags[first].round, games[first].opponents())).or_default();
        *lap += 1;
        (*lap, tags[first].round, first)
    });
    let guessed_first = orient(&mut units, games, tags);
    if let Some(engine) = guessed_first {
        let (file, name) = (source.name(), &source.engines.list[engine as usize]);
        source.order_warning = Some(format!(
            "{file} does not say which engine was listed first, and {name} is the likelier; choose with --candidate"
        ));
    }

    let games = &mut source.games;
    let keeps_numbers = is_own && laps.values().all(|&count| count == 1);
    for (&(first, second), number) in units.iter().zip(1..).filter(|_| !keeps_numbers) {
        for (place, game) in [Some(first), second].into_iter().flatten().zip(2 * number - 1..) {
            games[place].game = if is_paired { game } else { number };
            games[place].pair = NonZeroU64::new(number).filter(|_| is_paired);
        }
    }
    let order = units.into_iter().flat_map(|(first, second)| [Some(first), second]).flatten();
    *games = order.map(|place| games[place]).collect();
}

/// Tries each way in which tools number their games.
fn find_units(games: &[StoredGame], tags: &[ScheduleTags], is_own: bool) -> Vec<Unit> {
    let same_round = match_up(games, |place| {
        let Round { number, game } = tags[place].round;
        let is_known = number > 0 || games[place].opening.is_some();
        is_known.then(|| u64::from(number) << 32 | u64::from(game.unwrap_or(0).div_ceil(2)))
    });
    if is_own || 2 * same_round.len() == games.len() {
        return same_round;
    }
    let round_length = tags.iter().filter_map(|schedule_tags| schedule_tags.round.game).max().unwrap_or(1);
    let consecutive = match_up(games, |place| {
        let Round { number, game } = tags[place].round;
        let earlier = u64::from(number.checked_sub(1)?) * u64::from(round_length);
        Some((earlier + u64::from(game.unwrap_or(1))).div_ceil(2))
    });
    // A round that holds a whole pair numbers pairs, however many of its neighbours are halves.
    let rounds_are_pairs = round_length == 1 && same_round.len() < games.len();
    let best =
        if rounds_are_pairs || same_round.len() <= consecutive.len() { same_round } else { consecutive };
    let numbers_rounds = tags.iter().any(|schedule_tags| schedule_tags.round != tags[0].round);
    if rounds_are_pairs || numbers_rounds || pairs_most(&best, games) {
        return best;
    }
    match_up(games, |place| games[place].opening.map(|_| 0))
}

/// Fewer pairs than this are chance meetings in a match that did not repeat its openings.
fn pairs_most(units: &[Unit], games: &[StoredGame]) -> bool {
    4 * (games.len() - units.len()) >= games.len()
}

/// Joins each game to the earliest free one of its group with the same opening and swapped colours.
fn match_up(games: &[StoredGame], group: impl Fn(usize) -> Option<u64>) -> Vec<Unit> {
    let mut units: Vec<Unit> = Vec::new();
    let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::new();
    for (place, game) in games.iter().enumerate() {
        if let Some(group) = group(place) {
            let [white, black] = game.engines;
            let wanted = (group, game.opening, [black, white]);
            if let Some(queue) = waiting.get_mut(&wanted)
                && let Some(unit) = queue.pop_front()
            {
                units[unit].1 = Some(place);
                if queue.is_empty() {
                    waiting.remove(&wanted);
                }
                continue;
            }
            waiting.entry((group, game.opening, game.engines)).or_default().push_back(units.len());
        }
        units.push((place, None));
    }
    units
}

/// Puts first in each pair the game that was scheduled first. Where the two share a number, the
/// pairs of those engines vote: by which game began first, or else by which was written first.
///
/// Returns the engine that opens the first pair, if only a split vote on the written order says so.
fn orient(units: &mut [Unit], games: &[StoredGame], tags: &[ScheduleTags]) -> Option<u32> {
    let number = |place: usize| (games[place].game, tags[place].round);
    // By White and Black: the pairs in which that game began first, and was written first.
    let mut votes: HashMap<[u32; 2], (u64, u64)> = HashMap::new();
    for &(first, second) in units.iter() {
        let Some(second) = second else { continue };
        votes.entry(games[first].engines).or_default().1 += 1;
        match tags[first].started.cmp(&tags[second].started) {
            Ordering::Less => votes.entry(games[first].engines).or_default().0 += 1,
            Ordering::Greater => votes.entry(games[second].engines).or_default().0 += 1,
            Ordering::Equal => {}
        }
    }
    let vote = |place: usize| votes.get(&games[place].engines).copied().unwrap_or_default();
    // Engines are numbered as they appear, so a tie goes to White of the first game written.
    let rank = |place: usize| (number(place), std::cmp::Reverse(vote(place)), games[place].engines);
    for (first, second) in units.iter_mut() {
        if let Some(second) = second.as_mut().filter(|second| rank(**second) < rank(*first)) {
            std::mem::swap(first, second);
        }
    }
    let (first, second) = units.iter().find_map(|&(first, second)| Some((first, second?)))?;
    let is_a_guess = number(first) == number(second) && vote(first).0 == vote(second).0 && vote(second).1 > 0;
    is_a_guess.then_some(games[first].engines[0])
}
