//! Under a node limit, shards play the games of a local run.

use super::{assert_same_result, assert_unchanged, files, merge, play_to_the_end, shard, wave};
use crate::common::project::Project;
use crate::common::{RUNNER, Ran, Scratch, side_by_side};

/// The candidate serves v3, and the base v2. Its build "compiles" with `$COMPILER`, for a machine of its `$KIND`.
pub(super) fn project() -> Project {
    let project = Project::plain();
    let engine = format!(
        "[ \"$KIND\" = \"BUILT_FOR\" ] || kill -ILL $$\n[ \"$1\" = bench ] && exec echo 1000 nodes\nexec '{RUNNER}' uci VERSION"
    );
    project.0.write_script("repo/engine.in", &engine);
    project.0.write_script(
        "repo/compile",
        "sed \"s/VERSION/$1/; s/BUILT_FOR/$KIND/\" engine.in > engine; chmod +x engine",
    );
    project.0.write("repo/runner.toml", "build = '${COMPILER:-./compile} $(cat version)'\nbin = 'engine'\n");
    project.commit("echo v2 > version", "first");
    project.shell("repo", "echo v3 > version");
    project
}

/// Plays the run here, prepares it as `run`, and deletes all that it was made from. Returns the local run.
pub(super) fn prepare_and_delete(Project(scratch): &Project, line: &str) -> Ran {
    let in_repository = |flags: &str| {
        let mut command = scratch.command(&format!("{line} --seed 1 --json {flags}"));
        Ran::of(command.current_dir(scratch.path("repo")).env("XDG_CACHE_HOME", scratch.path("cache")))
    };
    let local = in_repository("--out ../local");
    assert_eq!(in_repository("--prepare --out ../first").exits(3).json()["status"], "awaiting_shards");
    // As an artifact travels.
    scratch.shell("mv first run && rm -rf repo cache && find run -type f -exec chmod 644 {} +").exits(0);
    local
}

#[test]
#[ignore = "needs git"]
fn each_kind_of_run_gives_the_local_games_though_shards_are_killed_lost_and_merged_twice() {
    let lines = [
        "gate --base HEAD --sprt -20,0 --openings book.epd",
        "match --base HEAD --games 90",
        "tournament --base HEAD --engine v1 --games 90",
        "selfplay --candidate . --positions 2500",
    ];
    side_by_side(&lines, |_, line| {
        let (project, line) = (project(), format!("{line} --nodes 150 --max-moves 40"));
        let scratch = &project.0;
        scratch
            .shell(&format!(
                "gunzip < '{}' | head -400 > repo/book.epd",
                crate::common::in_repository("openings/default.epd.gz").display()
            ))
            .exits(0);
        let local = prepare_and_delete(&project, &line);
        let before = files(scratch, "run");
        wave(scratch, "a", 4);
        assert_unchanged(scratch, &before);

        let whole = scratch.bytes("a-2/games.part");
        scratch.write("a-2/games.part", &whole[..whole.len() / 2]);
        let first = merge(scratch, "a-1 a-2 a-3 a-1").exits(3).json();
        assert_eq!((&first["next_wave"]["number"], &first["next_wave"]["shards"]), (&2.into(), &4.into()));
        let merged = files(scratch, "run");
        assert!(merged.contains_key("run/waiting.part") && !merged.contains_key("run/gate.md"));
        // Into another second, so that a new time would show.
        std::thread::sleep(std::time::Duration::from_secs(1));
        merge(scratch, "a-3 a-2").exits(3);
        assert_unchanged(scratch, &merged);

        let last = play_to_the_end(scratch, 3);
        assert_eq!(last.code, local.code, "{line}");
        assert_same_result(&last.json(), &local.json());
        assert_eq!(scratch.run("analyze run --json").json()["fingerprint"], local.json()["fingerprint"]);
        let names = |folder| {
            files(scratch, folder).into_keys().map(|path| path.split_once('/').unwrap().1.to_owned())
        };
        assert!(names("local").all(|name| names("run").any(|other| other == name)));
        assert!(names("run").all(|name| name != "waiting.part"));
        if line.starts_with("selfplay") {
            assert_eq!(scratch.bytes("run/data.vf"), scratch.bytes("local/data.vf"));
        }
    });
}

