//! A run from start to end: its settings resolved, its mode played by the loop, its files written.

mod builders;
mod early_checks;
mod engine_files;
mod engine_warnings;
mod first_look;
mod length;
mod main_loop;
mod modes;
mod observer;
mod record;
mod recorder;
mod repeat;
pub(crate) mod request;
mod resolve;
mod revisions;
mod schedule;
mod shards;
mod starts;
mod state;
mod tuning;

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

pub use builders::{Engine, Gate, Match, Progress, Resume, SelfPlay, Tournament, Tune, Worker};
pub(crate) use length::FITTED_SHARE;
use modes::Mode;
pub(crate) use observer::{Observer, Plan, RunEvent};
use recorder::Recorder;
pub(crate) use repeat::Repeat;
use request::Request;
use resolve::Resolved;
pub(crate) use resolve::{Host, build_engines, compare_speed};
pub(crate) use revisions::find_revisions;
use shards::Inputs;
pub(crate) use shards::{Merge, Shard, Share};
use starts::Starts;

use crate::base::{Cause, Error, FrontEnd, Notice};
use crate::builds::Build;
use crate::engines::uci::QUIT_GRACE;
use crate::model::{DataFormat, GameSettings, Job, Settings, Status, Summary};
use crate::output::{Checksums, Destination, LockedFolder, Manifest, Recovered, RunFolder, remove_waiting};
use crate::workers::cluster::ClusterWorkforce;
use crate::workers::remote::Installed;
use crate::workers::{LocalWorkforce, StartedEngines, Workforce};

/// How a run ended. Even one that failed has figures for the games that it played.
pub(crate) struct Conclusion {
    pub(crate) summary: Summary,
    pub(crate) failure: Option<Error>,
    /// The format of its training data, if it writes any.
    pub(crate) data: Option<DataFormat>,
}

/// What may cut short the work before a run's first game.
#[derive(Clone, Copy)]
struct Cutoff<'a> {
    /// The run's time limit counts from here, so it can include a build.
    began: Instant,
    stop: &'a AtomicBool,
}

/// A run that is ready to play.
pub(crate) struct Run {
    settings: Settings,
    games_at_once: usize,
    /// False once the run has been given a share of the cores.
    may_fill_cores: bool,
    book_sha256: Option<String>,
    starts: Starts,
    mode: Box<dyn Mode>,
    /// The job at which a resumed run had stopped.
    first_job: Option<Job>,
    cluster: Option<ClusterWorkforce>,
    started: StartedEngines,
    folder: Option<RunFolder>,
    warnings: Vec<Notice>,
    began: Instant,
    /// They stay in the cache until the run ends.
    builds: Vec<Build>,
    /// The engines of a prepared run that is resumed.
    installed: Option<Installed>,
}

impl Run {
    /// Checks the openings, the engines and the cluster, and only then makes the folder.
    pub(crate) fn create(request: &Request, host: &Host<'_>) -> Result<Self, Error> {
        let (mut resolved, mut built) = resolve::resolve(request, host)?;
        let Resolved { settings, starts, warnings, .. } = &mut resolved;
        let patches = record::complete(settings, request, &built);
        let gather = || Inputs::gather(settings, starts, request.run.reference_nps, host.stop, warnings);
        let inputs = request.run.prepare.then(gather).transpose()?;
        let build_warnings = std::mem::take(&mut built.warnings);
        let mut run = Self::of(resolved, built.into_builds())?.begin(
            request.destination(host.front_end),
            |folder| {
                inputs.iter().try_for_each(|inputs| inputs.copy_into(folder))?;
                patches.copy_into(folder)
            },
        )?;
        // A resumed run builds nothing, and so could not find these again.
        for warning in build_warnings {
            run.folder
                .as_ref()
                .map(|folder| folder.store_warning(&warning.text(host.front_end)))
                .transpose()?;
            run.warnings.push(warning);
        }
        Ok(run)
    }

    /// Joins the cluster of a new run, and makes its folder, to which `add_files` adds what the run was made from.
    fn begin(
        mut self,
        destination: Option<Destination>,
        add_files: impl FnOnce(&Path) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        self.warnings
            .extend(self.settings.should_suggest_short_history().then_some(Notice::ShortHistoryWouldPay));
        self.join_cluster(None)?;
        if let Some(destination) = destination {
            let manifest = Manifest::new(self.settings.clone(), self.book_sha256.clone());
            let folder = LockedFolder::create(&destination, &manifest)?;
            add_files(folder.path())?;
            self.open_folder(folder, &Recovered::default())?;
        }
        Ok(self)
    }

    /// Picks a run up after its last whole job. `amend` may change what does not alter a game.
    pub(crate) fn resume(
        path: &Path,
        host: &Host<'_>,
        amend: impl FnOnce(&mut Settings) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let (folder, mut manifest) = LockedFolder::open(path)?;
        amend(&mut manifest.settings)?;
        let previous_id = manifest.settings.cluster.as_ref().and_then(|cluster| cluster.run_id);
        let mut settings = manifest.settings.clone();
        let installed = shards::install_for_resume(&mut settings, path, host)?;
        let mut run = Self { installed, ..Self::of(Resolved::of_stored(settings, Some(path))?, Vec::new())? };
        run.starts.check_book(manifest.book_sha256.as_deref(), &run.settings)?;
        let (recovered, first_job) = run.mode.recover(path, &[])?;
        let played = recovered.games + recovered.lost_games;
        if run.mode.state().planned_games.is_some_and(|games| games < played) {
            return Err(Cause::FewerGamesThanPlayed { played }.input());
        }
        run.first_job = first_job;
        run.join_cluster(previous_id)?;
        manifest.settings = match run.installed {
            // Its engines and its book are where they are only for now.
            Some(_) => Settings { cluster: run.settings.cluster.clone(), ..manifest.settings },
            None => run.settings.clone(),
        };
        run.warnings.extend(folder.reopen(&manifest, &recovered)?);
        run.open_folder(folder, &recovered)?;
        Ok(run)
    }

