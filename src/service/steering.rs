//! What a user may do to a run in the queue.

use serde::Deserialize;

use super::now;
use super::record::{INTERRUPTED, Record, State};
use super::shared_state::Service;
use crate::base::{Error, Seconds, grouped};
use crate::output::{MANIFEST, Manifest};
use crate::run::Resume;
use crate::run::request::Request;

const MOST_PRIORITY: i64 = 1_000_000;
const LONGEST_NOTE: usize = 1000;

pub(super) enum Change {
    Stop,
    Resume,
    Cancel,
    Priority(i64),
    /// Above every other run.
    Top,
    Note(String),
    Extend(Extension),
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Extension {
    /// In all.
    pub(super) games: Option<u64>,
    /// From now, such as `2h`.
    pub(super) max_time: Option<String>,
}

pub(super) fn check_priority(priority: i64) -> Result<(), Error> {
    if !(-MOST_PRIORITY..=MOST_PRIORITY).contains(&priority) {
        return Err(Error::input(format!("a priority is from -{MOST_PRIORITY} to {MOST_PRIORITY}")));
    }
    Ok(())
}

pub(super) fn check_note(note: &str) -> Result<(), Error> {
    match note.chars().count() {
        ..=LONGEST_NOTE => Ok(()),
        letters => Err(Error::input(format!(
            "a note may have at most {LONGEST_NOTE} letters, and this has {letters}"
        ))),
    }
}

impl Record {
    fn requeue(&mut self) {
        if self.state.has_ended() {
            self.state = if self.figures.games > 0 { State::Paused } else { State::Queued };
        }
        (self.stopped, self.ended, self.exit_code) = (false, None, None);
    }
}

impl Service {
    /// `None` if there is no such run.
    pub(super) fn change(&self, id: u64, change: Change) -> Result<Option<Record>, Error> {
        let others = self.database().unfinished()?.into_iter().filter(|other| other.id != id);
        let highest = others.map(|other| other.priority).max();
        self.update(id, |run| {
            match change {
                Change::Note(note) => run.note = check_note(&note).map(|()| note)?,
                Change::Priority(priority) => run.priority = check_priority(priority).map(|()| priority)?,
                Change::Top => {
                    run.priority = highest
                        .map_or(run.priority, |highest| highest + 1)
                        .min(MOST_PRIORITY)
                        .max(run.priority)
                }
                Change::Cancel if run.cancelled => {}
                _ if run.cancelled => {
                    return Err(Error::input(format!("run {id} was cancelled; run it again instead")));
                }
                Change::Extend(extension) => self.extend(run, extension)?,
                Change::Resume if run.state == State::Finished && run.figures.is_out_of_time => {
                    self.extend(run, Extension::default())?;
                }
                _ if run.state == State::Finished => {
                    return Err(Error::input(format!("run {id} has finished; extend it, or run it again")));
                }
                Change::Resume => run.requeue(),
                Change::Stop if run.state == State::Failed => {}
                Change::Stop if run.state == State::Queued => {
                    (run.stopped, run.state) = (true, State::Paused)
                }
                Change::Stop => run.stopped = true,
                Change::Cancel if run.state == State::Failed => {
                    (run.cancelled, run.state, run.ended, run.exit_code) =
                        (true, State::Finished, Some(now()), Some(INTERRUPTED));
                }
                // The scheduler ends it, once its games in play are over.
                Change::Cancel => (run.stopped, run.cancelled) = (true, true),
            }
            Ok(())
        })
    }

    /// Refuses now what its `resume` would.
    fn extend(&self, run: &mut Record, Extension { games, max_time }: Extension) -> Result<(), Error> {
        let (folder, figures) = (self.folder_of(run), self.current(run.clone()).figures);
        if !folder.join(MANIFEST).exists() {
            return Err(Error::input("this run has not started; cancel it, and queue a longer one"));
        } else if figures.passed.is_some() && run.state == State::Finished {
            return Err(Error::input(
                "this test has its verdict, and more games would bias it; run it again instead",
            ));
        }
        let (mut settings, mut resume) = (Manifest::of_folder(&folder)?.settings, Resume::new(&folder));
        let planned =
            figures.planned_games.filter(|_| !figures.is_out_of_time).unwrap_or(0).max(figures.games);
        let is_short = |games: u64| games <= planned;
        if games.map_or(run.state == State::Finished && !figures.is_out_of_time, is_short) {
            return Err(Error::input(format!(
                "give more than {} games, which is the number in all",
                grouped(planned)
            )));
        }
        // The stored limit is only what was left at the last pause.
        let first_limit =
            Request::parse(&run.command).ok().and_then(|first| first.extent.max_time).or(settings.max_time);
        let limit = max_time.as_deref().map(Seconds::positive).transpose().map_err(Error::input)?;
        (resume.extent.games, resume.extent.max_time) =
            (games, limit.or(first_limit.filter(|_| run.state == State::Finished)));
        resume.amend(&mut settings).and_then(|()| settings.validate())?;
        let flags = [
            ("--games=", games.map(|games| games.to_string())),
            ("--max-time=", resume.extent.max_time.map(|limit| limit.to_string())),
        ];
        if flags.iter().all(|(_, value)| value.is_none()) {
            return Err(Error::input("give a number of games, or a time"));
        }
        // An earlier extension may still be waiting for its turn.
        let flag = |(name, value): (&str, Option<String>)| match value {
            Some(value) => Some(format!("{name}{value}")),
            None => run.extension.iter().find(|flag| flag.starts_with(name)).cloned(),
        };
        run.extension = flags.into_iter().filter_map(flag).collect();
        run.figures.planned_games = games.or(run.figures.planned_games);
        run.figures.is_out_of_time = false;
        run.requeue();
        Ok(())
    }
}
