//! What a tuning must learn before its first game: its parameters, and its length.

mod length;
mod parameters;

pub(super) use parameters::says_how_it_is_run;

use super::Cutoff;
use crate::base::{Error, Notice};
use crate::model::{RunKind, Settings};
use crate::workers;

/// Does nothing to any other run, or to a tuning that is resumed.
pub(super) fn plan(
    settings: &mut Settings,
    cutoff: Cutoff<'_>,
    warnings: &mut Vec<Notice>,
) -> Result<(), Error> {
    let Some(mut options) = settings.kind.tuning().filter(|options| options.iterations == 0).cloned() else {
        return Ok(());
    };
    let declared = workers::numeric_options(&settings.setup)?;
    options.parameters =
        parameters::choose(&options.choice, &settings.setup.engines[0], &declared, warnings)?;
    let games = settings.games.map_or_else(|| length::games_in_time(settings, cutoff), Ok)?;
    options.iterations = games.div_ceil(2 * options.pairs_per);
    settings.games = Some(options.pairs().saturating_mul(2));
    settings.setup.tuned = options.parameters.iter().map(|parameter| parameter.name.clone()).collect();
    settings.kind = RunKind::Tuning(options);
    Ok(())
}
