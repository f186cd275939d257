//! A child process that dies with all its own children when we do.

use std::ffi::OsStr;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::Mutex;
use std::time::Duration;

use rustix::process::{
    Pid, Resource, Signal, WaitId, WaitIdOptions, getpgid, getrlimit, kill_process_group, setrlimit, waitid,
};

use super::kernel::{EmptyGroup, Lifeline};
use crate::base::os::Ending;
use crate::base::os::credentials::hide_credentials;

pub(crate) const ILLEGAL_INSTRUCTION: i32 = libc::SIGILL;
/// The errors for no room on the disk, and for no more files, memory or processes.
pub(crate) const SHORTAGES: [i32; 6] =
    [libc::ENOSPC, libc::EDQUOT, libc::EMFILE, libc::ENFILE, libc::ENOMEM, libc::EAGAIN];

static SPAWNING: Mutex<()> = Mutex::new(());

pub(crate) fn signal_name(signal: i32) -> String {
    signal_hook::low_level::signal_name(signal).map_or_else(|| format!("signal {signal}"), Into::into)
}

/// A child in a process group of its own. Dropping it kills the group.
pub(crate) struct ProcessGroup {
    pub(super) child: Child,
    /// The group that it starts in, if that is not its own.
    first_group: Option<Pid>,
    /// For that group, and for the child's own, which a wrapper such as `timeout` makes.
    lifelines: Vec<Lifeline>,
}

impl ProcessGroup {
    pub(crate) fn spawn(command: &mut Command) -> io::Result<Self> {
        let empty_group = EmptyGroup::new();
        let first_group = empty_group.as_ref().map(|group| group.0);
        let first_lifeline = first_group.map(Lifeline::attach).transpose()?;
        command.process_group(Pid::as_raw(first_group));
        hide_credentials(command);
        // There a new pipe is inherited for a moment, and another child that got it would keep it open.
        let _alone = cfg!(target_os = "macos").then(|| SPAWNING.lock());
        // Another thread's child may hold a binary that we have just written open, until it execs.
        let mut tries = 0;
        let child = loop {
            tries += 1;
            match command.spawn() {
                Err(cause) if cause.kind() == io::ErrorKind::ExecutableFileBusy && tries < 20 => {
                    std::thread::sleep(Duration::from_millis(10));
                }
                // A script with no `#!` line. Any closure makes `spawn` use `execvp`, which gives it to the shell.
                Err(cause) if cause.raw_os_error() == Some(libc::ENOEXEC) && tries < 20 => {
                    // SAFETY: the closure does nothing.
                    unsafe { command.pre_exec(|| Ok(())) };
                }
                spawned => break spawned?,
            }
        };
        let mut group = Self { child, first_group, lifelines: Vec::from_iter(first_lifeline) };
        match Lifeline::attach(Pid::from_child(&group.child)) {
            Ok(lifeline) => group.lifelines.push(lifeline),
            // On macOS, the group of a child that has already exited cannot be joined.
            Err(cause) if group.ending().is_none() => return Err(cause),
            Err(_) => {}
        }
        Ok(group)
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
        let child = Pid::from_child(&self.child);
        // Once the child has left its first group, that id may come to be a stranger's.
        let first_group = self.first_group.filter(|&group| getpgid(Some(child)) == Ok(group));
        // These fail only if there is nothing left to kill.
        for group in first_group.into_iter().chain([child]) {
            let _ = kill_process_group(group, Signal::KILL);
        }
        let _ = rustix::process::kill_process(child, Signal::KILL);
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.kill();
        let _ = self.child.wait();
    }
}

/// Raises the soft limit on open files to `needed`. `Err` holds the hard limit if that is too low.
pub(crate) fn allow_open_files(needed: u64) -> Result<(), u64> {
    let mut limit = getrlimit(Resource::Nofile);
    let Some(current) = limit.current.filter(|&current| current < needed) else { return Ok(()) };
    limit.current = Some(needed);
    setrlimit(Resource::Nofile, limit).map_err(|_| limit.maximum.unwrap_or(current))
}

/// Also blanks its value in the block that the system shows as the process's environment.
///
/// # Safety
///
/// No other thread may be using the environment.
pub(crate) unsafe fn erase_variable(name: &OsStr) {
    let Ok(c_name) = std::ffi::CString::new(name.as_encoded_bytes()) else { return };
    // SAFETY: `getenv` gives null, or a string in writable memory that only this thread is using.
    unsafe {
        let value = libc::getenv(c_name.as_ptr());
        if !value.is_null() {
            value.write_bytes(0, libc::strlen(value));
        }
        std::env::remove_var(name);
    }
}
