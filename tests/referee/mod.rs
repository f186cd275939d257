//! How one game ends.

mod endings;
mod syzygy;
