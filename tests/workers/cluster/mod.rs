//! Runs on a real nats-server, which each test starts for itself. `.ci/run` installs what these need.

mod bad_workers;
mod builds;
mod clocks;
mod connection;
mod engines;
mod faults;
mod joining_and_leaving;
mod library_workers;
mod outages;
mod results;
mod selfplay_and_tournament;
mod servers;
mod syzygy;

use std::collections::BTreeSet;
use std::sync::OnceLock;

use serde_json::Value;

use crate::common::audit::audit;
use crate::common::nats::Cluster;
use crate::common::{Running, Scratch};

/// A sequential test that lasts long enough to be disturbed.
const BUILT_INS: &str = "--engine v2 --engine v1 --nodes 500 --sprt 0,12 --seed 1";
const SHORT: &str = "--engine v2 --engine v1 --nodes 200 --games 20 --seed 1";
/// With the `./engine` that a test has written.
const WRAPPED: &str = "--engine ./engine --engine random --nodes 1 --games 8 --seed 1";

fn play_locally(flags: &str) -> Value {
    Scratch::new().json(&format!("match {flags} --out run"))
}

fn built_ins_locally() -> &'static Value {
    static PLAYED: OnceLock<Value> = OnceLock::new();
    PLAYED.get_or_init(|| play_locally(BUILT_INS))
}

impl Cluster {
    fn three_workers(&self, flags: &str) -> [Running; 3] {
        ["a", "b", "c"].map(|name| self.worker(name, flags))
    }

    /// Waits for the match `name`, which must have the games, verdict and stopping pair of `local`.
    #[track_caller]
    fn ends_like(&self, name: &str, run: Running, local: &Value) -> Value {
        self.finish(name, run);
        let summary = audit(&self.scratch.path(name));
        for field in ["fingerprint", "sprt", "games", "pentanomial", "faults", "status"] {
            assert_eq!(summary[field], local[field], "{field}");
        }
        summary
    }

    fn games(&self, name: &str) -> usize {
        self.scratch.read(&format!("{name}/games.csv")).lines().count() - 1
    }

    fn players(&self, name: &str) -> BTreeSet<String> {
        self.scratch.rows(name).into_iter().map(|row| row["worker"].clone()).collect()
    }
}
