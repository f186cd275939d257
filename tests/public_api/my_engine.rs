//! The reader's own engine: a search made of the items that `docs/chess.md` lists for one.

use chess_runner::chess::{Move, Position, Variant};

const VALUES: [i32; 5] = [100, 300, 300, 500, 900];
const MATE: i32 = 30_000;

pub struct Board(Position);

impl Board {
    pub fn from_fen(fen: &str) -> Result<Self, impl std::error::Error + use<>> {
        Position::from_fen(fen, Variant::Standard).map(Self)
    }
}

#[derive(Default)]
pub struct Searcher {
    nodes: u64,
}

impl Searcher {
    pub fn new() -> Self {
        Self::default()
    }

    /// Looks two plies ahead, or one if the first ply has used up the nodes.
    pub fn search(&mut self, Board(position): &Board, nodes: Option<u64>) -> String {
        self.nodes = 0;
        let quick = self.best(position, 1).1;
        let best =
            if nodes.is_some_and(|limit| self.nodes >= limit) { quick } else { self.best(position, 2).1 };
        position.uci(best.expect("a player is never asked in a finished game"))
    }

    fn best(&mut self, position: &Position, depth: u32) -> (i32, Option<Move>) {
        let mut best = (if position.in_check() { -MATE } else { 0 }, None);
        for candidate in position.noisy_moves().into_iter().chain(position.quiet_moves()) {
            self.nodes += 1;
            let after = position.after_legal(candidate);
            let wins = |&value: &i32| position.exchange_wins(candidate, value, &VALUES);
            // The key breaks ties, so that it does not shuffle one piece for ever.
            let gain = VALUES.into_iter().rfind(wins).unwrap_or(0) + (after.key() % 8) as i32;
            let score = gain - if depth > 1 { self.best(&after, depth - 1).0 } else { 0 };
            if best.1.is_none() || score > best.0 {
                best = (score, Some(candidate));
            }
        }
        best
    }
}
