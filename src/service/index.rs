//! Keeping the index true to the run folders, and giving out their ids.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use super::folders::{Found, describe, find, modified};
use super::record::{Record, State};
use super::shared_state::{BUILDS, FILES, RUNS, Service};
use crate::base::Error;

/// Holds the newest id, so that links to a deleted run never lead to another.
pub(super) const LAST_ID: &str = "runs/.last-id";
const LOOK_INTERVAL: Duration = Duration::from_millis(250);
const LOOKS_A_SCAN: u32 = 8;
/// So that pages get their turn at the database during a long scan.
const RUNS_A_TRANSACTION: usize = 200;

/// Above every id in use, and every number in `runs`, which the index may not have caught up with.
pub(super) fn free_id(service: &Service) -> Result<u64, Error> {
    let entries = fs::read_dir(service.folder.join(RUNS)).into_iter().flatten().flatten();
    let numbers = entries.filter_map(|entry| entry.file_name().to_str()?.parse::<u32>().ok());
    let last = fs::read_to_string(service.folder.join(LAST_ID)).ok().and_then(|id| id.parse().ok());
    Ok(service.database().highest_id()?.max(numbers.chain(last).max().unwrap_or(0).into()) + 1)
}

/// Until `stop` is set.
pub(super) fn keep_indexed(service: &Service, stop: &AtomicBool) {
    let mut watched = None;
    for look in (0..).take_while(|_| !stop.load(Ordering::Relaxed)) {
        let has_changed =
            |watched: &Vec<(PathBuf, _)>| watched.iter().any(|(path, time)| modified(path) != *time);
        if look % LOOKS_A_SCAN == 0 && watched.as_ref().is_none_or(has_changed) {
            watched = index(service, stop).inspect_err(|error| service.warn(error)).ok();
        }
        std::thread::sleep(LOOK_INTERVAL);
    }
}

/// Returns the paths to watch.
fn index(service: &Service, stop: &AtomicBool) -> Result<Vec<(PathBuf, Option<SystemTime>)>, Error> {
    let _turn = service.lock_intake();
    let indexed = service.database().folders()?;
    let unfinished = service.database().unfinished()?;
    let known = |name: &str| {
        if [FILES, BUILDS].contains(&name) { Some(false) } else { indexed.contains_key(name).then_some(true) }
    };
    let Found { runs, others: mut watched, shortage } = find(&service.folder, known);
    // The runs that were missed would be forgotten.
    shortage.map_or(Ok(()), Err)?;
    let present: HashSet<&String> = runs.iter().collect();
    for (_, &id) in indexed.iter().filter(|(folder, _)| !present.contains(folder)) {
        service.database().forget(id)?;
    }
    // A folder with no record of ours may still be arriving, or be playing in a terminal.
    for run in unfinished.iter().filter(|run| present.contains(&run.folder)) {
        let (database, folder) = (service.database(), service.folder_of(run));
        let stored = Record::read(&folder);
        if stored.is_none() && run.is_own() {
            database.run(run.id)?.map(|sound| sound.write(&folder)).transpose()?;
        } else if stored.is_none_or(|stored| (stored.id, &stored.folder) != (run.id, &run.folder)) {
            watched.push((folder.clone(), modified(&folder)));
            let mut found = describe(&service.folder, &run.folder).record;
            adopt(&mut found, run.id);
            database.save(&found)?;
        }
    }

    let new =
        runs.iter().filter(|name| !indexed.contains_key(*name)).take_while(|_| !stop.load(Ordering::Relaxed));
    let mut new: Vec<_> = new
        .map(|name| (modified(&service.folder.join(name)), describe(&service.folder, name).record))
        .collect();
    new.sort_by(|(_, one), (_, other)| {
        (!one.is_own(), one.created, &one.folder).cmp(&(!other.is_own(), other.created, &other.folder))
    });
    let mut free_ids = free_id(service)?..;
    for some in new.chunks_mut(RUNS_A_TRANSACTION) {
        let database = service.database();
        let transaction = database.0.unchecked_transaction()?;
        for (time, run) in some {
            if !run.is_own() || database.run(run.id)?.is_some() {
                adopt(run, free_ids.next().unwrap_or_default());
                watched.extend((!run.state.has_ended()).then(|| (service.folder_of(run), *time)));
            }
            database.save(run)?;
        }
        transaction.commit()?;
    }
    service.announce_change();
    Ok(watched)
}

/// A run from elsewhere does not play here unasked, and its links mean nothing here.
fn adopt(run: &mut Record, id: u64) {
    (run.id, run.previous, run.next) = (id, None, None);
    if !run.state.has_ended() {
        (run.state, run.stopped) = (State::Paused, true);
    }
}
