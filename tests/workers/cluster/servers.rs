//! Servers as people configure them, and clusters of servers.

use std::time::{Duration, Instant};

use async_nats::jetstream;
use rustix::process::Signal;

use super::{SHORT, WRAPPED};
use crate::common::nats::Cluster;
use crate::common::tap::Tap;
use crate::common::{Ran, Scratch, scripted, side_by_side};

/// With a network that takes several messages.
fn match_with_files(cluster: &Cluster) -> String {
    cluster.scratch.write("weights.bin", vec![7; 3 << 20]);
    cluster.scratch.write_engine("engine", "");
    WRAPPED.replace("./engine", "./engine option.EvalFile=weights.bin")
}

fn account(limits: &str) -> String {
    format!(
        "accounts {{ A {{ jetstream {{ {limits} }}, users [{{ user: u, password: p }}] }} }}\nno_auth_user: u"
    )
}

#[test]
#[ignore = "needs nats-server"]
fn servers_with_limits_play_the_local_run() {
    let required = account("max_bytes_required: true, max_mem: 2MB, max_file: 8MB");
    let configurations = [
        "jetstream { max_memory_store: 0 }",
        "jetstream { max_file_store: 0 }",
        &required,
        "max_payload: 128KB",
    ];
    side_by_side(&configurations, |_, configuration| {
        let cluster = Cluster::configured(configuration);
        let (flags, _worker) = (match_with_files(&cluster), cluster.worker("a", "--allow-engines"));
        let local = cluster.scratch.json(&format!("match {flags}"));
        let summary = cluster.ends_like("run", cluster.play("run", &flags), &local);
        assert_eq!(summary["warnings"], local["warnings"], "{configuration}");
    });
}

#[test]
#[ignore = "needs nats-server"]
fn a_store_or_a_payload_that_is_too_small_is_named() {
    for (configuration, cause) in [
        ("jetstream { max_memory_store: 2MB, max_file_store: 2MB }", "store is full"),
        (&account("max_mem: 2MB, max_file: 2MB"), "store is full"),
        ("max_payload: 512", "max_payload"),
    ] {
        let cluster = Cluster::configured(configuration);
        let ran = Ran::of(&mut cluster.program(&cluster.match_line("run", &match_with_files(&cluster))));
        assert!(!ran.exits(4).says(cause).stderr.contains("--jetstream"));
    }
}

#[test]
#[ignore = "needs nats-server"]
fn a_store_that_others_have_filled_is_named() {
    let cluster = Cluster::configured("jetstream { max_memory_store: 0, max_file_store: 6MB }");
    let (flags, tap) = (match_with_files(&cluster), Tap::on(&cluster.url));
    tap.runtime.block_on(async {
        let jetstream = jetstream::new(tap.client.clone());
        jetstream.create_stream("OTHER").await.unwrap();
        for _ in 0..10 {
            jetstream.publish("OTHER", vec![0; 500_000].into()).await.unwrap().await.unwrap();
        }
    });
    let _worker = cluster.worker("a", "--allow-engines");
    assert_eq!(Cluster::exit_code(cluster.play("run", &flags)), Some(4));
    assert!(cluster.words("run").contains("store is full"));
}

#[test]
#[ignore = "needs nats-server"]
fn a_denied_subject_is_named() {
    for (denied, who, named) in [
        ("publish { deny: [\"$JS.API.>\"] }", "run", "$JS.API.STREAM.CREATE"),
        ("publish { deny: [runner.offers] }", "run", "runner.offers"),
        ("publish { deny: [\"runner.*.jobs\"] }", "run", ".jobs"),
        ("subscribe { deny: [\"runner.*.results\"] }", "run", ".results"),
        ("subscribe { deny: [runner.offers] }", "a", "runner.offers"),
        ("publish { deny: [\"runner.*.results\"] }", "a", ".results"),
    ] {
        let user = format!("{{ user: u, password: p, permissions {{ {denied} }} }}");
        let cluster = Cluster::configured(&format!("authorization {{ users [{user}] }}\nno_auth_user: u"));
        let (worker, run) = (cluster.worker("a", ""), cluster.play("run", SHORT));
        let (stopped, _other) = if who == "a" { (worker, run) } else { (run, worker) };
        assert_eq!(Cluster::exit_code(stopped), Some(4), "{denied}");
        let words = cluster.words(who);
        assert!(
            words.contains("Permissions Violation")
                && words.contains(named)
                && !words.contains("--jetstream")
        );
    }
}

/// One of three servers gets `signal` in the middle of a run, and a new worker comes just then.
fn play_goes_on(scratch: Scratch, node: usize, signal: Signal) {
    const LONGEST_WAIT: Duration = Duration::from_secs(10);
    let cluster = Cluster::of(scratch, 3);
    // An engine that sleeps leaves the cores to the other clusters.
    let flags =
        format!("{} --engine random --nodes 1 --max-moves 10 --seed 1", scripted("slow", "--sleep 10"));
    let _workers = ["a", "b"].map(|name| cluster.worker(name, "--allow-engines"));
    // A batch that is lost on its way to a worker holds the records back for a lease, while the others play on.
    let run = cluster.play("run", &format!("{flags} --games 1000000 --lease 5"));
    ["a", "b"].iter().for_each(|name| cluster.await_words("run", &format!("Worker {name} has joined")));
    cluster.scratch.await_games("run", 4);
    cluster.servers[node].signal(signal);
    let (lost, mut last) = (Instant::now(), (Instant::now(), cluster.games("run")));
    let _late = cluster.spawn("late", &mut cluster.program(&cluster.worker_line("late", "--allow-engines")));
    let (mut pause, mut joining) = (Duration::ZERO, Duration::ZERO);
    // A pause that begins at once has then lasted too long.
    while lost.elapsed() < LONGEST_WAIT + Duration::from_secs(2) {
        std::thread::sleep(Duration::from_millis(100));
        pause = pause.max(last.0.elapsed());
        if !cluster.words("late").contains("Playing run") {
            joining = lost.elapsed();
        }
        if cluster.games("run") > last.1 {
            last = (Instant::now(), cluster.games("run"));
        }
    }
    println!("{signal:?} to server {node}: a pause of {pause:.1?}, and {joining:.1?} to join");
    assert!(pause < LONGEST_WAIT && joining < LONGEST_WAIT);
    if signal == Signal::KILL && cluster.words("run").contains("is lost") {
        cluster.await_words("run", "has been rebuilt");
    }
    run.signal(Signal::INT);
    run.wait();
    let summary = cluster.scratch.read_json("run/summary.json");
    let local = cluster.scratch.json(&format!("match {flags} --games {} --concurrency 8", summary["games"]));
    assert_eq!(summary["fingerprint"], local["fingerprint"]);
}

#[test]
#[ignore = "needs nats-server"]
fn play_goes_on_and_a_worker_can_join_when_any_one_of_three_servers_is_killed_or_frozen() {
    let alone = Scratch::exclusive();
    for signal in [Signal::KILL, Signal::STOP] {
        std::thread::scope(|scope| {
            for (node, scratch) in [(); 3].map(|()| alone.sibling()).into_iter().enumerate() {
                scope.spawn(move || play_goes_on(scratch, node, signal));
            }
        });
    }
}
