//! A run from start to end: its settings resolved, its mode played by the loop, its files written.

mod builders;
mod engine_files;
mod engine_warnings;
mod first_look;
mod main_loop;
mod modes;
mod observer;
mod recorder;
mod resolve;
mod schedule;
mod starts;
mod state;
mod tuning;
mod worker_comparison;

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

pub(crate) use builders::NewRun;
pub use builders::{Engine, Gate, Match, Progress, Resume, SelfPlay, Tournament, Tune, Worker};
use modes::{Mode, RunStatus};
pub(crate) use observer::{Observer, Plan, RunEvent};
use recorder::Recorder;
use resolve::Resolved;

use crate::base::{Cause, Error, FrontEnd, Notice};
use crate::engines::uci::QUIT_GRACE;
use crate::formats::Tables;
use crate::model::{GameSettings, Job, Settings, Status, Summary};
use crate::output::{Checksums, Destination, LockedFolder, Manifest, Recovered, RunFolder};
use crate::workers::cluster::ClusterWorkforce;
use crate::workers::{LocalWorkforce, StartedEngines, Workforce, vet};

/// How a run ended. Even one that failed has figures for the games that it played.
pub(crate) struct Conclusion {
    pub(crate) summary: Summary,
    pub(crate) failure: Option<Error>,
}

/// What may cut short the work before a run's first game.
#[derive(Clone, Copy)]
pub(crate) struct Cutoff<'a> {
    /// The run's time limit counts from here, so it can include a build.
    pub(crate) began: Instant,
    pub(crate) stop: &'a AtomicBool,
}

impl Default for Cutoff<'_> {
    fn default() -> Self {
        static NEVER: AtomicBool = AtomicBool::new(false);
        Self { began: Instant::now(), stop: &NEVER }
    }
}

/// A run that is ready to play.
pub(crate) struct Run {
    settings: Resolved,
    mode: Box<dyn Mode>,
    /// The job at which a resumed run had stopped.
    first_job: Option<Job>,
    cluster: Option<ClusterWorkforce>,
    started: StartedEngines,
    folder: Option<RunFolder>,
    warnings: Vec<Notice>,
    began: Instant,
}

impl Run {
    /// Checks the openings, the engines and the cluster, and only then makes the folder.
    pub(crate) fn create(
        settings: Settings,
        destination: Option<&Destination>,
        cutoff: Cutoff<'_>,
    ) -> Result<Self, Error> {
        destination.map(Destination::check).transpose()?;
        engine_files::check_logs(&settings, destination.and_then(Destination::chosen))?;
        let copy_warnings = destination.map(|_| engine_files::keep_copies(&settings.setup));
        let mut run = Self::prepare(settings, cutoff)?;
        run.warnings.extend(copy_warnings.unwrap_or_default());
        run.warnings
            .extend(run.settings.should_suggest_short_history().then_some(Notice::ShortHistoryWouldPay));
        run.join_cluster(None)?;
        if let Some(destination) = destination {
            let manifest = Manifest::new(run.settings.clone(), run.settings.book_sha256.clone());
            run.open_folder(LockedFolder::create(destination, &manifest)?, &Recovered::default())?;
        }
        Ok(run)
    }

    /// Picks a run up after its last whole job. `amend` may change what does not alter a game.
    pub(crate) fn resume(
        path: &Path,
        amend: impl FnOnce(&mut Settings) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let (folder, mut manifest) = LockedFolder::open(path)?;
        amend(&mut manifest.settings)?;
        let previous_id = manifest.settings.cluster.as_ref().and_then(|cluster| cluster.run_id);
        engine_files::check_logs(&manifest.settings, Some(path))?;
        let copy_warnings = engine_files::keep_copies(&manifest.settings.setup);
        let mut run = Self::prepare(manifest.settings, Cutoff::default())?;
        run.warnings.extend(copy_warnings);
        if run.settings.book_sha256 != manifest.book_sha256 {
            let book =
                run.settings.openings.file.as_deref().unwrap_or(Path::new("the default suite")).display();
            return Err(Error::input(format!(
                "{book} has changed since the run began; put the old book back, or start a new run"
            )));
        }
        let (recovered, first_job) = run.mode.recover(&folder)?;
        let played = recovered.games + recovered.lost_games;
        if run.mode.state().planned_games.is_some_and(|games| games < played) {
            return Err(Cause::FewerGamesThanPlayed { played }.input());
        }
        run.first_job = first_job;
        run.join_cluster(previous_id)?;
        manifest.settings = run.settings.clone();
        run.warnings.extend(folder.reopen(&manifest, &recovered)?);
        run.open_folder(folder, &recovered)?;
        Ok(run)
    }

    fn prepare(settings: Settings, cutoff: Cutoff<'_>) -> Result<Self, Error> {
        let (began, mut warnings) = (cutoff.began, Vec::new());
        let (settings, starts, started) = Resolved::new(settings, cutoff, &mut warnings)?;
        let mode = modes::for_settings(&settings, starts, &mut warnings)?;
        Ok(Self { settings, mode, first_job: None, cluster: None, started, folder: None, warnings, began })
    }

