//! Resolving a request: the one step that builds its engines, fills in its defaults, checks it against the
//! files, the engines and the machine, and plays whatever must be played before the run's own games.

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use super::first_look::{Circumstances, SpeedComparison};
use super::request::{Kind, Request};
use super::revisions::{self, Built, Sources};
use super::starts::Starts;
use super::{Cutoff, engine_files, first_look, length, record, tuning};
use crate::base::{Error, FrontEnd, Notice, os};
use crate::builds::Build;
use crate::chess::Variant;
use crate::engines::uci::Declared;
use crate::model::{EngineSpec, GameSettings, Settings, gate};
use crate::output::Destination;
use crate::stats::StopRule;
use crate::workers::{self, StartedEngines, cluster, default_concurrency, signature};

/// What a front end lends a request while it is resolved.
pub(crate) struct Host<'a> {
    pub(crate) front_end: FrontEnd,
    pub(crate) stop: &'a AtomicBool,
    /// Shows a line about slow work.
    pub(crate) tell: &'a dyn Fn(String),
    /// Returns once the run may play, with its share of the cores if it does not have them all.
    pub(crate) await_cores: &'a dyn Fn() -> Option<usize>,
}

impl Host<'_> {
    /// One that says nothing, and is never stopped.
    pub(crate) fn quiet(front_end: FrontEnd) -> Self {
        static NEVER: AtomicBool = AtomicBool::new(false);
        Self { front_end, stop: &NEVER, tell: &drop, await_cores: &|| None }
    }

    /// For work that has no observer to take its warnings.
    fn warn(&self, warnings: &[Notice]) {
        warnings.iter().for_each(|warning| (self.tell)(format!("warning: {}", warning.text(self.front_end))));
    }
}

/// Settings that nothing changes afterwards, with what was opened to check them.
pub(super) struct Resolved {
    pub(super) settings: Settings,
    pub(super) games_at_once: usize,
    pub(super) starts: Starts,
    pub(super) started: StartedEngines,
    pub(super) warnings: Vec<Notice>,
    /// The time limit counts from here.
    pub(super) began: Instant,
    free_bytes: Option<u64>,
    /// The options of the engine in each of these places.
    declared: Vec<(usize, Declared)>,
}

impl Request {
    /// Only the command makes a folder unasked.
    pub(crate) fn destination(&self, front_end: FrontEnd) -> Option<Destination> {
        let chosen = self.output.out.clone().map(Destination::Chosen);
        chosen.or((front_end == FrontEnd::CommandLine).then_some(Destination::Fresh))
    }

    /// The command that plays the same gate without its folder, unless only that holds the work.
    fn command_for_any_clone(&self, built: &Built, settings: &Settings) -> Option<String> {
        let (mut same, records) = (self.clone(), built.revisions.iter().map(|revision| &revision.record));
        if records.clone().any(|record| record.uncommitted) {
            return None;
        }
        (same.run.seed, same.run.build_on_workers, same.run.prepare) = (Some(settings.seed), false, false);
        if self.test.is_fit() {
            // Another machine would fit other bounds to the time.
            (same.extent.games, same.extent.max_time) = (StopRule::new(settings.sprt?).largest_games(), None);
        }
        same.pin(records.map(|record| Some(record.commit.clone())));
        same.line()
    }
}

/// Builds a request's revisions. Keep the builds for as long as the engines are used.
pub(crate) fn build_engines(
    request: &Request,
    host: &Host<'_>,
) -> Result<(Vec<EngineSpec>, Vec<Build>), Error> {
    let (mut engines, built) = Sources::of(request)?.build(request, host)?;
    host.warn(&built.warnings);
    request.complete_engines(&mut engines).map(|()| (engines, built.into_builds()))
}

