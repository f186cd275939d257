//! What users stored with a release opens in every later one.
//!
//! The files under `tests/stored` were written by the release that introduced their format. Never remake them.

use std::fs;
use std::path::Path;

use crate::common::Scratch;

const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/format-1");

fn with_copy_of(run: &str) -> Scratch {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("old")).unwrap();
    for file in fs::read_dir(Path::new(STORED).join(run)).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), scratch.path("old").join(file.file_name())).unwrap();
    }
    scratch
}

#[test]
fn a_stored_run_is_analysed_to_its_own_summary() {
    for run in ["match", "tournament", "selfplay"] {
        let scratch = with_copy_of(run);
        let stored = scratch.read_json("old/summary.json");
        // Self-play's CSV alone holds no match.
        for path in ["old", "old/games.csv"].into_iter().take(if run == "selfplay" { 1 } else { 2 }) {
            let analysed = scratch.run(&format!("analyze {path} --json")).json();
            for field in ["games", "terminations", "pentanomial", "fingerprint"] {
                assert_eq!(analysed[field], stored[field], "{field} of {run}, from {path}");
            }
        }
    }
}

#[test]
fn a_stored_run_is_extended_as_if_it_had_never_stopped() {
    for (run, flags) in [
        ("match", format!("--config '{STORED}/match.toml'")),
        ("tournament", "--engine v1 --engine v2 --engine v3 --variant chess960 --max-moves 8".into()),
        ("selfplay", "--engine v3 --max-moves 8".into()),
    ] {
        let scratch = with_copy_of(run);
        let extended = scratch.run("resume old --games 12 --json").says("Resuming after").json();
        let fresh =
            scratch.run(&format!("{run} {flags} --nodes 300 --seed 1 --games 12 --out new --json")).json();
        assert_eq!(extended["games"], 12, "{run}");
        for field in ["fingerprint", "sprt", "ratings", "positions"] {
            assert_eq!(extended[field], fresh[field], "{field} of {run}");
        }
        if run == "selfplay" {
            let [old, new] = ["old/data.vf", "new/data.vf"].map(|data| scratch.bytes(data));
            assert_eq!(old, new);
        }
    }
}

#[test]
fn a_stored_bounded_test_resumes_to_the_same_stop() {
    let scratch = with_copy_of("bounded");
    let stored = scratch.read_json("old/summary.json");
    assert_eq!(scratch.run("analyze old --json").json()["sprt"], stored["sprt"]);
    let resumed = scratch.run("resume old --games 1000 --json").says("Resuming after").json();
    let fresh =
        scratch.json("match --engine v3 --engine random --nodes 300 --seed 1 --sprt 0,20 --stopping bounded");
    assert_eq!((&resumed["sprt"], &resumed["fingerprint"]), (&fresh["sprt"], &fresh["fingerprint"]));
    assert_eq!((&resumed["sprt"]["verdict"], &resumed["games"]), (&"H1".into(), &28.into()));
}

#[test]
fn a_stored_gate_keeps_what_its_first_look_chose() {
    let scratch = with_copy_of("gate");
    let stored = scratch.read_json("old/summary.json")["gate"].clone();
    let resumed = scratch.run("resume old --games 8 --json").exits(3).json();
    assert!(stored["speed_ratio"].is_number() && resumed["gate"]["speed_ratio"] == stored["speed_ratio"]);
    assert_eq!(resumed["gate"]["method"], "equal node limits, as both engines are built in");
    let fresh = scratch.json("match --engine v2 --engine v1 --nodes 5000 --max-moves 30 --seed 1 --games 8");
    assert_eq!(resumed["fingerprint"], fresh["fingerprint"]);
}

#[test]
fn a_stored_test_goes_on_by_its_distinct_pairs_and_skips_what_it_skipped() {
    let scratch = with_copy_of("small-book");
    let stored = scratch.read_json("old/summary.json");
    for line in ["analyze old --json", "resume old --json"] {
        let found = scratch.run(line).json();
        assert_eq!(
            (&found["sprt"]["llr"], &found["games"]),
            (&stored["sprt"]["llr"], &stored["games"]),
            "{line}"
        );
    }
    scratch.run("resume old --games 30").says("skipped 1 bad opening").says("3 openings");
}

