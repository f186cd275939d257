//! Shared libraries as files.

use std::path::Path;

pub(crate) use super::system::library::{linkage, separate_symbols};

pub(crate) fn is_library_name(path: &Path) -> bool {
    path.extension().is_some_and(|extension| {
        ["so", "dylib", "dll"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    })
}

/// Functions of the C library whose hidden state all copies of an engine share.
const STATEFUL: [&str; 6] = ["rand", "random", "drand48", "lrand48", "mrand48", "strtok"];

/// What a library takes from outside itself.
#[derive(Clone, Default)]
pub(crate) struct Linkage {
    /// The library may leave a destructor with a thread, which would run after the code is unloaded. Rust's do.
    pub(crate) outlives_unloading: bool,
    /// The library finds libraries of its own, which are loaded once for the whole process, by name.
    pub(crate) has_own_libraries: bool,
    pub(crate) stateful_function: Option<&'static str>,
}

impl Linkage {
    /// Whether two builds in one process would share more than the C library's stateless functions.
    pub(crate) fn shares_state(&self) -> bool {
        self.has_own_libraries || self.stateful_function.is_some()
    }

    pub(super) fn of_imports(imports: &[&str], has_own_libraries: bool) -> Self {
        Self {
            outlives_unloading: ["pthread_key_create", "_tlv_atexit"]
                .iter()
                .any(|name| imports.contains(name)),
            has_own_libraries,
            stateful_function: STATEFUL.into_iter().find(|name| imports.contains(name)),
        }
    }
}
