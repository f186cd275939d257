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

/// Text can match the magic numbers of bzip2 and tar, which are letters, so each has a second test.
pub(super) fn is_bzip2(head: &[u8]) -> bool {
    archive::is_bz2(head) && matches!(head.get(4..10), Some(b"1AY&SY" | b"\x17rE8P\x90"))
}

pub(super) fn is_tar(head: &[u8]) -> bool {
    archive::is_tar(head) && head.contains(&0)
}

/// Refuses a known format that cannot be read, and names it. `head` is already unpacked.
pub(super) fn refuse_unsupported(head: &[u8]) -> io::Result<()> {
    let packers = [
        (archive::is_xz(head), "xz", "xz -dk"),
        (archive::is_7z(head), "7z", "7z x"),
        (archive::is_rar(head), "rar", "unrar x"),
        (archive::is_lz4(head), "lz4", "lz4 -d"),
    ];
    if let Some((_, packer, command)) = packers.into_iter().find(|&(matches, ..)| matches) {
        let cause = format!("packed with {packer}, and only gzip, bzip2, zstd, zip and tar are read");
        Err(problem(cause, format!("unpack it first with `{command}`")))
    } else if [archive::is_gz, archive::is_zip, archive::is_zst, is_bzip2, is_tar]
        .iter()
        .any(|is_packed| is_packed(head))
    {
        Err(problem("an archive inside an archive", "unpack the outer one first"))
    } else if head.starts_with(b"version https://git-lfs") {
        Err(problem("this is a Git LFS pointer, not the file itself", "run `git lfs pull`"))
    } else {
        Ok(())
    }
}
