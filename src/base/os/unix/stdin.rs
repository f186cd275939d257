//! The standard input, as a UCI program needs it.

use std::io;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{read, retry_on_intr};
use rustix::stdio::stdin;

/// Reads what has come, with no buffer, 0 bytes at the end. `None` if nothing has, unless told to `wait`.
pub(crate) fn read_stdin(buffer: &mut [u8], wait: bool) -> io::Result<Option<usize>> {
    let at_once = Timespec { tv_sec: 0, tv_nsec: 0 };
    let ready = |timeout| retry_on_intr(|| poll(&mut [PollFd::new(&stdin(), PollFlags::IN)], timeout));
    if !wait && ready(Some(&at_once))? == 0 {
        return Ok(None);
    }
    loop {
        match retry_on_intr(|| read(stdin(), &mut *buffer)) {
            // Some hosts hand over a pipe that does not block.
            Err(rustix::io::Errno::AGAIN) if wait => ready(None)?,
            Err(rustix::io::Errno::AGAIN) => return Ok(None),
            size => return Ok(Some(size?)),
        };
    }
}
