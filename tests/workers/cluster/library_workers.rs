//! Workers that serve a player of the library's user.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use chess_runner::{Engine, Match, Player, PlayerError, Reply, Summary, Turn, Worker};

use crate::common::eventually;
use crate::common::nats::Cluster;

/// Its games take a few milliseconds on any machine, so that every worker gets its share.
struct Mine {
    broken: bool,
    moves: u32,
}

impl Player for Mine {
    fn play(&mut self, turn: &Turn<'_>) -> Result<Reply, PlayerError> {
        if self.moves.is_multiple_of(20) {
            thread::sleep(Duration::from_millis(3));
        }
        self.moves += 1;
        if self.broken {
            // No fault, so only a replay can show that it is wrong.
            return Ok(Reply::resign());
        }
        let moves = turn.position().legal_moves();
        Ok(Reply::new(moves[turn.position().key() as usize % moves.len()]))
    }
}

fn mine(broken: bool) -> Engine {
    Engine::custom("mine", move || Mine { broken, moves: 0 })
}

fn my_match(games: u64) -> Match {
    let random = Engine::builtin("random").unwrap();
    // Only against a hang. A busy machine must still play every game.
    let limit = Duration::from_secs(300);
    Match::new(mine(false), random)
        .nodes(1)
        .max_moves(25)
        .games(games)
        .max_faults(games)
        .max_time(limit)
        .seed(1)
}

/// Plays on one library worker for each name. The one called `bad` has a broken player, and joins once
/// the others have played.
fn on_library_workers(names: &[&str], games: u64) -> Summary {
    let (cluster, stop) = (Cluster::start(), &AtomicBool::new(false));
    let folder = &cluster.scratch.path("run");
    let has_played = |name: &str| {
        std::fs::read_to_string(folder.join("games.csv"))
            .is_ok_and(|rows| rows.contains(&format!(",{name},")))
    };
    thread::scope(|scope| {
        for &name in names {
            let worker = Worker::new(&cluster.url).name(name).concurrency(1).player(mine(name == "bad"));
            scope.spawn(move || {
                eventually("the others' games", || name != "bad" || (has_played("a") && has_played("b")));
                worker.run_until(stop).unwrap()
            });
        }
        let summary = my_match(games).cluster(&cluster.url).out(folder).run();
        stop.store(true, Ordering::Relaxed);
        summary.unwrap()
    })
}

#[test]
#[ignore = "needs nats-server"]
fn a_library_worker_serves_its_own_player() {
    let (local, remote) = (my_match(40).run().unwrap(), on_library_workers(&["a", "b"], 40));
    assert_eq!((remote.games(), remote.fingerprint()), (40, local.fingerprint()));
    assert_eq!(remote.warnings(), local.warnings());
}

#[test]
#[ignore = "needs nats-server"]
fn a_worker_that_plays_differently_is_barred_and_none_of_its_games_counts() {
    let summary = on_library_workers(&["a", "b", "bad"], 4000);
    let warnings = summary.warnings().join("\n");
    assert!(warnings.contains("worker bad is barred"), "{warnings}");
    assert_eq!(summary.games(), 4000, "{warnings}");
    assert_eq!(summary.fingerprint(), my_match(4000).run().unwrap().fingerprint(), "{warnings}");
    let differences: Vec<_> = warnings.lines().filter(|line| line.contains("gave different games")).collect();
    assert!(!differences.is_empty() && differences.iter().all(|line| line.contains("on bad")), "{warnings}");
    for sound in ["worker a ", "worker b "] {
        assert!(!warnings.contains(sound), "{warnings}");
    }
}
