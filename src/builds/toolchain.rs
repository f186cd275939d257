//! Tells one machine's compilers from another's, and from its own after an upgrade.
//!
//! A cached base from an older compiler would otherwise lose to a candidate that changes nothing.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::base::os;
use crate::engines::bundle::find_program;

const COMPILERS: [&str; 8] = ["cc", "c++", "gcc", "g++", "clang", "clang++", "go", "zig"];

/// `variables` are the build's. The processor counts too, since many makefiles build for it.
pub(super) fn identity(variables: &BTreeMap<String, String>, cache: &Path) -> String {
    let chosen =
        ["CC", "CXX"].into_iter().filter_map(|name| variables.get(name)).flat_map(|words| words.split(' '));
    let describe = |name: &str| {
        let file = find_program(name.as_ref(), cache)?.metadata().ok()?;
        Some((file.len(), file.modified().ok()))
    };
    let compilers: Vec<_> = COMPILERS.into_iter().chain(chosen).map(describe).collect();
    // Under rustup its file is the same for every version.
    let rustc = Command::new("rustc").arg("--version").current_dir(cache).stdin(Stdio::null()).output();
    format!("{compilers:?} {:?} {:?}", rustc.ok().map(|output| output.stdout), os::cpu_features())
}
