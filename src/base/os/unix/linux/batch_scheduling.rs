//! Runs a thread under `SCHED_BATCH`, so that waking it does not preempt an engine.

/// Lasts until it is dropped, on the same thread. Children and threads started meanwhile inherit it.
pub(crate) struct BatchScheduling(());

impl BatchScheduling {
    /// `None` if the user has chosen a scheduling policy, or the system refuses.
    pub(crate) fn begin() -> Option<Self> {
        // SAFETY: it takes no pointer, and 0 is this thread.
        let is_ordinary = unsafe { libc::sched_getscheduler(0) } == libc::SCHED_OTHER;
        (is_ordinary && set_policy(libc::SCHED_BATCH)).then(|| Self(()))
    }
}

impl Drop for BatchScheduling {
    fn drop(&mut self) {
        set_policy(libc::SCHED_OTHER);
    }
}

fn set_policy(policy: libc::c_int) -> bool {
    // SAFETY: the parameters are plain integers, for which zero is valid, and they outlive the call.
    unsafe { libc::sched_setscheduler(0, policy, &std::mem::zeroed()) == 0 }
}
