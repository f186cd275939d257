//! The flags that only one kind of run has, and the settings that they give.

use std::path::PathBuf;

use clap::{ValueEnum, value_parser};
use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use super::Text;
use super::values::one_of;
use crate::base::{Cause, Error};
use crate::model::{
    Anchor, DataFormat, GateRules, KeptPositions, MOST_RANDOM_PLIES, RunKind, SelfPlayOptions, Settings,
    Source, TuningOptions,
};
use crate::stats::spsa::Decay;

const DEFAULT_TUNING_GAMES: u64 = 30_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
#[command(next_help_heading = "Gate")]
pub(crate) struct GateFlags {
    /// Pass if the engines play the same moves in each of the first N pairs; 0 turns this off [default: 200, or 10 if their node counts are the same too]
    #[arg(long, value_name = "N")]
    pub(crate) identical_pairs: Option<u64>,
    /// Fail if the candidate is surely more than this much slower, in nodes a second [default: 3, if it plays the same moves]
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    pub(crate) max_slowdown: Option<f64>,
    /// Exit 0 when the games, the time or the openings run out, if they rule out a loss of 100 Elo and the candidate is not surely weaker
    #[arg(long)]
    pub(crate) allow_inconclusive: bool,
    /// Linked players are to be treated as programs are, which must obey a clock.
    #[arg(skip)]
    #[serde(skip)]
    pub(crate) requires_clock: bool,
}

impl GateFlags {
    pub(super) fn apply(&self, settings: &mut Settings) {
        let rules = settings.gate.insert(GateRules::default());
        rules.identical_pairs = self.identical_pairs.unwrap_or(rules.identical_pairs);
        (rules.max_slowdown, rules.allow_inconclusive) = (self.max_slowdown, self.allow_inconclusive);
    }
}

fn parse_percent(text: &str) -> Result<f64, String> {
    text.trim_end_matches('%')
        .parse()
        .map_err(|_| "give a percentage, such as 5".to_owned())
        .and_then(GateRules::check_percent)
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
#[command(next_help_heading = "Tournament")]
pub(crate) struct TournamentFlags {
    /// The first engine against each of the rest, in place of a round robin
    #[arg(long)]
    pub(crate) gauntlet: bool,
    /// In place of --games: N openings, each played as a pair by every pairing
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..), conflicts_with = "games")]
    pub(crate) rounds: Option<u64>,
    /// An engine's known rating, as NAME=2744 or NAME=2744+-31; may be repeated [default: the mean is 0]
    #[arg(long, value_name = "NAME=ELO")]
    pub(crate) anchor: Vec<Text<Anchor>>,
}

