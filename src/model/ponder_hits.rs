//! How often an engine pondered on the move that came.

use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

use super::diagnosis::percent;
use crate::base::count;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct PonderHits {
    pub(crate) hits: u64,
    misses: u64,
}

impl PonderHits {
    pub(crate) fn add_move(&mut self, is_hit: bool) {
        *if is_hit { &mut self.hits } else { &mut self.misses } += 1;
    }

    pub(crate) fn add_all(&mut self, other: Self) {
        *self = Self { hits: self.hits + other.hits, misses: self.misses + other.misses };
    }

    pub(crate) fn moves(self) -> u64 {
        self.hits + self.misses
    }
}

impl Display for PonderHits {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{} hits in {}", percent(self.hits, self.moves()), count(self.moves(), "move"))
    }
}
