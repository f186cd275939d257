//! A child process on pipes, which dies with all its own children when we do.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{
    Pid, Resource, Signal, WaitId, WaitIdOptions, getrlimit, kill_process_group, setrlimit, waitid,
};

/// A child in a process group of its own. Dropping it kills the group.
pub(crate) struct ProcessGroup {
    child: Child,
    _lifeline: Option<[OwnedFd; 2]>,
}

impl ProcessGroup {
    /// The thread that calls this must outlive the child.
    pub(crate) fn spawn(command: &mut Command) -> io::Result<Self> {
        command.process_group(0);
        // Credentials are no business of an engine's or a build's. One that the caller has set is meant.
        for (name, _) in std::env::vars_os() {
            let is_ours = ["NATS_", "CHESS_RUNNER_"]
                .iter()
                .any(|prefix| name.as_encoded_bytes().starts_with(prefix.as_bytes()));
            if is_ours && command.get_envs().all(|(set, _)| set != name) {
                command.env_remove(name);
            }
        }
        #[cfg(target_os = "linux")]
        // SAFETY: the closure makes one system call and neither allocates nor locks.
        unsafe {
            command.pre_exec(|| Ok(rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?));
        }
        // Another thread's child may hold a binary that we have just written open, until it execs.
        let mut tries = 0;
        let child = loop {
            tries += 1;
            match command.spawn() {
                Err(cause) if cause.kind() == io::ErrorKind::ExecutableFileBusy && tries < 20 => {
                    std::thread::sleep(Duration::from_millis(10));
                }
                spawned => break spawned?,
            }
        };
        Ok(Self { _lifeline: lifeline(Pid::from_child(&child)), child })
    }

    pub(crate) fn id(&self) -> u32 {
        self.child.id()
    }

    /// How the child ended, if it has. It is left unreaped, so its group's id cannot be reused.
    pub(crate) fn ending(&self) -> Option<Ending> {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let status = waitid(WaitId::Pid(Pid::from_child(&self.child)), options).ok()??;
        Some(
            status
                .terminating_signal()
                .map_or_else(|| Ending::Code(status.exit_status().unwrap_or(0)), Ending::Signal),
        )
    }

    pub(crate) fn kill(&mut self) {
        // Either fails only if there is nothing left to kill. The child may have left its group.
        let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        let _ = rustix::process::kill_process(Pid::from_child(&self.child), Signal::KILL);
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.kill();
        let _ = self.child.wait();
    }
}

/// How a child process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Code(i32),
    Signal(i32),
    /// It can no longer be heard, though it has not exited.
    ClosedOutput,
}

impl Ending {
    pub(crate) const ILLEGAL_INSTRUCTION: Self = Self::Signal(libc::SIGILL);
}

impl std::fmt::Display for Ending {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self::Code(code) => write!(out, "exited with code {code}"),
            Self::ClosedOutput => out.write_str("closed its output"),
            Self::ILLEGAL_INSTRUCTION => out.write_str(
                "was killed by SIGILL, which often means that this processor lacks an instruction",
            ),
            Self::Signal(signal) => match signal_hook::low_level::signal_name(signal) {
                Some(name) => write!(out, "was killed by {name}"),
                None => write!(out, "was killed by signal {signal}"),
            },
        }
    }
}

/// A pipe of which we hold both ends, each set to send SIGKILL to the group when the other closes.
/// The kernel closes them however we die, so this reaches a wrapper script's children too, which
/// the parent-death signal does not.
#[cfg(target_os = "linux")]
fn lifeline(group: Pid) -> Option<[OwnedFd; 2]> {
    use std::os::fd::AsRawFd;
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
    Some(ends)
}

#[cfg(not(target_os = "linux"))]
fn lifeline(_: Pid) -> Option<[OwnedFd; 2]> {
    None
}

/// A child that is spoken to over pipes, without ever blocking past a timeout.
pub(crate) struct PipedProcess {
    input: Option<ChildStdin>,
    output: ChildStdout,
    pub(crate) group: ProcessGroup,
}

impl PipedProcess {
    /// Also returns the child's standard error, which the caller must drain.
    pub(crate) fn spawn(command: &mut Command) -> io::Result<(Self, ChildStderr)> {
        let mut group =
            ProcessGroup::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()))?;
        let child = &mut group.child;
        let (Some(input), Some(output), Some(errors)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::Error::other("the child has no pipes"));
        };
        rustix::io::ioctl_fionbio(&input, true)?;
        rustix::io::ioctl_fionbio(&output, true)?;
        Ok((Self { input: Some(input), output, group }, errors))
    }

    /// Writes what the pipe has room for, which may be nothing.
    pub(crate) fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match rustix::io::write(self.input.as_ref().ok_or(io::ErrorKind::BrokenPipe)?, bytes) {
            Err(Errno::AGAIN | Errno::INTR) => Ok(0),
            written => Ok(written?),
        }
    }

    pub(crate) fn close_input(&mut self) {
        self.input = None;
    }

    /// `None` if nothing came in time, and `Some(0)` once the output is closed.
    pub(crate) fn read(&mut self, buffer: &mut [u8], timeout: Duration) -> io::Result<Option<usize>> {
        // A quick engine on our core has often answered before the write returns.
        if let Some(size) = self.read_at_once(buffer)? {
            return Ok(Some(size));
        }
        if wait_for(&self.output, PollFlags::IN, timeout)?.is_empty() {
            return Ok(None);
        }
        self.read_at_once(buffer)
    }

    fn read_at_once(&self, buffer: &mut [u8]) -> io::Result<Option<usize>> {
        match rustix::io::read(&self.output, buffer) {
            Err(Errno::AGAIN | Errno::INTR) => Ok(None),
            read => Ok(Some(read?)),
        }
    }
}

fn wait_for(file: impl AsFd, events: PollFlags, timeout: Duration) -> io::Result<PollFlags> {
    let mut files = [PollFd::new(&file, events)];
    match poll(&mut files, Timespec::try_from(timeout).ok().as_ref()) {
        Ok(_) => Ok(files[0].revents()),
        Err(Errno::INTR) => Ok(PollFlags::empty()),
        Err(cause) => Err(cause.into()),
    }
}

/// Whether the reader of our standard output or standard error has gone away.
pub(crate) fn output_is_closed() -> bool {
    let broken = |events: io::Result<PollFlags>| events.is_ok_and(|events| events.contains(PollFlags::ERR));
    let no_events = PollFlags::empty();
    broken(wait_for(io::stdout(), no_events, Duration::ZERO))
        || broken(wait_for(io::stderr(), no_events, Duration::ZERO))
}

pub(crate) fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// Raises the soft limit on open files to `needed`. `Err` holds the hard limit if that is too low.
pub(crate) fn allow_open_files(needed: u64) -> Result<(), u64> {
    let mut limit = getrlimit(Resource::Nofile);
    let Some(current) = limit.current.filter(|&current| current < needed) else { return Ok(()) };
    limit.current = Some(needed);
    setrlimit(Resource::Nofile, limit).map_err(|_| limit.maximum.unwrap_or(current))
}
