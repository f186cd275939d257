//! The flags of every command that plays, and the settings that they give.

use std::path::{Path, PathBuf};

use clap::builder::{OsStringValueParser, RangedU64ValueParser, TypedValueParser};
use clap::{ValueEnum, value_parser};
use serde::{Deserialize, Serialize};

use super::values::one_of;
use super::{Request, Text};
use crate::base::{Error, Seconds};
use crate::chess::Variant;
use crate::formats::tablebase;
use crate::model::{ClusterSettings, MOST_CONCURRENCY, Order, PgnField, Settings};
use crate::referee::{DrawRule, EngineLimits, ResignRule, SyzygyRule, TimeControl};
use crate::workers::cluster;

#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
#[command(next_help_heading = "Run")]
pub(crate) struct RunFlags {
    /// Seed for everything random [default: drawn at random, printed and stored]
    #[arg(long, value_name = "N")]
    pub(crate) seed: Option<u64>,
    /// Scale each worker's or shard's clocks to a machine on which the base engine searches N nodes a second [default: this machine]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..), help_heading = "Cluster")]
    pub(crate) reference_nps: Option<u64>,
    /// Send each revision's source, for every worker to build for its own machine
    #[arg(long, help_heading = "Cluster")]
    pub(crate) build_on_workers: bool,
    /// Play nothing here, but make a folder that `runner shard` can play on many machines
    #[arg(long)]
    pub(crate) prepare: bool,
    /// Send UCI engines only the moves since the last capture or pawn move, which speeds up short searches
    #[arg(long)]
    pub(crate) short_history: bool,
    /// Never keep a game on chosen cores; for engines that use several threads without the option Threads
    #[arg(long)]
    no_pin: bool,
    /// What this run is for, to find it by later
    #[arg(long, value_name = "TEXT")]
    pub(crate) note: Option<String>,
    /// Settings by name: stc, ltc, or a [presets.NAME] of runner.toml; with several, each run starts when the one before has passed
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub(crate) preset: Vec<String>,
    /// Settings in TOML; flags win over it, and it wins over runner.toml
    #[arg(long, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,
    /// Take nothing from the repository's runner.toml but each revision's build and bin
    #[arg(long)]
    pub(crate) no_config: bool,
}

/// How much is played, and how fast. None of these changes a game.
#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
#[command(next_help_heading = "Run")]
pub(crate) struct ExtentFlags {
    /// The number of games, rounded up to whole pairs; with --sprt or --max-time, the most to play
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub(crate) games: Option<u64>,
    /// Stop after this long and report the results so far, such as 90s, 45m or 2h
    #[arg(long, value_name = "TIME", value_parser = Seconds::positive)]
    pub(crate) max_time: Option<Seconds>,
    /// Games at once [default: what the cores and memory allow]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=MOST_CONCURRENCY as u64))]
    pub(crate) concurrency: Option<usize>,
    /// Stop after more than N crashes, stalls and illegal moves [default: stop only if each of the first ten games has one]
    #[arg(long, value_name = "N")]
    pub(crate) max_faults: Option<u64>,
    /// Play on the workers of this NATS server; credentials come from NATS_TOKEN or NATS_CREDS
    #[arg(long, value_name = "URL", help_heading = "Cluster")]
    pub(crate) cluster: Option<String>,
    /// Give a silent worker's games to another after this long [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = Seconds::positive, help_heading = "Cluster")]
    lease: Option<Seconds>,
}

