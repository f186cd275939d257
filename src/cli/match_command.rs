//! `runner match`.

use super::Exit;
use super::play_flags::PlayFlags;

use super::sprt_flags::SprtFlags;
use crate::base::Error;
use crate::engines::Version;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    play: PlayFlags,
    #[command(flatten)]
    sprt: SprtFlags,
}

pub(super) fn run(Args { play, sprt }: Args) -> Result<Exit, Error> {
    let engines = play.engines.specs(&[Version::NEWEST.name(), Version::PREVIOUS.name()])?;
    let mut settings = play.settings(engines)?;
    settings.sprt = sprt.test()?;
    play.play(settings)
}
