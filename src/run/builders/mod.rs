//! Running matches from Rust. Each builder fills in a request, as a command line does.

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
use new_run::NewRun;
pub use resume::Resume;
pub use self_play::SelfPlay;
pub use tournament::Tournament;
pub use tune::Tune;
pub use watcher::Progress;
pub use worker::Worker;
