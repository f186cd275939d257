//! Engines as shared libraries, sound and faulty, in process and in a child.

use std::fs;
use std::process::Command;

use rustix::process::Signal;
use serde_json::Value;

use crate::common::project::Project;
use crate::common::{RUNNER, Ran, Scratch, examples, in_repository, side_by_side};

fn example(name: &str) -> String {
    format!("'lib={}'", examples().join(format!("lib{name}_library.so")).display())
}

fn faulty(fault: &str, words: &str) -> String {
    let engine = format!("{} name=dev option.Fault={fault} option.Game=5 {words}", example("faulty"));
    format!(
        "match --engine {engine} --engine random --games 8 --seed 1 --concurrency 1 --stall-timeout 1 --out run"
    )
}

fn compile(scratch: &Scratch, compiler: &str, flags: &str) {
    Ran::of(Command::new(compiler).args(shlex::split(flags).unwrap()).current_dir(scratch.path(""))).exits(0);
}

/// Without the times.
fn pgn_words(scratch: &Scratch, folder: &str) -> Vec<String> {
    let pgn = scratch.read(&format!("{folder}/games.pgn"));
    let words = pgn.lines().filter(|line| !line.starts_with('[')).flat_map(str::split_whitespace);
    words.filter(|word| !word.trim_end_matches([',', '}']).ends_with('s')).map(String::from).collect()
}

#[test]
fn a_library_plays_the_same_in_process_in_a_child_and_over_uci() {
    let (scratch, library) = (Scratch::new(), example("starter"));
    let served = format!("'cmd={RUNNER}' 'args=uci --{}", &library[1..]);
    for (name, flags) in [("hard", "--nodes 300 --variant dfrc --check-pv"), ("soft", "--soft-nodes 200")] {
        let ways = [library.clone(), format!("{library} isolate=on"), served.clone()].into_iter().zip(1..);
        let games: Vec<_> = ways
            .map(|(words, way)| {
                let engines =
                    format!("--engine {words} name=a option.nullmove=FALSE --engine {words} name=b");
                scratch.json(&format!(
                    "match {engines} {flags} --games 4 --seed 1 --pgn-fields nodes,pv --out {name}{way}"
                ));
                pgn_words(&scratch, &format!("{name}{way}"))
            })
            .collect();
        assert!(games[0].len() > 500 && games[0] == games[1] && games[0] == games[2], "{flags}");
    }
}

#[test]
fn a_library_plays_in_every_command() {
    let (scratch, library) = (Scratch::new(), example("starter"));
    assert!(
        scratch.json(&format!("selfplay --engine {library} --nodes 50 --games 2"))["positions"].as_u64()
            > Some(0)
    );
    assert_eq!(
        scratch.json(&format!("tournament --engine {library} --engine v1 --engine v2 --nodes 50 --rounds 1"))
            ["games"],
        6
    );
    scratch
        .run(&format!("-engine {library} -engine builtin=v1 -each nodes=50 -rounds 1"))
        .exits(0)
        .prints("Finished match");
    scratch.run(&format!("bench '--{}", &library[1..])).exits(0).prints(" nodes ");
    scratch
        .run(&format!("match --engine {library} option.Hash=0 --engine v1"))
        .exits(2)
        .says("from 1 to 4096");
}

#[test]
fn a_library_with_globals_plays_the_same_at_any_concurrency() {
    let (scratch, library) = (Scratch::new(), example("faulty"));
    let play = |rest: &str| {
        scratch.json(&format!("match --engine {library} --engine {library} --games 200 --seed 1 {rest}"))["fingerprint"].clone()
    };
    assert_eq!(play("--concurrency 4"), play("--concurrency 1 --each isolate=on"));
}

