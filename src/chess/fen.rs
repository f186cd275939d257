//! Positions in Forsyth-Edwards notation.

use super::cpu::{Baseline, Cpu, Modern};
use super::planes::Planes;
use super::{
    Bitboard, Color, File, PackedPosition, Piece, PieceKind, Position, Rank, Square, Variant, planes,
};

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

/// For one byte of a FEN's board: the code to write at the cursor, and how far the cursor then moves.
#[derive(Clone, Copy)]
struct Step {
    code: u8,
    advance: u16,
}

/// A rank's squares and the slash after them.
const CELLS_PER_RANK: usize = 9;
const SLASH: u8 = 16;
/// The cursor's high bits count the slashes; only its low bits select a cell.
const SLASH_ADVANCE: u16 = 256;

static STEPS: [Step; 256] = {
    let mut table = [Step { code: 0, advance: 8 * SLASH_ADVANCE }; 256];
    let mut index = 0;
    while index < 12 {
        let piece = Piece::new(Color::ALL[index / 6], PieceKind::ALL[index % 6]);
        table[piece.letter() as usize] = Step { code: planes::code(piece), advance: 1 };
        table[b'1' as usize + index % 8].advance = 1 + index as u16 % 8;
        index += 1;
    }
    table[b'/' as usize] = Step { code: SLASH, advance: SLASH_ADVANCE + 1 };
    table
};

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
        parse(text, variant).map(Self::with_pieces_in_key).map_err(FenError)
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

impl PackedPosition {
    /// The position of a valid FEN whose game is not over. Skips the Zobrist key, which packing drops.
    pub(crate) fn playable_from_fen(text: &str, variant: Variant) -> Option<Self> {
        match Modern::detect() {
            Some(cpu) => Self::playable_from_fen_on(cpu, text, variant),
            None => Self::playable_from_fen_on(Baseline, text, variant),
        }
    }

    fn playable_from_fen_on(cpu: impl Cpu, text: &str, variant: Variant) -> Option<Self> {
        cpu.run(
            #[inline(always)]
            || {
                let position = parse(text, variant).ok()?;
                (!position.is_over()).then(|| position.pack())
            },
        )
    }
}

/// The position's key does not include the pieces yet.
#[inline(always)]
fn parse(text: &str, variant: Variant) -> Result<Position, Cause> {
    let mut position = Position::blank(variant);
    let field_count = || Cause::FieldCount(text.split_ascii_whitespace().count());
    let rest = read_board(&mut position, text.trim_ascii_start())
        .map_err(|cause| if text.split_ascii_whitespace().count() < 4 { field_count() } else { cause })?;
    let mut rest = rest.as_bytes();
    let (turn, castling, en_passant) = (next_field(&mut rest), next_field(&mut rest), next_field(&mut rest));
    let (halfmove, fullmove) = (next_field(&mut rest), next_field(&mut rest));
    if en_passant.is_empty() || !next_field(&mut rest).is_empty() {
        return Err(field_count());
    }

    let us = match turn {
        b"w" => Color::White,
        b"b" => Color::Black,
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

/// Takes the next field off `text`. It is empty if there is none left.
#[inline(always)]
fn next_field<'a>(text: &mut &'a [u8]) -> &'a [u8] {
    let start = text.trim_ascii_start();
    let field;
    (field, *text) = start.split_at(start.iter().position(u8::is_ascii_whitespace).unwrap_or(start.len()));
    field
}

/// Places the pieces, and returns the text after them. It does not branch on what a byte is, since
/// in a book no processor can predict that.
#[inline(always)]
fn read_board<'a>(position: &mut Position, text: &'a str) -> Result<&'a str, Cause> {
    let (mut cells, mut cursor, mut length) = ([0; 128], 0, 0);
    for byte in text.bytes().take_while(|&byte| byte > b' ') {
        let Step { code, advance } = STEPS[usize::from(byte)];
        cells[cursor % 128] = code;
        cursor += usize::from(advance);
        length += 1;
    }
    let rest = &text[length..];
    let is_whole = cursor == 64 + 7 * usize::from(SLASH_ADVANCE + 1)
        && (1..8).all(|ranks| cells[ranks * CELLS_PER_RANK - 1] == SLASH);
    if !is_whole || rest.bytes().next().is_some_and(|byte| !byte.is_ascii_whitespace()) {
        return Err(board_fault(text));
    }
    let mut ranks = [[0; 8]; 8];
    for (rank, cells) in ranks.iter_mut().rev().zip(cells.as_chunks::<CELLS_PER_RANK>().0) {
        rank.copy_from_slice(&cells[..8]);
    }
    position.place(Planes::from_ranks(ranks));
    Ok(rest)
}

/// The first thing wrong with a board that `read_board` refused.
#[cold]
fn board_fault(text: &str) -> Cause {
    let board = text.split_ascii_whitespace().next().unwrap_or_default();
    let ranks = board.split('/').count();
    for (nth, (rank, letters)) in Rank::ALL.into_iter().rev().zip(board.split('/')).enumerate() {
        let width = |letter| STEPS[usize::from(u8::try_from(letter).unwrap_or(0))].advance;
        if let Some(letter) = letters.chars().find(|&letter| width(letter) > 8) {
            return Cause::BoardCharacter(letter);
        }
        let is_cut_short = ranks < 8 && nth + 1 == ranks;
        if !is_cut_short && letters.chars().map(|letter| usize::from(width(letter))).sum::<usize>() != 8 {
            return Cause::RankLength(rank);
        }
    }
    Cause::RankCount(ranks)
}

#[inline(always)]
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

#[inline(always)]
fn read_castling(position: &mut Position, field: &[u8]) -> Result<(), Cause> {
    if field == b"-" {
        return Ok(());
    }
    for &letter in field {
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

#[inline(always)]
fn castles_as_in_standard_chess(position: &Position) -> bool {
    !position.castling_rooks.intersects(!Bitboard::CORNERS)
        && Color::ALL.into_iter().all(|color| {
            position.castling_rooks_of(color).is_empty() || position.king(color).file() == File::E
        })
}

#[inline(always)]
fn read_en_passant(position: &Position, field: &[u8]) -> Result<Option<Square>, Cause> {
    if field == b"-" {
        return Ok(None);
    }
    let target = Square::from_name(field).ok_or(Cause::EnPassantSyntax)?;
    let them = !position.side_to_move;
    let step = them.pawn_step();
    let just_passed = Bitboard::third_rank(them).contains(target)
        && position.pieces(them, PieceKind::Pawn).contains(target.offset(step))
        && !position.occupied().intersects(target | target.offset(-step));
    if just_passed { Ok(Some(target)) } else { Err(Cause::EnPassantSquare(target)) }
}

/// A missing clock reads as 0.
#[inline(always)]
fn read_clock(field: &[u8], name: &'static str) -> Result<u32, Cause> {
    field.iter().try_fold(0u32, |value, digit| match digit {
        b'0'..=b'9' => Ok(value.saturating_mul(10).saturating_add(u32::from(digit - b'0'))),
        _ => Err(Cause::Clock(name)),
    })
}
