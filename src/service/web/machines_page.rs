//! The machines, and what each is doing.

use std::collections::BTreeMap;

use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Serialize;

use super::access::User;
use super::pages::render;
use super::{Page, Shared, blocking};
use crate::base::os;
use crate::model::diagnosis::speed_text;
use crate::model::{Faults, WorkerStatus};
use crate::service::now;
use crate::service::shared_state::Service;

/// A worker is slow below this share of the nodes a second of its run's fastest.
const SLOW: f64 = 0.5;

#[derive(Default, Serialize)]
struct Machine {
    processor: Option<String>,
    cores: usize,
    /// In seconds since 1970, if it is not here now.
    last_seen: Option<i64>,
    has_left: bool,
    is_preparing: bool,
    work: Vec<Work>,
}

#[derive(Serialize)]
struct Work {
    run: u64,
    slots: usize,
    games_a_minute: f64,
    speed: Option<String>,
    /// This worker's share of the fastest worker's speed, if that is low.
    slowness: Option<f64>,
    faults: u64,
    refusal: Option<String>,
}

impl Work {
    fn of(run: u64, worker: &WorkerStatus, all: &[WorkerStatus]) -> Self {
        let fastest = all.iter().filter_map(|other| other.nodes_a_second).fold(0.0, f64::max);
        Self {
            run,
            slots: worker.slots,
            games_a_minute: 60.0 * worker.games_a_second,
            speed: worker.nodes_a_second.map(speed_text),
            slowness: worker.nodes_a_second.map(|speed| speed / fastest).filter(|&share| share < SLOW),
            faults: worker.faults,
            refusal: worker.refusal.clone(),
        }
    }
}

fn machines(service: &Service) -> BTreeMap<String, Machine> {
    let (mut machines, is_local) = (BTreeMap::new(), service.settings.cluster.is_none());
    if is_local {
        let machine =
            Machine { processor: os::processor_name(), cores: service.settings.cores, ..Machine::default() };
        machines.insert(os::host_name(), machine);
    }
    for worker in service.roster.workers() {
        let last_seen = (!worker.is_present()).then(|| now() - worker.silence().as_secs() as i64);
        let greeting = worker.greeting;
        let (has_left, is_preparing) = (greeting.is_leaving, greeting.is_preparing);
        let machine = Machine {
            processor: greeting.processor,
            cores: greeting.cores,
            last_seen,
            has_left,
            is_preparing,
            work: Vec::new(),
        };
        machines.insert(greeting.name, machine);
    }
    for (&run, (cores, live)) in BTreeMap::from_iter(service.playing().iter()) {
        let here = is_local.then(|| WorkerStatus {
            name: os::host_name(),
            slots: *cores,
            games_a_second: live.games_a_second,
            nodes_a_second: None,
            faults: live.summary.faults.values().map(Faults::total).sum(),
            refusal: None,
        });
        for worker in live.workers.iter().chain(&here) {
            let machine: &mut Machine = machines.entry(worker.name.clone()).or_default();
            machine.work.extend(machine.last_seen.is_none().then(|| Work::of(run, worker, &live.workers)));
        }
    }
    machines
}

pub(super) async fn show(service: Shared, user: User) -> Page {
    blocking(service, move |service| {
        let machines = machines(service).into_iter().map(|(name, machine)| context! { name, ..Value::from(Serde(machine)) });
        let data = context! { machines => Value::from_iter(machines), is_local => service.settings.cluster.is_none() };
        Ok(render(service, "machines.html", &user, data))
    })
    .await
}
