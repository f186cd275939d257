//! Machines that are unlike the one that prepared the run, or faulty.

use super::same_games::{prepare_and_delete, project};
use super::{assert_same_result, merge, play_to_the_end, players, shard, wave};
use crate::common::{RUNNER, Ran, Scratch, examples, scripted_engine};

#[test]
#[ignore = "needs git"]
fn a_shard_builds_what_it_cannot_run_and_plays_nothing_if_that_differs() {
    let project = project();
    let (scratch, local) =
        (&project.0, prepare_and_delete(&project, "match --base HEAD --games 20 --nodes 50"));
    let on_other_kind = |share, out, compiler| {
        Ran::of(shard(scratch, share, out).env("KIND", "other").env("COMPILER", compiler))
    };
    on_other_kind("1/3", "broken", "no-such-compiler").exits(4).says("no-such-compiler: not found");
    merge(scratch, "broken").exits(4).says("no shard of wave 1 could play");

    on_other_kind("1/3", "wrong", "./compile v1").exits(4).says("does not search as it did");
    on_other_kind("2/3", "built", "./compile").exits(0).says("Building the candidate");
    assert!(!Ran::of(&mut shard(scratch, "3/3", "alike")).exits(0).stderr.contains("Building"));
    merge(scratch, "wrong built alike").exits(3).says("wave2-1of3 cannot play this run");
    assert_same_result(&play_to_the_end(scratch, 1).json(), &local.json());
    assert!(players(scratch).contains("wave2-2of3") && !players(scratch).contains("wave2-1of3"));
}

#[test]
fn an_engine_without_a_signature_must_give_its_bench_count() {
    let scratch = Scratch::new();
    let engine = format!("{:?} --unrepeatable {RUNNER:?} uci v2", examples().join("flawed_engine"));
    scratch.write_script(
        "engine",
        &format!("[ \"$1\" = bench ] && exec echo ${{NODES:-1234}} nodes\nexec {engine}"),
    );
    // Its searches agree now and then, by chance.
    crate::common::eventually("an engine with no signature", || {
        let _ = std::fs::remove_dir_all(scratch.path("run"));
        scratch.run("match --engine ./engine --engine v1 --nodes 50 --games 4 --prepare --out run").exits(3);
        !scratch.read("run/run.json").contains("search_signature")
    });
    Ran::of(shard(&scratch, "1/1", "wrong").env("NODES", "99"))
        .exits(4)
        .says("counts 99 nodes, and not 1234");
    Ran::of(&mut shard(&scratch, "1/1", "right")).exits(0);
}

/// Prepares a run of the engines `new` and `old`, each of which begins with its line of shell.
fn prepare(scratch: &Scratch, line: &str, preludes: [&str; 2]) -> String {
    for ((name, seed), prelude) in [("new", 1), ("old", 2)].into_iter().zip(preludes) {
        scratch.write_script(name, &format!("{prelude}\nexec {:?} --seed {seed} $FLAGS", scripted_engine()));
    }
    let line = format!("{line} --engine ./new --engine ./old --nodes 50 --max-moves 15 --seed 1");
    scratch.run(&format!("{line} --prepare --out run")).exits(3);
    line
}

/// A base for games under a clock. It answers at once, so a speed from its node counts would be noise.
fn without_speed() -> String {
    format!("{:?} --seed 2 | sed -u '/^info/d'; exit", scripted_engine())
}

/// Later than the searches by which a machine is checked.
const CRASH_ON_ONE: &str = "[ \"$MACHINE\" = a-2 ] && FLAGS='--fault crash --after 9'";

#[test]
fn no_game_counts_from_a_machine_on_which_both_engines_fail() {
    let scratch = Scratch::new();
    let line = prepare(&scratch, "match --games 120", [CRASH_ON_ONE; 2]);
    merge(&scratch, &wave(&scratch, "a", 3)).exits(3).says("wave1-2of3 is barred");
    assert_same_result(&play_to_the_end(&scratch, 2).json(), &scratch.json(&line));
    assert!(!players(&scratch).contains("wave1-2of3"));
    assert!(scratch.shell("cat run/faults/uncounted-*").stdout.contains("On worker wave1-2of3"));
}

#[test]
fn a_bad_machines_games_are_taken_back_if_its_part_was_merged_first() {
    let scratch = Scratch::new();
    let line = prepare(&scratch, "match --games 120 --max-faults 100", [CRASH_ON_ONE; 2]);
    wave(&scratch, "a", 3);
    assert_eq!(merge(&scratch, "a-2").exits(3).json()["games"], 10);
    merge(&scratch, "a-1 a-3").exits(3).says("wave1-2of3 is barred").says("has gone back to game 1");
    assert_same_result(&play_to_the_end(&scratch, 2).json(), &scratch.json(&line));
}