/// Builds the engines. Returns the settings, and whether the user chose the limit in them.
fn build_settings(request: &Request, host: &Host<'_>) -> Result<(Settings, bool, Built), Error> {
    let record = record::begun_here();
    request.builds_revisions().then(|| request.check_files()).transpose()?;
    let sources = Sources::of(request)?;
    request.has_range().then(|| request.check_with(&sources)).transpose()?;
    let (engines, mut built) = sources.build(request, host)?;
    // From what the sides hold, so that neither a retry nor an empty commit draws new openings.
    let gates_seed = if sources.facts.len() == engines.len() {
        gate::seed_from(sources.facts.iter().map(|facts| facts.tree.clone()))
    } else {
        gate::seed_from(engines.iter().map(gate::identity))
    };
    let (has_given_limit, mut settings) = (request.gives_limit(&engines), request.settings(engines)?);
    settings.record = record;
    request.follows.as_ref().map(|earlier| revisions::check_unchanged(&settings, earlier)).transpose()?;
    if settings.gate.is_some() {
        settings.seed = request.run.seed.unwrap_or(gates_seed);
    }
    if request.kind == Kind::Bisect {
        revisions::merge_alike(&mut settings, &sources, &mut built, host.stop);
    }
    Ok((settings, has_given_limit, built))
}

/// What `runner speed` finds of the two engines of a gate's request.
pub(crate) fn compare_speed(
    request: &Request,
    uses_bench: bool,
    host: &Host<'_>,
) -> Result<SpeedComparison, Error> {
    request.check_sides()?;
    let (mut settings, has_given_limit, built) = build_settings(request, host)?;
    if has_given_limit {
        return Err(Error::input(
            "runner speed chooses its own limit; leave out tc=, st=, nodes= and depth=",
        ));
    }
    let (mut warnings, cutoff) = (built.warnings.clone(), Cutoff { began: Instant::now(), stop: host.stop });
    let starts = open_files(&mut settings, &mut warnings)?;
    let mut resolved = Resolved::start_engines(settings, starts, warnings, cutoff.began)?;
    resolved.started.shut_down();
    let Resolved { settings, starts, declared, warnings, games_at_once, .. } = &resolved;
    host.warn(warnings);
    let (trees, threads) = (built.trees(), os::cores().min(*games_at_once));
    let given = Circumstances { request, has_given_limit, declared, trees, threads, cutoff };
    first_look::compare_speed(settings, starts, &given, uses_bench, host.tell)
}

/// Keep the builds until the run ends.
pub(super) fn resolve(request: &Request, host: &Host<'_>) -> Result<(Resolved, Built), Error> {
    let (asked_at, destination) = (Instant::now(), request.destination(host.front_end));
    request.check_sides()?;
    request.check_sharding()?;
    destination.as_ref().map(Destination::check).transpose()?;
    let (mut settings, has_given_limit, built) = build_settings(request, host)?;
    let mut warnings = Vec::new();
    engine_files::check_logs(&settings, request.output.out.as_deref())?;
    let keep_copies = |setup: &GameSettings| {
        destination.iter().flat_map(|_| engine_files::keep_copies(setup)).collect::<Vec<_>>()
    };
    warnings.extend(keep_copies(&settings.setup));
    // Only a run that may go on later or elsewhere is ever compared.
    let may_move = destination.is_some() || settings.cluster.is_some();

    // A gate's time limit is its CI job's, and so includes the builds.
    let spent = if request.kind == Kind::Gate { asked_at.elapsed() } else { Default::default() };
    let cores = (host.await_cores)();
    let cutoff = Cutoff { began: Instant::now() - spent, stop: host.stop };
    let starts = open_files(&mut settings, &mut warnings)?;
    tuning::choose_parameters(&mut settings, &request.tuning, &mut warnings)?;
    let mut resolved = Resolved::start_engines(settings, starts, warnings, cutoff.began)?;
    resolved.check_fractions()?;
    if may_move && resolved.gather_defaults()? {
        resolved.warnings.extend(keep_copies(&resolved.settings.setup));
    }

    let at_once = resolved.at_once_on(cores);
    let Resolved { settings, starts, declared, warnings, .. } = &mut resolved;
    warnings.extend(tuning::fix_length(settings, starts, at_once, cutoff, host.tell)?);
    if request.kind == Kind::Gate {
        if !settings.setup.is_timed() {
            (host.tell)("Taking a first look at both engines".into());
        }
        let (trees, threads, variant) = (built.trees(), at_once.min(os::cores()), settings.setup.variant);
        let given = Circumstances { request, has_given_limit, declared, trees, threads, cutoff };
        first_look::take(settings, starts, &given)?;
        resolved.follow_first_look(variant)?;
    }
    if may_move {
        let signing = Instant::now();
        resolved.warnings.extend(signature::sign(&mut resolved.settings.setup.engines, host.stop));
        resolved.leave_uncounted(signing);
    }
    let at_once = resolved.at_once_on(cores);
    let Resolved { settings, starts, began, warnings, .. } = &mut resolved;
    // No machine here can time a prepared run, so its test is fitted to its games alone.
    if request.test.is_fit() && !request.run.prepare {
        let cutoff = Cutoff { began: *began, ..cutoff };
        warnings.extend(length::fit_test(settings, starts, at_once, cutoff, host.tell)?);
    }
    let command = settings.gate.as_ref().and_then(|_| request.command_for_any_clone(&built, settings));
    if let Some(rules) = &mut settings.gate {
        rules.command = command;
    }
    Ok((if request.run.prepare { resolved } else { resolved.fit_to_workers()? }, built))
}

