//! Trying each engine, before the first game and before anything is written.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use super::instance::{Instance, WorkerContext, again_if_rebuilt};
use super::thread_pool::STACK_BYTES;
use crate::base::{Cause, Error, Notice, NoticeQueue, os};
use crate::engines::STOP_GRACE;
use crate::engines::bundle::check_folders;
use crate::engines::uci::{Declared, Launch, NumericOption, UciPlayer};
use crate::model::{EngineSpec, GameSettings, Settings, Source};

/// Running engines with their places in the setup, for the first worker to begin with.
#[derive(Default)]
pub(crate) struct StartedEngines {
    pub(super) players: Vec<(usize, UciPlayer)>,
    /// Where they leave their warnings, as do the engines that the workers start later.
    pub(crate) notices: NoticeQueue,
}

impl StartedEngines {
    /// For when the settings that they were started with no longer hold.
    pub(crate) fn shut_down(&mut self) {
        self.players.clear();
    }
}

/// What trying the engines has shown.
#[derive(Default)]
pub(crate) struct EngineCheck {
    pub(crate) engines: StartedEngines,
    /// The place and the options of each program and library.
    pub(crate) declared: Vec<(usize, Declared)>,
    pub(crate) warnings: Vec<Notice>,
}

/// Refuses an engine that is no longer the one with which the run began.
pub(crate) fn verify_files(setup: &mut GameSettings) -> Result<(), Error> {
    setup.engines.iter_mut().try_for_each(|EngineSpec { name, source, options, .. }| {
        let verified = match source {
            Source::Builtin { version, signature } if version.signature() != *signature => {
                Err(format!("this build's {version} plays differently; use the runner that began the run"))
            }
            Source::Uci(program) | Source::Library { program, .. } => {
                program.verify(options).and_then(|_| check_folders(&program.folders, &program.dir))
            }
            _ => Ok(()),
        };
        verified.map_err(|cause| Error::input(format!("{name}: {cause}")))
    })
}

/// Checks that each engine starts and takes its options. If this machine `will_play` a match, its
/// engines start together and are kept; otherwise only one is alive at a time.
pub(crate) fn vet(setup: &GameSettings, will_play: bool) -> Result<EngineCheck, Error> {
    let mut check = EngineCheck::default();
    let notices = &check.engines.notices.clone();
    let context = WorkerContext { setup, cancelled: &AtomicBool::new(false), notices, slot: 1 };
    let keeps = will_play && setup.engines.len() <= 2;
    let engines: Vec<_> = setup.engines.iter().enumerate().collect();
    for together in engines.chunks(if keeps { 2 } else { 1 }) {
        let (mut places, mut launches) = (Vec::new(), Vec::new());
        for &(place, spec) in together {
            if let Some(program) = spec.source.child_bundle() {
                places.push(place);
                launches.push(context.launch(spec, program));
            // A library user's player may be costly to build.
            } else if !(matches!(spec.source, Source::Custom { factory: Some(_), .. })
                && spec.options.is_empty())
            {
                let declared = declarations(setup, place, notices.clone())?;
                check.declared.extend(spec.source.is_library().then_some((place, declared)));
            }
        }
        let players = again_if_rebuilt(&launches, || start_together(context, &launches))?;
        for (place, player) in places.into_iter().zip(players) {
            check.warnings.extend(option_warnings(&setup.engines[place], player.declared()));
            check.declared.push((place, player.declared().clone()));
            check.engines.players.extend(keeps.then_some((place, player)));
        }
    }
    Ok(check)
}

/// Starts the first engine, to ask what could be tuned.
pub(crate) fn numeric_options(setup: &GameSettings) -> Result<Vec<NumericOption>, Error> {
    Ok(declarations(setup, 0, NoticeQueue::default())?.numeric_options())
}

