//! Tells what a file is from its first bytes.

use std::io::{self, Read};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::error::Problem;

/// Reads enough of a stream to tell its format, even from a pipe that delivers one byte at a time.
pub(super) fn head(stream: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    stream.take(1024).read_to_end(&mut head)?;
    Ok(head)
}

pub(super) fn is_gzip(head: &[u8]) -> bool {
    head.starts_with(b"\x1f\x8b")
}

pub(super) fn is_zip(head: &[u8]) -> bool {
    head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06")
}

/// Refuses a known format that cannot be read, and names it. `head` is already unpacked.
pub(super) fn refuse_unsupported(head: &[u8]) -> Result<(), Problem> {
    let at = |offset: usize, magic: &[u8]| head.get(offset..offset + magic.len()) == Some(magic);
    let packed = |packer: &str, command: &str| {
        Err(Problem::new(
            format!("packed with {packer}, and only gzip and zip are read"),
            format!("unpack it first with `{command}`"),
        ))
    };
    if at(0, b"\xfd7zXZ\0") {
        packed("xz", "xz -dk")
    } else if at(0, b"\x28\xb5\x2f\xfd") || at(1, b"\x2a\x4d\x18") {
        packed("zstd", "zstd -d")
    } else if at(0, b"BZh") && (at(4, b"1AY&SY") || at(4, b"\x17rE8P\x90")) {
        packed("bzip2", "bzip2 -dk")
    } else if at(0, b"7z\xbc\xaf\x27\x1c") {
        packed("7z", "7z x")
    } else if at(0, b"Rar!\x1a\x07") {
        packed("rar", "unrar x")
    } else if at(0, b"\x04\x22\x4d\x18") {
        packed("lz4", "lz4 -d")
    } else if at(257, b"ustar") && head.contains(&0) {
        packed("tar", "tar xf")
    } else if is_gzip(head) || is_zip(head) {
        Err(Problem::new("an archive inside an archive", "unpack the outer one first"))
    } else if at(0, b"\xff\xfe\0\0") || at(0, b"\0\0\xfe\xff") {
        Err(Problem::new("saved as UTF-32", "save it as UTF-8"))
    } else if at(0, b"version https://git-lfs") {
        Err(Problem::new("this is a Git LFS pointer, not the file itself", "run `git lfs pull`"))
    } else {
        Ok(())
    }
}

/// The byte order of UTF-16 text. Without a byte-order mark, mostly-ASCII text shows it by a zero
/// in every other byte.
pub(super) fn utf16(head: &[u8]) -> Option<&'static Encoding> {
    let units = head.as_chunks::<2>().0;
    let mostly_ascii = |high: usize| {
        let is_ascii = |unit: &&[u8; 2]| unit[high] == 0 && unit[1 - high] != 0;
        units.iter().filter(is_ascii).count() * 2 > units.len()
    };
    if head.starts_with(b"\xff\xfe") {
        Some(UTF_16LE)
    } else if head.starts_with(b"\xfe\xff") {
        Some(UTF_16BE)
    } else if mostly_ascii(1) {
        Some(UTF_16LE)
    } else if mostly_ascii(0) {
        Some(UTF_16BE)
    } else {
        None
    }
}
