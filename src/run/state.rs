//! What every kind of run counts, and the reasons to stop that follow from it.

use crate::base::{Cause, Error, Notice};
use crate::model::diagnosis::Diagnosis;
use crate::model::{Duplicates, FastchessSchedule, Row, Settings, Snapshot, Status, Summary, Tally};
use crate::referee::Termination;
use crate::stats::{Counts, Decision, StopRule, Verdict};

/// With no limit on faults, a run stops only if an engine fails in each of this many first games.
pub(super) const FIRST_GAMES: u64 = 10;
/// Once the distinct pairs are worth only this share of their number, more would add next to nothing.
pub(super) const LEAST_WORTH: f64 = 0.1;

pub(super) struct RunState {
    pub(super) tally: Tally,
    pub(super) diagnosis: Diagnosis,
    /// The jobs counted so far.
    pub(super) jobs: u64,
    pub(super) planned_jobs: Option<u64>,
    pub(super) planned_games: Option<u64>,
    /// The size of the book.
    pub(super) openings: u64,
    /// The engines that were told to ponder.
    pub(super) ponderers: Vec<usize>,
    rule: Option<StopRule>,
    decision: Option<Decision>,
    max_faults: Option<u64>,
    seed: u64,
    duplicates_in_a_row: u64,
    /// Crashes, stalls and illegal moves.
    failures: u64,
}

impl RunState {
    pub(super) fn new(settings: &Settings, openings: usize, planned_games: Option<u64>) -> Self {
        let rule = settings.sprt.map(StopRule::new);
        let mut tally = Tally::new(settings.setup.names());
        tally.duplicates = settings.duplicates();
        Self {
            tally,
            diagnosis: Diagnosis::of_run(settings),
            jobs: 0,
            planned_jobs: None,
            planned_games,
            openings: openings as u64,
            ponderers: (0..)
                .zip(&settings.setup.engines)
                .filter(|(_, engine)| engine.ponder)
                .map(|(place, _)| place)
                .collect(),
            rule,
            decision: rule.map(|rule| rule.decide(&Counts::pairs([0; 5]))),
            max_faults: settings.max_faults,
            seed: settings.seed,
            duplicates_in_a_row: 0,
            failures: 0,
        }
    }

    /// Takes up a match of which only the counts were saved.
    pub(super) fn start_from(&mut self, rounds: &FastchessSchedule) {
        self.tally.start_from(&rounds.earlier);
        self.jobs = rounds.earlier_jobs();
        self.decision = self.rule.map(|rule| rule.decide(&self.tally.tested_counts()));
    }

    /// Counts a job of two colour-swapped games. False if they repeat an earlier pair.
    pub(super) fn add_pair(&mut self, rows: &[Row]) -> bool {
        let is_distinct = self.tally.add_pair(rows[0].opening, &rows[0], &rows[1]);
        self.add_job(rows, is_distinct);
        is_distinct
    }

    /// Counts a job whose games are taken as independent.
    pub(super) fn add_single_games(&mut self, rows: &[Row]) {
        rows.iter().for_each(|row| self.tally.add_single(row));
        self.add_job(rows, true);
    }

    /// Records a job that is no part of the Elo or the test.
    pub(super) fn add_uncounted(&mut self, rows: &[Row]) {
        rows.iter().for_each(|row| self.tally.add_uncounted(row));
        self.record(rows, false);
    }

    fn record(&mut self, rows: &[Row], is_counted: bool) {
        self.jobs += 1;
        self.failures += rows.iter().filter(|row| row.is_failure()).count() as u64;
        self.diagnosis.add(rows, is_counted);
    }

    fn add_job(&mut self, rows: &[Row], is_distinct: bool) {
        self.record(rows, is_distinct);
        if is_distinct {
            self.duplicates_in_a_row = 0;
            self.diagnosis.path.step(|| self.tally.head_to_head().counts());
        } else {
            self.duplicates_in_a_row += 1;
        }
        self.decision = self.rule.map(|rule| rule.decide(&self.tally.tested_counts()));
    }

    /// The sequential test, with the counts that it goes by.
    pub(super) fn test(&self) -> Option<(StopRule, Counts)> {
        self.rule.map(|rule| (rule, self.tally.tested_counts()))
    }