    fn join_cluster(&mut self, previous_id: Option<u64>) -> Result<(), Error> {
        let is_strict = self.mode.is_decided_by_a_fault();
        let join = |cluster| ClusterWorkforce::join(&self.settings.setup, cluster, previous_id, is_strict);
        self.cluster = self.settings.cluster.as_ref().map(join).transpose()?;
        Ok(())
    }

    fn open_folder(&mut self, folder: LockedFolder, kept: &Recovered) -> Result<(), Error> {
        self.warnings.extend(folder.lock_warning());
        engine_files::mark_builds(&self.settings.setup, folder.path(), true);
        let folder = self.folder.insert(RunFolder::open(folder, &self.settings, self.mode.files(), kept)?);
        // Before anything is written, so that no data is ever found without a checkpoint.
        self.mode.checkpoint(folder)?;
        folder.write_headers()
    }

    /// Adds warnings about what was done before the run, such as a build. They outlast a resume.
    pub(crate) fn with_warnings(mut self, warnings: &[Notice]) -> Result<Self, Error> {
        for warning in warnings {
            let text = warning.text(FrontEnd::CommandLine);
            self.folder.as_ref().map(|folder| folder.store_warning(&text)).transpose()?;
        }
        self.warnings.extend_from_slice(warnings);
        Ok(self)
    }

    /// Refuses a bad book or bad tables ahead of slow work, such as a build.
    pub(crate) fn check_files(settings: &Settings) -> Result<(), Error> {
        if let Some(rule) = &settings.setup.rules.adjudication.syzygy {
            Tables::open(&rule.folders).map_err(Error::input)?;
        }
        match &settings.openings.file {
            // Not a pipe, which can be read only once.
            Some(file) if file.is_file() || !file.exists() => starts::Starts::load(settings).map(drop),
            _ => Ok(()),
        }
    }

    /// Refuses all that can be refused without a game or a folder.
    pub(crate) fn check(mut settings: Settings) -> Result<(), Error> {
        Self::check_files(&settings)?;
        // Or a tuning would play to find its length.
        settings.games.get_or_insert(2);
        tuning::plan(&mut settings, Cutoff::default(), &mut Vec::new())?;
        vet(&settings.setup, false).map(drop)
    }

    /// For now, plays no more games at once than these cores hold.
    pub(crate) fn limit_cores(&mut self, cores: usize) {
        let threads = self.settings.setup.most_threads();
        self.settings.games_at_once = self.settings.games_at_once.min(cores / threads).max(1);
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.settings
    }

    /// What a later run must share with this one for their games to be added up.
    pub(crate) fn checksums(&self) -> Result<Checksums, Error> {
        Manifest::new(self.settings.storable(), self.settings.book_sha256.clone()).checksums()
    }

    pub(crate) fn folder(&self) -> Option<&Path> {
        self.folder.as_ref().map(RunFolder::path)
    }

    /// `Err` only if the games could not all be stored, since no summary would then be true.
    pub(crate) fn play(self, front_end: FrontEnd, observer: &mut dyn Observer) -> Result<Conclusion, Error> {
        let Self { settings, mode, first_job, cluster, started, folder, warnings, began } = self;
        let (setup, concurrency) = (&settings.setup, settings.games_at_once);
        let deadline = settings.max_time.map(|limit| began + playing_time(limit.get(), setup));
        let end_of_time = settings.max_time.map(|limit| began + limit.get());
        let plan =
            Plan { settings: &settings, openings: mode.state().openings, concurrency, deadline, end_of_time };
        // A spare thread could take the only job, and start engines while the started ones idle.
        let threads = mode.state().jobs_left().clamp(1, concurrency as u64) as usize;
        let workforce: Box<dyn Workforce> = match cluster {
            Some(cluster) => Box::new(cluster),
            None => {
                let write_moves = folder.as_ref().and_then(RunFolder::movetext_writer);
                Box::new(LocalWorkforce::start(setup.clone(), threads, started, write_moves)?)
            }
        };

        let path = folder.as_ref().map(|folder| folder.path().to_owned());
        let mut recorder = Recorder::new(mode, folder, front_end, observer);
        recorder.tell(RunEvent::Started(&plan));
        warnings.iter().for_each(|warning| recorder.warn(warning));
        if settings.cluster.is_none() {
            recorder.check_slots(concurrency);
        }
        let ended = main_loop::play(&mut recorder, workforce, first_job, setup, deadline);
        setup.notices.take_all().for_each(|notice| recorder.warn(&notice));
        recorder.tell(RunEvent::Stopped);
        let ended = ended?;
        let status = Some(*ended.as_ref().unwrap_or(&Status::Failed));
        let summary = recorder.close(&RunStatus { status, elapsed: began.elapsed(), front_end })?;
        if let (Some(path), Some(Status::Finished | Status::OutOfOpenings)) = (path, status) {
            engine_files::mark_builds(setup, &path, false);
        }
        Ok(Conclusion { summary, failure: ended.err() })
    }
}

/// Keeps a little of the limit back for closing the engines and the files.
fn playing_time(limit: Duration, setup: &GameSettings) -> Duration {
    let for_engines = if setup.has_bundles() { QUIT_GRACE } else { Duration::ZERO };
    limit - (for_engines + (limit / 20).min(Duration::from_secs(2))).min(limit / 2)
}
