//! How many games fit in a tuning's time limit. A few are played to see, and thrown away.

use std::time::{Duration, Instant};

use crate::base::Error;
use crate::model::{Job, Settings};
use crate::run::starts::Starts;
use crate::run::{Cutoff, playing_time};
use crate::workers::{Probe, allow_pipes, cluster};

/// The timing aims at this share of the limit, up to `LONG_ENOUGH`, and never takes more than `MOST_TIME`.
const USUAL_TIME: f64 = 0.02;
const LONG_ENOUGH: Duration = Duration::from_secs(120);
const MOST_TIME: f64 = 0.25;
/// The share of the time that is planned for, without a verification and with one.
const PLANNED: [f64; 2] = [0.9, 0.7];
/// With no limit on faults, the timing is given up only if the engine fails in each of this many first games.
const FIRST_GAMES: usize = 10;

/// The settings must have their concurrency filled in.
pub(super) fn games_in_time(settings: &Settings, cutoff: Cutoff<'_>) -> Result<u64, Error> {
    let limit = settings.max_time.unwrap_or_default().get();
    let time_left = || limit.saturating_sub(cutoff.began.elapsed());
    let (deadline, starts) = (Instant::now() + time_left().mul_f64(MOST_TIME), Starts::load(settings)?);
    let (setup, mut cluster) = (settings.setup.clone(), settings.cluster.clone());
    let threads = settings.concurrency.unwrap_or(1);
    match &mut cluster {
        Some(cluster) => cluster::resolve(&setup, cluster, &[0, 1, 2].map(|at| starts.opening(at)))?,
        None if setup.has_bundles() => allow_pipes(threads)?,
        None => {}
    }
    let probe = Probe { setup, threads, cluster, deadline: Some(deadline), stop: Some(cutoff.stop) };
    let mut games = probe.start((0..).map(|round| Job::pair(starts.opening(round))))?;
    let (wanted_time, mut ends, mut failures) = (limit.mul_f64(USUAL_TIME).min(LONG_ENOUGH), Vec::new(), 0);
    while let Some(played) = games.next().transpose()? {
        ends.push(Instant::now());
        failures += played.failed_engines().count();
        let always_fails = failures == FIRST_GAMES && failures == 2 * ends.len();
        if settings.max_faults.map_or(always_fails, |allowed| failures as u64 > allowed)
            && let Some((engine, game)) = played.forfeits().next()
        {
            let forfeit = game.forfeit_text(&settings.setup.engines[engine].name, &played.job.opening);
            return Err(Error::aborted(format!(
                "the engine failed in {failures} of the games that time the start values; {forfeit}"
            )));
        }
        if ends.len() >= 8 + 4 * games.slots && ends[0].elapsed() >= wanted_time {
            break;
        }
    }
    // The first pairs end all at once, after the engines' start, so they say little about the rate.
    match ends[games.slots.min(ends.len() / 2)..] {
        [first, ref between @ .., last] if last > first => {
            let rate = (between.len() + 1) as f64 / (last - first).as_secs_f64();
            let seconds = playing_time(time_left(), &settings.setup).as_secs_f64()
                * PLANNED[usize::from(settings.sprt.is_some())];
            Ok(((2.0 * rate * seconds) as u64).max(2))
        }
        _ => Err(Error::input(
            "too few games fit in the time limit to tune anything; allow more time, or play shorter games",
        )),
    }
}
