//! A tuning: pairs between two nearby settings of one engine, and then the result against the start, in a
//! few closing pairs or in a test. Only that test's games are counted in the Elo.

use std::collections::VecDeque;
use std::sync::Arc;

use super::{Mode, Next, RunStatus};
use crate::base::{Error, Notice};
use crate::engines::uci::says_how_it_is_run;
use crate::model::{
    Job, Row, Settings, Snapshot, Status, Summary, TunedParameter, TuningFault, TuningFigures, TuningOptions,
};
use crate::output::RunFolder;
use crate::output::tuning_files::{OPTIONS_FILE, PATH_FILE, options_text, path_text};
use crate::run::starts::Starts;
use crate::run::state::RunState;
use crate::stats::Verdict;
use crate::stats::spsa::{Plan, Score, Tuner};

const PATH_POINTS: u64 = 200;
const MOST_FAULTS: usize = 20;
const SHOWN_VALUES: usize = 12;
const SHOWN_MOVERS: usize = 3;
/// In standard deviations. A result that equals the start is rejected once in 160 tunings.
const PROOF_OF_LOSS: f64 = 2.5;

type Values = Arc<[Vec<f64>; 2]>;

pub(super) struct Tuning {
    plan: Plan,
    progress: Progress,
    starts: Starts,
    /// The tuning uses only the first so many. The rest are kept for the test.
    tuning_openings: u64,
    has_test: bool,
    /// All but those of the test.
    pairs: u64,
    against_start: AgainstStart,
    /// The numbers that the user has set besides. The result is not the tuned engine without them.
    fixed: Vec<(String, f64)>,
    next: u64,
    /// The values of each pair that has been handed out and has not come back.
    outstanding: VecDeque<Values>,
    /// The values of the last job.
    values: Values,
    /// Of the iteration that is coming in.
    score: Score,
    faults: Vec<TuningFault>,
    fault_count: u64,
    state: RunState,
}

/// The result's wins less its losses in each pair: their sum, and that of their squares.
#[derive(Default)]
struct AgainstStart(f64, f64);

impl AgainstStart {
    fn add(&mut self, rows: &[Row]) {
        let score: f64 = rows.iter().map(|row| row.half_points(0) as f64 - 1.0).sum();
        *self = Self(self.0 + score, self.1 + score * score);
    }

    fn shows_a_loss(&self) -> bool {
        -self.0 > PROOF_OF_LOSS * self.1.sqrt()
    }
}

#[derive(Clone)]
struct Progress {
    tuner: Tuner,
    path: Vec<(u64, Vec<f64>)>,
}

impl Progress {
    /// False if no score is waiting.
    fn advance(&mut self, plan: &Plan) -> bool {
        let has_advanced = self.tuner.apply_score();
        if has_advanced && self.tuner.applied().is_multiple_of(plan.iterations.div_ceil(PATH_POINTS)) {
            self.add_point(plan);
        }
        has_advanced
    }

    fn catch_up(&mut self, plan: &Plan) {
        while self.advance(plan) {}
        self.add_point(plan);
    }

    fn add_point(&mut self, plan: &Plan) {
        let games = 2 * plan.pairs_per * self.tuner.applied();
        if self.path.last().is_none_or(|&(last, _)| last < games) {
            self.path.push((games, self.tuner.estimates().map(|estimate| estimate.theta).collect()));
        }
    }

    fn parameters(&self) -> Vec<TunedParameter> {
        self.tuner.parameters().iter().zip(self.tuner.estimates()).map(TunedParameter::new).collect()
    }
}

impl Tuning {
    pub(super) fn new(settings: &Settings, options: &TuningOptions, starts: Starts) -> Result<Self, Error> {
        let &TuningOptions { iterations, pairs_per, decay, .. } = options;
        let plan = Plan { iterations, pairs_per, lag: options.lag(), decay, seed: settings.seed };
        let (openings, has_test) = (starts.len() as u64, settings.sprt.is_some());
        let tuning_openings = if has_test { options.pairs().min(openings * 3 / 4) } else { openings };
        if tuning_openings == 0 {
            return Err(Error::input(
                "the book has no opening to spare for a verification; give a larger one",
            ));
        }
        let mut state =
            RunState::new(settings, starts.len(), (!has_test).then(|| options.pairs().saturating_mul(2)));
        state.planned_jobs = (!has_test).then(|| options.pairs());
        let mut progress = Progress { tuner: Tuner::new(options.parameters.clone(), plan), path: Vec::new() };
        progress.add_point(&plan);
        let is_tuned =
            |name: &str| options.parameters.iter().any(|parameter| parameter.name.eq_ignore_ascii_case(name));
        let set = settings.setup.engines[0]
            .options
            .iter()
            .filter(|(name, _)| !is_tuned(name) && !says_how_it_is_run(name));
        let fixed = set.filter_map(|(name, value)| Some((name.clone(), value.parse().ok()?))).collect();
        let (next, outstanding, values, score, faults, fault_count) = Default::default();
        Ok(Self {
            plan,
            progress,
            starts,
            tuning_openings,
            has_test,
            pairs: options.pairs(),
            against_start: AgainstStart::default(),
            fixed,
            next,
            outstanding,
            values,
            score,
            faults,
            fault_count,
            state,
        })
    }

