//! Our own standard output.

use std::fs::File;
use std::io;
use std::os::windows::io::{AsHandle, AsRawHandle, RawHandle};

use windows_sys::Wdk::Storage::FileSystem::{
    FILE_PIPE_CLOSING_STATE, FILE_PIPE_LOCAL_INFORMATION, FilePipeLocalInformation, NtQueryInformationFile,
};
use windows_sys::Win32::System::Console::{STD_OUTPUT_HANDLE, SetStdHandle};
use windows_sys::Win32::System::IO::IO_STATUS_BLOCK;

/// Whether the reader of our standard output or standard error has gone away.
pub(crate) fn output_is_closed() -> bool {
    let is_closed = |handle: RawHandle| {
        let (mut pipe, mut status) = (FILE_PIPE_LOCAL_INFORMATION::default(), IO_STATUS_BLOCK::default());
        let size = size_of_val(&pipe) as u32;
        // SAFETY: the call writes within the two records, and only if the handle is a pipe.
        unsafe {
            NtQueryInformationFile(
                handle,
                &raw mut status,
                (&raw mut pipe).cast(),
                size,
                FilePipeLocalInformation,
            )
        };
        pipe.NamedPipeState == FILE_PIPE_CLOSING_STATE
    };
    is_closed(io::stdout().as_raw_handle()) || is_closed(io::stderr().as_raw_handle())
}

/// Returns the standard output, and sends whatever else is printed from now on to the standard error.
pub(crate) fn take_stdout() -> io::Result<File> {
    let output = io::stdout().as_handle().try_clone_to_owned()?;
    // SAFETY: neither takes a pointer. The first is for C's `printf`, which keeps a handle of its own.
    super::check(unsafe {
        libc::dup2(2, 1);
        SetStdHandle(STD_OUTPUT_HANDLE, io::stderr().as_raw_handle())
    })?;
    Ok(output.into())
}
