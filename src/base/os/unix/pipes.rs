//! Pipes to and from a child, read under a timeout.

use std::io;
use std::os::fd::AsFd;
use std::process::{ChildStderr, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use super::process::ProcessGroup;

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

pub(super) fn wait_for(file: impl AsFd, events: PollFlags, timeout: Duration) -> io::Result<PollFlags> {
    let mut files = [PollFd::new(&file, events)];
    match poll(&mut files, Timespec::try_from(timeout).ok().as_ref()) {
        Ok(_) => Ok(files[0].revents()),
        Err(Errno::INTR) => Ok(PollFlags::empty()),
        Err(cause) => Err(cause.into()),
    }
}
