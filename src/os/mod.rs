//! Every call to the operating system beyond what the standard library makes portable.
//! A port to another system changes this module alone.

mod machine;
mod signals;

pub(crate) use machine::{available_memory, cores, entropy};
pub(crate) use signals::{ContinueWatch, stop_requests};
