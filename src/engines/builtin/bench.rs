//! A fixed workload whose node count identifies a version's play.

use std::time::{Duration, Instant};

use super::{Builtin, Version, random_move};
use crate::chess::{Game, Position, Variant};
use crate::engines::Limits;

/// Openings, middlegames and endings, with castling, en passant, promotion and a late clock.
pub(super) const POSITIONS: [&str; 12] = [
    "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
    "rnbqk2r/pp2bppp/4p3/2ppPn2/3P4/2PB1N2/PP3PPP/RNBQK2R w KQkq c6 0 8",
    "r3k2r/ppq2ppp/2nbbn2/3pp3/8/1PN1PN2/PBPQBPPP/R3K2R b KQkq - 5 10",
    "r2q1rk1/1b2bppp/p1np1n2/1p2p3/4P1P1/1NN1BP2/PPPQ3P/2KR1B1R w - - 1 13",
    "2r2rk1/pp1n1pp1/1q2p2p/3pP3/3P2Q1/P2B3R/1P3PPP/R5K1 b - - 4 21",
    "3r2k1/1p3pb1/p1n3pp/4p3/2B1P3/1PN1B2P/P4PP1/6K1 w - - 2 26",
    "6k1/4qp1p/1p4p1/p2Q4/P7/1P4PP/5PK1/8 w - - 8 38",
    "8/5pk1/R5p1/P6p/7P/r5P1/5PK1/8 b - - 3 44",
    "8/2k2p2/1p1n2p1/1P1P3p/2p2P1P/2B2KP1/8/8 w - - 0 47",
    "8/1P3k2/6p1/8/3K4/8/5p1P/8 w - - 0 55",
    "8/8/3k4/8/2r5/4KB2/7R/8 w - - 91 112",
    "8/8/8/4k3/8/8/1K6/6R1 w - - 0 70",
];

/// Each position is played on for this many plies, so that what carries over between moves counts.
const PLIES: usize = 4;
const RANDOM_PLIES: usize = 200;

/// What [`bench`] measured.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bench {
    pub(crate) nodes: u64,
    pub(crate) elapsed: Duration,
}

/// Runs the workload on this thread, with the default options.
pub(crate) fn bench(version: Version) -> Bench {
    let mut engine = Builtin::new(version);
    let start = Instant::now();
    let nodes = POSITIONS
        .into_iter()
        .map(|fen| Position::from_fen(fen, Variant::Standard).expect("the bench positions are legal"))
        .map(|position| match version.features() {
            Some(features) => searched_nodes(&mut engine, position, if features.selective { 8 } else { 5 }),
            None => random_choices(position, engine.seed),
        })
        .sum();
    Bench { nodes, elapsed: start.elapsed() }
}

fn searched_nodes(engine: &mut Builtin, position: Position, depth: u32) -> u64 {
    let limits = Limits { depth: Some(depth), ..Limits::default() };
    let mut game = Game::new(position);
    let mut nodes = 0;
    engine.forget();
    for _ in 0..PLIES {
        let Some(report) = engine.search(&game, &limits, &|| false, &mut |_| {}) else { break };
        nodes += report.nodes;
        game.play(report.best).expect("the search returns legal moves");
    }
    nodes
}

/// The moves that a random game had to choose from, which depends on every choice made in it.
fn random_choices(start: Position, seed: u64) -> u64 {
    std::iter::successors(Some(start), |position| {
        random_move(position, seed).map(|mv| position.after_legal(mv))
    })
    .take(RANDOM_PLIES)
    .map(|position| position.legal_moves().len() as u64)
    .sum()
}
