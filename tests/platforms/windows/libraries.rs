//! Engines as DLLs.

use serde_json::json;

use super::Wine;
use crate::common::{Scratch, examples, side_by_side};

#[test]
#[ignore = "needs Wine and runner.exe"]
fn the_starter_plays_its_linux_games_in_process_and_apart() {
    let scratch = Scratch::new();
    let wine = Wine::new(&scratch);
    let rest = "name=starter --engine v1 --nodes 200 --games 6 --seed 1 --concurrency 2";
    let here = scratch
        .json(&format!("match --engine '{}' {rest}", examples().join("libstarter_library.so").display()));
    for isolation in ["", "isolate=on"] {
        let there =
            wine.json(&format!(r"match --engine 'lib={{home}}\starter_library.dll' {isolation} {rest}"));
        assert_eq!((&there["fingerprint"], &there["warnings"]), (&here["fingerprint"], &here["warnings"]));
    }
    wine.run("match --engine lib=scripted_engine.exe --engine v1").exits(2).says("chess_runner_engine");
}

#[test]
#[ignore = "needs Wine and runner.exe"]
fn each_instance_has_globals_of_its_own() {
    let scratch = Scratch::new();
    let wine = Wine::new(&scratch);
    for library in ["faulty_library.dll", "tiny.dll"] {
        let line = format!(
            "match --engine {library} name=a --engine {library} name=b --depth 1 --games 12 --seed 1"
        );
        let apart = wine.json(&format!("{line} --each isolate=on"));
        assert_eq!(wine.json(&format!("{line} --concurrency 2"))["fingerprint"], apart["fingerprint"]);
    }
}

#[test]
#[ignore = "needs Wine and runner.exe"]
fn a_crash_or_an_exit_ends_the_run_in_process_and_costs_a_game_apart() {
    let cases = [
        ("segfault", "an access violation"),
        ("thread_segfault", "an access violation"),
        ("exit", "crashed or exited"),
        ("thread_exit", "crashed or exited"),
    ];
    side_by_side(&cases, |scratch, (fault, words)| {
        let wine = Wine::new(scratch);
        let line = format!(
            "match --engine faulty_library.dll option.Fault={fault} option.Game=2 --engine v1 --depth 1 --games 2 \
             --max-moves 5 --concurrency 1 --seed 1"
        );
        wine.run(&line).exits(4).says(words);
        assert_eq!(
            wine.json(&format!("{line} --each isolate=on"))["terminations"],
            json!({"crash": 1, "max_moves": 1})
        );
    });
}
