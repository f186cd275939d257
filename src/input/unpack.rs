//! Turns a plain, gzip or zip file into its unpacked bytes, within a size limit.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use flate2::read::MultiGzDecoder;
use sha2::{Digest, Sha256};

use super::error::{Problem, byte_size};
use super::sniff;
use super::zip_member::ZipMember;

/// Real text packs to no less than a twentieth or so. An archive that has swollen past one of these
/// sizes at more than its ratio is refused without waiting for the size limit.
const BOMBS: [(u64, u64); 2] = [(8 << 20, 400), (256 << 20, 100)];

pub(super) type Stream = Box<dyn Read + Send>;

/// What has been read of the file as stored, shared with the layers that wrap its reader.
#[derive(Clone)]
pub(super) struct Tally(Arc<Mutex<Counts>>);

struct Counts {
    bytes: u64,
    hasher: Option<Sha256>,
}

impl Tally {
    pub(super) fn new(hashed: bool) -> Self {
        Self(Arc::new(Mutex::new(Counts { bytes: 0, hasher: hashed.then(Sha256::new) })))
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn sha256(&self) -> Option<String> {
        let digest = self.counts().hasher.clone()?.finalize();
        Some(hex::encode(digest))
    }
}

pub(super) fn open(path: &Path, max_bytes: u64, tally: &Tally) -> Result<Stream, Problem> {
    let mut file = File::open(path)?;
    let head = sniff::head(&mut file)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return unpack(head, file, max_bytes, tally);
    }
    if metadata.len() > max_bytes {
        return Err(Problem::too_large(max_bytes));
    }
    if !sniff::is_zip(&head) {
        return unpack(head, file, max_bytes, tally);
    }
    // A zip archive is read out of order, so its hash needs a pass of its own.
    if tally.counts().hasher.is_some() {
        file.rewind()?;
        io::copy(&mut Stored::new(&file, max_bytes, tally), &mut io::sink())?;
    }
    let member = ZipMember::open(file, max_bytes)?;
    tally.counts().bytes = member.packed_size();
    Ok(Unpacked::boxed(member, max_bytes, tally))
}

/// Unpacks a stream that cannot seek, whose first bytes were already read into `head`.
pub(super) fn unpack(
    head: Vec<u8>,
    rest: impl Read + Send + 'static,
    max_bytes: u64,
    tally: &Tally,
) -> Result<Stream, Problem> {
    if sniff::is_zip(&head) {
        return Err(Problem::new(
            "a zip archive cannot be read from a pipe",
            "name the file itself, or pipe it through `unzip -p`",
        ));
    }
    let is_gzip = sniff::is_gzip(&head);
    let stored = Stored::new(Cursor::new(head).chain(rest), max_bytes, tally);
    Ok(if is_gzip {
        Unpacked::boxed(MultiGzDecoder::new(stored), max_bytes, tally)
    } else {
        Box::new(stored)
    })
}

/// Counts, limits and hashes the bytes of the file as stored.
struct Stored<R> {
    file: R,
    max_bytes: u64,
    tally: Tally,
}

impl<R> Stored<R> {
    fn new(file: R, max_bytes: u64, tally: &Tally) -> Self {
        Self { file, max_bytes, tally: tally.clone() }
    }
}

impl<R: Read> Read for Stored<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        let mut counts = self.tally.counts();
        counts.bytes += count as u64;
        if counts.bytes > self.max_bytes {
            return Err(Problem::too_large(self.max_bytes).into());
        }
        if let Some(hasher) = &mut counts.hasher {
            hasher.update(&buffer[..count]);
        }
        Ok(count)
    }
}

/// Limits what comes out of a decompressor, and words its errors.
struct Unpacked<R> {
    decoder: R,
    bytes: u64,
    max_bytes: u64,
    tally: Tally,
}

impl<R: Read + Send + 'static> Unpacked<R> {
    fn boxed(decoder: R, max_bytes: u64, tally: &Tally) -> Stream {
        Box::new(Self { decoder, bytes: 0, max_bytes, tally: tally.clone() })
    }
}

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        use io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};
        let count = self.decoder.read(buffer).map_err(|e| match e.kind() {
            InvalidData | InvalidInput | UnexpectedEof => Problem::damaged_archive(e).into(),
            _ => e,
        })?;
        self.bytes += count as u64;
        if self.bytes > self.max_bytes {
            return Err(Problem::too_large(self.max_bytes).into());
        }
        let packed = self.tally.counts().bytes;
        let is_bomb = |&(size, ratio): &(u64, u64)| self.bytes > size && self.bytes / ratio > packed;
        if let Some((size, ratio)) = BOMBS.into_iter().find(is_bomb) {
            let cause = format!(
                "the unpacked size is over the limit of {} for an archive that grows more than \
                 {ratio}-fold",
                byte_size(size)
            );
            return Err(Problem::new(cause, "if it is the right file, unpack it first").into());
        }
        Ok(count)
    }
}
