//! The one way to try engines outside a run's games. Nothing that it plays is recorded.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::cluster::ClusterWorkforce;
use super::{ClusterUpdate, LocalWorkforce, Window, Workforce};
use crate::base::Error;
use crate::model::{ClusterSettings, GameSettings, Job, Played};
use crate::referee::{Adjudication, EngineLimits};

const TICK: Duration = Duration::from_millis(50);

type Jobs<'a> = Box<dyn Iterator<Item = Job> + 'a>;

/// How and where to play. Each use starts the engines afresh.
#[derive(Clone)]
pub(crate) struct Probe<'a> {
    pub(crate) setup: GameSettings,
    /// The games to play at once on this machine.
    pub(crate) threads: usize,
    /// Resolved settings of a cluster that is to play in this machine's place.
    pub(crate) cluster: Option<ClusterSettings>,
    /// The games that are not over by then are given up.
    pub(crate) deadline: Option<Instant>,
    /// Once it is set, playing ends with an error.
    pub(crate) stop: Option<&'a AtomicBool>,
}

impl Probe<'_> {
    /// Plays one game at a time on this machine, so that none disturbs another's times.
    pub(crate) fn new(setup: &GameSettings) -> Self {
        Self { setup: setup.clone(), threads: 1, cluster: None, deadline: None, stop: None }
    }

    /// Games of at most `moves` moves, with no other adjudication. `limits` has one entry for each engine, or
    /// one for all.
    pub(crate) fn short_games(mut self, limits: &[EngineLimits], moves: u32) -> Self {
        for (engine, &limits) in self.setup.engines.iter_mut().zip(limits.iter().cycle()) {
            engine.limits = limits;
        }
        self.setup.rules.adjudication = Adjudication { max_moves: Some(moves), ..Adjudication::default() };
        self
    }

    /// Plays the jobs, and returns them in order. Fewer come back only if the deadline passes.
    pub(crate) fn play(&self, jobs: impl IntoIterator<Item = Job>) -> Result<Vec<Played>, Error> {
        self.start(jobs)?.collect()
    }

    /// Plays the jobs for as long as their games are asked for.
    pub(crate) fn start<'a>(
        &'a self,
        jobs: impl IntoIterator<Item = Job> + 'a,
    ) -> Result<ProbeGames<'a>, Error> {
        self.start_boxed(Box::new(jobs.into_iter()))
    }

    /// Boxed so that all this is compiled once, and not for each of a dozen callers.
    fn start_boxed<'a>(&'a self, jobs: Jobs<'a>) -> Result<ProbeGames<'a>, Error> {
        let jobs = Box::new(jobs.zip(0..).map(|(job, index)| Job { index, ..job }));
        let threads = self.threads.min(jobs.size_hint().1.unwrap_or(usize::MAX));
        let (workforce, slots): (Box<dyn Workforce>, _) = match &self.cluster {
            Some(cluster) => (Box::new(ClusterWorkforce::join(&self.setup, cluster, None, false)?), 0),
            None => {
                let local = LocalWorkforce::start(self.setup.clone(), threads, Default::default(), None)?;
                (Box::new(local), threads)
            }
        };
        Ok(ProbeGames { probe: self, window: Window::new(workforce), jobs, slots })
    }
}

/// A probe's finished jobs, in order. Dropping it cancels the rest.
pub(crate) struct ProbeGames<'a> {
    probe: &'a Probe<'a>,
    window: Window,
    jobs: Jobs<'a>,
    /// The most games that could be played at once so far.
    pub(crate) slots: usize,
}

impl Iterator for ProbeGames<'_> {
    type Item = Result<Played, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.probe.deadline.is_none_or(|deadline| Instant::now() < deadline) {
            if self.probe.stop.is_some_and(|stop| stop.load(Ordering::Relaxed)) {
                return Some(Err(Error::aborted("the run was stopped before its first game")));
            }
            while self.window.has_room()
                && let Some(job) = self.jobs.next()
            {
                self.window.submit(job);
            }
            while let Some(update) = self.window.update() {
                if let ClusterUpdate::Workers(workers) = update {
                    self.slots = self.slots.max(workers.iter().map(|worker| worker.slots).sum());
                }
            }
            if self.window.is_empty() {
                break;
            }
            if let Some(played) = self.window.next(TICK).transpose() {
                return Some(played);
            }
        }
        None
    }
}
