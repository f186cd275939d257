//! Lets a test run while no other test of this process has a scratch folder, and so no runner.
//!
//! A `RwLock` would deadlock a test that makes its second folder while a writer waits.

use std::sync::{Condvar, Mutex, MutexGuard};

struct Holders {
    count: usize,
    is_exclusive: bool,
}

static HOLDERS: Mutex<Holders> = Mutex::new(Holders { count: 0, is_exclusive: false });
static RELEASED: Condvar = Condvar::new();

pub struct Permit(());

impl Permit {
    pub fn shared() -> Self {
        wait_while(|holders| holders.is_exclusive).count += 1;
        Self(())
    }

    pub fn exclusive() -> Self {
        *wait_while(|holders| holders.count > 0) = Holders { count: 1, is_exclusive: true };
        Self(())
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let mut holders = HOLDERS.lock().unwrap();
        *holders = Holders { count: holders.count - 1, is_exclusive: false };
        RELEASED.notify_all();
    }
}

fn wait_while(is_barred: fn(&mut Holders) -> bool) -> MutexGuard<'static, Holders> {
    RELEASED.wait_while(HOLDERS.lock().unwrap(), is_barred).unwrap()
}
