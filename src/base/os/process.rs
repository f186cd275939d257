//! Child processes, signals and the standard output.

pub(crate) use super::system::output::{output_is_closed, take_stdout};
pub(crate) use super::system::pipes::PipedProcess;
use super::system::process::{ILLEGAL_INSTRUCTION, signal_name};
pub(crate) use super::system::process::{ProcessGroup, SHORTAGES, allow_open_files};
pub(crate) use super::system::signals::{ContinueWatch, stop_requests};
pub(crate) use super::system::supervisor::{allow_supervisor, mark_exit_as_ours, supervise};

impl ProcessGroup {
    /// `None` if it is still running then.
    pub(crate) fn await_ending(&self, deadline: std::time::Instant) -> Option<Ending> {
        while self.ending().is_none() && std::time::Instant::now() < deadline {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        self.ending()
    }
}

/// How a child process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Code(i32),
    /// On Windows, the code of an exception.
    Signal(i32),
    /// The process can no longer be heard, though it has not exited.
    ClosedOutput,
}

impl Ending {
    pub(crate) const ILLEGAL_INSTRUCTION: Self = Self::Signal(ILLEGAL_INSTRUCTION);
}

impl std::fmt::Display for Ending {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self::Code(code) => write!(out, "exited with code {code}"),
            Self::ClosedOutput => out.write_str("closed its output"),
            Self::ILLEGAL_INSTRUCTION => write!(
                out,
                "was killed by {}, which often means that this processor lacks an instruction",
                signal_name(ILLEGAL_INSTRUCTION)
            ),
            Self::Signal(signal) => write!(out, "was killed by {}", signal_name(signal)),
        }
    }
}
