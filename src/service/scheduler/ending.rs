//! What the end of a run's process means, and what follows it.

use std::fs::File;
use std::io::Write;

use super::Scheduler;
use crate::base::os::Ending;
use crate::base::{Error, ErrorKind};
use crate::model::{Status, Summary};
use crate::service::intake::Predecessor;
use crate::service::live::SHORTAGE;
use crate::service::record::{ABORTED, INTERRUPTED, LOG, Record, State};
use crate::service::{now, webhook};

const BAD_INPUT: i32 = 2;

pub(super) enum End {
    Paused,
    /// With the exit code that its summary calls for.
    Concluded(i32),
    /// With what its log does not yet say.
    Broken {
        code: i32,
        why: Option<String>,
    },
    Cancelled,
}

impl End {
    /// Only a summary is believed, since an engine in the run's process can exit with any code.
    pub(super) fn of(ending: Ending, summary: Option<&Summary>) -> Self {
        match (summary.and_then(Summary::status), ending) {
            (Some(Status::Interrupted), _) => Self::Paused,
            (Some(Status::Finished | Status::OutOfTime | Status::OutOfOpenings), _) => Self::Concluded(
                summary.and_then(Summary::is_success).map_or(3, |is_success| i32::from(!is_success)),
            ),
            (_, Ending::Code(code @ (BAD_INPUT | ABORTED | SHORTAGE))) => Self::Broken { code, why: None },
            // It was told to stop before its first game, as when the whole machine shuts down.
            (_, Ending::Code(INTERRUPTED)) => {
                Self::Broken { code: SHORTAGE, why: Some("the run was interrupted".into()) }
            }
            _ => Self::broken(format_args!("the run {ending}, and left no result")),
        }
    }

    pub(super) fn broken(why: impl std::fmt::Display) -> Self {
        Self::Broken { code: ABORTED, why: Some(why.to_string()) }
    }
}

impl Scheduler<'_> {
    pub(super) fn conclude(&self, id: u64, end: End) -> Result<(), Error> {
        let Some(run) = self.service.database().run(id)? else { return Ok(()) };
        let (state, exit_code, next, why) = match end {
            _ if run.cancelled => (State::Finished, INTERRUPTED, None, None),
            // First, so that a kill between the two loses no test.
            End::Concluded(0) => match self.queue_next(&run) {
                Ok(next) => (State::Finished, 0, next, None),
                Err(error) if error.kind() == ErrorKind::Aborted || error.is_shortage() => return Err(error),
                Err(error) => {
                    (State::Finished, ABORTED, None, Some(format!("the next preset was not queued: {error}")))
                }
            },
            End::Concluded(code) => (State::Finished, code, None, None),
            End::Broken { code, why } => {
                (State::Failed, if code == SHORTAGE { ABORTED } else { code }, None, why)
            }
            End::Paused | End::Cancelled => return Ok(()),
        };
        if let Some(why) = why {
            let log = File::options().append(true).create(true).open(self.service.folder_of(&run).join(LOG));
            let _ = log.and_then(|mut log| writeln!(log, "error: {why}"));
        }
        let ended = self.service.update(id, |run| {
            (run.state, run.stopped, run.ended, run.exit_code) = (state, false, Some(now()), Some(exit_code));
            (run.next, run.extension) = (next, Vec::new());
            Ok(())
        })?;
        ended.into_iter().for_each(|run| webhook::announce(self.service, self.address, &run));
        Ok(())
    }

    fn queue_next(&self, run: &Record) -> Result<Option<u64>, Error> {
        if run.preset.is_none() {
            return Ok(None);
        }
        let mut submission = self.service.submission_of(run)?;
        if submission.presets.len() < 2 {
            return Ok(None);
        }
        if let Some(next) = self.service.database().follower_of(run.id)? {
            return Ok(Some(next.id));
        }
        submission.presets.remove(0);
        (submission.priority, submission.note) = (run.priority, run.note.clone());
        Ok(Some(self.service.submit(&submission, &run.user, Predecessor::Follows(run))?.id))
    }
}
