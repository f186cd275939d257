//! What macOS does differently from Linux.

pub(crate) mod affinity;
pub(crate) mod machine;

pub(super) use super::watcher::Watcher as Lifeline;
pub(crate) use crate::base::os::imports as library;

/// Safe in a signal handler.
pub(crate) fn is_main_thread() -> bool {
    // SAFETY: it has no preconditions.
    unsafe { libc::pthread_main_np() == 1 }
}
