//! How many games a tuning plans for its time limit.

use crate::base::Error;
use crate::model::{Played, Settings};
use crate::run::Cutoff;
use crate::run::length::measure_rate;
use crate::run::starts::Starts;

/// The share of the time that is planned for, without a verification and with one.
const PLANNED: [f64; 2] = [0.9, 0.7];
/// With no limit on faults, the timing is given up only if the engine fails in each of this many first games.
const FIRST_GAMES: usize = 10;

pub(super) fn games_in_time(settings: &Settings, at_once: usize, cutoff: Cutoff<'_>) -> Result<u64, Error> {
    let mut failures = 0;
    let check = |played: &Played, pairs: usize| {
        failures += played.failed_engines().count();
        let always_fails = failures == FIRST_GAMES && failures == 2 * pairs;
        if settings.max_faults.map_or(always_fails, |allowed| failures as u64 > allowed)
            && let Some((engine, game)) = played.forfeits().next()
        {
            let forfeit = game.forfeit_text(&settings.setup.engines[engine].name, &played.job.opening);
            return Err(Error::aborted(format!(
                "the engine failed in {failures} of the games that time the start values; {forfeit}"
            )));
        }
        Ok(())
    };
    let rate = measure_rate(settings, &Starts::load(settings)?, at_once, cutoff, check)?.ok_or_else(|| {
        Error::input("too few games fit in the time limit to tune anything; allow more time, or play shorter games")
    })?;
    let seconds = cutoff.seconds_to_play(settings) * PLANNED[usize::from(settings.sprt.is_some())];
    Ok(((rate * seconds) as u64).max(2))
}