/// The games that these cores hold at once.
pub(super) fn games_on(cores: usize, setup: &GameSettings) -> usize {
    (cores / setup.cores_a_game()).max(1)
}

/// Call it before any library is loaded, and any thread started.
pub(super) fn supervise_libraries(setup: &GameSettings) -> Result<(), String> {
    if setup.has_library_in_process() {
        os::supervise().map_err(|cause| format!("cannot start a process: {cause}"))?;
    }
    Ok(())
}

fn open_files(settings: &mut Settings, warnings: &mut Vec<Notice>) -> Result<Starts, Error> {
    let Settings { setup, cluster, .. } = settings;
    workers::verify_files(setup)?;
    supervise_libraries(setup).map_err(Error::aborted)?;
    cluster.as_ref().map(|cluster| cluster::check_address(&cluster.address)).transpose()?;
    setup.open_tables()?;
    let starts = Starts::load(settings)?;
    warnings.extend(starts.book().into_iter().flat_map(|book| &book.warnings).cloned());
    Ok(starts)
}

impl Resolved {
    /// For a run that was resolved when it began.
    pub(super) fn of_stored(mut settings: Settings, folder: Option<&Path>) -> Result<Self, Error> {
        engine_files::check_logs(&settings, folder)?;
        let (mut warnings, began) = (engine_files::keep_copies(&settings.setup), Instant::now());
        let starts = open_files(&mut settings, &mut warnings)?;
        let mut resolved = Self::start_engines(settings, starts, warnings, began)?;
        let comparing = Instant::now();
        signature::compare(&resolved.settings.setup.engines)?;
        resolved.leave_uncounted(comparing);
        resolved.fit_to_workers()
    }

    /// The games to play at once, given a share of the cores.
    fn at_once_on(&self, cores: Option<usize>) -> usize {
        cores.map_or(usize::MAX, |cores| games_on(cores, &self.settings.setup)).min(self.games_at_once)
    }

    /// The look may have chosen a clock, more threads, or another variant than `asked_for`.
    fn follow_first_look(&mut self, asked_for: Variant) -> Result<(), Error> {
        let Settings { setup, concurrency, .. } = &self.settings;
        self.started.shut_down();
        self.games_at_once = concurrency.unwrap_or_else(|| default_concurrency(setup, self.free_bytes));
        if setup.variant != asked_for {
            self.starts = Starts::load(&self.settings)?;
        }
        Ok(())
    }

