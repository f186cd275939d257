//! What macOS does differently from Linux.

pub(crate) mod affinity;
pub(crate) mod machine;

pub(super) use super::watcher::Watcher as Lifeline;
pub(crate) use crate::base::os::imports as library;

/// A watcher can only join a group that has a live member, so none is made beforehand.
pub(crate) struct EmptyGroup(pub(crate) rustix::process::Pid);

impl EmptyGroup {
    pub(crate) fn new() -> Option<Self> {
        None
    }
}

/// Safe in a signal handler.
pub(crate) fn is_main_thread() -> bool {
    // SAFETY: it has no preconditions.
    unsafe { libc::pthread_main_np() == 1 }
}
