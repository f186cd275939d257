//! `runner match`.

use super::Exit;
use super::play_flags::PlayFlags;
use super::revision_flags::RevisionFlags;
use super::sprt_flags::SprtFlags;
use crate::base::Error;
use crate::engines::Version;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    play: PlayFlags,
    #[command(flatten)]
    revisions: RevisionFlags,
    #[command(flatten)]
    sprt: SprtFlags,
}

pub(super) fn run(Args { play, revisions, sprt }: Args) -> Result<Exit, Error> {
    let revisions = revisions.pair(&play.engines)?;
    let defaults = [Version::NEWEST.name(), Version::PREVIOUS.name()];
    let engines = play.engines.specs(if revisions.is_some() { &[] } else { &defaults })?;
    let mut run = play.new_run(engines)?;
    run.settings.sprt = sprt.test()?;
    play.play(run, revisions)
}
