//! The newest built-in search, compiled outside the crate. That shows that it needs nothing private.
//!
//! It is a UCI program, whose `bench` counts the same nodes as `runner bench`.

#![allow(dead_code, reason = "only the search is used")]

use chess_runner::chess;

#[path = "../src/engines"]
mod engines {
    pub use chess_runner::{Clock, Limits, Score};

    pub mod builtin {
        mod budget;
        mod constants;
        mod eval;
        mod exchange;
        mod ordering;
        mod search;
        mod table;
        mod value;
        mod version;

        use chess_runner::chess::cpu::{Baseline, Modern};
        use chess_runner::{GameStart, Player, PlayerError, Reply, Turn};

        pub struct Newest(Box<search::Memory>);

        impl Default for Newest {
            fn default() -> Self {
                Self(Box::new(search::Memory::new(table::Table::new(version::HASH.default as usize))))
            }
        }

        impl Player for Newest {
            fn new_game(&mut self, _: &GameStart<'_>) -> Result<(), PlayerError> {
                self.0.forget();
                Ok(())
            }

            fn play(&mut self, turn: &Turn<'_>) -> Result<Reply, PlayerError> {
                let (features, stop) =
                    (version::Version::NEWEST.features().expect("it searches"), || turn.should_stop());
                let budget = budget::Budget::new(
                    turn.limits(),
                    turn.position().side_to_move(),
                    Default::default(),
                    &stop,
                );
                let report = match Modern::detect() {
                    Some(cpu) => search::run(cpu, features, &mut self.0, turn.game(), budget, &mut |_| {}),
                    None => search::run(Baseline, features, &mut self.0, turn.game(), budget, &mut |_| {}),
                };
                Ok(report.map_or_else(Reply::resign, |report| Reply::new(report.best).nodes(report.nodes)))
            }

            fn bench_depth(&self) -> u32 {
                8
            }
        }
    }
}

fn main() {
    chess_runner::serve_uci("public search", engines::builtin::Newest::default());
}