#[test]
fn a_fault_that_can_be_survived_costs_one_game() {
    let everywhere = [
        ("panic", "crash"),
        ("error", "crash"),
        ("hang", "stall"),
        ("illegal", "illegal_move"),
        ("resign", "resignation"),
    ];
    let in_a_child = ["segfault", "overflow", "abort", "exit"].map(|fault| (fault, "crash", "on"));
    let cases =
        everywhere.into_iter().flat_map(|(fault, ending)| ["on", "off"].map(|way| (fault, ending, way)));
    side_by_side(&cases.chain(in_a_child).collect::<Vec<_>>(), |scratch, (fault, ending, isolate)| {
        let summary = scratch.json(&faulty(fault, &format!("isolate={isolate}")));
        assert_eq!(
            (&summary["games"], &summary["terminations"][ending]),
            (&8.into(), &1.into()),
            "{fault}, {isolate}"
        );
        assert_eq!(scratch.rows("run")[4]["termination"], ending);
    });
}

#[test]
fn a_crash_in_process_names_the_engine_and_the_position_and_loses_no_game() {
    let sound = Scratch::new().json(&faulty("none", ""));
    let cases = [
        ("segfault", "was killed by SIGSEGV"),
        ("overflow", "was killed by SIGSEGV"),
        ("abort", "was killed by SIGABRT"),
        ("exit", "called exit"),
        ("thread_segfault", "was killed by SIGSEGV"),
        ("thread_exit", "called exit"),
    ];
    side_by_side(&cases, |scratch, (fault, how)| {
        scratch.write("trigger", "");
        let ran =
            scratch.run(&faulty(fault, "option.Trigger=trigger writes=trigger")).exits(4).says("--isolate");
        let place = ran.stderr.split(&format!(" dev {how} in ")).nth(1).expect(&ran.stderr);
        assert_eq!(
            place.split(" moves ").nth(1).unwrap().split(')').next().unwrap().split(' ').count(),
            2 + usize::from(place.split(" fen ").nth(1).unwrap().contains(" b ")),
            "{place}"
        );
        assert_eq!(scratch.rows("run").len(), 4);
        fs::remove_file(scratch.path("trigger")).unwrap();
        assert_eq!(scratch.json("resume run --isolate")["fingerprint"], sound["fingerprint"]);
    });
}

#[test]
fn a_child_tells_what_the_library_said_and_ignores_what_it_prints() {
    let scratch = Scratch::new();
    for isolate in ["isolate=on", "isolate=off"] {
        scratch.run(&faulty("refuse_option", isolate)).exits(2).says("refused as asked");
        Scratch::new().run(&faulty("error", isolate)).exits(0).says("forfeits by crash: failed as asked");
    }
    let [printing, silent] = ["print", "none"].map(|fault| Scratch::new().json(&faulty(fault, "isolate=on")));
    assert_eq!(printing["fingerprint"], silent["fingerprint"]);
}

#[test]
fn a_child_gets_both_node_limits() {
    let library = example("starter");
    let [inside, apart] = ["off", "on"].map(|way| {
        let engines = format!("--engine {library} --engine {library} --each isolate={way}");
        Scratch::new().json(&format!("match {engines} --soft-nodes 100 --nodes 300 --games 4 --seed 1"))
    });
    assert_eq!(inside["fingerprint"], apart["fingerprint"]);
}

#[test]
fn a_library_that_hangs_as_it_starts_is_given_up() {
    let line = faulty("hang_at_start", "") + " --startup-timeout 0.2";
    Scratch::new().run(&line).exits(4).says("dev did not start: no answer within 0.2 s");
}

#[test]
fn a_restart_that_would_not_clear_the_globals_takes_a_child() {
    assert_eq!(Scratch::new().json(&faulty("segfault", "restart=on"))["games"], 8);
    Scratch::new().run(&faulty("none", "restart=on isolate=off")).exits(2).says("cannot be unloaded");
}

#[test]
fn the_gate_keeps_a_library_in_a_child() {
    let (scratch, library) = (Scratch::new(), example("faulty"));
    let line = format!(
        "gate --engine {library} option.Fault=segfault option.Game=1 --engine {library} --nodes 9 --json"
    );
    assert_eq!(scratch.run(&line).exits(1).json()["gate"]["reason"], "fault");
}

