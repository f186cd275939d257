//! The CPU time and the peak memory of a process.

use std::process::{Command, Stdio};

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    pub megabytes: f64,
}

pub fn cost(command: &mut Command) -> Cost {
    let id = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap().id() as libc::pid_t;
    let mut status = 0;
    // SAFETY: `rusage` is plain numbers, for which zero is valid, and both pointers outlive the call.
    let (ended, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::wait4(id, &mut status, 0, &mut usage), usage)
    };
    assert_eq!((ended, status), (id, 0), "{command:?} failed");
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let bytes = usage.ru_maxrss as f64 * if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    Cost { seconds: seconds(usage.ru_utime) + seconds(usage.ru_stime), megabytes: bytes / 1e6 }
}
