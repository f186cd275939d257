//! Job objects, which hold a process and all that it starts.

use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::process::Child;
use std::ptr::{null, null_mut};

use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectBasicProcessIdList,
    JobObjectExtendedLimitInformation, OpenJobObjectW, QueryInformationJobObject, SetInformationJobObject,
    TerminateJobObject,
};

use super::{check, own, wide};

const QUERY_ACCESS: u32 = 4;
const MOST_MEMBERS: usize = 64;

/// A job's processes die when it is closed, which the system does however we end.
pub(super) struct Job(OwnedHandle);

impl Job {
    pub(super) fn around(child: &Child) -> io::Result<Self> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        // Without the second, a crashed engine waits for somebody to close a dialog.
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        // SAFETY: the handles are open, and the name and the limits outlive the calls.
        unsafe {
            let job = own(CreateJobObjectW(null(), name_for(child.id()).as_ptr()))?;
            let (kind, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
            check(SetInformationJobObject(job.as_raw_handle(), kind, (&raw const limits).cast(), size))?;
            check(AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle()))?;
            Ok(Self(job))
        }
    }

    pub(super) fn kill(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }
}

fn name_for(child: u32) -> Vec<u16> {
    wide(&format!("chess-runner-job-{}-{child}", std::process::id()))
}

/// The ids of a child of ours and of all that it has started.
pub(super) fn members(child: u32) -> Vec<u32> {
    #[repr(C)]
    struct List {
        assigned: u32,
        listed: u32,
        ids: [usize; MOST_MEMBERS],
    }
    let mut list = List { assigned: 0, listed: 0, ids: [0; MOST_MEMBERS] };
    // SAFETY: the list has the layout that the call expects, and it writes within the size given.
    let filled = unsafe {
        own(OpenJobObjectW(QUERY_ACCESS, 0, name_for(child).as_ptr())).and_then(|job| {
            let (kind, size) = (JobObjectBasicProcessIdList, size_of::<List>() as u32);
            check(QueryInformationJobObject(
                job.as_raw_handle(),
                kind,
                (&raw mut list).cast(),
                size,
                null_mut(),
            ))
        })
    };
    filled.map_or_else(
        |_| vec![child],
        |()| list.ids.iter().take(list.listed as usize).map(|&id| id as u32).collect(),
    )
}
