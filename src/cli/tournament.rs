//! `runner tournament`.

use super::Exit;
use super::play_flags::PlayFlags;
use super::revision_flags::RevisionFlags;
use super::revisions::Revisions;
use crate::base::Error;
use crate::model::{Anchor, Event};

#[derive(clap::Args)]
#[command(next_help_heading = "Tournament")]
pub(super) struct Args {
    /// The first engine against each of the rest, in place of a round robin
    #[arg(long)]
    gauntlet: bool,
    /// In place of --games: N openings, each played as a pair by every pairing
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..), conflicts_with = "games")]
    rounds: Option<u64>,
    /// Fix an engine's rating; may be repeated [default: the mean is 0]
    #[arg(long, value_name = "NAME=ELO")]
    anchor: Vec<Anchor>,
    #[command(flatten)]
    play: PlayFlags,
    #[command(flatten)]
    revisions: RevisionFlags,
}

pub(super) fn run(Args { gauntlet, rounds, anchor, play, revisions }: Args) -> Result<Exit, Error> {
    let revisions = revisions.any();
    let engines = play.engines.specs(if revisions.is_some() { &[] } else { &["v3", "v2", "v1"] })?;
    let mut settings = play.settings(engines)?;
    settings.event = Event::Tournament { gauntlet, anchors: anchor };
    let entrants = settings.setup.engines.len() + revisions.as_ref().map_or(0, Revisions::count);
    let round = settings.event.games_a_round(entrants);
    settings.games = rounds.map(|rounds| rounds.saturating_mul(round)).or(settings.games);
    play.play(settings, revisions)
}
