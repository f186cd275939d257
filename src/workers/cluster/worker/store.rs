//! The worker's private cache of engine files, each under its SHA-256.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use async_nats::jetstream::Context;
use tempfile::{NamedTempFile, TempDir};

use crate::base::os;
use crate::engines::uci::{HashedFile, Program};
use crate::workers::cluster::names::RunId;
use crate::workers::cluster::portable::is_below;
use crate::workers::cluster::wire::CHUNK_BYTES;

const UNUSED_FOR: Duration = Duration::from_secs(30 * 24 * 3600);
const LARGEST_FILE: u64 = 16 << 30;
const RETRY_DELAY: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub(super) struct Store {
    folder: PathBuf,
}

impl Store {
    /// Also clears out what has long been unused.
    pub(super) fn open(folder: &Path) -> io::Result<Self> {
        os::create_private_folder(folder)?;
        let is_ours = |name: &str| is_hash(name) || name.starts_with(".runner-");
        for entry in
            fs::read_dir(folder)?.flatten().filter(|entry| entry.file_name().to_str().is_some_and(is_ours))
        {
            let age = entry
                .metadata()
                .and_then(|file| file.accessed().or(file.modified()))
                .ok()
                .and_then(|time| time.elapsed().ok());
            if age.is_some_and(|age| age > UNUSED_FOR) {
                let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
            }
        }
        Ok(Self { folder: std::path::absolute(folder)? })
    }

    /// Has the file with this hash in the cache. `ask` is called for as long as the server lacks it.
    pub(super) async fn obtain(
        &self,
        source: (&Context, RunId),
        sha256: &str,
        size: u64,
        ask: impl Fn(bool),
    ) -> Result<(), String> {
        if !is_hash(sha256) || size > LARGEST_FILE {
            return Err("the run names a file that is malformed or over 16 GiB".into());
        }
        let path = self.folder.join(sha256);
        let unwritable = |cause: io::Error| format!("cannot write to {}: {cause}", self.folder.display());
        if has_hash(path.clone(), sha256).await {
            let _ = File::open(&path)
                .and_then(|file| file.set_times(fs::FileTimes::new().set_accessed(SystemTime::now())));
            return Ok(());
        }
        let mut draft = NamedTempFile::with_prefix_in(".runner-", &self.folder).map_err(unwritable)?;
        for number in 0..size.div_ceil(CHUNK_BYTES) {
            let chunk = loop {
                let chunk = fetch_chunk(source, sha256, number).await;
                ask(chunk.is_none());
                match chunk {
                    Some(chunk) => break chunk,
                    None => tokio::time::sleep(RETRY_DELAY).await,
                }
            };
            draft.write_all(&chunk).map_err(unwritable)?;
        }
        if !has_hash(draft.path().to_owned(), sha256).await {
            return Err(format!("the file that arrived does not have the SHA-256 {sha256}"));
        }
        os::make_read_and_run_only(draft.path()).map_err(unwritable)?;
        draft.persist(&path).map(drop).map_err(|failed| unwritable(failed.error))
    }

    /// Lays an engine's files out in a new folder, and points `program` at them.
    pub(super) fn install(&self, program: &mut Program) -> Result<TempDir, String> {
        let unwritable =
            |cause: io::Error| format!("cannot lay the engine out in {}: {cause}", self.folder.display());
        let home = TempDir::with_prefix_in(".runner-", &self.folder).map_err(unwritable)?;
        for file in program.all_files_mut() {
            if !is_below(&file.path) || !is_hash(&file.sha256) {
                return Err("the run names a file outside the engine's folder".into());
            }
            file.path = home.path().join(&file.path);
            fs::create_dir_all(file.path.parent().unwrap_or(home.path())).map_err(unwritable)?;
            let cached = self.folder.join(&file.sha256);
            fs::hard_link(&cached, &file.path)
                .or_else(|_| fs::copy(&cached, &file.path).map(drop))
                .map_err(unwritable)?;
        }
        (program.dir, program.stderr) = (home.path().to_owned(), None);
        Ok(home)
    }
}

fn is_hash(text: &str) -> bool {
    text.len() == 64 && text.bytes().all(|digit| digit.is_ascii_hexdigit())
}

async fn has_hash(path: PathBuf, sha256: &str) -> bool {
    let read = tokio::task::spawn_blocking(move || HashedFile::read(&path)).await;
    matches!(read, Ok(Ok(file)) if file.sha256 == sha256)
}

async fn fetch_chunk((jetstream, run): (&Context, RunId), sha256: &str, number: u64) -> Option<Vec<u8>> {
    let stream = jetstream.get_stream_no_info(run.file_stream()).await.ok()?;
    Some(stream.get_last_raw_message_by_subject(&run.chunk(sha256, number)).await.ok()?.payload.into())
}
