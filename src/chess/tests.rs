//! The parts that only the crate sees, over seeded random games.

use super::{Color, Game, Position, Variant};
use crate::base::Rng;

fn random_positions() -> Vec<Position> {
    let mut random = Rng::new(1);
    let mut positions = Vec::new();
    for game in 0..120 {
        let chess960 = Position::chess960(game * 8, 959 - game).filter(|_| game % 2 == 0);
        let mut position = chess960.unwrap_or_default();
        for _ in 0..150 {
            positions.push(position);
            let moves = position.legal_moves();
            if moves.is_empty() {
                break;
            }
            position = position.after_legal(moves[random.below(moves.len() as u64) as usize]);
        }
    }
    for color in Color::ALL {
        assert!(positions.iter().any(|p| p.en_passant().is_some() && p.side_to_move() == color));
    }
    positions
}

#[test]
fn a_ranked_move_is_that_of_the_sorted_list() {
    let crowded =
        ["7k/8/2N1N3/1NRRRN2/2R1R3/1NRRKN2/2N1N3/8 w - -", "6rk/6pp/8/8/8/Q1Q1Q1Q1/1Q1Q1Q1Q/KQQQQQQQ w - -"];
    let crowded = crowded.map(|fen| Position::from_fen(fen, Variant::Standard).unwrap());
    for position in random_positions().into_iter().chain(crowded) {
        let mut sorted = position.legal_moves().to_vec();
        sorted.sort_by_key(|mv| mv.to_bits());
        for rank in 0..sorted.len().max(1) {
            let ranked = position.ranked_move(|count| {
                assert_eq!(count as usize, sorted.len(), "{position}");
                rank as u32
            });
            assert_eq!(ranked.as_ref(), sorted.get(rank), "{position}");
        }
    }
}

#[test]
fn packing_loses_nothing() {
    for position in random_positions() {
        for position in [position, position.with_clocks(u32::MAX, u32::MAX - 1)] {
            assert_eq!(position.pack().unpack(), position);
        }
    }
}

#[test]
fn a_position_is_over_when_a_game_from_it_is() {
    let positions = random_positions().into_iter().flat_map(|p| [p, p.with_clocks(100, 80)]);
    for position in positions {
        assert_eq!(position.is_over(), Game::new(position).ending().is_some());
    }
}
