//! One participant of a run.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::engine::Version;
use crate::player::Player;
use crate::referee::Allowance;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct EngineSpec {
    pub(crate) name: String,
    pub(crate) source: Source,
    /// In the order in which they are set.
    pub(crate) options: Vec<(String, String)>,
    pub(crate) limits: Allowance,
    /// Build it afresh for every game.
    pub(crate) restart: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Source {
    Builtin {
        version: Version,
        /// The version's bench node count, which tells whether two builds play alike.
        signature: u64,
    },
    /// A library user's player. Only the program that holds the factory can build it.
    Custom {
        id: String,
        #[serde(skip)]
        factory: Option<Factory>,
    },
}

#[derive(Clone)]
pub(crate) struct Factory(pub(crate) Arc<dyn Fn() -> Box<dyn Player> + Send + Sync>);

impl fmt::Debug for Factory {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Factory")
    }
}

impl EngineSpec {
    pub(crate) fn new(name: impl Into<String>, source: Source) -> Self {
        Self { name: name.into(), source, options: Vec::new(), limits: Allowance::default(), restart: false }
    }

    pub(crate) fn builtin(version: Version) -> Self {
        Self::new(version.name(), Source::Builtin { version, signature: version.signature() })
    }

    /// The numeric value that the run gives to an option, if it sets one.
    pub(crate) fn numeric_option(&self, name: &str) -> Option<u64> {
        self.options.iter().rfind(|(option, _)| option.eq_ignore_ascii_case(name))?.1.parse().ok()
    }

    pub(crate) fn threads(&self) -> usize {
        self.numeric_option("Threads").map_or(1, |threads| threads.clamp(1, 65_536) as usize)
    }
}

/// Refuses a name that could not be written to the records and read back unchanged.
pub(crate) fn check_name(name: &str) -> Result<(), String> {
    const LONGEST: usize = 200;
    if name.is_empty() || name.trim() != name || name.chars().any(char::is_control) || name.len() > LONGEST {
        return Err(format!(
            "{name:?} cannot be a name; use 1 to {LONGEST} bytes, with no control characters and no space at either end"
        ));
    }
    Ok(())
}
