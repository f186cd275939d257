//! The hashes that identify games. Their input text is documented and can never change.

use std::fmt::{self, Display};
use std::str::FromStr;

use sha2::{Digest, Sha256};

use crate::chess::{Move, Position};
use crate::referee::GameResult;

const HEX_DIGITS: [u8; 16] = *b"0123456789abcdef";

/// `h` and the first 16 hex digits of the SHA-256 of `FEN MOVE MOVE ...`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MovesHash(pub(super) u64);

impl MovesHash {
    pub(crate) fn of(start: &Position, moves: impl Iterator<Item = Move>) -> Self {
        let mut text = Vec::with_capacity(96 + 6 * moves.size_hint().0);
        start.write_fen(&mut text);
        for played in moves {
            text.push(b' ');
            // A move's text depends on the variant alone, so the start position serves for all.
            start.write_uci(played, &mut text);
        }
        Self(leading_bits(Sha256::new_with_prefix(text)))
    }

    pub(super) fn text(self) -> [u8; 17] {
        let mut text = [b'h'; 17];
        for (place, digit) in text[1..].iter_mut().enumerate() {
            *digit = HEX_DIGITS[(self.0 >> (60 - 4 * place)) as usize & 15];
        }
        text
    }
}

impl Display for MovesHash {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&String::from_utf8_lossy(&self.text()))
    }
}

impl FromStr for MovesHash {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let digits = text.strip_prefix(['h', 'H']).filter(|digits| digits.len() == 16).ok_or(())?;
        // Digits and letters come at random, so a table is quicker than a branch on each.
        const VALUES: [u8; 256] = {
            let (mut values, mut value) = ([u8::MAX; 256], 0);
            while value < 16 {
                values[HEX_DIGITS[value] as usize] = value as u8;
                values[HEX_DIGITS[value].to_ascii_uppercase() as usize] = value as u8;
                value += 1;
            }
            values
        };
        let values = digits.bytes().map(|digit| VALUES[usize::from(digit)]);
        let (bits, all) =
            values.fold((0, 0), |(bits, all), value| (bits << 4 | u64::from(value), all | value));
        if all < 16 { Ok(Self(bits)) } else { Err(()) }
    }
}

/// `f` and the first 16 hex digits of the SHA-256 of one line `MOVES_HASH RESULT` for each game.
#[derive(Clone, Default)]
pub(super) struct Fingerprint(Sha256);

impl Fingerprint {
    pub(super) fn add(&mut self, moves: MovesHash, result: GameResult) {
        let (mut line, result) = ([b' '; 26], result.as_str().as_bytes());
        let end = 18 + result.len();
        line[..17].copy_from_slice(&moves.text());
        line[18..end].copy_from_slice(result);
        line[end] = b'\n';
        self.0.update(&line[..=end]);
    }
}

impl Display for Fingerprint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "f{:016x}", leading_bits(self.0.clone()))
    }
}

fn leading_bits(hasher: Sha256) -> u64 {
    hasher.finalize().iter().take(8).fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected values are those of `sha256sum` on the documented text.
    #[test]
    fn hashes_the_documented_text() {
        let start = Position::startpos();
        let hash = MovesHash::of(&start, [start.parse_uci("e2e4").unwrap()].into_iter());
        assert_eq!(hash.to_string(), "h5f85e6b6fb1f202a");
        assert_eq!(hash.to_string().parse(), Ok(hash));
        assert_eq!("H5F85E6B6FB1F202A".parse(), Ok(hash));
        assert_eq!("h5f85e6b6fb1f202g".parse::<MovesHash>(), Err(()));

        let mut fingerprint = Fingerprint::default();
        fingerprint.add(hash, GameResult::Draw);
        assert_eq!(fingerprint.to_string(), "fcefa72b692e62b9a");
    }
}
