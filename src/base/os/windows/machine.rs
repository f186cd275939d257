//! Cores and memory.

use windows_sys::Win32::System::SystemInformation::{GlobalMemoryStatusEx, MEMORYSTATUSEX};

/// The standard library counts only one processor group, of at most 64.
pub(crate) fn cores() -> usize {
    super::affinity::cpus().len().max(1)
}

/// The bytes of memory that could be taken now; `None` if unknown.
pub(crate) fn available_memory() -> Option<u64> {
    let mut status = MEMORYSTATUSEX { dwLength: size_of::<MEMORYSTATUSEX>() as u32, ..Default::default() };
    // SAFETY: the record states its own size, and outlives the call.
    super::check(unsafe { GlobalMemoryStatusEx(&raw mut status) }).ok()?;
    // The second is what may still be committed, which Windows never exceeds.
    Some(status.ullAvailPhys.min(status.ullAvailPageFile))
}

pub(crate) fn processor_name() -> Option<String> {
    std::env::var("PROCESSOR_IDENTIFIER").ok()
}
