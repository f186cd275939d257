//! A worker that goes bad once its games have begun to count.

use std::fs;

use rustix::process::Signal;

use crate::common::nats::Cluster;
use crate::common::{RUNNER, Running};

/// `./base` plays `v2`, unless the file that `$BAD` names exists. Then it does what `flaw` says.
fn write_engines(cluster: &Cluster, flaw: &str) {
    cluster.scratch.write_script("dev", &format!("exec '{RUNNER}' uci v2"));
    cluster.scratch.write_script("base", &format!("[ -e \"$BAD\" ] && {flaw}\nexec '{RUNNER}' uci v2"));
}

/// The workers are `bad` and the `others`. The first goes bad once it has a game in the records.
fn play_and_spoil(cluster: &Cluster, line: &str, others: &[&str]) -> (Running, Vec<Running>) {
    let mark = cluster.scratch.path("spoilt").display().to_string();
    let mut workers = vec![cluster.worker_with("bad", "--allow-engines", &[("BAD", &mark)])];
    workers.extend(others.iter().map(|name| cluster.worker(name, "--allow-engines")));
    let run = cluster
        .spawn("run", &mut cluster.program(&format!("runner {line} --cluster {} --out run", cluster.url)));
    cluster.scratch.await_text("run/games.csv", ",bad,");
    cluster.scratch.write("spoilt", "");
    (run, workers)
}

#[test]
#[ignore = "needs nats-server"]
fn none_of_its_games_counts_once_a_signature_or_a_replay_has_found_it_out() {
    let by_signature = format!("exec '{RUNNER}' uci random");
    let only_in_games = format!("{{ sed -u 's/go nodes.*/go nodes 1/' | '{RUNNER}' uci v2; exit; }}");
    let pairs = "match --engine ./dev --engine ./base --each restart=on --nodes 60 --max-moves 30 --seed 1 --games 1200";
    let self_play = "selfplay --engine ./base restart=on --nodes 60 --max-moves 30 --seed 1 --games 600";
    for (line, flaw, others) in [
        (pairs, &by_signature, &["a"][..]),
        (pairs, &only_in_games, &["a", "b"]),
        (self_play, &by_signature, &["a"]),
    ] {
        let cluster = Cluster::start();
        write_engines(&cluster, flaw);
        let local = cluster.scratch.json(&format!("{line} --out local"));
        let (run, _workers) = play_and_spoil(&cluster, line, others);
        let summary = cluster.finish("run", run);
        assert_eq!(summary["fingerprint"], local["fingerprint"], "{line}");
        assert!(
            summary["warnings"].to_string().contains("worker bad is barred")
                && !cluster.players("run").contains("bad")
        );
        assert!(cluster.players("run/before-recount-1").contains("bad"));
        let data = |run| fs::read(cluster.scratch.path(run).join("data.vf")).ok();
        assert!(data("run") == data("local"));
    }
}

#[test]
#[ignore = "needs nats-server"]
fn a_test_has_no_verdict_while_odd_scores_cannot_be_cleared() {
    let cluster = Cluster::start();
    write_engines(&cluster, &format!("exec '{RUNNER}' uci random"));
    // An engine that writes a file has no signature, and two workers cannot outvote each other.
    let line = "match --engine ./dev --engine ./base writes=memory --each restart=on --nodes 60 --max-moves 60 --seed 1 \
                --sprt 0,10 --alpha 0.001";
    let (run, _workers) = play_and_spoil(&cluster, line, &["a"]);
    assert_eq!(Cluster::exit_code(run), Some(3));
    let sprt = &cluster.scratch.read_json("run/summary.json")["sprt"];
    assert!(sprt["verdict"] == "inconclusive" && sprt["llr"].as_f64() > sprt["upper"].as_f64(), "{sprt}");
    assert!(cluster.words("run").contains("worker bad are unlike the others', and no check could clear it"));
    cluster.scratch.run("resume run --local").exits(3);
}

#[test]
#[ignore = "needs nats-server"]
fn it_is_found_out_at_a_time_limit_and_on_a_resume_too() {
    for is_resumed in [false, true] {
        let cluster = Cluster::start();
        write_engines(&cluster, &format!("exec '{RUNNER}' uci v1"));
        // Under a clock, and with too few pairs to compare scores, only the signature can tell.
        let line =
            "match --engine ./dev --engine ./base --st 0.02 --each timemargin=5000 --max-moves 8 --max-time";
        let (run, _workers) =
            play_and_spoil(&cluster, &format!("{line} {}", if is_resumed { 60 } else { 8 }), &[]);
        if is_resumed {
            run.signal(Signal::INT);
            run.wait();
            let _resumed = cluster.spawn("run", &mut cluster.program("runner resume run"));
            cluster.await_words("run", "no longer count");
        } else {
            cluster.finish("run", run);
        }
        assert!(cluster.words("run").contains("the games of worker bad no longer count"));
        assert_eq!(cluster.games("run"), 0);
    }
}

#[test]
#[ignore = "needs nats-server"]
fn a_worker_is_not_barred_because_its_engine_cannot_run_twice() {
    let cluster = Cluster::start();
    let lock = cluster.scratch.path("lock").display().to_string();
    let filter = "while read -r line; do case $line in go*) flock -n 9 || exit;; esac; echo \"$line\"; done";
    cluster.scratch.write_script("dev", &format!("exec 9> '{lock}'; {filter} | '{RUNNER}' uci v1"));
    let _worker = cluster.worker("a", "--allow-engines");
    let run = cluster.play("run", "--engine ./dev --engine v1 --nodes 9 --max-moves 9 --games 8");
    assert_eq!(cluster.finish("run", run)["games"], 8);
}