#[test]
#[ignore = "needs git"]
fn one_machine_can_resume_a_prepared_run_without_its_repository() {
    let project = project();
    let (scratch, local) =
        (&project.0, prepare_and_delete(&project, "match --base HEAD --games 20 --nodes 50"));
    Ran::of(&mut shard(scratch, "1/2", "part")).exits(0);
    merge(scratch, "part").exits(3);
    let manifest = scratch.read("run/run.json");
    let mut resume = scratch.command("resume run --json");
    let resumed = Ran::of(resume.env("KIND", "other").env("XDG_CACHE_HOME", scratch.path("empty")));
    assert_same_result(&resumed.exits(0).says("Building the base").json(), &local.json());
    assert_eq!(scratch.read("run/run.json"), manifest);
}

#[test]
fn the_pairs_beyond_a_gap_are_not_played_again() {
    let (scratch, line) = (Scratch::new(), "match --games 400 --nodes 20 --max-moves 20 --seed 1");
    scratch.run(&format!("{line} --prepare --out run")).exits(3).prints("wave 1");
    wave(&scratch, "a", 2);
    let first = merge(&scratch, "a-1").exits(3).json();
    assert_eq!(first["games"], 10, "the jobs that every shard plays");
    std::fs::remove_dir_all(scratch.path("a-1")).unwrap();
    assert_same_result(&merge(&scratch, &wave(&scratch, "b", 1)).exits(0).json(), &scratch.json(line));
    assert_eq!(scratch.read_json("run/shards.json")[1]["jobs"], 98);
    Ran::of(&mut shard(&scratch, "1/1", "late")).exits(0).says("no games left");
}

#[test]
fn a_gate_that_needs_no_wave_concludes_as_it_is_prepared() {
    let scratch = Scratch::new();
    scratch.write_script("engine", &format!("exec {RUNNER:?} uci v2"));
    let flags = "--nodes 60 --max-slowdown 90 --prepare --json";
    let same =
        scratch.run(&format!("gate --engine ./engine --engine ./engine {flags} --out same")).exits(0).json();
    assert_eq!(same["gate"]["reason"], "identical");
    assert!(!scratch.run("list .").exits(0).prints("same").stdout.contains("paused"));
    assert!(
        scratch.read("same/gate.md").contains("passed")
            && !scratch.read("same/gate.md").contains("--prepare")
    );
    let engines =
        [("new", "--fault crash"), ("old", "")].map(|(name, flags)| crate::common::scripted(name, flags));
    let broken =
        scratch.run(&format!("gate {} --prepare --json --out broken", engines.join(" "))).exits(1).json();
    assert_eq!(broken["gate"]["reason"], "fault");
}

#[test]
fn what_shards_cannot_play_is_refused_with_the_reason() {
    let scratch = Scratch::new();
    for (line, words) in [
        ("tune --prepare", "each step needs the results"),
        ("match --prepare --cluster nats://127.0.0.1:1", "either --prepare or --cluster"),
        ("match --prepare --sprt fit --max-time 5m", "needs --games"),
        ("shard . 0/2", "M from 1 to N"),
        ("shard . 3/2", "M from 1 to N"),
        ("shard . 1/2", "holds no run.json"),
    ] {
        scratch.run(line).exits(2).says(words);
    }
    scratch.run("match --games 2 --out plain").exits(0);
    for line in ["shard plain 1/2", "merge plain"] {
        scratch.run(line).exits(2).says("with --prepare");
    }
}

#[test]
fn a_prepared_tournament_does_not_warn_that_its_engines_never_met() {
    let prepared = Scratch::new().run("tournament --rounds 2 --nodes 20 --prepare --out run").exits(3);
    assert!(!prepared.stderr.contains("never met"), "{}", prepared.stderr);
}
