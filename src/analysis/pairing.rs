//! Finds the pairs in a PGN file and their playing order, whatever order they were written in.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet, VecDeque};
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
    /// In milliseconds.
    pub(super) started: Option<i64>,
    pub(super) ended: Option<i64>,
}

/// A game and its partner, as places in the file.
type Unit = (usize, Option<usize>);

/// One way to pair a file's games.
struct Matching {
    units: Vec<Unit>,
    /// The numbering shows that each game without a partner should have had one.
    has_halves: bool,
}

/// Numbers the games and pairs of `source`, and puts them in playing order. In an event that was
/// played for its points, an odd game is a tiebreak, and not half of a pair.
pub(super) fn arrange(source: &mut Source, tags: &[ScheduleTags], is_for_points: bool) {
    let games = &source.games;
    let is_own = games.iter().any(|game| game.pair.is_some())
        && games.iter().all(|game| game.pair.is_some() || game.result.is_none());
    let has_openings = games.iter().any(|game| game.opening.is_some());
    let matching = if is_own {
        Some(Matching { units: match_up(games, same_round(games, tags)).units, has_halves: true })
    } else if has_openings {
        Some(match_with_openings(games, tags))
    } else {
        match_without_openings(games, tags)
    };
    let matching = matching.filter(|matching| is_own || pairs_most(&matching.units, games));
    let is_paired = matching.is_some();
    if is_paired && !is_own && !has_openings {
        source.warnings.push(format!(
            "{} marks no openings, so its pairs come from the Round tags alone; they hold only if each opening was played twice",
            source.path.display()
        ));
    }
    let Matching { mut units, has_halves } = matching.unwrap_or_else(|| Matching {
        units: (0..games.len()).map(|place| (place, None)).collect(),
        has_halves: false,
    });

    let has_halves = has_halves && !is_for_points;

    // Tools append to a file, so rounds that come again belong to a later run.
    let mut laps: HashMap<_, u32> = HashMap::new();
    units.sort_by_cached_key(|&(first, _)| {
        let lap = laps.entry((tags[first].round, games[first].opponents())).or_default();
        *lap += 1;
        (*lap, tags[first].round, first)
    });
    let guessed_first = orient(&mut units, games, tags);
    if let Some(engine) = guessed_first.filter(|_| source.first_engine.is_none()) {
        let (file, name) = (source.name(), &source.engines.list[engine as usize]);
        source.order_warning =
            Some(format!("{file} does not say which engine was listed first, and {name} is the likelier"));
    }

    let games = &mut source.games;
    let keeps_numbers = is_own && laps.values().all(|&count| count == 1);
    for (&(first, second), number) in units.iter().zip(1..).filter(|_| !keeps_numbers) {
        let is_whole = second.is_some_and(|second| games[first].result.and(games[second].result).is_some());
        for (place, game) in [Some(first), second].into_iter().flatten().zip(2 * number - 1..) {
            games[place].game = if is_paired { game } else { number };
            games[place].pair = NonZeroU64::new(number).filter(|_| is_whole || has_halves);
        }
    }
    let order = units.into_iter().flat_map(|(first, second)| [Some(first), second]).flatten();
    *games = order.map(|place| games[place]).collect();
}

/// A round, or two games in a row of one.
fn same_round(games: &[StoredGame], tags: &[ScheduleTags]) -> impl Fn(usize) -> Option<u64> {
    |place| {
        let Round { number, game } = tags[place].round;
        let is_known = number > 0 || games[place].opening.is_some();
        is_known.then(|| u64::from(number) << 32 | u64::from(game.unwrap_or(0).div_ceil(2)))
    }
}

/// Tries each way in which tools number a match's games. True if a round is a pair.
fn match_by_numbers(games: &[StoredGame], tags: &[ScheduleTags]) -> (Matching, bool) {
    let same_round = match_up(games, same_round(games, tags));
    let round_length = tags.iter().filter_map(|tags| tags.round.game).max().unwrap_or(1);
    let numbers_rounds = tags.iter().any(|other| other.round != tags[0].round) || games.len() <= 2;
    // A round that holds a whole pair numbers pairs, however many of its neighbours are halves.
    if numbers_rounds && round_length == 1 && same_round.units.len() < games.len() {
        return (same_round, true);
    }
    let consecutive = match_up(games, |place| {
        let Round { number, game } = tags[place].round;
        let earlier = u64::from(number.checked_sub(1)?) * u64::from(round_length);
        Some((earlier + u64::from(game.unwrap_or(1))).div_ceil(2))
    });
    (if same_round.units.len() <= consecutive.units.len() { same_round } else { consecutive }, false)
}

