//! The first bytes of a table, which name its pieces. The checksum does not cover the file's name.

const MAGIC: [u8; 4] = [0x71, 0xe8, 0x23, 0x5d];
/// Enough for seven pieces.
pub(super) const BYTES: u64 = 14;
/// A piece's code is its place in this text, counted from 1.
const LETTERS: &str = "PNBRQK";
pub(super) const SECOND_SIDE: u8 = 8;

pub(super) fn has_magic(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC)
}

/// Whether these bytes begin the table of this name, such as `KRvKP`.
pub(super) fn matches_name(bytes: &[u8], name: &str) -> bool {
    let Some((first, second)) = name.split_once('v') else { return false };
    let count = first.len() + second.len();
    // After the magic come the count, then a byte of ordering, and another if both sides have pawns.
    let start = MAGIC.len() + 2 + usize::from(first.contains('P') && second.contains('P'));
    let Some(codes) = bytes.get(start..start + count) else { return false };
    let found = sorted(codes.iter().map(|codes| codes & 0xf));
    let expected = |white, black| sorted(codes_of(white, 0).chain(codes_of(black, SECOND_SIDE)));
    usize::from(bytes[MAGIC.len()] >> 4) == count
        && (found == expected(first, second) || found == expected(second, first))
}

fn codes_of(side: &str, offset: u8) -> impl Iterator<Item = u8> {
    side.chars().filter_map(move |letter| Some(LETTERS.find(letter)? as u8 + 1 + offset))
}

fn sorted(codes: impl Iterator<Item = u8>) -> Vec<u8> {
    let mut codes: Vec<u8> = codes.collect();
    codes.sort_unstable();
    codes
}
