//! When the machine or the cluster is at fault, the queue is held and then goes on by itself.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit, setrlimit};

use super::{ENDLESS, SHORT};
use crate::common::nats::Cluster;
use crate::common::service::Service;
use crate::common::{Ran, Scratch};

/// Returns the limit that it had.
fn limit_files(process: u32, files: u64) -> Option<u64> {
    let limit = Rlimit { current: Some(files), ..getrlimit(Resource::Nofile) };
    prlimit(Pid::from_raw(process as i32), Resource::Nofile, limit).ok()?.current
}

fn children_of(process: u32) -> Vec<u32> {
    let listed = fs::read_to_string(format!("/proc/{process}/task/{process}/children")).unwrap();
    listed.split_whitespace().map(|child| child.parse().unwrap()).collect()
}

fn without_files(service: &Service, meanwhile: impl FnOnce()) {
    let usual = limit_files(service.process.id(), 3).unwrap();
    children_of(service.process.id()).into_iter().for_each(|child| _ = limit_files(child, 3));
    meanwhile();
    limit_files(service.process.id(), usual).unwrap();
    children_of(service.process.id()).into_iter().for_each(|child| _ = limit_files(child, usual));
}

fn assert_plays_as_alone(service: &Service, id: u64, line: &str) {
    let run = service.await_run(id, |run| !run["ended"].is_null());
    let alone = service.scratch.run(&format!("{line} --json"));
    assert_eq!(
        (&run["state"], run["exit_code"].as_i64()),
        (&"finished".into(), alone.code.map(i64::from)),
        "{run}"
    );
    assert_eq!(run["summary"]["fingerprint"], alone.json()["fingerprint"], "{line}");
}

#[test]
fn a_full_disk_at_a_launch_or_at_the_end_holds_the_queue_and_says_why() {
    for (file, words) in [(".cores.part", "No space left"), ("summary.json.part", "ran short of disk")] {
        let service = Service::start("--concurrency 1");
        service.submit(&format!("--priority 1 {ENDLESS}"));
        let (id, draft) = (service.submit(SHORT), service.scratch.path(&format!("lab/runs/2/{file}")));
        std::os::unix::fs::symlink("/dev/full", &draft).unwrap();
        service.run("queue cancel 1").exits(0);
        service.await_page("/", &["The queue is held", words]);
        let _ = fs::remove_file(draft);
        assert_plays_as_alone(&service, id, SHORT);
        assert!(!service.page("/").contains("is held"));
    }
}

#[test]
fn with_no_free_files_no_run_fails_or_is_forgotten() {
    let (service, line) = (Service::start("--concurrency 1"), SHORT.replace("20", "200"));
    let ids = [(); 3].map(|()| service.submit(&line));
    without_files(&service, || {
        // It makes the index look at the folders.
        fs::create_dir(service.scratch.path("lab/new")).unwrap();
        service.scratch.await_text("serve.log", "cannot look for runs");
    });
    ids.into_iter().for_each(|id| assert_plays_as_alone(&service, id, &line));
}

#[test]
fn idle_connections_take_no_files_from_the_runs_and_are_closed() {
    let own = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: own.current.map(|files| files.max(4096)), ..own }).unwrap();
    let service = Service::start("");
    limit_files(service.process.id(), 1024).unwrap();
    let mut idle =
        Vec::from_iter((0..1100).map(|_| TcpStream::connect(&service.url["http://".len()..]).unwrap()));
    write!(idle[1098], "POST /sign-in HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\n").unwrap();
    assert_plays_as_alone(&service, service.submit(SHORT), SHORT);
    assert!(!service.scratch.read("serve.log").contains("held"));
    for connection in &mut idle {
        connection.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        connection.read_to_end(&mut Vec::new()).unwrap();
    }
}

#[test]
#[ignore = "needs nats-server"]
fn a_run_that_cannot_play_says_why_and_each_worker_shows_what_it_does() {
    let mut cluster = Cluster::start();
    let service = Service::start(&format!("--cluster {}", cluster.url));
    service.scratch.write_engine("engine", "");
    service.submit("match --engine ./engine --engine v1 --nodes 1");
    service.await_page("/runs/1", &[">Held<", "No worker has joined it"]);
    let [a, _b] = ["a", "b"].map(|name| cluster.worker(name, ""));
    service.await_page("/", &["No worker can play it", "without --allow-engines"]);
    service.await_page("/machines", &[">Refusing<", "without --allow-engines"]);
    service.run("queue cancel 1").exits(0);
    service.await_page("/machines", &[">Idle<", "id=\"machine-a\"", "id=\"machine-b\""]);
    service.submit(ENDLESS);
    service.await_page("/machines", &[">Playing<", "games a minute", "nodes a second"]);
    drop(a);
    service.await_page("/machines", &[">Lost<", "fell silent"]);
    service.await_page("/runs/2", &[" left<"]);

    cluster.kill_server();
    assert!(!service.await_page("/runs/2", &[">Held<", "does not answer."]).contains(" left<"));
    service.run("queue").exits(0).says("does not answer");
    let id = service.submit(&format!("--priority 1 {SHORT}"));
    cluster.start_server();
    assert_plays_as_alone(&service, id, SHORT);
}

