//! Finding run folders, and reading what a list shows of each.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use super::answers::RunAnswer;
use super::record::{RECORD, Record, State};
use super::results::{analysis_of, latest_summary, summary_in};
use crate::base::Error;
use crate::model::{RunRecord, Status, Summary};
use crate::output::{MANIFEST, Manifest, SUMMARY, is_being_written};

const DEEPEST: usize = 8;

#[derive(Default)]
pub(super) struct Found {
    /// From the root.
    pub(super) runs: Vec<String>,
    /// Every other folder, with its time. A new run changes one of these.
    pub(super) others: Vec<(PathBuf, Option<SystemTime>)>,
    /// Why some folder could not be read just now.
    pub(super) shortage: Option<Error>,
}

pub(super) fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

/// `known` answers for a folder without a look inside: true for a run, and false to pass it over.
pub(super) fn find(root: &Path, known: impl Fn(&str) -> Option<bool>) -> Found {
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
pub(super) fn describe(root: &Path, name: &str) -> RunAnswer {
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
