//! Streams the one file that a zip archive holds.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use flate2::CrcReader;
use flate2::bufread::DeflateDecoder;
use zip::{CompressionMethod, ZipArchive};

use super::error::{damaged_archive, excerpt, problem, too_large};
use super::members::{is_folder_or_metadata, is_readme_or_licence};

/// The unpacked bytes of a member, checked at their end against the archive's directory.
///
/// The `zip` crate's own reader borrows its archive, so it cannot be handed on as a stream.
pub(super) struct ZipMember {
    data: CrcReader<Box<dyn Read + Send>>,
    crc: u32,
    pub(super) packed_size: u64,
}

impl ZipMember {
    pub(super) fn open(file: File, max_bytes: u64) -> io::Result<Self> {
        let mut archive = ZipArchive::new(BufReader::new(file)).map_err(damaged_archive)?;
        let index = only_member(&archive)?;
        let member = archive.by_index_raw(index).map_err(damaged_archive)?;
        let method = member.compression();
        if member.encrypted() {
            return Err(problem("the zip archive needs a password", "unzip it first"));
        }
        if ![CompressionMethod::STORE, CompressionMethod::DEFLATE].contains(&method) {
            return Err(problem(
                "the zip archive uses a compression method other than deflate",
                "unzip it first",
            ));
        }
        if member.size() > max_bytes {
            return Err(too_large(max_bytes));
        }
        let (crc, packed_size) = (member.crc32(), member.compressed_size());
        let start = member.data_start().ok_or_else(|| damaged_archive("a member has no data"))?;
        drop(member);

        let mut file = archive.into_inner();
        file.seek(SeekFrom::Start(start))?;
        let packed = file.take(packed_size);
        let data: Box<dyn Read + Send> = if method == CompressionMethod::STORE {
            Box::new(packed)
        } else {
            Box::new(DeflateDecoder::new(packed))
        };
        Ok(Self { data: CrcReader::new(data), crc, packed_size })
    }
}

impl Read for ZipMember {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.data.read(buffer)?;
        if count == 0 && !buffer.is_empty() && self.data.crc().sum() != self.crc {
            return Err(damaged_archive("wrong checksum"));
        }
        Ok(count)
    }
}

fn only_member(archive: &ZipArchive<BufReader<File>>) -> io::Result<usize> {
    let mut files: Vec<_> = archive
        .file_names_raw()
        .map(|name| String::from_utf8_lossy(name).replace('\\', "/"))
        .enumerate()
        .filter(|(_, name)| !is_folder_or_metadata(name))
        .collect();
    if files.iter().any(|(_, name)| !is_readme_or_licence(name)) {
        files.retain(|(_, name)| !is_readme_or_licence(name));
    }
    match files.as_slice() {
        [] => Err(problem("the zip archive holds no file", "check that it is the right archive")),
        [(index, _)] => Ok(*index),
        [(_, first), (_, second), rest @ ..] => Err(problem(
            format!(
                "the zip archive holds {} files ({}, {}{})",
                files.len(),
                excerpt(first),
                excerpt(second),
                if rest.is_empty() { "" } else { ", ..." }
            ),
            "unzip it and name one of them",
        )),
    }
}
