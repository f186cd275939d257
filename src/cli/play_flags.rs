//! The flags of every command that plays.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use clap::{ValueEnum, value_parser};

use super::engine_words::EngineFlags;
use super::revisions::Revisions;
use super::session::Session;
use super::{Exit, rule_words};
use crate::base::{Error, Seconds};
use crate::chess::Variant;
use crate::formats::tablebase;
use crate::model::{
    ClusterSettings, EngineSpec, MOST_CONCURRENCY, OpeningSettings, Order, PgnField, Settings,
};
use crate::output::Destination;
use crate::referee::{Adjudication, EngineLimits, SyzygyRule, TimeControl};
use crate::run::{Cutoff, NewRun, Run};
use crate::workers::cluster;

#[derive(clap::Args)]
pub(super) struct PlayFlags {
    #[command(flatten)]
    pub(super) engines: EngineFlags,
    #[command(flatten)]
    pub(super) extent: ExtentFlags,
    /// Seed for everything random [default: drawn at random, printed and stored]
    #[arg(long, value_name = "N", help_heading = "Run")]
    pub(super) seed: Option<u64>,
    /// Scale each worker's clocks to a machine on which the base engine searches N nodes a second [default: this machine]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..), help_heading = "Cluster")]
    reference_nps: Option<u64>,
    /// Send each revision's source, for every worker to build for its own machine
    #[arg(long, help_heading = "Cluster")]
    pub(super) build_on_workers: bool,
    /// Send UCI engines only the moves since the last capture or pawn move, which speeds up short searches
    #[arg(long, help_heading = "Run")]
    short_history: bool,
    /// Never keep a game on chosen cores; for engines that use several threads without the option Threads
    #[arg(long, help_heading = "Run")]
    no_pin: bool,
    /// For the service: refuse what can be refused, and play nothing
    #[arg(long, hide = true)]
    pub(super) check_only: bool,
    /// For the service: the folder that holds the revisions, in place of a repository
    #[arg(long, hide = true)]
    pub(super) sent_revisions: Option<PathBuf>,
    /// The same settings in TOML; flags win
    #[arg(long, value_name = "FILE", help_heading = "Run")]
    config: Option<PathBuf>,
    #[command(flatten)]
    pub(super) limits: LimitFlags,
    #[command(flatten)]
    openings: OpeningFlags,
    #[command(flatten)]
    adjudication: AdjudicationFlags,
    #[command(flatten)]
    pub(super) output: OutputFlags,
}

/// How much is played, and how fast. None of these changes a game.
#[derive(clap::Args)]
#[command(next_help_heading = "Run")]
pub(super) struct ExtentFlags {
    /// The number of games, rounded up to whole pairs; with --sprt or --max-time, the most to play
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub(super) games: Option<u64>,
    /// Stop after this long and report the results so far, such as 90s, 45m or 2h
    #[arg(long, value_name = "TIME", value_parser = Seconds::positive)]
    max_time: Option<Seconds>,
    /// Games at once [default: what the cores and memory allow]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=MOST_CONCURRENCY as u64))]
    concurrency: Option<usize>,
    /// Stop after more than N crashes, stalls and illegal moves [default: stop only if each of the first ten games has one]
    #[arg(long, value_name = "N")]
    max_faults: Option<u64>,
    /// Play on the workers of this NATS server; credentials come from NATS_TOKEN or NATS_CREDS
    #[arg(long, value_name = "URL", help_heading = "Cluster")]
    cluster: Option<String>,
    /// Give a silent worker's games to another after this long [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = Seconds::positive, help_heading = "Cluster")]
    lease: Option<Seconds>,
}

