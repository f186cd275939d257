//! Having the kernel kill a child's process group when we die, however that happens.

use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::{Pid, Signal};

/// A pipe of which we hold both ends, each set to send SIGKILL to the group when the other closes.
/// This reaches a wrapper script's children too, which the parent-death signal does not.
pub(crate) struct Lifeline {
    _ends: [OwnedFd; 2],
}

impl Lifeline {
    /// Covers the child itself, from its start.
    pub(crate) fn prepare(command: &mut Command) {
        // SAFETY: the closure makes one system call and neither allocates nor locks.
        unsafe {
            command.pre_exec(|| Ok(rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?));
        }
    }

    pub(crate) fn attach(group: Pid) -> Option<Self> {
        const F_SETSIG: libc::c_int = 10;

        let ends: [OwnedFd; 2] = rustix::pipe::pipe_with(rustix::pipe::PipeFlags::CLOEXEC).ok()?.into();
        for end in &ends {
            let owner = -group.as_raw_nonzero().get();
            for (request, value) in
                [(libc::F_SETOWN, owner), (F_SETSIG, libc::SIGKILL), (libc::F_SETFL, libc::O_ASYNC)]
            {
                // SAFETY: the descriptor is open, and each of these requests takes one integer.
                unsafe { libc::fcntl(end.as_raw_fd(), request, value) };
            }
        }
        Some(Self { _ends: ends })
    }
}
