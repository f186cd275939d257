//! The regression gate: a match under a sequential test, which faults and identical play also end.

use std::path::Path;

use super::{Mode, Next, RunStatus, replay};
use crate::base::{Error, Notice};
use crate::model::gate::{FirstLook, Judge, Method};
use crate::model::{Entry, GateRules, Job, Row, Settings, Snapshot, Status, Summary, Tally};
use crate::output::{Recovered, RunFolder, gate_files, stored_forfeit};
use crate::run::schedule::Schedule;
use crate::run::starts::Starts;
use crate::run::state::RunState;

pub(super) struct Gate {
    schedule: Schedule,
    state: RunState,
    judge: Judge,
    limit_may_hide_change: bool,
    /// The forfeit that failed the candidate, and the position in which it happened.
    fatal_fault: Option<(String, String)>,
}

impl Gate {
    pub(super) fn new(
        settings: &Settings,
        rules: &GateRules,
        starts: Starts,
        warnings: &mut Vec<Notice>,
    ) -> Self {
        let (look, engines) = (rules.first_look.as_ref(), &settings.setup.engines);
        let is_limit_given =
            look.is_none_or(|look| look.had_given_limit || look.method == Method::GivenLimit);
        warnings.extend((is_limit_given && settings.setup.is_timed()).then_some(Notice::GateUnderClock));
        warnings.extend(look.and_then(FirstLook::warning));
        let limit_may_hide_change = look.is_some()
            && is_limit_given
            && !settings.setup.is_timed()
            && !engines[0].is_same_as(&engines[1]);
        let schedule = Schedule::new(settings, starts, vec![[0, 1]], 2);
        Self {
            state: schedule.new_state(settings),
            schedule,
            judge: Judge::new(rules.clone()),
            fatal_fault: None,
            limit_may_hide_change,
        }
    }
}

impl Mode for Gate {
    fn next_job(&mut self) -> Next {
        self.schedule.next(&self.state, Schedule::pair)
    }

    fn absorb(&mut self, rows: &[Row]) {
        let is_distinct = self.state.add_pair(rows);
        self.judge.add_pair([&rows[0], &rows[1]], is_distinct);
    }

    fn state(&self) -> &RunState {
        &self.state
    }

    fn unordered_schedule(&mut self) -> Option<&mut Schedule> {
        self.schedule.if_unordered()
    }

    fn describe(&self, now: &RunStatus, warnings: &mut Vec<Notice>) -> Summary {
        warnings.extend(self.schedule.transpositions(&self.state));
        warnings.extend(self.judge.warning());
        warnings.extend(self.judge.hidden_change().filter(|_| self.limit_may_hide_change));
        let mut summary = self.state.describe(now.status, warnings);
        let fault = self.fatal_fault.as_ref().map(|(forfeit, position)| format!("{forfeit}, in {position}"));
        let has_answer = now.status.is_some_and(|status| status != Status::AwaitingShards);
        summary.gate = has_answer.then(|| self.judge.outcome(&summary, fault.as_deref(), now.front_end));
        summary
    }

    /// A base that fails in every game does not stop the run, or it would block the change that fixes it.
    fn early_stop(&self) -> Option<Result<Status, Error>> {
        if self.judge.is_decided() {
            return Some(Ok(Status::Finished));
        }
        let both_always_fail = || self.state.only_faults().filter(|_| self.judge.has_shared_failures());
        self.state
            .too_many_faults()
            .or_else(both_always_fail)
            .map(Err)
            .or_else(|| self.state.test_end().map(Ok))
    }

    fn is_decided_by_a_fault(&self) -> bool {
        true
    }

    fn is_ended_by_faults(&self) -> bool {
        self.judge.fatal_game().is_some() || matches!(self.early_stop(), Some(Err(_)))
    }

    fn jobs_wanted(&self) -> u64 {
        let Tally { games, duplicate_pairs, .. } = self.state.tally;
        let left = |needed: u64| (needed / 2).saturating_sub(games / 2 - duplicate_pairs);
        // Repeated pairs do not count towards them.
        let if_identical = self.judge.games_if_identical().map(|needed| left(needed).saturating_mul(11) / 10);
        if_identical.unwrap_or(u64::MAX).min(self.state.jobs_left())
    }

    fn snapshot(&self) -> Snapshot {
        Snapshot { games_if_identical: self.judge.games_if_identical(), ..self.state.snapshot() }
    }

    fn inspect(&mut self, entries: &[Entry<'_>], _: &mut Vec<u8>) -> Result<(), Error> {
        if let Some(entry) = entries.iter().find(|entry| Some(entry.row.game) == self.judge.fatal_game()) {
            let position = entry.game.final_position(entry.opening).fen();
            self.fatal_fault =
                entry.forfeit(&self.state.tally.names).map(|forfeit| (forfeit.to_string(), position));
        }
        Ok(())
    }

    fn recover(&mut self, folder: &Path, barred: &[String]) -> Result<(Recovered, Option<Job>), Error> {
        let recovered = replay(self, folder, barred)?;
        self.fatal_fault = self.judge.fatal_game().and_then(|game| stored_forfeit(folder, game));
        Ok(recovered)
    }

    fn write(&self, summary: &Summary, now: &RunStatus, folder: &RunFolder) -> Result<(), Error> {
        let Some(outcome) = &summary.gate else { return Ok(()) };
        folder.replace(gate_files::MARKDOWN_FILE, &gate_files::markdown(summary, outcome))?;
        folder
            .replace(gate_files::JUNIT_FILE, &gate_files::junit(summary, outcome, now.elapsed.as_secs_f64()))
    }
}
