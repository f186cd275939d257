//! How much the next wave should play. A short wave wastes few games, and a long one little start-up time.

use crate::model::{NextWave, Settings};
use crate::output::{ShardLog, ShardRecord};
use crate::run::modes::Mode;
use crate::stats::{Counts, StopRule};

/// A rout or a crash shows in this time.
const FIRST_SECONDS: f64 = 60.0;
/// In seconds: about what it takes a CI system to start the shards, and then the merge.
const WAVE_OVERHEAD: f64 = 120.0;
/// A shard idles for part of its last job, so each of its games at once gets at least this many.
const LEAST_JOBS_A_SLOT: f64 = 4.0;
/// A wave's least and most jobs, by those so far. A test may linger near a bound, and an early slope says little.
const GROWTH: (f64, f64) = (0.15, 5.0);
/// A workflow has only so many waves, however small its shards.
const MOST_WAVES_LEFT: f64 = 4.0;
/// For a wave that is to play all that is left. Its shards stop when they are through, so slow ones may have longer.
const SPARE_TIME: f64 = 2.0;
/// With no clock, a wave takes only this share of the time that is left, so that another can fill its gaps.
const TIME_BEFORE_GAPS: f64 = 0.8;

/// Where a run stands, in jobs.
pub(super) struct Outlook {
    pub(super) counted: u64,
    /// Played, but beyond a gap.
    pub(super) waiting: u64,
    /// Until the run ends whatever its test says; `u64::MAX` if there is no such end.
    pub(super) wanted: u64,
    pub(super) test: Option<(StopRule, Counts)>,
}

/// How fast the shards have played.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    pub(super) seconds_a_job: f64,
    /// The games that one shard plays at once.
    pub(super) slots: f64,
}

impl Pace {
    /// The pace of the latest wave that has any games.
    fn of(log: &ShardLog) -> Option<Self> {
        let wave = log.waves().rfind(|wave| wave.iter().any(|record| record.jobs > 0))?;
        let sum = |figure: fn(&ShardRecord) -> f64| {
            wave.iter().filter(|record| record.jobs > 0).map(figure).sum::<f64>()
        };
        let busy = sum(|record| record.seconds * record.jobs.min(record.concurrency.into()) as f64);
        let slots = sum(|record| record.concurrency.max(1).into()) / sum(|_| 1.0);
        Some(Self { seconds_a_job: busy / sum(|record| record.jobs as f64), slots })
    }
}

impl Outlook {
    pub(super) fn of(mode: &dyn Mode, waiting: u64) -> Self {
        Self { counted: mode.state().jobs, waiting, wanted: mode.jobs_wanted(), test: mode.state().test() }
    }

    /// The run cannot need more than these, beyond those that have counted.
    pub(super) fn most_jobs(&self) -> u64 {
        let by_test = self.test.and_then(|(rule, counts)| {
            Some(self.jobs_for(rule.largest_games()? as f64 - 2.0 * counts.observations(), &counts).ceil()
                as u64)
        });
        by_test.unwrap_or(u64::MAX).min(self.wanted).max(1)
    }

    /// Repeated pairs are played, but add little to the test.
    fn jobs_for(&self, games: f64, counts: &Counts) -> f64 {
        games / 2.0 * (self.counted as f64 / counts.observations()).max(1.0)
    }

    /// `by_clock` is how long the time control makes a job. `None` for as long as the shares take.
    pub(super) fn seconds(&self, pace: Option<Pace>, by_clock: Option<f64>, shards: u32) -> Option<f64> {
        let Some(Pace { seconds_a_job, slots }) = pace else {
            return self.test.map(|_| FIRST_SECONDS.max(LEAST_JOBS_A_SLOT * by_clock.unwrap_or(0.0)));
        };
        let jobs_a_second = slots * f64::from(shards) / seconds_a_job.max(f64::EPSILON);
        let all = self.most_jobs().saturating_sub(self.waiting) as f64;
        let jobs = match self.test {
            None if self.wanted == u64::MAX => return None,
            None => all,
            Some((rule, counts)) => self.jobs_for_test(rule, &counts, WAVE_OVERHEAD * jobs_a_second),
        };
        let jobs = if jobs < all { jobs } else { SPARE_TIME * all };
        Some((jobs / jobs_a_second).max(LEAST_JOBS_A_SLOT * seconds_a_job))
    }

    /// Each wave costs the time of `overhead` jobs, and about half of the last wave is wasted. The geometric
    /// mean of that and the jobs that are left keeps the sum of both small.
    fn jobs_for_test(&self, rule: StopRule, counts: &Counts, overhead: f64) -> f64 {
        let played = (self.counted + self.waiting) as f64;
        let by_slope = Some(self.jobs_for(rule.games_left(counts), counts)).filter(|jobs| jobs.is_finite());
        let left = by_slope.map_or(played, |jobs| (jobs - self.waiting as f64).max(0.0));
        let jobs = (overhead * left).sqrt().max(left / MOST_WAVES_LEFT);
        jobs.clamp(GROWTH.0 * played, GROWTH.1 * played).max(overhead)
    }

    /// Within what is left of the run's own time limit.
    pub(super) fn advised_seconds(&self, settings: &Settings, log: &ShardLog, shards: u32) -> Option<f64> {
        let by_clock = settings.rate_by_clock(1).map(|games_a_second| 2.0 / games_a_second);
        let share = if settings.setup.is_timed() { 1.0 } else { TIME_BEFORE_GAPS };
        let most = time_left(settings, log).map(|left| share * left);
        self.seconds(Pace::of(log), by_clock, shards).into_iter().chain(most).reduce(f64::min)
    }

    pub(super) fn next_wave(&self, settings: &Settings, log: &ShardLog) -> NextWave {
        let shards = log.records().last().map(|record| record.id.of);
        let seconds = self.advised_seconds(settings, log, shards.unwrap_or(1));
        NextWave { number: log.next_wave(), shards, seconds: seconds.map(|seconds| seconds.ceil() as u64) }
    }
}

/// Of a time limit that was given with `--prepare`. The waves use it up, and the time between them does not.
pub(super) fn time_left(settings: &Settings, log: &ShardLog) -> Option<f64> {
    Some((settings.max_time?.get().as_secs_f64() - log.seconds_played()).max(0.0))
}

/// Shards stop about one job short of their limit, and that rest is not worth a wave.
pub(super) fn is_out_of_time(settings: &Settings, log: &ShardLog) -> bool {
    let least = settings.max_time.unwrap_or_default().get().as_secs_f64() / 20.0;
    let is_little = |(left, pace): (f64, Pace)| left < least.max(2.0 * pace.seconds_a_job);
    time_left(settings, log).zip(Pace::of(log)).is_some_and(is_little)
}
