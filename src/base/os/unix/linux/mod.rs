//! What only Linux has.

pub(crate) mod affinity;
mod batch_scheduling;
pub(crate) mod library;
mod lifeline;
pub(crate) mod machine;
mod topology;

pub(super) use lifeline::{EmptyGroup, Lifeline};

/// Safe in a signal handler.
pub(crate) fn is_main_thread() -> bool {
    rustix::thread::gettid() == rustix::process::getpid()
}
