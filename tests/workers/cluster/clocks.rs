//! Scaling a time control to each worker's speed.

use rustix::process::Signal;

use crate::common::audit::read_pgn;
use crate::common::nats::Cluster;
use crate::common::{RUNNER, Scratch, examples, read_rows};

#[test]
#[ignore = "needs nats-server"]
fn clocks_are_scaled_and_the_factor_is_recorded() {
    let cluster = Cluster::start();
    let _worker = cluster.worker("a", "");
    let flags = "--tc 1+0 --each timemargin=10000 --max-moves 12 --games 2 --pgn-fields timeleft";
    cluster.finish("here", cluster.play("here", flags));
    let manifest = cluster.scratch.read_json("here/run.json");
    let faster = 2.0 * manifest["cluster"]["reference_nps"].as_f64().unwrap();
    cluster.finish("run", cluster.play("run", &format!("{flags} --reference-nps {faster:.0}")));

    let scale = &cluster.scratch.rows("run")[0]["clock_scale"];
    let scale: f64 = scale.parse().unwrap();
    assert!(cluster.words("a").contains(&format!("clocks scaled by {scale}\n")));
    for game in read_pgn(&cluster.scratch.path("run/games.pgn")) {
        // The first move's time and what was left after it make up the whole clock.
        let comment = game.comments.iter().find(|comment| comment.contains("tl=")).unwrap();
        let seconds = |word: &str| word.trim_start_matches("tl=").strip_suffix('s')?.parse::<f64>().ok();
        let clock: f64 = comment.split([' ', ',']).filter_map(seconds).sum();
        assert!((clock - scale).abs() < 0.005, "{comment} under a scale of {scale}");
    }
}

#[test]
#[ignore = "needs nats-server"]
fn the_scale_follows_a_worker_that_slows_down_and_is_exported() {
    let cluster = Cluster::of(Scratch::exclusive(), 1);
    let (scratch, speed) = (&cluster.scratch, cluster.scratch.path("speed"));
    scratch.write("speed", "1000000");
    // Named in a script, so that the worker reads this file and not a copy.
    let engine = examples().join("flawed_engine");
    scratch.write_script("base", &format!("exec {engine:?} --speed-file {speed:?} {RUNNER:?} uci v1"));
    let _worker = cluster.worker("a", "--allow-engines");
    let flags = "--tc 0.3+0.02 --each timemargin=10000 --max-moves 4 --games 1000 --reference-nps 1000000";
    let run = cluster.play("run", &format!("--engine random --engine ./base {flags}"));
    scratch.await_games("run", 20);
    let before = cluster.games("run");
    scratch.write("speed", "500000");
    scratch.await_games("run", before + 50);
    run.signal(Signal::INT);
    run.wait();

    let scales = |rows: Vec<crate::common::Row>| -> Vec<f64> {
        rows.iter().map(|row| row["clock_scale"].parse().unwrap()).collect()
    };
    let recorded = scales(scratch.rows("run"));
    assert!(recorded.chunks(2).all(|pair| pair[0] == pair[1]));
    assert!(
        (recorded[before - 1] - 1.0).abs() < 0.15 && (recorded[before + 44] / 2.0 - 1.0).abs() < 0.15,
        "{recorded:?}"
    );
    std::fs::create_dir(scratch.path("export")).unwrap();
    scratch.run("analyze run --csv export/games.csv").exits(0);
    assert_eq!(scales(read_rows(&scratch.path("export"))), recorded);
}
