//! Reading users' files: opening books and tablebases.

mod openings;
mod syzygy;
