//! The time and the peak memory of a process.

use std::process::{Command, Stdio};
use std::time::Instant;

#[derive(Clone, Copy)]
pub struct Cost {
    /// Of CPU time.
    pub seconds: f64,
    pub wall_seconds: f64,
    pub megabytes: f64,
}

pub fn cost(command: &mut Command) -> Cost {
    let began = Instant::now();
    let id = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap().id()
        as libc::pid_t;
    let mut status = 0;
    // SAFETY: `rusage` is plain numbers, for which zero is valid, and both pointers outlive the call.
    let (ended, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::wait4(id, &mut status, 0, &mut usage), usage)
    };
    let wall_seconds = began.elapsed().as_secs_f64();
    assert_eq!((ended, status), (id, 0), "{command:?} failed");
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let bytes = usage.ru_maxrss as f64 * if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    Cost { seconds: seconds(usage.ru_utime) + seconds(usage.ru_stime), wall_seconds, megabytes: bytes / 1e6 }
}
