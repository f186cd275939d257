//! The engine instances that one worker thread owns.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use crossbeam_channel::RecvTimeoutError;

use super::StartedEngines;
use super::instance::{Instance, WorkerContext};
use super::placement::{CoreNeeds, Placement};
use super::tuned_values::TunedValues;
use crate::base::Error;
use crate::chess::{Color, Game};
use crate::engines::bundle::FileWatch;
use crate::engines::uci::UciPlayer;
use crate::engines::{Limits, Player, PlayerError, Reply, STOP_GRACE, Turn};
use crate::model::{EngineSpec, GameSettings, Job, Source};
use crate::referee::{EngineLimits, Seats};
use crate::workers::signature;

/// How often the output of an engine that ponders is read.
const LISTEN_INTERVAL: Duration = Duration::from_millis(10);

pub(super) struct EnginePool {
    /// With their places in the setup.
    alive: Vec<(usize, Instance)>,
    /// Until then no engine needs a restart.
    has_seated: bool,
    /// An engine has started since the files were last looked at.
    has_started: bool,
    files: Option<FileWatch>,
    pub(super) placement: Placement,
}

impl EnginePool {
    pub(super) fn new(StartedEngines { players, .. }: StartedEngines) -> Self {
        let alive = players.into_iter().map(|(place, player)| (place, player.into()));
        let (has_seated, files, placement) = Default::default();
        Self { alive: alive.collect(), has_seated, has_started: true, files, placement }
    }

    /// Ends the engines if one of their files has changed, so that they start again from its copy. Returns
    /// whether it did, since the last game may then have been another engine's.
    pub(super) fn drop_if_changed(&mut self, setup: &GameSettings) -> Result<bool, Error> {
        let files =
            self.files.get_or_insert_with(|| FileWatch::new(setup.bundles().map(|(_, program)| program)));
        if !files.sees_change(std::mem::take(&mut self.has_started)) {
            return Ok(false);
        }
        self.shut_down_if(|_| true);
        // Files that nobody named may have changed with it.
        signature::compare(&setup.engines).map_err(Error::aborted).map(|()| true)
    }

    /// Has exactly these engines alive, ready for a game.
    pub(super) fn seat<'a>(
        &'a mut self,
        context: WorkerContext<'a>,
        seating: [usize; 2],
        job: &Job,
    ) -> Result<Seated<'a>, Error> {
        let engines = &context.setup.engines;
        if self.files.is_none() {
            self.drop_if_changed(context.setup)?;
        }
        let are_used = std::mem::replace(&mut self.has_seated, true);
        self.shut_down_if(|engine| !seating.contains(&engine) || (are_used && engines[engine].restart));
        let mut places = [0; 2];
        for (place, engine) in places.iter_mut().zip(seating) {
            *place = self.place_of(engine).unwrap_or(self.alive.len());
            if *place == self.alive.len() {
                self.placement.vacate();
                self.has_started = true;
                self.alive.push((engine, Instance::build(&engines[engine], context)?));
            }
            if let Some(values) = &job.values {
                let instance = &mut self.alive[*place].1;
                if instance.tuned.is_empty() {
                    instance.tuned = TunedValues::new(context.setup, &engines[engine], &instance.declared());
                }
                instance.tuned.change_to(&values[engine]);
            }
        }
        // A probe may seat one engine on both sides, or take its clock away.
        let ponders = seating.map(|engine| {
            engines[engine].ponder && engines[engine].limits.is_timed() && places[0] != places[1]
        });
        if context.setup.pin {
            let [white, black] = seating.map(|engine| engines[engine].pinnable_threads());
            let at_once = |(white, black): (usize, usize)| {
                if ponders.contains(&true) { white + black } else { white.max(black) }
            };
            let threads = white.zip(black).map(at_once);
            let processes = self.alive.iter().filter_map(|(_, instance)| instance.process_id());
            self.placement
                .arrange(processes.collect(), CoreNeeds { threads, is_timed: context.setup.is_timed() });
        }
        // Under a clock, a `bestmove` must be read the moment that it comes.
        if !context.setup.is_timed() && self.alive.iter().all(|(_, instance)| instance.process_id().is_some())
        {
            self.placement.yield_to_engines();
        }
        Ok(Seated {
            engine_pool: self,
            specs: seating.map(|engine| &engines[engine]),
            places,
            ponders,
            clock_scale: job.clock_scale,
        })
    }

    fn place_of(&self, engine: usize) -> Option<usize> {
        self.alive.iter().position(|(alive, _)| *alive == engine)
    }

    pub(super) fn shut_down_if(&mut self, unwanted: impl Fn(usize) -> bool) {
        let mut leaving: Vec<_> = self.alive.extract_if(.., |(engine, _)| unwanted(*engine)).collect();
        if !leaving.is_empty() {
            self.placement.unpin();
        }
        leaving.iter_mut().filter_map(|(_, instance)| instance.uci()).for_each(UciPlayer::ask_to_quit);
        leaving.into_iter().for_each(|(_, instance)| instance.shut_down());
    }

    /// Call it after each game. An engine that will not stop is ended.
    pub(super) fn stop_pondering(&mut self, cancelled: &AtomicBool) {
        let is_unfit = |(engine, instance): &mut (usize, Instance)| {
            (!instance.uci()?.stop_pondering(cancelled)).then_some(*engine)
        };
        let unfit: Vec<usize> = self.alive.iter_mut().filter_map(is_unfit).collect();
        self.shut_down_if(|engine| unfit.contains(&engine));
    }

    /// Leaves no engine alive and no core claimed.
    pub(super) fn shut_down_all(&mut self) {
        self.placement.vacate();
        self.shut_down_if(|_| true);
        self.files = None;
    }

    /// Ends an engine that has forfeited, and returns the evidence.
    pub(super) fn remove_faulty(&mut self, engine: usize) -> String {
        self.placement.unpin();
        self.place_of(engine).map(|place| self.alive.remove(place).1.kill_for_evidence()).unwrap_or_default()
    }
}

