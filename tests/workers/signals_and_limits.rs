//! What can happen around a match of UCI engines: signals, closed pipes, limits and rebuilds.

use std::fs;
use std::time::Duration;

use rustix::process::Signal;
use serde_json::json;

use crate::common::audit::audit;
use crate::common::{Scratch, scripted, scripted_engine};

fn short_games(flags: &str, rest: &str) -> String {
    format!("match {} --engine random --max-moves 3 --seed 1 --out run {rest}", scripted("a", flags))
}

#[test]
fn a_suspended_runner_forfeits_no_game() {
    let scratch = Scratch::new();
    let runner = scratch.spawn(&short_games("--log heard --wait-for gate", "--games 2 --tc 2 --json"));
    scratch.await_text("heard", "go wtime");
    runner.signal(Signal::STOP);
    std::thread::sleep(Duration::from_millis(2100));
    scratch.write("gate", "");
    runner.signal(Signal::CONT);
    assert_eq!(runner.wait().exits(0).json()["terminations"], json!({"max_moves": 2}));
    assert!(!scratch.path("run/faults/game-1.txt").exists());
}

#[test]
fn a_hang_up_or_a_closed_output_stops_the_run_cleanly() {
    for hang_up in [true, false] {
        let scratch = Scratch::new();
        let mut runner = scratch.spawn(&short_games("--sleep 2", "--games 1000000 --depth 1"));
        scratch.await_games("run", 2);
        if hang_up {
            runner.signal(Signal::HUP);
        } else {
            let child = runner.0.as_mut().unwrap();
            (child.stdout, child.stderr) = (None, None);
        }
        runner.wait().exits(130);
        let summary = audit(&scratch.path("run"));
        assert_eq!(
            (&summary["status"], &summary["faults"]["a"]["crash"]),
            (&json!("interrupted"), &json!(0))
        );
        scratch.await_no_processes();
    }
}

#[test]
fn the_limit_on_open_files_is_raised_or_named() {
    let under = |limit: &str| {
        let line = short_games("--sleep 20", "--games 24 --concurrency 12 --depth 1");
        Scratch::new().shell(&format!(r#"ulimit {limit} && exec "$0" {line}"#))
    };
    under("-Sn 32").exits(0);
    under("-n 32").exits(2).says("ulimit");
}

#[test]
fn a_binary_replaced_during_the_run_never_plays() {
    let scratch = Scratch::new();
    std::os::unix::fs::symlink(scripted_engine(), scratch.path("dev")).unwrap();
    let engine = "--engine ./dev restart=on 'args=--log heard --wait-for gate'";
    let runner = scratch.spawn(&format!("match {engine} --engine v1 --depth 1 --games 2 --out run"));
    scratch.await_text("heard", "go depth");
    fs::remove_file(scratch.path("dev")).unwrap();
    std::os::unix::fs::symlink("/bin/sh", scratch.path("dev")).unwrap();
    scratch.write("gate", "");
    runner.wait().exits(0).says("dev has changed");
    assert!(scratch.rows("run").iter().all(|row| row["at_fault"].is_empty()));
}
