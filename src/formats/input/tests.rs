use std::io::{self, Cursor, Read, Write};

use flate2::{Compression, write::GzEncoder};
use proptest::prelude::*;
use tempfile::NamedTempFile;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use super::lines::BLOCK_BYTES;
use super::*;

fn file(bytes: &[u8]) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    file
}

fn read(bytes: &[u8]) -> Result<String, String> {
    read_to_string(file(bytes).path(), 1 << 20).map_err(|error| error.to_string())
}

#[track_caller]
fn assert_refused(bytes: &[u8], part: &str) {
    let message = read(bytes).unwrap_err();
    assert!(message.contains(part), "{message}");
}

fn count_lines(reader: impl Read + Send + 'static) -> Result<u64, String> {
    let mut lines = Lines::from_reader("pipe", reader).map_err(|e| e.to_string())?;
    while lines.next_line().map_err(|e| e.to_string())?.is_some() {}
    Ok(lines.number())
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn bzip2(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 1).unwrap()
}

fn tar(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for &(name, bytes) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        builder.append_data(&mut header, name, bytes).unwrap();
    }
    builder.into_inner().unwrap()
}

fn zip_with(method: CompressionMethod, members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(method);
    for (name, bytes) in members {
        writer.start_file(*name, options).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    zip_with(CompressionMethod::DEFLATE, members)
}

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

proptest! {
    #![proptest_config(crate::base::fixed_cases(200))]

    #[test]
    fn text_reads_back_however_it_was_saved(
        lines in prop::collection::vec("[a-z ]{4,30}[é€]?", 1..20),
        line_end in prop::sample::select(vec!["\n", "\r\n", "\r"]),
        last_line_ends: bool,
        encoding in 0..5,
        packer in 0..7,
    ) {
        let text = lines.join(line_end) + if last_line_ends { line_end } else { "" };
        let marked = format!("\u{feff}{text}");
        let bytes = match encoding {
            0 => text.into_bytes(),
            1 => marked.into_bytes(),
            2 => utf16(&marked, u16::to_le_bytes),
            3 => utf16(&marked, u16::to_be_bytes),
            _ => text.chars().map(|c| if c == '€' { 0x80 } else { c as u8 }).collect(),
        };
        let bytes = match packer {
            0 => bytes,
            1 => gzip(&bytes),
            2 => bzip2(&bytes),
            3 => zstd(&bytes),
            4 => gzip(&tar(&[("a", &bytes)])),
            5 => tar(&[("a", &bzip2(&bytes))]),
            _ => zip(&[("a", &bytes)]),
        };
        prop_assert_eq!(read(&bytes), Ok(lines.join("\n") + "\n"));
    }
}

#[test]
fn line_ends_and_characters_may_straddle_blocks() {
    for length in BLOCK_BYTES - 5..BLOCK_BYTES + 2 {
        let start = "x".repeat(length);
        let text = read(format!("{start}€\r\n\r\nend").as_bytes());
        assert_eq!(text, Ok(format!("{start}€\n\nend\n")));
    }
}

#[test]
fn joined_files_read_as_one() {
    let joined = b"\xef\xbb\xbfR\xc3\xa9ti\n\xef\xbb\xbftwo\nR\xe9ti\r\n\x1a";
    assert_eq!(read(joined).unwrap(), "Réti\ntwo\nRéti\n");
    for pack in [gzip, bzip2, zstd] {
        assert_eq!(read(&[pack(b"one\n"), pack(b"two\n")].concat()).unwrap(), "one\ntwo\n");
    }
    let skippable_frame = b"\x50\x2a\x4d\x18\x04\0\0\0size";
    assert_eq!(read(&[&skippable_frame[..], &zstd(b"one")].concat()).unwrap(), "one\n");
}

#[test]
fn a_tar_of_games_reads_as_one_file() {
    let (long_name, packed) = ("x".repeat(200) + ".pgn", bzip2(b"one"));
    let games =
        tar(&[("._1.pgn", b"\0"), ("1.pgn.bz2", &packed), ("README", b"about"), (&long_name, b"two")]);
    assert_eq!(read(&games).unwrap(), "one\ntwo\n");
    // The archive ends with the first of two blocks of zeros.
    for length in (300..games.len() - 512).step_by(7) {
        assert_refused(&games[..length], "cut short or damaged");
    }
    let mut renamed = games.clone();
    renamed[1024] ^= 1;
    assert_refused(&renamed, "wrong checksum");
    assert_refused(&tar(&[("games.csv", b"1"), ("games.pgn", b"2")]), "not all PGN (games.csv, games.pgn)");
    assert_refused(&tar(&[("README", b"1")]), "holds no file");
}

#[test]
fn a_pipe_may_deliver_one_byte_at_a_time() {
    struct OneByteReader(Cursor<Vec<u8>>);
    impl Read for OneByteReader {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            (&mut self.0).take(1).read(buffer)
        }
    }
    let bytes = gzip(&utf16("\u{feff}one\r\ntwo\r\n", u16::to_le_bytes));
    assert_eq!(count_lines(OneByteReader(Cursor::new(bytes))), Ok(2));
    let zipped = Cursor::new(zip(&[("a", b"one")]));
    assert!(count_lines(zipped).unwrap_err().contains("unzip -p"));
}

