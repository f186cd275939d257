//! Memory and cores, from `sysctl`.

use std::ffi::CStr;

/// A number of 4 or 8 bytes.
pub(super) fn sysctl(name: &CStr) -> Option<u64> {
    let (mut bytes, mut size) = ([0; 8], 8);
    // SAFETY: the call writes at most `size` bytes, and sets nothing.
    let failed = unsafe {
        libc::sysctlbyname(name.as_ptr(), bytes.as_mut_ptr().cast(), &raw mut size, std::ptr::null_mut(), 0)
    };
    (failed == 0).then(|| u64::from_le_bytes(bytes))
}

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, std::num::NonZero::get)
}

/// The kernel's level is the percentage that it could hand out without swapping.
pub(crate) fn available_memory() -> Option<u64> {
    Some(sysctl(c"hw.memsize")? / 100 * sysctl(c"kern.memorystatus_level")?)
}
