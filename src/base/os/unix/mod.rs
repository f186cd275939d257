//! What Linux and macOS share.

pub(super) mod crash;
pub(super) mod files;
#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "macos/mod.rs")]
mod kernel;
pub(super) mod output;
pub(super) mod pipes;
pub(super) mod process;
pub(super) mod shell;
pub(super) mod signals;
pub(super) mod stdin;
pub(super) mod supervisor;
#[cfg(any(test, not(target_os = "linux")))]
mod watcher;

pub(super) use kernel::{affinity, library, machine};

pub(crate) fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}
