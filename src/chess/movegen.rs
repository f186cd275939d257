//! Legal move generation from check and pin masks.
//!
//! Engines' play depends on the order of the moves, so it is fixed for good: pawns, knights,
//! diagonal sliders, straight sliders, pinned sliders, king steps, castling.

use super::attacks::ThreatZone;
use super::cpu::{Baseline, Cpu};
use super::{Bitboard, Color, File, Move, MoveList, PieceKind, Position, Square, attacks};

/// How often [`Sink::piece`] can be called: once for the king, and twice for each of 15 queens.
pub(super) const MOST_PIECE_SETS: usize = 31;

/// Receives moves a set at a time, so that counting them needs no list.
pub(super) trait Sink {
    /// Moves of one piece.
    fn piece(&mut self, from: Square, targets: Bitboard);
    /// Pawn moves, each from the square `step` below its target.
    fn pawns(&mut self, step: i32, targets: Bitboard);
    /// Like `pawns`, with four promotions for each target.
    fn promotions(&mut self, step: i32, targets: Bitboard);
    /// Castling or en passant.
    fn special(&mut self, mv: Move);
    /// Whether the generator may stop.
    #[inline(always)]
    fn is_satisfied(&self) -> bool {
        false
    }
}

impl Sink for MoveList {
    #[inline(always)]
    fn piece(&mut self, from: Square, targets: Bitboard) {
        for to in targets {
            self.push(Move::plain(from, to));
        }
    }

    #[inline(always)]
    fn pawns(&mut self, step: i32, targets: Bitboard) {
        for to in targets {
            self.push(Move::plain(to.offset(-step), to));
        }
    }

    #[inline(always)]
    fn promotions(&mut self, step: i32, targets: Bitboard) {
        for to in targets {
            for kind in [PieceKind::Queen, PieceKind::Rook, PieceKind::Bishop, PieceKind::Knight] {
                self.push(Move::promoting(to.offset(-step), to, kind));
            }
        }
    }

    #[inline(always)]
    fn special(&mut self, mv: Move) {
        self.push(mv);
    }
}

/// Notes whether any move exists.
struct Any(bool);

impl Sink for Any {
    #[inline(always)]
    fn piece(&mut self, _: Square, targets: Bitboard) {
        self.0 |= !targets.is_empty();
    }

    #[inline(always)]
    fn pawns(&mut self, _: i32, targets: Bitboard) {
        self.0 |= !targets.is_empty();
    }

    #[inline(always)]
    fn promotions(&mut self, _: i32, targets: Bitboard) {
        self.0 |= !targets.is_empty();
    }

    #[inline(always)]
    fn special(&mut self, _: Move) {
        self.0 = true;
    }

    #[inline(always)]
    fn is_satisfied(&self) -> bool {
        self.0
    }
}

impl Position {
    /// Every legal move, in an order that never changes.
    pub fn legal_moves(&self) -> MoveList {
        self.list::<true, true>()
    }

    /// The legal captures and promotions.
    #[inline(always)]
    pub fn noisy_moves(&self) -> MoveList {
        self.list::<true, false>()
    }

    /// The legal moves that neither capture nor promote.
    #[inline(always)]
    pub fn quiet_moves(&self) -> MoveList {
        self.list::<false, true>()
    }

    /// Whether the game goes on: neither checkmate nor stalemate. It stops at the first move.
    #[inline]
    pub fn has_legal_move(&self) -> bool {
        let us = self.side_to_move;
        let free_pawns = self.pieces(us, PieceKind::Pawn) & !self.pinned;
        let can_push = free_pawns.offset(us.pawn_step()).intersects(!self.occupied());
        (can_push && !self.in_check()) || self.generates_any()
    }

    fn generates_any(&self) -> bool {
        let mut any = Any(false);
        self.generate::<true, true>(Baseline, self.side_to_move, &mut any);
        any.0
    }

    #[inline(always)]
    fn list<const NOISY: bool, const QUIET: bool>(&self) -> MoveList {
        let mut moves = MoveList::new();
        self.generate::<NOISY, QUIET>(Baseline, self.side_to_move, &mut moves);
        moves
    }

    /// `us` is the side to move, passed separately so that a caller can make it a constant.
    #[inline(always)]
    pub(super) fn generate<const NOISY: bool, const QUIET: bool>(
        &self,
        cpu: impl Cpu,
        us: Color,
        sink: &mut impl Sink,
    ) {
        self.generate_around::<NOISY, QUIET>(cpu, us, self.king(us), sink);
    }

    /// `king` is the king square of `us`, passed in so that work on it can move out of a caller's loop.
    #[inline(always)]
    pub(super) fn generate_around<const NOISY: bool, const QUIET: bool>(
        &self,
        cpu: impl Cpu,
        us: Color,
        king: Square,
        sink: &mut impl Sink,
    ) {
        let wanted = match (NOISY, QUIET) {
            (true, true) => !self.by_color(us),
            (true, false) => self.by_color(!us),
            (false, _) => !self.occupied(),
        };
        let check_mask = self.check_mask(king);

        self.pawn_moves::<NOISY, QUIET>(us, king, check_mask, sink);
        if sink.is_satisfied() {
            return;
        }
        self.piece_moves(cpu, us, king, wanted & check_mask, sink);
        if sink.is_satisfied() {
            return;
        }
        self.king_moves::<QUIET>(cpu, us, king, attacks::king(king) & wanted, sink);
    }