impl ExtentFlags {
    pub(crate) fn apply(&self, settings: &mut Settings) {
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

#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
#[command(next_help_heading = "Limits for all engines")]
pub(crate) struct LimitFlags {
    /// Clock, such as 8+0.08 or 40/2:30; inf is none
    #[arg(long, value_name = "[MOVES/][MIN:]SECONDS[+INC],...")]
    pub(crate) tc: Option<TimeControl>,
    /// Seconds a move
    #[arg(long, value_name = "SECONDS", value_parser = Seconds::positive)]
    pub(crate) st: Option<Seconds>,
    /// Nodes a move
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub(crate) nodes: Option<u64>,
    /// After this many nodes, finish the iteration and move; a UCI engine needs the option SoftNodes
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub(crate) soft_nodes: Option<u64>,
    /// Search depth in plies
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub(crate) depth: Option<u32>,
    /// With no clock, forfeit an engine that takes this long over a move [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = Seconds::positive)]
    pub(crate) stall_timeout: Option<Seconds>,
    /// Give up on an engine that takes this long to start [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = Seconds::positive)]
    pub(crate) startup_timeout: Option<Seconds>,
}

impl LimitFlags {
    pub(crate) fn engine_limits(&self) -> EngineLimits {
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

#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
#[command(next_help_heading = "Openings")]
pub(crate) struct OpeningFlags {
    /// EPD or PGN book, plain or packed [default: the embedded suite]
    #[arg(long, value_name = "FILE")]
    pub(crate) openings: Option<PathBuf>,
    /// The order in which openings are played [default: random]
    #[arg(long, value_parser = one_of::<Order>(&["random", "sequential"]))]
    pub(crate) order: Option<Order>,
    /// Begin with the Nth opening of that order [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub(crate) start: Option<u64>,
    /// Play at most this many plies of each book line
    #[arg(long, value_name = "N")]
    pub(crate) plies: Option<u32>,
    /// Drop malformed openings instead of refusing the book
    #[arg(long)]
    skip_bad_openings: bool,
    /// Standard chess or Chess960 [default: standard]
    #[arg(long, value_enum)]
    pub(crate) variant: Option<VariantFlag>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum VariantFlag {
    #[default]
    Standard,
    /// Chess960, with any book; without one, the 960 start positions
    #[value(alias = "fischerandom", alias = "frc")]
    Chess960,
    /// Double Chess960: without a book, each side has its own back rank
    Dfrc,
}

impl From<Variant> for VariantFlag {
    fn from(rules: Variant) -> Self {
        if rules == Variant::Standard { Self::Standard } else { Self::Chess960 }
    }
}

impl VariantFlag {
    pub(crate) fn rules(self) -> Variant {
        if self == Self::Standard { Variant::Standard } else { Variant::Chess960 }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
#[command(next_help_heading = "Adjudication")]
pub(crate) struct AdjudicationFlags {
    #[arg(skip)]
    pub(crate) draw: Option<Text<DrawRule>>,
    #[arg(skip)]
    pub(crate) resign: Option<Text<ResignRule>>,
    /// Draw after N moves by each engine
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub(crate) max_moves: Option<u32>,
    /// End a game that the Syzygy tables in these folders have solved; colons between
    #[arg(long, value_name = "PATHS", value_parser = OsStringValueParser::new().map(PathBuf::from))]
    pub(super) syzygy: Option<PathBuf>,
    /// The Syzygy folders from the library, where a folder's name may hold a colon.
    #[arg(skip)]
    pub(crate) syzygy_folders: Option<Vec<PathBuf>>,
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
        let listed = self.syzygy.as_deref().map(Path::as_os_str).map(tablebase::folders);
        let Some(folders) = listed.or_else(|| self.syzygy_folders.clone()) else {
            let is_refined =
                self.syzygy_pieces.is_some() || self.syzygy_ignore_50 || self.syzygy_only.is_some();
            return if is_refined {
                Err(Error::input("the other --syzygy flags need --syzygy PATHS"))
            } else {
                Ok(None)
            };
        };
        let mut rule = SyzygyRule::new(folders);
        (rule.most_pieces, rule.ignore_fifty_moves) = (self.syzygy_pieces, self.syzygy_ignore_50);
        [rule.wins, rule.draws] =
            ["wins", "draws"].map(|kind| self.syzygy_only.as_ref().is_none_or(|only| only == kind));
        Ok(Some(rule))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct OutputFlags {
    /// The run's folder [default: a new one under results/]
    #[arg(long, value_name = "DIR")]
    pub(crate) out: Option<PathBuf>,
    /// More in the PGN's move comments
    #[arg(long, value_name = "FIELD,...", value_delimiter = ',', value_parser = one_of::<PgnField>(&["nodes", "seldepth", "timeleft", "pv"]))]
    pgn_fields: Vec<PgnField>,
    /// Append every protocol line to this file, with its time
    #[arg(long, value_name = "FILE")]
    pub(crate) log: Option<PathBuf>,
    /// Warn of a PV that is illegal, or contradicts the best move or a mate score
    #[arg(long)]
    check_pv: bool,
    /// Print the summary object and nothing else
    #[arg(long)]
    pub(crate) json: bool,
}

impl Request {
    pub(super) fn apply_play_flags(&self, settings: &mut Settings) -> Result<(), Error> {
        let Self { run, limits, book, adjudication, output, .. } = self;
        self.extent.apply(settings);
        if let Some(cluster) = &mut settings.cluster {
            cluster::check_address(&cluster.address)?;
            cluster.reference_nps = run.reference_nps.map(|nps| nps as f64);
        }
        settings.seed = run.seed.unwrap_or(settings.seed);
        settings.pgn_fields.clone_from(&output.pgn_fields);

        let openings = &mut settings.openings;
        openings.file.clone_from(&book.openings);
        openings.order = book.order.unwrap_or_default();
        openings.offset = book.start.map_or(0, |start| start - 1);
        openings.plies = book.plies;
        openings.skip_bad = book.skip_bad_openings;
        openings.double_chess960 = book.variant == Some(VariantFlag::Dfrc);

        let setup = &mut settings.setup;
        setup.variant = book.variant.unwrap_or_default().rules();
        setup.startup_timeout = limits.startup_timeout.unwrap_or(setup.startup_timeout);
        setup.pin = !run.no_pin;
        setup.short_history = run.short_history;
        setup.log.clone_from(&output.log);

        let rules = &mut setup.rules;
        rules.stall_timeout = limits.stall_timeout.unwrap_or(rules.stall_timeout);
        rules.check_pv = output.check_pv;
        rules.record_pv = output.pgn_fields.contains(&PgnField::Pv);
        rules.adjudication.draw = adjudication.draw.map(|Text(rule)| rule);
        rules.adjudication.resign = adjudication.resign.map(|Text(rule)| rule);
        rules.adjudication.max_moves = adjudication.max_moves;
        rules.adjudication.syzygy = adjudication.syzygy_rule()?;

        // The run must be resumable from anywhere.
        let tables = rules.adjudication.syzygy.iter_mut().flat_map(|rule| &mut rule.folders);
        for path in [&mut openings.file, &mut setup.log].into_iter().flatten().chain(tables) {
            *path = std::path::absolute(&path)
                .map_err(|cause| Error::input(format!("{}: {cause}", path.display())))?;
        }
        Ok(())
    }
}
