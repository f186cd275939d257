//! Finding run folders, and keeping the index true to them.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::answers::RunAnswer;
use super::intake::DRAFT;
use super::record::{RECORD, Record, State};
use super::results::{analysis_of, latest_summary, summary_in};
use super::shared_state::{BUILDS, FILES, RUNS, Service};
use crate::base::Error;
use crate::model::{RunRecord, Status, Summary};
use crate::output::{MANIFEST, Manifest, SUMMARY, is_being_written};

/// Holds the newest id, so that links to a deleted run never lead to another.
pub(super) const LAST_ID: &str = "runs/.last-id";
const DEEPEST: usize = 8;
const LOOK_INTERVAL: Duration = Duration::from_millis(250);
const LOOKS_A_SCAN: u32 = 8;
/// So that pages get their turn at the database during a long scan.
const RUNS_A_TRANSACTION: usize = 200;

#[derive(Default)]
struct Found {
    /// From the root.
    runs: Vec<String>,
    /// Every other folder, with its time. A new run changes one of these.
    others: Vec<(PathBuf, Option<SystemTime>)>,
    /// Why some folder could not be read just now.
    shortage: Option<Error>,
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

/// `known` answers for a folder without a look inside: true for a run, and false to pass it over.
fn find(root: &Path, known: impl Fn(&str) -> Option<bool>) -> Found {
    let (mut found, mut unseen) = (Found::default(), vec![(String::new(), 0)]);
    while let Some((name, depth)) = unseen.pop() {
        let path = root.join(&name);
        match known(&name)
            .or_else(|| [MANIFEST, RECORD].iter().any(|file| path.join(file).is_file()).then_some(true))
        {
            Some(true) => found.runs.push(name),
            None if depth < DEEPEST => {
                found.others.push((path.clone(), modified(&path)));
                let entries = fs::read_dir(&path)
                    .map_err(|cause| Error::aborted(format!("cannot look for runs: {cause}")));
                let entries = entries.map_err(|error| {
                    found.shortage = Some(error).filter(Error::is_shortage).or(found.shortage.take())
                });
                let entries = entries.into_iter().flatten().flatten();
                let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
                let names = folders
                    .filter_map(|entry| entry.file_name().into_string().ok())
                    .filter(|name| !name.starts_with('.'));
                unseen
                    .extend(names.map(|inner| {
                        (if depth == 0 { inner } else { format!("{name}/{inner}") }, depth + 1)
                    }));
            }
            _ => {}
        }
    }
    found
}

/// A run that no service has a record of waits for `resume`, unless it has ended.
fn describe(root: &Path, name: &str) -> RunAnswer {
    let folder = root.join(name);
    let summary = summary_in(&folder);
    let mut record = Record::read(&folder).unwrap_or_else(|| {
        let time =
            |file| Some(modified(&folder.join(file))?.duration_since(UNIX_EPOCH).ok()?.as_secs() as i64);
        // A gate may have ended with no game.
        let state = match latest_summary(&folder).as_ref().and_then(Summary::status) {
            None | Some(Status::Interrupted | Status::AwaitingShards) => State::Paused,
            Some(Status::Failed) => State::Failed,
            Some(_) => State::Finished,
        };
        let own = run_record(&folder).unwrap_or_default();
        let started = own.started.parse().ok().map(jiff::Timestamp::as_second);
        let (created, ended) =
            (started.or(time(MANIFEST)).unwrap_or(0), time(SUMMARY).filter(|_| state.has_ended()));
        let note = own.note.unwrap_or_default();
        let mut record =
            Record { state, stopped: state == State::Paused, note, created, ended, ..Record::default() };
        record.kind = record.figures.read_settings(&folder).unwrap_or("run").into();
        summary.iter().for_each(|summary| record.figures.take_summary(summary));
        record
    });
    record.folder = name.into();
    RunAnswer { record, summary }
}

/// A run, as `runner list` shows it.
#[derive(serde::Serialize)]
pub(crate) struct ListedRun {
    #[serde(flatten)]
    pub(crate) answer: RunAnswer,
    /// `None` while a service has yet to start it.
    pub(crate) record: Option<RunRecord>,
    #[serde(skip)]
    pub(crate) status: Option<Status>,
}

/// Each with its summary, the oldest first.
pub(crate) fn runs_under(root: &Path) -> Result<Vec<ListedRun>, Error> {
    fs::read_dir(root)
        .map_err(|cause| Error::input(format!("cannot read {}: {cause}; give a folder", root.display())))?;
    let list = |name: &String| {
        let (RunAnswer { mut record, summary }, folder) = (describe(root, name), root.join(name));
        record.folder = folder.components().as_path().display().to_string();
        if is_being_written(&folder) {
            (record.state, record.stopped) = (State::Playing, false);
        }
        let stored = latest_summary(&folder);
        let status = stored.as_ref().and_then(Summary::status);
        let own = stored.and_then(|summary| summary.record).or_else(|| run_record(&folder));
        // A run that is playing or was killed has no summary of its games.
        let summary = summary.or_else(|| {
            let found = analysis_of(&folder)?.summary;
            record.figures.games = found.games;
            (found.games > 0 && ["match", "gate", "tournament"].contains(&&*record.kind)).then_some(found)
        });
        summary.iter().for_each(|summary| record.figures.take_summary(summary));
        ListedRun { answer: RunAnswer { record, summary }, record: own, status }
    };
    let mut runs: Vec<_> = find(root, |_| None).runs.iter().map(list).collect();
    runs.sort_by_cached_key(|run| {
        let Record { created, id, folder, .. } = &run.answer.record;
        (*created, *id, folder.clone())
    });
    Ok(runs)
}

fn run_record(folder: &Path) -> Option<RunRecord> {
    Some(Manifest::read(&folder.join(MANIFEST)).ok()?.settings.record.shown(Some(folder)))
}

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

pub(super) fn remove_drafts(service: &Service) {
    let entries = fs::read_dir(service.folder.join(RUNS)).into_iter().flatten().flatten();
    for draft in entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(DRAFT.as_bytes())) {
        let _ = fs::remove_dir_all(draft.path());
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