#[test]
fn a_candidates_fault_ends_its_shard_and_fails_the_gate() {
    let scratch = Scratch::new();
    prepare(&scratch, "gate --max-slowdown 90", [CRASH_ON_ONE, ""]);
    let failed = merge(&scratch, &wave(&scratch, "a", 3)).exits(1).json();
    assert_eq!(failed["gate"]["reason"], "fault");
    assert!(
        scratch.read_json("run/shards.json")[1]["jobs"] == 2
            && scratch.read("run/junit.xml").contains("failure")
    );
}

#[test]
fn a_shard_whose_games_differ_from_the_others_is_outvoted() {
    let scratch = Scratch::new();
    // It gives its signature, since that search has no node limit.
    let engine =
        format!("{:?} --node-factor ${{FACTOR:-1}} {RUNNER:?} uci v2", examples().join("flawed_engine"));
    scratch.write_script("engine", &format!("case $MACHINE in a-1|a-4) FACTOR=3;; esac\nexec {engine}"));
    let line = "match --engine ./engine --engine v1 --nodes 100 --games 60 --max-moves 20 --seed 1";
    scratch.run(&format!("{line} --prepare --out run")).exits(3);
    let merged = merge(&scratch, &wave(&scratch, "a", 5)).exits(3).says("gave different games");
    merged.says("wave1-1of5 is barred").says("wave1-4of5 is barred");
    assert_same_result(&play_to_the_end(&scratch, 2).json(), &scratch.json(line));
}

#[test]
fn a_candidates_fault_beyond_a_gap_fails_a_gate_whose_time_is_up() {
    let scratch = Scratch::new();
    prepare(&scratch, "gate --max-slowdown 90 --allow-inconclusive --games 400", [CRASH_ON_ONE, ""]);
    Ran::of(shard(&scratch, "20/20", "part").env("MACHINE", "a-2")).exits(0);
    merge(&scratch, "part").exits(3).says("in games that wait beyond a gap");
    for _ in 0..2 {
        let last = merge(&scratch, "--last").exits(1).says("4 games do not count").json();
        assert!(last["gate"]["explanation"].as_str().unwrap().starts_with("new forfeited by crash"));
        assert_eq!(super::files(&scratch, "run/faults").len(), 4);
    }
}

#[test]
fn a_fault_in_a_second_try_at_a_pair_is_reported() {
    let scratch = Scratch::new();
    prepare(&scratch, "match --games 8 --st 5", [CRASH_ON_ONE, &without_speed()]);
    let (sound, _) = (wave(&scratch, "b", 1), wave(&scratch, "a", 2));
    merge(&scratch, &sound).exits(0);
    merge(&scratch, "a-2").exits(0).says("were played twice");
    assert!(scratch.shell("cat run/faults/uncounted-*").stdout.contains("On worker wave1-2of2"));
}

#[test]
fn an_opening_in_which_both_engines_crash_counts_once_a_second_shard_has_repeated_that() {
    let scratch = Scratch::new();
    let squares = ["a", "b", "c", "d", "e", "f", "g", "h"];
    let book = squares.map(|file| format!("1. {file}3 *\n\n")).concat();
    scratch.write("book.pgn", book);
    let crash =
        |seed| format!("sed -u '/startpos moves h2h3/Q' | {:?} --seed {seed}; exit 1", scripted_engine());
    let preludes = [1, 2].map(crash);
    let line = "match --games 16 --openings book.pgn --order sequential";
    let line = prepare(&scratch, line, [&preludes[0], &preludes[1]]);
    merge(&scratch, &wave(&scratch, "a", 2)).exits(3).says("engines fail on worker wave1-1of2");
    let local = scratch.json(&line);
    assert_eq!(local["terminations"]["crash"], 2);
    assert_same_result(&merge(&scratch, &wave(&scratch, "b", 1)).exits(0).json(), &local);
}

#[test]
fn a_broken_shard_does_not_get_the_last_pair_again_and_waves_that_give_nothing_come_to_an_end() {
    let scratch = Scratch::new();
    prepare(&scratch, "match --games 2 --st 5", ["[ \"$MACHINE\" = broken ] && exit 1", &without_speed()]);
    let play = |broken: u32| {
        let machine = |number| if number == broken { "broken" } else { "sound" };
        for number in 1..=2 {
            Ran::of(
                shard(&scratch, &format!("{number}/2"), &format!("p{number}"))
                    .env("MACHINE", machine(number)),
            );
        }
        merge(&scratch, "p1 p2")
    };
    play(1).exits(3);
    play(2).exits(3);
    play(1).exits(4).says("the last 3 waves gave no game that counts");
    play(1).exits(0);
}
