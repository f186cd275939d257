//! Tokens and passwords, which are no business of an engine's or a build's.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::process::Command;
use std::sync::OnceLock;

use super::system::process::erase_variable;

static TAKEN: OnceLock<BTreeMap<OsString, OsString>> = OnceLock::new();

fn is_ours(name: &OsStr) -> bool {
    ["NATS_", "CHESS_RUNNER_"].iter().any(|prefix| name.as_encoded_bytes().starts_with(prefix.as_bytes()))
}

/// Moves our own variables out of the environment, where a library in this process would find them.
///
/// # Safety
///
/// No other thread may be using the environment.
pub(crate) unsafe fn take_own_variables() {
    for name in TAKEN.get_or_init(|| env::vars_os().filter(|(name, _)| is_ours(name)).collect()).keys() {
        // SAFETY: by the caller's promise.
        unsafe { erase_variable(name) };
    }
}

/// One whose name begins with `NATS_` or `CHESS_RUNNER_`.
pub(crate) fn own_variable(name: &str) -> Option<OsString> {
    TAKEN.get().map_or_else(|| env::var_os(name), |taken| taken.get(OsStr::new(name)).cloned())
}

/// For a child that is to join the cluster.
pub(crate) fn cluster_credentials() -> impl Iterator<Item = (&'static OsString, &'static OsString)> {
    TAKEN.get().into_iter().flatten().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"NATS_"))
}

/// A program that links the library keeps them in its environment. One that the caller has set is meant.
pub(super) fn hide_credentials(command: &mut Command) {
    for (name, _) in env::vars_os() {
        if is_ours(&name) && command.get_envs().all(|(set, _)| set != name) {
            command.env_remove(name);
        }
    }
}
