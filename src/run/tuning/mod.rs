//! What a tuning must learn before its first game: its parameters, and its length.

mod length;
mod parameters;

pub(super) use parameters::read_choice;

use super::Cutoff;
use super::length::TIMING_NOTE;
use super::request::TuningFlags;
use crate::base::{Error, Notice};
use crate::model::{RunKind, Settings};
use crate::workers;

/// Does nothing to any other kind of run.
pub(super) fn choose_parameters(
    settings: &mut Settings,
    flags: &TuningFlags,
    warnings: &mut Vec<Notice>,
) -> Result<(), Error> {
    let Settings { kind: RunKind::Tuning(options), setup, .. } = settings else { return Ok(()) };
    let (choice, declared) = (read_choice(flags)?, workers::numeric_options(setup)?);
    options.parameters = parameters::choose(&choice, &setup.engines[0], &declared, warnings)?;
    setup.tuned = options.parameters.iter().map(|parameter| parameter.name.clone()).collect();
    setup.resends_tuned = true;
    Ok(())
}

/// The same. With no number of games, it plays some, `at_once` at a time, to see how many fit.
pub(super) fn fix_length(
    settings: &mut Settings,
    at_once: usize,
    cutoff: Cutoff<'_>,
    tell: &dyn Fn(String),
) -> Result<(), Error> {
    let Some(mut options) = settings.kind.tuning().cloned() else { return Ok(()) };
    let time_some = || {
        tell(TIMING_NOTE.into());
        let mut trial = settings.clone();
        trial.setup.tuned.clear();
        length::games_in_time(&trial, at_once, cutoff)
    };
    options.iterations = settings.games.map_or_else(time_some, Ok)?.div_ceil(2 * options.pairs_per);
    settings.games = Some(options.pairs().saturating_mul(2));
    settings.kind = RunKind::Tuning(options);
    Ok(())
}