#[test]
fn what_is_no_engine_is_refused() {
    let scratch = Scratch::new();
    for (name, function) in [("other", "something_else"), ("newer", "chess_runner_engine")] {
        scratch.write(
            "lib.rs",
            format!("#[unsafe(no_mangle)] pub extern \"C\" fn {function}() -> &'static u32 {{ &2 }}"),
        );
        compile(&scratch, "rustc", &format!("--crate-type cdylib -C strip=debuginfo lib.rs -o {name}.so"));
    }
    scratch.write("text.so", "hello");
    scratch.write("cut.so", &scratch.bytes("newer.so")[..20_000]);
    for (file, cause) in [
        ("other.so", "it has no function chess_runner_engine"),
        ("newer.so", "it has version 2 of the interface, and this runner version 1"),
        ("text.so", "it is not a shared library"),
        ("cut.so", "it is cut short or damaged"),
        ("missing.so", "No such file"),
    ] {
        for line in ["match --engine v1 --engine", "gate --engine v1 --engine", "check"] {
            scratch.run(&format!("{line} lib={file}")).exits(2).says(&format!("{file}: {cause}"));
        }
    }
}

#[test]
fn two_builds_with_one_name_are_two_engines_and_outlast_a_rebuild() {
    let scratch = Scratch::new();
    let copy = |name: &str, to: &str| {
        fs::create_dir_all(scratch.path(to)).unwrap();
        fs::copy(examples().join(format!("lib{name}_library.so")), scratch.path(to).join("libengine.so"))
            .unwrap();
    };
    copy("starter", "new");
    copy("faulty", "old");
    let line = "match --engine new/libengine.so --engine old/libengine.so --nodes 200 --seed 1";
    let whole = scratch.json(&format!("{line} --games 8"));
    assert!(whole["wins"].as_u64() >= Some(6), "{whole}");
    scratch.json(&format!("{line} --games 2 --out run"));
    copy("faulty", "new");
    for (rest, games) in [("", 4), ("--isolate", 8)] {
        scratch.run(&format!("resume run --games {games} {rest}")).exits(0).says("plays from a copy");
    }
    assert_eq!(scratch.read_json("run/summary.json")["fingerprint"], whole["fingerprint"]);
}

#[test]
fn revisions_of_a_library_are_built_and_loaded() {
    let project = Project::plain();
    for (name, message) in [("faulty", "first"), ("starter", "Bench: 1")] {
        let build = format!("cp {}/lib{name}_library.so libengine.so", examples().display());
        project.commit(
            &format!("printf 'build = \"{build}\"\\nbin = \"libengine.so\"\\n' > runner.toml"),
            message,
        );
    }
    project.play("match --base HEAD^").exits(4).says("the candidate's bench counts");
    project.play("match --base HEAD^ --no-bench-check --out ../run").exits(0);
    let engines = project.0.read_json("run/run.json")["engines"].clone();
    let hash = |engine: &Value| {
        engine["source"]["library"]["program"]["binary"]["sha256"].as_str().unwrap().to_owned()
    };
    assert_ne!(hash(&engines[0]), hash(&engines[1]));
    // Only there is its folder its own tree.
    assert_eq!(engines[1]["source"]["library"]["isolated"], true);
}

#[test]
fn a_library_in_process_cannot_choose_the_exit_code() {
    let scratch = Scratch::new();
    scratch.run(&(faulty("exit_at_once", "") + " --sprt 0,5")).exits(4).says("--isolate");
    scratch.run("resume run").exits(4).says("--isolate");
    scratch.run("resume run --isolate").exits(3);
}

#[test]
fn a_run_with_a_library_in_process_obeys_signals() {
    for (signal, code) in [(Signal::TERM, Some(130)), (Signal::KILL, None)] {
        let scratch = Scratch::new();
        let running = scratch.spawn(&faulty("none", "").replace("--games 8", "--games 100000000"));
        scratch.await_games("run", 2);
        running.signal(signal);
        // This waits for every process that has its output.
        assert_eq!(running.wait().code, code);
        scratch.run("resume run --max-time 0.3").exits(0).says("Resuming after");
    }
}

