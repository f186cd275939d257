//! Carries warnings from the threads that talk to engines to the one that shows them.

use crossbeam_channel::{Receiver, Sender, bounded};

use super::Notice;

/// Engines repeat themselves, so those past this many are dropped.
const MOST_WAITING: usize = 64;

/// Clones share one queue.
#[derive(Clone, Debug)]
pub(crate) struct NoticeQueue(Sender<Notice>, Receiver<Notice>);

impl Default for NoticeQueue {
    fn default() -> Self {
        let (sender, receiver) = bounded(MOST_WAITING);
        Self(sender, receiver)
    }
}

impl NoticeQueue {
    pub(crate) fn push(&self, notice: Notice) {
        let _ = self.0.try_send(notice);
    }

    pub(crate) fn take_all(&self) -> impl Iterator<Item = Notice> {
        self.1.try_iter()
    }
}
