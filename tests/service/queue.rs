//! Priorities, pauses and kills.

use std::time::Duration;

use super::{ENDLESS, SHORT};
use crate::common::nats::Cluster;
use crate::common::service::Service;
use crate::common::{Scratch, eventually, examples};

#[test]
fn each_kind_of_run_gives_the_games_and_the_exit_code_of_its_command() {
    let service = Service::start("--concurrency 2");
    for (line, code) in [
        (SHORT, 0),
        ("match --engine random --engine v2 --nodes 50 --sprt 0,100 --seed 1", 1),
        ("match --engine v2 --engine v1 --nodes 50 --sprt -1,1 --games 4 --seed 1", 3),
        ("gate --engine v1 --engine v1 --nodes 50 --identical-pairs 3", 0),
        ("tournament --nodes 50 --rounds 2 --anchor v1=0 --seed 1", 0),
        ("selfplay --nodes 50 --games 4 --keep checks,mates --seed 1", 0),
        ("tune --only Tempo --nodes 50 --games 20 --seed 1", 0),
    ] {
        let alone = service.scratch.run(&format!("{line} --json")).exits(code).json();
        let run = service.run(&format!("submit --wait --json {line}")).exits(code).json();
        assert_eq!(
            (&run["state"], &run["summary"]["fingerprint"]),
            (&"finished".into(), &alone["fingerprint"]),
            "{line}"
        );
        assert!(
            service.page(&format!("/runs/{}", run["id"])).contains(alone["fingerprint"].as_str().unwrap())
        );
    }
    service.run(&format!("submit --wait {SHORT}")).exits(0).prints("Fingerprint");
    service.run("queue").exits(0).prints("rejected").prints("tournament 3 engines");
    let progress = service.page("/progress?engine=v2");
    assert!(progress.contains("v2 against v1") && progress.matches("class=\"interval\"").count() == 2);
}

#[test]
fn the_highest_priority_takes_over_and_a_pause_loses_no_game() {
    let service = Service::start("--concurrency 2");
    let low = service.submit(ENDLESS);
    service.await_games(low, 2);
    eventually("both cores", || service.page("/machines").contains("has 2 cores"));
    let high = service.submit(&format!("--priority 5 {ENDLESS}"));
    let games = service.await_state(low, "paused")["summary"]["games"].as_u64().unwrap();
    service.await_games(high, 20);
    assert_eq!(service.scratch.rows("lab/runs/1").len() as u64, games);

    service.run(&format!("queue priority {high} -1")).exits(0);
    service.await_games(low, games + 2);
    service.run(&format!("queue stop {low}")).exits(0);
    let stopped = service.await_state(low, "paused")["summary"].clone();
    service.await_state(high, "playing");
    let alone = service.scratch.json(&ENDLESS.replace("10000000", &stopped["games"].to_string()));
    assert_eq!(stopped["fingerprint"], alone["fingerprint"]);
    service.run(&format!("queue resume {low}")).exits(0);
    service.await_state(high, "paused");
    service.run("queue stop 99").exits(2).says("no such run");
}

#[test]
fn the_oldest_equal_has_the_one_core_and_a_pause_waits_for_the_pair_in_play() {
    let service = Service::start("--concurrency 1");
    let slow = service.submit("match --st 0.1 --each timemargin=60000 --max-moves 10 --games 1000");
    let quick = service.submit(SHORT);
    service.await_games(slow, 4);
    service.await_state(quick, "queued");
    service.run(&format!("queue priority {quick} 1")).exits(0);
    assert_eq!(service.await_state(quick, "finished")["summary"]["games"], 20);
    let log = service.scratch.read(&format!("lab/runs/{slow}/run.log"));
    assert!(log.contains("Paused after") && !log.contains("Played 0 games"), "{log}");
}

fn survives_kills(mut service: Service, kills: u64) {
    let lines = [
        "match --engine v2 --engine v1 --nodes 100 --games 600 --seed 1",
        "selfplay --nodes 100 --games 300 --seed 2",
        "tune --only Tempo --nodes 100 --games 300 --seed 3",
    ];
    let ids = lines.map(|line| service.submit(line));
    for kill in 0..kills {
        std::thread::sleep(Duration::from_millis(kill * 137 % 500));
        service.restart();
    }
    for (id, line) in ids.into_iter().zip(lines) {
        assert_eq!(
            service.await_state(id, "finished")["summary"]["fingerprint"],
            service.scratch.json(line)["fingerprint"],
            "{line}"
        );
    }
}