#[test]
fn a_library_in_process_finds_no_token() {
    let scratch = Scratch::new();
    let mut command = scratch.command(&faulty("print_environment", ""));
    let ran = Ran::of(command.envs([
        ("NATS_TOKEN", "s3cret"),
        ("CHESS_RUNNER_TOKEN", "s3cret"),
        ("OTHER", "plain"),
    ]));
    assert!(!ran.exits(0).says("plain").stderr.contains("s3cret"));
}

#[test]
fn the_built_in_search_needs_nothing_private() {
    let nodes = |command: &mut Command| {
        Ran::of(command.arg("bench")).exits(0).stdout.split(' ').next().unwrap().to_owned()
    };
    assert_eq!(nodes(&mut Command::new(examples().join("public_search"))), nodes(&mut Command::new(RUNNER)));
}

#[test]
#[ignore = "needs a C compiler"]
fn the_c_engine_plays_at_concurrency_four_what_it_plays_at_one() {
    let scratch = Scratch::new();
    let [include, source] =
        ["include", "examples/tiny.c"].map(|path| in_repository(path).display().to_string());
    compile(
        &scratch,
        "cc",
        &format!("-std=c99 -Wall -Wextra -Werror -O2 -shared -fPIC -I '{include}' '{source}' -o libtiny.so"),
    );
    let line = "match --engine lib=libtiny.so option.Seed=7 --engine lib=libtiny.so --games 400 --seed 1";
    let [alone, together, apart] =
        ["1", "4", "2 --each isolate=on"].map(|rest| scratch.json(&format!("{line} --concurrency {rest}")));
    assert!(alone["fingerprint"] == together["fingerprint"] && alone["fingerprint"] == apart["fingerprint"]);
    assert_eq!((&alone["duplicate_pairs"], &alone["warnings"]), (&0.into(), &Value::Array(Vec::new())));
}

#[test]
#[ignore = "needs a C compiler"]
fn a_library_that_would_share_state_plays_in_a_child_unless_told_otherwise() {
    let scratch = Scratch::new();
    let [include, source] =
        ["include", "examples/tiny.c"].map(|path| in_repository(path).display().to_string());
    scratch.write("dice.c", "#include <stdlib.h>\nint dice(void) { return rand(); }\n");
    for (flags, warning) in [("dice.c", "calls `rand`"), ("-Wl,-rpath,deps", "loads libraries of its own")] {
        compile(&scratch, "cc", &format!("-shared -fPIC -I '{include}' '{source}' {flags} -o libtiny.so"));
        let line = "match --engine random --games 2 --engine libtiny.so";
        scratch.run(&format!("{line} isolate=off")).exits(0).says(warning);
        assert!(!scratch.run(line).exits(0).stderr.contains(warning));
    }
}

#[test]
#[ignore = "needs a C++ compiler"]
fn two_cpp_builds_do_not_share_their_inline_variables() {
    let scratch = Scratch::new();
    scratch.write(
        "engine.cpp",
        r#"#include "chess_runner.h"
        inline const char *complaint = BUILD;
        static const char *play(void *, const ChessRunnerTurn *, ChessRunnerReply *) { return complaint; }
        const ChessRunnerEngine *chess_runner_engine() {
            static ChessRunnerEngine engine = {CHESS_RUNNER_ABI};
            engine.play = play;
            return &engine;
        }"#,
    );
    for build in ["first", "second"] {
        let include = in_repository("include").display().to_string();
        compile(
            &scratch,
            "g++",
            &format!(
                "-std=c++17 -shared -fPIC -I '{include}' '-DBUILD=\"the {build} build\"' engine.cpp -o {build}.so"
            ),
        );
    }
    scratch
        .run("match --engine first.so --engine second.so --games 2")
        .says("the first build")
        .says("the second build");
}
