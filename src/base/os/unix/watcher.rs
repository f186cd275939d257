//! Killing a child's process group when we die, on a kernel that has no signal for it.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::process::Pid;

/// A shell in the group, which kills it when a pipe from us closes.
pub(crate) struct Watcher(Child);

impl Watcher {
    pub(crate) fn attach(group: Pid) -> io::Result<Self> {
        let mut shell = Command::new("/bin/sh");
        shell
            .args(["-c", "trap '' HUP; read line; kill -s KILL 0"])
            .process_group(group.as_raw_nonzero().get());
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        // This closes the pipe first.
        let _ = self.0.wait();
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    #[test]
    fn a_closed_pipe_ends_the_whole_group() {
        let mut wrapper = Command::new("sh");
        wrapper.args(["-c", "sleep 60 & wait; echo survived"]).process_group(0).stdout(Stdio::piped());
        let mut wrapper = wrapper.spawn().unwrap();
        drop(Watcher::attach(Pid::from_child(&wrapper)).unwrap());
        let mut said = String::new();
        wrapper.stdout.take().unwrap().read_to_string(&mut said).unwrap();
        assert_eq!((&*said, wrapper.wait().unwrap().code()), ("", None));
    }
}
