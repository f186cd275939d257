//! Moves in UCI's coordinate notation.

use super::{File, Move, MoveError, PieceKind, Position, Square, Variant, castling};

impl Position {
    /// Reads a legal move such as `e2e4` or `e7e8q`. Castling is `e1g1` in standard chess and the
    /// king taking its rook in Chess960; the other form is refused.
    ///
    /// # Errors
    ///
    /// [`MoveError::Malformed`] or [`MoveError::Illegal`].
    pub fn parse_uci(&self, text: &str) -> Result<Move, MoveError> {
        let (from, to, promotion) = split(text.as_bytes()).ok_or(MoveError::Malformed)?;
        let mv = self.move_between(from, to, promotion);
        if self.is_legal(mv) { Ok(mv) } else { Err(MoveError::Illegal) }
    }

    /// The move that these coordinates mean here, legal or not.
    pub(super) fn move_between(&self, from: Square, to: Square, promotion: Option<PieceKind>) -> Move {
        if let Some(kind) = promotion {
            return Move::promoting(from, to, kind);
        }
        let us = self.side_to_move;
        if from == self.king(us) && from.rank() == to.rank() {
            let rook_file = match (self.variant, from.file(), to.file()) {
                (Variant::Standard, File::E, File::G) => Some(File::H),
                (Variant::Standard, File::E, File::C) => Some(File::A),
                (Variant::Chess960, _, file) if self.by_color(us).contains(to) => Some(file),
                _ => None,
            };
            if let Some(file) = rook_file {
                return Move::castling(from, Square::new(file, from.rank()));
            }
        }
        if self.en_passant == Some(to) && self.by_kind(PieceKind::Pawn).contains(from) {
            return Move::en_passant(from, to);
        }
        Move::plain(from, to)
    }

    /// A move as UCI text, with castling written for this position's variant.
    ///
    /// ```
    /// use chess_runner::chess::{Position, Variant};
    ///
    /// for (variant, text) in [(Variant::Standard, "e1g1"), (Variant::Chess960, "e1h1")] {
    ///     let position = Position::from_fen("4k3/8/8/8/8/8/8/4K2R w K -", variant)?;
    ///     assert_eq!(position.uci(position.parse_san("O-O")?), text);
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn uci(&self, mv: Move) -> String {
        let mut text = Vec::with_capacity(5);
        self.write_uci(mv, &mut text);
        String::from_utf8(text).expect("moves are written in ASCII")
    }

    /// Appends [`uci`](Self::uci) to `out`.
    #[inline]
    pub(crate) fn write_uci(&self, mv: Move, out: &mut Vec<u8>) {
        let [squares @ .., promotion] = self.uci_bytes(mv);
        out.extend_from_slice(&squares);
        out.extend((promotion != 0).then_some(promotion));
    }

    /// The last is 0 unless the move promotes.
    #[inline]
    pub(crate) fn uci_bytes(&self, mv: Move) -> [u8; 5] {
        let to = if mv.is_castling() && self.variant == Variant::Standard {
            castling::destinations(mv.from(), mv.to()).0
        } else {
            mv.to()
        };
        let ([from_file, from_rank], [to_file, to_rank]) = (mv.from().name(), to.name());
        [
            from_file,
            from_rank,
            to_file,
            to_rank,
            mv.promotion().map_or(0, |kind| kind.letter().to_ascii_lowercase()),
        ]
    }
}

fn split(text: &[u8]) -> Option<(Square, Square, Option<PieceKind>)> {
    let promotion = match text.get(4..)? {
        [] => None,
        &[letter] => Some(promotion_piece(letter)?),
        _ => return None,
    };
    Some((Square::from_name(&text[..2])?, Square::from_name(&text[2..4])?, promotion))
}

/// The piece that a letter of either case promotes to.
pub(super) fn promotion_piece(letter: u8) -> Option<PieceKind> {
    PieceKind::from_letter(letter.to_ascii_uppercase())
        .filter(|kind| !matches!(kind, PieceKind::Pawn | PieceKind::King))
}
