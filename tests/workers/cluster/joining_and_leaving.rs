//! Workers and runs that come and go.

use std::time::Duration;

use rustix::process::Signal;

use super::{SHORT, play_locally};
use crate::common::eventually;
use crate::common::nats::Cluster;
use crate::common::tap::Tap;

#[test]
#[ignore = "needs nats-server"]
fn a_run_waits_for_a_worker_and_a_worker_for_the_next_run() {
    let (local, cluster) = (play_locally(SHORT), Cluster::start());
    let run = cluster.play("first", SHORT);
    cluster.await_words("first", "No worker can play this run; waiting for one");
    let _worker = cluster.worker("a", "");
    cluster.ends_like("first", run, &local);
    cluster.ends_like("second", cluster.play("second", SHORT), &local);
}

#[test]
#[ignore = "needs nats-server"]
fn sigterm_hands_work_back_and_a_stopped_run_frees_its_workers() {
    let cluster = Cluster::start();
    let tap = Tap::on(&cluster.url);
    let mut presence = tap.listen("runner.*.presence");
    // Neither this pair nor its lease ends within the test.
    let run = cluster.play("endless", "--games 2 --nodes 1000000000 --lease 3600");
    let first = cluster.worker("first", "");
    presence.json_where(|heard| heard["name"] == "first" && heard["holding"][0] == 1);
    first.signal(Signal::TERM);
    assert_eq!(first.wait().code, Some(0));
    cluster.await_words("endless", "Worker first has left");
    let _second = cluster.worker("second", "");
    presence.json_where(|heard| heard["name"] == "second" && heard["holding"][0] == 1);

    run.signal(Signal::TERM);
    assert_eq!(run.wait().code, Some(130));
    assert_eq!(cluster.finish("next", cluster.play("next", SHORT))["games"], 20);
}

#[test]
#[ignore = "needs nats-server"]
fn two_runs_share_one_core() {
    let cluster = Cluster::start();
    let _worker = cluster.worker("a", "");
    let _runs = ["early", "late"].map(|name| {
        let run = cluster.play(name, "--nodes 200 --games 1000000 --seed 1");
        cluster.scratch.await_games(name, 20);
        run
    });
    let games =
        || ["early", "late"].map(|name| cluster.scratch.read(&format!("{name}/games.csv")).lines().count());
    let before = games();
    std::thread::sleep(Duration::from_secs(5));
    let [early, late] = [0, 1].map(|run| games()[run] - before[run]);
    assert!(early < 3 * late && late < 3 * early, "{early} and {late} games");
}

#[test]
#[ignore = "needs nats-server"]
fn an_abandoned_run_is_swept_away_and_nothing_else() {
    let cluster = Cluster::start();
    let tap = Tap::on(&cluster.url);
    let other = async { async_nats::jetstream::new(tap.client.clone()).create_stream("ORDERS_1").await };
    tap.runtime.block_on(other).unwrap();
    let run = cluster.play("run", SHORT);
    tap.next_run();
    drop(run);
    assert_eq!(tap.streams().len(), 2);
    let _worker = cluster.worker("a", "");
    eventually("the sweep", || {
        std::thread::sleep(Duration::from_millis(200));
        tap.streams() == ["ORDERS_1"]
    });
}