#[test]
fn after_kills_each_run_has_the_fingerprint_of_its_command() {
    survives_kills(Service::start("--concurrency 2"), 20);
}

#[test]
#[ignore = "needs nats-server"]
fn the_same_on_a_cluster() {
    let cluster = Cluster::start();
    let _workers = ["a", "b"].map(|name| cluster.worker(name, ""));
    survives_kills(Service::start(&format!("--cluster {}", cluster.url)), 20);
}

#[test]
fn a_library_that_segfaults_fails_only_its_own_run() {
    let service = Service::start("--concurrency 2");
    let library = examples().join("libfaulty_library.so");
    let other = service.submit(ENDLESS);
    let line = format!(
        "submit --wait match --engine '{}' option.Fault=segfault option.Game=1 --engine v1 --nodes 9",
        library.display()
    );
    service.run(&line).exits(4).says("SIGSEGV");
    assert!(service.page("/runs/2").contains("Why it failed"));
    service.await_games(other, service.await_games(other, 2) + 2);
}

#[test]
fn a_second_preset_starts_only_after_a_pass_and_each_end_is_posted() {
    use std::io::{BufRead, BufReader, Read, Write};
    let (scratch, chat) = (Scratch::new(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    std::fs::create_dir(scratch.path("lab")).unwrap();
    let presets = "[presets.stc]\nnodes = 50\nsprt = [0, 100]\n[presets.ltc]\nnodes = 100\nsprt = [0, 100]";
    scratch.write(
        "lab/runner.toml",
        format!("webhook = 'http://{}/hook'\n{presets}", chat.local_addr().unwrap()),
    );
    let service = Service::within(scratch, "");
    let line = "submit --wait --json --preset stc,ltc --note '@everyone <!channel> `x`' match --seed 1";
    let second = service.run(&format!("{line} --engine v2 --engine random")).exits(0).json();
    assert_eq!((&second["previous"], &second["figures"]["limit"]), (&1.into(), &"100 nodes".into()));
    assert!(service.page("/runs/1").contains("then #2") && service.page("/runs/2").contains("after #1"));
    assert_eq!(service.run(&format!("{line} --engine random --engine v2")).exits(1).json()["id"], 3);
    assert_eq!(service.json("runs")["runs"].as_array().unwrap().len(), 3);

    let outcomes = chat.incoming().take(3).map(|stream| {
        let mut reader = BufReader::new(stream.unwrap());
        let head: Vec<String> =
            (&mut reader).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let length =
            head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
        let message: serde_json::Value =
            serde_json::from_reader((&mut reader).take(length.unwrap())).unwrap();
        reader.get_mut().write_all(b"HTTP/1.1 204 No Content\r\n\r\n").unwrap();
        let [discord, slack] = ["content", "text"].map(|field| message[field].as_str().unwrap());
        assert!(
            !discord.contains("@everyone") && !slack.contains("<!channel>") && slack.contains(&service.url),
            "{message}"
        );
        assert_eq!(message["allowed_mentions"]["parse"], serde_json::json!([]));
        message["outcome"].as_str().unwrap().to_owned()
    });
    assert_eq!(outcomes.filter(|outcome| outcome == "passed").count(), 2);

    service
        .run(&format!("submit --preset stc,xtc {SHORT}"))
        .exits(2)
        .says("no preset `xtc`; it has ltc, stc");
    service.scratch.write("lab/runner.toml", "");
    service.run(&format!("submit --preset stc,ltc {SHORT}")).exits(2).says("add --sprt");
    service.scratch.write("lab/runner.toml", "\nwebhok = 1");
    service
        .run(&format!("submit --preset stc {SHORT}"))
        .exits(2)
        .says("runner.toml, line 2: unknown field `webhok`");
}

#[test]
fn a_fitted_test_goes_on_with_the_time_that_it_has_left() {
    let service = Service::start("");
    let id =
        service.submit("match --engine v2 --engine v1 --tc 1+0.01 --max-moves 2 --sprt fit --max-time 100h");
    service.await_games(id, 2);
    service.run(&format!("queue stop {id}")).exits(0);
    let games = service.await_state(id, "paused")["summary"]["games"].as_u64().unwrap();
    service.run(&format!("queue resume {id}")).exits(0);
    service.await_games(id, games + 2);
}
