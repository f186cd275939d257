//! The regression gate: a sequential test, and the checks for what an Elo test misses.

mod first_look;
mod judge;
#[cfg(test)]
mod tests;

use sha2::{Digest, Sha256};

pub(crate) use first_look::{ClockReason, FirstLook, Method, RarePositions, Repeatability};
pub(crate) use judge::Judge;

use crate::model::{EngineSpec, Source};

/// A non-regression test, in normalized Elo.
pub(crate) const DEFAULT_BOUNDS: (f64, f64) = (-10.0, 0.0);
pub(crate) const DEFAULT_NODES: u64 = 5000;
/// In logistic Elo. Games that leave a larger loss open have shown next to nothing.
pub(crate) const LARGEST_OPEN_LOSS: f64 = 100.0;

/// A seed that is the same whenever the same two things are compared.
pub(crate) fn seed_from(identities: impl IntoIterator<Item = String>) -> u64 {
    let hash = Sha256::digest(identities.into_iter().collect::<Vec<_>>().join("\n"));
    hash.iter().take(4).fold(0, |seed, &byte| seed << 8 | u64::from(byte))
}

/// What an engine is, wherever its files lie.
pub(crate) fn identity(engine: &EngineSpec) -> String {
    match &engine.source {
        Source::Builtin { version, .. } => version.to_string(),
        Source::Custom { id, .. } => id.clone(),
        Source::Uci(program) | Source::Library { program, .. } => {
            program.all_files().map(|file| &*file.sha256).collect()
        }
    }
}
