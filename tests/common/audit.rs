//! Checks a run folder with cozy-chess and the documented formats, using none of the library.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use cozy_chess::util::{display_uci_move, parse_san_move};
use cozy_chess::{BitBoard, Board, GameStatus, Piece};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Row, START, read_rows};

pub struct PgnGame {
    pub tags: Row,
    pub moves: Vec<String>,
    pub comments: Vec<String>,
}

pub fn read_pgn(path: &Path) -> Vec<PgnGame> {
    let text = fs::read_to_string(path).unwrap();
    let blocks: Vec<&str> = text.split_terminator("\n\n").collect();
    blocks.chunks(2).map(|game| parse_game(game[0], game[1])).collect()
}

fn parse_game(tag_lines: &str, movetext: &str) -> PgnGame {
    let tag = |line: &str| {
        let (name, value) =
            line.strip_prefix('[').unwrap().strip_suffix("\"]").unwrap().split_once(" \"").unwrap();
        (name.to_owned(), value.replace("\\\"", "\"").replace("\\\\", "\\"))
    };
    assert!(movetext.lines().all(|line| line.len() < 80), "{movetext}");
    let mut game =
        PgnGame { tags: tag_lines.lines().map(tag).collect(), moves: Vec::new(), comments: Vec::new() };
    for part in movetext.split('}') {
        let (words, comment) =
            part.split_once('{').map_or((part, None), |(words, comment)| (words, Some(comment)));
        game.moves.extend(words.split_whitespace().filter(|word| !word.ends_with('.')).map(str::to_owned));
        game.comments.extend(comment.map(|comment| comment.replace('\n', " ")));
    }
    assert_eq!(game.moves.pop().as_ref(), Some(&game.tags["Result"]));
    game
}

/// Not `Board::same_position`, which takes a bishop's move to the en passant square for a capture.
fn is_same(one: &Board, other: &Board) -> bool {
    let pawn_moves = |board: &Board| {
        let mut moves = Vec::new();
        board.generate_moves_for(board.pieces(Piece::Pawn), |found| {
            moves.extend(found);
            false
        });
        moves
    };
    one.hash_without_ep() == other.hash_without_ep() && pawn_moves(one) == pawn_moves(other)
}

fn ending(history: &[Board]) -> Option<&'static str> {
    let board = history.last().unwrap();
    let minors = board.pieces(Piece::Knight) | board.pieces(Piece::Bishop);
    let others = board.occupied() ^ board.pieces(Piece::King);
    let one_shade = others.is_subset(BitBoard::DARK_SQUARES) || others.is_subset(BitBoard::LIGHT_SQUARES);
    if board.status() == GameStatus::Won {
        Some("checkmate")
    } else if !board.generate_moves(|_| true) {
        Some("stalemate")
    } else if others == minors && (others.len() < 2 || one_shade && others == board.pieces(Piece::Bishop)) {
        Some("insufficient_material")
    } else if history.iter().filter(|earlier| is_same(earlier, board)).count() >= 3 {
        Some("threefold")
    } else {
        (board.halfmove_clock() >= 100).then_some("fifty_move")
    }
}

fn short_hash(letter: char, text: &str) -> String {
    Sha256::digest(text).iter().take(8).fold(letter.to_string(), |hash, byte| format!("{hash}{byte:02x}"))
}

fn check_game(game: &PgnGame, row: &Row) {
    let chess960 = game.tags.contains_key("Variant");
    let mut line = game.tags.get("FEN").map_or(START, String::as_str).to_owned();
    let mut history = vec![Board::from_fen(&line, chess960).unwrap()];
    for san in &game.moves {
        assert_eq!(ending(&history), None, "game {} went on", row["game"]);
        let mut board = history.last().unwrap().clone();
        let played = parse_san_move(&board, san).unwrap();
        line +=
            &if chess960 { format!(" {played}") } else { format!(" {}", display_uci_move(&board, played)) };
        board.play(played);
        history.push(board);
    }
    let by_rule = ["checkmate", "stalemate", "insufficient_material", "threefold", "fifty_move"];
    assert_eq!(
        ending(&history),
        by_rule.into_iter().find(|rule| *rule == row["termination"]),
        "game {}",
        row["game"]
    );
    if let Some(rule) = ending(&history) {
        let loss = ["0-1", "1-0"][history.last().unwrap().side_to_move() as usize];
        assert_eq!(row["result"], if rule == "checkmate" { loss } else { "1/2-1/2" });
    }
    assert_eq!(game.tags["Result"], row["result"]);
    assert_eq!(game.moves.len().to_string(), row["plies"]);
    assert_eq!(short_hash('h', &line), row["moves_hash"]);
}

/// Replays every game, holds the CSV, the PGN and the summary against each other, and returns the summary.
pub fn audit(folder: &Path) -> Value {
    let (rows, games) = (read_rows(folder), read_pgn(&folder.join("games.pgn")));
    let summary: Value =
        serde_json::from_str(&fs::read_to_string(folder.join("summary.json")).unwrap()).unwrap();
    assert_eq!((games.len(), &summary["games"]), (rows.len(), &json!(rows.len())));
    for ((game, row), number) in games.iter().zip(&rows).zip(1..) {
        assert_eq!(row["game"], number.to_string());
        check_game(game, row);
    }
    let lines: String = rows.iter().map(|row| format!("{} {}\n", row["moves_hash"], row["result"])).collect();
    assert_eq!(summary["fingerprint"], short_hash('f', &lines));

    let (mut pentanomial, mut seen) = ([0; 5], HashSet::new());
    for (pair, number) in rows.chunks(2).zip(1..) {
        assert!(
            pair.iter().all(|row| row["pair"] == number.to_string() && row["opening"] == pair[0]["opening"])
        );
        assert_eq!((&pair[0]["white"], &pair[0]["black"]), (&pair[1]["black"], &pair[1]["white"]));
        let points = |row: &Row| (2.0 * row["white_score"].parse::<f64>().unwrap()) as usize;
        if seen.insert((&pair[0]["moves_hash"], &pair[1]["moves_hash"])) {
            pentanomial[points(&pair[0]) + 2 - points(&pair[1])] += 1;
        }
    }
    if summary["engines"].as_array().unwrap().len() == 2 {
        assert_eq!(summary["pentanomial"], json!(pentanomial));
        assert_eq!(summary["duplicate_pairs"], rows.len() / 2 - seen.len());
    }
    summary
}
