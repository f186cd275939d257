//! What a list shows of a run, from its `run.json` and its summary.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::live::Live;
use crate::model::{RunKind, Settings, SprtOutcome, Status, Summary};
use crate::output::{MANIFEST, Manifest};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ListedFigures {
    pub(crate) engines: Vec<String>,
    /// The engines, with each revision named by its commit.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) labels: Vec<String>,
    /// The first engine's, such as `8+0.08`.
    pub(crate) limit: String,
    pub(crate) seed: Option<u64>,
    pub(crate) games: u64,
    pub(crate) planned_games: Option<u64>,
    pub(crate) seconds_left: Option<f64>,
    pub(crate) seconds_left_range: Option<[f64; 2]>,
    /// As it was last estimated, for the start of the runs behind it.
    pub(crate) core_seconds_left: Option<f64>,
    pub(crate) is_out_of_time: bool,
    pub(crate) elo: Option<f64>,
    pub(crate) elo_error: Option<f64>,
    pub(crate) test: Option<Test>,
    /// Once a test or a gate has its answer.
    pub(crate) passed: Option<bool>,
    pub(crate) warnings: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Test {
    pub(crate) elo0: f64,
    pub(crate) elo1: f64,
    pub(crate) llr: f64,
    pub(crate) lower: f64,
    pub(crate) upper: f64,
}

impl ListedFigures {
    /// Returns the command that makes such a run.
    pub(super) fn read_settings(&mut self, folder: &Path) -> Option<&'static str> {
        let settings = Manifest::read(&folder.join(MANIFEST)).ok()?.settings;
        (self.engines, self.seed) = (settings.setup.names(), Some(settings.seed));
        self.labels = labels(&settings);
        self.limit = settings.setup.engines.first()?.limits.to_string();
        Some(match settings.kind {
            _ if settings.gate.is_some() => "gate",
            RunKind::Match => "match",
            RunKind::SelfPlay(_) => "selfplay",
            RunKind::Tuning(_) => "tune",
            RunKind::Bisect(_) => "bisect",
            _ => "tournament",
        })
    }

    pub(super) fn take_summary(&mut self, summary: &Summary) {
        (self.games, self.elo, self.elo_error) = (summary.games, summary.elo(), summary.elo_error());
        self.test = summary.sprt.map(|SprtOutcome { test, llr, lower, upper, .. }| Test {
            elo0: test.elo0(),
            elo1: test.elo1(),
            llr,
            lower,
            upper,
        });
        self.passed = summary.is_success().filter(|_| summary.gate.is_some() || summary.sprt.is_some());
        self.is_out_of_time = summary.status == Some(Status::OutOfTime);
        (self.warnings, self.seconds_left, self.seconds_left_range) = (summary.warnings.len(), None, None);
    }

    pub(super) fn take_live(&mut self, live: &Live, cores: usize) {
        self.take_summary(&live.summary);
        (self.planned_games, self.seconds_left) = (live.planned_games, live.seconds_left);
        self.seconds_left_range = live.seconds_left_range;
        self.core_seconds_left = live
            .seconds_left
            .into_iter()
            .chain(live.seconds_to_limit)
            .reduce(f64::min)
            .map(|seconds| seconds * cores as f64)
            .or(self.core_seconds_left);
    }
}

/// Empty if it built nothing.
fn labels(Settings { record, setup, kind, .. }: &Settings) -> Vec<String> {
    match (kind, &record.revisions[..]) {
        (RunKind::Bisect(options), _) => {
            let ends = options.commits.first().zip(options.commits.last());
            ends.map(|(good, bad)| format!("{:.8}..{:.8}", good.commit, bad.commit)).into_iter().collect()
        }
        (_, []) => Vec::new(),
        (RunKind::Tuning(_), [tuned]) => vec![tuned.label()],
        _ => setup.names().iter().map(|engine| record.label(engine)).collect(),
    }
}
