//! How one game ends.

mod syzygy;
