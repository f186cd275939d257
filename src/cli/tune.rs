//! `runner tune`.

use std::path::PathBuf;

use super::play_flags::PlayFlags;
use super::revision_flags::CandidateFlags;
use super::sprt_flags::SprtFlags;
use super::{Exit, output};
use crate::base::Error;
use crate::engines::Version;
use crate::run::Tune;
use crate::stats::spsa::Decay;

#[derive(clap::Args)]
#[command(next_help_heading = "Tuning")]
pub(super) struct Args {
    /// Lines of name,start,min,max, or a file of OpenBench, fishtest or weather-factory
    #[arg(long, value_name = "FILE")]
    params: Option<PathBuf>,
    /// Tune the parameters whose names match; with no file, the engine's spin options
    #[arg(long, value_name = "REGEX")]
    only: Option<String>,
    /// Then test the result against the start, on fresh openings [default test: 0,5, bounded]
    #[arg(long)]
    verify: bool,
    /// Choose the steps automatically, even where the file gives them
    #[arg(long)]
    auto_steps: bool,
    /// The pairs that are played with the same values
    #[arg(long, value_name = "N", default_value_t = 1)]
    pairs_per: u64,
    /// A pair's values ignore this many pairs before it, which can then be played at once [default: a hundredth of the pairs, from 16 to 512]
    #[arg(long, value_name = "PAIRS")]
    lag: Option<u64>,
    /// With given steps: A, as a share of the iterations
    #[arg(long, value_name = "X", default_value_t = Decay::default().a_ratio)]
    spsa_a_ratio: f64,
    /// With given steps: how fast the learning rate falls
    #[arg(long, value_name = "X", default_value_t = Decay::default().alpha)]
    spsa_alpha: f64,
    /// With given steps: how fast the offsets shrink
    #[arg(long, value_name = "X", default_value_t = Decay::default().gamma)]
    spsa_gamma: f64,
    #[command(flatten)]
    play: PlayFlags,
    #[command(flatten)]
    revision: CandidateFlags,
    #[command(flatten)]
    sprt: SprtFlags,
}

pub(super) fn run(args: &Args) -> Result<Exit, Error> {
    let (play, revision) = (&args.play, args.revision.alone(&args.play.engines)?);
    let defaults = [Version::NEWEST.name()];
    let run = play.new_run(play.engines.specs(if revision.is_some() { &[] } else { &defaults })?)?;
    let mut tune = Tune::of(run).with(|options| {
        (options.pairs_per, options.lag) = (args.pairs_per, args.lag);
        options.decay = Decay { a_ratio: args.spsa_a_ratio, alpha: args.spsa_alpha, gamma: args.spsa_gamma };
        options.choice.has_automatic_steps = args.auto_steps;
    });
    if let Some(file) = &args.params {
        tune = tune.parameters(file)?;
    }
    if let Some(pattern) = &args.only {
        tune = tune.only(pattern)?;
    }
    if args.verify || args.sprt.test()?.is_some() {
        tune = tune.verify(args.sprt.bounded_test((0.0, 5.0))?);
    }
    if tune.0.settings.games.is_none() && tune.0.settings.max_time.is_some() {
        output::note("A few games will be timed first, to see how many fit");
    }
    play.play(tune.0, revision)
}
