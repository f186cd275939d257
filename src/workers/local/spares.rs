//! The threads that a pool has added to fill idle cores. The run can do without them.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

const RETIREMENT_CHECK: Duration = Duration::from_millis(10);

#[derive(Default)]
pub(super) struct Spares {
    alive: AtomicUsize,
    are_retired: AtomicBool,
}

impl Spares {
    pub(super) fn add(&self) {
        self.alive.fetch_add(1, Ordering::SeqCst);
    }

    /// Call it once a spare's engines have ended.
    pub(super) fn remove(&self) {
        self.alive.fetch_sub(1, Ordering::SeqCst);
    }

    pub(super) fn exist(&self) -> bool {
        self.alive.load(Ordering::SeqCst) > 0
    }

    /// Each ends after its game, and no more are added.
    pub(super) fn retire(&self) {
        self.are_retired.store(true, Ordering::SeqCst);
    }

    pub(super) fn are_retired(&self) -> bool {
        self.are_retired.load(Ordering::SeqCst)
    }

    pub(super) fn await_retirement(&self, cancelled: &AtomicBool) {
        while self.exist() && !cancelled.load(Ordering::Relaxed) {
            std::thread::sleep(RETIREMENT_CHECK);
        }
    }
}
