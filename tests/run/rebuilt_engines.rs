//! A run plays the engines with which it began, whatever becomes of their files.

use std::fs;

use crate::common::project::Project;
use crate::common::{Ran, Scratch, eventually, scripted, scripted_engine};

/// Its moves depend on a file beside it, one above it, its folder's net and the file that it is given.
const PRELUDE: &str =
    "here=$(dirname \"$0\"); set -- --seed $(cat \"$here/beside\" \"$here/../above\" net \"$1\")";

fn scratch_with_engine() -> Scratch {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("bin")).unwrap();
    scratch.write_engine("bin/dev", PRELUDE);
    ["bin/beside", "above", "net", "weights"].into_iter().for_each(|file| scratch.write(file, "1"));
    scratch
}

fn line(scratch: &Scratch, rest: &str) -> String {
    let weights = scratch.path("weights");
    format!(
        "match --engine bin/dev file=net 'args={}' --engine v1 --nodes 9 --max-moves 9 --seed 1 {rest}",
        weights.display()
    )
}

#[test]
fn a_run_resumes_from_copies_that_find_the_files_around_them() {
    for changes in [&["bin/dev"][..], &["net"], &["weights"], &["bin/dev", "net", "weights"]] {
        let scratch = scratch_with_engine();
        let whole = scratch.json(&line(&scratch, "--games 6"));
        scratch.json(&line(&scratch, "--games 2 --out run"));
        for file in changes {
            fs::remove_file(scratch.path(file)).unwrap();
            scratch.write(file, "2");
        }
        let ran =
            scratch.run("resume run --games 6 --json").exits(0).says("plays from a copy of the old file");
        assert_eq!(ran.json()["fingerprint"], whole["fingerprint"], "{changes:?}");
        assert_eq!(scratch.read("bin/beside") + &scratch.read(changes[0]), "12");
    }
}

#[test]
fn an_engine_may_be_rebuilt_while_it_plays() {
    let scratch = scratch_with_engine();
    let opponent = scripted("held", "--wait-for go");
    let play = |out: &str| {
        line(&scratch, &format!("--each restart=on --games 8 --out {out}")).replace("--engine v1", &opponent)
    };
    let running = scratch.spawn(&(play("run") + " --json"));
    scratch.await_games("run", 0);
    scratch.write_engine("bin/new", "set -- --seed 5");
    fs::rename(scratch.path("bin/new"), scratch.path("bin/dev")).unwrap();
    scratch.write("go", "");
    let rebuilt = running.wait().exits(0).says("plays from a copy").json();
    scratch.write_engine("bin/dev", PRELUDE);
    assert_eq!(rebuilt["fingerprint"], scratch.json(&play("calm"))["fingerprint"]);
}

#[test]
fn an_option_that_names_a_changed_file_follows_it_to_the_copy() {
    let scratch = Scratch::new();
    scratch.write("net", "old");
    let net = scratch.path("net").display().to_string();
    scratch.json(&format!(
        "match {} 'option.EvalFile={net}' --engine v1 --nodes 1 --games 2 --out run",
        scripted("a", &format!("--log '{}'", scratch.path("a.log").display()))
    ));
    scratch.write("net", "new");
    scratch.write("a.log", "");
    scratch.json("resume run --games 4");
    let log = scratch.read("a.log");
    let sent = log.lines().find_map(|line| line.strip_prefix("setoption name EvalFile value ")).unwrap();
    assert!(sent.contains("/copies/") && sent.ends_with("/net"), "{sent}");
}

#[test]
fn a_file_that_the_engine_would_find_anew_is_still_refused() {
    for (before, file, after) in
        [("set -- --seed $(cat '", "net", "')"), ("cd '", "", "'; set -- --seed $(cat net)")]
    {
        let scratch = Scratch::new();
        scratch.write("net", "1");
        scratch.write_engine("dev", &format!("{before}{}{after}", scratch.path(file).display()));
        scratch.json("match --engine ./dev file=net --engine v1 --nodes 1 --games 2 --out run");
        scratch.write("net", "2");
        scratch.run("resume run --games 4").exits(2).says("net has changed since the run began");
    }
}

#[test]
fn the_builds_of_an_unfinished_run_stay_in_the_cache() {
    let project = Project::plain();
    project.commit("", "first");
    let play = |build: usize, rest: &str| {
        let mut command = project.0.command(&format!("selfplay --candidate HEAD --build 'true {build}' --bin serve.sh --nodes 9 --cache ../builds {rest}"));
        Ran::of(command.current_dir(project.0.path("repo"))).exits(0)
    };
    play(0, "--games 1000000 --max-time 1s --out ../run");
    (1..=17).for_each(|build| drop(play(build, &format!("--games 1 --out ../other-{build}"))));
    assert_eq!(fs::read_dir(project.0.path("builds")).unwrap().count(), 17);
    project.0.run("resume run --max-time 1s").exits(0).says("Resuming after");
}

