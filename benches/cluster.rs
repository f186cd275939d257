//! What a cluster costs, on a nats-server of its own on loopback: `cargo bench --bench cluster [WORD]`.

#![allow(dead_code, unused_imports, reason = "the tests use the rest of their helpers")]

#[path = "../tests/common/mod.rs"]
mod common;

use std::collections::{BTreeMap, HashSet};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use async_nats::jetstream::{self, consumer::PullConsumer};
use common::nats::Cluster;
use common::tap::{Batch, Results, Tap};
use futures_util::StreamExt;

const RECORDED_PAIRS: usize = 100;
const FED_GAMES: u64 = 60_000;
const CROWD: usize = 200;

fn main() -> ExitCode {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let rows = [
        ("two workers' share of the local rate, %", share_of_local_rate as fn() -> f64, 90.0),
        ("games taken in a second", intake, 5000.0),
        ("three workers' rate with a fourth frozen, %", rate_with_one_frozen, 80.0),
        ("workers served", crowd, CROWD as f64),
    ];
    let rows = rows
        .into_iter()
        .filter(|(what, ..)| wanted.is_empty() || wanted.iter().any(|word| what.contains(word)));
    let targets: Vec<_> = rows.map(|(what, measure, least)| (what, measure(), least)).collect();
    println!();
    for &(what, figure, least) in &targets {
        println!("{what:<46}{figure:>8.0}  {} {least}", if figure >= least { "meets" } else { "MISSES" });
    }
    ExitCode::from(u8::from(targets.iter().any(|(_, figure, least)| figure < least)))
}

/// Games a second, from the command's start to its end.
fn rate(cluster: &Cluster, name: &str, line: &str) -> f64 {
    let began = Instant::now();
    let summary = cluster.finish(name, cluster.spawn(name, &mut cluster.program(line)));
    summary["games"].as_f64().unwrap() / began.elapsed().as_secs_f64()
}

/// The better of two turns each, since whatever else the machine does can only slow one.
fn share_of_local_rate() -> f64 {
    let (cluster, flags) = (Cluster::start(), "--max-time 10s --seed 1");
    let _workers = ["a", "b"].map(|name| cluster.worker(name, ""));
    let (mut local, mut remote) = (0.0_f64, 0.0_f64);
    for [here, there] in [["local-1", "remote-1"], ["local-2", "remote-2"]] {
        local =
            local.max(rate(&cluster, here, &format!("runner match --concurrency 2 --out {here} {flags}")));
        remote = remote.max(rate(&cluster, there, &cluster.match_line(there, flags)));
    }
    println!("Two threads: {local:.1} games a second. Two one-thread workers: {remote:.1}.");
    100.0 * remote / local
}

/// As a share of their rate before it joined. The games are short enough to fill the window in that time.
fn rate_with_one_frozen() -> f64 {
    let cluster = Cluster::start();
    let _workers = ["a", "b", "c"].map(|name| cluster.worker(name, ""));
    let _run = cluster.play("run", "--nodes 10 --variant dfrc --max-moves 20 --lease 3600 --games 900000");
    let rate_over = |seconds: u64| {
        let bytes = || std::fs::metadata(cluster.scratch.path("run/games.csv")).unwrap().len() as f64;
        let before = bytes();
        std::thread::sleep(Duration::from_secs(seconds));
        (bytes() - before) / seconds as f64
    };
    cluster.scratch.await_games("run", 10_000);
    let (usual, tap) = (rate_over(8), Tap::on(&cluster.url));
    let fourth = cluster.worker("d", "");
    tap.listen("runner.*.presence").json_where(|heard| heard["name"] == "d" && heard["holding"][0].is_u64());
    fourth.signal(rustix::process::Signal::STOP);
    100.0 * rate_over(25) / usual
}

/// Records real games, and then answers a long run on the same book with their bytes. The
/// coordinator still replays, writes and counts every one.
fn intake() -> f64 {
    let cluster = Cluster::start();
    let book = cluster.scratch.run(&format!("book generate --count {RECORDED_PAIRS} --seed 1")).exits(0);
    cluster.scratch.write("book.epd", book.stdout);
    let flags = |games| format!("--openings book.epd --order sequential --seed 1 --games {games}");
    let tap = Tap::on(&cluster.url);
    let recorded = record(&cluster, &tap, &flags(2 * RECORDED_PAIRS as u64));

    let began = Instant::now();
    let run = cluster.play("fed", &flags(FED_GAMES));
    let id = tap.next_run();
    tap.runtime.block_on(feed(&tap.client, &id, &recorded));
    assert_eq!(cluster.finish("fed", run)["games"], FED_GAMES);
    FED_GAMES as f64 / began.elapsed().as_secs_f64()
}

