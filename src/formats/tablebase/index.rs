//! Numbering the placements of a table's pieces, once for each set of mirror images.
//!
//! Squares count from a1 = 0 along the ranks. A few pieces lead, and fix the mirroring: the pawns of one side,
//! else three pieces that have no twin, else the kings. Each further group of twins is a combination of the
//! squares left.

use std::sync::LazyLock;

use arrayvec::ArrayVec;

use super::MOST_PIECES;

pub(super) type Squares = ArrayVec<usize, MOST_PIECES>;

/// The placements of three leaders that begin with 0, 1, 2 and 3 of them on the long diagonal.
const TRIPLES: [usize; 4] = [6 * 63 * 62, 4 * 28 * 62, 4 * 7 * 28, 4 * 7 * 6];
/// Where the first leader may stand: b1, c1, d1, c2, d2 and d3, then a1 to d4.
const TRIANGLE: [usize; 10] = [1, 2, 3, 10, 11, 19, 0, 9, 18, 27];

/// Every placement of two leading kings, in the order of their numbers.
static KING_PAIRS: LazyLock<Vec<[usize; 2]>> = LazyLock::new(|| {
    let is_apart =
        |[one, other]: [usize; 2]| (one / 8).abs_diff(other / 8) > 1 || (one % 8).abs_diff(other % 8) > 1;
    let all = TRIANGLE.into_iter().flat_map(|first| (0..64).map(move |second| [first, second]));
    let mut pairs: Vec<_> = all.filter(|&pair| is_apart(pair) && !needs_transposing(&pair)).collect();
    pairs.sort_by_key(|pair| pair.iter().all(|&square| is_on_diagonal(square)));
    pairs
});

#[derive(Clone, Copy)]
pub(super) enum Leaders {
    /// A table has a part for each file, a to d, of the foremost.
    Pawns {
        file: usize,
        other_side_has_pawns: bool,
    },
    Three,
    Kings,
}

pub(super) struct Numbering {
    leaders: Leaders,
    /// How many pieces each group has, and what its number is multiplied by.
    groups: Vec<(usize, u64)>,
    pub(super) count: u64,
}

impl Numbering {
    /// `places` are those of the first two groups among the factors, from the least.
    pub(super) fn new(pieces: &[u8], leaders: Leaders, places: [usize; 2]) -> Option<Self> {
        let (leading, has_more_pawns) = match leaders {
            Leaders::Pawns { other_side_has_pawns, .. } => {
                (pieces.iter().take_while(|&&piece| piece == pieces[0]).count(), other_side_has_pawns)
            }
            Leaders::Three => (3, false),
            Leaders::Kings => (2, false),
        };
        let mut groups = vec![(leading, 0)];
        groups.extend(pieces.get(leading..)?.chunk_by(u8::eq).map(|twins| (twins.len(), 0)));
        let placed = 1 + usize::from(has_more_pawns);
        let (mut others, mut count) = (placed.., 1u64);
        for place in 0..groups.len() {
            let group = places[..placed].iter().position(|&own| own == place).or_else(|| others.next())?;
            let (size, taken) =
                (groups.get(group)?.0, groups[..group].iter().map(|(size, _)| size).sum::<usize>());
            let placements = match (group, leaders) {
                (0, Leaders::Pawns { file, .. }) => pawns_behind(size, file + 56),
                (0, Leaders::Three) => TRIPLES.iter().sum::<usize>() as u64,
                (0, Leaders::Kings) => KING_PAIRS.len() as u64,
                _ => choose(if group < placed { 48 } else { 64 } - taken, size),
            };
            groups[group].1 = count;
            count = count.checked_mul(placements)?;
        }
        Some(Self { leaders, groups, count })
    }

