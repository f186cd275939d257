//! The commands that hold no run.

pub(crate) mod analysis;
pub(crate) mod book_generation;
pub(crate) mod check;
