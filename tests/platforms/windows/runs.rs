//! Matches, their paths and their folders.

use std::fs;

use rustix::process::Signal;

use super::{Wine, windows_path};
use crate::common::{Scratch, figures, in_repository, scripted};
use crate::platforms::ENDGAMES;

const SCRIPTED: &str =
    "--engine scripted_engine name=a 'args=--seed 1' --engine scripted_engine name=b 'args=--seed 2'";

fn scripted_here() -> String {
    format!("{} {}", scripted("a", "--seed 1"), scripted("b", "--seed 2"))
}

#[test]
#[ignore = "needs Wine and runner.exe"]
fn a_match_over_uci_is_the_same_as_on_linux_and_either_system_reads_the_others_folder() {
    let scratch = Scratch::new();
    let wine = Wine::new(&scratch);
    let rest = "--nodes 200 --games 12 --seed 1 --concurrency 2";
    let engines = |program| {
        format!("--engine {program} name=v3 'args=uci v3' --engine {program} name=v2 'args=uci v2'")
    };
    let here = scratch.json(&format!("match {} {rest} --out linux", engines(crate::common::RUNNER)));
    let there = wine.json(&format!(r"match {} {rest} --out '{{home}}\résultats 1'", engines("runner")));
    assert_eq!(figures(there), figures(here.clone()));
    assert_eq!(
        wine.json(&format!("match --engine v3 --engine v2 {rest}"))["fingerprint"],
        here["fingerprint"]
    );

    let analysed = scratch.json("analyze linux");
    for other in
        [scratch.json(&format!("analyze '{}'", wine.name("résultats 1"))), wine.json(r"analyze '..\linux'")]
    {
        assert_eq!(
            ["elo", "pentanomial"].map(|key| &other[key]),
            ["elo", "pentanomial"].map(|key| &analysed[key])
        );
    }
    let stored = in_repository("results/example");
    assert_eq!(
        wine.json(&format!("analyze '{}'", windows_path(&stored)))["elo"],
        scratch.json(&format!("analyze '{}'", stored.display()))["elo"]
    );
}

#[test]
#[ignore = "needs Wine and runner.exe"]
fn paths_keep_their_backslashes_in_flags_config_files_and_fastchess_lines() {
    let scratch = Scratch::new();
    let wine = Wine::new(&scratch);
    let tables = std::env::var("SYZYGY_PATH").expect("SYZYGY_PATH");
    fs::create_dir_all(wine.path("O'Neill")).unwrap();
    fs::create_dir_all(wine.path("no tables")).unwrap();
    std::os::unix::fs::symlink(fs::canonicalize(&tables).unwrap(), wine.path("tablés")).unwrap();
    scratch.write(&wine.name("fin été.epd"), ENDGAMES);
    let rest = "--engine v3 --engine v1 --nodes 50 --games 8 --seed 1";
    let here =
        scratch.json(&format!("match {rest} --openings '{}' --syzygy '{tables}'", wine.name("fin été.epd")));
    assert!(here["terminations"].to_string().contains("tablebase"), "{here}");
    let there = wine.json(&format!(
        r"match {rest} --openings '{{home}}\fin été.epd' --syzygy '{{home}}\no tables;{{home}}\tablés'"
    ));
    assert_eq!(there["fingerprint"], here["fingerprint"]);

    let home = windows_path(&wine.path(""));
    let config = [
        format!(r"openings = '{home}fin été.epd'"),
        format!(r#"engine = ['"{home}scripted_engine.exe" "args=--log .\new.log"', 'v1']"#),
    ];
    scratch.write(&wine.name("test.toml"), config.join("\r\n"));
    assert_eq!(
        wine.json(r"match --config '.\test.toml' --depth 1 --games 2")["engines"][0],
        "scripted_engine"
    );
    assert!(scratch.read(&wine.name("new.log")).contains("go depth 1"));
    scratch.write(&wine.name("test.toml"), r#"openings = "C:\my.epd""#);
    wine.run("match --config test.toml").exits(2).says("line 1").says("single quotation marks");

    let line = r#"-engine 'cmd={home}\scripted_engine.exe' "args=--log O'Neill\\new.log" -engine cmd=scripted_engine name=b
        -each depth=1 -rounds 2 -tb '{home}\tablés' -openings 'file={home}\fin été.epd' format=epd
        -pgnout 'file={home}\parties jouées.pgn' append=false -use-affinity 0"#;
    for _ in 0..2 {
        wine.run(line).exits(0).prints("Games: 4");
        assert_eq!(scratch.read(&wine.name("parties jouées.pgn")).matches("[Result ").count(), 4);
    }
    assert!(scratch.read(&wine.name("O'Neill/new.log")).contains("go depth 1"));
}

#[test]
#[ignore = "needs Wine and runner.exe"]
fn a_run_that_is_interrupted_and_then_killed_resumes_to_the_same_games() {
    let scratch = Scratch::new();
    let wine = Wine::new(&scratch);
    let (rest, folder) = ("--depth 1 --games 100 --max-moves 20 --seed 1 --concurrency 2", wine.name("run"));
    let whole = scratch.json(&format!("match {} {rest}", scripted_here()));
    let slow = SCRIPTED.replace("--seed 1", "--seed 1 --sleep 5");

    // Wine turns this signal into Ctrl-C.
    let run = wine.spawn(&format!("match {slow} {rest} --out run"));
    scratch.await_games(&folder, 2);
    assert!(wine.engines() >= 2);
    run.signal(Signal::INT);
    run.wait().exits(130).says("runner resume run");
    wine.await_no_engines();

    let (played, run) = (scratch.rows(&folder).len(), wine.spawn("resume run"));
    scratch.await_games(&folder, played + 2);
    wine.run("resume run").exits(2).says("another process is writing");
    run.signal(Signal::KILL);
    assert_eq!(run.wait().code, None);
    wine.await_no_engines();

    scratch.write(&wine.name("run/games.csv"), scratch.read(&wine.name("run/games.csv")) + "99,torn");
    assert_eq!(figures(wine.json("resume run")), figures(whole));
}

#[test]
#[ignore = "needs Wine and runner.exe"]
fn a_run_goes_on_with_its_copy_of_an_engine_that_was_rebuilt() {
    let scratch = Scratch::new();
    let wine = Wine::new(&scratch);
    fs::create_dir(wine.path("dev")).unwrap();
    fs::copy(wine.path("scripted_engine.exe"), wine.path("dev/new.exe")).unwrap();
    let run = wine.spawn(
        "match --engine dev/new 'args=--sleep 5' --engine v1 --depth 1 --games 40 --max-moves 20 --out run",
    );
    scratch.await_games(&wine.name("run"), 2);
    run.signal(Signal::INT);
    run.wait().exits(130);
    fs::remove_file(wine.path("dev/new.exe")).unwrap();
    scratch.write(&wine.name("dev/new.exe"), "MZ half linked");
    assert_eq!(wine.run("resume run --json").exits(0).says("new.exe").json()["games"], 40);
}
