//! Noticing that the runner itself was not running: Ctrl-Z, a closed laptop, a paused container.

use std::sync::Mutex;
use std::time::{Duration, Instant, SystemTime};

use crate::base::lock;
use crate::base::os::ContinueWatch;

/// A gap this long between two looks cannot be put down to a busy machine.
const LONGEST_GAP: Duration = Duration::from_secs(1);

pub(super) struct Suspensions {
    continued: ContinueWatch,
    looks: Mutex<Looks>,
}

struct Looks {
    last: Instant,
    /// The monotonic clock stands still while a machine sleeps; this one does not.
    last_on_wall: SystemTime,
    awake_since: Instant,
}

impl Suspensions {
    pub(super) fn watch() -> Self {
        let now = Instant::now();
        let looks = Looks { last: now, last_on_wall: SystemTime::now(), awake_since: now };
        Self { continued: ContinueWatch::start(), looks: Mutex::new(looks) }
    }

    /// When the last suspension ended. Some thread must ask several times a second.
    pub(super) fn awake_since(&self) -> Instant {
        let mut looks = lock(&self.looks);
        let (now, on_wall) = (Instant::now(), SystemTime::now());
        let gap = (now - looks.last).max(on_wall.duration_since(looks.last_on_wall).unwrap_or_default());
        if self.continued.take() || gap > LONGEST_GAP {
            looks.awake_since = now;
        }
        (looks.last, looks.last_on_wall) = (now, on_wall);
        looks.awake_since
    }
}