#[test]
#[ignore = "needs nats-server"]
fn a_slow_worker_is_marked() {
    let cluster = Cluster::start();
    let service = Service::start(&format!("--cluster {}", cluster.url));
    let _quick = cluster.worker("quick", "--allow-engines");
    let _slow = cluster.worker_with("slow", "--allow-engines", &[("NAP", "30")]);
    service.scratch.write_engine("engine", "set -- --sleep ${NAP:-1}");
    service.submit("match --engine ./engine --engine ./engine --nodes 1 --max-moves 5 --games 999999");
    let page = service.await_page("/machines", &[">Slow<", ">Playing<", "of the fastest"]);
    assert!(page.find(">Slow<") > page.find("id=\"machine-slow\""));
}

struct SmallDisk(PathBuf);

impl SmallDisk {
    fn mount(folder: PathBuf) -> Self {
        fs::create_dir(&folder).unwrap();
        Ran::of(Command::new("mount").args(["-t", "tmpfs", "-o", "size=96m", "tmpfs"]).arg(&folder)).exits(0);
        Self(folder)
    }

    fn while_full(&self, meanwhile: impl FnOnce()) {
        let mut ballast = File::create(self.0.join("ballast")).unwrap();
        while ballast.write_all(&[1; 1 << 16]).is_ok() {}
        meanwhile();
        fs::remove_file(self.0.join("ballast")).unwrap();
    }
}

impl Drop for SmallDisk {
    fn drop(&mut self) {
        let _ = Command::new("umount").arg("--lazy").arg(&self.0).status();
    }
}

/// Each spell begins soon after a run was queued, so that some meet a launch, some play and some an end.
fn outlasts_spells(mut cluster: Option<&mut Cluster>, spells: u64) {
    let scratch = Scratch::new();
    let disk = SmallDisk::mount(scratch.path("lab"));
    let flags =
        cluster.as_ref().map_or("--concurrency 2".into(), |cluster| format!("--cluster {}", cluster.url));
    let service = Service::within(scratch, &flags);
    // It must be unmounted before its folder is removed.
    let disk = disk;
    service.scratch.write_engine("dev", "");
    let kinds = [
        "match --engine v2 --engine v1 --nodes 100 --games 200",
        "match --engine ./dev --engine random --nodes 9 --games 60 --max-moves 40",
        "selfplay --nodes 100 --games 100",
        "tune --only Tempo --nodes 100 --games 100",
        "gate --engine v2 --engine v1 --nodes 60 --max-moves 60 --sprt -100,0",
    ];
    let (mut random, mut runs) = (spells, Vec::new());
    let mut below = |bound: u64| {
        random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (random >> 33) % bound
    };
    for spell in 0..spells {
        let line = format!("{} --seed {spell}", kinds[spell as usize % kinds.len()]);
        runs.push((service.submit(&line), line));
        std::thread::sleep(Duration::from_millis(below(25).pow(2)));
        let length = Duration::from_millis(100 + below(2000));
        match (below(if cluster.is_some() { 3 } else { 2 }), &mut cluster) {
            (2, Some(cluster)) => {
                cluster.kill_server();
                std::thread::sleep(length);
                cluster.start_server();
            }
            (1, _) => without_files(&service, || std::thread::sleep(length)),
            _ => disk.while_full(|| std::thread::sleep(length)),
        }
    }
    runs.iter().for_each(|(id, line)| assert_plays_as_alone(&service, *id, line));
    assert!(service.scratch.read("serve.log").contains("the queue is held"));
}

#[test]
#[ignore = "needs root"]
fn as_root_every_run_outlasts_spells_of_full_disk_and_no_free_files() {
    outlasts_spells(None, 20);
}

#[test]
#[ignore = "needs root and nats-server"]
fn as_root_every_run_outlasts_those_and_spells_of_a_lost_cluster() {
    let mut cluster = Cluster::start();
    let _workers = ["a", "b"].map(|name| cluster.worker(name, "--allow-engines"));
    outlasts_spells(Some(&mut cluster), 20);
}
