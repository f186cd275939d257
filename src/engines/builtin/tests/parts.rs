use super::*;
use crate::engines::builtin::constants::Constants;
use crate::engines::builtin::eval::{self, Tally};
use crate::engines::builtin::ordering::{History, Picker};
use crate::engines::builtin::table::{Bound, Entry, Table};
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
fn a_forgotten_entry_never_comes_back() {
    let mut table = Table::new(1);
    table.allocate();
    table.store(0, 0, Entry { best: None, value: 1, depth: 1, bound: Bound::Exact });
    for _ in 0..600 {
        table.forget();
        assert_eq!(table.probe(0, 0), None);
    }
}
