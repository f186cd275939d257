//! Serde forms for the chess types in a record, which have none of their own so that none is public.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serializer};

use crate::chess::{Color, Move};

fn decode<E: Error>(bits: u16) -> Result<Move, E> {
    Move::from_bits(bits).ok_or_else(|| E::custom("not a move"))
}

pub(super) mod one_move {
    use super::*;

    pub(crate) fn serialize<S: Serializer>(played: &Move, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_u16(played.to_bits())
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(source: D) -> Result<Move, D::Error> {
        decode(u16::deserialize(source)?)
    }
}

pub(super) mod line {
    use super::*;

    pub(crate) fn serialize<S: Serializer>(line: &[Move], out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(line.iter().map(|played| played.to_bits()))
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<Move>, D::Error> {
        Vec::deserialize(source)?.into_iter().map(decode).collect()
    }
}

pub(super) mod side {
    use super::*;

    pub(crate) fn serialize<S: Serializer>(side: &Color, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_bool(*side == Color::Black)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(source: D) -> Result<Color, D::Error> {
        Ok(Color::ALL[usize::from(bool::deserialize(source)?)])
    }
}
