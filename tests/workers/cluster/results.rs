//! What the coordinator makes of results that it should not believe.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use chess_runner::chess::Position;
use chess_runner::{Engine, Match, Player, PlayerError, Reply, Summary, Turn, Worker};

use super::{SHORT, play_locally};
use crate::common::nats::Cluster;
use crate::common::tap::{Results, Tap};

#[test]
#[ignore = "needs nats-server"]
fn malformed_unfit_and_repeated_results_are_dropped_and_reported() {
    let (local, cluster) = (play_locally(SHORT), Cluster::start());
    let tap = Tap::on(&cluster.url);
    let mut heard = tap.listen("runner.*.results");
    let worker = cluster.worker("a", "");
    cluster.finish("recorded", cluster.play("recorded", SHORT));
    drop(worker);
    let genuine = heard.drain().iter().map(Results::read).find(|results| results.batch == 1).unwrap();

    let run = cluster.play("run", SHORT);
    let id = tap.next_run();
    cluster.await_words("run", "No worker can play this run");
    let whole = genuine.bytes();
    for payload in [b"not a result".to_vec(), Vec::new(), whole[..whole.len() / 2].to_vec()] {
        assert_eq!(tap.deliver(&id, payload), Err("it is malformed".into()));
    }
    let refused = |spoil: fn(&mut Results), why: &str| {
        let mut results = genuine.clone();
        spoil(&mut results);
        let said = tap.deliver(&id, results.bytes()).unwrap_err();
        assert!(said.contains(why), "{said}");
    };
    refused(|results| results.batch = 999, "no such job");
    refused(|results| results.jobs[0].opening ^= 1, "another opening");
    refused(|results| results.jobs[0].games.truncate(1), "wrong number of games");
    refused(|results| results.jobs[0].games[0].plies.swap(0, 1), "a move is illegal");
    refused(|results| results.jobs[0].games[0].plies.truncate(3), "does not follow");
    refused(
        |results| results.jobs[0].games[1].result = (results.jobs[0].games[1].result + 1) % 3,
        "does not follow",
    );
    refused(
        |results| results.jobs[0].games[0].plies[0].pv = vec![results.jobs[0].games[0].plies[1].played],
        "line is illegal",
    );
    assert_eq!([(); 2].map(|()| tap.deliver(&id, whole.clone())), [Ok(()), Ok(())]);

    let _worker = cluster.worker("b", "");
    let warnings = cluster.ends_like("run", run, &local)["warnings"].to_string();
    for report in ["a malformed result", "does not fit its job", "a repeated result"] {
        assert!(warnings.contains(report), "{warnings}");
    }
}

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
            // Illegal by its second turn. A crash would be played again elsewhere, and never count.
            return Ok(Reply::new(Position::startpos().legal_moves()[0]));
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
    let limit = Duration::from_secs(60);
    Match::new(mine(false), random)
        .nodes(1)
        .max_moves(25)
        .games(games)
        .max_faults(games)
        .max_time(limit)
        .seed(1)
}

/// Plays on one library worker for each name, of which the one called `bad` has a broken player.
fn on_library_workers(names: &[&str], games: u64) -> Summary {
    let (cluster, stop) = (Cluster::start(), AtomicBool::new(false));
    thread::scope(|scope| {
        for &name in names {
            let worker = Worker::new(&cluster.url).name(name).concurrency(1).player(mine(name == "bad"));
            scope.spawn(|| worker.run_until(&stop).unwrap());
        }
        let summary = my_match(games).cluster(&cluster.url).run();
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
fn a_worker_that_plays_differently_is_named() {
    let warnings = on_library_workers(&["a", "b", "bad"], 2400).warnings().join("\n");
    for report in ["worker bad's results differ", "worker bad has more faults"] {
        assert!(warnings.contains(report), "{warnings}");
    }
    let differences: Vec<_> = warnings.lines().filter(|line| line.contains("gave different games")).collect();
    assert!(!differences.is_empty() && differences.iter().all(|line| line.contains("on bad")), "{warnings}");
    for sound in ["worker a", "worker b'", "worker b "] {
        assert!(!warnings.contains(sound), "{warnings}");
    }
}
