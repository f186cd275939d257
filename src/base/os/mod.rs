//! Every call to the operating system beyond what the standard library makes portable.
//!
//! The files here are the interface, and hold what all systems share. Each takes the rest from `unix` or `windows`.

pub(crate) mod affinity;
mod crash;
mod credentials;
mod files;
#[cfg(not(target_os = "linux"))]
pub(crate) mod imports;
mod library;
mod machine;
mod process;
mod shell;
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod system;

pub(crate) use system::stdin::read_stdin;
pub(crate) use {crash::*, credentials::*, files::*, library::*, machine::*, process::*, shell::*};
