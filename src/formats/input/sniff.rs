//! Tells what a file is from its first bytes.

use std::io::{self, Read};

use infer::archive;

use super::error::problem;

/// Reads enough of a stream to tell its format, even from a pipe that delivers one byte at a time.
pub(super) fn head(stream: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    stream.take(1024).read_to_end(&mut head)?;
    Ok(head)
}

/// Refuses a known format that cannot be read, and names it. `head` is already unpacked.
pub(super) fn refuse_unsupported(head: &[u8]) -> io::Result<()> {
    // Text can match the magic numbers of bzip2 and tar, which are letters, so each has a second test.
    let has_bzip2_block = matches!(head.get(4..10), Some(b"1AY&SY" | b"\x17rE8P\x90"));
    let packed = |packer: &str, command: &str| {
        Err(problem(
            format!("packed with {packer}, and only gzip and zip are read"),
            format!("unpack it first with `{command}`"),
        ))
    };
    if archive::is_xz(head) {
        packed("xz", "xz -dk")
    } else if archive::is_zst(head) {
        packed("zstd", "zstd -d")
    } else if archive::is_bz2(head) && has_bzip2_block {
        packed("bzip2", "bzip2 -dk")
    } else if archive::is_7z(head) {
        packed("7z", "7z x")
    } else if archive::is_rar(head) {
        packed("rar", "unrar x")
    } else if archive::is_lz4(head) {
        packed("lz4", "lz4 -d")
    } else if archive::is_tar(head) && head.contains(&0) {
        packed("tar", "tar xf")
    } else if archive::is_gz(head) || archive::is_zip(head) {
        Err(problem("an archive inside an archive", "unpack the outer one first"))
    } else if head.starts_with(b"version https://git-lfs") {
        Err(problem("this is a Git LFS pointer, not the file itself", "run `git lfs pull`"))
    } else {
        Ok(())
    }
}
