//! Loading a shared library, always from a private copy.
//!
//! A copy is a library of its own to the loader, so two builds never meet, whatever their names. It also
//! lets the author overwrite the file while it plays.

use std::ffi::CStr;
use std::ops::Deref;
use std::path::Path;
use std::sync::{Arc, Mutex};

use sha2::{Digest, Sha256};
use tempfile::TempDir;

use super::abi;
use crate::base::{lock, os};
use crate::engines::bundle::{HashedFile, Store};

const ENTRY: &str = "chess_runner_engine";
const LARGEST_FILE_GIB: u64 = 2;

/// By hash. They are never unloaded, since Rust's thread-local values can outlive their library.
static SHARED: Mutex<Vec<(String, Arc<Library>)>> = Mutex::new(Vec::new());
/// Private copies that cannot be unloaded and that no instance has, by hash and settings.
static IDLE: Mutex<Vec<(String, Arc<Library>)>> = Mutex::new(Vec::new());

/// An instance's hold on a library.
pub(super) struct Lease {
    library: Arc<Library>,
    /// Under which the copy may serve another instance. `None` once its globals cannot be trusted.
    pub(super) key: Option<String>,
}

impl Lease {
    /// The copy is the instance's own if the library has globals. One that must be used again only
    /// goes to an instance with the same `settings`, since the globals still hold them.
    pub(super) fn open(file: &HashedFile, settings: &str) -> Result<Self, String> {
        let key = format!("{} {settings}", file.sha256);
        let shared = lock(&SHARED).iter().find(|(hash, _)| *hash == file.sha256).cloned();
        let known = shared.or_else(|| lock(&IDLE).extract_if(.., |(idle, _)| *idle == key).next());
        if let Some((_, library)) = known {
            return Ok(Self { library, key: Some(key) });
        }
        let library =
            Library::load(file).map_err(|cause| format!("cannot load {}: {cause}", file.path.display()))?;
        let library = Arc::new(library);
        if !library.has_globals() {
            lock(&SHARED).push((file.sha256.clone(), Arc::clone(&library)));
        }
        Ok(Self { library, key: Some(key) })
    }
}

impl Deref for Lease {
    type Target = Library;

    fn deref(&self) -> &Library {
        &self.library
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if self.keeps_globals() {
            lock(&IDLE).push((self.key.take().unwrap_or_default(), Arc::clone(&self.library)));
        }
    }
}

pub(super) struct Library {
    pub(super) engine: abi::Engine,
    pub(super) linkage: os::Linkage,
    _loaded: libloading::Library,
    /// Last, since Windows removes no library that is loaded.
    _home: Option<TempDir>,
}

// SAFETY: the table holds only functions and a constant name, and the header lets instances play at once.
unsafe impl Send for Library {}
// SAFETY: as above.
unsafe impl Sync for Library {}

impl Library {
    fn has_globals(&self) -> bool {
        self.engine.flags & abi::HAS_GLOBALS != 0
    }

    /// Whether a new instance may find the globals as an earlier one left them.
    pub(super) fn keeps_globals(&self) -> bool {
        self.has_globals() && self.linkage.outlives_unloading
    }

    fn load(file: &HashedFile) -> Result<Self, String> {
        let mut bytes = read(file)?;
        os::separate_symbols(&mut bytes).map_err(|cause| format!("{cause}; build it again"))?;
        let linkage = os::linkage(&bytes).unwrap_or_default();
        // The cache, since temporary folders often forbid running code.
        let home =
            Store::of_copies().and_then(|cache| cache.new_library_home()).or_else(|_| os::private_folder());
        let copied = home.and_then(|home| {
            let copy = home.path().join(file.path.file_name().unwrap_or_default());
            std::fs::write(&copy, bytes).map(|()| (home, copy))
        });
        let (home, copy) = copied.map_err(|cause| format!("no copy of it can be written: {cause}"))?;
        // SAFETY: the user has asked for this library's code to run in the process.
        let loaded = unsafe { libloading::Library::new(&copy) }
            .map_err(|cause| not_a_library(&cause, &copy, &linkage))?;
        // SAFETY: the header gives the function this type.
        let entry =
            unsafe { loaded.get::<unsafe extern "C" fn() -> *const abi::Engine>(ENTRY) }.map_err(|_| {
                format!("it has no function {ENTRY}; export it with export_player! or chess_runner.h")
            })?;
        // SAFETY: it takes nothing. Every version's table begins with the version, which is read first.
        let engine = unsafe {
            match entry().cast::<u32>().as_ref() {
                Some(&abi::VERSION) => entry().read(),
                Some(other) => {
                    return Err(format!(
                        "it has version {other} of the interface, and this runner version {}; build both from one release",
                        abi::VERSION
                    ));
                }
                None => return Err(format!("its {ENTRY} returned NULL; return the table")),
            }
        };
        let _home = std::fs::remove_file(&copy).is_err().then_some(home);
        engine
            .play
            .map(|_| Self { engine, linkage, _loaded: loaded, _home })
            .ok_or_else(|| "its table has no function play; add it".into())
    }

    pub(super) fn name(&self) -> Option<String> {
        // SAFETY: the header makes the name a string that lasts as long as the library.
        (!self.engine.name.is_null())
            .then(|| unsafe { CStr::from_ptr(self.engine.name) }.to_string_lossy().into_owned())
    }
}

/// From the run's copy, if the file has been rebuilt.
fn read(file: &HashedFile) -> Result<Vec<u8>, String> {
    if file.path.metadata().is_ok_and(|file| file.len() > LARGEST_FILE_GIB << 30) {
        return Err(format!(
            "it is over {LARGEST_FILE_GIB} GiB; keep large data in a file that an option names"
        ));
    }
    let unchanged = |path: &Path| {
        std::fs::read(path).ok().filter(|bytes| hex::encode(Sha256::digest(bytes)) == file.sha256)
    };
    let from_copy = || unchanged(&Store::copy_of(file)?);
    unchanged(&file.path)
        .or_else(from_copy)
        .ok_or_else(|| "it has changed since the run began; put the old file back".into())
}

fn not_a_library(error: &libloading::Error, copy: &Path, linkage: &os::Linkage) -> String {
    let cause = std::error::Error::source(error).map_or_else(|| error.to_string(), ToString::to_string);
    let cause = cause.replace(&format!("{}: ", copy.display()), "");
    let cure = if linkage.has_own_libraries {
        "it is loaded from a copy, so link its own libraries into it statically"
    } else {
        "for a program, use cmd="
    };
    format!("it is not a shared library that loads here ({cause}); {cure}")
}
