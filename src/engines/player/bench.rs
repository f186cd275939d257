//! A fixed workload whose node count identifies a player's search.

use std::fmt::{self, Display};
use std::time::{Duration, Instant};

use super::{Choice, GameStart, Limits, Player, PlayerError, Turn};
use crate::chess::{Game, Position, Variant};

/// Openings, middlegames and endings, with castling, en passant, promotion and a late clock.
pub(crate) const POSITIONS: [&str; 12] = [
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

/// Displays as the line that OpenBench reads.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bench {
    pub(crate) nodes: u64,
    elapsed: Duration,
}

impl Bench {
    /// At the player's own depth, unless one is given.
    pub(crate) fn of(player: &mut dyn Player, depth: Option<u32>) -> Result<Self, PlayerError> {
        let limits = Limits { depth: depth.or(Some(player.bench_depth())), ..Limits::default() };
        Self::counting(|position| {
            let (mut game, mut nodes) = (Game::new(position), 0u64);
            player.new_game(&GameStart::of(&game, position.side_to_move()))?;
            for _ in 0..PLIES {
                if !game.position().has_legal_move() {
                    break;
                }
                let reply = player.play(&Turn::hosted(&game, limits, None))?;
                nodes = nodes.saturating_add(reply.nodes.unwrap_or(0));
                match reply.choice {
                    Choice::Move(chosen) => game.play(chosen)?,
                    Choice::Uci(text) => game.play(game.position().parse_uci(&text)?)?,
                    Choice::Resign => break,
                }
            }
            Ok(nodes)
        })
    }

    pub(crate) fn counting(
        mut nodes_from: impl FnMut(Position) -> Result<u64, PlayerError>,
    ) -> Result<Self, PlayerError> {
        let (began, mut nodes) = (Instant::now(), 0u64);
        for fen in POSITIONS {
            nodes = nodes.saturating_add(nodes_from(Position::from_fen(fen, Variant::Standard)?)?);
        }
        Ok(Self { nodes, elapsed: began.elapsed() })
    }
}

impl Display for Bench {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "{} nodes {:.0} nps",
            self.nodes,
            self.nodes as f64 / self.elapsed.as_secs_f64().max(1e-9)
        )
    }
}
