//! What the service costs: `cargo bench --bench service`. It reads `/proc`.

#![allow(dead_code, unused_imports, reason = "the tests use the rest of their helpers")]

#[path = "../tests/common/mod.rs"]
mod common;

use std::fs;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use common::service::Service;
use common::{Scratch, eventually};
use serde_json::Value;

const RUNS: u64 = 10_000;
const PAGES: usize = 50;
const MATCH: &str = "match --max-time 12s --seed 1";

fn main() -> ExitCode {
    let scratch = Scratch::new();
    scratch.json("match --games 20 --out sample");
    for run in 0..RUNS {
        let folder = scratch.path(&format!("lab/old/{run}"));
        fs::create_dir_all(&folder).unwrap();
        for file in ["run.json", "summary.json"] {
            fs::hard_link(scratch.path("sample").join(file), folder.join(file)).unwrap();
        }
    }
    let (began, mut service) = (Instant::now(), Service::within(scratch, ""));
    eventually("the index", || service.ask("GET", &format!("/api/v1/runs/{RUNS}"), "").status == 200);
    println!("Indexing {RUNS} folders took {:.1} s.", began.elapsed().as_secs_f64());

    let began = Instant::now();
    service.restart();
    service.page("/");
    let start = began.elapsed().as_secs_f64();
    let slowest = |path: &str| {
        let seconds = |_| {
            let began = Instant::now();
            service.page(path);
            began.elapsed().as_secs_f64()
        };
        (0..9).map(seconds).fold(0.0, f64::max)
    };
    let [first_page, search] = ["/", "/?q=old/77+nothing"].map(slowest);
    let (megabytes, cpu) = idle_cost(&service);
    let id = service.submit("match --engine random --engine random --games 100000 --seed 1");
    service.await_state(id, "finished");
    let game = [1, 31_416, 100_000]
        .map(|game| slowest(&format!("/runs/{id}/games/{game}")))
        .into_iter()
        .fold(0.0, f64::max);
    let limits = [
        ("ms for a game of 100,000", 1000.0 * game, 100.0),
        (
            "ms for a filter that none of them meets",
            1000.0 * slowest(&format!("/runs/{id}?ending=fault")),
            500.0,
        ),
        ("seconds to start", start, 2.0),
        ("ms for the first page", 1000.0 * first_page, 100.0),
        ("ms for a search", 1000.0 * search, 100.0),
        ("MB when idle", megabytes, 50.0),
        ("% of a core when idle", cpu, 1.0),
        ("% of the rate lost with 50 open pages", 100.0 - 100.0 * share_of_rate(&service), 5.0),
    ];
    for (what, figure, most) in limits {
        println!("{what:<40}{figure:>8.2}  {} {most}", if figure <= most { "within" } else { "OVER" });
    }
    ExitCode::from(u8::from(limits.iter().any(|(_, figure, most)| figure > most)))
}

fn idle_cost(service: &Service) -> (f64, f64) {
    let read = |file| fs::read_to_string(format!("/proc/{}/{file}", service.process.id())).unwrap();
    let ticks =
        || read("stat").split(' ').skip(13).take(2).map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>();
    thread::sleep(Duration::from_secs(1));
    let before = ticks();
    thread::sleep(Duration::from_secs(10));
    let kilobytes: f64 =
        read("status").split("VmRSS:").nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap();
    (kilobytes / 1000.0, (ticks() - before) / 10.0)
}

/// The best of three turns each. Each page asks for changes and fetches itself, as a browser's does.
fn share_of_rate(service: &Service) -> f64 {
    let (mut alone, mut served) = (0, 0);
    for _ in 0..3 {
        alone = alone.max(service.scratch.json(MATCH)["games"].as_u64().unwrap());
        let (id, is_over) = (service.submit(MATCH), AtomicBool::new(false));
        thread::scope(|scope| {
            for page in 0..PAGES {
                let (path, is_over) =
                    (if page % 2 == 0 { "/".into() } else { format!("/runs/{id}") }, &is_over);
                scope.spawn(move || {
                    let mut version = String::new();
                    while !is_over.load(Ordering::Relaxed) {
                        let news: Value =
                            serde_json::from_str(&service.page(&format!("/changes?version={version}")))
                                .unwrap();
                        if let Some(wait) = news["wait"].as_u64() {
                            thread::sleep(Duration::from_millis(wait));
                            service.page(&path);
                        }
                        news["version"].as_str().unwrap().clone_into(&mut version);
                        thread::sleep(Duration::from_secs(1));
                    }
                });
            }
            thread::sleep(Duration::from_secs(11));
            is_over.store(true, Ordering::Relaxed);
            served = served.max(service.await_state(id, "finished")["summary"]["games"].as_u64().unwrap());
        });
    }
    served as f64 / alone as f64
}
