//! Starting, pausing and ending the runs' processes.

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use crossbeam_channel::Receiver;

use super::intake::Predecessor;
use super::live::{self, Live};
use super::record::{INPUT_FOLDER, LOG, Record, State};
use super::results::summary_in;
use super::shared_state::Service;
use super::submission::INPUTS;
use super::task::Task;
use super::{now, shares, webhook};
use crate::base::Error;
use crate::base::os::{self, Ending, ProcessGroup};
use crate::output::MANIFEST;
use crate::run::request::{RecordedAs, Request};

const BUSY_TICK: Duration = Duration::from_millis(100);
const IDLE_TICK: Duration = Duration::from_millis(250);
/// On a cluster the workers share themselves out, so this only bounds the processes here.
const MOST_CLUSTER_RUNS: usize = 16;
const INTERRUPTED: i32 = 130;
const ABORTED: i32 = 4;

struct Child {
    process: ProcessGroup,
    folder: PathBuf,
    /// It has these until it exits. `None` until they are free.
    cores: Option<usize>,
    is_leaving: bool,
    is_playing: bool,
    heard_at: Option<SystemTime>,
}

struct Scheduler<'a> {
    service: &'a Service,
    address: SocketAddr,
    children: HashMap<u64, Child>,
    /// As the database last had them.
    unfinished: Vec<Record>,
}

/// Until `stop` is set. The runs are then killed, which loses nothing that a resume does not play again.
pub(super) fn run(
    service: &Service,
    address: SocketAddr,
    wakes: &Receiver<()>,
    stop: &AtomicBool,
) -> Result<(), Error> {
    let mut scheduler = Scheduler { service, address, children: HashMap::new(), unfinished: Vec::new() };
    let mut is_stale = true;
    while !stop.load(Ordering::Relaxed) {
        // A full disk must not end the service.
        let failure = scheduler
            .tick(is_stale)
            .inspect_err(|error| (service.settings.tell)(format!("warning: {error}")));
        std::thread::sleep(if failure.is_err() { 10 * IDLE_TICK } else { Duration::ZERO });
        is_stale =
            wakes.recv_timeout(if scheduler.children.is_empty() { IDLE_TICK } else { BUSY_TICK }).is_ok()
                || failure.is_err();
    }
    Ok(())
}

