//! The builds for other systems, driven from this one and compared with it.

mod arm;
mod release;
mod windows;

use std::path::{Path, PathBuf};

use crate::common::RUNNER;

/// Where cargo has built for another target.
fn built_for(target_and_profile: &str) -> PathBuf {
    Path::new(RUNNER).ancestors().nth(2).unwrap().join("cross").join(target_and_profile)
}

/// Endgames that a capture soon takes into the four-piece tables.
const ENDGAMES: &str = "8/8/4k3/3p4/4P3/2R1K3/8/8 w - - 0 1\n4k3/8/8/3rq3/3R4/8/8/3K4 w - - 0 1\n\
                        8/5k2/8/2pp4/3P4/8/8/4K3 w - - 0 1\n4k3/8/2n5/3B4/8/8/5P2/4K3 w - - 0 1\n";
