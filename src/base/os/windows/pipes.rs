//! Pipes to and from a child. They are named and overlapped, since a read of an anonymous one cannot time out.

use std::fs::{File, OpenOptions};
use std::io;
use std::ops::Range;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::process::{ChildStderr, Command, Stdio};
use std::ptr::{NonNull, null, null_mut};
use std::time::Duration;

use windows_sys::Win32::Foundation::{
    ERROR_BROKEN_PIPE, ERROR_IO_INCOMPLETE, ERROR_IO_PENDING, ERROR_OPERATION_ABORTED,
};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_FIRST_PIPE_INSTANCE, FILE_FLAG_OVERLAPPED, PIPE_ACCESS_DUPLEX, ReadFile, WriteFile,
};
use windows_sys::Win32::System::IO::{CancelIoEx, GetOverlappedResult, OVERLAPPED};
use windows_sys::Win32::System::Pipes::{CreateNamedPipeW, PIPE_REJECT_REMOTE_CLIENTS};
use windows_sys::Win32::System::Threading::{CreateEventW, INFINITE, WaitForSingleObject};

use super::process::ProcessGroup;
use super::{check, own, wide};
use crate::base::os::entropy;

const BUFFER_BYTES: usize = 64 << 10;

/// The system uses this while a transfer is pending, so it is reached only through a raw pointer.
struct Transfer {
    overlapped: OVERLAPPED,
    bytes: [u8; BUFFER_BYTES],
}

/// Our end of a pipe, with at most one transfer pending.
struct Pipe {
    handle: OwnedHandle,
    event: OwnedHandle,
    transfer: NonNull<Transfer>,
    is_pending: bool,
}

// SAFETY: the pipe owns its transfer, and handles belong to the process and not to a thread.
unsafe impl Send for Pipe {}

fn is(cause: &io::Error, code: u32) -> bool {
    cause.raw_os_error() == Some(code as i32)
}

impl Pipe {
    /// Also returns the child's end, which blocks as programs expect.
    fn create() -> io::Result<(Self, File)> {
        let name = format!(r"\\.\pipe\chess-runner-{}-{:x}", std::process::id(), entropy());
        let (mode, size) =
            (PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE, BUFFER_BYTES as u32);
        // SAFETY: the name outlives the call, and both handles are new.
        let (handle, event) = unsafe {
            let pipe = CreateNamedPipeW(
                wide(&name).as_ptr(),
                mode,
                PIPE_REJECT_REMOTE_CLIENTS,
                1,
                size,
                size,
                0,
                null(),
            );
            (own(pipe)?, own(CreateEventW(null(), 1, 0, null()))?)
        };
        let childs_end = OpenOptions::new().read(true).write(true).open(&name)?;
        let overlapped = OVERLAPPED { hEvent: event.as_raw_handle(), ..OVERLAPPED::default() };
        let transfer = NonNull::from(Box::leak(Box::new(Transfer { overlapped, bytes: [0; BUFFER_BYTES] })));
        Ok((Self { handle, event, transfer, is_pending: false }, childs_end))
    }

    fn overlapped(&self) -> *mut OVERLAPPED {
        // SAFETY: the transfer lives as long as the pipe, and no reference is made.
        unsafe { &raw mut (*self.transfer.as_ptr()).overlapped }
    }

    fn bytes(&mut self) -> &mut [u8] {
        assert!(!self.is_pending);
        // SAFETY: the system has finished with the buffer.
        unsafe { &mut (*self.transfer.as_ptr()).bytes }
    }

    /// Begins to write that much of the buffer, or else to read into it.
    fn begin(&mut self, write: Option<usize>) -> io::Result<()> {
        let (bytes, handle) = (self.bytes().as_mut_ptr(), self.handle.as_raw_handle());
        // SAFETY: nothing else is pending, and the transfer is neither touched nor freed until this has ended.
        let begun = check(unsafe {
            match write {
                Some(size) => WriteFile(handle, bytes, size as u32, null_mut(), self.overlapped()),
                None => ReadFile(handle, bytes, BUFFER_BYTES as u32, null_mut(), self.overlapped()),
            }
        });
        begun.or_else(|cause| if is(&cause, ERROR_IO_PENDING) { Ok(()) } else { Err(cause) })?;
        self.is_pending = true;
        Ok(())
    }

