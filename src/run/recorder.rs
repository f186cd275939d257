//! Passes each finished job to the mode, the folder and the observer, and sums the run up.

use std::time::Duration;

use arrayvec::ArrayVec;

use super::engine_warnings::EngineWarnings;
use super::modes::{Mode, RunStatus};
use super::{Conclusion, Observer, Plan, RunEvent};
use crate::base::{ClusterNotice, Error, FrontEnd, Notice};
use crate::model::{
    Entry, GameSettings, GateReason, Job, NextWave, Played, RunRecord, Snapshot, Status, Summary,
    WorkerStatus,
};
use crate::output::report::{Report, replays_from_run};
use crate::output::{GAMES_PGN, REPORT, RunFolder, SUMMARY, disputed_workers, timestamp};

pub(super) struct Recorder<'a> {
    pub(super) mode: Box<dyn Mode>,
    pub(super) observer: &'a mut dyn Observer,
    /// The cluster's workers that are playing now.
    workers: Vec<WorkerStatus>,
    /// The run has games from before this process.
    pub(super) was_resumed: bool,
    /// Workers on whose games no verdict may rest: from before this process, and since.
    disputed: [Vec<String>; 2],
    pub(super) next_wave: Option<NextWave>,
    /// One in a game that a gate has not been able to count.
    pub(super) candidates_fault: Option<String>,
    /// As the last merge left it. One that adds nothing keeps its time, and so changes no file.
    pub(super) earlier_summary: Option<Summary>,
    has_warned_of_idling: bool,
    folder: Option<RunFolder>,
    run_record: RunRecord,
    front_end: FrontEnd,
    engine_warnings: EngineWarnings,
    /// The warnings given so far, each with its game.
    game_warnings: Vec<(u64, String)>,
    /// The summary's warnings so far, as text, since that is all that a resumed run has of its own.
    warnings: Vec<String>,
}

impl<'a> Recorder<'a> {
    pub(super) fn new(
        mode: Box<dyn Mode>,
        folder: Option<RunFolder>,
        run_record: &RunRecord,
        front_end: FrontEnd,
        observer: &'a mut dyn Observer,
    ) -> Self {
        let (workers, engine_warnings, warnings) = Default::default();
        Self {
            was_resumed: mode.state().tally.games > 0,
            disputed: [
                folder.iter().flat_map(|folder| disputed_workers(folder.path())).collect(),
                Vec::new(),
            ],
            run_record: run_record.shown(folder.as_ref().map(RunFolder::path)),
            mode,
            observer,
            workers,
            next_wave: None,
            candidates_fault: None,
            earlier_summary: None,
            has_warned_of_idling: false,
            folder,
            front_end,
            engine_warnings,
            game_warnings: Vec::new(),
            warnings,
        }
    }

    pub(super) fn tell(&mut self, event: RunEvent<'_>) {
        self.observer.observe(event, &|| Snapshot { workers: self.workers.clone(), ..self.mode.snapshot() });
    }

    pub(super) fn set_workers(&mut self, workers: Vec<WorkerStatus>) {
        self.check_slots(workers.iter().map(|worker| worker.slots).sum());
        self.workers = workers;
    }

    /// Warns once if the mode cannot keep this many games going.
    pub(super) fn check_slots(&mut self, slots: usize) {
        if let Some(warning) = self.mode.idle_warning(slots.max(1)).filter(|_| !self.has_warned_of_idling) {
            self.has_warned_of_idling = true;
            self.warn(&warning);
        }
    }

    pub(super) fn record(&mut self, mut played: Played, setup: &GameSettings) -> Result<(), Error> {
        if !self.mode.keeps(&played) {
            return Ok(());
        }
        played.number_from(self.mode.state().tally.games + 1);
        let entries: ArrayVec<Entry<'_>, 2> = played.entries().collect();
        let mut data = Vec::new();
        self.mode.absorb(&played.rows);
        self.mode.inspect(&entries, &mut data)?;
        self.folder.as_mut().map(|folder| folder.append(&entries, &played.movetexts, &data)).transpose()?;
        self.tell(RunEvent::Games(&entries));
        for &entry in &entries {
            for warning in self.engine_warnings.about(entry, setup) {
                self.game_warnings.push((entry.row.game, warning.text(self.front_end)));
                self.warn_and_store(&warning)?;
            }
        }
        Ok(())
    }

    /// Goes back to before the first game of these workers, with a mode that has seen none. Returns a job that
    /// the mode has handed out, as a resume does.
    pub(super) fn count_again(
        &mut self,
        mode: Box<dyn Mode>,
        barred: &[String],
        plan: &Plan<'_>,
    ) -> Result<Option<Job>, Error> {
        self.sync()?;
        let (games, mut first) = (std::mem::replace(&mut self.mode, mode).state().tally.games, None);
        if let Some(folder) = self.folder.take().map(RunFolder::into_locked) {
            let (kept, job) = self.mode.recover(folder.path(), barred)?;
            (kept.games < games).then(|| folder.back_up("before-recount")).transpose()?;
            (self.folder, first) = (Some(self.mode.open_folder(folder, plan.settings, &kept)?), job);
        }
        // Its scores are what made the others' look odd.
        for workers in
            self.disputed.iter_mut().filter(|workers| workers.iter().any(|worker| barred.contains(worker)))
        {
            workers.clear();
        }
        self.store_disputed()?;
        let kept = self.mode.state().tally.games;
        for (_, text) in self.game_warnings.extract_if(.., |(game, _)| *game > kept) {
            self.warnings.retain(|warning| *warning != text);
            self.folder.iter().try_for_each(|folder| folder.remove_warning(&text))?;
        }
        self.engine_warnings.forget_after(kept);
        if kept < games {
            self.warn_and_store(&Notice::Cluster(ClusterNotice::Recounted(barred.join(" and "), kept + 1)))?;
        }
        self.tell(RunEvent::WentBack(plan));
        Ok(first)
    }

