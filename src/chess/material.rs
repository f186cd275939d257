//! Material that cannot mate.

use super::{Bitboard, Color, PieceKind, Position};

impl Position {
    /// Whether the game is drawn by material: bare kings, one minor piece, or only bishops, all on
    /// squares of one colour.
    #[inline(always)]
    pub fn is_insufficient_material(&self) -> bool {
        if !(self.by_kind(PieceKind::Pawn) | self.straight_sliders()).is_empty() {
            return false;
        }
        let knights = self.by_kind(PieceKind::Knight);
        if knights.is_empty() {
            self.bishops_share_a_color()
        } else {
            !(knights | self.by_kind(PieceKind::Bishop)).has_several()
        }
    }

    /// Whether `color` lacks the material to mate, even with the opponent's help. Its opponent
    /// then draws by running out of time.
    ///
    /// ```
    /// use chess_runner::chess::{Color, Position, Variant};
    ///
    /// let position = Position::from_fen("kq6/8/8/8/8/8/8/6NK w - -", Variant::Standard)?;
    /// assert!(position.cannot_mate(Color::White) && !position.cannot_mate(Color::Black));
    /// # Ok::<(), chess_runner::chess::FenError>(())
    /// ```
    pub fn cannot_mate(&self, color: Color) -> bool {
        let [pawns, knights, bishops, rooks, queens, kings, ..] = self.sets;
        let ours = self.by_color(color) & !kings;
        if ours.intersects(pawns | rooks | queens) {
            false
        } else if ours.intersects(knights) {
            // A lone knight needs an enemy piece to hem the king in, and a queen would take it.
            !ours.has_several() && !self.by_color(!color).intersects(!(kings | queens))
        } else if ours.intersects(bishops) {
            self.bishops_share_a_color() && (pawns | knights).is_empty()
        } else {
            true
        }
    }

    #[inline(always)]
    fn bishops_share_a_color(&self) -> bool {
        let bishops = self.by_kind(PieceKind::Bishop);
        !bishops.intersects(Bitboard::LIGHT_SQUARES) || !bishops.intersects(Bitboard::DARK_SQUARES)
    }
}
