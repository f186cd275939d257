//! What goes with a submission, and what is refused.

use std::fs;

use super::{ENDLESS, SHORT};
use crate::common::project::{Project, networks};
use crate::common::service::Service;
use crate::common::{Ran, START, scripted_engine};

#[test]
fn engines_and_their_files_are_sent_once_and_later_edits_change_nothing() {
    let service = Service::start("--concurrency 1");
    let scratch = &service.scratch;
    scratch.shell("mkdir -p my\\ work/bin elsewhere").exits(0);
    scratch.write_engine(
        "my work/bin/dev",
        r#"grep -q sound weights.bin && grep -q sound "$1" && [ -z "$CHESS_RUNNER_TOKEN" ] || exit 9; shift"#,
    );
    ["my work/bin/weights.bin", "elsewhere/table"].iter().for_each(|file| scratch.write(file, "sound"));
    scratch.write("elsewhere/book.epd", START);
    scratch.write("my work/test.toml", "games = 2\nnodes = 9\nopenings = '../elsewhere/book.epd'");
    let table = scratch.path("elsewhere/table");
    let line = format!(
        "match --config test.toml --seed 1 --engine ./dev dir=bin option.EvalFile=weights.bin 'args={}' --engine v1 --draw movenumber=9 movecount=2 score=0",
        table.display()
    );
    let there =
        |line: &str| Ran::of(service.command(line).current_dir(scratch.path("my work"))).exits(0).json();
    let (alone, first) =
        (there(&format!("{line} --json")), service.submit(&format!("--priority 1 {ENDLESS}")));
    let ids = [(); 2].map(|()| there(&format!("submit --json {line}"))["id"].as_u64().unwrap());
    assert_eq!(fs::read_dir(scratch.path("lab/files")).unwrap().count(), 3);
    scratch.shell("rm -r my\\ work elsewhere").exits(0);
    service.run(&format!("queue stop {first}")).exits(0);
    assert_eq!(service.await_state(ids[1], "finished")["summary"]["fingerprint"], alone["fingerprint"]);

    scratch.shell("rm -f lab/files/*").exits(0);
    assert_eq!(service.ask("POST", "/api/v1/runs/2/again", "").status, 200);
    assert_eq!(service.await_state(4, "finished")["summary"]["fingerprint"], alone["fingerprint"]);
}

#[test]
fn an_engine_that_misses_a_file_on_the_service_is_refused() {
    let service = Service::start("--concurrency 1");
    service.scratch.write_engine("dev", "set -- --seed $(cat net || echo 0)");
    service.scratch.write("net", "7");
    let line = "match --engine v1 --nodes 9 --games 2 --seed 1 --engine ./dev";
    service.run(&format!("submit {line}")).exits(2).says("dev does not search as it did").says("file=");
    let id = service.submit(&format!("{line} file=net"));
    let alone = service.scratch.json(line);
    assert_eq!(service.await_state(id, "finished")["summary"]["fingerprint"], alone["fingerprint"]);
}

#[test]
fn revisions_outlast_their_checkout_and_a_failed_build_keeps_its_log() {
    let (project, service) = (Project::plain(), Service::start("--concurrency 1"));
    project.commit("printf 'build = \"sh build.sh\"\\nbin = \"engine\"\\n' > runner.toml; echo 'cp serve.sh engine' > build.sh", "first");
    let here = |line: &str| Ran::of(service.command(line).current_dir(project.0.path("repo")));
    let first = service.submit(&format!("--priority 1 {ENDLESS}"));
    project.commit("echo 'echo \"<b>no compiler</b> $CHESS_RUNNER_TOKEN\"; exit 1' > build.sh", "broken");
    here("submit match --base HEAD^ --games 2").exits(0).prints("Run 2: http://");
    project.shell("repo", "echo 'sed s/v1/v2/ serve.sh > engine; chmod +x engine' > build.sh");
    let gate = "gate --base HEAD^ --nodes 50 --games 6";
    let alone = here(&format!("{gate} --json --out ../alone --cache ../cache")).exits(3).json();
    here(&format!("submit {gate}")).exits(0);
    here("submit match --base nowhere").exits(2).says("there is no revision `nowhere`");
    fs::remove_dir_all(project.0.path("repo")).unwrap();
    service.run(&format!("queue stop {first}")).exits(0);

    assert!(service.await_state(2, "failed")["log"].as_str().unwrap().contains("did not build"));
    assert!(service.page("/runs/2").contains("&lt;b&gt;no compiler"));
    assert_eq!(service.page("/runs/2/files/build-candidate.log"), "<b>no compiler</b> \n");
    assert_eq!(service.await_state(3, "finished")["summary"]["fingerprint"], alone["fingerprint"]);
    assert!(service.page("/").contains("repo gate uncommitted work on "));
}

