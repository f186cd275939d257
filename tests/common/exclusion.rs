//! Lets a test run while no other has a scratch folder, and so no runner.
//!
//! It is a file lock because cargo-nextest gives each test a process. A waiting `flock` bars no new shared
//! one, so a test can make its second folder while another test waits to be alone.

use std::fs::File;

/// Each opening of the file locks apart from the others, even within a process.
fn lock_file() -> File {
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/exclusion.lock");
    File::options().read(true).append(true).create(true).open(path).unwrap()
}

pub struct Permit {
    _lock: File,
}

impl Permit {
    pub fn shared() -> Self {
        Self::taken_by(File::lock_shared)
    }

    pub fn exclusive() -> Self {
        Self::taken_by(File::lock)
    }

    fn taken_by(lock: fn(&File) -> std::io::Result<()>) -> Self {
        let file = lock_file();
        lock(&file).unwrap();
        Self { _lock: file }
    }
}

#[test]
fn a_permit_holds_against_any_process() {
    let shared = [Permit::shared(), Permit::shared()];
    assert!(matches!(lock_file().try_lock(), Err(std::fs::TryLockError::WouldBlock)));
    drop(shared);
    let _alone = Permit::exclusive();
    assert!(matches!(lock_file().try_lock_shared(), Err(std::fs::TryLockError::WouldBlock)));
}