/// By the numbers if they explain the file, or else by engines and opening, wherever the games are.
fn match_with_openings(games: &[StoredGame], tags: &[ScheduleTags]) -> Matching {
    let (numbered, rounds_are_pairs) = match_by_numbers(games, tags);
    let (anywhere, is_match) = (match_up(games, |place| games[place].opening.map(|_| 0)), is_match(games));
    let mut pairings = HashMap::new();
    let is_alone_in_round = |(game, tags): (&StoredGame, &ScheduleTags)| {
        *pairings.entry(tags.round).or_insert(game.opponents()) == game.opponents()
    };
    let is_explained = pairs_most(&numbered.units, games)
        && (is_match || rounds_are_pairs && games.iter().zip(tags).all(is_alone_in_round));
    if is_explained && numbered.has_halves {
        return numbered;
    }
    let is_unnumbered = tags.iter().all(|other| other.round == tags[0].round);
    let has_halves = is_match && (is_unnumbered || is_explained && rounds_are_pairs);
    let units = if numbered.units.len() <= anywhere.units.len() { numbered.units } else { anywhere.units };
    Matching { units, has_halves }
}

/// Unless each round is one pair, the pairs are a guess, and no game may be dropped on that.
fn match_without_openings(games: &[StoredGame], tags: &[ScheduleTags]) -> Option<Matching> {
    let (numbered, rounds_are_pairs) = match_by_numbers(games, tags);
    let rounds: HashSet<Round> = tags.iter().map(|tags| tags.round).collect();
    if rounds_are_pairs && rounds.len() == numbered.units.len() {
        return Some(numbered);
    }
    let mut seen = HashSet::new();
    let is_kept = |&(first, second): &Unit| {
        let Some(second) = second else { return false };
        let mut pair = [first, second].map(|place| (games[place].engines, games[place].moves_hash));
        pair.sort_by_key(|&(engines, _)| engines);
        let is_finished = games[first].result.is_some() && games[second].result.is_some();
        is_finished && (pair.iter().any(|(_, moves)| moves.is_none()) || seen.insert(pair))
    };
    ((is_match(games) || rounds_are_pairs) && numbered.units.iter().all(is_kept)).then_some(numbered)
}

fn is_match(games: &[StoredGame]) -> bool {
    games.iter().all(|game| game.opponents() == games[0].opponents())
}

/// Fewer pairs than this are chance meetings in a match that did not repeat its openings.
fn pairs_most(units: &[Unit], games: &[StoredGame]) -> bool {
    4 * (games.len() - units.len()) >= games.len()
}

/// Joins each game to the earliest free one of its group with the same opening and swapped colours.
fn match_up(games: &[StoredGame], group: impl Fn(usize) -> Option<u64>) -> Matching {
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
    // Two games of the same engines that share a group, yet are no pair, show that groups are not pairs.
    let mut lacking = HashSet::new();
    let is_half = |&(place, _): &Unit| {
        group(place).is_some_and(|group| lacking.insert((group, games[place].opponents())))
    };
    let has_halves = units.iter().filter(|(_, second)| second.is_none()).all(is_half);
    Matching { units, has_halves }
}

/// Puts first in each pair the game that was scheduled first. Where the two share a number, the
/// pairs of those engines vote: by which game began first, or else by which was written first.
///
/// Returns the engine that opens the first pair, if a split vote says so.
fn orient(units: &mut [Unit], games: &[StoredGame], tags: &[ScheduleTags]) -> Option<u32> {
    let number = |place: usize| (games[place].game, tags[place].round);
    // Earlier releases wrote a pair's games at once, and counted their starts back from then.
    let is_written_at_once = |&(first, second): &Unit| {
        let gap = |second: usize| Some(tags[second].ended? - tags[first].ended?);
        second.is_none_or(|second| {
            second == first + 1 && gap(second).is_some_and(|gap| (0..=1000).contains(&gap))
        })
    };
    let has_true_starts = !units.iter().all(is_written_at_once);
    // By White and Black: the pairs in which that game began first, and was written first.
    let mut votes: HashMap<[u32; 2], (u64, u64)> = HashMap::new();
    for &(first, second) in units.iter() {
        let Some(second) = second else { continue };
        votes.entry(games[first].engines).or_default().1 += 1;
        let starts = tags[first].started.zip(tags[second].started).filter(|_| has_true_starts);
        match starts.map_or(Ordering::Equal, |(first, second)| first.cmp(&second)) {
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
    let is_split = vote(second).0 > 0 || vote(first).0 == 0 && vote(second).1 > 0;
    let is_a_guess = number(first) == number(second) && is_split;
    is_a_guess.then_some(games[first].engines[0])
}