#[test]
fn a_stored_run_with_checksums_resumes_unless_it_is_edited() {
    let scratch = with_copy_of("checksums");
    let manifest = scratch.read("old/run.json");
    scratch.write("old/run.json", manifest.replace("300", "5"));
    scratch.run("resume old --games 4").exits(2).says("`engines` has been changed");
    scratch.write("old/run.json", manifest);
    let fresh = scratch.json("match --nodes 300 --max-moves 8 --seed 1 --games 4");
    assert_eq!(scratch.json("resume old --games 4")["fingerprint"], fresh["fingerprint"]);
}

#[test]
fn a_stored_fitted_test_keeps_its_verdict() {
    let scratch = with_copy_of("fitted");
    let stored = scratch.read_json("old/summary.json");
    for again in ["analyze old", "resume old"].map(|line| scratch.json(line)) {
        assert_eq!((&again["sprt"], &again["fingerprint"]), (&stored["sprt"], &stored["fingerprint"]));
    }
}

#[test]
fn a_stored_run_gets_checksums_that_hold_at_the_next_resume() {
    for run in ["match", "bounded", "gate", "tournament", "selfplay", "small-book", "checksums", "tuning"] {
        let scratch = with_copy_of(run);
        let stored = scratch.read_json("old/summary.json");
        let weighs_repeats = scratch.read_json("old/run.json")["weighs_repeats"] == true;
        for _ in 0..2 {
            assert_eq!(
                scratch.run("resume old --json").json()["fingerprint"],
                stored["fingerprint"],
                "{run}"
            );
            assert_eq!(scratch.read_json("old/run.json")["weighs_repeats"], weighs_repeats, "{run}");
        }
        scratch.write("old/run.json", scratch.read("old/run.json").replacen("\"seed\": ", "\"seed\": 9", 1));
        scratch.run("resume old").exits(2).says("`seed` has been changed");
    }
}

#[test]
fn a_run_from_before_a_setting_was_stored_plays_without_it() {
    let (scratch, whole) = (with_copy_of("match"), with_copy_of("match"));
    let mut fields = scratch.read_json("old/run.json");
    for (parent, key) in [
        ("", "event"),
        ("", "pin"),
        ("/engines/0", "declared"),
        ("/rules", "check_pv"),
        ("/rules", "line_check"),
        ("/rules/adjudication/resign", "either_sign"),
    ] {
        fields.pointer_mut(parent).unwrap().as_object_mut().unwrap().remove(key).unwrap();
    }
    scratch.write("old/run.json", fields.to_string());
    let [old, new] = [scratch, whole].map(|scratch| scratch.run("resume old --games 8 --json").json());
    assert_eq!((&old["games"], &old["fingerprint"]), (&8.into(), &new["fingerprint"]));
}

#[test]
fn a_stored_tuning_resumes_to_its_result() {
    for (run, played) in [("tuning", 30), ("closed-tuning", 10)] {
        let scratch = with_copy_of(run);
        let stored = scratch.read_json("old/summary.json");
        // As a kill half way through would have left it.
        let games = scratch.read("old/games.csv");
        scratch.write("old/games.csv", games.split_inclusive('\n').take(played + 1).collect::<String>());
        let resumed = scratch.run("resume old --json").says(&format!("Resuming after {played} games")).json();
        assert_eq!((&resumed["tune"], &resumed["fingerprint"]), (&stored["tune"], &stored["fingerprint"]));
        scratch.json(&format!(
            "match --engine v3 'options={STORED}/{run}/options.txt' --engine v3 --nodes 9 --games 2"
        ));
    }
}

#[test]
fn self_play_goes_on_from_the_stored_positions_of_its_engine() {
    let (scratch, stored) =
        (Scratch::new(), fs::read_to_string(format!("{STORED}/genfens/genfens.epd")).unwrap());
    let fens: Vec<_> = stored.lines().map(|line| line.trim_end_matches(';')).collect();
    scratch
        .write("answer", fens.iter().map(|fen| format!("info string genfens {fen}\n")).collect::<String>());
    scratch.write_engine("dev", "case $1 in genfens*) exec cat answer;; esac");
    scratch.json(
        "selfplay --engine ./dev --genfens --nodes 1 --max-moves 1 --games 1 --pgn --concurrency 1 --out run",
    );
    scratch.write("answer", "");
    scratch.write("run/genfens.epd", &stored);
    scratch.json("resume run --games 5");
    let pgn = scratch.read("run/games.pgn");
    let starts: Vec<_> =
        pgn.lines().filter_map(|line| line.strip_prefix("[FEN \"")?.strip_suffix("\"]")).collect();
    assert_eq!(starts, fens[..5]);
}

