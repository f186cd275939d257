//! Programs and their files on workers.

use std::collections::HashSet;
use std::fs;

use rustix::process::Signal;
use sha2::{Digest, Sha256};

use super::{WRAPPED, play_locally};
use crate::common::nats::Cluster;
use crate::common::tap::Tap;

#[test]
#[ignore = "needs nats-server and Stockfish"]
fn stockfish_plays_the_local_run_through_outages() {
    let flags = "--engine stockfish nodes=400 --engine stockfish nodes=100 --each option.Hash=1 \
                 --resign movecount=2 score=500 --max-moves 60 --sprt 0,40 --seed 1";
    let (local, mut cluster) = (play_locally(flags), Cluster::start());
    let workers = cluster.three_workers("--allow-engines");
    let summary = cluster.ends_like("calm", cluster.play("calm", flags), &local);
    assert_eq!(summary["sprt"]["verdict"], "H1");

    // The others wait, so that the run is still on when the server goes.
    workers[1..].iter().for_each(|worker| worker.signal(Signal::STOP));
    let run = cluster.play("rough", &format!("{flags} --lease 1"));
    cluster.await_words("rough", "Worker a has joined");
    workers[0].signal(Signal::KILL);
    cluster.kill_server();
    fs::remove_dir_all(cluster.scratch.path("store")).unwrap();
    cluster.start_server();
    cluster.await_words("rough", "is lost");
    workers[1..].iter().for_each(|worker| worker.signal(Signal::CONT));
    cluster.ends_like("rough", run, &local);
}

#[test]
#[ignore = "needs nats-server"]
fn no_program_starts_without_leave() {
    let cluster = Cluster::start();
    cluster
        .scratch
        .write_engine("engine", &format!("echo $PPID >> '{}'", cluster.scratch.path("parents").display()));
    let (wary, run) = (cluster.worker("wary", ""), cluster.play("run", WRAPPED));
    for side in ["wary", "run"] {
        cluster.await_words(side, "engine is a program, and this worker was started without --allow-engines");
    }
    cluster.await_words("run", "No worker can play this run");
    let willing = cluster.worker("willing", "--allow-engines");
    cluster.finish("run", run);
    let parents: HashSet<u32> =
        cluster.scratch.read("parents").lines().map(|id| id.parse().unwrap()).collect();
    assert!(parents.contains(&willing.id()) && !parents.contains(&wary.id()));
    assert!(!cluster.scratch.path("wary-cache").exists());
}

#[test]
#[ignore = "needs nats-server"]
fn a_network_travels_once() {
    let cluster = Cluster::start();
    let network: Vec<u8> = (0..600_000_u32).map(|place| (place % 251) as u8).collect();
    let hash = hex::encode(Sha256::digest(&network));
    cluster.scratch.write("weights.bin", &network);
    cluster.scratch.write_engine("engine", &format!("sha256sum weights.bin | grep -q {hash} || exit 1"));
    let flags = WRAPPED.replace("./engine", "./engine option.EvalFile=weights.bin");
    let tap = Tap::on(&cluster.url);
    let mut chunks = tap.listen("runner.*.files.>");
    let _workers = ["a", "b"].map(|name| cluster.worker(name, "--allow-engines"));
    let endless = cluster.play("first", &flags.replace("--games 8", "--games 1000000"));
    ["a", "b"].iter().for_each(|name| cluster.await_words(name, "Playing run"));
    endless.signal(Signal::TERM);
    endless.wait();
    let summary = cluster.finish("second", cluster.play("second", &flags));
    assert_eq!(summary["warnings"], serde_json::json!([]));
    let sent = chunks.drain().into_iter().filter(|chunk| chunk.subject.contains(&hash));
    assert_eq!(sent.map(|chunk| chunk.payload.len()).sum::<usize>(), network.len());
    for name in ["a", "b"] {
        assert!(cluster.scratch.bytes(&format!("{name}-cache/{hash}")) == network);
    }
    assert_eq!(tap.streams(), [""; 0]);
}

#[test]
#[ignore = "needs nats-server"]
fn a_missing_instruction_is_a_refusal_and_not_a_loss() {
    let cluster = Cluster::start();
    cluster.scratch.write_engine("engine",
        r#"ulimit -c 0
        [ "$DIES_AT" ] && while read -r word _; do
            case $word in "$DIES_AT") kill -ILL $$;; uci) echo uciok;; isready) echo readyok;; quit) exit;; esac
        done"#,
    );
    let _old = ["uci", "go"].map(|word| cluster.worker_with(word, "--allow-engines", &[("DIES_AT", word)]));
    let run = cluster.play("run", WRAPPED);
    for name in ["uci", "go"] {
        cluster.await_words(name, "SIGILL");
        cluster.await_words("run", &format!("worker {name} cannot play this run"));
    }
    assert!(cluster.words("run").matches("SIGILL").count() >= 2);
    let _new = cluster.worker("new", "--allow-engines");
    cluster.finish("run", run);
    assert!(
        cluster.scratch.rows("run").iter().all(|row| row["worker"] == "new" && row["at_fault"].is_empty())
    );
}