    /// `squares` are in the order of the table's pieces.
    pub(super) fn index(&self, mut squares: Squares) -> Option<u64> {
        let (leading, factor) = self.groups[0];
        let mirror = |squares: &mut Squares, is_needed: bool, image: fn(usize) -> usize| {
            squares.iter_mut().filter(|_| is_needed).for_each(|square| *square = image(*square));
        };
        if let Leaders::Pawns { .. } = self.leaders {
            squares[..leading].sort_by_key(|&square| std::cmp::Reverse(pawn_order(square)));
        }
        let first = squares[0];
        mirror(&mut squares, first % 8 > 3, |square| square ^ 7);
        let number = if let Leaders::Pawns { .. } = self.leaders {
            let mut others: Squares = squares[1..leading].iter().map(|&square| pawn_order(square)).collect();
            pawns_behind(leading, squares[0]) + combination(&mut others)
        } else {
            mirror(&mut squares, first / 8 > 3, |square| square ^ 56);
            let is_above = needs_transposing(&squares[..leading]);
            mirror(&mut squares, is_above, |square| square % 8 * 8 + square / 8);
            match squares[..leading] {
                [first, second, third] => triple(first, second, third)? as u64,
                _ => KING_PAIRS.iter().position(|pair| *pair == squares[..2])? as u64,
            }
        };
        let (mut index, mut taken) = (number * factor, leading);
        let mut are_pawns = matches!(self.leaders, Leaders::Pawns { other_side_has_pawns: true, .. });
        for &(size, factor) in &self.groups[1..] {
            let first_rank = if std::mem::take(&mut are_pawns) { 8 } else { 0 };
            let among_free = |&square: &usize| {
                square.checked_sub(
                    first_rank + squares[..taken].iter().filter(|&&other| other < square).count(),
                )
            };
            index += factor
                * combination(
                    &mut squares[taken..taken + size].iter().map(among_free).collect::<Option<_>>()?,
                );
            taken += size;
        }
        Some(index)
    }
}

/// A pawn's distance from the nearer edge.
pub(super) fn pawn_file(square: usize) -> usize {
    (square % 8).min(7 - square % 8)
}

/// From 47 for the pawn that would lead, on a2, down to 0 on e7.
fn pawn_order(square: usize) -> usize {
    47 - 2 * (6 * pawn_file(square) + square / 8 - 1) - usize::from(square % 8 > 3)
}

/// The placements of `count` leading pawns whose foremost is behind this square on its file.
fn pawns_behind(count: usize, square: usize) -> u64 {
    (8 + square % 8..square).step_by(8).map(|behind| choose(pawn_order(behind), count - 1)).sum()
}

fn is_on_diagonal(square: usize) -> bool {
    square / 8 == square % 8
}

/// The first leader that is off the long diagonal must be below it.
fn needs_transposing(leaders: &[usize]) -> bool {
    leaders.iter().find(|&&square| !is_on_diagonal(square)).is_some_and(|square| square / 8 > square % 8)
}

fn triple(first: usize, second: usize, third: usize) -> Option<usize> {
    let below_diagonal = |square: usize| (0..square).filter(|lower| lower / 8 < lower % 8).count();
    let (skips, third_skips) =
        (usize::from(second > first), usize::from(third > first) + usize::from(third > second));
    let on_diagonal = [first, second, third].into_iter().take_while(|&square| is_on_diagonal(square)).count();
    let number = match on_diagonal {
        0 => {
            (TRIANGLE.iter().position(|&square| square == first)? * 63 + second - skips) * 62 + third
                - third_skips
        }
        1 => (first / 8 * 28 + below_diagonal(second)) * 62 + third - third_skips,
        2 => (first / 8 * 7 + second / 8 - skips) * 28 + below_diagonal(third),
        _ => (first / 8 * 7 + second / 8 - skips) * 6 + third / 8 - third_skips,
    };
    Some(TRIPLES[..on_diagonal].iter().sum::<usize>() + number)
}

/// The number of a set of different numbers, among all sets of its size.
fn combination(members: &mut Squares) -> u64 {
    members.sort_unstable();
    members.iter().zip(1..).map(|(&member, size)| choose(member, size)).sum()
}

fn choose(from: usize, count: usize) -> u64 {
    (0..count).fold(1, |ways, chosen| ways * from.saturating_sub(chosen) as u64 / (chosen as u64 + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mirror_images_share_a_number_and_every_number_is_used() {
        let numbering = Numbering::new(&[6, 5, 14], Leaders::Three, [0, 15]).unwrap();
        let index = |squares: [usize; 3]| numbering.index(squares.into_iter().collect()).unwrap();
        let mut is_used = vec![false; 31_332];
        for squares in (0..1 << 18).map(|bits: usize| [bits >> 12, bits >> 6 & 63, bits & 63]) {
            if (0..3).all(|piece| squares[piece] != squares[(piece + 1) % 3]) {
                is_used[index(squares) as usize] = true;
                assert_eq!(index(squares), index(squares.map(|square| square % 8 * 8 + 7 - square / 8)));
            }
        }
        assert!(is_used.iter().all(|&used| used) && numbering.count == 31_332);
        assert_eq!(KING_PAIRS.len(), 462);
    }
}