#[test]
fn an_engine_that_is_rebuilt_as_it_first_starts_is_started_again() {
    let scratch = Scratch::new();
    scratch.write_engine("dev", "[ -e new ] && mv new dev && exec ./dev");
    let line = "match --engine ./dev --engine v1 --nodes 9 --max-moves 9 --seed 1 --games 2 --concurrency 1";
    let calm = scratch.json(line);
    scratch.write_engine("new", "set -- --seed 5");
    let rebuilt = scratch.run(&format!("{line} --json")).exits(0).says("plays from a copy").json();
    assert_eq!(rebuilt["fingerprint"], calm["fingerprint"]);
    assert_ne!(scratch.json(line)["fingerprint"], calm["fingerprint"]);
}

#[test]
fn a_damaged_copy_of_the_right_size_is_made_again() {
    let scratch = scratch_with_engine();
    let run =
        |line: &str| Ran::of(scratch.command(line).env("XDG_CACHE_HOME", scratch.path("cache"))).exits(0);
    let whole = run(&line(&scratch, "--games 4 --json")).json();
    let damage = "for copy in cache/chess-runner/copies/*; do chmod u+w $copy; tr 1a 2b < $copy > junk; cat junk > $copy; done";
    scratch.shell(damage).exits(0);
    run(&line(&scratch, "--games 2 --out run"));
    scratch.write("net", "2");
    let resumed = run("resume run --games 4 --json").says("plays from a copy").json();
    assert_eq!(resumed["fingerprint"], whole["fingerprint"]);
}

#[test]
fn a_link_to_an_engine_resumes_beside_its_target() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("build")).unwrap();
    scratch.write_engine("build/dev", r#"set -- --seed $(cat "$(dirname "$(realpath "$0")")/net")"#);
    scratch.write("build/net", "7");
    std::os::unix::fs::symlink("build/dev", scratch.path("dev")).unwrap();
    let line = "match --engine ./dev --engine v1 --nodes 9 --max-moves 9 --seed 1";
    let whole = scratch.json(&format!("{line} --games 4"));
    scratch.json(&format!("{line} --games 2 --out run"));
    scratch.write_engine("build/dev", "exit 1");
    assert_eq!(scratch.json("resume run --games 4")["fingerprint"], whole["fingerprint"]);
}

#[test]
fn a_file_that_is_replaced_in_mid_run_never_plays() {
    let same_size_and_time = "cp -p net old; echo 2 > net; touch -r old net";
    // The engine reads the file as it starts, and the opponent or the engine itself replaces it.
    for (by_opponent, by_itself) in
        [(Some(same_size_and_time), None), (None, Some("echo 2 > new; mv new net"))]
    {
        let scratch = Scratch::new();
        let line = "match --engine ./dev args=net --engine ./other --each restart=on --nodes 9 --max-moves 9 --seed 1 \
                    --games 12 --concurrency 1";
        let once = |script: Option<&str>| {
            script.map_or(":".into(), |script| {
                format!("[ -s run/games.pgn ] && mkdir done 2> /dev/null && {{ {script}; }}")
            })
        };
        scratch.write_engine("dev", &format!("{}; sleep 0.02; set -- --seed $(cat \"$1\")", once(by_itself)));
        scratch.write_engine("other", &once(by_opponent));
        scratch.write("net", "1\n");
        let calm = scratch.json(line);
        let replaced =
            scratch.run(&format!("{line} --out run --json")).exits(0).says("plays from a copy").json();
        assert_eq!((&replaced["fingerprint"], scratch.read("net")), (&calm["fingerprint"], "2\n".into()));
    }
}

#[test]
fn a_file_that_a_running_engine_reads_again_is_the_old_one() {
    let scratch = Scratch::new();
    let filter = "while read -r line; do [ \"$line\" = ucinewgame ] && echo \"setoption name P1 value $(cat \"$1\")\"; echo \"$line\"; done";
    scratch.write_script("dev", &format!("{filter} | '{}' --parameters 1", scripted_engine().display()));
    let line = |flags| {
        format!(
            "match --engine ./dev args=net {} --nodes 9 --max-moves 9 --seed 1 --games 6 --concurrency 1",
            scripted("other", flags)
        )
    };
    scratch.write("net", "1");
    let calm = scratch.json(&line(""));
    let running = scratch.spawn(&(line("--wait-for go --log heard") + " --json"));
    eventually("a search", || {
        fs::read_to_string(scratch.path("heard")).is_ok_and(|log| log.contains("go nodes"))
    });
    ["net", "go"].iter().for_each(|file| scratch.write(file, "2"));
    assert_eq!(running.wait().exits(0).says("plays from a copy").json()["fingerprint"], calm["fingerprint"]);
}

#[test]
fn an_old_build_does_not_play_on_with_a_new_file_that_nobody_named() {
    let scratch = scratch_with_engine();
    let line = line(&scratch, "--each restart=on --games 8 --out run");
    let running = scratch.spawn(&line.replace("--engine v1", &scripted("held", "--wait-for go")));
    scratch.await_games("run", 0);
    scratch.write_engine("bin/new", "");
    scratch.shell("mv bin/new bin/dev; printf 2 > bin/beside; touch go").exits(0);
    running.wait().exits(4).says("dev does not search as it did");
}
