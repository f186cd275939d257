//! A small chess engine to start from. This file is its face to the runner: options, games and moves.

mod budget;
mod eval;
mod search;
mod table;

use std::time::Duration;

use chess_runner::{GameStart, OptionValue, Player, PlayerError, PlayerOption, Reply, Turn};

use budget::Budget;
use search::Search;
use table::Table;

chess_runner::export_player!("Starter", Starter::default);

const HASH_MEGABYTES: i64 = 1;
const OVERHEAD_MILLISECONDS: i64 = 30;

/// One instance of the engine. Keep all state in here, so that many can play in one process.
pub struct Starter {
    search: Search,
    move_overhead: Duration,
}

impl Default for Starter {
    fn default() -> Self {
        Self {
            search: Search::new(Table::new(HASH_MEGABYTES as usize)),
            move_overhead: Duration::from_millis(OVERHEAD_MILLISECONDS as u64),
        }
    }
}

impl Player for Starter {
    fn declare_options(&self) -> Vec<PlayerOption> {
        vec![
            PlayerOption::spin("Hash", HASH_MEGABYTES, 1..=4096),
            PlayerOption::spin("Move Overhead", OVERHEAD_MILLISECONDS, 0..=5000),
            PlayerOption::check("NullMove", true),
            PlayerOption::spin("CaptureGain", 0, -300..=300),
            PlayerOption::button("Clear Hash"),
        ]
    }

    fn apply_option(&mut self, name: &str, value: OptionValue<'_>) -> Result<(), PlayerError> {
        match (name, value) {
            ("Hash", OptionValue::Spin(megabytes)) => self.search.table = Table::new(megabytes as usize),
            ("Move Overhead", OptionValue::Spin(time)) => {
                self.move_overhead = Duration::from_millis(time as u64)
            }
            ("NullMove", OptionValue::Check(is_on)) => self.search.tries_null_move = is_on,
            ("CaptureGain", OptionValue::Spin(gain)) => self.search.capture_gain = gain as i32,
            ("Clear Hash", _) => self.search.table.clear(),
            _ => return Err(PlayerError::new("nothing uses it")),
        }
        Ok(())
    }

    /// Whatever is not forgotten here makes one game depend on another.
    fn new_game(&mut self, _: &GameStart<'_>) -> Result<(), PlayerError> {
        self.search.forget();
        Ok(())
    }

    fn play(&mut self, turn: &Turn<'_>) -> Result<Reply, PlayerError> {
        Ok(self.search.run(turn, &mut Budget::new(turn, self.move_overhead)))
    }

    fn bench_depth(&self) -> u32 {
        6
    }
}
