//! What macOS does differently from Linux.

pub(crate) mod affinity;
pub(crate) mod machine;

use std::process::Command;

use rustix::process::Pid;

use super::watcher::Watcher;
pub(crate) use crate::base::os::imports as library;

/// Kills a child's process group when we die.
pub(super) struct Lifeline {
    _watcher: Watcher,
}

impl Lifeline {
    pub(super) fn prepare(_: &mut Command) {}

    pub(super) fn attach(group: Pid) -> Option<Self> {
        Some(Self { _watcher: Watcher::start(group)? })
    }
}

/// Safe in a signal handler.
pub(crate) fn is_main_thread() -> bool {
    // SAFETY: it has no preconditions.
    unsafe { libc::pthread_main_np() == 1 }
}
