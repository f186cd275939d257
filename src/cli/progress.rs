//! How far a run has come: a live bar on a terminal, a plain line now and then in a log.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::output;
use crate::coordinator::WorkerStatus;
use crate::records::elo_text;
use crate::run::{Ledger, Run};
use crate::seconds::roughly;
use crate::stats::Sprt;
use crate::wording::plural;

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
    games: u64,
    planned_games: Option<u64>,
    planned_positions: Option<u64>,
    max_time: Option<Duration>,
    sprt: Option<Sprt>,
    /// A line for each of a cluster's workers, each after a line end.
    workers: String,
}

impl Progress {
    pub(super) fn start(run: &Run) -> Self {
        let workers = if run.settings().cluster.is_some() { "\n{prefix}" } else { "" };
        let style = ProgressStyle::with_template(&format!("[{{bar:12}}] {{wide_msg}}{workers}"))
            .expect("the template is well formed");
        let bar = ProgressBar::new(BAR_STEPS).with_style(style.progress_chars("=> "));
        let (began, games) = (Instant::now(), run.ledger().tally.games());
        Self {
            due: if bar.is_hidden() { began + LOG_INTERVALS.0 } else { began },
            bar,
            began,
            games_before: games,
            games,
            planned_games: run.schedule().games(),
            planned_positions: run.settings().event.self_play().and_then(|self_play| self_play.positions),
            max_time: run.settings().max_time.map(|limit| limit.get()),
            sprt: run.settings().sprt,
            workers: String::new(),
        }
    }

    pub(super) fn update(&mut self, ledger: &Ledger) {
        self.games = ledger.tally.games();
        let now = Instant::now();
        if now < self.due {
            return;
        }
        let elapsed = now - self.began;
        let left = self.seconds_left(ledger, elapsed);
        let line = self.line(ledger, left);
        if self.bar.is_hidden() {
            output::note(line + &self.workers);
            self.due = now + (elapsed / 4).clamp(LOG_INTERVALS.0, LOG_INTERVALS.1);
        } else {
            let spent = self.games as f64 / self.rate().max(f64::MIN_POSITIVE);
            let done = left.map_or(0.0, |left| spent / (spent + left));
            self.bar.set_position((done * BAR_STEPS as f64) as u64);
            self.bar.set_message(line);
            self.due = now + BAR_INTERVAL;
        }
    }

    /// Those with faults come first, and then the fastest.
    pub(super) fn show_workers(&mut self, mut workers: Vec<WorkerStatus>) {
        workers.sort_by(|a, b| b.faults.cmp(&a.faults).then(b.games_a_second.total_cmp(&a.games_a_second)));
        let line = |worker: &WorkerStatus| {
            format!(
                "\n  {:<24} {:>8.2} games a second, {} faults",
                worker.name, worker.games_a_second, worker.faults
            )
        };
        self.workers = workers.iter().take(SHOWN_WORKERS).map(line).collect();
        if workers.len() > SHOWN_WORKERS {
            self.workers += &format!("\n  and {} more workers", workers.len() - SHOWN_WORKERS);
        }
        self.bar.set_prefix(self.workers.trim_start_matches('\n').to_owned());
    }

    /// Games a second.
    fn rate(&self) -> f64 {
        (self.games - self.games_before) as f64 / self.began.elapsed().as_secs_f64()
    }

    /// The first of: the games run out, the time runs out, the LLR drifts on to a bound.
    fn seconds_left(&self, ledger: &Ledger, elapsed: Duration) -> Option<f64> {
        let planned = self.planned_games.map(|games| games.saturating_sub(self.games) as f64);
        let to_bound = self.sprt.zip(ledger.llr).map(|(test, llr)| {
            let bound = if llr < 0.0 { test.lower() } else { test.upper() };
            self.games as f64 * (bound / llr - 1.0).max(0.0)
        });
        let to_positions = self.planned_positions.zip(ledger.positions);
        let to_positions =
            to_positions.map(|(goal, now)| self.games as f64 * (goal as f64 / now as f64 - 1.0).max(0.0));
        let by_games =
            planned.into_iter().chain(to_bound).chain(to_positions).map(|games| games / self.rate());
        let by_time = self.max_time.map(|limit| limit.saturating_sub(elapsed).as_secs_f64());
        by_games.chain(by_time).filter(|seconds| seconds.is_finite()).min_by(f64::total_cmp)
    }

    fn line(&self, ledger: &Ledger, seconds_left: Option<f64>) -> String {
        let planned = self.planned_games.map(|games| format!("/{games}")).unwrap_or_default();
        let is_match = ledger.tally.names().len() == 2;
        let parts = [
            Some(format!("{}{planned} games", self.games)),
            is_match.then(|| format!("Elo {}", elo_text(&ledger.tally.head_to_head().counts()))),
            ledger.positions.map(|positions| format!("{positions} positions")),
            ledger.llr.map(|llr| format!("LLR {llr:.2}")),
            seconds_left.map(|seconds| format!("{} left", roughly(seconds))),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    /// Takes the bar off the screen while something else is written.
    pub(super) fn interrupt(&self, write: impl FnOnce()) {
        self.bar.suspend(write);
    }

    pub(super) fn finish(self) {
        self.bar.finish_and_clear();
        let (games, time) = (self.games - self.games_before, roughly(self.began.elapsed().as_secs_f64()));
        let s = plural(games);
        output::note(format_args!("Played {games} game{s} in {time} ({:.1} a second)", self.rate()));
    }
}
