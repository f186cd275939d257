//! How many games fit in a run's time limit, for a run that must know before its first.

use std::time::{Duration, Instant};

use super::starts::Starts;
use super::{Cutoff, playing_time};
use crate::base::{Error, Notice};
use crate::model::{Job, Played, Settings};
use crate::stats::Sprt;
use crate::workers::{Probe, allow_pipes, cluster};

/// The timing aims at this share of the limit, up to `LONG_ENOUGH`, and never takes more than `MOST_TIME`.
const USUAL_TIME: f64 = 0.02;
const LONG_ENOUGH: Duration = Duration::from_secs(120);
const MOST_TIME: f64 = 0.25;
/// The share of the time that a test is fitted to, since the rate is only an estimate.
pub(crate) const FITTED_SHARE: f64 = 0.9;
/// For a gate that expects to end without its test: a short one would pass the same play before it counts as
/// identical. If the test is needed after all, it is widened when the time runs out.
const UNTIMED_PAIRS: u64 = 8000;
pub(super) const TIMING_NOTE: &str = "A few games will be timed first, to see how many fit";

impl Cutoff<'_> {
    fn time_left(self, settings: &Settings) -> Duration {
        settings.max_time.unwrap_or_default().get().saturating_sub(self.began.elapsed())
    }

    pub(super) fn seconds_to_play(self, settings: &Settings) -> f64 {
        playing_time(self.time_left(settings), &settings.setup).as_secs_f64()
    }
}

/// Narrows a fitted test to the run's games or its time, whichever is less. If too few games fit, the
/// widest test stays, with a warning.
pub(super) fn fit_test(
    settings: &mut Settings,
    starts: &Starts,
    at_once: usize,
    cutoff: Cutoff<'_>,
    tell: &dyn Fn(String),
) -> Result<Option<Notice>, Error> {
    let Some(test) = settings.sprt.filter(|_| settings.max_time.is_some()) else { return Ok(None) };
    let pairs_at = |rate: f64| (FITTED_SHARE * rate * cutoff.seconds_to_play(settings)) as u64 / 2;
    let in_time = match settings.rate_by_clock(at_once) {
        _ if settings.gate.as_ref().is_some_and(|rules| !rules.expects_test()) => UNTIMED_PAIRS,
        Some(rate) => pairs_at(rate),
        None => {
            tell(TIMING_NOTE.into());
            // The run's own games will show any fault.
            measure_rate(settings, starts, at_once, cutoff, |_, _| Ok(()))?.map_or(0, pairs_at)
        }
    };
    let pairs = settings.games.map_or(in_time, |games| games.div_ceil(2).min(in_time));
    let widest = Sprt::widest_fit(test.alpha(), test.beta()).map_err(Error::input)?;
    let fitted = widest.fitted_to(pairs as f64);
    settings.sprt = fitted.or(Some(widest));
    Ok(fitted.is_none().then_some(Notice::TooFewGamesFit { games: 2 * pairs }))
}

/// Games a second, from pairs that are then thrown away. `check` gets each, and the number so far.
pub(super) fn measure_rate(
    settings: &Settings,
    starts: &Starts,
    threads: usize,
    cutoff: Cutoff<'_>,
    mut check: impl FnMut(&Played, usize) -> Result<(), Error>,
) -> Result<Option<f64>, Error> {
    let deadline = Instant::now() + cutoff.time_left(settings).mul_f64(MOST_TIME);
    let (setup, mut cluster) = (settings.setup.clone(), settings.cluster.clone());
    match &mut cluster {
        Some(cluster) => cluster::resolve(&setup, cluster, &starts.speed_sample())?,
        None if setup.has_bundles() => allow_pipes(threads)?,
        None => {}
    }
    let probe = Probe { setup, threads, cluster, deadline: Some(deadline), stop: Some(cutoff.stop) };
    let mut games = probe.start((0..).map(|round| Job::pair(starts.opening(round))))?;
    let wanted_time = settings.max_time.unwrap_or_default().get().mul_f64(USUAL_TIME).min(LONG_ENOUGH);
    let mut ends = Vec::new();
    while let Some(played) = games.next().transpose()? {
        ends.push(Instant::now());
        check(&played, ends.len())?;
        if ends.len() >= 8 + 4 * games.slots && ends[0].elapsed() >= wanted_time {
            break;
        }
    }
    // The first pairs end all at once, after the engines' start, so they say little about the rate.
    Ok(match ends[games.slots.min(ends.len() / 2)..] {
        [first, ref between @ .., last] if last > first => {
            Some(2.0 * (between.len() + 1) as f64 / (last - first).as_secs_f64())
        }
        _ => None,
    })
}
