//! Playing a run on other machines: what a cluster's workers and shards have in common.

mod installed;
mod own_build;
mod portable;
mod scores;
mod speed;
mod transit;
mod trial;
mod trust;

pub(crate) use installed::{EngineFiles, Installed};
pub(crate) use portable::{PortableSetup, sent_files};
pub(crate) use scores::Scores;
pub(crate) use transit::{
    WireJob, check_clock_scale, check_games, make_printable, printable, printable_lines,
};
pub(crate) use trial::{base_speed, this_machine};
pub(crate) use trust::{LONE_LOSSES, Standing, Trust};