    #[inline(always)]
    pub(super) fn pawn_moves<const NOISY: bool, const QUIET: bool>(
        &self,
        us: Color,
        king: Square,
        check_mask: Bitboard,
        sink: &mut impl Sink,
    ) {
        let pawns = self.pieces(us, PieceKind::Pawn);
        let up = us.pawn_step();
        let free = pawns & !self.pinned;
        let (mut pushers, mut west_takers, mut east_takers) = (free, free, free);
        for from in pawns & self.pinned {
            let line = attacks::line(king, from);
            let pawn = Bitboard::square(from);
            pushers |= pawn & line.offset(-up);
            west_takers |= pawn & line.offset(1 - up);
            east_takers |= pawn & line.offset(-1 - up);
        }

        let empty = !self.occupied();
        let victims = self.by_color(!us) & check_mask;
        let stepped = pushers.offset(up) & empty;
        let pushes = stepped & check_mask;
        let west = (west_takers & !Bitboard::file(File::A)).offset(up - 1) & victims;
        let east = (east_takers & !Bitboard::file(File::H)).offset(up + 1) & victims;
        let last_rank = Bitboard::promotion_rank(us);

        if NOISY {
            if (pushes | west | east).intersects(last_rank) {
                sink.promotions(up - 1, west & last_rank);
                sink.promotions(up + 1, east & last_rank);
                sink.promotions(up, pushes & last_rank);
            }
            sink.pawns(up - 1, west & !last_rank);
            sink.pawns(up + 1, east & !last_rank);
            if let Some(to) = self.en_passant {
                for from in attacks::pawn(!us, to) & pawns {
                    if self.en_passant_is_safe(us, from, to) {
                        sink.special(Move::en_passant(from, to));
                    }
                }
            }
        }
        if QUIET {
            sink.pawns(up, pushes & !last_rank);
            sink.pawns(2 * up, (stepped & Bitboard::third_rank(us)).offset(up) & empty & check_mask);
        }
    }

    /// Moves of knights and sliders. A queen counts as a bishop and as a rook.
    #[inline(always)]
    pub(super) fn piece_moves(
        &self,
        cpu: impl Cpu,
        us: Color,
        king: Square,
        targets: Bitboard,
        sink: &mut impl Sink,
    ) {
        let occupied = self.occupied();
        let free = self.by_color(us) & !self.pinned;
        let (diagonal, straight) = (self.diagonal_sliders(), self.straight_sliders());
        for from in free & self.by_kind(PieceKind::Knight) {
            sink.piece(from, attacks::knight(from) & targets);
        }
        for from in free & diagonal {
            sink.piece(from, cpu.bishop(from, occupied) & targets);
        }
        for from in free & straight {
            sink.piece(from, cpu.rook(from, occupied) & targets);
        }
        if self.pinned.intersects(diagonal | straight) {
            for from in self.pinned & diagonal & attacks::bishop_rays(king) {
                let line = attacks::line(king, from);
                sink.piece(from, cpu.bishop(from, occupied) & line & targets);
            }
            for from in self.pinned & straight & attacks::rook_rays(king) {
                let line = attacks::line(king, from);
                sink.piece(from, cpu.rook(from, occupied) & line & targets);
            }
        }
    }

    #[inline(always)]
    pub(super) fn king_moves<const CASTLE: bool>(
        &self,
        cpu: impl Cpu,
        us: Color,
        king: Square,
        steps: Bitboard,
        sink: &mut impl Sink,
    ) {
        let mut rooks = Bitboard::EMPTY;
        if CASTLE && !self.in_check() {
            for rook in self.castling_rooks_of(us) {
                if !attacks::between(king, rook).intersects(self.occupied()) {
                    rooks |= rook;
                }
            }
        }
        if (steps | rooks).is_empty() {
            return;
        }
        let zone = if rooks.is_empty() { attacks::king_threat_zone(king) } else { ThreatZone::ALL };
        let attacked = self.attacked_from(cpu, zone, !us, king);
        sink.piece(king, steps & !attacked);
        for rook in rooks {
            if self.open_castling_path(king, rook).is_some_and(|path| !path.intersects(attacked)) {
                sink.special(Move::castling(king, rook));
            }
        }
    }

    /// The squares that `by` attacks, leaving out knights and sliders outside `zone`. Sliders see
    /// through `king`, so that it cannot step back along the line of a check.
    #[inline(always)]
    fn attacked_from(&self, cpu: impl Cpu, zone: ThreatZone, by: Color, king: Square) -> Bitboard {
        let theirs = self.by_color(by);
        let occupied = self.occupied() ^ king;
        let mut attacked =
            attacks::pawns(by, theirs & self.by_kind(PieceKind::Pawn)) | attacks::king(self.king(by));
        for from in theirs & zone.knights & self.by_kind(PieceKind::Knight) {
            attacked |= attacks::knight(from);
        }
        for from in theirs & zone.diagonal & self.diagonal_sliders() {
            attacked |= cpu.bishop(from, occupied);
        }
        for from in theirs & zone.straight & self.straight_sliders() {
            attacked |= cpu.rook(from, occupied);
        }
        attacked
    }
}