    /// The bytes that the pending transfer moved, if it ends in time.
    fn finish(&mut self, timeout: Duration) -> io::Result<Option<usize>> {
        let (mut size, millis) = (0, timeout.as_micros().div_ceil(1000).min(u128::from(INFINITE - 1)) as u32);
        // SAFETY: both handles are open, and this is the record with which the transfer began.
        let ended = check(unsafe {
            if millis > 0 {
                WaitForSingleObject(self.event.as_raw_handle(), millis);
            }
            GetOverlappedResult(self.handle.as_raw_handle(), self.overlapped(), &raw mut size, 0)
        });
        self.is_pending = ended.as_ref().is_err_and(|cause| is(cause, ERROR_IO_INCOMPLETE));
        match ended {
            Ok(()) => Ok(Some(size as usize)),
            // A transfer is aborted when the thread that began it ends.
            Err(cause) if self.is_pending || is(&cause, ERROR_OPERATION_ABORTED) => Ok(None),
            Err(cause) => Err(cause),
        }
    }
}

impl Drop for Pipe {
    fn drop(&mut self) {
        // SAFETY: the transfer came from a box, and is freed only once the system has let go of it.
        unsafe {
            if self.is_pending {
                CancelIoEx(self.handle.as_raw_handle(), self.overlapped());
                GetOverlappedResult(self.handle.as_raw_handle(), self.overlapped(), &mut 0, 1);
            }
            drop(Box::from_raw(self.transfer.as_ptr()));
        }
    }
}

/// A child that is spoken to over pipes, without ever blocking past a timeout.
pub(crate) struct PipedProcess {
    input: Option<Pipe>,
    output: Pipe,
    /// Of the output's buffer.
    unread: Range<usize>,
    pub(crate) group: ProcessGroup,
}

impl PipedProcess {
    /// Also returns the child's standard error, which the caller must drain.
    pub(crate) fn spawn(command: &mut Command) -> io::Result<(Self, ChildStderr)> {
        let ((input, stdin), (output, stdout)) = (Pipe::create()?, Pipe::create()?);
        let group = ProcessGroup::spawn(command.stdin(stdin).stdout(stdout).stderr(Stdio::piped()));
        // A pipe does not end while the command holds the child's side of it.
        command.stdin(Stdio::null()).stdout(Stdio::null());
        let mut group = group?;
        let errors = group.child.stderr.take().ok_or_else(|| io::Error::other("the child has no pipes"))?;
        Ok((Self { input: Some(input), output, unread: 0..0, group }, errors))
    }

    /// Takes nothing while the last write is still waiting for room.
    pub(crate) fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let input = self.input.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        if bytes.is_empty() || (input.is_pending && input.finish(Duration::ZERO)?.is_none()) {
            return Ok(0);
        }
        let size = bytes.len().min(BUFFER_BYTES);
        input.bytes()[..size].copy_from_slice(&bytes[..size]);
        input.begin(Some(size)).map(|()| size)
    }

    pub(crate) fn close_input(&mut self) {
        self.input = None;
    }

    /// `None` if nothing came in time, and `Some(0)` once the output is closed. Output ends the wait at once,
    /// but a timeout only at the system timer's next tick.
    pub(crate) fn read(&mut self, buffer: &mut [u8], timeout: Duration) -> io::Result<Option<usize>> {
        if self.unread.is_empty() {
            let begun = if self.output.is_pending { Ok(()) } else { self.output.begin(None) };
            match begun.and_then(|()| self.output.finish(timeout)) {
                Ok(Some(size @ 1..)) => self.unread = 0..size,
                Ok(_) => return Ok(None),
                Err(cause) if is(&cause, ERROR_BROKEN_PIPE) => return Ok(Some(0)),
                Err(cause) => return Err(cause),
            }
        }
        let size = self.unread.len().min(buffer.len());
        buffer[..size].copy_from_slice(&self.output.bytes()[self.unread.start..][..size]);
        self.unread.start += size;
        Ok(Some(size))
    }
}
