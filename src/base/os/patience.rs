//! A thread that, once woken, waits for its turn and does not take the core from whoever has it.

/// Lasts until it is dropped, on the same thread. Children and threads started meanwhile inherit it.
pub(crate) struct Patience(());

#[cfg(target_os = "linux")]
impl Patience {
    /// `None` if the user has chosen a scheduling policy, or the system refuses.
    pub(crate) fn begin() -> Option<Self> {
        // SAFETY: it takes no pointer, and 0 is this thread.
        let is_ordinary = unsafe { libc::sched_getscheduler(0) } == libc::SCHED_OTHER;
        (is_ordinary && set_policy(libc::SCHED_BATCH)).then(|| Self(()))
    }
}

#[cfg(target_os = "linux")]
impl Drop for Patience {
    fn drop(&mut self) {
        set_policy(libc::SCHED_OTHER);
    }
}

#[cfg(target_os = "linux")]
fn set_policy(policy: libc::c_int) -> bool {
    // SAFETY: the parameters are plain integers, for which zero is valid, and they outlive the call.
    unsafe { libc::sched_setscheduler(0, policy, &std::mem::zeroed()) == 0 }
}

#[cfg(not(target_os = "linux"))]
impl Patience {
    pub(crate) fn begin() -> Option<Self> {
        None
    }
}