#[test]
fn a_bad_submission_is_refused_in_the_words_of_its_command() {
    let service = Service::start("");
    service.scratch.write("bad.epd", "nonsense");
    service.scratch.write_engine("engine", "");
    for line in [
        "match --gmes 4",
        "match --engine v1",
        "match --engine v1 option.Hsh=1 --engine v2",
        "match --engine ./engine option.Nothing=1 --engine v2",
        "match --engine ./missing --engine v2",
        "match --sprt 5,0",
        "match --openings bad.epd",
        "match --openings missing.epd",
        "gate --engine v1",
        "tune --only Nothing",
    ] {
        let (alone, submitted) = (service.scratch.run(line), service.run(&format!("submit {line}")));
        assert!(alone.code > Some(0) && alone.code == submitted.code, "{line}");
        assert_eq!(alone.stderr, submitted.stderr);
    }
    service.run("submit analyze x").exits(2).says("give a command that plays");
    for flag in ["--out x", "--log x", "--cache x", "--each stderr=x", "--each option.LogFile=../x"] {
        service.run(&format!("submit {SHORT} {flag}")).exits(2).says("leave it out");
    }
    assert_eq!(fs::read_dir(service.scratch.path("lab/runs")).unwrap().count(), 0);
    service.scratch.run("serve --dir lab --listen 127.0.0.1:0").exits(2).says("another service is using");
}

#[test]
fn a_flag_outranks_a_preset_and_a_preset_the_submitters_config_file() {
    let service = Service::start("");
    service.scratch.write("lab/runner.toml", "[presets.own]\ngames = 4\nnodes = 40\n[presets.bad]\ngmes = 1");
    service.scratch.write("test.toml", "games = 6\neach = 'nodes=60'\nseed = 6");
    let run =
        service.run("submit --wait --json --preset own match --config test.toml --games 2").exits(0).json();
    let alone = service.scratch.json("match --games 2 --nodes 40 --seed 6");
    assert_eq!(run["summary"]["fingerprint"], alone["fingerprint"]);
    service.run("submit --preset bad match").exits(2).says("runner.toml, line 5: gmes: unknown key");
}

#[test]
#[ignore = "needs git"]
fn a_chain_takes_the_repositorys_settings_and_presets_from_both_sides() {
    let (project, service) = (Project::plain(), Service::start(""));
    service.scratch.write("lab/runner.toml", "[presets.theirs]\ndepth = 2\n[presets.own]\nnodes = 1");
    let file = "base = 'main'\nbuild = 'true'\nbin = 'serve.sh'\nsprt = [0, 200]\nseed = 1\ntc = '9+0'\n\
                cache = '../builds'\n[presets.own]\nnodes = 50\nopenings = 'book.epd'";
    project.0.write("repo/runner.toml", file);
    project.commit("sed -i s/v1$/random/ serve.sh", "weak");
    project.shell("repo", "sed -i s/random$/v2/ serve.sh; mkdir src");
    project.0.run("book generate --count 60 --seed 1 --out repo/book.epd").exits(0);
    let in_src = |mut command: std::process::Command| {
        Ran::of(command.current_dir(project.0.path("repo/src"))).exits(0).json()
    };
    in_src(service.command("submit --wait --json match --preset theirs,own"));
    for (id, flags) in [(1, "--depth 2"), (2, "--preset own")] {
        let alone = in_src(project.0.command(&format!("match --json {flags}")));
        assert_eq!(service.json(&format!("runs/{id}"))["summary"]["fingerprint"], alone["fingerprint"]);
    }
}

#[test]
fn a_command_is_judged_with_its_preset_its_config_file_and_the_services_cluster() {
    let service = Service::start("");
    service.scratch.write("lab/runner.toml", "[presets.pair]\nengine = ['v2', 'v1']");
    service.scratch.write("each.toml", "games = 2\neach = 'v3 nodes=9'");
    service.run("submit --preset pair gate --nodes 9 --games 2").exits(0);
    service.run("submit match --st 0.000001 --games 2").exits(0);
    let line = "match --config each.toml --seed 1 --each v1 --engine name=a --engine name=b";
    let alone =
        service.scratch.json("match --seed 1 --games 2 --nodes 9 --engine v1 name=a --engine v1 name=b");
    let run = service.run(&format!("submit --wait --json {line}")).exits(0).json();
    assert_eq!(run["summary"]["fingerprint"], alone["fingerprint"]);

    // Queuing needs no server, so a port that never answers will do.
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let (project, service) =
        (Project::plain(), Service::start(&format!("--cluster nats://{}", silent.local_addr().unwrap())));
    project.commit("printf 'build = \"cp serve.sh engine\"\\nbin = \"engine\"\\n' > runner.toml", "first");
    let mut submit = service.command("submit match --base HEAD --build-on-workers");
    Ran::of(submit.current_dir(project.0.path("repo"))).exits(0).prints("Run 1: ");
}

