//! Self-play's data, in each format, is what was played.

use std::collections::HashSet;

use bulletformat::{ChessBoard, DataLoader};
use cozy_chess::Color;
use cozy_chess::util::display_uci_move;
use serde_json::json;
use viriformat::dataformat::{Game, WDL};

use crate::common::samples::{FILES, PLAY, Sample, samples};
use crate::common::{Scratch, python, scripted};

/// In these the best moves are en passant captures, for either side.
const EN_PASSANT: &str = "7k/8/8/3pP3/8/8/8/K7 w - d6 0 2\nk7/8/8/8/3Pp3/8/8/7K b - d3 0 2\n";

/// Plays the same games into each format, checks them all against the PGN, and returns its positions.
fn check_formats(flags: &str) -> Vec<Sample> {
    let scratch = Scratch::new();
    scratch.write("book.epd", EN_PASSANT);
    let summaries = FILES.map(|(format, _)| {
        scratch.json(&format!(
            "{PLAY} {flags} --format {format} --keep checks,tactics,mates --pgn --out {format}"
        ))
    });
    let all = samples(&scratch.path("text/games.pgn"));
    assert!(summaries.iter().all(|summary| summary["positions"] == all.len()));

    let lines: Vec<String> = all.iter().map(Sample::line).collect();
    assert_eq!(scratch.read("text/data.txt").lines().collect::<Vec<_>>(), lines);

    let rows = all.iter().map(|sample| {
        let played = match flags.contains("dfrc") {
            true => sample.played.to_string(),
            false => display_uci_move(&sample.board, sample.played).to_string(),
        };
        format!("{},{played},{}\n", sample.line().replace(" | ", ","), sample.game)
    });
    assert_eq!(
        scratch.read("csv/data.csv"),
        format!("fen,score,result,move,game\n{}", rows.collect::<String>())
    );

    let mut boards = Vec::new();
    let loader = DataLoader::<ChessBoard>::new(scratch.path("bulletformat/data.bullet"), 1).unwrap();
    loader.map_positions(|board| boards.push(*board));
    assert_eq!(boards, lines.iter().map(|line| line.parse().unwrap()).collect::<Vec<ChessBoard>>());
    for (board, sample) in boards.iter().zip(&all) {
        let white = (sample.score, sample.half_points as u8);
        let mover = if sample.board.side_to_move() == Color::White { white } else { (-white.0, 2 - white.1) };
        assert_eq!((board.score, board.result), mover);
    }

    check_viriformat(&scratch.bytes("viriformat/data.vf"), &all);
    all
}

fn check_viriformat(mut data: &[u8], all: &[Sample]) {
    for expected in all.chunk_by(|a, b| a.game == b.game) {
        let game = Game::deserialise_from(&mut data, Vec::new()).unwrap();
        assert_eq!(game.outcome(), [WDL::Loss, WDL::Draw, WDL::Win][expected[0].half_points]);
        assert_eq!(game.len(), expected.len());
        let mut board = game.initial_position();
        for (&(played, score), sample) in game.moves.iter().zip(expected) {
            let placement = |fen: String| fen.split(' ').take(2).collect::<String>();
            assert_eq!(placement(board.to_string()), placement(sample.fen()));
            assert_eq!(
                (played.display(true).to_string(), score.get()),
                (sample.played.to_string(), sample.score)
            );
            assert!(board.legal_moves().contains(&played) && board.make_move_simple(played));
        }
    }
    assert!(data.is_empty());
}

#[test]
fn every_format_holds_what_was_played() {
    for variant in ["standard", "dfrc"] {
        let all = check_formats(&format!("--variant {variant} --games 12"));
        for side in Color::ALL {
            let seen = |kind: fn(&Sample) -> bool| {
                all.iter().any(|one| one.board.side_to_move() == side && kind(one))
            };
            assert!(seen(Sample::is_castling) && seen(Sample::is_mate), "{variant} {side}");
            assert!(seen(|sample| sample.played.promotion.is_some()), "{variant} {side}");
        }
    }
    let all = check_formats("--openings book.epd --random-plies 0 --max-start-score 32000");
    assert_eq!(all.iter().filter(|sample| sample.is_en_passant()).count(), 2);
}

#[test]
fn checks_tactics_and_mates_are_dropped_unless_kept() {
    let mut sizes = HashSet::new();
    for kept in ["", "checks", "tactics", "mates"] {
        let scratch = Scratch::new();
        let keep = if kept.is_empty() { String::new() } else { format!("--keep {kept}") };
        let summary = scratch.json(&format!("{PLAY} --games 6 --format text {keep} --pgn --out run"));
        let mut all = samples(&scratch.path("run/games.pgn"));
        all.retain(|sample| {
            let kinds = [
                ("checks", sample.is_check()),
                ("tactics", sample.is_tactical()),
                ("mates", sample.is_mate()),
            ];
            kinds.iter().all(|&(kind, is)| !is || kind == kept)
        });
        assert_eq!(
            scratch.read("run/data.txt"),
            all.iter().map(|sample| sample.line() + "\n").collect::<String>()
        );
        assert!(sizes.insert(all.len()));

        let level = all.iter().filter(|sample| sample.score.abs() <= 25).count();
        assert_eq!(summary["score_distribution"][5], json!({"from": -25, "to": 25, "positions": level}));
        let thirty = all.iter().filter(|sample| sample.board.occupied().len() == 30).count();
        assert_eq!(summary["piece_distribution"][28], json!({"from": 30, "to": 30, "positions": thirty}));
        let won = scratch.rows("run").iter().filter(|row| row["result"] == "1-0").count();
        assert_eq!(summary["results"]["white_wins"], won);
    }
}

#[test]
fn a_game_with_a_fault_gives_no_data() {
    let scratch = Scratch::new();
    let engine = scripted("broken", "--fault illegal-move");
    let summary = scratch.json(&format!("selfplay {engine} --nodes 1 --games 3 --out run"));
    assert_eq!((&summary["terminations"], &summary["positions"]), (&json!({"illegal_move": 3}), &json!(0)));
    assert!(scratch.bytes("run/data.vf").is_empty() && !scratch.path("run/games.pgn").exists());
}

#[test]
fn a_missing_score_is_marked_or_dropped() {
    let scratch = Scratch::new();
    let play = format!(
        "selfplay {} --nodes 1 --games 1 --max-moves 3 --seed 1",
        scripted("mute", "--fault no-score")
    );
    scratch.run(&format!("{play} --out whole")).exits(0).says("6 moves had no exact score");
    let game = Game::deserialise_from(&mut &scratch.bytes("whole/data.vf")[..], Vec::new()).unwrap();
    assert_eq!(game.moves.iter().map(|(_, score)| score.get()).collect::<Vec<_>>(), [i16::MAX; 6]);
    assert_eq!(scratch.json(&format!("{play} --format text"))["positions"], 0);
}

#[test]
#[ignore = "needs Stockfish and python-chess"]
fn python_chess_confirms_each_position_and_label() {
    for (engine, variant) in
        [("v3", "standard"), ("v3", "dfrc"), ("stockfish", "standard"), ("stockfish", "dfrc")]
    {
        let scratch = Scratch::new();
        let summary = scratch.json(&format!(
            "selfplay --engine {engine} --variant {variant} --depth 4 --positions 600 --seed 1 --format text --pgn --out run"
        ));
        assert_eq!(
            python("check_data.py", &scratch.path("run")),
            format!("{} positions\n", summary["positions"])
        );
        assert!(summary["positions"].as_u64() >= Some(600));
    }
}