    /// The pairs that move the values.
    fn moving_pairs(&self) -> u64 {
        self.plan.iterations.saturating_mul(self.plan.pairs_per)
    }

    fn is_tuning(&self) -> bool {
        self.state.jobs < self.moving_pairs()
    }

    fn hand_out(&mut self, round: u64) -> Next {
        let job = Job::new(self.next, self.starts.opening(round), [[0, 1], [1, 0]]);
        self.next += 1;
        Next::Job(Job { values: Some(Arc::clone(&self.values)), ..job })
    }

    fn next_tuning_job(&mut self) -> Next {
        if self.next.is_multiple_of(self.plan.pairs_per) {
            while self.progress.tuner.is_behind() {
                if !self.progress.advance(&self.plan) {
                    return Next::Wait;
                }
            }
            self.values = Arc::new(self.progress.tuner.draw());
        }
        self.outstanding.push_back(Arc::clone(&self.values));
        self.hand_out(self.next % self.tuning_openings)
    }

    fn next_job_against_start(&mut self) -> Next {
        if self.next == self.moving_pairs() {
            let result = self.progress.parameters().iter().map(TunedParameter::setting).collect();
            let start =
                self.progress.tuner.parameters().iter().map(|one| one.setting(one.start, 0.5)).collect();
            self.values = Arc::new([result, start]);
        }
        if self.next < self.pairs {
            self.outstanding.push_back(Arc::clone(&self.values));
            return self.hand_out(self.next % self.tuning_openings);
        }
        if !self.outstanding.is_empty() {
            return Next::Wait;
        }
        if !self.has_test || self.values[0] == self.values[1] {
            return Next::Done(Status::Finished);
        }
        let fresh_openings = self.starts.len() as u64 - self.tuning_openings;
        self.hand_out(self.tuning_openings + (self.next - self.pairs) % fresh_openings)
    }

    fn absorb_tuning_pair(&mut self, rows: &[Row], values: &Values) {
        for row in rows {
            let Some(side) = row.at_fault.filter(|_| row.is_failure()) else {
                self.score.by_play += row.half_points(0) as i64 - 1;
                continue;
            };
            self.score.by_faults += if row.engine(side) == 0 { -1 } else { 1 };
            self.fault_count += 1;
            if self.faults.len() < MOST_FAULTS {
                let names = self.progress.tuner.parameters().iter().map(|parameter| parameter.name.clone());
                let values = names.zip(values[row.engine(side)].iter().copied()).collect();
                self.faults.push(TuningFault { game: row.game, values });
            }
        }
        let is_closing = !self.is_tuning();
        self.state.add_uncounted(rows);
        if is_closing {
            return;
        }
        if self.state.jobs.is_multiple_of(self.plan.pairs_per) {
            self.progress.tuner.add_score(std::mem::take(&mut self.score));
        }
        if !self.is_tuning() {
            self.progress.catch_up(&self.plan);
        }
    }

    /// A test that the result has passed has the last word.
    fn is_rejected(&self) -> bool {
        let has_passed = self.state.snapshot().test.is_some_and(|test| test.verdict == Verdict::H1);
        self.against_start.shows_a_loss() && !has_passed
    }

    fn result(&self, progress: &Progress) -> Vec<TunedParameter> {
        let at_start = || progress.tuner.parameters().iter().map(TunedParameter::at_start).collect();
        if self.is_rejected() { at_start() } else { progress.parameters() }
    }

    fn tuning_games(&self) -> u64 {
        2 * self.state.jobs.min(self.pairs)
    }

