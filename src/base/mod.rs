//! What every other folder uses: errors, notices, durations, randomness and the operating system.

#[cfg(feature = "full")]
mod cluster_notice;
#[cfg(feature = "full")]
mod error;
#[cfg(feature = "full")]
mod input_error;
#[cfg(feature = "full")]
mod log_end;
#[cfg(feature = "full")]
pub(crate) mod markup;
mod mutex;
#[cfg(feature = "full")]
mod notice;
#[cfg(feature = "full")]
mod notice_queue;
// All that an engine needs of the system is its standard input.
#[cfg_attr(all(unix, not(feature = "full")), path = "os/unix/stdin.rs")]
#[cfg_attr(all(windows, not(feature = "full")), path = "os/windows/stdin.rs")]
pub(crate) mod os;
#[cfg(feature = "full")]
mod random;
#[cfg(feature = "full")]
mod seconds;
#[cfg(feature = "full")]
pub(crate) mod setting;
mod wording;

#[cfg(feature = "full")]
pub use error::{Error, ErrorKind};
pub(crate) use mutex::lock;
pub(crate) use wording::{count, grouped, plural, printable};
#[cfg(feature = "full")]
pub(crate) use {
    cluster_notice::ClusterNotice,
    error::Cause,
    input_error::{Cure, InputError},
    log_end::{end_of, first_error, without_escapes},
    notice::{Forfeit, IgnoredLimit, Notice},
    notice_queue::NoticeQueue,
    random::{Rng, mix},
    seconds::{Seconds, nearest_millisecond, roughly},
    setting::{FrontEnd, Setting},
};

/// For a property test: the same cases every time, and no file of failures.
#[cfg(all(test, feature = "full"))]
pub(crate) fn fixed_cases(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
