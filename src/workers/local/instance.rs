//! One live engine of any kind.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::atomic::AtomicBool;

use regex::bytes::RegexSet;

use super::tuned_values::TunedValues;
use crate::base::{Cause, Error, NoticeQueue, Seconds, os};
use crate::engines::bundle::Bundle;
use crate::engines::plugin::LibraryPlayer;
use crate::engines::uci::{Connection, Declared, InfoOptions, Launch, UciPlayer};
use crate::engines::{
    Builtin, Choice, GameStart, LineCheck, Player, PlayerError, Reply, Turn, panic_message, set_option,
};
use crate::model::{EngineSpec, GameSettings, Source};

pub(super) struct Instance {
    kind: Kind,
    pub(super) tuned: TunedValues,
}

enum Kind {
    Uci(Box<UciPlayer>),
    InProcess { player: Box<dyn Player>, check_lines: Option<LineCheck>, _catcher: Option<os::CrashCatcher> },
}

/// Who an instance is built for.
#[derive(Clone, Copy)]
pub(super) struct WorkerContext<'a> {
    pub(super) setup: &'a GameSettings,
    pub(super) cancelled: &'a AtomicBool,
    pub(super) notices: &'a NoticeQueue,
    /// The worker's number.
    pub(super) slot: usize,
}

impl<'a> WorkerContext<'a> {
    pub(super) fn launch(self, spec: &'a EngineSpec, program: &'a Bundle) -> Launch<'a> {
        let Self { setup, cancelled, notices, slot } = self;
        Launch {
            name: &spec.name,
            program,
            is_library: spec.source.is_library(),
            options: &spec.options,
            lenient: setup.handling.skips_bad_options,
            variant: setup.variant,
            short_history: setup.short_history,
            ponders: spec.ponder,
            timeout: setup.startup_timeout.get(),
            log: setup.log.as_deref(),
            slot,
            cancelled,
            notices,
        }
    }

    pub(super) fn handshake(self, launch: &Launch<'_>, opened: Connection) -> Result<UciPlayer, Error> {
        let GameSettings { rules, handling, .. } = self.setup;
        let extra_info = handling.extra_info.as_ref().map(RegexSet::new);
        let info_options = InfoOptions {
            record_line: rules.record_pv,
            check_lines: self.line_check(),
            accept_bounds: handling.accepts_bounds,
            extra_info: extra_info.transpose().map_err(Error::input)?,
        };
        let new_game_timeout =
            handling.new_game_timeout.map_or(launch.timeout.min(rules.stall_timeout.get()), Seconds::get);
        UciPlayer::start(launch, opened, info_options, new_game_timeout)
    }

    fn line_check(self) -> Option<LineCheck> {
        self.setup.rules.check_pv.then_some(self.setup.rules.line_check)
    }
}