    fn warnings(&self, figures: &TuningFigures, verdict: Option<Verdict>) -> impl Iterator<Item = Notice> {
        let faults = self.faults.first().map(|TuningFault { game, values }| {
            let mut words: Vec<_> =
                values.iter().take(SHOWN_VALUES).map(|(name, value)| format!("{name}={value}")).collect();
            words.extend((values.len() > SHOWN_VALUES).then(|| "and more".into()));
            Notice::TuningFaults { count: self.fault_count, game: *game, values: words.join(" ") }
        });
        let doubt = match verdict {
            _ if figures.rejected => Some(Notice::ResultRejected),
            Some(Verdict::H1) => None,
            Some(Verdict::H0) => Some(Notice::NotVerified),
            Some(_) if !self.is_tuning() && self.values[0] == self.values[1] => Some(Notice::NothingToVerify),
            _ => (!figures.shows_progress()).then_some(Notice::NothingMoved),
        };
        let at_bounds = figures.parameters.iter().filter(|parameter| parameter.has_moved_to_a_bound());
        let at_bounds: Vec<String> = at_bounds.map(|parameter| parameter.name.clone()).collect();
        [faults, doubt, (!at_bounds.is_empty()).then_some(Notice::AtBounds(at_bounds))].into_iter().flatten()
    }
}

impl Mode for Tuning {
    fn next_job(&mut self) -> Next {
        if self.next < self.moving_pairs() {
            self.next_tuning_job()
        } else if self.is_tuning() {
            Next::Wait
        } else {
            self.next_job_against_start()
        }
    }

    fn absorb(&mut self, rows: &[Row]) {
        if !self.is_tuning() {
            self.against_start.add(rows);
        }
        match self.outstanding.pop_front() {
            Some(values) => self.absorb_tuning_pair(rows, &values),
            None => drop(self.state.add_pair(rows)),
        }
    }

    fn state(&self) -> &RunState {
        &self.state
    }

    fn describe(&self, now: &RunStatus, warnings: &mut Vec<Notice>) -> Summary {
        let mut progress = self.progress.clone();
        progress.catch_up(&self.plan);
        let figures = TuningFigures {
            parameters: self.result(&progress),
            rejected: self.is_rejected(),
            games: self.tuning_games(),
            planned_games: self.pairs.saturating_mul(2),
            lag: self.plan.lag,
            faults: self.faults.clone(),
            path: progress.path,
        };
        let mut summary = self.state.describe(now.status, warnings);
        // Those count as losses only in the test.
        let has_test_faults =
            summary.faults.values().map(|faults| faults.failures()).sum::<u64>() > self.fault_count;
        warnings.retain(|warning| has_test_faults || !matches!(warning, Notice::EngineFailures { .. }));
        warnings.extend(self.warnings(&figures, summary.sprt.map(|sprt| sprt.verdict)));
        summary.tune = Some(figures);
        summary
    }

    fn snapshot(&self) -> Snapshot {
        let snapshot = Snapshot { games_before_test: self.tuning_games(), ..self.state.snapshot() };
        if !self.is_tuning() && self.has_test {
            return snapshot;
        }
        let mut movers = self.progress.parameters();
        movers.retain(|parameter| parameter.strength() > 0.0);
        movers.sort_by(|a, b| b.strength().total_cmp(&a.strength()));
        movers.truncate(SHOWN_MOVERS);
        Snapshot {
            planned_games: Some(self.pairs.saturating_mul(2)),
            head_to_head: None,
            test: None,
            movers,
            ..snapshot
        }
    }

    fn idle_warning(&self, slots: usize) -> Option<Notice> {
        let (most, slots) =
            (self.plan.lag.next_multiple_of(self.plan.pairs_per) + self.plan.pairs_per, slots as u64);
        // Pairs differ in length, so each core needs about two to keep it busy.
        (most < (2 * slots - 1).min(self.pairs)).then_some(Notice::LagIdlesCores { most, slots })
    }

    fn checkpoint(&mut self, folder: &RunFolder) -> Result<(), Error> {
        folder.replace(OPTIONS_FILE, &options_text(&self.result(&self.progress), &self.fixed))
    }

    fn write(&self, summary: &Summary, _: &RunStatus, folder: &RunFolder) -> Result<(), Error> {
        summary.tune.iter().try_for_each(|figures| {
            folder.replace(OPTIONS_FILE, &options_text(&figures.parameters, &self.fixed))?;
            folder.replace(PATH_FILE, &path_text(figures))
        })
    }
}
