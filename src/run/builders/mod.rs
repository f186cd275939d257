//! Running matches from Rust. The command line starts its runs through these too.

mod engine;
mod gate;
mod match_builder;
mod new_run;
mod resume;
mod self_play;
mod shared_settings;
mod tournament;
mod tune;
mod watcher;
mod worker;

pub use engine::Engine;
pub use gate::Gate;
pub use match_builder::Match;
pub(crate) use new_run::NewRun;
pub use resume::Resume;
pub use self_play::SelfPlay;
pub use tournament::Tournament;
pub use tune::Tune;
pub use watcher::Progress;
pub use worker::Worker;
