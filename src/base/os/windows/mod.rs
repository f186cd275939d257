//! Windows 10 and later.

pub(super) mod affinity;
pub(super) mod crash;
pub(super) mod files;
mod job;
pub(super) mod machine;
pub(super) mod output;
pub(super) mod pipes;
pub(super) mod process;
pub(super) mod shell;
pub(super) mod signals;
pub(super) mod stdin;
pub(super) mod supervisor;

use std::io;
use std::os::windows::io::{FromRawHandle, OwnedHandle};

use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::core::BOOL;

pub(super) use super::imports as library;

pub(crate) fn host_name() -> String {
    std::env::var("COMPUTERNAME").unwrap_or_else(|_| "windows".into())
}

fn check(succeeded: BOOL) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// # Safety
///
/// `handle` must be what the last call to the system returned, and nothing else may close it.
unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    check((!handle.is_null() && handle != INVALID_HANDLE_VALUE).into())?;
    // SAFETY: it is open, and the caller hands it over.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

/// With the zero that ends it.
fn wide(text: &str) -> Vec<u16> {
    text.encode_utf16().chain([0]).collect()
}