    pub(super) fn jobs_left(&self) -> u64 {
        self.planned_jobs.map_or(u64::MAX, |jobs| jobs.saturating_sub(self.jobs))
    }

    /// An error once the engines have failed more often than the user allows.
    pub(super) fn too_many_faults(&self) -> Option<Error> {
        let allowed = self.max_faults.filter(|&allowed| self.failures > allowed)?;
        Some(Cause::TooManyFaults { faults: self.failures, allowed }.aborted())
    }

    /// An error if the user set no limit, and an engine failed in each of the first games.
    pub(super) fn only_faults(&self) -> Option<Error> {
        let games = self.tally.games;
        (self.max_faults.is_none() && games == FIRST_GAMES && self.failures == games)
            .then(|| Cause::OnlyFaults { games }.aborted())
    }

    /// The error with which the engines' faults end the run, by either rule.
    pub(super) fn fault_error(&self) -> Option<Error> {
        self.too_many_faults().or_else(|| self.only_faults())
    }

    /// A test ends with its verdict, or once the book has nothing more to tell.
    pub(super) fn test_end(&self) -> Option<Status> {
        if self.decision?.is_final() {
            return Some(Status::Finished);
        }
        let counts = self.tally.tested_counts();
        let is_spent = counts.observations() < LEAST_WORTH * counts.unweighed().observations();
        (is_spent || self.duplicates_in_a_row >= self.openings).then_some(Status::OutOfOpenings)
    }

    pub(super) fn snapshot(&self) -> Snapshot {
        Snapshot {
            games: self.tally.games,
            planned_games: self.planned_games,
            pairings: self.tally.pairings(),
            head_to_head: (self.tally.names.len() == 2).then(|| self.tally.head_to_head()),
            test: self.decision,
            ..Snapshot::default()
        }
    }

    /// The figures that every kind of run has. Adds reasons to doubt them to `warnings`.
    pub(super) fn describe(&self, status: Option<Status>, warnings: &mut Vec<Notice>) -> Summary {
        self.add_warnings(warnings);
        let mut summary = Summary::of_tally(&self.tally, self.decision.map(|decision| decision.test));
        (summary.seed, summary.status) = (Some(self.seed), status);
        summary.findings = self.diagnosis.urgent_lines();
        let has_run_out = match status {
            Some(Status::Finished) => self.jobs_left() == 0,
            other => matches!(other, Some(Status::OutOfTime | Status::OutOfOpenings)),
        };
        if let Some(test) = summary.sprt.as_mut().filter(|_| has_run_out) {
            warnings.extend(test.widen(&self.tally.tested_counts()));
            if test.test.is_fit() && test.verdict != Verdict::Inconclusive {
                summary.status = Some(Status::Finished);
            }
        }
        summary
    }

    fn add_warnings(&self, warnings: &mut Vec<Notice>) {
        let (games, duplicates) = (self.tally.games, self.tally.duplicate_pairs);
        if duplicates > 0 && self.tally.duplicates == Duplicates::Counted {
            warnings.push(Notice::DuplicatesCounted { duplicates, pairs: games / 2 });
        } else if duplicates > 0 {
            warnings.push(Notice::DuplicatesLeftOut {
                duplicates,
                pairs: games / 2,
                openings: self.openings,
            });
        }
        warnings.extend(self.tally.small_book());
        for (name, faults) in self.tally.names.iter().zip(&self.tally.faults) {
            if let count @ 1.. = faults.failures() {
                let has_stalls = faults.count(Termination::Stall) > 0;
                warnings.push(Notice::EngineFailures { engine: name.clone(), count, games, has_stalls });
            }
        }
        let has_played =
            |engine: usize| self.tally.pairings().iter().any(|(engines, _)| engines.contains(&engine));
        let idle = self
            .ponderers
            .iter()
            .filter(|&&engine| self.tally.ponder_hits[engine].moves() == 0 && has_played(engine));
        warnings
            .extend(idle.map(|&engine| Notice::NeverPondered { engine: self.tally.names[engine].clone() }));
        let on_time = self.tally.ended_by(Termination::TimeForfeit);
        if on_time * 100 > games {
            warnings.push(Notice::LossesOnTime { count: on_time, games });
        }
    }
}
