//! The hashes that identify games. Their input text is documented and can never change.

use std::fmt::{self, Display};
use std::str::FromStr;

use hex::FromHex;
use sha2::{Digest, Sha256};

use crate::chess::{Move, Position};
use crate::referee::GameResult;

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

    fn text(self) -> [u8; 17] {
        let mut text = [b'h'; 17];
        hex::encode_to_slice(self.0.to_be_bytes(), &mut text[1..]).expect("8 bytes make 16 digits");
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
        let digits = text.strip_prefix(['h', 'H']).ok_or(())?;
        let bytes = <[u8; 8]>::from_hex(digits).map_err(drop)?;
        Ok(Self(u64::from_be_bytes(bytes)))
    }
}

/// `f` and the first 16 hex digits of the SHA-256 of one line `MOVES_HASH RESULT` for each game.
#[derive(Clone, Default)]
pub(super) struct Fingerprint(Sha256);

impl Fingerprint {
    pub(super) fn add(&mut self, moves: MovesHash, result: GameResult) {
        self.0.update(moves.text());
        self.0.update(" ");
        self.0.update(result.as_str());
        self.0.update("\n");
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
