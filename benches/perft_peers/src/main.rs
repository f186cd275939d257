//! `perft-peers CRATE DEPTH FEN` prints a perft count and the nanoseconds that it took.

use std::{hint::black_box, time::Instant};

fn chess_perft(board: &chess::Board, depth: u32) -> u64 {
    let moves = chess::MoveGen::new_legal(board);
    if depth == 1 {
        return moves.len() as u64;
    }
    // Making the move in place is what the crate's own perft does.
    let mut child = *board;
    let mut nodes = 0;
    for mv in moves {
        board.make_move(mv, &mut child);
        nodes += if depth == 2 {
            chess::MoveGen::new_legal(&child).len() as u64
        } else {
            chess_perft(&child, depth - 1)
        };
    }
    nodes
}

#[inline(always)]
fn cozy_count(board: &cozy_chess::Board) -> u64 {
    let mut nodes = 0;
    board.generate_moves(|moves| {
        nodes += moves.len() as u64;
        false
    });
    nodes
}

fn cozy_perft(board: &cozy_chess::Board, depth: u32) -> u64 {
    if depth == 1 {
        return cozy_count(board);
    }
    let mut nodes = 0;
    board.generate_moves(|moves| {
        for mv in moves {
            let mut child = board.clone();
            child.play_unchecked(mv);
            nodes += if depth == 2 { cozy_count(&child) } else { cozy_perft(&child, depth - 1) };
        }
        false
    });
    nodes
}

/// A shallower run comes first, to page the tables in.
fn report(depth: u32, perft: impl Fn(u32) -> u64) {
    black_box(perft(depth - 1));
    let start = Instant::now();
    let nodes = black_box(perft(depth));
    println!("{nodes} {}", start.elapsed().as_nanos());
}

fn main() {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [peer, depth, fen] = &args[..] else { panic!("usage: perft-peers CRATE DEPTH FEN") };
    let depth = depth.parse().expect("a depth of 2 or more");
    match peer.as_str() {
        "chess" => {
            let board = fen.parse().expect("a valid FEN");
            report(depth, |depth| chess_perft(&board, depth));
        }
        "chess-own" => {
            let board = fen.parse().expect("a valid FEN");
            report(depth, |depth| chess::MoveGen::movegen_perft_test(&board, depth as usize) as u64);
        }
        "cozy-chess" => {
            let board = fen.parse().expect("a valid FEN");
            report(depth, |depth| cozy_perft(&board, depth));
        }
        _ => panic!("unknown crate {peer}"),
    }
}