/// Lends the way to start the first engine, which must be a program.
pub(crate) fn with_launch<T>(
    setup: &GameSettings,
    cancelled: &AtomicBool,
    action: impl FnOnce(Launch<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    let (spec, notices) = (&setup.engines[0], &NoticeQueue::default());
    let program =
        spec.source.child_bundle().ok_or_else(|| Error::input(format!("{} is no program", spec.name)))?;
    action(WorkerContext { setup, cancelled, notices, slot: 0 }.launch(spec, program))
}

/// Starts a program or a library in a child, to ask which files the defaults of its options name. Nothing
/// that it writes meanwhile is kept.
pub(crate) fn gather_defaults(engine: &mut EngineSpec) -> Result<(), Error> {
    let (mut trial, unwritable) = (engine.clone(), |cause| Error::cannot_write(&std::env::temp_dir(), cause));
    let (Some(program), Some(own)) = (trial.source.bundle_mut(), engine.source.bundle_mut()) else {
        return Ok(());
    };
    let scratch = os::private_folder().map_err(unwritable)?;
    program.include_written()?;
    let copy = |path: &Path| scratch.path().join(path.file_name().unwrap_or_default());
    for file in program.files.iter().filter(|file| own.is_written(&file.path)) {
        std::fs::copy(&file.path, copy(&file.path)).map_err(unwritable)?;
    }
    program.relocate(&mut trial.options, |path| if own.is_written(path) { copy(path) } else { path.into() });
    program.files.clear();
    trial.source.isolation_mut().into_iter().for_each(|isolated| *isolated = Some(true));
    let declared = declarations(&Settings::new(vec![trial]).setup, 0, NoticeQueue::default())?;
    own.gather_defaults(&declared.text_defaults(), &mut engine.options)
}

/// Starts an engine and ends it, on a thread that is left behind if the engine hangs in process.
fn declarations(setup: &GameSettings, place: usize, notices: NoticeQueue) -> Result<Declared, Error> {
    let (spec, timeout) = (&setup.engines[place], setup.startup_timeout.get());
    let (setup, (sender, answer)) = (setup.clone(), crossbeam_channel::bounded(1));
    let ask = move || {
        let cancelled = &AtomicBool::new(false);
        let context = WorkerContext { setup: &setup, cancelled, notices: &notices, slot: 1 };
        let _ = sender.send(Instance::build(&setup.engines[place], context).map(|instance| {
            let declared = instance.declared();
            instance.shut_down();
            declared
        }));
    };
    thread::Builder::new().stack_size(STACK_BYTES).spawn(ask).map_err(Error::no_thread)?;
    // A program has a timeout of its own, with a better message.
    let limit = if spec.source.child_bundle().is_some() { Duration::MAX } else { timeout + STOP_GRACE };
    answer.recv_timeout(limit).unwrap_or_else(|_| {
        let (engine, seconds) = (spec.name.clone(), timeout.as_secs_f64());
        Err(Cause::SlowStart { engine, awaited: "answer", seconds, last_output: String::new() }.aborted())
    })
}

/// Each is greeted on a thread, so that one engine's wait neither lengthens nor shortens the other's timeout.
fn start_together(context: WorkerContext<'_>, launches: &[Launch<'_>]) -> Result<Vec<UciPlayer>, Error> {
    let loading: Vec<_> = launches.iter().map(Launch::open).collect::<Result<_, _>>()?;
    // A failure cancels the other engine's wait, but not a second try.
    context.cancelled.store(false, Ordering::Relaxed);
    thread::scope(|scope| {
        let greet = |(launch, opened)| {
            let thread =
                thread::Builder::new().spawn_scoped(scope, move || context.handshake(launch, opened));
            thread.map_err(Error::no_thread)
        };
        let threads: Vec<_> = launches.iter().zip(loading).map(greet).collect();
        let players = threads
            .into_iter()
            .map(|thread| thread?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        players.collect::<Result<_, _>>().inspect_err(|_| context.cancelled.store(true, Ordering::Relaxed))
    })
}

fn option_warnings(spec: &EngineSpec, declared: &Declared) -> Vec<Notice> {
    let own_book = spec.option("OwnBook").or(declared.default_of("OwnBook"));
    let own_book = own_book
        .is_some_and(|on| on.eq_ignore_ascii_case("true"))
        .then(|| Notice::OwnBook { engine: spec.name.clone() });
    let options =
        spec.options.iter().filter_map(|(name, value)| declared.option_warning(&spec.name, name, value));
    options.chain(own_book).collect()
}
