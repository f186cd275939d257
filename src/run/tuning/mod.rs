//! What a tuning must learn before its first game: its parameters, and its length.

mod length;
mod parameters;

pub(super) use length::fix_length;
pub(super) use parameters::read_choice;

use super::request::TuningFlags;
use crate::base::{Error, Notice};
use crate::model::{RunKind, Settings};
use crate::stats::spsa::{Decay, Steps};
use crate::workers;
use parameters::Chosen;

/// Does nothing to any other kind of run.
pub(super) fn choose_parameters(
    settings: &mut Settings,
    flags: &TuningFlags,
    warnings: &mut Vec<Notice>,
) -> Result<(), Error> {
    let Settings { kind: RunKind::Tuning(options), setup, .. } = settings else { return Ok(()) };
    let (choice, declared) = (read_choice(flags)?, workers::numeric_options(setup)?);
    let Chosen { parameters, held } = parameters::choose(&choice, &setup.engines[0], &declared, warnings)?;
    setup.engines.iter_mut().for_each(|engine| engine.options.extend_from_slice(&held));
    if parameters.iter().any(|parameter| matches!(parameter.steps, Some(Steps::AtStart { .. }))) {
        options.decay = flags.decay(Decay::WEATHER_FACTORY);
    }
    options.parameters = parameters;
    setup.tuned = options.parameters.iter().map(|parameter| parameter.name.clone()).collect();
    setup.resends_tuned = true;
    Ok(())
}
