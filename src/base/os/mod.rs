//! Every call to the operating system beyond what the standard library makes portable.
//! A port to another system changes this module alone.

#[cfg(feature = "full")]
pub(crate) mod affinity;
#[cfg(feature = "full")]
mod batch_scheduling;
#[cfg(feature = "full")]
mod crash;
#[cfg(feature = "full")]
mod files;
#[cfg(feature = "full")]
mod library;
#[cfg(feature = "full")]
mod machine;
#[cfg(feature = "full")]
mod process;
#[cfg(feature = "full")]
mod signals;
mod stdio;

#[cfg(feature = "full")]
pub(crate) use batch_scheduling::BatchScheduling;
#[cfg(feature = "full")]
pub(crate) use crash::{CrashCatcher, CrashFlag, STRAY_CRASH, blame};
#[cfg(feature = "full")]
pub(crate) use files::{
    cache_folder, config_home, create_private_folder, is_same_file, make_read_and_run_only, real_path, shell,
    symlink,
};
#[cfg(feature = "full")]
pub(crate) use library::{Linkage, is_library_name, separate_symbols};
#[cfg(feature = "full")]
pub(crate) use machine::{available_memory, cores, cpu_features, entropy, host_name, platform};
#[cfg(feature = "full")]
pub(crate) use process::{
    Ending, PipedProcess, ProcessGroup, allow_open_files, is_executable, output_is_closed,
};
#[cfg(feature = "full")]
pub(crate) use signals::{ContinueWatch, stop_requests};
pub(crate) use stdio::read_stdin;
#[cfg(feature = "full")]
pub(crate) use stdio::take_stdout;
