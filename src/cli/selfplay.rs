//! `runner selfplay`.

use clap::{ValueEnum, value_parser};

use super::Exit;
use super::play_flags::PlayFlags;
use super::revision_flags::CandidateFlags;
use crate::base::Error;
use crate::engines::Version;
use crate::model::{DataFormat, KeptPositions, MOST_RANDOM_PLIES, SelfPlayOptions};
use crate::run::SelfPlay;

#[derive(clap::Args)]
#[command(next_help_heading = "Self-play")]
pub(super) struct Args {
    /// What the trainer reads
    #[arg(long, value_enum, default_value = "viriformat")]
    format: DataFormat,
    /// Random plies after the book line or the start position
    #[arg(long, value_name = "N", default_value_t = SelfPlay::RANDOM_PLIES, value_parser = value_parser!(u32).range(..=i64::from(MOST_RANDOM_PLIES)))]
    random_plies: u32,
    /// Stop with the game that brings the data to N positions
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    positions: Option<u64>,
    /// Skip a start position if the first move's score is further from 0 than this
    #[arg(long, value_name = "CP", default_value_t = SelfPlay::MAX_START_SCORE)]
    max_start_score: u32,
    /// Keep positions that the per-position formats would drop
    #[arg(long, value_enum, value_name = "KIND,...", value_delimiter = ',')]
    keep: Vec<KeepFlag>,
    /// Also write games.pgn
    #[arg(long)]
    pgn: bool,
    #[command(flatten)]
    play: PlayFlags,
    #[command(flatten)]
    revision: CandidateFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum KeepFlag {
    /// The side to move is in check
    Checks,
    /// The best move is a capture or a promotion
    Tactics,
    /// The score is a mate
    Mates,
}

pub(super) fn run(args: &Args) -> Result<Exit, Error> {
    let &Args { ref play, format, random_plies, positions, pgn, .. } = args;
    let [checks, tactics, mates] =
        [KeepFlag::Checks, KeepFlag::Tactics, KeepFlag::Mates].map(|kind| args.keep.contains(&kind));
    let keep = KeptPositions { checks, tactics, mates };

    let revision = args.revision.alone(&play.engines)?;
    let defaults = [Version::NEWEST.name()];
    let run = play.new_run(play.engines.specs(if revision.is_some() { &[] } else { &defaults })?)?;
    let options = SelfPlayOptions { format, random_plies, positions, keep, pgn };
    play.play(
        SelfPlay::of(run).with(|usual| *usual = options).max_start_score(args.max_start_score).0,
        revision,
    )
}