#[test]
#[ignore = "needs nats-server"]
fn an_engine_that_is_rebuilt_before_it_has_travelled_is_sent_from_its_copy() {
    let cluster = Cluster::start();
    cluster.scratch.write_engine("engine", "");
    let run = cluster.play("run", WRAPPED);
    cluster.await_words("run", "waiting for one");
    cluster.scratch.write_engine("engine", "exit 1");
    let _worker = cluster.worker("a", "--allow-engines");
    cluster.finish("run", run);
}

#[test]
#[ignore = "needs nats-server"]
fn a_library_travels_to_workers_that_allow_engines() {
    let cluster = Cluster::start();
    let library = crate::common::examples().join("libstarter_library.so");
    let flags =
        format!("--engine 'lib={0}' --engine 'lib={0}' isolate=on --nodes 100 --games 20", library.display());
    let _wary = cluster.worker("wary", "");
    let run = cluster.play("run", &flags);
    cluster.await_words("wary", "without --allow-engines");
    let _worker = cluster.worker("a", "--allow-engines");
    let played = cluster.finish("run", run);
    assert_eq!(
        played["fingerprint"],
        cluster.scratch.json(&format!("match {flags} --seed {}", played["seed"]))["fingerprint"]
    );
}

#[test]
#[ignore = "needs nats-server"]
fn a_wrapper_starts_the_engine_that_was_sent() {
    let cluster = Cluster::start();
    cluster.scratch.write_engine("false", "");
    let _worker = cluster.worker("a", "--allow-engines");
    for (name, path) in [("near", "./false".into()), ("far", cluster.scratch.path("false"))] {
        let flags = WRAPPED.replace("./engine", &format!("nice 'args={}'", path.display()));
        let local = cluster.scratch.json(&format!("match {flags}"));
        cluster.ends_like(name, cluster.play(name, &flags), &local);
    }
}

#[test]
#[ignore = "needs nats-server"]
fn files_keep_their_places_around_the_engine() {
    let cluster = Cluster::start();
    cluster.scratch.shell("mkdir bin nets work; echo 1 > nets/a; echo 2 > nets/b; echo 3 > nets/c").exits(0);
    cluster
        .scratch
        .write_engine("bin/dev", r#"set -- --seed $(cat "$(dirname "$0")/../nets/a" "$@" | tr -d '\n')"#);
    let words = format!(
        "../bin/dev dir=work file=../nets/a 'args=../nets/b {}'",
        cluster.scratch.path("nets/c").display()
    );
    let flags = WRAPPED.replace("./engine", &words);
    let (local, run) = (cluster.scratch.json(&format!("match {flags}")), cluster.play("run", &flags));
    cluster.await_words("run", "waiting for one");
    cluster.scratch.shell("rm -r bin nets").exits(0);
    let _worker = cluster.worker("a", "--allow-engines");
    cluster.ends_like("run", run, &local);
}

#[test]
#[ignore = "needs nats-server"]
fn a_worker_on_which_an_engine_searches_otherwise_plays_no_game() {
    let cluster = Cluster::start();
    cluster.scratch.write_engine("engine", r#"set -- --seed $(cat net || echo "${FALLBACK:-0}")"#);
    cluster.scratch.write("net", "7");
    let (local, run) = (cluster.scratch.json(&format!("match {WRAPPED}")), cluster.play("run", WRAPPED));
    let _bad = cluster.worker("bad", "--allow-engines");
    for words in ["worker bad cannot play this run", "engine does not search as it did", "file="] {
        cluster.await_words("run", words);
    }
    let _good = cluster.worker_with("good", "--allow-engines", &[("FALLBACK", "7")]);
    cluster.ends_like("run", run, &local);
    assert_eq!(cluster.players("run"), ["good".to_owned()].into());
}

#[test]
#[ignore = "needs nats-server"]
fn a_file_that_the_engine_writes_goes_with_it() {
    let cluster = Cluster::start();
    cluster.scratch.write_engine("engine", r#"echo more >> "$1"; set -- --seed $(head -n 1 "$1")"#);
    cluster.scratch.write("memory", "7\n");
    let flags = WRAPPED.replace("./engine", "./engine args=memory writes=memory restart=on");
    let (local, _worker) =
        (cluster.scratch.json(&format!("match {flags}")), cluster.worker("a", "--allow-engines"));
    cluster.ends_like("run", cluster.play("run", &flags), &local);
}
