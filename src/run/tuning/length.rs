//! How many games fit in a tuning's time limit. A few are played to see, and thrown away.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::base::{Error, FrontEnd, Notice};
use crate::model::{RunKind, Settings, Snapshot};
use crate::run::{Cutoff, Observer, Run, RunEvent, playing_time};

/// The timing aims at this share of the limit, up to `LONG_ENOUGH`, and never takes more than `MOST_TIME`.
const USUAL_TIME: f64 = 0.02;
const LONG_ENOUGH: Duration = Duration::from_secs(120);
const MOST_TIME: f64 = 0.25;
/// The share of the time that is planned for, without a verification and with one.
const PLANNED: [f64; 2] = [0.9, 0.7];

struct Timing<'a> {
    stop: &'a AtomicBool,
    wanted_time: Duration,
    slots: usize,
    /// When each pair came in.
    pairs: Vec<Instant>,
    /// These games leave no folder to look in.
    first_forfeit: Option<String>,
}

impl Observer for Timing<'_> {
    fn observe(&mut self, event: RunEvent<'_>, snapshot: &dyn Fn() -> Snapshot) {
        match event {
            RunEvent::Started(plan) if plan.settings.cluster.is_none() => self.slots = plan.concurrency,
            RunEvent::Games(_) => {
                self.slots = self.slots.max(snapshot().workers.iter().map(|worker| worker.slots).sum());
                self.pairs.push(Instant::now());
            }
            RunEvent::Notice(Notice::Forfeit { forfeit, .. }) => {
                _ = self.first_forfeit.get_or_insert(forfeit.to_string())
            }
            _ => {}
        }
    }

    fn wants_to_stop(&mut self) -> bool {
        let has_enough =
            self.pairs.len() >= 8 + 4 * self.slots && self.pairs[0].elapsed() >= self.wanted_time;
        has_enough || self.stop.load(Ordering::Relaxed)
    }
}

pub(super) fn games_in_time(settings: &Settings, cutoff: Cutoff<'_>) -> Result<u64, Error> {
    let limit = settings.max_time.unwrap_or_default().get();
    let time_left = || limit.saturating_sub(cutoff.began.elapsed());
    let max_time = Some(time_left().mul_f64(MOST_TIME).into());
    let trial = Settings { kind: RunKind::Match, sprt: None, max_time, ..settings.clone() };
    let wanted_time = limit.mul_f64(USUAL_TIME).min(LONG_ENOUGH);
    let mut timing =
        Timing { stop: cutoff.stop, wanted_time, slots: 0, pairs: Vec::new(), first_forfeit: None };
    if let Some(failure) =
        Run::create(trial, None, Cutoff::default())?.play(FrontEnd::Library, &mut timing)?.failure
    {
        return Err(match timing.first_forfeit {
            Some(forfeit) => {
                Error::aborted(format!("in the games that time the start values, {forfeit}; {failure}"))
            }
            None => failure,
        });
    }
    if cutoff.stop.load(Ordering::Relaxed) {
        return Err(Error::aborted("the tuning was stopped before its first game"));
    }
    // The first pairs end all at once, after the engines' start, so they say little about the rate.
    match timing.pairs[timing.slots.min(timing.pairs.len() / 2)..] {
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