impl Scheduler<'_> {
    fn tick(&mut self, mut is_stale: bool) -> Result<(), Error> {
        for id in self.children.keys().copied().collect::<Vec<_>>() {
            is_stale |= self.watch(id)?;
        }
        if is_stale {
            self.unfinished = self.service.database().unfinished()?;
        }
        let shares = self.shares();
        let leaving =
            self.children.iter().filter(|(id, child)| !child.is_playing && !shares.contains_key(id));
        // It is building or starting, so it has no game to finish.
        for id in leaving.map(|(&id, _)| id).collect::<Vec<_>>() {
            self.children.remove(&id);
        }
        for (id, child) in &mut self.children {
            if child.is_playing && !child.is_leaving && shares.get(id) != child.cores.as_ref() {
                child.is_leaving = true;
                live::write_share(&child.folder, Some(0));
            }
        }
        for run in std::mem::take(&mut self.unfinished) {
            let started = self.start_if_granted(&run, shares.get(&run.id).copied());
            self.unfinished.extend(started?);
        }
        Ok(())
    }

    fn shares(&self) -> HashMap<u64, usize> {
        let wanting = self.unfinished.iter().filter(|run| run.is_waiting_or_playing());
        let claims = wanting.map(|run| (run.id, run.priority)).collect();
        let settings = &self.service.settings;
        match settings.cluster {
            None => shares::divide(claims, settings.cores).into_iter().collect(),
            Some(_) => shares::divide(claims, MOST_CLUSTER_RUNS)
                .into_iter()
                .map(|(id, _)| (id, settings.cores))
                .collect(),
        }
    }

    /// Starts a run that has a share, gives it its cores once they are free, and keeps its state true.
    fn start_if_granted(&mut self, run: &Record, share: Option<usize>) -> Result<Option<Record>, Error> {
        let taken: usize =
            self.children.iter().filter(|&(&id, _)| id != run.id).filter_map(|(_, child)| child.cores).sum();
        let is_free =
            |share| self.service.settings.cluster.is_some() || taken + share <= self.service.settings.cores;
        let granted = share.filter(|&share| is_free(share));
        // Only a build is started early, since any other run's time limit would be running.
        let must_build = !run.revisions.is_empty() && run.figures.seed.is_none();
        if !self.children.contains_key(&run.id) && (granted.is_some() || (share.is_some() && must_build)) {
            match self.launch(run) {
                Ok(child) => drop(self.children.insert(run.id, child)),
                Err(error) => {
                    self.add_to_log(run, &error.to_string());
                    return self.conclude(run.id, ABORTED).map(|()| None);
                }
            }
        }
        let state = match self.children.get_mut(&run.id) {
            Some(child) => {
                if !child.is_playing && child.cores != granted {
                    child.cores = granted;
                    live::write_share(&child.folder, granted);
                }
                if must_build && !child.is_playing { State::Building } else { State::Playing }
            }
            None if run.stopped || run.figures.games > 0 => State::Paused,
            None => State::Queued,
        };
        if state == run.state {
            return Ok(Some(run.clone()));
        }
        self.service.update(run.id, |run| {
            run.state = state;
            Ok(())
        })
    }

    fn launch(&self, run: &Record) -> Result<Child, Error> {
        let (service, folder) = (self.service, self.service.folder_of(run));
        let cannot_start = |cause| Error::aborted(format!("cannot start the run: {cause}"));
        let mut command = service.child_command();
        if folder.join(MANIFEST).exists() {
            command.arg("resume").arg(&folder).stdin(Stdio::null());
            command.arg(
                service
                    .settings
                    .cluster
                    .as_ref()
                    .map_or("--local".into(), |address| format!("--cluster={address}")),
            );
            let time_left = Live::read(&folder).and_then(|live| live.seconds_to_limit);
            command.args(time_left.map(|seconds| format!("--max-time={:.1}", seconds.max(0.1))));
        } else {
            let (submission, inputs) = (service.submission_of(run)?, folder.join(INPUT_FOLDER));
            service.restore_inputs(&submission, &inputs)?;
            let mut request = service.place(Request::parse(&run.command)?, &submission, &inputs);
            request.output.out = Some(folder.clone());
            request.run.note = Some(run.note.clone());
            request.recorded_as = Some(RecordedAs {
                command: request.line().unwrap_or_default().replace(INPUTS, ""),
                repeat: os::shell_line(&["runner", "repeat", &run.folder]),
            });
            command =
                Task::Play(request).give_to(command, &inputs, &submission.folder).map_err(cannot_start)?;
        }
        let unwritable = |cause| Error::cannot_write(&folder.join(LOG), cause);
        let log = File::options().append(true).create(true).open(folder.join(LOG)).map_err(unwritable)?;
        command.stdout(log.try_clone().map_err(unwritable)?).stderr(log);
        command.env(live::FOLDER_VARIABLE, &folder).envs(os::cluster_credentials());
        live::write_share(&folder, None);
        let heard_at = Live::written_at(&folder);
        let process = ProcessGroup::spawn(&mut command).map_err(cannot_start)?;
        Ok(Child { process, folder, cores: None, is_leaving: false, is_playing: false, heard_at })
    }

    /// Takes in what a child has written, and its end. Returns whether its record has changed.
    fn watch(&mut self, id: u64) -> Result<bool, Error> {
        let Some(child) = self.children.get_mut(&id) else { return Ok(false) };
        let (ending, written_at, was_playing) =
            (child.process.ending(), Live::written_at(&child.folder), child.is_playing);
        if std::mem::replace(&mut child.heard_at, written_at) != written_at
            && let Some(live) = Live::read(&child.folder)
        {
            child.is_playing = true;
            self.service.playing().insert(id, (child.cores.unwrap_or(0), live));
            self.service.changes.send_replace(());
        }
        if ending.is_none() && was_playing == child.is_playing {
            return Ok(false);
        }
        let folder = child.folder.clone();
        let run = self.service.update(id, |run| {
            run.figures.read_settings(&folder);
            run.figures.planned_games = Live::read(&folder).and_then(|live| live.planned_games);
            summary_in(&folder).inspect(|summary| run.figures.take_summary(summary));
            Ok(())
        })?;
        let Some(ending) = ending else { return Ok(true) };
        match ending {
            Ending::Code(INTERRUPTED) => {}
            Ending::Code(code) => self.conclude(id, code)?,
            _ => {
                run.iter().for_each(|run| self.add_to_log(run, &format!("the run {ending}")));
                self.conclude(id, ABORTED)?;
            }
        }
        self.children.remove(&id);
        self.service.playing().remove(&id);
        Ok(true)
    }

    fn add_to_log(&self, run: &Record, error: &str) {
        let log = File::options().append(true).create(true).open(self.service.folder_of(run).join(LOG));
        let _ = log.and_then(|mut log| writeln!(log, "error: {error}"));
    }

    fn conclude(&self, id: u64, exit_code: i32) -> Result<(), Error> {
        let Some(run) = self.service.database().run(id)? else { return Ok(()) };
        // First, so that a kill between the two loses no test.
        let next = (exit_code == 0).then(|| self.queue_next(&run)).transpose();
        let next = next
            .inspect_err(|error| self.add_to_log(&run, &format!("the next preset was not queued: {error}")));
        let exit_code = if next.is_ok() { exit_code } else { ABORTED };
        let ended = self.service.update(id, |run| {
            run.state = if matches!(exit_code, 0 | 1 | 3) { State::Finished } else { State::Failed };
            (run.stopped, run.ended, run.exit_code, run.next) =
                (false, Some(now()), Some(exit_code), next.ok().flatten().flatten());
            Ok(())
        })?;
        ended.into_iter().for_each(|run| webhook::announce(self.service, self.address, &run));
        Ok(())
    }

    fn queue_next(&self, run: &Record) -> Result<Option<u64>, Error> {
        if run.preset.is_none() {
            return Ok(None);
        }
        let mut submission = self.service.submission_of(run)?;
        if submission.presets.len() < 2 {
            return Ok(None);
        }
        if let Some(next) = self.service.database().follower_of(run.id)? {
            return Ok(Some(next.id));
        }
        submission.presets.remove(0);
        submission.priority = run.priority;
        Ok(Some(self.service.submit(&submission, &run.user, Predecessor::Follows(run))?.id))
    }
}
