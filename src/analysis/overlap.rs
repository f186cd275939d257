//! What several inputs have in common: their openings, and pairs that one holds as a copy of another's.
//!
//! A pair that was played again adds to its result's weight. One that was only given again must not.

use std::collections::{HashMap, HashSet};

use super::pool::{Member, Pool};
use super::source::StoredGame;
use crate::model::{MovesHash, pair_key};

#[derive(PartialEq, Eq, Hash)]
enum Opening<'a> {
    Named(&'a str),
    /// The first input that has the book, and the number there.
    Numbered(usize, u32),
    /// Unknown, among games whose openings are known, and so taken for one of its own.
    OfGame(Option<MovesHash>, Option<(usize, u32)>),
}

pub(super) struct Overlap<'a> {
    pool: &'a Pool,
    /// For each input, the first that has the same book.
    books: Vec<usize>,
    /// Inputs and their pairs' numbers.
    copies: HashSet<(usize, u64)>,
    numbers: HashMap<Opening<'a>, u64>,
    is_mixed: bool,
}

impl<'a> Overlap<'a> {
    pub(super) fn find(pool: &'a Pool) -> Self {
        let has = |is_known| {
            pool.members
                .iter()
                .flat_map(|member| &member.source.games)
                .any(|game| game.opening.is_some() == is_known)
        };
        let mut overlap = Self {
            pool,
            is_mixed: has(true) && has(false),
            books: Vec::new(),
            copies: HashSet::new(),
            numbers: HashMap::new(),
        };
        let (mut by_hash, mut by_pair, mut sizes) = (HashMap::new(), HashMap::new(), Vec::new());
        let mut holders: HashMap<(u64, u64), Vec<usize>> = HashMap::new();
        for (input, member) in pool.members.iter().enumerate().filter(|_| pool.members.len() > 1) {
            let pairs = pairs(member);
            // Inputs in which an opening of the same number gave the same games have the same book.
            let hash = member.source.run.as_ref().and_then(|run| run.book_sha256.as_deref());
            let shared = pairs.iter().find_map(|&(_, opening, key)| by_pair.get(&(opening, key)));
            let book = hash.and_then(|hash| by_hash.get(hash)).or(shared).copied().unwrap_or(input);
            by_hash.extend(hash.map(|hash| (hash, book)));
            by_pair.extend(pairs.iter().map(|&(_, opening, key)| ((opening, key), book)));
            overlap.books.push(book);

            // Two inputs are the same run if one holds all of the other.
            let mut in_common: HashMap<usize, usize> = HashMap::new();
            for &other in pairs.iter().filter_map(|&(number, _, key)| holders.get(&(number, key))).flatten() {
                *in_common.entry(other).or_default() += 1;
            }
            in_common.retain(|&other, &mut count| count == pairs.len().min(sizes[other]));
            for &(number, _, key) in &pairs {
                let holders = holders.entry((number, key)).or_default();
                if holders.iter().any(|other| in_common.contains_key(other)) {
                    overlap.copies.insert((input, number));
                }
                holders.push(input);
            }
            sizes.push(pairs.len());
        }
        overlap
    }

    pub(super) fn is_copy(&self, input: usize, game: &StoredGame) -> bool {
        game.pair.is_some_and(|pair| self.copies.contains(&(input, pair.get())))
    }

    /// A number for this game's opening that is the same in every input.
    pub(super) fn opening(&mut self, input: usize, game: &StoredGame) -> Option<u64> {
        let opening = match (game.opening, self.books.get(input)) {
            (None, _) | (_, None) if !self.is_mixed => return game.opening.map(u64::from),
            (None, _) => {
                Opening::OfGame(game.moves_hash, game.moves_hash.is_none().then_some((input, game.line)))
            }
            (Some(number), book) => {
                let name =
                    self.pool.members[input].source.openings.list.get((number as usize).wrapping_sub(1));
                name.map_or(Opening::Numbered(*book.unwrap_or(&0), number), |name| Opening::Named(name))
            }
        };
        let next = self.numbers.len() as u64;
        Some(*self.numbers.entry(opening).or_insert(next))
    }
}

/// The number, the opening and the key of each pair whose moves are known.
fn pairs(member: &Member) -> Vec<(u64, Option<u32>, u64)> {
    let pair = |unit: &[StoredGame]| match unit {
        [first, second] => {
            Some((first.pair?.get(), first.opening, pair_key(&member.row(first), &member.row(second))?))
        }
        _ => None,
    };
    member.source.units().filter_map(pair).collect()
}
