//! Keeps a library in this process from choosing its exit code.
//!
//! No handler hears of `_exit`, and its code could pass for a verdict. So the process splits: the child does
//! the work, and the parent passes its exit code on only if the child has said that it is ours.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, waitpid};

use super::crash::die_saying;
use crate::base::os::crash::EXIT_CODE;

static IS_ALLOWED: AtomicBool = AtomicBool::new(false);
static TO_PARENT: OnceLock<UnixStream> = OnceLock::new();

/// For the `runner` program, which has a single thread whenever it calls [`supervise`].
pub(crate) fn allow_supervisor() {
    IS_ALLOWED.store(true, Ordering::Relaxed);
}

/// Returns in the child. It does nothing in a program that only links the library.
pub(crate) fn supervise() -> io::Result<()> {
    if !IS_ALLOWED.swap(false, Ordering::Relaxed) {
        return Ok(());
    }
    let (parents_end, childs_end) = UnixStream::pair()?;
    // SAFETY: there is no other thread, so the child inherits no lock that is held.
    let id = unsafe { libc::fork() };
    if id < 0 {
        return Err(io::Error::last_os_error());
    }
    if let Some(child) = Pid::from_raw(id) {
        drop(childs_end);
        exit_as(child, &parents_end);
    }
    let mut to_parent = TO_PARENT.get_or_init(|| childs_end);
    let die_with_parent = move || {
        let _ = to_parent.read_to_end(&mut Vec::new());
        let _ = kill_process(getpid(), Signal::KILL);
    };
    std::thread::Builder::new().spawn(die_with_parent).map(drop)
}

/// Call it just before the program exits.
pub(crate) fn mark_exit_as_ours() {
    let _ = TO_PARENT.get().map(|mut to_parent| to_parent.write_all(b"."));
}

fn exit_as(child: Pid, mut from_child: &UnixStream) -> ! {
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        // SAFETY: the handler makes one system call.
        let _ = unsafe {
            signal_hook::low_level::register(signal.as_raw(), move || _ = kill_process(child, signal))
        };
    }
    let status = rustix::io::retry_on_intr(|| waitpid(Some(child), WaitOptions::empty())).ok().flatten();
    if let Some(signal) = status.and_then(|(_, status)| status.terminating_signal()) {
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
    let is_ours = from_child.set_nonblocking(true).and_then(|()| from_child.read_exact(&mut [0])).is_ok();
    match status.and_then(|(_, status)| status.exit_status()) {
        Some(code) if is_ours || code == EXIT_CODE => signal_hook::low_level::exit(code),
        _ => die_saying(
            ["error: ", "a library", " has ended this process; resume the run with --isolate\n"],
            EXIT_CODE,
        ),
    }
}
