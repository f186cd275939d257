//! Positions in Forsyth-Edwards notation.

use super::{Bitboard, Color, File, Piece, PieceKind, Position, Rank, Square, Variant};

/// Why a FEN was refused. It displays the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct FenError(Cause);

impl FenError {
    /// Whether standard chess was asked for, but the FEN is valid only in Chess960.
    pub fn needs_chess960(&self) -> bool {
        self.0 == Cause::NeedsChess960
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
enum Cause {
    #[error("a FEN has 4 to 6 fields (board, turn, castling, en passant, two clocks), not {0}")]
    FieldCount(usize),
    #[error("the board has {0} ranks, not 8")]
    RankCount(usize),
    #[error("rank {0} does not have 8 squares")]
    RankLength(Rank),
    #[error("{0:?} on the board is neither a piece nor a number from 1 to 8")]
    BoardCharacter(char),
    #[error("the side to move must be `w` or `b`")]
    Turn,
    #[error("the castling field must be `-`, or letters from KQkq, A-H and a-h")]
    CastlingSyntax,
    #[error("castling right `{0}` has no king and rook in place on the back rank")]
    CastlingPieces(char),
    #[error("castling right `{0}` is the second on the same side of the king")]
    CastlingRepeated(char),
    #[error("the castling rights are possible only in Chess960")]
    NeedsChess960,
    #[error("the en passant field must be `-` or a square")]
    EnPassantSyntax,
    #[error("no pawn can just have passed the en passant square {0}")]
    EnPassantSquare(Square),
    #[error("the {0} must be a whole number, 0 or more")]
    Clock(&'static str),
    #[error("{0} has {1} kings, not one")]
    KingCount(Color, u32),
    #[error("{0} has more than 16 pieces")]
    TooManyPieces(Color),
    #[error("{0} has more than 8 pawns")]
    TooManyPawns(Color),
    #[error("a pawn stands on {0}, on a back rank")]
    PawnOnBackRank(Square),
    #[error("{0} is in check, but it is not {0}'s turn")]
    IdleSideInCheck(Color),
    #[error("{0} is in check from more than two pieces")]
    TooManyCheckers(Color),
}

impl Position {
    /// Reads a FEN of four to six fields, with any spaces or tabs between them.
    ///
    /// Castling may be in X-FEN or Shredder form. An en passant square is kept only if the capture
    /// is legal. Missing clocks are 0 and 1, and huge ones saturate.
    ///
    /// ```
    /// use chess_runner::chess::{Position, Variant};
    ///
    /// let fen = "1r4k1/8/8/8/8/8/8/1R4K1 w Qq -";
    /// assert!(Position::from_fen(fen, Variant::Standard).unwrap_err().needs_chess960());
    /// let position = Position::from_fen(fen, Variant::Chess960)?;
    /// assert_eq!(position.fen(), "1r4k1/8/8/8/8/8/8/1R4K1 w Bb - 0 1");
    /// # Ok::<(), chess_runner::chess::FenError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the text is malformed or the position breaks the rules.
    pub fn from_fen(text: &str, variant: Variant) -> Result<Self, FenError> {
        parse(text, variant).map_err(FenError)
    }

    /// As [`from_fen`](Self::from_fen), but drops castling rights and an en passant square that the
    /// position cannot have. True if it dropped any.
    #[cfg(feature = "full")]
    pub(crate) fn from_stale_fen(text: &str, variant: Variant) -> Result<(Self, bool), FenError> {
        let field = |place| text.split_ascii_whitespace().nth(place).unwrap_or_default();
        let (place, mended) = match parse(text, variant) {
            Err(Cause::CastlingPieces(right)) => (2, field(2).replace(right, "")),
            Err(Cause::EnPassantSquare(_)) => (3, String::new()),
            parsed => return parsed.map(|position| (position, false)).map_err(FenError),
        };
        let mut fields: Vec<&str> = text.split_ascii_whitespace().collect();
        fields[place] = if mended.is_empty() { "-" } else { &mended };
        Self::from_stale_fen(&fields.join(" "), variant).map(|(position, _)| (position, true))
    }

    /// The FEN, in six fields. Chess960 castling rights are written as file letters.
    pub fn fen(&self) -> String {
        let mut text = Vec::with_capacity(96);
        self.write_fen(&mut text);
        String::from_utf8(text).expect("a FEN is written in ASCII")
    }

    /// Appends [`fen`](Self::fen) to `out`.
    pub(crate) fn write_fen(&self, out: &mut Vec<u8>) {
        for rank in Rank::ALL.into_iter().rev() {
            let mut next_file = 0;
            for square in self.occupied() & Bitboard::rank(rank) {
                let file = square.file() as u8;
                if file > next_file {
                    out.push(b'0' + file - next_file);
                }
                out.extend(self.piece_at(square).map(Piece::letter));
                next_file = file + 1;
            }
            if next_file < 8 {
                out.push(b'8' - next_file);
            }
            out.push(if rank == Rank::First { b' ' } else { b'/' });
        }
        out.extend_from_slice(&[b"wb"[self.side_to_move.index()], b' ']);
        self.write_castling(out);
        out.push(b' ');
        match self.en_passant {
            Some(target) => out.extend_from_slice(&target.name()),
            None => out.push(b'-'),
        }
        for clock in [self.halfmove_clock, self.fullmove_number] {
            out.push(b' ');
            out.extend_from_slice(itoa::Buffer::new().format(clock).as_bytes());
        }
    }

    fn write_castling(&self, out: &mut Vec<u8>) {
        if self.castling_rooks.is_empty() {
            out.push(b'-');
        }
        for color in Color::ALL {
            let mut rooks = self.castling_rooks_of(color);
            while let Some(rook) = rooks.highest() {
                rooks.clear(rook);
                let letter = match (self.variant, rook.file()) {
                    (Variant::Standard, File::H) => b'k',
                    (Variant::Standard, _) => b'q',
                    (Variant::Chess960, file) => file.letter(),
                };
                out.push(if color == Color::White { letter.to_ascii_uppercase() } else { letter });
            }
        }
    }
}

fn parse(text: &str, variant: Variant) -> Result<Position, Cause> {
    let mut fields = text.split_ascii_whitespace();
    let [board, turn, castling, en_passant, halfmove, fullmove, extra] =
        std::array::from_fn(|_| fields.next().unwrap_or_default());
    let field_count = || Cause::FieldCount(text.split_ascii_whitespace().count());
    if en_passant.is_empty() {
        return Err(field_count());
    }
    let mut position = Position::blank(variant);
    read_board(&mut position, board)?;
    if !extra.is_empty() {
        return Err(field_count());
    }

    let us = match turn {
        "w" => Color::White,
        "b" => Color::Black,
        _ => return Err(Cause::Turn),
    };
    position.side_to_move = us;
    check_material(&position)?;
    read_castling(&mut position, castling)?;
    let en_passant = read_en_passant(&position, en_passant)?;
    position.halfmove_clock = read_clock(halfmove, "halfmove clock")?;
    position.fullmove_number = read_clock(fullmove, "move number")?.max(1);

    if position.is_attacked(position.king(!us), us, position.occupied()) {
        return Err(Cause::IdleSideInCheck(!us));
    }
    position.finish_setup(en_passant);
    if position.checkers.count() > 2 {
        return Err(Cause::TooManyCheckers(us));
    }
    if variant == Variant::Standard && !castles_as_in_standard_chess(&position) {
        return Err(Cause::NeedsChess960);
    }
    Ok(position)
}

fn read_board(position: &mut Position, board: &str) -> Result<(), Cause> {
    let ranks = board.split('/').count();
    for (nth, (rank, letters)) in Rank::ALL.into_iter().rev().zip(board.split('/')).enumerate() {
        let mut width = 0;
        for letter in letters.chars() {
            if let '1'..='8' = letter {
                width += usize::from(letter as u8 - b'0');
                continue;
            }
            let kind = u8::try_from(letter.to_ascii_uppercase()).ok().and_then(PieceKind::from_letter);
            let kind = kind.ok_or(Cause::BoardCharacter(letter))?;
            let color = if letter.is_ascii_uppercase() { Color::White } else { Color::Black };
            if let Some(file) = File::from_index(width) {
                position.toggle(color, kind, Square::new(file, rank));
            }
            width += 1;
        }
        let is_cut_short = ranks < 8 && nth + 1 == ranks;
        if width != 8 && !is_cut_short {
            return Err(Cause::RankLength(rank));
        }
    }
    if ranks == 8 { Ok(()) } else { Err(Cause::RankCount(ranks)) }
}

fn check_material(position: &Position) -> Result<(), Cause> {
    for color in Color::ALL {
        let kings = position.pieces(color, PieceKind::King);
        if kings.is_empty() || kings.has_several() {
            return Err(Cause::KingCount(color, kings.count()));
        }
        if position.pieces(color, PieceKind::Pawn).count() > 8 {
            return Err(Cause::TooManyPawns(color));
        }
        if position.by_color(color).count() > 16 {
            return Err(Cause::TooManyPieces(color));
        }
    }
    match (position.by_kind(PieceKind::Pawn) & Bitboard::PROMOTION_RANKS).lowest() {
        Some(square) => Err(Cause::PawnOnBackRank(square)),
        None => Ok(()),
    }
}

fn read_castling(position: &mut Position, field: &str) -> Result<(), Cause> {
    if field == "-" {
        return Ok(());
    }
    for letter in field.bytes() {
        let color = if letter.is_ascii_uppercase() { Color::White } else { Color::Black };
        let king = position.king(color);
        let home = Bitboard::first_rank(color);
        let rooks = position.pieces(color, PieceKind::Rook) & home;
        let queen_side = Bitboard::new((1 << king.index()) - 1);
        let rook = match letter.to_ascii_lowercase() {
            b'k' => (rooks & !queen_side).highest(),
            b'q' => (rooks & queen_side).lowest(),
            other => {
                let file = File::from_letter(other).ok_or(Cause::CastlingSyntax)?;
                (rooks & Bitboard::file(file)).lowest()
            }
        };
        let rook = rook.filter(|_| home.contains(king)).ok_or(Cause::CastlingPieces(letter.into()))?;
        let side = if rook < king { queen_side } else { !queen_side };
        if position.castling_rooks_of(color).intersects(side) {
            return Err(Cause::CastlingRepeated(letter.into()));
        }
        position.castling_rooks |= rook;
    }
    Ok(())
}

fn castles_as_in_standard_chess(position: &Position) -> bool {
    !position.castling_rooks.intersects(!Bitboard::CORNERS)
        && Color::ALL.into_iter().all(|color| {
            position.castling_rooks_of(color).is_empty() || position.king(color).file() == File::E
        })
}

fn read_en_passant(position: &Position, field: &str) -> Result<Option<Square>, Cause> {
    if field == "-" {
        return Ok(None);
    }
    let target = Square::from_name(field.as_bytes()).ok_or(Cause::EnPassantSyntax)?;
    let them = !position.side_to_move;
    let step = them.pawn_step();
    let just_passed = Bitboard::third_rank(them).contains(target)
        && position.pieces(them, PieceKind::Pawn).contains(target.offset(step))
        && !position.occupied().intersects(target | target.offset(-step));
    if just_passed { Ok(Some(target)) } else { Err(Cause::EnPassantSquare(target)) }
}

/// A missing clock reads as 0.
fn read_clock(field: &str, name: &'static str) -> Result<u32, Cause> {
    field.bytes().try_fold(0u32, |value, digit| match digit {
        b'0'..=b'9' => Ok(value.saturating_mul(10).saturating_add(u32::from(digit - b'0'))),
        _ => Err(Cause::Clock(name)),
    })
}