impl ExtentFlags {
    pub(super) fn apply(&self, settings: &mut Settings) {
        settings.games = self.games.or(settings.games);
        settings.max_time = self.max_time.or(settings.max_time);
        settings.concurrency = self.concurrency.or(settings.concurrency);
        settings.max_faults = self.max_faults.or(settings.max_faults);
        if let Some(address) = &self.cluster {
            let cluster = settings.cluster.get_or_insert_with(|| ClusterSettings::new(address));
            cluster.address.clone_from(address);
        }
        if let Some(cluster) = &mut settings.cluster {
            cluster.lease = self.lease.unwrap_or(cluster.lease);
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits for all engines")]
pub(super) struct LimitFlags {
    /// Clock, such as 8+0.08 or 40/2:30; inf is none
    #[arg(long, value_name = "[MOVES/][MIN:]SECONDS[+INC]")]
    tc: Option<TimeControl>,
    /// Seconds a move
    #[arg(long, value_name = "SECONDS", value_parser = Seconds::positive)]
    st: Option<Seconds>,
    /// Nodes a move
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    nodes: Option<u64>,
    /// After this many nodes, finish the iteration and move; a UCI engine needs the option SoftNodes
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    soft_nodes: Option<u64>,
    /// Search depth in plies
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    depth: Option<u32>,
    /// With no clock, forfeit an engine that takes this long over a move [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = Seconds::positive)]
    stall_timeout: Option<Seconds>,
    /// Give up on an engine that takes this long to start [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = Seconds::positive)]
    startup_timeout: Option<Seconds>,
}

impl LimitFlags {
    pub(super) fn engine_limits(&self) -> EngineLimits {
        EngineLimits {
            tc: self.tc,
            st: self.st,
            nodes: self.nodes,
            soft_nodes: self.soft_nodes,
            depth: self.depth,
            ..EngineLimits::default()
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Openings")]
struct OpeningFlags {
    /// EPD or PGN book, plain, .gz or .zip [default: the embedded suite]
    #[arg(long, value_name = "FILE")]
    openings: Option<PathBuf>,
    /// The order in which openings are played
    #[arg(long, value_enum, default_value = "random")]
    order: Order,
    /// Begin with the Nth opening of that order
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u64).range(1..))]
    start: u64,
    /// Play at most this many plies of each book line
    #[arg(long, value_name = "N")]
    plies: Option<u32>,
    /// Drop malformed openings instead of refusing the book
    #[arg(long)]
    skip_bad_openings: bool,
    /// Standard chess or Chess960
    #[arg(long, value_enum, default_value_t)]
    variant: VariantFlag,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(super) enum VariantFlag {
    #[default]
    Standard,
    /// Chess960, with any book; without one, the 960 start positions
    #[value(alias = "fischerandom", alias = "frc")]
    Chess960,
    /// Double Chess960: without a book, each side has its own back rank
    Dfrc,
}

impl VariantFlag {
    pub(super) fn rules(self) -> Variant {
        if self == Self::Standard { Variant::Standard } else { Variant::Chess960 }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Adjudication")]
struct AdjudicationFlags {
    /// Draw a level game: movenumber=N movecount=N score=CP
    #[arg(long, value_name = "WORD", num_args = 1..)]
    draw: Option<Vec<String>>,
    /// End a lost game: movecount=N score=CP twosided=true|false
    #[arg(long, value_name = "WORD", num_args = 1..)]
    resign: Option<Vec<String>>,
    /// Draw after N moves by each engine
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_moves: Option<u32>,
    /// End a game that the Syzygy tables in these folders have solved; colons between
    #[arg(long, value_name = "PATHS")]
    syzygy: Option<OsString>,
    /// Use only the tables of up to N pieces
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(3..))]
    syzygy_pieces: Option<u32>,
    /// Count a win that the fifty-move rule would spoil as a win
    #[arg(long)]
    syzygy_ignore_50: bool,
    /// End only the games that are won, or only those that are drawn
    #[arg(long, value_name = "KIND", value_parser = ["wins", "draws"])]
    syzygy_only: Option<String>,
}

impl AdjudicationFlags {
    fn syzygy_rule(&self) -> Result<Option<SyzygyRule>, Error> {
        let Some(paths) = &self.syzygy else {
            let is_refined =
                self.syzygy_pieces.is_some() || self.syzygy_ignore_50 || self.syzygy_only.is_some();
            return if is_refined {
                Err(Error::input("the other --syzygy flags need --syzygy PATHS"))
            } else {
                Ok(None)
            };
        };
        let mut rule = SyzygyRule::new(tablebase::folders(paths));
        (rule.most_pieces, rule.ignore_fifty_moves) = (self.syzygy_pieces, self.syzygy_ignore_50);
        [rule.wins, rule.draws] =
            ["wins", "draws"].map(|kind| self.syzygy_only.as_ref().is_none_or(|only| only == kind));
        Ok(Some(rule))
    }

    fn rules(&self) -> Result<Adjudication, Error> {
        let draw = self.draw.as_deref().map(rule_words::draw_rule).transpose();
        let resign = self.resign.as_deref().map(rule_words::resign_rule).transpose();
        Ok(Adjudication {
            draw: draw.map_err(|cause| Error::input(format!("--draw: {cause}")))?,
            resign: resign.map_err(|cause| Error::input(format!("--resign: {cause}")))?,
            max_moves: self.max_moves,
            syzygy: self.syzygy_rule()?,
            ..Adjudication::default()
        })
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub(super) struct OutputFlags {
    /// The run's folder [default: a new one under results/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// More in the PGN's move comments
    #[arg(long, value_enum, value_name = "FIELD,...", value_delimiter = ',')]
    pgn_fields: Vec<PgnField>,
    /// Append every protocol line to this file, with its time
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Warn of a PV that is illegal, or contradicts the best move or a mate score
    #[arg(long)]
    check_pv: bool,
    /// Print the summary object and nothing else
    #[arg(long)]
    pub(super) json: bool,
}

impl OutputFlags {
    pub(super) fn destination(&self) -> Destination {
        self.out.clone().map_or(Destination::Fresh, Destination::Chosen)
    }
}

impl PlayFlags {
    /// Builds the revisions if there are any, and plays the run.
    pub(super) fn play(&self, mut run: NewRun, revisions: Option<Revisions<'_>>) -> Result<Exit, Error> {
        self.check_build_on_workers(revisions.as_ref())?;
        if self.check_only {
            let check_engines = || Run::check(run.completed_settings()?);
            return revisions
                .map_or_else(check_engines, |revisions| revisions.check(self, run.clone()))
                .map(|()| Exit::Success);
        }
        // With nothing to build, Ctrl-C keeps its default effect until the engines have started.
        let (mut session, mut built) = (None, None);
        if let Some(revisions) = revisions {
            let session = session.insert(Session::new(self.output.json)?);
            built = revisions.build(self, &mut run, session.stop_flag())?;
            if built.is_none() {
                return Ok(Exit::Interrupted);
            }
        }
        let mut cutoff = Cutoff::default();
        cutoff.stop = session.as_ref().map_or(cutoff.stop, Session::stop_flag);
        let run = run.create(cutoff)?.with_warnings(built.as_ref().map_or(&[], |built| &built.warnings))?;
        session.map_or_else(|| Session::new(self.output.json), Ok)?.play(run)
    }

    pub(super) fn check_build_on_workers(&self, revisions: Option<&Revisions<'_>>) -> Result<(), Error> {
        if self.build_on_workers && self.extent.cluster.is_none() {
            return Err(Error::input("--build-on-workers needs workers; give --cluster"));
        }
        if self.build_on_workers && revisions.is_none() {
            return Err(Error::input(
                "--build-on-workers needs a revision to build; give --base or --candidate",
            ));
        }
        Ok(())
    }

    pub(super) fn new_run(&self, engines: Vec<EngineSpec>) -> Result<NewRun, Error> {
        let mut run = NewRun::new(self.settings(engines)?);
        (run.limits, run.destination) = (self.limits.engine_limits(), Some(self.output.destination()));
        Ok(run)
    }

    /// The settings that these flags give; [`Settings::complete`] is still to be called.
    pub(super) fn settings(&self, engines: Vec<EngineSpec>) -> Result<Settings, Error> {
        let mut settings = Settings::new(engines);
        self.extent.apply(&mut settings);
        if let Some(cluster) = &mut settings.cluster {
            cluster::check_address(&cluster.address)?;
            cluster.reference_nps = self.reference_nps.map(|nps| nps as f64);
        }
        settings.seed = self.seed.unwrap_or(settings.seed);
        settings.pgn_fields.clone_from(&self.output.pgn_fields);

        let flags = &self.openings;
        settings.openings = OpeningSettings {
            file: flags.openings.clone(),
            order: flags.order,
            offset: flags.start - 1,
            plies: flags.plies,
            skip_bad: flags.skip_bad_openings,
            drops_stale_rights: true,
            double_chess960: flags.variant == VariantFlag::Dfrc,
        };

        let setup = &mut settings.setup;
        setup.variant = flags.variant.rules();
        setup.startup_timeout = self.limits.startup_timeout.unwrap_or(setup.startup_timeout);
        setup.rules.stall_timeout = self.limits.stall_timeout.unwrap_or(setup.rules.stall_timeout);
        setup.pin = !self.no_pin;
        setup.short_history = self.short_history;
        setup.log.clone_from(&self.output.log);
        setup.rules.check_pv = self.output.check_pv;
        setup.rules.adjudication = self.adjudication.rules()?;
        Ok(settings)
    }
}