pub(super) struct Seated<'a> {
    engine_pool: &'a mut EnginePool,
    specs: [&'a EngineSpec; 2],
    places: [usize; 2],
    ponders: [bool; 2],
    clock_scale: Option<f64>,
}

impl Seats for Seated<'_> {
    fn player(&mut self, side: Color) -> &mut dyn Player {
        &mut self.engine_pool.alive[self.places[side.index()]].1
    }

    fn play(&mut self, side: Color, turn: &Turn<'_>) -> Result<Reply, PlayerError> {
        let [own, other] = [side, !side].map(|side| self.places[side.index()]);
        if self.ponders[(!side).index()]
            && let Ok([(_, mover), (_, waiter)]) = self.engine_pool.alive.get_disjoint_mut([own, other])
            && let Some(waiter) = waiter.uci().filter(|waiter| waiter.is_pondering())
        {
            return play_while_listening(mover, waiter, turn);
        }
        self.engine_pool.alive[own].1.play(turn)
    }

    fn ponder(&mut self, side: Color, game: &Game, limits: impl FnOnce() -> Limits) {
        if self.ponders[side.index()]
            && let Some(player) = self.engine_pool.alive[self.places[side.index()]].1.uci()
        {
            player.ponder(game, &limits());
        }
    }

    fn engine_limits(&self, side: Color) -> EngineLimits {
        let limits = self.specs[side.index()].limits;
        self.clock_scale.map_or(limits, |scale| limits.with_times_scaled(scale))
    }

    fn may_hang(&self, side: Color) -> bool {
        let source = &self.specs[side.index()].source;
        source.child_bundle().is_none() && !matches!(source, Source::Builtin { .. })
    }
}

fn play_while_listening(
    mover: &mut Instance,
    waiter: &mut UciPlayer,
    turn: &Turn<'_>,
) -> Result<Reply, PlayerError> {
    let (cancelled, give_up_at) = (turn.cancelled, turn.since + turn.allowed + 2 * STOP_GRACE);
    std::thread::scope(|scope| {
        let (_until_answered, answered) = crossbeam_channel::bounded::<()>(0);
        // Without the thread, it is heard on its own turn.
        let _ = std::thread::Builder::new().spawn_scoped(scope, move || {
            while answered.recv_timeout(LISTEN_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                waiter.listen();
                // A player in process may never answer, and this engine would then hold a core for good.
                if give_up_at.elapsed() > Duration::ZERO {
                    waiter.stop_pondering(cancelled);
                    break;
                }
            }
        });
        mover.play(turn)
    })
}
