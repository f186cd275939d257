//! How far a run has come: a live bar on a terminal, a plain line now and then in a log.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::output;
use crate::base::{plural, roughly};
use crate::model::{Snapshot, TunedParameter, WorkerStatus, elo_text};
use crate::run::Plan;
use crate::stats::StopRule;

const BAR_INTERVAL: Duration = Duration::from_millis(100);
const SHOWN_WORKERS: usize = 8;
const BAR_STEPS: u64 = 1000;
/// A log's lines come ever more rarely, between these intervals.
const LOG_INTERVALS: (Duration, Duration) = (Duration::from_secs(5), Duration::from_secs(60));

pub(super) struct Progress {
    bar: ProgressBar,
    began: Instant,
    due: Instant,
    games_before: u64,
    deadline: Option<Instant>,
}

impl Progress {
    pub(super) fn start(plan: &Plan<'_>, games_before: u64) -> Self {
        let workers = if plan.settings.cluster.is_some() { "\n{prefix}" } else { "" };
        let style = ProgressStyle::with_template(&format!("[{{bar:12}}] {{wide_msg}}{workers}"))
            .expect("the template is well formed");
        let bar = ProgressBar::new(BAR_STEPS).with_style(style.progress_chars("=> "));
        let began = Instant::now();
        Self {
            due: if bar.is_hidden() { began + LOG_INTERVALS.0 } else { began },
            bar,
            began,
            games_before,
            deadline: plan.deadline,
        }
    }

    pub(super) fn update(&mut self, snapshot: &dyn Fn() -> Snapshot) {
        let now = Instant::now();
        if now < self.due {
            return;
        }
        let (snapshot, elapsed) = (snapshot(), now - self.began);
        let left = self.seconds_left(&snapshot, now);
        let (line, mut workers) = (figures_line(&snapshot, left), worker_lines(snapshot.workers));
        if self.bar.is_hidden() {
            workers.insert(0, line);
            output::note(workers.join("\n"));
            self.due = now + (elapsed / 4).clamp(LOG_INTERVALS.0, LOG_INTERVALS.1);
        } else {
            let spent = snapshot.games as f64 / self.rate(snapshot.games).max(f64::MIN_POSITIVE);
            let done = left.map_or(0.0, |left| spent / (spent + left));
            self.bar.set_position((done * BAR_STEPS as f64) as u64);
            self.bar.set_prefix(workers.join("\n"));
            self.bar.set_message(line);
            self.due = now + BAR_INTERVAL;
        }
    }

    /// Games a second.
    pub(super) fn rate(&self, games: u64) -> f64 {
        (games - self.games_before) as f64 / self.began.elapsed().as_secs_f64()
    }

    /// Until the first of these: the games run out or have all been identical, the LLR drifts on to a bound, the goal is
    /// reached, the time runs out.
    pub(super) fn seconds_left(&self, snapshot: &Snapshot, now: Instant) -> Option<f64> {
        let games = snapshot.games;
        let games_to = |target: f64, reached: f64| games as f64 * (target / reached - 1.0).max(0.0);
        let planned = snapshot.planned_games.into_iter().chain(snapshot.games_if_identical).min();
        let planned = planned.map(|planned| planned.saturating_sub(games) as f64);
        let to_bound = snapshot.test.zip(snapshot.head_to_head).map(|(decision, pairing)| {
            let counts = pairing.counts();
            // Duplicate pairs are played but not counted.
            StopRule::new(decision.test).games_left(&counts) * (games - snapshot.games_before_test) as f64
                / counts.game_count() as f64
        });
        let to_goal = snapshot.goal.and_then(|goal| Some(games_to(goal.target? as f64, goal.reached as f64)));
        let by_games = [planned, to_bound, to_goal].into_iter().flatten().map(|left| left / self.rate(games));
        let by_time = self.deadline.map(|deadline| deadline.saturating_duration_since(now).as_secs_f64());
        by_games.chain(by_time).filter(|seconds| seconds.is_finite()).min_by(f64::total_cmp)
    }

    /// Takes the bar off the screen while something else is written.
    pub(super) fn interrupt(&self, write: impl FnOnce()) {
        self.bar.suspend(write);
    }

    pub(super) fn finish(self, games: u64) {
        self.bar.finish_and_clear();
        let (played, time) = (games - self.games_before, roughly(self.began.elapsed().as_secs_f64()));
        let s = plural(played);
        output::note(format_args!("Played {played} game{s} in {time} ({:.1} a second)", self.rate(games)));
    }
}

fn figures_line(snapshot: &Snapshot, seconds_left: Option<f64>) -> String {
    let planned = snapshot.planned_games.map(|games| format!("/{games}")).unwrap_or_default();
    let parts = [
        Some(format!("{}{planned} games", snapshot.games)),
        snapshot.head_to_head.map(|pairing| format!("Elo {}", elo_text(&pairing.counts()))),
        snapshot.goal.map(|goal| format!("{} {}", goal.reached, goal.unit)),
        snapshot.test.map(|test| format!("LLR {:.2}", test.llr)),
        seconds_left.map(|seconds| format!("{} left", roughly(seconds))),
    ];
    let mover =
        |one: &TunedParameter| format!("{} {} -> {}", one.name, one.shown(one.start), one.shown(one.value));
    parts.into_iter().flatten().chain(snapshot.movers.iter().map(mover)).collect::<Vec<_>>().join(", ")
}

/// Those with faults come first, and then the fastest.
fn worker_lines(mut workers: Vec<WorkerStatus>) -> Vec<String> {
    workers.retain(|worker| worker.refusal.is_none());
    workers.sort_by(|a, b| b.faults.cmp(&a.faults).then(b.games_a_second.total_cmp(&a.games_a_second)));
    let line = |WorkerStatus { name, games_a_second, faults, .. }: &WorkerStatus| {
        format!("  {name:<24} {games_a_second:>8.2} games a second, {faults} faults")
    };
    let mut lines: Vec<String> = workers.iter().take(SHOWN_WORKERS).map(line).collect();
    if workers.len() > SHOWN_WORKERS {
        lines.push(format!("  and {} more workers", workers.len() - SHOWN_WORKERS));
    }
    lines
}
