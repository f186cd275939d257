//! A child process that dies with all its own children when we do.

use std::ffi::OsStr;
use std::io;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};

use windows_sys::Win32::Foundation::{
    HANDLE, NTSTATUS, STATUS_ACCESS_VIOLATION, STATUS_BREAKPOINT, STATUS_DLL_NOT_FOUND,
    STATUS_HEAP_CORRUPTION, STATUS_ILLEGAL_INSTRUCTION, STATUS_INTEGER_DIVIDE_BY_ZERO,
    STATUS_STACK_BUFFER_OVERRUN, STATUS_STACK_OVERFLOW, WAIT_OBJECT_0,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, CREATE_SUSPENDED, GetExitCodeProcess, WaitForSingleObject,
};

use super::job::Job;
use crate::base::os::Ending;
use crate::base::os::credentials::hide_credentials;

#[link(name = "ntdll", kind = "raw-dylib")]
unsafe extern "system" {
    // The standard library keeps no handle of the child's thread, which `ResumeThread` would need.
    fn NtResumeProcess(process: HANDLE) -> NTSTATUS;
}

pub(crate) const ILLEGAL_INSTRUCTION: i32 = STATUS_ILLEGAL_INSTRUCTION;
/// The errors for no more files or memory, and for no room on the disk, in a quota or in the paging file.
pub(crate) const SHORTAGES: [i32; 7] = [4, 8, 14, 39, 112, 1295, 1455];

pub(crate) fn signal_name(exception: i32) -> String {
    let name = match exception {
        STATUS_ACCESS_VIOLATION => "an access violation",
        STATUS_ILLEGAL_INSTRUCTION => "an illegal instruction",
        STATUS_STACK_OVERFLOW => "a stack overflow",
        STATUS_INTEGER_DIVIDE_BY_ZERO => "a division by zero",
        STATUS_STACK_BUFFER_OVERRUN => "an abort",
        STATUS_HEAP_CORRUPTION => "damage to its heap",
        STATUS_BREAKPOINT => "a breakpoint",
        STATUS_DLL_NOT_FOUND => "the lack of a DLL, which belongs beside it or on PATH",
        _ => "an exception",
    };
    format!("{name} ({exception:#010X})")
}

/// A child in a job of its own. Dropping it kills the job.
pub(crate) struct ProcessGroup {
    pub(super) child: Child,
    job: Job,
}

impl ProcessGroup {
    pub(crate) fn spawn(command: &mut Command) -> io::Result<Self> {
        hide_credentials(command);
        // Off our console, so that Ctrl-C or a closed window does not look like its crash. Suspended, so that
        // it starts nothing outside the job.
        let mut child =
            command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW | CREATE_SUSPENDED).spawn()?;
        let job = Job::around(&child).inspect_err(|_| drop(child.kill()))?;
        // SAFETY: the handle is open for as long as `child` lives.
        match unsafe { NtResumeProcess(child.as_raw_handle()) } {
            0.. => Ok(Self { child, job }),
            status => Err(io::Error::other(format!("it stays suspended ({status:#010X})"))),
        }
    }

    pub(crate) fn id(&self) -> u32 {
        self.child.id()
    }

    /// How the child ended, if it has.
    pub(crate) fn ending(&self) -> Option<Ending> {
        let (process, mut code) = (self.child.as_raw_handle(), 0);
        // SAFETY: the handle is open, and `code` outlives the call.
        let has_ended = unsafe {
            WaitForSingleObject(process, 0) == WAIT_OBJECT_0
                && GetExitCodeProcess(process, &raw mut code) != 0
        };
        // An exception's code has a severity in its top bits. `exit(-1)` and its like lie above them all.
        let is_exception = (0x8000_0000..0xf000_0000).contains(&code);
        has_ended.then_some(if is_exception { Ending::Signal } else { Ending::Code }(code as i32))
    }

    pub(crate) fn kill(&mut self) {
        self.job.kill();
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.kill();
        let _ = self.child.wait();
    }
}

/// Windows allows a process millions of handles.
pub(crate) fn allow_open_files(_: u64) -> Result<(), u64> {
    Ok(())
}

/// # Safety
///
/// No other thread may be using the environment.
pub(crate) unsafe fn erase_variable(name: &OsStr) {
    let Ok(empty) = std::ffi::CString::new([name.as_encoded_bytes(), b"="].concat()) else { return };
    // SAFETY: the string outlives the call. The C library has a copy of its own, from which this removes it.
    unsafe {
        libc::putenv(empty.as_ptr());
        std::env::remove_var(name);
    }
}
