//! Every call to the operating system beyond what the standard library makes portable.
//! A port to another system changes this module alone.

pub(crate) mod affinity;
mod batch_scheduling;
mod files;
mod machine;
mod process;
mod signals;
mod stdin;

pub(crate) use batch_scheduling::BatchScheduling;
pub(crate) use files::{
    cache_folder, config_home, create_private_folder, is_same_file, make_read_and_run_only, real_path, shell,
    symlink,
};
pub(crate) use machine::{available_memory, cores, cpu_features, entropy, host_name, platform};
pub(crate) use process::{
    Ending, PipedProcess, ProcessGroup, allow_open_files, is_executable, output_is_closed,
};
pub(crate) use signals::{ContinueWatch, stop_requests};
pub(crate) use stdin::read_stdin;