/// It was stopped within a batch, and after the first batch that its results chose.
#[test]
fn a_stored_bisection_resumes_to_the_games_that_it_would_have_played() {
    let scratch = with_copy_of("bisect");
    let stored = scratch.read_json("old/summary.json");
    assert_eq!(scratch.run("resume old --json").exits(3).json()["bisect"], stored["bisect"]);
    let resumed = scratch.run("resume old --games 1000 --json").says("Resuming after 86 games").json();
    assert_eq!((&resumed["games"], &resumed["fingerprint"]), (&208.into(), &"f3289d9807a14d79b".into()));
    assert_eq!(resumed["bisect"]["commit"], stored["bisect"]["commits"][5]["commit"]);
}

#[test]
fn a_stored_dispute_keeps_a_bisection_from_naming_its_commit() {
    let scratch = with_copy_of("bisect");
    fs::copy(format!("{STORED}/disputed/disputed.txt"), scratch.path("old/disputed.txt")).unwrap();
    let resumed = scratch.run("resume old --games 1000 --json").exits(3).json();
    assert!(resumed["games"] == 208 && resumed["bisect"]["commit"].is_null());
}

#[test]
fn a_stored_dispute_keeps_a_test_from_its_verdict() {
    let scratch = with_copy_of("disputed");
    let (analysed, resumed) = (scratch.json("analyze old"), scratch.run("resume old --json").exits(3).json());
    assert!(analysed["sprt"]["verdict"] == "inconclusive" && analysed["sprt"] == resumed["sprt"]);
    fs::remove_file(scratch.path("old/disputed.txt")).unwrap();
    assert_eq!(scratch.json("resume old")["sprt"]["verdict"], "H1");
}

fn with_copy_of_shards() -> Scratch {
    let scratch = Scratch::new();
    scratch.shell(&format!("cp -R '{STORED}'/shards/* .")).exits(0);
    scratch
}

/// The folder has counted games and waiting ones, and the part fills its gaps.
#[test]
fn a_stored_part_and_waiting_games_merge_to_the_games_of_a_local_run() {
    let scratch = with_copy_of_shards();
    let local = scratch.json("match --engine v1 --engine v2 --nodes 300 --max-moves 8 --seed 1 --games 24 --openings run/inputs/book.epd");
    assert_eq!(scratch.json("merge run part")["fingerprint"], local["fingerprint"]);
}

/// Its records have gaps, and its part has faults and scaled clocks.
#[test]
fn a_stored_run_of_shards_under_a_clock_goes_on() {
    let scratch = with_copy_of_shards();
    let merged = scratch.json("merge timed-run timed-part");
    assert_eq!(
        (&merged["fingerprint"], &merged["terminations"]["time_forfeit"]),
        (&"f7f4a08ab1601b2b6".into(), &8.into())
    );
    let pairs: Vec<_> = scratch.rows("timed-run").iter().step_by(2).map(|row| row["pair"].clone()).collect();
    assert_eq!(pairs, ["2", "3", "1", "4"]);
}

#[test]
#[ignore = "needs git"]
fn stored_uncommitted_work_is_found_by_its_note_and_repeated_in_another_clone() {
    let project = crate::common::project::Project::plain();
    project.0.write("repo/serve.sh", "#!/bin/sh\nexec runner uci v1\n");
    project.0.write("repo/runner.toml", "build = \"cp serve.sh engine\"\nbin = \"engine\"\n");
    project
        .commit("export GIT_AUTHOR_DATE='1800000000 +0000' GIT_COMMITTER_DATE='1800000000 +0000'", "First");
    project.shell(".", &format!("cp -R '{STORED}/revisions' old"));
    project.0.run("list . --find deeper").exits(0).prints("uncommitted work on 5b251488 (main)");
    let repeat =
        r#"cd repo; PATH=${0%/*}:$PATH XDG_CACHE_HOME=$PWD/../cache "$0" repeat ../old --out ../new"#;
    // The stored run was built with none of Cargo's settings, and a test inherits some.
    let unset = "unset RUSTUP_TOOLCHAIN $(env | grep -o '^CARGO_PROFILE_[A-Z_]*')";
    project.0.shell(&format!("{unset}; {repeat}")).exits(0).says("These are the same games");
}
