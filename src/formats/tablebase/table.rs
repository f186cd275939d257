//! One `.rtbw` file.

use std::fs::File;
use std::path::Path;

use memmap2::Mmap;

use super::bytes::Cursor;
use super::compression::Values;
use super::header::SECOND_SIDE;
use super::index::{Leaders, Numbering, Squares, pawn_file};
use super::{MOST_PIECES, Wdl};
use crate::chess::{Color, PieceKind, Position};

pub(super) struct Table {
    file: Mmap,
    /// With the same pieces on both sides, only White's turn is stored.
    sides: usize,
    has_pawns: bool,
    /// For each file of the leading pawn, if there is one, and within that for each side to move.
    parts: Vec<(Part, Values)>,
}

struct Part {
    /// By the codes of the header.
    pieces: Vec<u8>,
    numbering: Numbering,
}

impl Table {
    /// `name` is such as `KRvKP`.
    pub(super) fn open(path: &Path, name: &str) -> Option<Self> {
        // SAFETY: nobody rewrites a table while it is in use, and every read is checked against its length.
        let file = unsafe { Mmap::map(&File::open(path).ok()?) }.ok()?;
        let (first, second) = name.split_once('v')?;
        let (sides, has_pawns) = (if first == second { 1 } else { 2 }, name.contains('P'));
        let other_side_has_pawns = first.contains('P') && second.contains('P');
        let has_single = |side: &str| "QRBN".chars().any(|kind| side.matches(kind).count() == 1);
        let (mut cursor, mut parts) = (Cursor { file: &file, at: 5 }, Vec::new());
        for file in 0..if has_pawns { 4 } else { 1 } {
            let leaders = match has_pawns {
                true => Leaders::Pawns { file, other_side_has_pawns },
                false if has_single(first) || has_single(second) => Leaders::Three,
                false => Leaders::Kings,
            };
            let places = [cursor.number(1)?, cursor.number(other_side_has_pawns.into())?];
            let codes = &cursor.file[cursor.skip(name.len() - 1)?..cursor.at];
            // Each byte has a half for either side to move.
            for shift in (0..sides).map(|side| 4 * side) {
                let pieces: Vec<u8> = codes.iter().map(|both| both >> shift & 0xf).collect();
                let numbering = Numbering::new(&pieces, leaders, places.map(|both| both >> shift & 0xf))?;
                parts.push(Part { pieces, numbering });
            }
        }
        cursor.align(2);
        let with_values =
            |part: Part| Values::read(&mut cursor, part.numbering.count).map(|values| (part, values));
        let mut parts: Vec<_> = parts.into_iter().map(with_values).collect::<Option<_>>()?;
        for section in 0..3 {
            parts.iter_mut().try_for_each(|(_, values)| values.locate(section, &mut cursor))?;
        }
        Some(Self { file, sides, has_pawns, parts })
    }

    /// What is stored for a position with this table's pieces. It may be too low where a capture is best.
    pub(super) fn stored(&self, position: &Position) -> Option<Wdl> {
        let listed = &self.parts[0].0.pieces;
        let is_black = position.side_to_move() == Color::Black;
        let has_its_colours = listed.iter().all(|&piece| {
            squares_of(position, piece, false).len() == listed.iter().filter(|&&twin| twin == piece).count()
        });
        let swap = if self.sides == 1 { is_black } else { !has_its_colours };
        let leading_pawns = squares_of(position, listed[0], swap).into_iter().filter(|_| self.has_pawns);
        let file = leading_pawns.map(pawn_file).min().unwrap_or(0);
        let (part, values) = &self.parts[file * self.sides + usize::from(is_black != swap)];
        let twins = part.pieces.chunk_by(u8::eq);
        let squares: Squares =
            twins.flat_map(|twins| squares_of(position, twins[0], swap)).take(MOST_PIECES).collect();
        let index = part.numbering.index(Some(squares).filter(|squares| squares.len() == listed.len())?)?;
        Wdl::ALL.get(values.get(&self.file, index)?).copied()
    }
}

/// With `swap`, in the position whose colours are swapped.
fn squares_of(position: &Position, piece: u8, swap: bool) -> Squares {
    let color = if (piece & SECOND_SIDE != 0) == swap { Color::White } else { Color::Black };
    let kind = PieceKind::ALL.get(usize::from(piece % SECOND_SIDE).wrapping_sub(1));
    let squares = kind.into_iter().flat_map(|&kind| position.pieces(color, kind));
    squares.map(|square| square.index() ^ if swap { 56 } else { 0 }).collect()
}
