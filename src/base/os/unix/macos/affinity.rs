//! macOS lets no program choose its cores, so nothing is ever pinned.

use super::machine::sysctl;
use crate::base::os::affinity::Cpu;

/// Only the performance cores, since no game can be kept to the others.
pub(crate) fn cpus() -> Vec<Cpu> {
    let cores = sysctl(c"hw.perflevel0.physicalcpu").or_else(|| sysctl(c"hw.physicalcpu")).unwrap_or(0);
    (0..cores as usize).map(|id| Cpu { id, core: id, node: 0, kind: 0 }).collect()
}

pub(crate) enum CoreClaim {}

impl CoreClaim {
    pub(crate) fn take(_: usize) -> Option<Self> {
        None
    }
}

pub(crate) enum BatchScheduling {}

impl BatchScheduling {
    pub(crate) fn begin() -> Option<Self> {
        None
    }
}

pub(crate) fn have_other_cores(_: &[u32]) -> bool {
    false
}

pub(crate) fn current_core() -> usize {
    0
}

pub(crate) fn idle_times() -> Vec<(usize, u64)> {
    Vec::new()
}

pub(crate) fn run_on(_: &[usize], _: &[u32]) {}

pub(crate) fn confine_process(_: &[usize]) -> Result<(), String> {
    Err("macOS lets no program choose its cores; leave the list out".into())
}
