use super::*;
use crate::engines::builtin::constants::Constants;
use crate::engines::builtin::eval::{self, Tally};
use crate::engines::builtin::exchange::loses_material;
use crate::engines::builtin::ordering::{History, Picker};
use crate::engines::builtin::table::{Bound, Entry, Table};
use crate::engines::builtin::value::MATE;
use crate::engines::player::bench::POSITIONS;

const CHESS960: &str = "1rk3r1/pppppppp/8/8/8/8/PPPPPPPP/1RK3R1 w GBgb - 0 1";

fn sample_positions() -> impl Iterator<Item = Position> {
    POSITIONS
        .into_iter()
        .chain([CHESS960])
        .flat_map(|fen| (0..40).map(move |plies| *random_game(fen, plies as u64, plies).position()))
}

#[test]
fn the_running_tally_equals_a_fresh_one() {
    for position in sample_positions() {
        for &mv in position.legal_moves().iter() {
            assert_eq!(
                Tally::of(&position).after(&position, mv),
                Tally::of(&position.after_legal(mv)),
                "{mv:?} in {position}"
            );
        }
    }
}

#[test]
fn the_evaluation_treats_both_colours_alike() {
    for position in sample_positions() {
        let fen = position.to_string();
        let fields: Vec<_> = fen.split(' ').collect();
        let swap_case =
            |c: char| if c.is_uppercase() { c.to_ascii_lowercase() } else { c.to_ascii_uppercase() };
        let board: String =
            fields[0].rsplit('/').collect::<Vec<_>>().join("/").chars().map(swap_case).collect();
        let side = if fields[1] == "w" { "b" } else { "w" };
        let mirror = super::position(&format!("{board} {side} - - {} 200", fields[4]));
        for evaluate in [eval::basic, eval::full] {
            assert_eq!(
                evaluate(&position, Tally::of(&position), &Constants::DEFAULT),
                evaluate(&mirror, Tally::of(&mirror), &Constants::DEFAULT),
                "{fen}"
            );
        }
    }
}

#[test]
fn the_picker_yields_each_legal_move_once_whatever_its_hints() {
    let mut rng = Rng::new(1);
    let history = History::new();
    let mut foreign = game(START, "").position().legal_moves().to_vec();
    for position in sample_positions() {
        let mut legal = position.legal_moves().to_vec();
        let mut hint = || {
            let source = if rng.below(2) == 0 { &legal } else { &foreign };
            Some(source[rng.below(source.len() as u64) as usize])
        };
        let mut picker = Picker::all(hint(), hint());
        let mut picked: Vec<_> = std::iter::from_fn(|| picker.next(&position, &history)).collect();
        picked.sort_unstable_by_key(|mv| mv.to_bits());
        legal.sort_unstable_by_key(|mv| mv.to_bits());
        assert_eq!(picked, &legal[..], "{position}");
        foreign = legal;
    }
}

#[test]
fn a_cached_castling_move_is_refused_out_of_through_and_into_check() {
    let with_rook = |rank: &str| game(&format!("k7/8/8/{rank}/8/8/8/4K2R w K - 0 1"), "");
    let allowed = with_rook("1r6");
    let castling = uci(allowed.position(), "e1g1");
    // With one node to spend, the search plays the first move that it tries.
    let first_choice = |version, game: &Game| {
        let mut engine = Builtin::new(version);
        engine.memory.table.allocate();
        let entry = Entry { best: Some(castling), value: 900, depth: 60, bound: Bound::Exact };
        engine.memory.table.store(game.position().key(), 0, entry);
        think(&mut engine, game, nodes(1)).best
    };
    for version in SEARCHING {
        assert_eq!(first_choice(version, &allowed), castling);
        for game in ["4r3", "5r2", "6r1"].map(with_rook) {
            let best = first_choice(version, &game);
            assert!(
                !best.is_castling() && game.position().legal_moves().contains(&best),
                "{}",
                game.position()
            );
        }
    }
}

#[test]
fn exchanges_are_played_out() {
    let cases = [
        ("k7/8/8/3p4/8/8/8/K2R4 w - - 0 1", "d1d5", false),
        ("k7/8/4p3/3p4/8/8/8/K2R4 w - - 0 1", "d1d5", true),
        ("k7/8/4p3/3n4/8/8/B7/K7 w - - 0 1", "a2d5", false),
        // A second rook behind the first, on one side and then on both.
        ("k2r4/8/8/3p4/8/8/3R4/K2R4 w - - 0 1", "d2d5", false),
        ("k2r4/3r4/8/3p4/8/8/3R4/K2R4 w - - 0 1", "d2d5", true),
        // The king can take only what is undefended.
        ("8/8/4k3/3p4/8/8/3R4/K7 w - - 0 1", "d2d5", true),
        ("8/8/4k3/3p4/8/8/3R4/K2R4 w - - 0 1", "d2d5", false),
        ("k6r/4P3/8/8/8/8/8/K7 w - - 0 1", "e7e8q", true),
    ];
    for (fen, text, loses) in cases {
        let position = position(fen);
        assert_eq!(loses_material(&position, uci(&position, text)), loses, "{fen}");
    }
}

#[test]
fn the_table_counts_mates_from_the_stored_position() {
    let mut table = Table::new(1);
    table.allocate();
    for (stored, read) in [(MATE - 7, MATE - 9), (7 - MATE, 9 - MATE), (-150, -150)] {
        let entry = Entry { best: None, value: stored, depth: 63, bound: Bound::Lower };
        table.store(u64::MAX, 3, entry);
        assert_eq!(table.probe(u64::MAX, 5), Some(Entry { value: read, ..entry }));
    }
}

#[test]
fn a_forgotten_entry_never_comes_back() {
    let mut table = Table::new(1);
    table.allocate();
    table.store(0, 0, Entry { best: None, value: 1, depth: 1, bound: Bound::Exact });
    for _ in 0..600 {
        table.forget();
        assert_eq!(table.probe(0, 0), None);
    }
}
