//! How many games a tuning plans, and whether they leave time for its verification.

use crate::base::{Error, Notice};
use crate::model::{Played, RunKind, Settings};
use crate::run::Cutoff;
use crate::run::length::{TIMING_NOTE, measure_rate};
use crate::run::starts::Starts;
use crate::run::state::FIRST_GAMES;
use crate::stats::{Forecast, Population, Sprt};

/// The share of the time that is planned for, without a verification and with one.
const PLANNED: [f64; 2] = [0.9, 0.7];

/// Does nothing to any other kind of run. To see how many games fit in a time limit, it may play some,
/// `at_once` at a time.
pub(in crate::run) fn fix_length(
    settings: &mut Settings,
    starts: &Starts,
    at_once: usize,
    cutoff: Cutoff<'_>,
    tell: &dyn Fn(String),
) -> Result<Option<Notice>, Error> {
    let Some(mut options) = settings.kind.tuning().cloned() else { return Ok(None) };
    let time_some = || {
        tell(TIMING_NOTE.into());
        let mut trial = settings.clone();
        trial.setup.tuned.clear();
        rate_at_start(&trial, starts, at_once, cutoff)
    };
    let test = settings.sprt.filter(|_| settings.max_time.is_some());
    let rate = match (settings.games, test) {
        (None, _) => time_some()?,
        (Some(_), Some(_)) => {
            settings.rate_by_clock(at_once).map_or_else(time_some, |rate| Ok(Some(rate)))?
        }
        (Some(_), None) => None,
    };
    let games_in_time = rate.map(|rate| rate * cutoff.seconds_to_play(settings));
    let planned = games_in_time.map(|games| ((games * PLANNED[usize::from(test.is_some())]) as u64).max(2));
    let games = settings.games.or(planned).ok_or_else(|| {
        Error::input(
            "too few games fit in the time limit to tune anything; allow more time, or play shorter games",
        )
    })?;
    options.plan(games, settings.sprt.is_some());
    let games = options.pairs().saturating_mul(2);
    (settings.games, settings.kind) = (Some(games), RunKind::Tuning(options));

    let Some(((test, rate), in_time)) = test.zip(rate).zip(games_in_time) else { return Ok(None) };
    let (left, needed) = (in_time - games as f64, games_to_verify(test));
    Ok((left < needed).then(|| Notice::VerificationMayNotFinish {
        left: left as u64,
        needed: needed as u64,
        seconds: needed / rate,
    }))
}

/// The test's mean length where that is greatest.
fn games_to_verify(test: Sprt) -> f64 {
    Forecast::new(&test, &Population::TYPICAL, test.elo0().midpoint(test.elo1())).expected_games
}

/// Games a second, unless too few end in time to tell.
fn rate_at_start(
    settings: &Settings,
    starts: &Starts,
    at_once: usize,
    cutoff: Cutoff<'_>,
) -> Result<Option<f64>, Error> {
    let mut failures = 0_usize;
    let check = |played: &Played, pairs: usize| {
        failures += played.failed_engines().count();
        let always_fails = failures as u64 == FIRST_GAMES && failures == 2 * pairs;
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
    measure_rate(settings, starts, at_once, cutoff, check)
}
