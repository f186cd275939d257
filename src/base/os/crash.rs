//! What happens when foreign code in this process crashes or calls `exit`.
//!
//! The thread is parked where it stands, so that the others can store the finished games and say what
//! happened. Memory may be damaged, so the process ends soon afterwards in any case.

use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering};
use std::time::Duration;

use super::Ending;
use super::system::crash::{die_saying, install_handlers, is_main_thread};

pub(super) const EXITED: i32 = -1;
const TIME_TO_CLOSE: Duration = Duration::from_secs(10);
/// The exit code of an aborted run.
pub(super) const EXIT_CODE: i32 = 4;

static CATCHERS: AtomicUsize = AtomicUsize::new(0);

/// Set by a thread that is in no call of ours, such as one that a library started.
pub(crate) static STRAY_CRASH: CrashFlag = CrashFlag(AtomicI32::new(0));

thread_local! {
    static CULPRIT: Cell<Option<NonNull<str>>> = const { Cell::new(None) };
    static FLAG: Cell<Option<NonNull<CrashFlag>>> = const { Cell::new(None) };
}

/// Tells another thread that this one has crashed.
#[derive(Default)]
pub(crate) struct CrashFlag(AtomicI32);

/// Sets a thread's cell until it is dropped.
struct Scope<T: Copy + 'static>(&'static std::thread::LocalKey<Cell<T>>, T);

impl<T: Copy> Drop for Scope<T> {
    fn drop(&mut self) {
        self.0.set(self.1);
    }
}

impl CrashFlag {
    pub(crate) fn watch<T>(&self, work: impl FnOnce() -> T) -> T {
        let _scope = Scope(&FLAG, FLAG.replace(Some(self.into())));
        work()
    }

    /// What the foreign code did, once.
    pub(crate) fn take(&self) -> Option<String> {
        match self.0.swap(0, Ordering::AcqRel) {
            0 => None,
            EXITED => Some("called exit".into()),
            signal => Some(Ending::Signal(signal).to_string()),
        }
    }
}

/// Calls into the foreign code of this name.
#[inline]
pub(crate) fn blame<T>(name: &str, call: impl FnOnce() -> T) -> T {
    let _scope = Scope(&CULPRIT, CULPRIT.replace(Some(name.into())));
    call()
}

/// Foreign code is in use for as long as one of these lives.
pub(crate) struct CrashCatcher(());

impl CrashCatcher {
    pub(crate) fn new() -> Self {
        install_handlers();
        CATCHERS.fetch_add(1, Ordering::AcqRel);
        Self(())
    }
}

impl Drop for CrashCatcher {
    fn drop(&mut self) {
        CATCHERS.fetch_sub(1, Ordering::AcqRel);
    }
}

/// Returns only if no foreign code is to blame. With `others_live` false, no thread is left to wait for.
/// It takes no lock.
pub(super) fn end_if_blamed(cause: i32, others_live: bool) {
    let (name, flag) = match CULPRIT.try_with(Cell::get).ok().flatten() {
        // SAFETY: the cells are set only while `blame` and `watch` borrow these, further down this stack.
        Some(name) => unsafe { (name.as_ref(), FLAG.get().map(|flag| flag.as_ref())) },
        None if is_main_thread() || CATCHERS.load(Ordering::Acquire) == 0 => return,
        None => ("a library's thread", Some(&STRAY_CRASH)),
    };
    if let Some(flag) = flag.filter(|_| others_live) {
        flag.0.store(cause, Ordering::Release);
        std::thread::sleep(TIME_TO_CLOSE);
    }
    die_saying(
        ["error: ", name, " has crashed or exited inside this process; play it in a child process\n"],
        EXIT_CODE,
    )
}
