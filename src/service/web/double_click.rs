//! Making one run of two clicks.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::base::lock;

/// After the first click's run has been queued.
const WINDOW: Duration = Duration::from_secs(5);

/// Locked while its run is being queued.
type Click = Arc<Mutex<Option<(Instant, u64)>>>;

static CLICKS: Mutex<BTreeMap<String, Click>> = Mutex::new(BTreeMap::new());

/// Returns the id that `queue` gives, or that it has just given for the same `request`.
pub(super) fn once<E>(request: String, queue: impl FnOnce() -> Result<u64, E>) -> Result<u64, E> {
    let recent =
        |made: &Option<(Instant, u64)>| made.filter(|(time, _)| time.elapsed() < WINDOW).map(|(_, id)| id);
    let click = {
        let mut clicks = lock(&CLICKS);
        clicks.retain(|_, click| Arc::strong_count(click) > 1 || recent(&lock(click)).is_some());
        Arc::clone(clicks.entry(request).or_default())
    };
    let mut made = lock(&click);
    recent(&made).map_or_else(|| queue().inspect(|&id| *made = Some((Instant::now(), id))), Ok)
}