    /// Takes the time since then off the time limit's count, unless that is a CI job's.
    fn leave_uncounted(&mut self, since: Instant) {
        if self.settings.gate.is_none() {
            self.began += since.elapsed();
        }
    }

    fn start_engines(
        mut settings: Settings,
        starts: Starts,
        mut warnings: Vec<Notice>,
        began: Instant,
    ) -> Result<Self, Error> {
        // Before the started engines take their share.
        let free_bytes = os::available_memory();
        let Settings { setup, cluster, concurrency, .. } = &mut settings;
        let check = workers::vet(setup, cluster.is_none())?;
        warnings.extend(check.warnings);
        for (place, options) in &check.declared {
            setup.engines[*place].declared = EngineSpec::declared_needs(options);
        }
        let games_at_once = concurrency.unwrap_or_else(|| default_concurrency(setup, free_bytes));
        let (started, declared) = (check.engines, check.declared);
        Ok(Self { settings, games_at_once, starts, started, warnings, began, free_bytes, declared })
    }

    /// fastchess's command lines get no refusal, since that sends such a value too.
    fn check_fractions(&self) -> Result<(), Error> {
        let setup = &self.settings.setup;
        for (place, declared) in self.declared.iter().filter(|_| !setup.handling.skips_bad_options) {
            let EngineSpec { name, options, .. } = &setup.engines[*place];
            let checked =
                options.iter().try_for_each(|(option, value)| declared.check_fraction(option, value));
            checked.map_err(|cause| Error::input(format!("{name}: {cause}")))?;
        }
        Ok(())
    }

    /// Adds the files that the defaults of the engines' options name. Returns whether there are any.
    fn gather_defaults(&mut self) -> Result<bool, Error> {
        let files =
            |setup: &GameSettings| setup.bundles().map(|(_, program)| program.files.len()).sum::<usize>();
        let before = files(&self.settings.setup);
        for (place, declared) in &self.declared {
            let EngineSpec { source, options, .. } = &mut self.settings.setup.engines[*place];
            source
                .bundle_mut()
                .map(|program| program.gather_defaults(&declared.text_defaults(), options))
                .transpose()?;
        }
        Ok(files(&self.settings.setup) > before)
    }

    fn fit_to_workers(mut self) -> Result<Self, Error> {
        let (Settings { setup, cluster, .. }, concurrency) = (&mut self.settings, self.games_at_once);
        if let Some(cluster) = cluster {
            signature::sign_worker_builds(&mut setup.engines)?;
            cluster::resolve(setup, cluster, &self.starts.speed_sample())?;
        } else {
            setup.has_bundles().then(|| workers::allow_pipes(concurrency)).transpose()?;
            self.warnings.extend(too_few_cores(setup, concurrency));
            let free = self.free_bytes.map(|bytes| bytes >> 20);
            self.warnings.extend(free.and_then(|free| too_little_memory(setup, concurrency, free)));
        }
        Ok(self)
    }
}

/// Sharing cores changes results only under a clock.
fn too_few_cores(setup: &GameSettings, concurrency: usize) -> Option<Notice> {
    let (threads, cores) = (setup.cores_a_game(), os::cores());
    (setup.is_timed() && concurrency * threads > cores).then_some(Notice::TooFewCores {
        concurrency,
        threads,
        cores,
    })
}

/// In megabytes.
fn too_little_memory(setup: &GameSettings, concurrency: usize, free: u64) -> Option<Notice> {
    let mut sizes: Vec<u64> =
        setup.engines.iter().filter_map(|engine| engine.numeric_option("Hash")).collect();
    sizes.sort_unstable();
    let per_game = sizes.into_iter().rev().take(2).fold(0, u64::saturating_add);
    let needed = per_game.saturating_mul(concurrency as u64);
    (needed > free).then_some(Notice::TooLittleMemory { needed, free, concurrency })
}
