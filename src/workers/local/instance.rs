//! One live engine of any kind.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::atomic::AtomicBool;

use regex::bytes::RegexSet;

use crate::base::{Cause, Error, Seconds, os};
use crate::engines::plugin::LibraryPlayer;
use crate::engines::uci::{Connection, Declared, InfoOptions, Launch, Program, UciPlayer};
use crate::engines::{
    Builtin, Choice, GameStart, LineCheck, Player, PlayerError, Reply, Turn, panic_message, set_option,
};
use crate::model::{EngineSpec, Setup, Source};

pub(super) enum Instance {
    Uci(Box<UciPlayer>),
    InProcess { player: Box<dyn Player>, check_lines: Option<LineCheck> },
}

/// Who an instance is built for.
#[derive(Clone, Copy)]
pub(super) struct WorkerContext<'a> {
    pub(super) setup: &'a Setup,
    pub(super) cancelled: &'a AtomicBool,
    /// The worker's number.
    pub(super) slot: usize,
}

impl<'a> WorkerContext<'a> {
    pub(super) fn launch(self, spec: &'a EngineSpec, program: &'a Program) -> Launch<'a> {
        let Self { setup, cancelled, slot } = self;
        Launch {
            name: &spec.name,
            program,
            is_library: spec.source.is_library(),
            options: &spec.options,
            has_soft_nodes: spec.limits.soft_nodes.is_some(),
            lenient: setup.handling.skips_bad_options,
            variant: setup.variant,
            timeout: setup.startup_timeout.get(),
            log: setup.log.as_deref(),
            slot,
            cancelled,
            notices: &setup.notices,
        }
    }

    pub(super) fn handshake(self, launch: &Launch<'_>, opened: Connection) -> Result<UciPlayer, Error> {
        let Setup { rules, handling, .. } = self.setup;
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

impl Instance {
    pub(super) fn build(spec: &EngineSpec, context: WorkerContext<'_>) -> Result<Self, Error> {
        if let Some(program) = spec.source.child_program() {
            let launch = context.launch(spec, program);
            return Ok(Self::Uci(Box::new(context.handshake(&launch, launch.open()?)?)));
        }
        let (name, check_lines, mut changed) = (&spec.name, context.line_check(), Vec::new());
        let mut player: Box<dyn Player> = match &spec.source {
            Source::Uci(program) | Source::Library { program, .. } => {
                changed = program.changed_files(name, &spec.options, &context.setup.notices)?;
                os::catch_crashes();
                let reads_pv = check_lines.is_some() || context.setup.rules.record_pv;
                Box::new(LibraryPlayer::load(name, &program.binary, reads_pv)?)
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
            let path = spec.source.program().and_then(|program| program.full_path(value, &changed));
            let value = path.as_deref().map_or(value.into(), Path::to_string_lossy);
            let set = catch_unwind(AssertUnwindSafe(|| set_option(&mut *player, name, option, &value)));
            set.unwrap_or_else(|panic| {
                Err(format!("option `{option}` of {name}: panicked: {}", panic_message(&*panic)))
            })
            .map_err(Error::input)?;
        }
        Ok(Self::InProcess { player, check_lines })
    }

    /// What an engine in process declares.
    pub(super) fn declared(&self) -> Declared {
        let mut declared = Declared::default();
        if let Self::InProcess { player, .. } = self {
            player
                .declare_options()
                .iter()
                .for_each(|option| declared.add(&option.to_string()["option".len()..]));
        }
        declared
    }

    pub(super) fn process_id(&self) -> Option<u32> {
        if let Self::Uci(player) = self { Some(player.process_id()) } else { None }
    }

    pub(super) fn ask_to_quit(&mut self) {
        if let Self::Uci(player) = self {
            player.ask_to_quit();
        }
    }

    pub(super) fn shut_down(self) {
        // A player that panicked may well panic again as it is dropped.
        let _ = catch_unwind(AssertUnwindSafe(|| drop(self)));
    }

    /// Ends an engine that has forfeited, and returns its last output.
    pub(super) fn kill_for_evidence(self) -> String {
        if let Self::Uci(player) = self {
            return player.kill_for_evidence();
        }
        self.shut_down();
        String::new()
    }
}

impl Player for Instance {
    fn new_game(&mut self, start: &GameStart<'_>) -> Result<(), PlayerError> {
        match self {
            Self::Uci(player) => player.new_game(start),
            Self::InProcess { player, .. } => player.new_game(start),
        }
    }

    fn play(&mut self, turn: &Turn<'_>) -> Result<Reply, PlayerError> {
        match self {
            Self::Uci(player) => player.play(turn),
            Self::InProcess { player, check_lines: None } => Ok(Reply { flaw: None, ..player.play(turn)? }),
            Self::InProcess { player, check_lines: Some(check) } => {
                let reply = player.play(turn)?;
                let played = if let Choice::Move(played) = reply.choice { Some(played) } else { None };
                let flaw =
                    reply.flaw.clone().or_else(|| check.flaw(turn.game(), &reply.pv, reply.score, played));
                Ok(Reply { flaw, ..reply })
            }
        }
    }
}
