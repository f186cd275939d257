//! A file, pinned by its SHA-256.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf, absolute};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::base::os;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct HashedFile {
    pub(crate) path: PathBuf,
    pub(crate) sha256: String,
    /// As it was when it last had that hash, which saves reading it at every restart.
    #[serde(skip)]
    pub(super) stamp: Option<Stamp>,
}

/// What the file system says of a file. While that stays the same, so does its content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    bytes: u64,
    modified: u64,
    change_mark: [i64; 3],
}

impl Stamp {
    pub(super) fn of(path: &Path) -> io::Result<Self> {
        let file = path.metadata()?;
        if !file.is_file() {
            return Err(io::Error::other("it is not a file"));
        }
        let modified = file.modified()?.duration_since(UNIX_EPOCH).map_or(0, |time| time.as_nanos() as u64);
        Ok(Self { bytes: file.len(), modified, change_mark: os::change_mark(path, &file)? })
    }
}

impl HashedFile {
    pub(crate) fn read(path: &Path) -> io::Result<Self> {
        let stamp = Stamp::of(path)?;
        let (mut file, mut hasher, mut block) = (File::open(path)?, Sha256::new(), vec![0; 1 << 16]);
        while let size @ 1.. = file.read(&mut block)? {
            hasher.update(&block[..size]);
        }
        let sha256 = hex::encode(hasher.finalize());
        Ok(Self { path: absolute(path)?, sha256, stamp: Some(stamp) })
    }

    /// One that should have this hash.
    pub(crate) fn known(path: &Path, sha256: &str) -> Self {
        Self { path: path.into(), sha256: sha256.into(), stamp: None }
    }

    /// Nothing has written or replaced it since it was hashed.
    pub(crate) fn is_untouched(&self) -> bool {
        self.stamp.is_some() && self.stamp == Stamp::of(&self.path).ok()
    }

    pub(super) fn verify(&mut self) -> Result<(), String> {
        if self.is_untouched() {
            return Ok(());
        }
        let shown = self.path.display();
        let now =
            Self::read(&self.path).map_err(|cause| format!("cannot read {shown}: {cause}; put it back"))?;
        if now.sha256 != self.sha256 {
            return Err(format!(
                "{shown} has changed since the run began; put the old file back, or start a new run \
                 (with writes=FILE if the engine writes it)"
            ));
        }
        self.stamp = now.stamp;
        Ok(())
    }
}