/// Each opening's result as it is on the wire, less the job's index.
fn record(cluster: &Cluster, tap: &Tap, flags: &str) -> Vec<Vec<u8>> {
    let mut heard = tap.listen("runner.*.results");
    let _workers = ["a", "b"].map(|name| cluster.worker(name, ""));
    cluster.finish("recorded", cluster.play("recorded", flags));
    let jobs: BTreeMap<_, _> = heard
        .drain()
        .iter()
        .flat_map(|message| Results::read(message).jobs)
        .map(|job| (job.index, job))
        .collect();
    let recorded: Vec<_> =
        jobs.values().map(|job| postcard::to_stdvec(&(job.opening, &job.games)).unwrap()).collect();
    let plies: usize = jobs.values().flat_map(|job| &job.games).map(|game| game.plies.len()).sum();
    let bytes: usize = recorded.iter().map(Vec::len).sum();
    println!("A recorded pair has {} plies and {} bytes.", plies / jobs.len(), bytes / jobs.len());
    recorded
}

/// Stands in for a worker with 32 cores that each take ten pairs at a time.
async fn feed(client: &async_nats::Client, run: &str, recorded: &[Vec<u8>]) {
    let (worker, name, seconds_per_job) = (1_u64, "feeder", 0.025_f64);
    let presence = serde_json::json!({ "worker": worker, "name": name, "slots": 32 }).to_string();
    let announce = async {
        loop {
            client.publish(format!("runner.{run}.presence"), presence.clone().into()).await.unwrap();
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    };
    let queue: PullConsumer = jetstream::new(client.clone())
        .get_consumer_from_stream("workers-0", format!("RUNNER_JOBS_{run}"))
        .await
        .unwrap();
    let answer = async |message: Result<jetstream::Message, _>| {
        let message = message.unwrap();
        let batch: Batch = postcard::from_bytes(&message.payload).unwrap();
        let head = (worker, name, batch.id, None::<f64>, seconds_per_job, batch.jobs.len());
        let mut payload = postcard::to_stdvec(&head).unwrap();
        for job in &batch.jobs {
            payload = postcard::to_extend(&job.index, payload).unwrap();
            payload.extend(&recorded[job.index as usize % recorded.len()]);
        }
        client.request(format!("runner.{run}.results"), payload.into()).await.unwrap();
        message.ack().await.unwrap();
        2 * batch.jobs.len() as u64
    };
    let deliver = async {
        let mut answered = std::pin::pin!(queue.messages().await.unwrap().then(answer));
        let mut games = 0;
        while games < FED_GAMES {
            games += answered.next().await.unwrap();
        }
    };
    tokio::select! {
        () = announce => {}
        () = deliver => {}
    }
}

/// How many of the workers have games in one run's records. Also prints the run's traffic.
fn crowd() -> f64 {
    let cluster = Cluster::start();
    let _workers: Vec<_> = (0..CROWD).map(|number| cluster.worker(&format!("w{number}"), "")).collect();
    let tap = Tap::on(&cluster.url);
    let mut everything = tap.listen(">");
    let (began, run) = (Instant::now(), cluster.play("run", "--nodes 100 --max-time 15s --seed 1"));
    let mut traffic: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    while !cluster.scratch.path("run/summary.json").exists() && began.elapsed().as_secs() < 30 {
        let Some(message) = everything.within(Duration::from_millis(100)) else { continue };
        let kinds = ["offers", "presence", "jobs", "results"];
        let kind = kinds.into_iter().find(|kind| message.subject.ends_with(kind)).unwrap_or("other");
        let (count, bytes) = traffic.entry(kind).or_default();
        (*count, *bytes) = (*count + 1, *bytes + message.payload.len());
    }
    let seconds = began.elapsed().as_secs_f64();
    let games = cluster.finish("run", run)["games"].clone();
    println!("{CROWD} workers played {games} games in {seconds:.0} s:");
    for (kind, (count, bytes)) in traffic {
        println!(
            "  {kind:<10}{:>8.1} messages a second, of {:>6} bytes",
            count as f64 / seconds,
            bytes / count
        );
    }
    cluster.scratch.rows("run").iter().map(|row| &row["worker"]).collect::<HashSet<_>>().len() as f64
}
