//! `runner match`.

use super::Exit;
use super::play_flags::PlayFlags;
use super::session::Session;
use super::sprt_flags::SprtFlags;
use crate::base::Error;
use crate::engines::builtin::Version;
use crate::run::Run;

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
    settings.complete(play.limits.engine_limits())?;
    let run = Run::create(settings, Some(&play.output.destination()))?;
    Session::new(play.output.json)?.play(run)
}
