//! Everything that decides a run's games, as plain data that `run.json` stores.

mod bisect;
mod cluster;
mod conditions;
mod engine;
mod fastchess_schedule;
mod gate;
mod kind;
mod shards;
mod tuning;
mod worker_build;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub(crate) use bisect::{BisectCommit, BisectOptions};
pub(crate) use cluster::ClusterSettings;
pub(crate) use engine::{EngineHandling, EngineSpec, Factory, Source, check_name};
pub(crate) use fastchess_schedule::FastchessSchedule;
pub(crate) use gate::GateRules;
pub(crate) use kind::{DataFormat, KeptPositions, RunKind, SelfPlayOptions};
pub(crate) use shards::{HomeMachine, ShardSettings};
pub(crate) use tuning::TuningOptions;
pub(crate) use worker_build::{BenchCount, WorkerBuild};

use crate::base::{Cause, Error, Seconds};
use crate::chess::Variant;
use crate::engines::bundle::Bundle;
use crate::formats::Tables;
use crate::model::{Duplicates, RunRecord};
use crate::referee::{Adjudication, EngineLimits, Rules};
use crate::stats::Sprt;

/// The limit of in-process engines that were given none.
pub(crate) const DEFAULT_NODES: u64 = 1200;
/// The limit of engines that were given none, once a UCI engine plays: not all obey a node limit.
pub(crate) const DEFAULT_CLOCK: &str = "8+0.08";
pub(crate) const MOST_RANDOM_PLIES: u32 = 200;
pub(crate) const MOST_CONCURRENCY: usize = 4096;

/// What a worker needs to play any of a run's games.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct GameSettings {
    pub(crate) engines: Vec<EngineSpec>,
    pub(crate) variant: Variant,
    pub(crate) rules: Rules,
    pub(crate) startup_timeout: Seconds,
    /// Whether games may be kept on chosen cores.
    pub(crate) pin: bool,
    /// UCI programs get no moves from before the last capture or pawn move.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) short_history: bool,
    /// The options that each job gives values for, as the engines spell them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) tuned: Vec<String>,
    /// Without this, an engine is sent only those that have changed, in the order above.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) resends_tuned: bool,
    #[serde(skip)]
    pub(crate) handling: EngineHandling,
    /// Where protocol lines go.
    pub(crate) log: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Settings {
    #[serde(flatten)]
    pub(crate) setup: GameSettings,
    #[serde(rename = "event")]
    pub(crate) kind: RunKind,
    pub(crate) seed: u64,
    pub(crate) games: Option<u64>,
    pub(crate) max_time: Option<Seconds>,
    pub(crate) concurrency: Option<usize>,
    pub(crate) cluster: Option<ClusterSettings>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) shards: Option<ShardSettings>,
    pub(crate) openings: OpeningSettings,
    pub(crate) sprt: Option<Sprt>,
    /// Without this, a test goes by the distinct pairs alone.
    pub(crate) weighs_repeats: bool,
    pub(crate) gate: Option<GateRules>,
    pub(crate) max_faults: Option<u64>,
    pub(crate) pgn_fields: Vec<PgnField>,
    #[serde(default)]
    pub(crate) record: RunRecord,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct OpeningSettings {
    /// With none: the embedded suite, or Chess960 starts.
    pub(crate) file: Option<PathBuf>,
    pub(crate) order: Order,
    /// How many openings of that order to pass over.
    pub(crate) offset: u64,
    pub(crate) plies: Option<u32>,
    pub(crate) skip_bad: bool,
    /// Without this, an opening that has an impossible right is skipped, and not mended.
    pub(crate) drops_stale_rights: bool,
    /// Chess960 starts have a back rank of their own for each side.
    pub(crate) double_chess960: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Order {
    #[default]
    Random,
    Sequential,
    /// fastchess's shuffle, by which frameworks share a book out.
    MersenneTwister,
}

/// An optional part of a PGN move comment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum PgnField {
    Nodes,
    Seldepth,
    Timeleft,
    Pv,
}

