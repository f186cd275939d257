//! Static exchange evaluation: what a move wins once all captures on its square are played out.

use crate::chess::{Move, PieceKind, Position, attacks};

/// By [`PieceKind::index`]. The minor pieces are equal, so that trading them counts as even.
const WORTH: [i32; 6] = [100, 325, 325, 500, 950, 0];

#[inline(always)]
pub(super) fn worth(kind: PieceKind) -> i32 {
    WORTH[kind.index()]
}

/// The material that a move takes, and gains by promoting.
#[inline(always)]
pub(super) fn gain(position: &Position, mv: Move) -> i32 {
    let taken = if mv.is_en_passant() {
        worth(PieceKind::Pawn)
    } else if mv.is_castling() {
        0
    } else {
        position.kind_at(mv.to()).map_or(0, worth)
    };
    taken + mv.promotion().map_or(0, |kind| worth(kind) - worth(PieceKind::Pawn))
}

/// Whether the mover ends the exchange behind. Pins are ignored.
#[inline(always)]
pub(super) fn loses_material(position: &Position, mv: Move) -> bool {
    if mv.is_castling() || mv.is_en_passant() {
        return false;
    }
    let exposed = mv.promotion().or(position.kind_at(mv.from())).map_or(0, worth);
    // What the side that has just captured stands to be short by, if its piece is taken.
    let mut at_stake = exposed - gain(position, mv);
    if at_stake <= 0 {
        return false;
    }

    let square = mv.to();
    let diagonal = position.by_kind(PieceKind::Bishop) | position.by_kind(PieceKind::Queen);
    let straight = position.by_kind(PieceKind::Rook) | position.by_kind(PieceKind::Queen);
    let mut occupied = position.occupied() ^ mv.from();
    let mut attackers = position.attackers_to(square, occupied) & occupied;
    let mover = position.side_to_move();
    // The side that is behind unless it captures now.
    let mut side = !mover;
    loop {
        let own = attackers & position.by_color(side);
        if own.is_empty() {
            return side == mover;
        }
        let cheapest = PieceKind::ALL
            .into_iter()
            .find_map(|kind| Some((kind, (own & position.by_kind(kind)).lowest()?)));
        let Some((kind, from)) = cheapest.filter(|&(kind, _)| kind != PieceKind::King) else {
            let defended = attackers != own;
            return defended == (side == mover);
        };
        // Breaking even is enough for the mover, but not for the other side.
        at_stake = worth(kind) - at_stake;
        if at_stake < i32::from(side == mover) {
            return side != mover;
        }
        occupied ^= from;
        attackers |=
            attacks::bishop(square, occupied) & diagonal | attacks::rook(square, occupied) & straight;
        attackers &= occupied;
        side = !side;
    }
}