    pub(super) fn set_disputed(&mut self, workers: Vec<String>) -> Result<(), Error> {
        self.disputed[1] = workers;
        self.store_disputed()
    }

    fn store_disputed(&self) -> Result<(), Error> {
        self.folder.iter().try_for_each(|folder| folder.store_disputed(&self.disputed.concat()))
    }

    /// Keeps the evidence of faults in games that do not count.
    pub(super) fn set_aside(&mut self, mut played: Played, setup: &GameSettings) -> Result<(), Error> {
        let Some(folder) = &mut self.folder else { return Ok(()) };
        played.number_from(played.job.index * played.games.len() as u64 + 1);
        played.entries().try_for_each(|entry| folder.faults.write_uncounted(entry, &setup.names()))
    }

    /// Writes and syncs what is due. Call it often.
    pub(super) fn flush_if_due(&mut self) -> Result<(), Error> {
        let Some(folder) = &mut self.folder else { return Ok(()) };
        folder.write_if_due()?;
        if folder.is_sync_due() { self.sync() } else { Ok(()) }
    }

    pub(super) fn sync(&mut self) -> Result<(), Error> {
        let Some(folder) = &mut self.folder else { return Ok(()) };
        folder.sync()?;
        self.mode.checkpoint(folder)
    }

    /// Shows a warning and keeps it for the summary, unless it has been given already.
    pub(super) fn warn(&mut self, warning: &Notice) {
        let text = warning.text(self.front_end);
        if !self.warnings.contains(&text) {
            self.warnings.extend(warning.is_warning().then_some(text));
            self.tell(RunEvent::Notice(warning));
        }
    }

    /// For a warning that the games alone could not give again after a resume.
    pub(super) fn warn_and_store(&mut self, warning: &Notice) -> Result<(), Error> {
        let text = warning.text(self.front_end);
        if let Some(folder) =
            self.folder.as_ref().filter(|_| warning.is_warning() && !self.warnings.contains(&text))
        {
            folder.store_warning(&text)?;
        }
        self.warn(warning);
        Ok(())
    }

    pub(super) fn report_if_wanted(&mut self, elapsed: Duration) {
        if self.observer.wants_report() {
            let mut warnings = Vec::new();
            let mut summary = self
                .mode
                .describe(&RunStatus { status: None, elapsed, front_end: self.front_end }, &mut warnings);
            summary.record = Some(self.run_record.clone());
            let texts = warnings.iter().map(|warning| warning.text(self.front_end));
            summary.warnings = self
                .warnings
                .iter()
                .cloned()
                .chain(texts.filter(|text| !self.warnings.contains(text)))
                .collect();
            self.tell(RunEvent::Report(&Report::new(summary, &self.mode.state().diagnosis)));
        }
    }

    /// Sums up a run that came to this `end`, and writes its last files.
    pub(super) fn conclude(self, end: Result<Status, Error>, elapsed: Duration) -> Result<Conclusion, Error> {
        let status = Some(*end.as_ref().unwrap_or(&Status::Failed));
        let now = RunStatus { status, elapsed, front_end: self.front_end };
        let data = self.mode.files().data;
        Ok(Conclusion { summary: self.close(&now)?, failure: end.err(), data })
    }

    fn close(mut self, now: &RunStatus) -> Result<Summary, Error> {
        self.sync()?;
        let mut warnings = Vec::new();
        let mut summary = self.mode.describe(now, &mut warnings);
        let is_unchanged =
            |earlier: &mut Summary| (earlier.games, earlier.status) == (summary.games, summary.status);
        let ended = self.earlier_summary.take_if(is_unchanged).and_then(|earlier| earlier.record?.ended);
        summary.record =
            Some(RunRecord { ended: ended.or_else(|| Some(timestamp())), ..self.run_record.clone() });
        summary.next_wave = self.next_wave;
        if let Some((gate, fault)) = summary.gate.as_mut().zip(self.candidates_fault.take()) {
            (gate.passed, gate.reason, gate.explanation) = (false, GateReason::Fault, fault);
        }
        for worker in self.disputed.concat() {
            summary.withhold_verdict(&worker);
            warnings.push(Notice::Cluster(ClusterNotice::Disputed(worker)));
        }
        warnings.iter().for_each(|warning| self.warn(warning));
        summary.warnings = std::mem::take(&mut self.warnings);
        let Some(folder) = self.folder.take() else { return Ok(summary) };
        // A fitted test was decided as the games ran out. Going on later would give it a second chance.
        (summary.status != now.status).then(|| folder.store_length(summary.games)).transpose()?;
        let report = Report::new(summary, &self.mode.state().diagnosis);
        self.tell(RunEvent::Report(&report));
        folder.replace(SUMMARY, &(report.summary.to_json() + "\n"))?;
        self.mode.write(&report.summary, now, &folder)?;
        let replays = replays_from_run(&folder.path().join(GAMES_PGN), &report.diagnosis.notable_games());
        folder.replace(REPORT, &report.page(&replays))?;
        Ok(report.summary)
    }
}
