//! Our own standard output.

use std::io;
use std::time::Duration;

use rustix::event::PollFlags;

use super::pipes::wait_for;

/// Whether the reader of our standard output or standard error has gone away.
pub(crate) fn output_is_closed() -> bool {
    let broken = |events: io::Result<PollFlags>| events.is_ok_and(|events| events.contains(PollFlags::ERR));
    let no_events = PollFlags::empty();
    broken(wait_for(io::stdout(), no_events, Duration::ZERO))
        || broken(wait_for(io::stderr(), no_events, Duration::ZERO))
}

/// Returns the standard output, and sends whatever else is printed from now on to the standard error.
pub(crate) fn take_stdout() -> io::Result<std::fs::File> {
    let output = rustix::stdio::stdout().try_clone_to_owned()?;
    rustix::stdio::dup2_stdout(rustix::stdio::stderr())?;
    Ok(output.into())
}
