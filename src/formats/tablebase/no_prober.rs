//! Stands in where pyrrhic-rs does not compile, which is wherever C's `char` is unsigned.

use super::Wdl;
use crate::chess::Position;

pub(super) enum Prober {}

impl Prober {
    pub(super) fn load(_: &str) -> Result<Self, String> {
        Err(format!(
            "a build for {} cannot read them; run without tables, or on x86-64",
            std::env::consts::ARCH
        ))
    }

    pub(super) fn probe(&self, _: &Position) -> Option<Wdl> {
        match *self {}
    }
}