impl Settings {
    /// The defaults, with a seed drawn at random.
    pub(crate) fn new(engines: Vec<EngineSpec>) -> Self {
        Self {
            setup: GameSettings {
                engines,
                variant: Variant::Standard,
                rules: Rules::default(),
                startup_timeout: Seconds::whole(60),
                pin: true,
                short_history: false,
                tuned: Vec::new(),
                resends_tuned: false,
                handling: EngineHandling::default(),
                log: None,
            },
            // Short enough to retype, and for any JSON reader to keep exact.
            seed: crate::base::os::entropy() >> 32,
            kind: RunKind::Match,
            games: None,
            max_time: None,
            concurrency: None,
            cluster: None,
            shards: None,
            openings: OpeningSettings { drops_stale_rights: true, ..OpeningSettings::default() },
            sprt: None,
            weighs_repeats: true,
            gate: None,
            max_faults: None,
            pgn_fields: Vec::new(),
            record: RunRecord::default(),
        }
    }

    /// Without a fastchess schedule, which has no stored form.
    pub(crate) fn storable(&self) -> Self {
        let kind =
            if matches!(self.kind, RunKind::Fastchess(_)) { RunKind::Match } else { self.kind.clone() };
        Self { kind, ..self.clone() }
    }

    pub(crate) fn duplicates(&self) -> Duplicates {
        match self.kind {
            RunKind::Bisect(_) => Duplicates::AmongAllEngines,
            _ if self.weighs_repeats => Duplicates::Weighed,
            _ => Duplicates::HiddenFromTest,
        }
    }

    /// A game that fails among the added ones is played again, and a gate must count every fault.
    pub(crate) fn may_fill_idle_cores(&self) -> bool {
        self.concurrency.is_none() && self.gate.is_none()
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        self.kind.check_engines(&self.setup.names())?;
        self.kind.tuning().map(TuningOptions::validate).transpose()?;
        for engine in &self.setup.engines {
            check_name(&engine.name).map_err(Error::input)?;
            self.check_pondering(engine).map_err(|why| Error::input(format!("{}: {why}", engine.name)))?;
            let EngineLimits { nodes, soft_nodes, depth, .. } = engine.limits;
            if [nodes, soft_nodes, depth.map(u64::from)].contains(&Some(0)) {
                return Err(Error::input(format!(
                    "{}: a node or depth limit must be at least 1",
                    engine.name
                )));
            }
        }
        let times = [self.max_time, Some(self.setup.rules.stall_timeout), Some(self.setup.startup_timeout)];
        let move_times = self.setup.engines.iter().map(|engine| engine.limits.st);
        if times.into_iter().chain(move_times).flatten().any(|time| time.get().is_zero()) {
            return Err(Error::input("a time limit must be more than 0"));
        }
        if self.setup.rules.adjudication.max_moves == Some(0) {
            return Err(Error::input("the move limit must be at least 1"));
        }
        let Adjudication { draw, resign, .. } = self.setup.rules.adjudication;
        if resign.is_some_and(|rule| rule.move_count == 0)
            || draw.is_some_and(|rule| rule.move_count == 0 && rule.move_number == 0)
        {
            return Err(Error::input("adjudication by score must count at least 1 move"));
        }
        if self
            .kind
            .self_play()
            .is_some_and(|options| options.random_plies > MOST_RANDOM_PLIES || options.positions == Some(0))
        {
            return Err(Error::input(format!(
                "self-play takes at most {MOST_RANDOM_PLIES} random plies, and at least 1 position"
            )));
        }
        let slowdown = self.gate.as_ref().and_then(|gate| gate.max_slowdown);
        slowdown.map(GateRules::check_percent).transpose().map_err(Error::input)?;
        if self.games == Some(0) {
            return Err(Error::input("the number of games must be at least 1"));
        }
        if self.concurrency.is_some_and(|games| !(1..=MOST_CONCURRENCY).contains(&games)) {
            return Err(Error::input(format!("the concurrency must be from 1 to {MOST_CONCURRENCY}")));
        }
        Ok(())
    }

