//! One run on many machines: `--prepare`, `shard` and `merge`.

mod clocks;
mod machines;
mod parts;
mod same_games;

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use serde_json::Value;

use crate::common::{Ran, Scratch};

/// A shard of the folder `run`, on a machine whose cache is empty.
fn shard(scratch: &Scratch, share: &str, out: &str) -> Command {
    let mut command = scratch.command(&format!("shard run {share} --out {out} --concurrency 2"));
    command.env("XDG_CACHE_HOME", scratch.path(&format!("caches/{out}")));
    command
}

/// Plays the parts `NAME-1` to `NAME-N`, and returns their names. Shard M has `M` in the variable `MACHINE`.
fn wave(scratch: &Scratch, name: &str, shards: u32) -> String {
    let play = |number| {
        let out = format!("{name}-{number}");
        Ran::of(
            shard(scratch, &format!("{number}/{shards}"), &out).env("MACHINE", format!("{name}-{number}")),
        )
        .exits(0);
        out
    };
    (1..=shards).map(play).collect::<Vec<_>>().join(" ")
}

fn merge(scratch: &Scratch, parts: &str) -> Ran {
    scratch.run(&format!("merge run {parts} --json"))
}

/// Each wave adds to the same parts. Returns the last merge.
fn play_to_the_end(scratch: &Scratch, shards: u32) -> Ran {
    let mut merges = (0..8).map(|_| merge(scratch, &wave(scratch, "rest", shards)));
    merges.find(|merged| merged.json()["next_wave"].is_null()).expect("the run should end within 8 waves")
}

/// Each file below a folder.
fn files(scratch: &Scratch, folder: &str) -> BTreeMap<String, Vec<u8>> {
    let names = scratch.shell(&format!("find {folder} -type f")).exits(0).stdout;
    names.lines().map(|name| (name.to_owned(), scratch.bytes(name))).collect()
}

#[track_caller]
fn assert_unchanged(scratch: &Scratch, before: &BTreeMap<String, Vec<u8>>) {
    let now = files(scratch, "run");
    let changed: Vec<_> =
        now.keys().chain(before.keys()).filter(|name| now.get(*name) != before.get(*name)).collect();
    assert!(changed.is_empty(), "{changed:?}");
}

/// The shards whose games count.
fn players(scratch: &Scratch) -> BTreeSet<String> {
    scratch.rows("run").into_iter().map(|row| row["worker"].clone()).collect()
}

#[track_caller]
fn assert_same_result(sharded: &Value, local: &Value) {
    assert!(local["fingerprint"].is_string());
    for field in ["games", "fingerprint", "status", "sprt", "ratings", "positions", "pentanomial"] {
        assert_eq!(sharded[field], local[field], "{field}");
    }
    assert_eq!(sharded["gate"]["reason"], local["gate"]["reason"]);
}
