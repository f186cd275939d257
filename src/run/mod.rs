//! A run from start to end: schedule, workers, records, statistics, stop or go on.

mod books;
mod concerns;
mod ledger;
mod machines;
mod observer;

use std::path::Path;
use std::time::{Duration, Instant};

use books::Books;
use ledger::{Ledger, Stop};
pub(crate) use observer::{Observer, Plan, RunEvent};

use crate::cluster::{self, ClusterWorkforce};
use crate::coordinator::{
    self, Coordinator, LocalWorkforce, News, Schedule, Starts, Vetted, Workforce, default_concurrency,
};
use crate::error::{Cause, Error};
use crate::notice::Notice;
use crate::os;
use crate::records::{Destination, LockedFolder, Manifest, Replay, Row, RunFolder, Status, Summary};
use crate::setting::FrontEnd;
use crate::settings::{EngineSpec, Settings, Setup};
use crate::tablebase::Tables;
use crate::uci::QUIT_GRACE;

/// The longest that the run goes without a look at the clock, the disk and the user.
const TICK: Duration = Duration::from_millis(50);

/// How a run ended. Even one that failed has figures for the games that it played.
pub(crate) struct Conclusion {
    pub(crate) summary: Summary,
    pub(crate) failure: Option<Error>,
}

pub(crate) struct Run {
    settings: Settings,
    schedule: Schedule,
    concurrency: usize,
    /// Until play begins. A cluster is joined early, so that one out of reach leaves no folder.
    cluster: Option<ClusterWorkforce>,
    vetted: Vetted,
    began: Instant,
    books: Books,
}

