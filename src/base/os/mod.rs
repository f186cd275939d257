//! Every call to the operating system beyond what the standard library makes portable.
//!
//! The files here are the interface, and hold what all systems share. Each takes the rest from `unix` or `windows`.

#[cfg(feature = "full")]
pub(crate) mod affinity;
#[cfg(feature = "full")]
mod crash;
#[cfg(feature = "full")]
mod files;
#[cfg(all(feature = "full", not(target_os = "linux")))]
pub(crate) mod imports;
#[cfg(feature = "full")]
mod library;
#[cfg(feature = "full")]
mod machine;
#[cfg(feature = "full")]
mod process;
#[cfg(feature = "full")]
mod shell;
#[cfg_attr(unix, path = "unix/stdin.rs")]
#[cfg_attr(windows, path = "windows/stdin.rs")]
mod stdin;
#[cfg(feature = "full")]
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod system;

pub(crate) use stdin::read_stdin;
#[cfg(feature = "full")]
pub(crate) use {crash::*, files::*, library::*, machine::*, process::*, shell::*};
