//! Whether a fault is the engine's or the machine's.

use std::fs;

use rustix::process::Signal;
use serde_json::Value;

use super::WRAPPED;
use crate::common::nats::Cluster;
use crate::common::{RUNNER, Running, examples};

/// A gate between two engines that play alike. On a worker, each crashes in one of as many searches as
/// the variable of its name says.
fn gate(cluster: &Cluster, workers: [&[(&str, &str)]; 2]) -> (Option<i32>, Value, [Running; 2]) {
    for name in ["dev", "base"] {
        let flawed = examples().join("flawed_engine");
        let line =
            format!("exec '{}' ${{{name}:+--crash-one-in ${name}}} '{RUNNER}' uci v1", flawed.display());
        cluster.scratch.write_engine(name, &line);
    }
    let flags = "--engine ./dev --engine ./base --nodes 20 --max-moves 20 --identical-pairs 300 --max-slowdown 50 \
                 --seed 1 --out run";
    let workers =
        [0, 1].map(|place| cluster.worker_with(["a", "b"][place], "--allow-engines", workers[place]));
    let run =
        cluster.spawn("run", &mut cluster.program(&format!("runner gate --cluster {} {flags}", cluster.url)));
    (Cluster::exit_code(run), cluster.scratch.read_json("run/summary.json"), workers)
}

#[test]
#[ignore = "needs nats-server"]
fn a_candidate_that_crashes_now_and_then_fails_the_gate_and_bars_nobody() {
    let flaky: &[_] = &[("dev", "300")];
    for workers in [[flaky, flaky], [flaky, &[]]] {
        let cluster = Cluster::start();
        let (code, summary, _workers) = gate(&cluster, workers);
        assert_eq!((code, &summary["gate"]["reason"]), (Some(1), &"fault".into()));
        assert!(summary["faults"]["dev"]["crash"].as_u64() >= Some(1));
        assert!(!workers[1].is_empty() || cluster.words("run").contains("on worker a but not on b"));
        assert!(!cluster.words("run").contains("cannot play"));
    }
}

#[test]
#[ignore = "needs nats-server"]
fn a_candidate_that_the_system_kills_fails_the_gate() {
    let cluster = Cluster::start();
    let dies = r#"[ "$IS_WORKER" ] && { (sleep 0.5; kill -KILL $$) </dev/null >/dev/null 2>&1 & }"#;
    cluster.scratch.write_engine("dev", dies);
    cluster.scratch.write_engine("base", "");
    let _workers = ["a", "b"].map(|name| cluster.worker_with(name, "--allow-engines", &[("IS_WORKER", "1")]));
    let flags = "--engine ./dev --engine ./base --nodes 1 --identical-pairs 99999 --max-slowdown 50 --seed 1 --out run";
    let run =
        cluster.spawn("run", &mut cluster.program(&format!("runner gate --cluster {} {flags}", cluster.url)));
    assert_eq!(Cluster::exit_code(run), Some(1));
    assert!(cluster.words("run").contains("SIGKILL") && !cluster.words("run").contains("cannot play"));
}

#[test]
#[ignore = "needs nats-server"]
fn a_machine_on_which_both_engines_crash_fails_no_gate_and_its_faults_are_kept() {
    let cluster = Cluster::start();
    let (code, summary, _workers) = gate(&cluster, [&[], &[("dev", "40"), ("base", "40")]]);
    assert_eq!((code, &summary["gate"]["reason"]), (Some(0), &"identical".into()));
    assert!(summary["warnings"].to_string().contains("engines fail on worker b that do not elsewhere"));
    assert!(cluster.words("b").contains("play soundly on others"));
    let files = fs::read_dir(cluster.scratch.path("run/faults")).unwrap();
    let kept: Vec<String> = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    assert!(kept.iter().all(|text| text.starts_with("Not counted. On worker b, game ")), "{kept:?}");
    assert!(
        ["dev forfeits", "base forfeits"].iter().all(|words| kept.iter().any(|text| text.contains(words)))
    );
}

#[test]
#[ignore = "needs nats-server"]
fn a_crash_that_repeats_anywhere_counts_as_it_does_locally() {
    let cluster = Cluster::start();
    cluster.scratch.write_engine("engine", "set -- --fault crash --after 5");
    let flags =
        WRAPPED.replace("./engine", "./engine restart=on").replace("--games 8", "--games 60 --max-faults 99");
    let (local, _workers) =
        (cluster.scratch.json(&format!("match {flags}")), cluster.three_workers("--allow-engines"));
    assert_eq!(cluster.ends_like("run", cluster.play("run", &flags), &local)["terminations"]["crash"], 60);
    assert!(!cluster.words("run").contains("cannot play"));
}

#[test]
#[ignore = "needs nats-server"]
fn a_machine_on_which_an_engine_dies_costs_it_no_game() {
    let cluster = Cluster::start();
    cluster
        .scratch
        .write_engine("engine", r#"[ "$DIES_AFTER" ] && set -- "$@" --fault crash --after "$DIES_AFTER""#);
    let _good = cluster.worker("good", "--allow-engines");
    let run = cluster.play("run", &WRAPPED.replace("--games 8", "--games 1000000"));
    cluster.await_words("run", "Worker good has joined");
    let _bad = [("at-once", "1"), ("later", "5")]
        .map(|(name, moves)| cluster.worker_with(name, "--allow-engines", &[("DIES_AFTER", moves)]));
    cluster.await_words("run", "worker at-once cannot play this run");
    cluster.await_words("run", "worker later is barred");
    cluster.await_words("later", "play soundly on others");
    cluster.scratch.await_games("run", 20);
    run.signal(Signal::INT);
    run.wait();
    let rows = cluster.scratch.rows("run");
    assert!(!rows.is_empty() && rows.iter().all(|row| row["at_fault"].is_empty()));
}

#[test]
#[ignore = "needs nats-server"]
fn equal_workers_are_not_accused_in_a_gauntlet() {
    let opponents = ["random", "v1 nodes=1", "v1 nodes=100", "v2 nodes=10", "v3 nodes=40", "v3 nodes=300"];
    let opponents: String =
        opponents.iter().zip(1..).map(|(words, name)| format!("--engine {words} name=e{name} ")).collect();
    let line = format!("tournament --gauntlet --engine v2 nodes=40 {opponents} --rounds 300 --seed 1");
    let cluster = Cluster::start();
    let _workers = cluster.three_workers("");
    let run = cluster
        .spawn("run", &mut cluster.program(&format!("runner {line} --cluster {} --out run", cluster.url)));
    assert_eq!(cluster.finish("run", run)["fingerprint"], cluster.scratch.json(&line)["fingerprint"]);
    assert!(cluster.players("run").len() == 3 && !cluster.words("run").contains("barred"));
    assert!(!cluster.words("run").contains("scores on worker"));
}