    fn of(resolved: Resolved, builds: Vec<Build>) -> Result<Self, Error> {
        let Resolved { settings, games_at_once, starts, started, mut warnings, began, .. } = resolved;
        let book_sha256 = starts.book().map(|book| book.sha256.clone());
        let mode = modes::for_settings(&settings, starts.clone(), &mut warnings)?;
        let (first_job, cluster, folder) = (None, None, None);
        Ok(Self {
            may_fill_cores: settings.may_fill_idle_cores(),
            settings,
            games_at_once,
            book_sha256,
            starts,
            mode,
            first_job,
            cluster,
            started,
            folder,
            warnings,
            began,
            builds,
            installed: None,
        })
    }

    fn join_cluster(&mut self, previous_id: Option<u64>) -> Result<(), Error> {
        let is_strict = self.mode.is_decided_by_a_fault();
        let join = |cluster| ClusterWorkforce::join(&self.settings.setup, cluster, previous_id, is_strict);
        self.cluster = self.settings.cluster.as_ref().map(join).transpose()?;
        Ok(())
    }

    fn open_folder(&mut self, folder: LockedFolder, kept: &Recovered) -> Result<(), Error> {
        self.warnings.extend(folder.lock_warning());
        engine_files::mark_builds(&self.settings.setup, folder.path(), self.settings.shards.is_none());
        self.folder = Some(self.mode.open_folder(folder, &self.settings, kept)?);
        Ok(())
    }

    /// For now, plays no more games at once than these cores hold.
    pub(crate) fn limit_cores(&mut self, cores: usize) {
        self.may_fill_cores = false;
        self.games_at_once = self.games_at_once.min(resolve::games_on(cores, &self.settings.setup));
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.settings
    }

    /// What a later run must share with this one for their games to be added up.
    pub(crate) fn checksums(&self) -> Result<Checksums, Error> {
        Manifest::new(self.settings.storable(), self.book_sha256.clone()).checksums()
    }

    pub(crate) fn folder(&self) -> Option<&Path> {
        self.folder.as_ref().map(RunFolder::path)
    }

    /// `Err` only if the games could not all be stored, since no summary would then be true.
    pub(crate) fn play(self, front_end: FrontEnd, observer: &mut dyn Observer) -> Result<Conclusion, Error> {
        let Self { settings, starts, mode, first_job, cluster, started, folder, warnings, began, .. } = self;
        let (setup, concurrency, _files) =
            (&settings.setup, self.games_at_once, (self.builds, self.installed));
        let deadline = settings.max_time.map(|limit| began + playing_time(limit.get(), setup));
        let end_of_time = settings.max_time.map(|limit| began + limit.get());
        let plan =
            Plan { settings: &settings, openings: mode.state().openings, concurrency, deadline, end_of_time };
        // A spare thread could take the only job, and start engines while the started ones idle.
        let threads = mode.state().jobs_left().clamp(1, concurrency as u64) as usize;
        let write_moves = folder.as_ref().and_then(RunFolder::movetext_writer);
        let notices = started.notices.clone();
        let workforce: Box<dyn Workforce> = match cluster {
            Some(mut cluster) => {
                cluster.write_moves = write_moves;
                Box::new(cluster)
            }
            None => {
                let local = LocalWorkforce::start(setup.clone(), threads, started, write_moves)?;
                Box::new(if self.may_fill_cores { local.filling_idle_cores() } else { local })
            }
        };

        let path = folder.as_ref().map(|folder| folder.path().to_owned());
        let mut recorder = Recorder::new(mode, folder, &settings.record, front_end, observer);
        recorder.tell(RunEvent::Started(&plan));
        warnings.iter().for_each(|warning| recorder.warn(warning));
        if settings.cluster.is_none() {
            recorder.check_slots(concurrency);
        }
        let new_mode = || modes::for_settings(&settings, starts.clone(), &mut Vec::new());
        let ended = main_loop::play(&mut recorder, workforce, first_job, &plan, &notices, &new_mode);
        notices.take_all().for_each(|notice| recorder.warn(&notice));
        recorder.tell(RunEvent::Stopped);
        let conclusion = recorder.conclude(ended?, began.elapsed())?;
        if let Some(path) = path.filter(|_| conclusion.summary.status.is_some_and(Status::is_complete)) {
            engine_files::mark_builds(setup, &path, false);
            remove_waiting(&path);
        }
        Ok(conclusion)
    }
}

/// Keeps a little of the limit back for closing the engines and the files.
fn playing_time(limit: Duration, setup: &GameSettings) -> Duration {
    let for_engines = if setup.has_bundles() { QUIT_GRACE } else { Duration::ZERO };
    limit - (for_engines + (limit / 20).min(Duration::from_secs(2))).min(limit / 2)
}