impl Run {
    /// Checks the openings and the engines, and only then makes the folder.
    pub(crate) fn create(settings: Settings, destination: Option<&Destination>) -> Result<Self, Error> {
        destination.map(Destination::check).transpose()?;
        let mut run = Self::prepare(settings)?;
        run.join_cluster()?;
        if let Some(destination) = destination {
            let manifest = Manifest::new(run.settings.clone(), run.book_sha256());
            run.books.folder = Some(LockedFolder::create(destination, &manifest)?);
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
        for engine in &mut manifest.settings.setup.engines {
            engine.verify().map_err(|cause| Error::input(format!("{}: {cause}", engine.name)))?;
        }
        let mut run = Self::prepare(manifest.settings.clone())?;
        if run.book_sha256() != manifest.book_sha256 {
            let book =
                run.settings.openings.file.as_deref().unwrap_or(Path::new("the default suite")).display();
            return Err(Error::input(format!(
                "{book} has changed since the run began; put the old book back, or start a new run"
            )));
        }
        let recovered = folder.recover(&manifest.settings, &mut run)?;
        let played = recovered.most_games()?;
        if run.schedule.games().is_some_and(|games| games < played) {
            return Err(Cause::FewerGamesThanPlayed { played }.input());
        }
        run.join_cluster()?;
        manifest.settings.cluster.clone_from(&run.settings.cluster);
        let (folder, warnings) = recovered.reopen(&manifest)?;
        run.books.folder = Some(folder);
        run.books.warnings.extend(warnings);
        Ok(run)
    }

    fn join_cluster(&mut self) -> Result<(), Error> {
        let Settings { setup, cluster, .. } = &mut self.settings;
        self.cluster = cluster.as_mut().map(|cluster| ClusterWorkforce::join(setup, cluster)).transpose()?;
        Ok(())
    }

    fn book_sha256(&self) -> Option<String> {
        self.schedule.starts().book().map(|book| book.sha256().to_owned())
    }

    fn prepare(mut settings: Settings) -> Result<Self, Error> {
        let began = Instant::now();
        settings.cluster.as_ref().map(|cluster| cluster::check_address(&cluster.address)).transpose()?;
        if let Some(rule) = &mut settings.setup.rules.adjudication.syzygy {
            Tables::open(&rule.folders).and_then(|tables| rule.use_tables(tables)).map_err(Error::input)?;
        }
        let starts = Starts::load(&settings)?;
        let mut warnings = starts.book().map(|book| book.warnings().to_vec()).unwrap_or_default();
        // Before the vetted engines take their share.
        let free_bytes = os::available_memory();
        let (objections, vetted) = coordinator::vet(&mut settings.setup, settings.cluster.is_none())?;
        warnings.extend(objections);
        let concurrency =
            settings.concurrency.unwrap_or_else(|| default_concurrency(&settings.setup, free_bytes));
        if settings.cluster.is_none() {
            settings.setup.has_programs().then(|| coordinator::allow_pipes(concurrency)).transpose()?;
            warnings.extend(crowding(&settings.setup, concurrency));
        }
        if settings.gate.is_some() && settings.setup.is_timed() {
            warnings.push(Notice::GateUnderClock);
        }
        let mut books = Books::new(Ledger::new(&settings, starts.len()), warnings);
        let schedule = Schedule::new(&settings, starts);
        books.ledger.planned_games = schedule.games();
        Ok(Self { schedule, settings, concurrency, cluster: None, vetted, began, books })
    }

    /// Makes what was done before the run, such as a build, count towards its time limit.
    pub(crate) fn counting_time_from(self, began: Instant) -> Self {
        Self { began, ..self }
    }

    fn deadline(&self) -> Option<Instant> {
        self.settings.max_time.map(|limit| self.began + playing_time(limit.get(), &self.settings.setup))
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.settings
    }

    pub(crate) fn folder(&self) -> Option<&Path> {
        self.books.folder.as_ref().map(RunFolder::path)
    }

    /// `Err` only if the games could not all be stored, since no summary would then be true.
    pub(crate) fn play(
        mut self,
        front_end: FrontEnd,
        observer: &mut dyn Observer,
    ) -> Result<Conclusion, Error> {
        self.books.note_harvest();
        self.books.front_end = front_end;
        let plan = Plan {
            settings: &self.settings,
            openings: self.schedule.starts().len(),
            concurrency: self.concurrency,
            deadline: self.deadline(),
        };
        self.books.tell(RunEvent::Started(&plan), observer);
        for warning in &self.books.warnings {
            self.books.tell(RunEvent::Notice(warning), observer);
        }
        let ended = self.play_jobs(observer);
        self.books.tell(RunEvent::Stopped, observer);
        let ended = ended?;
        if let Some(warning) = self.transposed_openings() {
            self.books.warn(warning, observer);
        }
        let status = *ended.as_ref().unwrap_or(&Status::Failed);
        let summary = self.books.close(status, &self.settings, self.began.elapsed(), observer)?;
        Ok(Conclusion { summary, failure: ended.err() })
    }

    fn transposed_openings(&self) -> Option<Notice> {
        let jobs = self.books.ledger.jobs;
        let repeats = self.schedule.transpositions(jobs);
        (repeats * 100 > jobs).then_some(Notice::Transpositions { repeats, pairs: jobs })
    }

    /// The outer error is the disk's; the inner one leaves the records whole.
    fn play_jobs(&mut self, observer: &mut dyn Observer) -> Result<Result<Status, Error>, Error> {
        let deadline = self.deadline();
        let workforce: Box<dyn Workforce> = match self.cluster.take() {
            Some(cluster) => Box::new(cluster),
            None => {
                let vetted = std::mem::take(&mut self.vetted);
                // A spare thread could take the only job, and start engines while the vetted ones idle.
                let jobs = self.schedule.end().saturating_sub(self.books.next_job());
                let threads = jobs.clamp(1, self.concurrency as u64) as usize;
                Box::new(LocalWorkforce::start(self.settings.setup.clone(), threads, vetted)?)
            }
        };
        let mut coordinator = Coordinator::new(self.schedule.jobs_from(self.books.next_job()), workforce);
        loop {
            match self.books.ledger.stop.take() {
                Some(Stop::Decided) => return Ok(Ok(Status::Finished)),
                Some(Stop::OutOfOpenings) => return Ok(Ok(Status::OutOfOpenings)),
                Some(Stop::Hopeless(why)) => return Ok(Err(why.aborted())),
                None if coordinator.is_finished() => {
                    let is_short = self.settings.event.self_play().is_some();
                    return Ok(Ok(if is_short { Status::OutOfOpenings } else { Status::Finished }));
                }
                None if observer.wants_to_stop() => return Ok(Ok(Status::Interrupted)),
                None if deadline.is_some_and(|deadline| Instant::now() >= deadline) => {
                    return Ok(Ok(Status::OutOfTime));
                }
                None => {}
            }
            match coordinator.next(TICK) {
                Ok(Some(played)) => self.books.enter(&played, &self.settings.setup, observer)?,
                Ok(None) => {}
                Err(failure) => return Ok(Err(failure)),
            }
            while let Some(news) = coordinator.news() {
                match news {
                    News::Notice(notice) => match Notice::Cluster(notice) {
                        warning if warning.is_warning() => self.books.warn_for_good(warning, observer)?,
                        notice => self.books.tell(RunEvent::Notice(&notice), observer),
                    },
                    News::Workers(workers) => self.books.ledger.workers = workers,
                }
            }
            self.books.folder.as_mut().map(RunFolder::keep_up).transpose()?;
            self.books.tell(RunEvent::Tick, observer);
        }
    }
}

impl Replay for Run {
    fn expected(&self) -> Vec<(u64, [usize; 2])> {
        let job = self.schedule.job(self.books.ledger.jobs);
        job.seatings.iter().map(|&seating| (job.opening.number, seating)).collect()
    }

    fn enter(&mut self, rows: &[Row]) {
        self.books.ledger.enter(rows);
    }
}

/// Keeps a little of the limit back for closing the engines and the files.
fn playing_time(limit: Duration, setup: &Setup) -> Duration {
    let for_engines = if setup.has_programs() { QUIT_GRACE } else { Duration::ZERO };
    limit - (for_engines + (limit / 20).min(Duration::from_secs(2))).min(limit / 2)
}

/// Sharing cores changes results only under a clock.
fn crowding(setup: &Setup, concurrency: usize) -> Option<Notice> {
    let threads = setup.engines.iter().map(EngineSpec::threads).max()?;
    let cores = os::cores();
    (setup.is_timed() && concurrency * threads > cores).then_some(Notice::TooFewCores {
        concurrency,
        threads,
        cores,
    })
}