#[test]
fn a_zip_must_hold_one_real_file() {
    let with_extras = zip(&[
        ("books/", b""),
        ("__MACOSX/books/._a.epd", b"\0"),
        ("books/.DS_Store", b"\0"),
        ("README.txt", b"about"),
        ("books/a.epd", b"one"),
    ]);
    assert_eq!(read(&with_extras).unwrap(), "one\n");
    assert_refused(&zip(&[("a", b"1"), ("b", b"2")]), "2 files (a, b); unzip");
    assert_refused(&zip(&[]), "holds no file");
}

#[test]
fn a_damaged_archive_is_never_a_shorter_file() {
    let text: String = (0..60).map(|n| format!("line {n}\n")).collect();
    let bytes = text.as_bytes();
    for (whole, magic) in [(gzip(bytes), 4), (zip(&[("a", bytes)]), 4), (zstd(bytes), 4), (bzip2(bytes), 10)]
    {
        for length in magic..whole.len() {
            assert_refused(&whole[..length], "cut short or damaged");
        }
    }
    let mut stored = zip_with(CompressionMethod::STORE, &[("a", text.as_bytes())]);
    assert_eq!(read(&stored), Ok(text));
    stored[200] ^= 1;
    assert_refused(&stored, "wrong checksum");
}

#[test]
fn other_formats_are_named() {
    assert_refused(b"\xfd7zXZ\0\0", "xz -dk");
    assert_refused(b"7z\xbc\xaf\x27\x1c", "7z x");
    assert_refused(&gzip(&gzip(b"text")), "inside an archive");
    assert_refused(&utf16("one\n", u16::to_le_bytes), "UTF-16 with no byte-order mark");
    assert_refused(&utf16("one\n", u16::to_be_bytes), "save it as UTF-8");
    assert_refused(b"\xff\xfe\0\0a\0\0\0b\0\0\0", "UTF-32");
    assert_refused(b"one\r\ntwo\nthree\0", "line 3: binary data");
}

#[test]
fn text_that_resembles_a_magic_number_is_read() {
    for text in ["BZh1 against base\n".to_owned(), " ".repeat(257) + "ustar\n"] {
        assert_eq!(read(text.as_bytes()), Ok(text));
    }
}

#[test]
fn the_size_limit_counts_unpacked_bytes() {
    let mut text = vec![b'\n'; 1 << 20];
    assert_eq!(read(&gzip(&text)).unwrap().len(), 1 << 20);
    text.push(b'\n');
    for bytes in [gzip(&text), zstd(&text), tar(&[("a", &bzip2(&text))]), zip(&[("a", &text)]), text] {
        assert_refused(&bytes, "unpacked size is over the limit of 1 MiB");
    }
}

#[test]
fn a_bomb_is_refused_without_a_size_limit() {
    let fen = "rnbqkbnr/pp1ppppp/8/2p5/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 2\n";
    for (line, limit) in [("\n", "limit of 8 MiB"), (fen, "limit of 256 MiB")] {
        let megabyte = gzip(line.repeat((1 << 20) / line.len()).as_bytes());
        let message = count_lines(Cursor::new(megabyte.repeat(300))).unwrap_err();
        assert!(message.contains(limit), "{message}");
    }
}

#[test]
fn endless_input_is_refused() {
    let message = count_lines(b"one\n".chain(io::repeat(b'x'))).unwrap_err();
    assert!(message.starts_with("pipe, line 2: the line length is over the limit of 4 MiB; "));
    assert!(count_lines(io::repeat(0)).unwrap_err().contains("binary data"));
    let line = |length| io::repeat(b'x').take(length as u64).chain(&b"\n"[..]);
    assert_eq!(count_lines(line(MAX_LINE_BYTES)), Ok(1));
    assert!(count_lines(line(MAX_LINE_BYTES + 1)).is_err());
}

#[test]
fn the_hash_is_of_the_file_as_stored() {
    use sha2::{Digest, Sha256};
    let text = b"abc\r\n".repeat(30_000);
    for bytes in [gzip(&text), zstd(&text), tar(&[("a", &bzip2(&text))]), zip(&[("a", &text)]), text] {
        let mut lines = Lines::open_hashed(file(&bytes).path(), u64::MAX).unwrap();
        while lines.next_line().unwrap().is_some() {}
        let digest = Sha256::digest(&bytes);
        let expected = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!(lines.sha256(), Some(expected));
    }
}

#[test]
fn a_missing_file_is_named() {
    let error = read_to_string(Path::new("missing.toml"), 1).unwrap_err();
    assert_eq!(error.to_string(), "missing.toml: no such file; check the path");
}
