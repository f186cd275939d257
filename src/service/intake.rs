//! Checking a submission, and making its run.

use std::fs;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::figures::ListedFigures;
use super::flags::{FlagList, INPUTS, refuse_local_flag};
use super::record::{INPUT_FOLDER, Record, RevisionLabel, SUBMISSION};
use super::shared_state::{BUILDS, RUNS, Service, check_priority};
use super::submission::{Package, REVISIONS, Submission};
use super::{folders, now};
use crate::base::os::{self, Ending, ProcessGroup, stays_inside};
use crate::base::{Error, printable};
use crate::builds::RevisionFacts;
use crate::engines::bundle::Store;
use crate::engines::plugin::own_command;
use crate::output::replace_file;

const LONGEST_NOTE: usize = 1000;
const MOST_FILES: usize = 1000;
const MOST_PRESETS: usize = 10;
const MOST_UNFINISHED: usize = 1000;
const CHECK_TIME: Duration = Duration::from_secs(150);
const LONGEST_REFUSAL: u64 = 16 << 10;
/// A folder of this name in `runs` is a submission that is being checked.
pub(super) const DRAFT: &str = ".draft-";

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
        check_limits(submission)?;
        if !matches!(predecessor, Predecessor::Follows(_))
            && self.database().unfinished()?.len() >= MOST_UNFINISHED
        {
            return Err(Error::input(format!(
                "the queue is full, with {MOST_UNFINISHED} runs; wait for some to end"
            )));
        }
        let commands = self.commands(submission)?;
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
        if !matches!(predecessor, Predecessor::Follows(_)) {
            commands.iter().try_for_each(|command| self.check(&command.words(), submission, &inputs))?;
        }
        replace_file(
            &draft.path().join(SUBMISSION),
            &serde_json::to_string_pretty(submission).map_err(Error::aborted)?,
        )?;

        let _turn = self.lock_intake();
        let id = folders::free_id(self)?;
        replace_file(&self.folder.join(folders::LAST_ID), &id.to_string())?;
        let label = |facts: &RevisionFacts| RevisionLabel {
            commit: facts.commit.as_deref().map(|commit| printable(commit, 64)),
            subject: printable(facts.message.lines().next().unwrap_or_default(), 200),
        };
        let record = Record {
            id,
            folder: format!("{RUNS}/{id}"),
            priority: submission.priority,
            note: submission.note.clone(),
            user: user.into(),
            created: now(),
            kind: commands[0].kind.clone(),
            command: commands[0].words(),
            preset: submission.presets.first().cloned(),
            previous: if let Predecessor::Follows(run) = predecessor { Some(run.id) } else { None },
            repository: submission.repository.as_deref().map(|name| printable(name, 100)),
            revisions: submission.revisions.iter().map(label).collect(),
            figures: ListedFigures { engines: commands[0].engine_names(), ..ListedFigures::default() },
            ..Record::default()
        };
        record.write(draft.path())?;
        os::rename(draft.path(), &self.folder_of(&record)).map_err(unwritable)?;
        self.database().save(&record)?;
        self.announce_change();
        Ok(record)
    }

    /// One for each preset, or one if there is none.
    pub(super) fn commands(&self, submission: &Submission) -> Result<Vec<FlagList>, Error> {
        // Before the parser, which would read a config file.
        let mut flags =
            submission.command.iter().filter_map(|word| word.strip_prefix("--")?.split('=').next());
        flags.try_for_each(refuse_local_flag)?;
        let command = (self.settings.parse)(&submission.command)?;
        command.refuse_local_flags()?;
        command.refuse_outside_paths()?;
        if submission.presets.is_empty() {
            return Ok(vec![command]);
        }
        let config = self.config()?;
        let with_preset = |name: &String| {
            let text = config.preset(name)?.to_string();
            let file = tempfile::NamedTempFile::new().and_then(|file| fs::write(&file, text).map(|()| file));
            let file = file.map_err(|cause| Error::cannot_write(&std::env::temp_dir(), cause))?;
            let path = file.path().display().to_string();
            let parsed = (self.settings.parse)(&[command.words(), vec![format!("--config={path}")]].concat());
            let parsed = parsed.and_then(|command| command.refuse_local_flags().map(|()| command));
            parsed.map_err(|error| {
                Error::input(format!(
                    "the preset {name}: {}",
                    error.to_string().replace(&format!("{path}, "), "")
                ))
            })
        };
        let commands: Vec<FlagList> = submission.presets.iter().map(with_preset).collect::<Result<_, _>>()?;
        let is_test = |command: &FlagList| {
            command.kind == "gate"
                || command.flags.iter().any(|flag| matches!(&*flag.name, "sprt" | "verify"))
        };
        if !commands[..commands.len() - 1].iter().all(is_test) {
            return Err(Error::input(
                "a preset follows only a test that has passed; add --sprt ELO0,ELO1, or give one preset",
            ));
        }
        Ok(commands)
    }

    fn lay_out(&self, submission: &Submission, inputs: &Path, earlier: Option<&Path>) -> Result<(), Error> {
        let misplaced =
            |path: &Path, cause| Error::input(format!("cannot lay out {}: {cause}", path.display()));
        for folder in submission.folders.iter().chain([&submission.folder]) {
            fs::create_dir_all(inputs.join(folder)).map_err(|cause| misplaced(folder, cause))?;
        }
        replace_file(
            &inputs.join(REVISIONS),
            &serde_json::to_string(&submission.revisions).map_err(Error::aborted)?,
        )?;
        for (path, sha256) in &submission.files {
            // An earlier run's inputs outlast the store's.
            let source = earlier.map(|earlier| earlier.join(path)).or_else(|| self.files.find(sha256));
            let source = source.ok_or_else(|| {
                Error::input(format!("{} has not been uploaded; send it first", path.display()))
            })?;
            let place = inputs.join(path);
            fs::create_dir_all(place.parent().unwrap_or(inputs))
                .and_then(|()| fs::hard_link(&source, &place).or_else(|_| copy_to_new(&source, &place)))
                .and_then(|()| os::sync_file(&place))
                .map_err(|cause| misplaced(path, cause))?;
        }
        Ok(())
    }

    /// The command as it is to run here.
    pub(super) fn child(&self, words: &[String], submission: &Submission, inputs: &Path) -> Command {
        let (mut child, root) = (own_command(), inputs.display().to_string());
        child
            .args(words.iter().map(|word| word.replace(INPUTS, &root)))
            .current_dir(inputs.join(&submission.folder));
        if !submission.revisions.is_empty() {
            child.arg("--sent-revisions").arg(inputs).arg("--cache").arg(self.folder.join(BUILDS));
        }
        child.args(self.settings.cluster.iter().map(|address| format!("--cluster={address}")));
        child
    }

    /// Has the command itself look at its flags, its files and its engines.
    fn check(&self, words: &[String], submission: &Submission, inputs: &Path) -> Result<(), Error> {
        let failed = |cause| Error::aborted(format!("cannot check the command: {cause}"));
        let errors = tempfile::NamedTempFile::new().map_err(failed)?;
        let mut command = self.child(words, submission, inputs);
        command
            .arg("--check-only")
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(errors.reopen().map_err(failed)?);
        let (process, began) = (ProcessGroup::spawn(&mut command).map_err(failed)?, Instant::now());
        let ending = loop {
            match process.ending() {
                Some(Ending::Code(0)) => return Ok(()),
                Some(ending) => break ending,
                None if began.elapsed() > CHECK_TIME => {
                    return Err(Error::aborted("the engines took too long to start"));
                }
                None => std::thread::sleep(Duration::from_millis(10)),
            }
        };
        let mut said = Vec::new();
        errors.take(LONGEST_REFUSAL).read_to_end(&mut said).map_err(failed)?;
        let said = String::from_utf8_lossy(&said).replace(&inputs.display().to_string(), "");
        let said = said
            .split_once("error: ")
            .map_or_else(|| format!("the command {ending}"), |(_, error)| error.trim().into());
        Err(if ending == Ending::Code(2) { Error::input(said) } else { Error::aborted(said) })
    }
}

/// Never over another input, which may be a link to a stored file.
fn copy_to_new(source: &Path, place: &Path) -> std::io::Result<()> {
    fs::File::create_new(place).and_then(|_| fs::copy(source, place)).map(drop)
}

fn check_limits(submission: &Submission) -> Result<(), Error> {
    let Submission { note, files, folder, folders, presets, revisions, priority, .. } = submission;
    for (count, most, what) in [
        (note.chars().count(), LONGEST_NOTE, "letters in its note"),
        (files.len() + folders.len(), MOST_FILES, "files"),
        (presets.len(), MOST_PRESETS, "presets"),
        (revisions.len(), 2, "revisions"),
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
    check_priority(*priority)
}