/// If a file was replaced just as its engine started, either may have been read, so this starts it again.
pub(super) fn again_if_rebuilt<T>(launches: &[Launch<'_>], start: impl Fn() -> T) -> T {
    let stamps = || launches.iter().map(|launch| launch.program.stamps()).collect::<Vec<_>>();
    let (before, started) = (stamps(), start());
    if stamps() == before {
        return started;
    }
    drop(started);
    start()
}

impl From<UciPlayer> for Instance {
    fn from(player: UciPlayer) -> Self {
        Self { kind: Kind::Uci(Box::new(player)), tuned: TunedValues::default() }
    }
}

impl Instance {
    pub(super) fn build(spec: &EngineSpec, context: WorkerContext<'_>) -> Result<Self, Error> {
        if let Some(program) = spec.source.child_bundle() {
            let launch = context.launch(spec, program);
            return again_if_rebuilt(&[launch], || context.handshake(&launch, launch.open()?))
                .map(Self::from);
        }
        let (name, check_lines, mut changed) = (&spec.name, context.line_check(), Vec::new());
        let _catcher = spec.source.is_library().then(os::CrashCatcher::new);
        let mut player: Box<dyn Player> = match &spec.source {
            Source::Uci(program) | Source::Library { program, .. } => {
                changed = program.changed_files(name, &spec.options, context.notices)?;
                let reads_pv = check_lines.is_some() || context.setup.rules.record_pv;
                let settings = format!("{:?} {:?}", spec.options, context.setup.tuned);
                let player = LibraryPlayer::load(name, &program.binary, &settings, reads_pv)?;
                if spec.restart && player.keeps_globals() {
                    return Err(Error::input(format!(
                        "{name} cannot be unloaded, so a restart would not clear its globals; play it in a child process"
                    )));
                }
                player.sharing_warning().into_iter().for_each(|warning| context.notices.push(warning));
                Box::new(player)
            }
            Source::Builtin { version, .. } => Box::new(Builtin::new(*version)),
            Source::Custom { factory: Some(factory), .. } => catch_unwind(AssertUnwindSafe(|| (factory.0)()))
                .map_err(|panic| {
                    Error::aborted(format!("{name} did not start: panicked: {}", panic_message(&*panic)))
                })?,
            Source::Custom { factory: None, .. } => {
                return Err(Cause::MissingPlayer { engine: name.clone() }.input());
            }
        };
        for (option, value) in &spec.options {
            // In process, the working folder is not the engine's.
            let path = spec.source.bundle().and_then(|program| program.full_path(value, &changed));
            let value = path.as_deref().map_or(value.into(), Path::to_string_lossy);
            let set = catch_unwind(AssertUnwindSafe(|| set_option(&mut *player, name, option, &value)));
            set.unwrap_or_else(|panic| {
                Err(format!("option `{option}` of {name}: panicked: {}", panic_message(&*panic)))
            })
            .map_err(Error::input)?;
        }
        Ok(Self { kind: Kind::InProcess { player, check_lines, _catcher }, tuned: TunedValues::default() })
    }

    pub(super) fn declared(&self) -> Declared {
        match &self.kind {
            Kind::Uci(player) => player.declared().clone(),
            Kind::InProcess { player, .. } => {
                let mut declared = Declared::default();
                for option in player.declare_options() {
                    declared.add(&option.to_string()["option".len()..]);
                }
                declared
            }
        }
    }

    pub(super) fn process_id(&self) -> Option<u32> {
        if let Kind::Uci(player) = &self.kind { Some(player.process_id()) } else { None }
    }

    pub(super) fn uci(&mut self) -> Option<&mut UciPlayer> {
        if let Kind::Uci(player) = &mut self.kind { Some(player) } else { None }
    }

    pub(super) fn shut_down(self) {
        // A player that panicked may well panic again as it is dropped.
        let _ = catch_unwind(AssertUnwindSafe(|| drop(self)));
    }

    /// Ends an engine that has forfeited, and returns its last output.
    pub(super) fn kill_for_evidence(self) -> String {
        let commands = self.tuned.commands();
        if let Kind::Uci(player) = self.kind {
            return player.kill_for_evidence(&commands);
        }
        self.shut_down();
        commands
    }
}

impl Player for Instance {
    fn new_game(&mut self, start: &GameStart<'_>) -> Result<(), PlayerError> {
        match &mut self.kind {
            Kind::Uci(player) => {
                self.tuned.send(&mut player.pending_options);
                player.new_game(start)
            }
            Kind::InProcess { player, .. } => {
                self.tuned.apply(&mut **player)?;
                player.new_game(start)
            }
        }
    }

    fn play(&mut self, turn: &Turn<'_>) -> Result<Reply, PlayerError> {
        match &mut self.kind {
            Kind::Uci(player) => player.play(turn),
            Kind::InProcess { player, check_lines: None, .. } => {
                // In place, since copying a reply shows in the quickest games.
                let mut answer = player.play(turn);
                answer.iter_mut().for_each(|reply| reply.flaw = None);
                answer
            }
            Kind::InProcess { player, check_lines: Some(check), .. } => {
                let reply = player.play(turn)?;
                let played = if let Choice::Move(played) = reply.choice { Some(played) } else { None };
                let flaw =
                    reply.flaw.clone().or_else(|| check.flaw(turn.game(), &reply.pv, reply.score, played));
                Ok(Reply { flaw, ..reply })
            }
        }
    }
}
