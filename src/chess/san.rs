//! Moves in standard algebraic notation.

use super::uci::promotion_piece;
use super::{Bitboard, File, Move, MoveError, Piece, PieceKind, Position, Rank, Square, attacks};

/// What the text says about a move other than castling.
struct Pattern {
    kind: Option<PieceKind>,
    file: Option<File>,
    rank: Option<Rank>,
    to: Square,
    promotion: Option<PieceKind>,
}

impl Pattern {
    /// Reads from the end, where the parts are never in doubt.
    fn parse(mut text: &[u8]) -> Option<Self> {
        let promotion = take_last(&mut text, promotion_piece);
        if promotion.is_some() {
            take_last(&mut text, |byte| (byte == b'=').then_some(()));
        }
        let to_rank = take_last(&mut text, Rank::from_digit)?;
        let to = Square::new(take_last(&mut text, File::from_letter)?, to_rank);
        take_last(&mut text, |byte| matches!(byte, b'x' | b'-' | b':').then_some(()));
        let rank = take_last(&mut text, Rank::from_digit);
        let file = take_last(&mut text, File::from_letter);
        let kind = take_last(&mut text, PieceKind::from_letter);
        text.is_empty().then_some(Self { kind, file, rank, to, promotion })
    }
}

/// Removes the last byte if `read` understands it.
#[inline(always)]
fn take_last<T>(text: &mut &[u8], read: impl Fn(u8) -> Option<T>) -> Option<T> {
    let (&last, rest) = text.split_last()?;
    let value = read(last)?;
    *text = rest;
    Some(value)
}

fn without_annotations(mut text: &[u8]) -> &[u8] {
    while let [rest @ .., b'+' | b'#' | b'!' | b'?' | b' ']
    | [rest @ .., b'e', b'.', b'p', b'.']
    | [rest @ .., b'e', b'.', b'p']
    | [rest @ .., b'e', b'p'] = text
    {
        text = rest;
    }
    text
}

impl Position {
    /// Reads a legal move in algebraic notation, as PGN files really spell it. Marks for check,
    /// capture and quality are ignored; `0-0`, `e8Q`, `exd6e.p.`, `Ngf3`, `Ng1-f3` and `g1f3` are
    /// all understood.
    ///
    /// ```
    /// use chess_runner::chess::Position;
    ///
    /// let start = Position::startpos();
    /// assert_eq!(start.san(start.parse_san("Ng1-f3!?")?), "Nf3");
    /// # Ok::<(), chess_runner::chess::MoveError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`MoveError::Malformed`], [`MoveError::Illegal`] or [`MoveError::Ambiguous`].
    pub fn parse_san(&self, text: &str) -> Result<Move, MoveError> {
        match without_annotations(text.as_bytes()) {
            b"O-O" | b"0-0" | b"o-o" => self.find_castling(true),
            b"O-O-O" | b"0-0-0" | b"o-o-o" => self.find_castling(false),
            text => self.find_move(&Pattern::parse(text).ok_or(MoveError::Malformed)?),
        }
    }

    fn find_castling(&self, king_side: bool) -> Result<Move, MoveError> {
        let king = self.king(self.side_to_move);
        self.castling_rooks_of(self.side_to_move)
            .into_iter()
            .find(|&rook| (rook > king) == king_side)
            .map(|rook| Move::castling(king, rook))
            .filter(|&mv| self.is_legal(mv))
            .ok_or(MoveError::Illegal)
    }

    fn find_move(&self, pattern: &Pattern) -> Result<Move, MoveError> {
        let us = self.side_to_move;
        let mut origins = match (pattern.kind, pattern.file, pattern.rank) {
            (None, Some(_), Some(_)) => self.by_color(us),
            (None | Some(PieceKind::Pawn), file, _) => {
                self.pieces(us, PieceKind::Pawn) & Bitboard::file(file.unwrap_or(pattern.to.file()))
            }
            (Some(kind), ..) => self.pieces_reaching(kind, pattern.to),
        };
        origins &= pattern.file.map_or(Bitboard::ALL, Bitboard::file);
        origins &= pattern.rank.map_or(Bitboard::ALL, Bitboard::rank);

        let mut found = Err(MoveError::Illegal);
        for from in origins {
            let mv = self.move_between(from, pattern.to, pattern.promotion);
            if self.is_legal(mv) {
                if found.is_ok() {
                    return Err(MoveError::Ambiguous);
                }
                found = Ok(mv);
            }
        }
        found
    }

    /// The mover's pieces of a kind other than pawn that attack `to`.
    #[inline]
    fn pieces_reaching(&self, kind: PieceKind, to: Square) -> Bitboard {
        let us = self.side_to_move;
        self.pieces(us, kind) & attacks::piece(Piece::new(us, kind), to, self.occupied())
    }

    /// A legal move in standard algebraic notation, with `+` or `#`. A move that is not legal has
    /// no such name, and is written as in UCI.
    pub fn san(&self, mv: Move) -> String {
        let Some(after) = self.after(mv) else { return self.uci(mv) };
        let mut text = Vec::with_capacity(8);
        self.write_san(mv, &after, &mut text);
        String::from_utf8(text).expect("moves are written in ASCII")
    }

    /// Appends [`san`](Self::san) to `out`, given a legal move and the position after it.
    pub(crate) fn write_san(&self, mv: Move, after: &Self, out: &mut Vec<u8>) {
        let (from, to) = (mv.from(), mv.to());
        if mv.is_castling() {
            out.extend_from_slice(if to > from { b"O-O" } else { b"O-O-O" });
        } else {
            let kind = self.occupant(from);
            let captures = self.is_capture(mv);
            if kind != PieceKind::Pawn {
                out.push(kind.letter());
                self.write_origin(kind, from, to, out);
            } else if captures {
                out.push(from.file().letter());
            }
            if captures {
                out.push(b'x');
            }
            out.extend_from_slice(&to.name());
            if let Some(promoted) = mv.promotion() {
                out.extend_from_slice(&[b'=', promoted.letter()]);
            }
        }
        if after.in_check() {
            out.push(if after.has_legal_move() { b'+' } else { b'#' });
        }
    }

    /// Appends as much of `from` as tells the piece from others that can legally reach `to`.
    fn write_origin(&self, kind: PieceKind, from: Square, to: Square, out: &mut Vec<u8>) {
        let rivals: Bitboard = (self.pieces_reaching(kind, to) & !from)
            .into_iter()
            .filter(|&rival| self.is_legal(Move::plain(rival, to)))
            .collect();
        if rivals.is_empty() {
            return;
        }
        let shares_file = rivals.intersects(Bitboard::file(from.file()));
        if !shares_file || rivals.intersects(Bitboard::rank(from.rank())) {
            out.push(from.file().letter());
        }
        if shares_file {
            out.push(from.rank().digit());
        }
    }
}
