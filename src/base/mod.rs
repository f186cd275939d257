//! What every other folder uses: errors, notices, durations, randomness and the operating system.

mod cluster_notice;
mod error;
mod input_error;
pub(crate) mod markup;
mod notice;
mod notice_queue;
pub(crate) mod os;
mod random;
mod seconds;
pub(crate) mod setting;
mod wording;

pub(crate) use cluster_notice::ClusterNotice;
pub(crate) use error::Cause;
pub use error::{Error, ErrorKind};
pub(crate) use input_error::{Cure, InputError};
pub(crate) use notice::{Forfeit, IgnoredLimit, Notice};
pub(crate) use notice_queue::NoticeQueue;
pub(crate) use random::{Rng, mix};
pub(crate) use seconds::{Seconds, roughly};
pub(crate) use setting::{FrontEnd, Setting};
pub(crate) use wording::{count, grouped, plural, printable};
