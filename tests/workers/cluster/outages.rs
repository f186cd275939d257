//! Whatever breaks, a cluster plays the games that one machine would.

use std::fs;
use std::process::Command;
use std::time::Duration;

use rustix::process::Signal;

use super::{BUILT_INS, WRAPPED, built_ins_locally, play_locally};
use crate::common::nats::Cluster;
use crate::common::tap::{Results, Tap};
use crate::common::{Ran, Running, Scratch, eventually};

/// Calls `disturb` early in a run, while its worker is at work. Two more join afterwards: with them from the start,
/// the run could be over before it was disturbed.
fn survives(disturb: impl FnOnce(&mut Cluster, &Running, &mut Running)) {
    let (local, mut cluster) = (built_ins_locally(), Cluster::start());
    let first = cluster.worker("a", "");
    let mut run = cluster.play("run", &format!("{BUILT_INS} --lease 1"));
    cluster.scratch.await_games("run", 2);
    assert!(!cluster.scratch.path("run/summary.json").exists(), "the run ended too soon");
    disturb(&mut cluster, &first, &mut run);
    let _others = ["b", "c"].map(|name| cluster.worker(name, ""));
    cluster.ends_like("run", run, local);
    // A run can end before several servers have a leader again, and then its workers clear up.
    let tap = Tap::on(&cluster.url);
    eventually("the streams to go", || {
        std::thread::sleep(Duration::from_millis(100));
        tap.streams().is_empty()
    });
}

/// Stops a run's only worker at a moment when it holds a batch.
fn freeze_at_work(worker: &Running, tap: &Tap) {
    eventually("the worker to hold a batch", || {
        worker.signal(Signal::CONT);
        std::thread::sleep(Duration::from_millis(20));
        worker.signal(Signal::STOP);
        // What it has just sent must arrive.
        std::thread::sleep(Duration::from_millis(200));
        tap.batches_held() > 0
    });
}

#[test]
#[ignore = "needs nats-server"]
fn three_workers_play_the_local_run_and_leave_nothing_behind() {
    let (local, cluster) = (built_ins_locally(), Cluster::start());
    let _workers = cluster.three_workers("");
    let summary = cluster.ends_like("run", cluster.play("run", BUILT_INS), local);
    assert_eq!((&summary["sprt"]["verdict"], &summary["warnings"]), (&"H1".into(), &local["warnings"]));
    assert_eq!(Vec::from_iter(cluster.players("run")), ["a", "b", "c"]);
    assert!(cluster.scratch.rows("run").chunks(2).all(|pair| pair[0]["worker"] == pair[1]["worker"]));
    assert!(cluster.scratch.read("run/report.html").contains("id=\"workers\""));
    assert_eq!(Tap::on(&cluster.url).streams(), [""; 0]);
    ["a", "b", "c"].iter().for_each(|name| cluster.await_words(name, "is over"));
}

#[test]
#[ignore = "needs nats-server"]
fn a_worker_is_killed() {
    survives(|_, worker, _| worker.signal(Signal::KILL));
}

#[test]
#[ignore = "needs nats-server"]
fn a_worker_is_frozen_past_its_lease_and_thawed() {
    survives(|cluster, first, _| {
        let tap = Tap::on(&cluster.url);
        freeze_at_work(first, &tap);
        let mut results = tap.listen("runner.*.results");
        let mut batch_from = |name: &str| {
            let heard = Results::read(&results.within(Duration::from_millis(10))?);
            (heard.name == name).then_some(heard.batch)
        };
        // The lease runs out, so that the other worker begins with what the first one holds.
        std::thread::sleep(Duration::from_millis(1500));
        let other = cluster.worker("other", "");
        let mut taken_over = None;
        eventually("the other's first result", || {
            taken_over = batch_from("other");
            taken_over.is_some()
        });
        // It waits too, so that the run is still on when the first one wakes.
        other.signal(Signal::STOP);
        first.signal(Signal::CONT);
        // The first may have sent it just before it froze. The run is silent if it sent the batch again itself.
        eventually("that batch to come twice", || {
            batch_from("a") == taken_over || cluster.words("run").contains("dropped a repeated result")
        });
    });
}

