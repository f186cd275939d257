//! The machine's hardware threads, and which of them a thread or a process runs on.

pub(crate) use super::system::affinity::{
    BatchScheduling, CoreClaim, confine_process, cpus, current_core, have_other_cores, idle_times, run_on,
};

/// A hardware thread that this process may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cpu {
    pub(crate) id: usize,
    /// The id of its physical core's first thread.
    pub(crate) core: usize,
    /// The processor's NUMA node.
    pub(crate) node: usize,
    /// The kind of core. A faster kind has a higher number.
    pub(crate) kind: usize,
}
