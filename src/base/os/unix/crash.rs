//! Catching the signals of a crash, and `exit`.

use std::io::IoSlice;
use std::ptr;
use std::sync::OnceLock;

pub(crate) use super::kernel::is_main_thread;
use crate::base::os::crash::{EXITED, end_if_blamed};

const SIGNALS: [libc::c_int; 6] =
    [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGABRT, libc::SIGTRAP];

static EARLIER_ACTIONS: OnceLock<[libc::sigaction; SIGNALS.len()]> = OnceLock::new();

pub(crate) fn install_handlers() {
    EARLIER_ACTIONS.get_or_init(|| {
        // SAFETY: all zeros is a valid `sigaction`, and both handlers are safe in a signal.
        unsafe {
            libc::atexit(on_exit);
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = on_signal as *const () as usize;
            // Rust gives each thread a second stack, on which an overflow of the first can be handled.
            action.sa_flags = libc::SA_ONSTACK;
            SIGNALS.map(|signal| {
                let mut earlier = std::mem::zeroed();
                libc::sigaction(signal, &raw const action, &raw mut earlier);
                earlier
            })
        }
    });
}

extern "C" fn on_exit() {
    end_if_blamed(EXITED, true);
}

extern "C" fn on_signal(signal: libc::c_int) {
    end_if_blamed(signal, true);
    let earlier =
        SIGNALS.iter().zip(EARLIER_ACTIONS.get().into_iter().flatten()).find(|(known, _)| **known == signal);
    if let Some((_, action)) = earlier {
        // SAFETY: the action came from `sigaction`. It takes over when the fault recurs.
        unsafe { libc::sigaction(signal, action, ptr::null_mut()) };
    }
}

pub(crate) fn die_saying(line: [&str; 3], code: i32) -> ! {
    // In one call, since several threads may crash together.
    let _ = rustix::io::writev(rustix::stdio::stderr(), &line.map(|part| IoSlice::new(part.as_bytes())));
    // SAFETY: it has no preconditions, and runs no destructor of the damaged process.
    unsafe { libc::_exit(code) }
}