#[test]
#[ignore = "needs nats-server"]
fn a_frozen_workers_job_goes_to_another_long_before_its_lease_ends() {
    let flags = "--engine v2 --engine v1 --nodes 100 --games 6000 --seed 1";
    let (local, cluster) = (play_locally(flags), Cluster::start());
    let (first, tap) = (cluster.worker("a", ""), Tap::on(&cluster.url));
    let run = cluster.play("run", &format!("{flags} --lease 3600"));
    cluster.scratch.await_games("run", 2);
    freeze_at_work(&first, &tap);
    let _others = ["b", "c"].map(|name| cluster.worker(name, ""));
    cluster.ends_like("run", run, &local);
}

#[test]
#[ignore = "needs nats-server"]
fn the_server_is_killed_and_restarted() {
    survives(|cluster, _, _| {
        cluster.kill_server();
        cluster.await_words("run", "server is gone");
        cluster.start_server();
        cluster.await_words("run", "is lost");
    });
}

#[test]
#[ignore = "needs nats-server"]
fn the_store_is_wiped() {
    survives(|cluster, _, _| {
        cluster.kill_server();
        fs::remove_dir_all(cluster.scratch.path("store")).unwrap();
        cluster.start_server();
        cluster.await_words("run", "is lost");
    });
}

#[test]
#[ignore = "needs nats-server"]
fn a_lost_queue_is_rebuilt_with_its_files_for_a_worker_that_comes_later() {
    let mut cluster = Cluster::start();
    cluster.scratch.write_engine("engine", "");
    let run = cluster.play("run", WRAPPED);
    cluster.await_words("run", "waiting for one");
    cluster.kill_server();
    fs::remove_dir_all(cluster.scratch.path("store")).unwrap();
    cluster.start_server();
    cluster.await_words("run", "has been rebuilt");
    let _worker = cluster.worker("a", "--allow-engines");
    assert_eq!(cluster.finish("run", run)["games"], 8);
}

#[test]
#[ignore = "needs nats-server"]
fn the_coordinator_is_killed_and_resumed() {
    survives(|cluster, _, run| {
        *run = Running(None);
        *run = cluster.spawn("run", &mut cluster.program("runner resume run"));
        cluster.await_words("run", "Resuming after");
    });
}

#[test]
#[ignore = "needs nats-server"]
fn a_run_can_be_finished_without_its_cluster() {
    survives(|cluster, _, run| {
        run.signal(Signal::TERM);
        assert_eq!(Running(run.0.take()).wait().code, Some(130));
        *run = cluster.spawn("run", &mut cluster.program("runner resume run --local --concurrency 2"));
        cluster.await_words("run", ", concurrency 2");
    });
}

/// A network namespace that is deleted, with its links, when the test ends.
struct Namespace(String);

impl Namespace {
    fn new(role: &str) -> Self {
        let name = format!("runner-test-{}-{role}", std::process::id());
        ip(&format!("netns add {name}"));
        Self(name)
    }
}

impl Drop for Namespace {
    fn drop(&mut self) {
        let _ = Command::new("ip").args(["netns", "delete", &self.0]).status();
    }
}

fn ip(line: &str) {
    Ran::of(Command::new("ip").args(line.split(' '))).exits(0);
}

#[test]
#[ignore = "needs nats-server, iproute2 and root"]
fn a_partition_between_namespaces_heals() {
    let (local, spaces) = (built_ins_locally(), ["near", "far"].map(Namespace::new));
    let [near, far] = [&spaces[0].0, &spaces[1].0];
    ip(&format!("-n {near} link add wire type veth peer name wire netns {far}"));
    for (space, host) in [(near, 1), (far, 2)] {
        ip(&format!("-n {space} address add 192.0.2.{host}/24 dev wire"));
        ip(&format!("-n {space} link set wire up"));
        ip(&format!("-n {space} link set lo up"));
    }
    let cluster =
        Cluster::with(Scratch::new(), &format!("ip netns exec {near} nats-server --addr 192.0.2.1"));
    let inside = |space: &str, name: &str, line: String| {
        cluster.spawn(name, &mut cluster.program(&format!("ip netns exec {space} {line}")))
    };
    let worker = |name| inside(far, name, cluster.worker_line(name, ""));
    let _first = worker("a");
    let run = inside(near, "run", cluster.match_line("run", &format!("{BUILT_INS} --lease 1")));
    cluster.scratch.await_games("run", 2);
    ip(&format!("-n {near} link set wire down"));
    cluster.await_words("run", "No worker can play this run");
    cluster.await_words("run", "has fallen silent");
    ip(&format!("-n {near} link set wire up"));
    cluster.await_words("a", "The server is back");
    let _others = ["b", "c"].map(worker);
    cluster.ends_like("run", run, local);
}
