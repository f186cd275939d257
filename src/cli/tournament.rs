//! `runner tournament`.

use super::Exit;
use super::play_flags::PlayFlags;
use super::revision_flags::RevisionFlags;

use crate::base::Error;
use crate::model::Anchor;
use crate::run::Tournament;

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
    let mut tournament = Tournament::of(play.new_run(engines)?);
    if gauntlet {
        tournament = tournament.gauntlet();
    }
    tournament = rounds.into_iter().fold(tournament, Tournament::rounds);
    tournament =
        anchor.iter().fold(tournament, |tournament, anchor| tournament.anchor(&anchor.name, anchor.elo));
    play.play(tournament.0, revisions)
}
