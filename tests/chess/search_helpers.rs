//! What an engine's search asks of a position, over seeded random games.

use chess_runner::chess::{Bitboard, Color, Piece, PieceKind, Position, Square};

fn random_positions() -> Vec<Position> {
    let (mut random, mut positions) = (rand_mt::Mt64::new(1), Vec::new());
    for game in 0..120 {
        let start = Position::chess960(game * 8, 959 - game).filter(|_| game % 2 == 0).unwrap_or_default();
        let after_any_move = |position: &Position| {
            let moves = position.legal_moves();
            Some(position.after_legal(moves[(random.next_u64() as usize).checked_rem(moves.len())?]))
        };
        positions.extend(std::iter::successors(Some(start), after_any_move).take(150));
    }
    for color in Color::ALL {
        assert!(positions.iter().any(|p| p.en_passant().is_some() && p.side_to_move() == color));
    }
    positions
}

#[test]
fn noisy_and_quiet_moves_divide_the_legal_ones() {
    for position in random_positions() {
        let (noisy, quiet): (Vec<_>, Vec<_>) = position
            .legal_moves()
            .into_iter()
            .partition(|&mv| position.is_capture(mv) || mv.promotion().is_some());
        assert_eq!(*position.noisy_moves(), noisy, "{position}");
        assert_eq!(*position.quiet_moves(), quiet, "{position}");
    }
}

#[test]
fn a_null_move_changes_the_turn_and_ends_en_passant() {
    for position in random_positions().into_iter().filter(|position| !position.in_check()) {
        let passed = position.after_null_move().unwrap();
        assert_eq!(passed.side_to_move(), !position.side_to_move());
        assert!(Square::ALL.into_iter().all(|square| passed.piece_at(square) == position.piece_at(square)));
        assert_eq!(passed.en_passant(), None);
        assert_eq!(Position::from_fen(&passed.fen(), position.variant()), Ok(passed));
    }
}

#[test]
fn the_changed_pieces_turn_one_board_into_the_next() {
    for position in random_positions() {
        for mv in position.legal_moves() {
            let mut board = Square::ALL.map(|square| position.piece_at(square));
            position
                .removed_by(mv)
                .for_each(|(piece, square)| assert_eq!(board[square.index()].take(), Some(piece)));
            position
                .added_by(mv)
                .for_each(|(piece, square)| assert_eq!(board[square.index()].replace(piece), None));
            let after = position.after_legal(mv);
            assert_eq!(
                board,
                Square::ALL.map(|square| after.piece_at(square)),
                "{mv:?} in {}",
                position.fen()
            );
        }
    }
}

#[test]
fn an_exchange_is_worth_what_playing_it_out_gives() {
    const WORTH: [i32; 6] = [100, 300, 320, 500, 900, 100_000];

    /// The most that `side` can win by taking a piece of this worth.
    fn best(position: &Position, square: Square, occupied: Bitboard, side: Color, worth: i32) -> i32 {
        let own = position.attackers_to(square, occupied) & occupied & position.by_color(side);
        let cheapest = PieceKind::ALL
            .into_iter()
            .find_map(|kind| Some((kind, (own & position.by_kind(kind)).lowest()?)));
        cheapest.map_or(0, |(kind, from)| {
            if worth == WORTH[5] {
                return worth;
            }

            (worth - best(position, square, occupied ^ from, !side, WORTH[kind.index()])).max(0)
        })
    }

    for position in random_positions() {
        for mv in position.legal_moves().into_iter().filter(|mv| !mv.is_castling()) {
            let worth = |(piece, _): (Piece, Square)| WORTH[piece.kind().index()];
            let (removed, added): (Vec<_>, i32) =
                (position.removed_by(mv).collect(), position.added_by(mv).map(worth).sum());
            let occupied =
                removed.iter().fold(position.occupied(), |occupied, &(_, square)| occupied ^ square);
            let taken = added - worth(removed[0]) + removed.get(1).copied().map_or(0, worth);
            let due = taken - best(&position, mv.to(), occupied, !position.side_to_move(), added);
            let wins = |threshold| position.exchange_wins(mv, threshold, WORTH.first_chunk().unwrap());
            assert!(wins(due) && !wins(due + 1), "{mv:?} wins {due} in {}", position.fen());
        }
    }
}