impl TournamentFlags {
    pub(super) fn apply(&self, settings: &mut Settings) {
        let anchors = self.anchor.iter().map(|Text(anchor)| anchor.clone()).collect();
        settings.kind = RunKind::Tournament { gauntlet: self.gauntlet, anchors };
        let round = settings.kind.games_a_round(settings.setup.engines.len());
        settings.games = self.rounds.map(|rounds| rounds.saturating_mul(round.max(1))).or(settings.games);
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
#[command(next_help_heading = "Self-play")]
pub(crate) struct SelfPlayFlags {
    /// Random plies after the book line or the start position [default: 8, or 0 with --genfens]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=i64::from(MOST_RANDOM_PLIES)))]
    pub(crate) random_plies: Option<u32>,
    /// Stop with the game that brings the data to N positions
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub(crate) positions: Option<u64>,
    /// Skip a start position if the first move's score is further from 0 than this [default: 500]
    #[arg(long, value_name = "CP")]
    pub(crate) max_start_score: Option<u32>,
    /// Take the start positions from the engine's genfens command, as OpenBench does
    #[arg(long)]
    pub(crate) genfens: bool,
    /// Add these words to that command
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    pub(crate) genfens_args: Option<String>,
    /// Also write games.pgn
    #[arg(long)]
    pub(crate) pgn: bool,
}

// Those of `selfplay` and of `analyze --data`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
#[command(next_help_heading = "Training data")]
pub(crate) struct DataFlags {
    /// What the trainer reads [default: viriformat]
    #[arg(long, value_parser = one_of::<DataFormat>(&["viriformat", "bulletformat", "text", "csv"]))]
    pub(crate) format: Option<DataFormat>,
    /// Keep positions that the per-position formats would drop
    #[arg(long, value_enum, value_name = "KIND,...", value_delimiter = ',')]
    pub(crate) keep: Vec<Keep>,
    /// Drop positions whose score is further from 0 than this
    #[arg(long, value_name = "CP")]
    pub(crate) max_score: Option<u32>,
}

impl DataFlags {
    pub(crate) fn format(&self) -> DataFormat {
        self.format.unwrap_or(DataFormat::Viriformat)
    }

    pub(crate) fn kept_positions(&self) -> KeptPositions {
        let [checks, tactics, mates] =
            [Keep::Checks, Keep::Tactics, Keep::Mates].map(|kind| self.keep.contains(&kind));
        KeptPositions { checks, tactics, mates, max_score: self.max_score }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Keep {
    /// The side to move is in check
    Checks,
    /// The best move is a capture or a promotion
    Tactics,
    /// The score is a mate
    Mates,
}

impl SelfPlayFlags {
    pub(crate) fn genfens(&self) -> Option<String> {
        self.genfens_args.clone().or(self.genfens.then(String::new))
    }

    pub(super) fn apply(&self, data: &DataFlags, settings: &mut Settings) -> Result<(), Error> {
        let genfens = self.genfens();
        if genfens.is_some()
            && !settings.setup.engines.iter().all(|engine| matches!(engine.source, Source::Uci(_)))
        {
            return Err(Error::input("only a UCI program has a genfens command; leave out --genfens"));
        }
        settings.kind = RunKind::SelfPlay(SelfPlayOptions {
            format: data.format(),
            random_plies: self.random_plies.unwrap_or(if genfens.is_some() { 0 } else { 8 }),
            positions: self.positions,
            keep: data.kept_positions(),
            pgn: self.pgn,
            genfens,
        });
        settings.setup.rules.adjudication.max_start_score = Some(self.max_start_score.unwrap_or(500));
        Ok(())
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
#[command(next_help_heading = "Tuning")]
pub(crate) struct TuningFlags {
    /// Lines of name,start,min,max, or a file of OpenBench, fishtest or weather-factory
    #[arg(long, value_name = "FILE")]
    pub(crate) params: Option<PathBuf>,
    /// Tune the parameters whose names match; with no file, the engine's options that have a range
    #[arg(long, value_name = "REGEX")]
    pub(crate) only: Option<String>,
    /// Then test the result against the start, on fresh openings [default test: 0,5, bounded]
    #[arg(long)]
    pub(crate) verify: bool,
    /// Choose the steps automatically, even where the file gives them
    #[arg(long)]
    pub(crate) auto_steps: bool,
    /// The pairs that are played with the same values [default: 1]
    #[arg(long, value_name = "N")]
    pairs_per: Option<u64>,
    /// A pair's values ignore this many pairs before it, which can then be played at once [default: a hundredth of the pairs, from 16 to 512]
    #[arg(long, value_name = "PAIRS")]
    pub(crate) lag: Option<u64>,
    /// With given steps: A, as a share of the iterations [default: 0.1]
    #[arg(long, value_name = "X", value_parser = parse_share)]
    spsa_a_ratio: Option<f64>,
    /// With given steps: how fast the learning rate falls [default: 0.602]
    #[arg(long, value_name = "X", value_parser = parse_share)]
    spsa_alpha: Option<f64>,
    /// With given steps: how fast the offsets shrink [default: 0.101]
    #[arg(long, value_name = "X", value_parser = parse_share)]
    spsa_gamma: Option<f64>,
}

fn parse_share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("give a number from 0 to 1")
}

impl TuningFlags {
    /// The parameters and the iterations are for `run::tuning` to find, since they need the engine.
    pub(super) fn apply(&self, settings: &mut Settings) -> Result<(), Error> {
        settings.setup.play_against_itself()?;
        if self.params.is_none() && self.pattern()?.is_none() {
            return Err(Cause::NothingToTune.input());
        }
        let (pairs_per, lag, decay) = (self.pairs_per.unwrap_or(1), self.lag, self.decay(Decay::default()));
        let (parameters, iterations, closing_pairs) = Default::default();
        settings.kind =
            RunKind::Tuning(TuningOptions { parameters, iterations, closing_pairs, pairs_per, lag, decay });
        settings.games = settings.games.or(settings.max_time.is_none().then_some(DEFAULT_TUNING_GAMES));
        Ok(())
    }

    pub(crate) fn decay(&self, usual: Decay) -> Decay {
        Decay {
            a_ratio: self.spsa_a_ratio.unwrap_or(usual.a_ratio),
            alpha: self.spsa_alpha.unwrap_or(usual.alpha),
            gamma: self.spsa_gamma.unwrap_or(usual.gamma),
        }
    }

    pub(crate) fn pattern(&self) -> Result<Option<Regex>, Error> {
        let pattern = self.only.as_ref().map(|only| RegexBuilder::new(only).case_insensitive(true).build());
        pattern
            .transpose()
            .map_err(|cause| Error::input(format!("{cause}\nwrite a pattern such as Lmr|Null")))
    }
}
