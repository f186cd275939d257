//! Parts that are damaged, foreign or half merged.

use rustix::process::Signal;

use super::{assert_same_result, assert_unchanged, files, merge, shard, wave};
use crate::common::{Ran, Scratch};

const MATCH: &str = "match --engine v1 --engine v2 --nodes 10 --seed 1";

#[test]
fn a_damaged_or_foreign_part_is_refused_by_name_and_changes_nothing() {
    let scratch = Scratch::new();
    for run in ["run", "other"] {
        scratch.run(&format!("{MATCH} --games 40 --prepare --out {run}")).exits(3);
    }
    wave(&scratch, "a", 2);
    scratch.run("shard other 2/2 --out foreign").exits(0);
    Ran::of(&mut shard(&scratch, "1/2", "foreign")).exits(2).says("foreign is a part of another run");
    let mut bytes = scratch.bytes("a-2/games.part");
    bytes[5000] ^= 1;
    scratch.write("damaged", bytes);
    let before = files(&scratch, "run");
    for (part, words) in [
        ("foreign", "foreign is a part of another run"),
        ("damaged", "damaged is damaged at byte"),
        ("other", "other holds no part"),
        ("other/run.json", "other/run.json is not a part"),
        ("part-*", "part-* holds no part"),
    ] {
        merge(&scratch, &format!("a-1 {part}")).exits(2).says(words);
        assert_unchanged(&scratch, &before);
    }
    std::fs::create_dir(scratch.path("killed-at-once")).unwrap();
    merge(&scratch, "a-1 a-2/games.part killed-at-once").exits(0);
}

#[test]
fn a_merge_that_is_killed_loses_nothing() {
    let (scratch, line) = (Scratch::new(), format!("{MATCH} --games 6000"));
    scratch.run(&format!("{line} --prepare --out run")).exits(3);
    wave(&scratch, "a", 3);
    merge(&scratch, "a-1 a-3").exits(3);
    scratch.shell("rm -r a-1 a-3").exits(0);
    let merging = scratch.spawn("merge run a-2");
    scratch.await_games("run", 100);
    merging.signal(Signal::KILL);
    merging.wait();
    assert_same_result(&merge(&scratch, "a-2").exits(0).json(), &scratch.json(&line));
}

#[test]
fn the_last_merge_concludes_as_if_the_time_were_up_and_a_later_wave_goes_on() {
    let scratch = Scratch::new();
    let line = "gate --engine v3 --engine v2 --nodes 100 --max-moves 40 --sprt -20,0 --seed 1";
    scratch.run(&format!("{line} --prepare --out run")).exits(3);
    Ran::of(&mut shard(&scratch, "1/2", "part")).exits(0);
    let last = merge(&scratch, "part --last").exits(3).json();
    assert!(last["status"] == "out_of_time" && last["next_wave"].is_null());
    assert!(scratch.read("run/junit.xml").contains("inconclusive"));
    let local = scratch.run(&format!("{line} --json")).json();
    assert_same_result(&super::play_to_the_end(&scratch, 2).json(), &local);
}