    fn check_pondering(&self, engine: &EngineSpec) -> Result<(), &'static str> {
        match engine.source {
            _ if !engine.ponder => Ok(()),
            _ if self.kind.self_play().is_some() => {
                Err("it has both sides, so it cannot ponder; leave out ponder=")
            }
            Source::Uci(_) if engine.limits.is_timed() => Ok(()),
            Source::Uci(_) => Err("pondering needs a clock; give tc= or st=, or leave out ponder="),
            _ => Err("only a UCI program can ponder; give ponder= to that engine alone"),
        }
    }

    /// The games a second of two engines, if their clocks tell that before any is played.
    pub(crate) fn rate_by_clock(&self, games_at_once: usize) -> Option<f64> {
        let seconds: Option<f64> =
            self.setup.engines.iter().map(|engine| engine.limits.usual_seconds()).sum();
        seconds.filter(|_| self.cluster.is_none()).map(|seconds| games_at_once as f64 / seconds)
    }

    /// Stockfish takes as long over a game's moves as over 80 nodes, so longer searches gain under 2%.
    /// A test should see the engine as it will be played.
    pub(crate) fn should_suggest_short_history(&self) -> bool {
        let is_quick = |EngineSpec { source, limits, .. }: &EngineSpec| {
            matches!(source, Source::Uci(_))
                && (limits.nodes.or(limits.soft_nodes).is_some_and(|nodes| nodes <= 5000)
                    || limits.depth.is_some_and(|depth| depth <= 8))
        };
        matches!(self.kind, RunKind::SelfPlay(_) | RunKind::Tuning(_))
            && !self.setup.short_history
            && self.setup.engines.iter().any(is_quick)
    }
}

impl GameSettings {
    pub(crate) fn is_timed(&self) -> bool {
        self.engines.iter().any(|engine| engine.limits.is_timed())
    }

    pub(crate) fn most_threads(&self) -> usize {
        self.engines.iter().map(EngineSpec::threads).max().unwrap_or(1)
    }

    pub(crate) fn has_pondering(&self) -> bool {
        self.engines.iter().any(|engine| engine.ponder)
    }

    /// With pondering, both sides search at once.
    pub(crate) fn cores_a_game(&self) -> usize {
        let mut threads: Vec<usize> = self.engines.iter().map(EngineSpec::threads).collect();
        threads.sort_unstable();
        threads.iter().rev().take(if self.has_pondering() { 2 } else { 1 }).sum::<usize>().max(1)
    }

    pub(crate) fn has_bundles(&self) -> bool {
        self.bundles().next().is_some()
    }

    /// Whether protocol lines or an engine's standard error go to a file.
    pub(crate) fn has_logs(&self) -> bool {
        self.log.is_some() || self.bundles().any(|(_, program)| program.stderr.is_some())
    }

    /// Opens the Syzygy tables, if the rules use any.
    pub(crate) fn open_tables(&mut self) -> Result<(), Error> {
        let Some(rule) = &mut self.rules.adjudication.syzygy else { return Ok(()) };
        Tables::open(&rule.folders).and_then(|tables| rule.use_tables(tables)).map_err(Error::input)
    }

    pub(crate) fn has_library_in_process(&self) -> bool {
        self.engines.iter().any(|engine| engine.source.is_library() && engine.source.child_bundle().is_none())
    }

    /// The names and files of the UCI engines and the libraries.
    pub(crate) fn bundles(&self) -> impl Iterator<Item = (&str, &Bundle)> {
        self.engines.iter().filter_map(|engine| Some((engine.name.as_str(), engine.source.bundle()?)))
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.engines.iter().map(|engine| engine.name.clone()).collect()
    }

    /// Enters the one engine twice, so that each side can have values of its own.
    pub(crate) fn play_against_itself(&mut self) -> Result<(), Error> {
        let [engine] = &self.engines[..] else { return Err(Cause::NotOneEngineToTune.input()) };
        let side = |side| EngineSpec { name: format!("{}-{side}", engine.name), ..engine.clone() };
        self.engines = vec![side("plus"), side("minus")];
        Ok(())
    }

    pub(crate) fn make_names_distinct(&mut self) {
        for index in 1..self.engines.len() {
            let (name, names) = (self.engines[index].name.clone(), self.names());
            if names[..index].contains(&name) {
                let unused =
                    (2..).map(|suffix| format!("{name}-{suffix}")).find(|name| !names.contains(name));
                self.engines[index].name = unused.unwrap_or(name);
            }
        }
    }
}
