//! Checking a submission, and making its run.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use super::figures::ListedFigures;
use super::record::{INPUT_FOLDER, Record, RevisionLabel, SUBMISSION};
use super::refusals::{refuse_local_places, refuse_outside_paths};
use super::shared_state::{BUILDS, RUNS, Service};
use super::steering::{check_note, check_priority};
use super::submission::{Package, Submission, archive_name};
use super::task::{Check, Task};
use super::{forecast, index, now};
use crate::base::os::{self, stays_inside};
use crate::base::{Error, printable};
use crate::builds::RevisionFacts;
use crate::engines::bundle::{Store, check_folders};
use crate::output::replace_file;
use crate::run::request::config_file::check_chain;
use crate::run::request::{MOST_REVISIONS, Request};

/// A proxy such as nginx waits a minute for the answer. The run itself makes the checks that this cuts short.
const CHECK_TIME: Duration = Duration::from_secs(40);
const MOST_FILES: usize = 1000;
const MOST_PRESETS: usize = 10;
const MOST_UNFINISHED: usize = 1000;
/// A folder of this name in `runs` is a submission that is being checked.
const DRAFT: &str = ".draft-";

/// The earlier run that a new one repeats or follows.
#[derive(Clone, Copy)]
pub(super) enum Predecessor<'a> {
    None,
    Repeats(&'a Record),
    /// With the next of that run's presets.
    Follows(&'a Record),
}

impl Service {
    pub(super) fn submit_package(&self, package: &Package, user: &str) -> Result<Record, Error> {
        for file in &package.files {
            self.files.keep(file).map_err(|cause| Error::cannot_write(self.files.folder(), cause))?;
        }
        self.submit(&package.submission, user, Predecessor::None)
    }

    pub(super) fn submission_of(&self, record: &Record) -> Result<Submission, Error> {
        let read = fs::read(self.folder_of(record).join(SUBMISSION))
            .and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
        read.map_err(|cause| {
            Error::input(format!("run {} has no {SUBMISSION} that can be read: {cause}", record.id))
        })
    }

    pub(super) fn submit(
        &self,
        submission: &Submission,
        user: &str,
        predecessor: Predecessor<'_>,
    ) -> Result<Record, Error> {
        let (deadline, follows) =
            (Instant::now() + CHECK_TIME, matches!(predecessor, Predecessor::Follows(_)));
        check_limits(submission)?;
        if !follows && self.database().unfinished()?.len() >= MOST_UNFINISHED {
            return Err(Error::input(format!(
                "the queue is full, with {MOST_UNFINISHED} runs; wait for some to end"
            )));
        }
        let (requests, command) = match self.requests(submission) {
            // The config has changed since the first of the chain. This run is to fail for that, and not the one before.
            Err(_) if follows => (vec![Request::parse(&submission.command)?], Vec::new()),
            requests => requests.and_then(|requests| requests[0].words().map(|words| (requests, words)))?,
        };
        for request in &requests {
            request.check_unnamed_engines(|| submission.is_from_engines_repository)?;
        }
        let unwritable = |cause| Error::cannot_write(&self.folder.join(RUNS), cause);
        let draft =
            tempfile::Builder::new().prefix(DRAFT).tempdir_in(self.folder.join(RUNS)).map_err(unwritable)?;
        let inputs = draft.path().join(INPUT_FOLDER);
        let earlier = if let Predecessor::Repeats(run) | Predecessor::Follows(run) = predecessor {
            Some(run)
        } else {
            None
        };
        self.lay_out(
            submission,
            &inputs,
            earlier.map(|run| self.folder_of(run).join(INPUT_FOLDER)).as_deref(),
        )?;
        let is_unchecked = !follows && !self.check(submission, &requests, &inputs, deadline)?;
        replace_file(
            &draft.path().join(SUBMISSION),
            &serde_json::to_string_pretty(submission).map_err(Error::aborted)?,
        )?;

        let _turn = self.lock_intake();
        let id = index::free_id(self)?;
        replace_file(&self.folder.join(index::LAST_ID), &id.to_string())?;
        let label = |(place, facts): (usize, &RevisionFacts)| RevisionLabel {
            commit: facts.commit.as_deref().map(|commit| printable(commit, 64)),
            subject: facts.subject(),
            branch: facts.branch.as_deref().map(|branch| printable(branch, 200)),
            source: submission.files.get(Path::new(&archive_name(place))).cloned(),
            place: submission.place.clone().filter(|_| place == 0),
        };
        let name = |name: &String| {
            self.database().engine_name(printable(name, 100), submission.lineage.root_commit.as_deref())
        };
        let typical_games = forecast::expected_games(&requests[0]).map(|[typical, _]| typical);
        let core_seconds_left = forecast::core_seconds(&requests[0], typical_games, self.cores());
        let engines = requests[0].engine_names().iter().map(|name| printable(name, 200)).collect();
        let record = Record {
            id,
            folder: format!("{RUNS}/{id}"),
            priority: submission.priority,
            note: submission.note.clone(),
            user: user.into(),
            created: now(),
            kind: requests[0].kind.to_string(),
            command,
            is_unchecked,
            preset: submission.presets.first().cloned(),
            previous: if let Predecessor::Follows(run) = predecessor { Some(run.id) } else { None },
            repository: submission.repository.as_ref().map(name).transpose()?,
            lineage: submission.lineage.clone(),
            revisions: submission.revisions.iter().enumerate().map(label).collect(),
            figures: ListedFigures { engines, core_seconds_left, ..ListedFigures::default() },
            ..Record::default()
        };
        record.write(draft.path())?;
        os::rename(draft.path(), &self.folder_of(&record)).map_err(unwritable)?;
        // The index would find it later, though its submitter has been told that it was not queued.
        self.database().save(&record).inspect_err(|_| drop(fs::remove_dir_all(self.folder_of(&record))))?;
        self.announce_change();
        Ok(record)
    }

    /// False if the checks were not over by the `deadline`.
    fn check(
        &self,
        submission: &Submission,
        requests: &[Request],
        inputs: &Path,
        deadline: Instant,
    ) -> Result<bool, Error> {
        let check = |check| Task::check(check, self.child_command(), inputs, &submission.folder, deadline);
        for request in requests.iter().cloned() {
            check(Check::Request(self.place(request, submission, inputs)))?;
        }
        check_folders(&submission.engine_folders, inputs).map_err(Error::input)?;
        submission.signature_check()?.map_or(Ok(true), check)
    }

    /// One for each preset, or one if there is none.
    pub(super) fn requests(&self, submission: &Submission) -> Result<Vec<Request>, Error> {
        let parse = |words: &[String]| {
            let request = Request::parse(words)?;
            refuse_local_places(&request)?;
            refuse_outside_paths(request.clone()).map(|()| request)
        };
        let whole = parse(&submission.command)?;
        if submission.presets.is_empty() {
            return whole.over(&[]).map(|request| vec![request]);
        }
        let (config, flags) =
            (self.config()?, parse(submission.flags.as_ref().unwrap_or(&submission.command))?);
        let with_preset = |name: &String| {
            if let Some(command) = submission.preset_commands.get(name) {
                return parse(command)?.over(&[]);
            }
            let mut layers = config.presets().layers(name, flags.kind.into())?;
            layers.push(whole.as_layer()?);
            let request = flags.over(&layers)?;
            refuse_local_places(&request)
                .map_err(|error| Error::input(format!("the preset {name}: {error}")))?;
            Ok(request)
        };
        let requests: Vec<_> = submission.presets.iter().map(with_preset).collect::<Result<_, _>>()?;
        check_chain(requests.iter()).map(|()| requests)
    }

    /// Adds the places that are for the service to choose.
    pub(super) fn place(&self, mut request: Request, submission: &Submission, inputs: &Path) -> Request {
        let archives = (0..).map(|place| inputs.join(archive_name(place)));
        request.revisions.sent = archives.zip(submission.revisions.clone()).collect();
        request.revisions.cache = Some(self.folder.join(BUILDS));
        request.extent.cluster.clone_from(&self.settings.cluster);
        request
    }
}

pub(super) fn remove_drafts(service: &Service) {
    let entries = fs::read_dir(service.folder.join(RUNS)).into_iter().flatten().flatten();
    for draft in entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(DRAFT.as_bytes())) {
        let _ = fs::remove_dir_all(draft.path());
    }
}

fn check_limits(submission: &Submission) -> Result<(), Error> {
    let Submission { note, files, folder, folders, presets, revisions, priority, .. } = submission;
    for (count, most, what) in [
        (files.len() + folders.len(), MOST_FILES, "files"),
        (presets.len(), MOST_PRESETS, "presets"),
        (revisions.len(), MOST_REVISIONS, "revisions"),
    ] {
        if count > most {
            return Err(Error::input(format!("a run may have at most {most} {what}, and this has {count}")));
        }
    }
    if let Some(path) = files.keys().chain(folders).chain([folder]).find(|path| !stays_inside(path)) {
        return Err(Error::input(format!(
            "{} lies outside the run's inputs; give a path below them",
            path.display()
        )));
    }
    if !files.values().all(|sha256| Store::is_hash(sha256)) {
        return Err(Error::input("give each file by its SHA-256, in 64 hex digits"));
    }
    revisions.iter().try_for_each(|facts| facts.recipe().map(drop))?;
    check_note(note)?;
    check_priority(*priority)
}
