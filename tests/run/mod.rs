//! Each kind of run, from start to end.

mod bisect;
mod builders;
mod gate;
mod gate_first_look;
mod gate_identical;
mod gate_linked_players;
mod genfens;
mod matches;
mod rebuilt_engines;
mod record;
mod repeat;
mod resume;
mod selfplay;
mod shards;
mod signatures;
mod speed;
mod store;
mod test_length;
mod tournament;
mod tuning;
