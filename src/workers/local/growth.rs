//! Playing more games at once while engines that wait between searches leave the cores idle.
//!
//! That is for runs with no clock, whose games are the same at any speed.

use std::time::{Duration, Instant};

use crate::base::os::{self, affinity};
use crate::model::Played;

/// Idle time is counted in hundredths of a second, so a shorter stretch tells too little.
const SHORTEST_STRETCH: Duration = Duration::from_millis(250);
/// With more of the cores than this in use, further games would only wait for each other.
const BUSY_SHARE: f64 = 0.8;
/// An engine whose moves take this many times as long as at first is waiting for something that the games
/// share, such as a GPU.
const MOST_SLOWDOWN: f64 = 1.5;
const LARGEST_STEP: f64 = 4.0;
const MOST_GAMES_A_CORE: usize = 32;

/// What the machine and the games did since the last change.
#[derive(Clone, Copy)]
struct Load {
    busy_cores: f64,
    /// The time of a move, divided by that before any growth.
    slowdown: f64,
    /// How many games half of the memory that was free at the start holds.
    games_in_memory: usize,
}

fn games_wanted(games: usize, cores: usize, load: Load) -> usize {
    if load.busy_cores > BUSY_SHARE * cores as f64 || load.slowdown > MOST_SLOWDOWN {
        return games;
    }
    let filling = (games as f64 * (cores as f64 / load.busy_cores).min(LARGEST_STEP)) as usize;
    filling.min(load.games_in_memory).min(MOST_GAMES_A_CORE * cores).max(games)
}

pub(super) struct Growth {
    cpus: Vec<usize>,
    /// The least that a game is taken to need, and what was free before the games began.
    game_bytes: u64,
    first_free_bytes: Option<u64>,
    first_move_seconds: Option<f64>,
    stretch: Stretch,
}

struct Stretch {
    began: Instant,
    idle_seconds: f64,
    jobs: usize,
    moves: usize,
    thinking: Duration,
}

impl Stretch {
    fn begin(cpus: &[usize]) -> Self {
        let own = affinity::idle_times().into_iter().filter(|(cpu, _)| cpus.contains(cpu));
        let idle_seconds = own.map(|(_, hundredths)| hundredths as f64 / 100.0).sum();
        Self { began: Instant::now(), idle_seconds, jobs: 0, moves: 0, thinking: Duration::ZERO }
    }
}

impl Growth {
    /// `None` where the system does not tell how idle its cores are.
    pub(super) fn watch(game_bytes: u64) -> Option<Self> {
        let cpus: Vec<usize> = affinity::cpus().iter().map(|cpu| cpu.id).collect();
        (!cpus.is_empty() && !affinity::idle_times().is_empty()).then(|| Self {
            stretch: Stretch::begin(&cpus),
            cpus,
            game_bytes,
            first_free_bytes: os::available_memory(),
            first_move_seconds: None,
        })
    }

    /// Takes note of a finished job, and returns how many games to play at once in place of `games`.
    pub(super) fn review(&mut self, played: &Played, games: usize) -> usize {
        // An engine that hangs leaves its core idle too.
        if played.games.iter().any(|game| game.outcome.fault.is_some()) {
            self.stretch = Stretch::begin(&self.cpus);
            return games;
        }
        self.stretch.jobs += 1;
        for ply in played.games.iter().flat_map(|game| &game.plies) {
            self.stretch.moves += 1;
            self.stretch.thinking += ply.time;
        }
        if self.stretch.jobs < games.div_ceil(2) || self.stretch.began.elapsed() < SHORTEST_STRETCH {
            return games;
        }
        let past = std::mem::replace(&mut self.stretch, Stretch::begin(&self.cpus));
        let seconds = (self.stretch.began - past.began).as_secs_f64();
        let idle_cores = (self.stretch.idle_seconds - past.idle_seconds) / seconds;
        let move_seconds = past.thinking.as_secs_f64() / past.moves.max(1) as f64;
        let load = Load {
            // Other programs count too, and so do those outside a container's quota.
            busy_cores: (self.cpus.len() as f64 - idle_cores).max(0.01),
            slowdown: move_seconds / *self.first_move_seconds.get_or_insert(move_seconds),
            games_in_memory: self.games_in_memory(games),
        };
        games_wanted(games, os::cores(), load)
    }

    /// The memory that has gone since the start shows what an engine needs beyond its hash table.
    fn games_in_memory(&self, games: usize) -> usize {
        let Some((first, now)) = self.first_free_bytes.zip(os::available_memory()) else { return 0 };
        // The first game's engines had started already.
        let measured = first.saturating_sub(now) / (games as u64 - 1).max(1);
        (first / 2 / measured.max(self.game_bytes)) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn games_are_added_until_the_cores_the_memory_or_what_they_share_is_used() {
        let idle = Load { busy_cores: 0.1, slowdown: 1.0, games_in_memory: 1000 };
        for (games, load, wanted) in [
            (4, idle, 16),
            (4, Load { busy_cores: 2.0, ..idle }, 8),
            (4, Load { busy_cores: 3.5, ..idle }, 4),
            (4, Load { games_in_memory: 7, ..idle }, 7),
            (16, Load { slowdown: 3.0, ..idle }, 16),
            (64, idle, 128),
        ] {
            assert_eq!(games_wanted(games, 4, load), wanted);
        }
    }
}
