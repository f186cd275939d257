//! Brings a run's engine files into the worker's cache, and lays them out.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use async_nats::jetstream::Context;
use tempfile::TempDir;
use tokio::task::spawn_blocking;

use crate::engines::uci::{FileCache, Program};
use crate::workers::cluster::names::RunId;
use crate::workers::cluster::portable::is_below;
use crate::workers::cluster::wire::CHUNK_BYTES;

const LARGEST_FILE: u64 = 16 << 30;
const RETRY_DELAY: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub(super) struct Store(FileCache);

impl Store {
    pub(super) fn open(folder: &Path) -> io::Result<Self> {
        FileCache::open(folder).map(Self)
    }

    /// Has the file with this hash in the cache. `ask` is called for as long as the server lacks it.
    pub(super) async fn obtain(
        &self,
        source: (&Context, RunId),
        sha256: &str,
        size: u64,
        ask: impl Fn(bool),
    ) -> Result<(), String> {
        if !FileCache::is_hash(sha256) || size > LARGEST_FILE {
            return Err("the run names a file that is malformed or over 16 GiB".into());
        }
        let unwritable = |cause: io::Error| format!("cannot write to {}: {cause}", self.0.folder().display());
        let (cache, hash) = (self.0.clone(), sha256.to_owned());
        if let Ok(Some(_)) = spawn_blocking(move || cache.find(&hash)).await {
            return Ok(());
        }
        let mut draft = self.0.draft().map_err(unwritable)?;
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
        let (cache, hash) = (self.0.clone(), sha256.to_owned());
        let added =
            spawn_blocking(move || cache.add(draft, &hash)).await.map_err(|cause| cause.to_string())?;
        added
            .map_err(unwritable)?
            .then_some(())
            .ok_or_else(|| format!("the file that arrived does not have the SHA-256 {sha256}"))
    }

    /// Lays an engine's files out in a new folder, and points `program` at them.
    pub(super) fn install(&self, program: &mut Program) -> Result<TempDir, String> {
        let unwritable =
            |cause: io::Error| format!("cannot lay the engine out in {}: {cause}", self.0.folder().display());
        let home = self.0.new_home().map_err(unwritable)?;
        for file in program.all_files_mut() {
            if !is_below(&file.path) {
                return Err("the run names a file outside the engine's folder".into());
            }
            file.path = home.path().join(&file.path);
            self.0.place(&file.sha256, &file.path).map_err(unwritable)?;
        }
        (program.dir, program.stderr) = (home.path().to_owned(), None);
        Ok(home)
    }
}

async fn fetch_chunk((jetstream, run): (&Context, RunId), sha256: &str, number: u64) -> Option<Vec<u8>> {
    let stream = jetstream.get_stream_no_info(run.file_stream()).await.ok()?;
    Some(stream.get_last_raw_message_by_subject(&run.chunk(sha256, number)).await.ok()?.payload.into())
}
