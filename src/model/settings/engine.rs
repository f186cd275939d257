//! One participant of a run.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::WorkerBuild;
use crate::base::Seconds;
use crate::engines::bundle::Bundle;
use crate::engines::uci::Declared;
use crate::engines::{Player, Version};
use crate::referee::EngineLimits;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct EngineSpec {
    pub(crate) name: String,
    pub(crate) source: Source,
    /// In the order in which they are set.
    pub(crate) options: Vec<(String, String)>,
    pub(crate) limits: EngineLimits,
    /// Build it afresh for every game.
    pub(crate) restart: bool,
    /// The engine thinks on its opponent's time.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) ponder: bool,
    /// The defaults that the engine declares for `Threads` and `Hash`, once it has been asked.
    pub(crate) declared: BTreeMap<String, u64>,
    /// Set if a cluster's workers are to build it, and not be sent it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) build: Option<WorkerBuild>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Source {
    Builtin {
        version: Version,
        /// The version's bench node count, which tells whether two builds play alike.
        signature: u64,
    },
    Uci(Bundle),
    /// A shared library.
    Library {
        program: Bundle,
        /// Whether it plays in a child process, where that has been said or decided.
        isolated: Option<bool>,
    },
    /// A library user's player. Only the program that holds the factory can build it.
    Custom {
        id: String,
        #[serde(skip)]
        factory: Option<Factory>,
    },
}

impl Source {
    /// The engine's files, if it is not compiled in.
    pub(crate) fn bundle(&self) -> Option<&Bundle> {
        match self {
            Self::Uci(program) | Self::Library { program, .. } => Some(program),
            Self::Builtin { .. } | Self::Custom { .. } => None,
        }
    }

    pub(crate) fn bundle_mut(&mut self) -> Option<&mut Bundle> {
        match self {
            Self::Uci(program) | Self::Library { program, .. } => Some(program),
            Self::Builtin { .. } | Self::Custom { .. } => None,
        }
    }

    /// The engine's files, if it plays in a child process.
    pub(crate) fn child_bundle(&self) -> Option<&Bundle> {
        self.bundle().filter(|_| !matches!(self, Self::Library { isolated: None | Some(false), .. }))
    }

    pub(crate) fn is_library(&self) -> bool {
        matches!(self, Self::Library { .. })
    }

    /// A library's setting for that.
    pub(crate) fn isolation_mut(&mut self) -> Option<&mut Option<bool>> {
        if let Self::Library { isolated, .. } = self { Some(isolated) } else { None }
    }
}

/// Ways of treating UCI engines that only the fastchess dialect asks for. They are never stored.
#[derive(Clone, Debug, Default)]
pub(crate) struct EngineHandling {
    /// An option that an engine would not take is skipped with a warning, not refused.
    pub(crate) skips_bad_options: bool,
    /// A bound serves as the score of a search that gave no exact one.
    pub(crate) accepts_bounds: bool,
    /// After each game.
    pub(crate) pause: Seconds,
    /// By default, the shorter of the start-up and stall timeouts.
    pub(crate) new_game_timeout: Option<Seconds>,
    /// Keep each search's other figures, and the lines that match these patterns.
    pub(crate) extra_info: Option<Vec<String>>,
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
        Self {
            name: name.into(),
            source,
            options: Vec::new(),
            limits: EngineLimits::default(),
            restart: false,
            ponder: false,
            declared: BTreeMap::new(),
            build: None,
        }
    }

    pub(crate) fn builtin(version: Version) -> Self {
        Self::new(version.name(), Source::Builtin { version, signature: version.signature() })
    }

    /// A program or a library, named after its file.
    pub(crate) fn of_file(source: Source) -> Self {
        let path = source.bundle().map(|program| crate::base::os::without_exe(&program.binary.path));
        Self::new(
            path.unwrap_or_default().file_name().unwrap_or_default().to_string_lossy().into_owned(),
            source,
        )
    }

    /// The value that the run gives to an option, if it sets one.
    pub(crate) fn option(&self, name: &str) -> Option<&str> {
        Some(&self.options.iter().rfind(|(option, _)| option.eq_ignore_ascii_case(name))?.1)
    }

    pub(crate) fn numeric_option(&self, name: &str) -> Option<u64> {
        self.option(name).map_or_else(|| self.declared.get(name).copied(), |value| Some(amount(value)))
    }

    /// The defaults that decide what an engine needs of the machine.
    pub(crate) fn declared_needs(options: &Declared) -> BTreeMap<String, u64> {
        let default = |name: &str| Some((name.to_owned(), amount(options.default_of(name)?)));
        ["Threads", "Hash"].into_iter().filter_map(default).collect()
    }

    /// Whether both are the same command with the same options. Equal hashes are not enough, since a
    /// script may start whatever lies beside it.
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        self.options == other.options
            && match (&self.source, &other.source) {
                (Source::Builtin { version, .. }, Source::Builtin { version: other, .. }) => version == other,
                (Source::Uci(one), Source::Uci(other))
                | (Source::Library { program: one, .. }, Source::Library { program: other, .. }) => {
                    (&one.binary.path, &one.args, &one.dir) == (&other.binary.path, &other.args, &other.dir)
                }
                _ => false,
            }
    }

    pub(crate) fn signature(&self) -> Option<u64> {
        self.source.bundle()?.signature
    }

    /// Whether another machine can be shown to have this very engine, without a game.
    pub(crate) fn can_be_checked(&self) -> bool {
        matches!(self.source, Source::Builtin { .. }) || self.signature().is_some()
    }

    pub(crate) fn set_signature(&mut self, signature: Option<u64>) {
        self.source.bundle_mut().into_iter().for_each(|program| program.signature = signature);
    }

    /// `None` if it may use any number, or if they are in our process, where they cannot be told from others.
    pub(crate) fn pinnable_threads(&self) -> Option<usize> {
        let is_free = matches!(self.source, Source::Custom { .. })
            || self.numeric_option("Threads") == Some(0)
            || (self.threads() > 1 && self.source.child_bundle().is_none());
        (!is_free).then(|| self.threads())
    }

    pub(crate) fn threads(&self) -> usize {
        self.numeric_option("Threads").map_or(1, |threads| threads.clamp(1, 65_536) as usize)
    }
}

/// Tuners send fractions. A word such as `auto`, or a negative number, leaves it to the engine, as 0 does.
fn amount(value: &str) -> u64 {
    value.parse::<f64>().map_or(0, |number| number.ceil() as u64)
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
