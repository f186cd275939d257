//! How far a run has come: a live bar on a terminal, a plain line now and then in a log.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::output;
use crate::base::{plural, roughly};
use crate::model::{Pairing, Snapshot, TunedParameter, WorkerStatus, elo_text};
use crate::run::Plan;
use crate::stats::{Decision, Estimate, StopRule};

const BAR_INTERVAL: Duration = Duration::from_millis(100);
/// The time left of a test takes a few milliseconds to work out.
const ESTIMATE_INTERVAL: Duration = Duration::from_secs(1);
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
    /// The last estimate of the seconds left, and when the next is due.
    left: Option<Estimate>,
    estimate_due: Instant,
}

impl Progress {
    pub(super) fn start(plan: &Plan<'_>, games_before: u64) -> Self {
        let style = ProgressStyle::with_template("[{bar:12}] {wide_msg}{prefix}")
            .expect("the template is well formed");
        let bar = ProgressBar::new(BAR_STEPS).with_style(style.progress_chars("=> "));
        let began = Instant::now();
        Self {
            due: if bar.is_hidden() { began + LOG_INTERVALS.0 } else { began },
            bar,
            began,
            games_before,
            deadline: plan.deadline,
            left: None,
            estimate_due: began,
        }
    }

    pub(super) fn update(&mut self, snapshot: &dyn Fn() -> Snapshot) {
        let now = Instant::now();
        if now < self.due {
            return;
        }
        let (snapshot, elapsed) = (snapshot(), now - self.began);
        if now >= self.estimate_due {
            (self.left, self.estimate_due) = (self.seconds_left(&snapshot, now), now + ESTIMATE_INTERVAL);
        }
        let (pace, figures) =
            (pace_line(&snapshot, self.rate(snapshot.games), self.left), figures_line(&snapshot));
        let workers = worker_lines(snapshot.workers);
        if self.bar.is_hidden() {
            let line = figures.map_or_else(|| pace.clone(), |figures| format!("{pace}; {figures}"));
            output::note([vec![line], workers].concat().join("\n"));
            self.due = now + (elapsed / 4).clamp(LOG_INTERVALS.0, LOG_INTERVALS.1);
        } else {
            let spent = snapshot.games as f64 / self.rate(snapshot.games).max(f64::MIN_POSITIVE);
            let done = self.left.map_or(0.0, |left| spent / (spent + left.median));
            self.bar.set_position((done * BAR_STEPS as f64) as u64);
            self.bar.set_prefix(
                figures.into_iter().chain(workers).map(|line| format!("\n{line}")).collect::<String>(),
            );
            self.bar.set_message(pace);
            self.due = now + BAR_INTERVAL;
        }
    }

    /// Games a second.
    pub(super) fn rate(&self, games: u64) -> f64 {
        (games - self.games_before) as f64 / self.began.elapsed().as_secs_f64()
    }

    /// Until the first of these: the games run out or have all been identical, the LLR reaches a bound, the goal is
    /// reached, the time runs out.
    pub(super) fn seconds_left(&self, snapshot: &Snapshot, now: Instant) -> Option<Estimate> {
        let games = snapshot.games;
        let games_to = |target: f64, reached: f64| games as f64 * (target / reached - 1.0).max(0.0);
        let planned = snapshot.planned_games.into_iter().chain(snapshot.games_if_identical).min();
        let planned = planned.map(|planned| planned.saturating_sub(games) as f64);
        let to_bound = snapshot.test.zip(snapshot.head_to_head).and_then(|(decision, pairing)| {
            let counts = pairing.counts();
            // Duplicate pairs are played but not counted.
            let played_for_each = (games - snapshot.games_before_test) as f64 / counts.game_count() as f64;
            Some(StopRule::new(decision.test).plausible_games_left(&counts)?.times(played_for_each))
        });
        let to_goal = snapshot.goal.and_then(|goal| Some(games_to(goal.target? as f64, goal.reached as f64)));
        let by_games = planned.into_iter().chain(to_goal).map(Estimate::exactly).chain(to_bound);
        let by_games = by_games.map(|left| left.times(1.0 / self.rate(games)));
        let by_time = self.deadline.map(|deadline| deadline.saturating_duration_since(now).as_secs_f64());
        let all = by_games.chain(by_time.map(Estimate::exactly));
        let left = all.filter(|seconds| seconds.high.is_finite()).reduce(Estimate::min)?;
        // A bisection may end at any time before its limit.
        Some(if snapshot.likeliest.is_some() { Estimate { low: 0.0, ..left } } else { left })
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

fn pace_line(snapshot: &Snapshot, rate: f64, seconds_left: Option<Estimate>) -> String {
    let planned = snapshot.planned_games.map(|games| format!("/{games}")).unwrap_or_default();
    let left = seconds_left.map(|left| match [left.low, left.high].map(roughly) {
        [low, high] if low == high => format!(", {high} left"),
        [_, high] if left.low == 0.0 => format!(", at most {high} left"),
        [low, high] => format!(", {low} to {high} left"),
    });
    format!("{}{planned} games, {rate:.1} a second{}", snapshot.games, left.unwrap_or_default())
}

fn figures_line(snapshot: &Snapshot) -> Option<String> {
    let results = |pairing @ Pairing { games: [losses, draws, wins], .. }| {
        format!("W {wins} D {draws} L {losses}, Elo {}", elo_text(&pairing.counts()))
    };
    let test =
        |Decision { llr, bounds: (lower, upper), .. }| format!("LLR {llr:.2} ({lower:.2}, {upper:.2})");
    let parts = [
        snapshot.head_to_head.map(results),
        snapshot.goal.map(|goal| format!("{} {}", goal.reached, goal.unit)),
        snapshot.test.map(test),
        snapshot.likeliest.clone(),
    ];
    let mover =
        |one: &TunedParameter| format!("{} {} -> {}", one.name, one.shown(one.start), one.shown(one.value));
    parts
        .into_iter()
        .flatten()
        .chain(snapshot.movers.iter().map(mover))
        .reduce(|line, part| line + ", " + &part)
}

/// Workers with faults come first, and then the fastest.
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::Sprt;

    #[test]
    fn a_test_shows_its_results_its_bounds_and_a_range_of_time_within_its_limit() {
        let mut pairing = Pairing::default();
        [[2, 1], [0, 2], [1, 1], [1, 0], [2, 2]].into_iter().for_each(|pair| pairing.add_pair(pair));
        let test = Some(StopRule::new(Sprt::new(0.0, 5.0).unwrap()).decide(&pairing.counts()));
        let snapshot = Snapshot { games: 10, head_to_head: Some(pairing), test, ..Snapshot::default() };
        let figures = figures_line(&snapshot).unwrap();
        assert!(
            figures.starts_with("W 4 D 4 L 2, Elo +70.44") && figures.ends_with("(-2.94, 2.94)"),
            "{figures}"
        );
        let left = Estimate { low: 600.0, median: 9000.0, high: 36_000.0 };
        let line = |limit| pace_line(&snapshot, 2.0, Some(left.min(Estimate::exactly(limit))));
        assert_eq!(line(1e9), "10 games, 2.0 a second, 10 min to 10.0 h left");
        assert_eq!(line(1800.0), "10 games, 2.0 a second, 10 min to 30 min left");
        assert_eq!(line(300.0), "10 games, 2.0 a second, 5 min left");
    }
}
