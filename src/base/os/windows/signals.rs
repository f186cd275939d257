//! The console's control events, as a flag.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use windows_sys::Win32::System::Console::{
    CTRL_BREAK_EVENT, CTRL_C_EVENT, CTRL_LOGOFF_EVENT, SetConsoleCtrlHandler,
};
use windows_sys::core::BOOL;

static STOP: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// A flag that Ctrl-C, Ctrl-Break, a closed window and a shutdown set from now on. For the binary only: a
/// library leaves these events to its host.
pub(crate) fn stop_requests() -> io::Result<Arc<AtomicBool>> {
    // SAFETY: the handler is a plain function, and may run on any thread.
    super::check(unsafe { SetConsoleCtrlHandler(Some(on_event), 1) })?;
    Ok(Arc::clone(&STOP))
}

extern "system" fn on_event(event: u32) -> BOOL {
    // Only a service hears of a logoff, which may be anybody's.
    STOP.fetch_or(event != CTRL_LOGOFF_EVENT, Ordering::SeqCst);
    // After the others the process ends as soon as this returns, and otherwise has some seconds to close its files.
    while ![CTRL_C_EVENT, CTRL_BREAK_EVENT, CTRL_LOGOFF_EVENT].contains(&event) {
        std::thread::park();
    }
    1
}

/// Windows has no Ctrl-Z. Any other suspension shows as a gap in time.
pub(crate) struct ContinueWatch;

impl ContinueWatch {
    pub(crate) fn start() -> Self {
        Self
    }

    pub(crate) fn take(&self) -> bool {
        false
    }
}
