//! `runner speed`.

use crate::common::{RUNNER, Scratch, flawed};

/// An engine that plays as this version, and whose bench prints this. It notes each bench in `order`.
fn with_bench(scratch: &Scratch, name: &str, version: &str, output: &str) {
    let bench = format!("[ \"$1\" = bench ] && echo {name} >> order && exec echo {output}");
    scratch.write_script(name, &format!("{bench}\nexec '{RUNNER}' uci {version}"));
}

#[test]
fn benches_alternate_until_the_ratio_is_known_from_the_first_engines_side() {
    let scratch = Scratch::new();
    with_bench(&scratch, "new", "v1", "4321 nodes 1060000 nps");
    with_bench(&scratch, "old", "v1", "4321 nodes 1000000 nps");
    let found = scratch.json("speed --engine ./new --engine ./old");
    let figure = |figure: &serde_json::Value| (figure.as_f64().unwrap() * 1000.0).round();
    assert_eq!(
        [&found["ratio"], &found["interval"][0], &found["interval"][1]].map(figure),
        [1060.0, 1055.0, 1065.0]
    );
    assert_eq!(found["same_play"], true);
    assert_eq!(scratch.read("order").replace('\n', " "), "new old old new new old old new new old ");
    assert!(!scratch.path("results").exists());
}

#[test]
fn the_play_is_not_the_same_if_the_games_differ_though_the_benches_agree() {
    let scratch = Scratch::new();
    with_bench(&scratch, "new", "v2", "4321 nodes 900000 nps");
    with_bench(&scratch, "old", "v1", "4321 nodes 1000000 nps");
    scratch
        .run("speed --engine ./new --engine ./old")
        .exits(0)
        .prints("Speed     0.900 (-10.0%): slower")
        .prints("Play      differs");
}

#[test]
fn searches_take_over_from_benches_that_vary_too_much() {
    let scratch = Scratch::new();
    with_bench(&scratch, "new", "v2", "4321 nodes $(wc -c < order | tr -d ' ')00000 nps");
    with_bench(&scratch, "old", "v1", "1234 nodes 1000000 nps");
    let ran = scratch
        .run("speed --engine ./new --engine ./old --max-time 15s --json")
        .says("searches are timed instead");
    assert_eq!((&ran.json()["same_play"], &ran.json()["bench"]), (&false.into(), &serde_json::Value::Null));
    assert_eq!(scratch.read("order").lines().count(), 10);
}

#[test]
fn equal_benches_do_not_vouch_for_games_that_were_never_compared() {
    let scratch = Scratch::new();
    with_bench(&scratch, "new", "random", "4321 nodes 900000 nps");
    with_bench(&scratch, "old", "v1", "4321 nodes 1000000 nps");
    assert!(scratch.json("speed --engine ./new --engine ./old")["same_play"].is_null());
}

#[test]
fn what_cannot_be_measured_is_refused() {
    let scratch = Scratch::new();
    scratch.run("speed --engine v2").exits(2).says("--engine twice");
    scratch.run("speed --engine v2 --engine v1 --each nodes=5").exits(2).says("chooses its own limit");
    scratch.run("speed --engine v2 --engine v1 --games 5").exits(2).says("--games");
    scratch.run("speed --engine random --engine v1").exits(2).says("nothing to time");
    assert!(
        scratch.run("speed --engine v2 --engine v1 --max-time 0.001 --json").exits(3).json()["ratio"]
            .is_null()
    );
}

#[test]
#[ignore = "measures time, so it has the machine to itself for up to a minute"]
fn searches_are_timed_where_there_is_no_bench() {
    let scratch = Scratch::exclusive();
    let engines = format!("{} {}", flawed("new", "--slowness 1.25 v2"), flawed("old", "v2"));
    let found = scratch.json(&format!("speed {engines} --max-time 1m"));
    assert!((0.76..0.84).contains(&found["ratio"].as_f64().unwrap()), "{found}");
    assert_eq!((&found["same_play"], &found["bench"]), (&true.into(), &serde_json::Value::Null));
}
