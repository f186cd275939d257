//! Signals, as flags.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::SigId;
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGTERM, SIGXFSZ};

/// A flag that Ctrl-C, SIGTERM and SIGHUP set from now on. For the binary only: a library leaves
/// these signals to its host.
pub(crate) fn stop_requests() -> io::Result<Arc<AtomicBool>> {
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        // `nohup` asks a run to survive its terminal.
        if signal != SIGHUP || !is_ignored(signal) {
            signal_hook::flag::register(signal, Arc::clone(&stop))?;
        }
    }
    // Handled, a file-size limit fails the write like a full disk instead of killing the run.
    signal_hook::flag::register(SIGXFSZ, Arc::default())?;
    Ok(stop)
}

fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with a null new action the call only fills it.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}

/// Tells when the process has been continued after Ctrl-Z or SIGSTOP.
pub(crate) struct ContinueWatch {
    continued: Arc<AtomicBool>,
    registration: Option<SigId>,
}

impl ContinueWatch {
    pub(crate) fn start() -> Self {
        let continued = Arc::new(AtomicBool::new(false));
        let registration = signal_hook::flag::register(SIGCONT, Arc::clone(&continued)).ok();
        Self { continued, registration }
    }

    /// Whether that has happened since the last call.
    pub(crate) fn take(&self) -> bool {
        self.continued.swap(false, Ordering::SeqCst)
    }
}

impl Drop for ContinueWatch {
    fn drop(&mut self) {
        if let Some(registration) = self.registration {
            signal_hook::low_level::unregister(registration);
        }
    }
}
