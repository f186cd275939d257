//! Static exchange evaluation: what a move wins once all captures on its square are played out.

use super::{Move, PieceKind, Position, attacks};

impl Position {
    /// Whether a legal move wins at least `threshold`, if both sides recapture with their cheapest
    /// piece for as long as that pays. Pins, and promotions after the first move, are ignored.
    ///
    /// `values` are those of pawn, knight, bishop, rook and queen.
    ///
    /// ```
    /// use chess_runner::chess::{Position, Variant};
    ///
    /// let position = Position::from_fen("4k3/2p5/3p4/8/8/8/8/3RK3 w - -", Variant::Standard)?;
    /// let wins = |threshold| position.exchange_wins(position.parse_san("Rxd6").unwrap(), threshold, &[1, 3, 3, 5, 9]);
    /// assert!(wins(-4) && !wins(-3));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline(always)]
    pub fn exchange_wins(&self, mv: Move, threshold: i32, values: &[i32; 5]) -> bool {
        if mv.is_castling() {
            return threshold <= 0;
        }
        let worth = |kind: PieceKind| values.get(kind.index()).copied().unwrap_or(0);
        let victim =
            if mv.is_en_passant() { mv.to().offset(-self.side_to_move.pawn_step()) } else { mv.to() };
        let promoted = mv.promotion().map_or(0, |kind| worth(kind) - worth(PieceKind::Pawn));
        let gain = self.kind_at(victim).map_or(0, worth) + promoted;
        if gain < threshold {
            return false;
        }
        // What the side that has just captured stands to be short by, if its piece is taken.
        let mut at_stake = (worth(self.occupant(mv.from())) + promoted - gain).saturating_add(threshold);
        if at_stake <= 0 {
            return true;
        }

        let square = mv.to();
        let diagonal = self.by_kind(PieceKind::Bishop) | self.by_kind(PieceKind::Queen);
        let straight = self.by_kind(PieceKind::Rook) | self.by_kind(PieceKind::Queen);
        let mut occupied = self.occupied() & !(mv.from() | victim);
        let mut attackers = self.attackers_to(square, occupied) & occupied;
        let mover = self.side_to_move();
        // The side that is behind unless it captures now.
        let mut side = !mover;
        loop {
            let own = attackers & self.by_color(side);
            if own.is_empty() {
                return side != mover;
            }
            let cheapest = PieceKind::ALL
                .into_iter()
                .find_map(|kind| Some((kind, (own & self.by_kind(kind)).lowest()?)));
            let Some((kind, from)) = cheapest.filter(|&(kind, _)| kind != PieceKind::King) else {
                let defended = attackers != own;
                return defended != (side == mover);
            };
            // Breaking even is enough for the mover, but not for the other side.
            at_stake = worth(kind) - at_stake;
            if at_stake < i32::from(side == mover) {
                return side == mover;
            }
            occupied ^= from;
            attackers |=
                attacks::bishop(square, occupied) & diagonal | attacks::rook(square, occupied) & straight;
            attackers &= occupied;
            side = !side;
        }
    }
}
