//! Each kind of run, from start to end.

mod gate;
mod matches;
mod resume;
mod selfplay;
mod tournament;
