//! Turns a plain or packed file into its unpacked bytes, within a size limit.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

use bzip2::read::MultiBzDecoder;
use flate2::read::MultiGzDecoder;
use infer::archive;
use sha2::{Digest, Sha256};

use super::error::{byte_size, damaged_archive, is_problem, problem, too_large};
use super::sniff;
use super::tar_members::TarMembers;
use super::zip_member::ZipMember;
use crate::base::lock;

/// Pairs of an unpacked size and a compression ratio. An archive that exceeds both is refused early, as
/// a decompression bomb: real text compresses about 20-fold at most.
const EXPANSION_LIMITS: [(u64, u64); 2] = [(8 << 20, 400), (256 << 20, 100)];

pub(super) type Stream = Box<dyn Read + Send>;

/// The size and hash of the bytes read so far, before unpacking. Clones share them.
#[derive(Clone)]
pub(super) struct ReadCounter(Arc<Mutex<Counts>>);

struct Counts {
    bytes: u64,
    hasher: Option<Sha256>,
}

impl ReadCounter {
    pub(super) fn new(hashed: bool) -> Self {
        Self(Arc::new(Mutex::new(Counts { bytes: 0, hasher: hashed.then(Sha256::new) })))
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        lock(&self.0)
    }

    pub(super) fn sha256(&self) -> Option<String> {
        let digest = self.counts().hasher.clone()?.finalize();
        Some(hex::encode(digest))
    }
}

pub(super) fn open(path: &Path, max_bytes: u64, counter: &ReadCounter) -> io::Result<Stream> {
    // Windows calls a folder a matter of permissions.
    let mut file = File::open(path)
        .map_err(|cause| if path.is_dir() { io::ErrorKind::IsADirectory.into() } else { cause })?;
    let head = sniff::head(&mut file)?;
    let metadata = file.metadata()?;
    if metadata.is_file() && metadata.len() > max_bytes {
        return Err(too_large(max_bytes));
    }
    if !metadata.is_file() || !archive::is_zip(&head) {
        return unpack(Cursor::new(head).chain(file), max_bytes, counter);
    }
    // A zip archive is read out of order, so its hash needs a pass of its own.
    if counter.counts().hasher.is_some() {
        file.rewind()?;
        io::copy(&mut StoredReader { file: &file, counter: counter.clone() }, &mut io::sink())?;
    }
    let decoder = ZipMember::open(file, max_bytes)?;
    counter.counts().bytes = decoder.packed_size;
    Ok(Box::new(UnpackedReader { decoder, bytes: 0, max_bytes, counter: counter.clone() }))
}

/// Unpacks a stream that cannot seek.
pub(super) fn unpack(
    mut file: impl Read + Send + 'static,
    max_bytes: u64,
    counter: &ReadCounter,
) -> io::Result<Stream> {
    let head = sniff::head(&mut file)?;
    if archive::is_zip(&head) {
        return Err(problem(
            "a zip archive cannot be read from a pipe",
            "name the file itself, or pipe it through `unzip -p`",
        ));
    }
    // A packed stream could go on for ever and unpack to nothing.
    let file = Cursor::new(head).chain(file).take(max_bytes.saturating_add(1));
    let limited = |decoder: Stream| UnpackedReader { decoder, bytes: 0, max_bytes, counter: counter.clone() };
    let mut stream = limited(decompressed(StoredReader { file, counter: counter.clone() })?);
    let head = sniff::head(&mut stream)?;
    let (is_tar, stream) = (sniff::is_tar(&head), Box::new(Cursor::new(head).chain(stream)));
    Ok(if is_tar { Box::new(limited(Box::new(TarMembers::new(stream)))) } else { stream })
}

/// Undoes gzip, bzip2 or zstd, and passes all else through.
pub(super) fn decompressed(mut stream: impl Read + Send + 'static) -> io::Result<Stream> {
    let head = sniff::head(&mut stream)?;
    let whole: Stream = Box::new(Cursor::new(head.clone()).chain(stream));
    Ok(match &head {
        head if archive::is_gz(head) => Box::new(MultiGzDecoder::new(whole)),
        head if sniff::is_bzip2(head) => Box::new(MultiBzDecoder::new(whole)),
        head if archive::is_zst(head) => Box::new(zstd::Decoder::new(whole)?),
        _ => whole,
    })
}

/// Counts and hashes the bytes of the file as stored.
struct StoredReader<R> {
    file: R,
    counter: ReadCounter,
}

impl<R: Read> Read for StoredReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        let mut counts = self.counter.counts();
        counts.bytes += count as u64;
        if let Some(hasher) = &mut counts.hasher {
            hasher.update(&buffer[..count]);
        }
        Ok(count)
    }
}

/// Limits the unpacked bytes, and reports a decompressor's errors as a damaged archive.
struct UnpackedReader<R> {
    decoder: R,
    bytes: u64,
    max_bytes: u64,
    counter: ReadCounter,
}

impl<R: Read> Read for UnpackedReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let is_worded = |error: &io::Error| error.raw_os_error().is_some() || is_problem(error);
        let read = self.decoder.read(buffer);
        let count = read.map_err(|error| if is_worded(&error) { error } else { damaged_archive(error) })?;
        self.bytes += count as u64;
        if self.bytes > self.max_bytes {
            return Err(too_large(self.max_bytes));
        }
        let packed = self.counter.counts().bytes;
        let is_exceeded = |&(size, ratio): &(u64, u64)| self.bytes > size && self.bytes / ratio > packed;
        if let Some((size, ratio)) = EXPANSION_LIMITS.into_iter().find(is_exceeded) {
            let cause = format!(
                "the unpacked size is over the limit of {} for an archive that grows more than \
                 {ratio}-fold",
                byte_size(size)
            );
            return Err(problem(cause, "if it is the right file, unpack it first"));
        }
        Ok(count)
    }
}
