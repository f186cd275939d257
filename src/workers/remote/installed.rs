//! Getting a machine ready to play a run that was resolved on another.

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use tempfile::TempDir;

use super::speed::{ClockScale, nodes_a_second};
use super::{own_build, trial};
use crate::base::lock;
use crate::base::os::{self, Ending};
use crate::builds::Build;
use crate::engines::bundle::Store;
use crate::model::{GameSettings, HomeMachine, Job};
use crate::referee::GameRecord;
use crate::workers::signature::{self, Comparison};
use crate::workers::{verify_files, vet};

/// What must stay on the disk while a run plays.
#[derive(Default)]
pub(crate) struct EngineFiles {
    folders: Vec<TempDir>,
    builds: Vec<Build>,
}

impl EngineFiles {
    /// Lays each engine out from the store, after building it if it is to be built here.
    pub(crate) fn lay_out(
        setup: &mut GameSettings,
        store: &Store,
        stop: &AtomicBool,
        tell: &dyn Fn(String),
    ) -> Result<Self, String> {
        let mut files = Self::default();
        for engine in &mut setup.engines {
            let build = own_build::build(engine, store, stop, tell)?;
            let Some(program) = engine.source.bundle_mut() else { continue };
            let in_tree = build.as_ref().map(|_| vec![program.dir.clone(), program.binary.path.clone()]);
            let folder = program.lay_out(&mut engine.options, store, &in_tree.unwrap_or_default());
            files.folders.push(folder.map_err(|cause| format!("cannot lay {} out: {cause}", engine.name))?);
            program.stderr = None;
            build.iter().try_for_each(|build| own_build::check(engine, build, stop))?;
            files.builds.extend(build);
        }
        Ok(files)
    }
}

/// A run as this machine will play it.
pub(crate) struct Installed {
    pub(crate) setup: GameSettings,
    clock_scale: Option<Mutex<ClockScale>>,
    /// An illegal instruction here may be this machine's failing, and not the engine's.
    lacks_instructions: bool,
    _files: EngineFiles,
}

impl Installed {
    /// Starts the engines, compares their signatures, and measures the speed of `games` at once here.
    /// `compared` hears of a difference before that becomes the error.
    pub(crate) fn try_out(
        (mut setup, files): (GameSettings, EngineFiles),
        home: &HomeMachine,
        games: usize,
        compared: impl FnOnce(&Comparison),
    ) -> Result<Self, String> {
        verify_files(&mut setup).map_err(|cause| cause.to_string())?;
        let crash =
            vet(&setup, false).and_then(|_| trial::first_crash(&setup)).map_err(|cause| cause.to_string())?;
        if let Some((engine, fault)) = crash
            && (!home.crashes_in_trial || fault.is_exit(Ending::ILLEGAL_INSTRUCTION))
        {
            return Err(format!("{engine} {}", fault.detail));
        }
        let comparison = signature::check_at_start(&setup.engines);
        compared(&comparison);
        comparison.refuse_if_different().map_err(|cause| cause.to_string())?;
        let measure = |reference| {
            let speed = trial::base_speed(&setup, &[trial::usual_start(&setup)], games)
                .map_err(|cause| cause.to_string())?
                .ok_or("the base engine's speed could not be measured")?;
            ClockScale::new(reference, speed).map(Mutex::new)
        };
        let clock_scale = home.reference_nps.map(measure).transpose()?;
        let (features, has_sent_program) = (os::cpu_features(), files.builds.len() < files.folders.len());
        let lacks_instructions =
            has_sent_program && home.cpu_features.iter().any(|feature| !features.contains(feature));
        Ok(Self { setup, clock_scale, lacks_instructions, _files: files })
    }

    /// For the next job. `None` if the clocks are not scaled.
    pub(crate) fn clock_scale(&self) -> Option<f64> {
        Some(lock(self.clock_scale.as_ref()?).factor())
    }

    /// Follows the speed that a job's games show. `Err` if they show that this machine cannot play the run.
    pub(crate) fn learn_from(&self, job: &Job, games: &[GameRecord]) -> Result<(), String> {
        let mut crashes = games.iter().filter_map(trial::crash).filter(|_| self.lacks_instructions);
        if let Some(fault) = crashes.find(|fault| fault.is_exit(Ending::ILLEGAL_INSTRUCTION)) {
            return Err(format!("an engine {}", fault.detail));
        }
        if let Some(scale) = &self.clock_scale
            && let Some(speed) = nodes_a_second(self.setup.engines.len() - 1, [(job, games)])
        {
            lock(scale).add(speed);
        }
        Ok(())
    }
}
