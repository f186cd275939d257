//! Finding runs again: `list`, and `resume` with no folder.

use rustix::process::Signal;

use crate::common::{Row, Scratch};

fn rows(scratch: &Scratch, flags: &str) -> Vec<Row> {
    let text = scratch.run(&format!("list --csv {flags}")).exits(0).stdout;
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

#[test]
fn each_run_has_a_row_and_can_be_found_by_its_note() {
    let scratch = Scratch::new();
    scratch.run("list").exits(0).prints("There are no runs");
    assert!(scratch.run("list --csv").exits(0).stdout.starts_with("run,kind,state,"));
    assert!(rows(&scratch, "").is_empty());
    let summary = scratch.json("match --games 20 --nodes 20 --note '=SUM(A1), \"Null\" move'");
    scratch.run("tournament --rounds 1 --nodes 20").exits(0);
    assert_eq!(
        rows(&scratch, "").iter().map(|row| &row["kind"]).collect::<Vec<_>>(),
        ["match", "tournament"]
    );
    let [found] = &rows(&scratch, "--find null")[..] else { panic!("one run has that note") };
    assert_eq!(found["note"], "'=SUM(A1), \"Null\" move");
    assert_eq!([&found["candidate"], &found["base"], &found["limit"]], ["v3", "v2", "20 nodes"]);
    for key in ["games", "wins", "draws", "losses", "elo", "seed"] {
        assert_eq!(found[key].parse().ok(), summary[key].as_f64(), "{key}");
    }
    assert_eq!(format!("runner repeat {}", found["run"]), summary["record"]["repeat"]);
}

#[test]
fn a_playing_run_is_listed_as_playing_and_the_latest_stopped_one_is_resumed() {
    let scratch = Scratch::new();
    scratch.run("resume").exits(2).says("no run under results is waiting");
    let running = scratch.spawn("match --games 1000000 --nodes 20 --concurrency 1 --out results/a");
    scratch.await_games("results/a", 4);
    let state = || {
        let row = rows(&scratch, "").remove(0);
        (row["state"].clone(), row["games"].parse::<u64>().unwrap())
    };
    assert!(matches!(state(), (state, 4..) if state == "playing"));
    scratch.run("resume").exits(2).says("no run under results is waiting");
    running.signal(Signal::KILL);
    running.wait();
    scratch.run("match --games 2 --nodes 20 --out results/b").exits(0);
    let (stopped, games) = state();
    assert_eq!(stopped, "paused");
    scratch
        .run(&format!("resume --games {}", games + 100))
        .exits(0)
        .says("Resuming results/a: match v3 vs v2");
    assert_eq!(state(), ("finished".into(), (games + 100).next_multiple_of(2)));
}

#[test]
fn in_a_repository_runs_are_found_from_any_of_its_folders() {
    let scratch = Scratch::new();
    scratch.shell("mkdir -p .git src/deep").exits(0);
    for folder in [".", "src"] {
        scratch
            .shell(&format!("cd {folder}; \"$0\" match --games 2 --nodes 9 --note 'from {folder}'"))
            .exits(0);
    }
    for folder in [".", "src", "src/deep"] {
        let listed =
            scratch.shell(&format!("cd {folder}; \"$0\" list")).exits(0).prints("from .").prints("from src");
        assert_eq!(listed.stdout.lines().count(), 3);
    }
}
