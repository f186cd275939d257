//! Which cores a run's engines may use, and how they share them, as the kernel reports it.
#![cfg(target_os = "linux")]

use std::collections::BTreeSet;
use std::fs;

use crate::common::{Running, Scratch, eventually, scripted, scripted_engine};

fn cores_of(process: &str) -> Option<String> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.lines().find_map(|line| Some(line.strip_prefix("Cpus_allowed_list:")?.trim().to_owned()))
}

/// The different lists of cores that the run's engines have.
fn engine_cores(run: &Running) -> BTreeSet<String> {
    let threads = fs::read_dir(format!("/proc/{}/task", run.id())).unwrap().flatten();
    let children = threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok());
    children.collect::<Vec<_>>().join(" ").split_whitespace().filter_map(cores_of).collect()
}

fn single_core(run: &Running) -> Option<usize> {
    let cores = engine_cores(run);
    cores.first().filter(|_| cores.len() == 1)?.parse().ok()
}

// One test, since its parts would take each other's cores.
#[test]
#[ignore = "needs two cores that no other runner has claimed"]
fn quick_games_get_a_core_each_unless_an_engine_has_threads_or_pinning_is_off() {
    let scratch = Scratch::exclusive();
    let start = |out: &str, rest: &str| {
        let engines = format!("{} {}", scripted("a", "--seed 1"), scripted("b", "--seed 2"));
        scratch
            .spawn(&format!("match --games 1000000 --depth 1 --concurrency 1 --out {out} {engines} {rest}"))
    };
    let all = BTreeSet::from([cores_of("self").unwrap()]);
    assert!(all.first().unwrap().parse::<usize>().is_err(), "this test needs two cores");

    for (out, rest) in
        [("threads", "option.Threads=2"), ("fraction", "option.Threads=2.0"), ("off", "--no-pin")]
    {
        let run = start(out, rest);
        scratch.await_games(out, 40);
        assert_eq!(engine_cores(&run), all, "{rest}");
    }

    // The shell stays, so the cores of its own are a child's.
    let first: String = all.first().unwrap().chars().take_while(char::is_ascii_digit).collect();
    scratch.write("wrapper", format!("taskset -c {first} '{}'\nexit\n", scripted_engine().display()));
    let wrapped = scratch.spawn(
        "match --games 1000000 --depth 1 --concurrency 1 --out own --engine sh args=wrapper --engine random",
    );
    scratch.await_games("own", 40);
    assert_eq!(engine_cores(&wrapped), all);
    drop(wrapped);

    let runs = [start("one", ""), start("other", "")];
    eventually(
        "each run to have a core of its own",
        || matches!(runs.each_ref().map(single_core), [Some(one), Some(other)] if one != other),
    );
}

/// The scheduling policy in a line of `/proc/ID/stat`.
fn policy_in(stat: &str) -> Option<&str> {
    stat.rsplit_once(") ")?.1.split(' ').nth(38)
}

#[test]
fn only_a_worker_with_no_clock_waits_its_turn_and_no_engine_does() {
    const BATCH: &str = "3";
    for (limit, is_patient) in [("--depth 1", true), ("--tc 60", false)] {
        let scratch = Scratch::new();
        scratch
            .write("noted", format!("cat /proc/self/stat >> stat\nexec '{}'\n", scripted_engine().display()));
        let engines = "--engine sh args=noted restart=on --engine sh 'args=noted 2'";
        let run = scratch
            .spawn(&format!("match {engines} {limit} --games 1000000 --concurrency 1 --no-pin --out run"));
        scratch.await_games("run", 4);
        let has_patient_thread = || {
            let mut threads = fs::read_dir(format!("/proc/{}/task", run.id())).unwrap().flatten();
            threads.any(|thread| {
                fs::read_to_string(thread.path().join("stat"))
                    .is_ok_and(|stat| policy_in(&stat) == Some(BATCH))
            })
        };
        if is_patient {
            eventually("a worker that waits its turn", has_patient_thread);
        } else {
            assert!((0..200).all(|_| !has_patient_thread()));
        }
        drop(run);
        let noted = scratch.read("stat");
        assert!(
            noted.lines().count() > 4 && noted.lines().all(|line| policy_in(line) == Some("0")),
            "{noted}"
        );
    }
}
