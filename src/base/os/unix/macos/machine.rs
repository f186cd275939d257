//! Memory and cores, from `sysctl`.

use std::ffi::CStr;

/// With zeros after the value.
fn sysctl_bytes<const SIZE: usize>(name: &CStr) -> Option<[u8; SIZE]> {
    let (mut bytes, mut size) = ([0; SIZE], SIZE);
    // SAFETY: the call writes at most `size` bytes, and sets nothing.
    let failed = unsafe {
        libc::sysctlbyname(name.as_ptr(), bytes.as_mut_ptr().cast(), &raw mut size, std::ptr::null_mut(), 0)
    };
    (failed == 0).then_some(bytes)
}

/// A number of 4 or 8 bytes.
pub(super) fn sysctl(name: &CStr) -> Option<u64> {
    sysctl_bytes(name).map(u64::from_le_bytes)
}

pub(crate) fn processor_name() -> Option<String> {
    let name = sysctl_bytes::<256>(c"machdep.cpu.brand_string")?;
    Some(CStr::from_bytes_until_nul(&name).ok()?.to_string_lossy().into_owned())
}

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, std::num::NonZero::get)
}

/// The kernel's level is the percentage that it could hand out without swapping.
pub(crate) fn available_memory() -> Option<u64> {
    Some(sysctl(c"hw.memsize")? / 100 * sysctl(c"kern.memorystatus_level")?)
}
