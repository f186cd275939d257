//! Shards under a clock.

use std::collections::BTreeSet;

use rustix::process::Signal;

use super::{assert_unchanged, files, merge, shard, wave};
use crate::common::{RUNNER, Ran, Running, Scratch, eventually, examples};

const CLOCK: &str = "--st 0.002 --each timemargin=10000 --max-moves 4 --seed 1";

fn pairs(scratch: &Scratch) -> Vec<u64> {
    scratch.rows("run").iter().step_by(2).map(|row| row["pair"].parse().unwrap()).collect()
}

#[test]
fn a_lost_shard_holds_nothing_up_and_its_openings_are_played_later() {
    let scratch = Scratch::new();
    let speed = scratch.path("speed");
    scratch.write_script(
        "base",
        &format!("exec {:?} --speed-file {speed:?} {RUNNER:?} uci v1", examples().join("flawed_engine")),
    );
    scratch.write("speed", "500000");
    let line = format!("match --engine random --engine ./base {CLOCK} --games 24 --reference-nps 1000000");
    scratch.run(&format!("{line} --prepare --out run")).exits(3);
    wave(&scratch, "a", 3);
    assert_eq!(merge(&scratch, "a-3 a-2").exits(3).json()["games"], 16);
    assert_eq!(pairs(&scratch), [2, 3, 4, 5, 7, 9, 11, 12]);
    assert!(scratch.rows("run").iter().all(|row| row["clock_scale"].parse::<f64>().unwrap() > 1.0));
    let merged = files(&scratch, "run");
    merge(&scratch, "a-2").exits(3).says("add no games");
    assert_unchanged(&scratch, &merged);

    Ran::of(&mut shard(&scratch, "2/2", "b")).exits(0);
    assert_eq!(merge(&scratch, "b").exits(3).json()["games"], 20);
    let summary = scratch.json("resume run");
    assert!(BTreeSet::from_iter(pairs(&scratch)).into_iter().eq(1..=12) && summary["games"] == 24);
    let analysed = scratch.json("analyze run");
    assert!(["fingerprint", "pentanomial"].iter().all(|field| analysed[field] == summary[field]));
}

#[test]
fn a_killed_shard_gives_its_finished_pairs_and_the_waves_use_up_the_time_limit() {
    let scratch = Scratch::new();
    scratch.run(&format!("match {CLOCK} --max-time 3s --prepare --out run")).exits(3).prints("for 3.0 s");
    let playing = Running(Some(shard(&scratch, "1/2", "killed").spawn().unwrap()));
    eventually("some pairs", || {
        scratch.path("killed/games.part").metadata().is_ok_and(|file| file.len() > 2000)
    });
    playing.signal(Signal::KILL);
    playing.wait();
    assert!(merge(&scratch, "killed").json()["games"].as_u64().unwrap() >= 2);
    assert_eq!(super::play_to_the_end(&scratch, 1).exits(0).json()["status"], "out_of_time");
}