#[test]
fn each_run_gets_its_own_copy_of_a_file_that_its_engine_writes() {
    let service = Service::start("--concurrency 1");
    service.scratch.write_engine("dev", r#"grep -q learnt "$1" || exit 9; echo more >> "$1"; shift"#);
    service.scratch.write("memory", "learnt\n");
    service
        .run("submit --wait match --engine v1 --nodes 9 --games 2 --engine ./dev args=memory writes=memory")
        .exits(0);
    let stored = fs::read_dir(service.scratch.path("lab/files")).unwrap();
    let stored: Vec<_> = stored.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    assert!(stored.contains(&"learnt\n".to_owned()), "{stored:?}");
    assert_eq!(service.scratch.read("memory"), "learnt\n");
}

#[test]
fn a_file_that_an_options_default_names_goes_with_its_engine() {
    let service = Service::start("--concurrency 1");
    let scratch = &service.scratch;
    scratch.shell("mkdir bin").exits(0);
    let full = scratch.path("far.net").display().to_string();
    for (default, file, path) in [
        ("near.net", "near.net", "$net"),
        ("beside.net", "bin/beside.net", "${0%/*}/$net"),
        (&full, "far.net", "$net"),
    ] {
        let script = format!(
            r#"net='{default}'; echo "option name Weights type string default $net"
            while read -r line; do
                case $line in "setoption name Weights"*) net=${{line##* }};; ucinewgame) echo "setoption name P1 value $(cat "{path}" || echo 0)";; esac
                echo "$line"
            done | '{}' --parameters 1"#,
            scripted_engine().display()
        );
        scratch.write_script("bin/dev", &script);
        scratch.write(file, "7");
        let line = "match --engine v1 --nodes 9 --games 2 --seed 1 --engine bin/dev";
        let (alone, first) = (scratch.json(line), service.submit(&format!("--priority 1 {ENDLESS}")));
        let id = service.submit(line);
        fs::remove_file(scratch.path(file)).unwrap();
        service.run(&format!("queue stop {first}")).exits(0);
        assert_eq!(
            service.await_state(id, "finished")["summary"]["fingerprint"],
            alone["fingerprint"],
            "{default}"
        );
    }
    scratch.write_engine("dev", "echo option name SyzygyPath type string default");
    service
        .run("submit match --engine v1 --engine ./dev option.SyzygyPath=bin")
        .exits(2)
        .says("folders are not sent");
}

#[test]
#[ignore = "needs git and make"]
fn what_a_build_takes_from_the_submitters_machine_goes_with_it() {
    let (project, service) = (Project::with_network(), Service::start("--concurrency 1"));
    // Other files in such a folder would stay behind.
    project.shell(".", "mkdir .nets");
    let net = project.0.path(".nets/a").display().to_string();
    for (flags, variable) in [
        ("--candidate HEAD".to_owned(), ("EVALFILE", &*net)),
        (format!("--build 'make EVALFILE={net}'"), ("UNUSED", "")),
        ("--no-bench-check --build 'echo $LEVEL > default.net; make'".into(), ("LEVEL", "v3")),
    ] {
        project.0.write(".nets/a", "v3");
        let first = service.submit(&format!("--priority 1 {ENDLESS}"));
        let mut submit = service.command(&format!("submit --json selfplay {flags} --games 1 --nodes 9"));
        let id = Ran::of(
            submit.current_dir(project.0.path("repo")).env("HOME", project.0.path("")).envs([variable]),
        )
        .exits(0)
        .json()["id"]
            .as_u64()
            .unwrap();
        project.0.write(".nets/a", "v2");
        service.run(&format!("queue stop {first}")).exits(0);
        service.await_state(id, "finished");
        assert_eq!(networks(&service.scratch.path(&format!("lab/runs/{id}"))), ["v3"], "{flags}");
    }
    Ran::of(service.command("submit match --sprt 0,5").current_dir(project.0.path("repo")))
        .exits(2)
        .says("--base");
}

#[test]
fn a_change_to_one_runs_inputs_reaches_no_other_and_is_undone_before_it_plays() {
    let service = Service::start("--concurrency 1");
    service.scratch.write_engine("dev", r#"set -- --seed $(cat "$1")"#);
    service.scratch.write("net", "7");
    let line = "match --engine v1 --nodes 9 --games 2 --seed 1 --engine ./dev args=net";
    let (alone, first) = (service.scratch.json(line), service.submit(&format!("--priority 1 {ENDLESS}")));
    let ids = [(); 2].map(|()| service.submit(line));
    service.scratch.shell("net=$(find lab/runs/2 -name net); chmod u+w $net; printf 8 > $net").exits(0);
    assert_eq!(service.scratch.shell("cat $(find lab/runs/3 -name net)").stdout, "7");
    service.run(&format!("queue stop {first}")).exits(0);
    for id in ids {
        assert_eq!(service.await_state(id, "finished")["summary"]["fingerprint"], alone["fingerprint"]);
    }
}
