//! Looking positions up, through pyrrhic-rs.

use pyrrhic_rs::{EngineAdapter, TableBases, WdlProbeResult};

use super::Wdl;
use crate::chess::{Bitboard, Color, PieceKind, Position, Square, attacks};

pub(super) struct Prober(TableBases<Attacks>);

impl Prober {
    pub(super) fn load(folders: &str) -> Result<Self, String> {
        TableBases::new(folders).map(Self).map_err(|cause| format!("{cause:?}"))
    }

    pub(super) fn probe(&self, position: &Position) -> Option<Wdl> {
        let [white, black] = Color::ALL.map(|side| position.by_color(side).bits());
        let [pawns, knights, bishops, rooks, queens, kings] =
            PieceKind::ALL.map(|kind| position.by_kind(kind).bits());
        let en_passant = position.en_passant().map_or(0, |square| square.index() as u32);
        let white_to_move = position.side_to_move() == Color::White;
        let found = self.0.probe_wdl(
            white,
            black,
            kings,
            queens,
            rooks,
            bishops,
            knights,
            pawns,
            en_passant,
            white_to_move,
        );
        Some(match found.ok()? {
            WdlProbeResult::Loss => Wdl::Loss,
            WdlProbeResult::BlessedLoss => Wdl::Blessed,
            WdlProbeResult::Draw => Wdl::Draw,
            WdlProbeResult::CursedWin => Wdl::Cursed,
            WdlProbeResult::Win => Wdl::Win,
        })
    }
}

#[derive(Clone)]
struct Attacks;

fn square(index: u64) -> Square {
    Square::from_index(index as usize).expect("the prober names only squares of the board")
}

impl EngineAdapter for Attacks {
    fn pawn_attacks(color: pyrrhic_rs::Color, from: u64) -> u64 {
        attacks::pawn(
            if color == pyrrhic_rs::Color::White { Color::White } else { Color::Black },
            square(from),
        )
        .bits()
    }

    fn knight_attacks(from: u64) -> u64 {
        attacks::knight(square(from)).bits()
    }

    fn bishop_attacks(from: u64, occupied: u64) -> u64 {
        attacks::bishop(square(from), Bitboard::from(occupied)).bits()
    }

    fn rook_attacks(from: u64, occupied: u64) -> u64 {
        attacks::rook(square(from), Bitboard::from(occupied)).bits()
    }

    fn queen_attacks(from: u64, occupied: u64) -> u64 {
        attacks::queen(square(from), Bitboard::from(occupied)).bits()
    }

    fn king_attacks(from: u64) -> u64 {
        attacks::king(square(from)).bits()
    }
}
