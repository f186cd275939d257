//! Our own standard output.

use std::io;
use std::time::Duration;

use rustix::event::PollFlags;

use super::pipes::wait_for;

/// Whether the reader of our standard output or standard error has gone away.
pub(crate) fn output_is_closed() -> bool {
    // macOS reports a hang-up, and only to one who asks for an event.
    let (asked, gone) = if cfg!(target_os = "macos") {
        (PollFlags::OUT, PollFlags::ERR | PollFlags::HUP)
    } else {
        (PollFlags::empty(), PollFlags::ERR)
    };
    let broken = |events: io::Result<PollFlags>| events.is_ok_and(|events| events.intersects(gone));
    broken(wait_for(io::stdout(), asked, Duration::ZERO))
        || broken(wait_for(io::stderr(), asked, Duration::ZERO))
}

/// Returns the standard output, and sends whatever else is printed from now on to the standard error.
pub(crate) fn take_stdout() -> io::Result<std::fs::File> {
    let output = rustix::stdio::stdout().try_clone_to_owned()?;
    rustix::stdio::dup2_stdout(rustix::stdio::stderr())?;
    Ok(output.into())
}
