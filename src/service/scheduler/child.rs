//! A run's process.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;

use crate::base::Error;
use crate::base::os::{self, ProcessGroup};
use crate::model::{Settings, Summary};
use crate::output::{MANIFEST, Manifest, SUMMARY};
use crate::run::request::{RecordedAs, Request};
use crate::service::live::{self, Live};
use crate::service::record::{INPUT_FOLDER, LOG, Record};
use crate::service::shared_state::{BUILDS, Service};
use crate::service::submission::INPUTS;
use crate::service::task::Task;

pub(super) struct Child {
    pub(super) process: ProcessGroup,
    pub(super) folder: PathBuf,
    /// The child has these until it exits. `None` until they are free.
    pub(super) cores: Option<usize>,
    pub(super) is_leaving: bool,
    pub(super) is_playing: bool,
    pub(super) heard_at: Option<SystemTime>,
    extension: Vec<String>,
    /// The time of the summary that an earlier process left.
    old_summary: Option<SystemTime>,
}

fn cannot_start(cause: std::io::Error) -> Error {
    Error::aborted(format!("cannot start the run: {cause}"))
}

fn summary_time(folder: &Path) -> Option<SystemTime> {
    folder.join(SUMMARY).metadata().ok()?.modified().ok()
}

impl Child {
    pub(super) fn launch(service: &Service, run: &Record) -> Result<Self, Error> {
        let folder = service.folder_of(run);
        let mut command =
            if folder.join(MANIFEST).exists() { resume(service, run)? } else { begin(service, run)? };
        let unwritable = |cause| Error::cannot_write(&folder.join(LOG), cause);
        let log = File::options().append(true).create(true).open(folder.join(LOG)).map_err(unwritable)?;
        command.stdout(log.try_clone().map_err(unwritable)?).stderr(log);
        command.env(live::FOLDER_VARIABLE, &folder).envs(os::cluster_credentials());
        live::write_share(&folder, None)?;
        Ok(Self {
            heard_at: Live::written_at(&folder),
            old_summary: summary_time(&folder),
            process: ProcessGroup::spawn(&mut command).map_err(cannot_start)?,
            extension: run.extension.clone(),
            folder,
            cores: None,
            is_leaving: false,
            is_playing: false,
        })
    }

    pub(super) fn lacks_extension_of(&self, run: &Record) -> bool {
        !run.extension.is_empty() && run.extension != self.extension
    }

    /// The summary that this process has written.
    pub(super) fn new_summary(&self) -> Result<Option<Summary>, Error> {
        if summary_time(&self.folder).is_none_or(|time| Some(time) == self.old_summary) {
            return Ok(None);
        }
        let read = fs::read(self.folder.join(SUMMARY));
        match read.map_err(|cause| Error::aborted(format!("cannot read a run's {SUMMARY}: {cause}"))) {
            Err(error) if error.is_shortage() => Err(error),
            read => Ok(read.ok().and_then(|bytes| serde_json::from_slice(&bytes).ok())),
        }
    }
}

fn begin(service: &Service, run: &Record) -> Result<Command, Error> {
    let (submission, folder) = (service.submission_of(run)?, service.folder_of(run));
    let (inputs, mut words) = (folder.join(INPUT_FOLDER), run.command.clone());
    service.restore_inputs(&submission, &inputs)?;
    if words.is_empty() {
        words = service.requests(&submission)?[0].words()?;
        service.update(run.id, |run| {
            run.command.clone_from(&words);
            Ok(())
        })?;
    }
    let mut request = service.place(Request::parse(&words)?, &submission, &inputs);
    (request.output.out, request.run.note) = (Some(folder), Some(run.note.clone()));
    request.recorded_as = Some(RecordedAs {
        command: request.line().unwrap_or_default().replace(INPUTS, ""),
        repeat: os::shell_line(&["runner", "repeat", &run.folder]),
    });
    let task = Task::Play(request.into(), submission.signature_check()?.filter(|_| run.is_unchecked));
    task.give_to(service.child_command(), &inputs, &submission.folder).map_err(cannot_start)
}

fn resume(service: &Service, run: &Record) -> Result<Command, Error> {
    let (folder, mut command) = (service.folder_of(run), service.child_command());
    let settings = Manifest::of_folder(&folder)?.settings;
    if let Some(former) =
        service_folder_in(&settings, run).filter(|&former| run.is_own() && former != service.folder)
    {
        Manifest::follow_move(&folder, former, &service.folder)?;
    }
    let place =
        service.settings.cluster.as_ref().map_or("--local".into(), |address| format!("--cluster={address}"));
    command.arg("resume").arg(&folder).arg(place).args(&run.extension).stdin(Stdio::null());
    if !run.extension.iter().any(|flag| flag.starts_with("--max-time")) {
        let time_left = Live::read(&folder).and_then(|live| live.seconds_to_limit);
        command.args(time_left.map(|seconds| format!("--max-time={:.1}", seconds.max(0.1))));
    }
    Ok(command)
}

/// Where the service's folder was when the run last played, if the run has any file there.
fn service_folder_in<'a>(settings: &'a Settings, run: &Record) -> Option<&'a Path> {
    let inputs = Path::new(&run.folder).join(INPUT_FOLDER);
    let binaries =
        settings.setup.engines.iter().filter_map(|engine| Some(&engine.source.bundle()?.binary.path));
    let trees = settings
        .record
        .revisions
        .iter()
        .filter_map(|revision| revision.build.as_ref()?.tree.ancestors().nth(2));
    let mut folders = binaries.chain(&settings.openings.file).flat_map(|path| path.ancestors());
    let by_inputs =
        folders.find(|folder| folder.ends_with(&inputs)).and_then(|folder| folder.ancestors().nth(3));
    by_inputs.or_else(|| trees.into_iter().find(|builds| builds.ends_with(BUILDS))?.parent())
}
