//! Having the kernel kill a child's process group when we die, however that happens.
//!
//! A parent-death signal would spare a wrapper script's children. Setting one also needs `fork`, which takes
//! milliseconds in a process with hundreds of threads.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};

use rustix::process::{Pid, WaitOptions, setpgid, waitpid};

/// A pipe of which we hold both ends, each set to send SIGKILL to the group when the other closes.
pub(crate) struct Lifeline {
    _ends: [OwnedFd; 2],
}

impl Lifeline {
    /// The group need not exist yet, if the process that may come to lead it does.
    pub(crate) fn attach(group: Pid) -> io::Result<Self> {
        const F_SETSIG: libc::c_int = 10;

        let ends: [OwnedFd; 2] = rustix::pipe::pipe_with(rustix::pipe::PipeFlags::CLOEXEC)?.into();
        for end in &ends {
            let owner = -group.as_raw_nonzero().get();
            for (request, value) in
                [(libc::F_SETOWN, owner), (F_SETSIG, libc::SIGKILL), (libc::F_SETFL, libc::O_ASYNC)]
            {
                // SAFETY: the descriptor is open, and each of these requests takes one integer.
                unsafe { libc::fcntl(end.as_raw_fd(), request, value) };
            }
        }
        Ok(Self { _ends: ends })
    }
}

/// A process group for a child that is yet to start, so that a lifeline can cover the child from its first moment.
/// Its only member has exited, and is reaped when this is dropped.
pub(crate) struct EmptyGroup(pub(crate) Pid);

impl EmptyGroup {
    /// `None` where the system allows no such process, as under qemu.
    pub(crate) fn new() -> Option<Self> {
        extern "C" fn lead_a_group(_: *mut libc::c_void) -> libc::c_int {
            setpgid(None, None).is_err().into()
        }

        let mut stack = [0_u128; 512];
        // SAFETY: the child shares our memory, but this thread waits until it has exited. It makes one system call,
        // on a stack of its own, and runs no signal handler, since all signals are blocked meanwhile.
        let id = unsafe {
            let (mut all, mut before) = std::mem::zeroed();
            libc::sigfillset(&mut all);
            libc::pthread_sigmask(libc::SIG_SETMASK, &all, &mut before);
            let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::CLONE_FILES;
            let id =
                libc::clone(lead_a_group, stack.as_mut_ptr_range().end.cast(), flags, std::ptr::null_mut());
            libc::pthread_sigmask(libc::SIG_SETMASK, &before, std::ptr::null_mut());
            id
        };
        Pid::from_raw(id.max(0)).map(Self)
    }
}

impl Drop for EmptyGroup {
    fn drop(&mut self) {
        // It sends no SIGCHLD, so only this flag finds it, and a program that links us cannot reap it by accident.
        let options = WaitOptions::from_bits_retain(libc::__WALL.cast_unsigned());
        let _ = rustix::io::retry_on_intr(|| waitpid(Some(self.0), options));
    }
}
