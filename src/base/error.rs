//! Why a run could not start or go on.

use std::fmt::{self, Display};
use std::io;
use std::path::{Path, PathBuf};

use crate::base::{FrontEnd, InputError, Setting, os, setting};

/// Why a run could not start or go on. The message names the cause and the cure.
pub struct Error {
    kind: ErrorKind,
    cause: Box<Cause>,
    front_end: FrontEnd,
}

/// The two ways in which a run fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Bad settings or input; nothing was played.
    Input,
    /// The run could not go on: an engine did not start, or the disk is full, for example.
    Aborted,
}

/// A failure whose message names a setting has a variant, so that each front end can word it.
/// Any other is `Text`.
pub(crate) enum Cause {
    Text(String),
    File(InputError),
    /// The cluster's server is away.
    Outage(String),

    BadValue {
        setting: Setting,
        problem: String,
    },
    NotTwoEngines {
        engines: usize,
    },
    TooFewEngines,
    NotOneEngine,
    NotOneEngineToTune,
    NothingToTune,
    PositionsWithoutSelfPlay,
    MissingPlayer {
        engine: String,
    },
    AnchorWithoutRatings,
    OpponentIsCandidate,
    FolderHoldsRun(PathBuf),
    CannotMakeFolder {
        path: PathBuf,
        problem: String,
    },
    UnusableCache {
        path: PathBuf,
        problem: String,
    },
    FewerGamesThanPlayed {
        played: u64,
    },
    NoSoftNodes {
        engine: String,
    },
    NeitherObeysLimit {
        limit: String,
    },
    OptionContradictsVariant {
        engine: String,
    },

    SlowStart {
        engine: String,
        awaited: &'static str,
        seconds: f64,
        last_output: String,
    },
    NoThread {
        problem: String,
    },
    SuspendedTooOften {
        times: u32,
    },
    TooManyFaults {
        faults: u64,
        allowed: u64,
    },
    OnlyFaults {
        games: u64,
    },
    RecordsRemoved(PathBuf),
    LibraryCrashed {
        engine: String,
        how: String,
        place: String,
    },
}

impl Cause {
    pub(crate) fn input(self) -> Error {
        Error { kind: ErrorKind::Input, cause: Box::new(self), front_end: FrontEnd::default() }
    }

    pub(crate) fn aborted(self) -> Error {
        Error { kind: ErrorKind::Aborted, ..self.input() }
    }

    fn text(&self, front_end: FrontEnd) -> String {
        use setting::*;
        let name = |setting| front_end.name(setting);
        match self {
            Self::Text(text) | Self::Outage(text) => text.clone(),
            Self::File(error) => error.text(front_end),
            Self::BadValue { setting, problem } => format!("{}: {problem}", name(*setting)),
            Self::NotTwoEngines { engines } => format!(
                "a match is between two engines, not {engines}; give {} twice, or use `runner tournament`",
                name(ENGINE)
            ),
            Self::TooFewEngines => {
                format!("a tournament needs two or more engines; give {} for each", name(ENGINE))
            }
            Self::NotOneEngineToTune => {
                format!("a tuning plays one engine against itself; give {} once", name(ENGINE))
            }
            Self::NothingToTune => format!(
                "there is nothing to tune; give a parameter file with {}, or choose options by name with {}",
                name(PARAMETERS),
                name(ONLY)
            ),
            Self::NotOneEngine => {
                format!("self-play has one engine on both sides; give {} once", name(ENGINE))
            }
            Self::PositionsWithoutSelfPlay => {
                format!("{} is for self-play; extend this run with {}", name(POSITIONS), name(GAMES))
            }
            Self::MissingPlayer { engine } => {
                format!("{engine} is a player inside another program; run it from there, with Resume::player")
            }
            Self::AnchorWithoutRatings => {
                format!("{} fixes ratings, which need three or more engines", name(ANCHOR))
            }
            Self::OpponentIsCandidate => {
                format!("{} names the candidate; choose another, or give {}", name(OPPONENT), name(CANDIDATE))
            }
            Self::FolderHoldsRun(path) => format!(
                "{0} already holds a run; choose another {1}, or `runner resume {0}`",
                path.display(),
                name(OUT)
            ),
            Self::CannotMakeFolder { path, problem } => format!(
                "cannot make the folder {}: {problem}; choose another with {}",
                path.display(),
                name(OUT)
            ),
            Self::UnusableCache { path, problem } => {
                let cure = front_end.advice(CACHE, |cache| format!("; choose another {cache}"));
                format!("cannot use {}: {problem}{cure}", path.display())
            }
            Self::FewerGamesThanPlayed { played } => {
                format!("the run already has {played} games; give {} at least that", name(GAMES))
            }
            Self::NoSoftNodes { engine } => format!(
                "{engine}: it has no option SoftNodes, and so no soft node limit; give it {} or {} instead",
                name(NODES),
                name(DEPTH)
            ),
            Self::NeitherObeysLimit { limit } => format!(
                "neither engine gave a move under the limit of {limit}; leave the limit out and the gate will \
                 choose one, or give {}",
                name(TIME_CONTROL)
            ),
            Self::OptionContradictsVariant { engine } => format!(
                "{engine}: option UCI_Chess960 contradicts the variant; leave it out, and use {}",
                name(VARIANT)
            ),
            Self::SlowStart { engine, awaited, seconds, last_output } => {
                let cure = front_end
                    .advice(STARTUP_TIMEOUT, |timeout| format!("; if it is only slow, raise {timeout}"));
                format!("{engine} did not start: no {awaited} within {seconds} s{cure}{last_output}")
            }
            Self::NoThread { problem } => {
                format!("cannot start a thread: {problem}; lower {}", name(CONCURRENCY))
            }
            Self::SuspendedTooOften { times } => format!(
                "the runner was suspended {times} times in one game, which spoils its clocks; let it run \
                 undisturbed, or use {}",
                name(NODES)
            ),
            Self::TooManyFaults { faults, allowed } => format!(
                "{faults} crashes, stalls and illegal moves are more than {} {allowed} allows",
                name(MAX_FAULTS)
            ),
            Self::LibraryCrashed { engine, how, place } => format!(
                "{engine} {how} {place}\nIt shares this process, so the run has ended. Resume it with {}, and a crash costs only its game",
                name(ISOLATE)
            ),
            Self::RecordsRemoved(path) => format!(
                "{} was removed, moved or replaced while the run played, so the run has stopped; if it was moved, resume it there",
                path.display()
            ),
            Self::OnlyFaults { games } => format!(
                "the first {games} games all ended in a crash, a stall or an illegal move; {} N plays on",
                name(MAX_FAULTS)
            ),
        }
    }
}

impl Error {
    pub(crate) fn has_lost_records(&self) -> bool {
        matches!(*self.cause, Cause::RecordsRemoved(_))
    }

    /// Whether the machine has run short of something, so that the same may work later. It goes by the system's
    /// words in the message, since they may come from a compiler or from git.
    pub(crate) fn is_shortage(&self) -> bool {
        let message = self.to_string();
        let is_quoted = |code| {
            let words = io::Error::from_raw_os_error(code).to_string();
            message.contains(words.split(" (os error").next().unwrap_or(&words))
        };
        matches!(*self.cause, Cause::Outage(_)) || os::SHORTAGES.into_iter().any(is_quoted)
    }

    /// Which kind of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn input(message: impl Display) -> Self {
        Cause::Text(message.to_string()).input()
    }

    pub(crate) fn aborted(message: impl Display) -> Self {
        Cause::Text(message.to_string()).aborted()
    }

    pub(crate) fn cannot_write(path: &Path, cause: impl Display) -> Self {
        Self::aborted(format!("cannot write {}: {cause}", path.display()))
    }

    pub(crate) fn no_thread(cause: io::Error) -> Self {
        Cause::NoThread { problem: cause.to_string() }.aborted()
    }

    /// Makes it display in this front end's words, and not the command line's.
    pub(crate) fn worded_for(self, front_end: FrontEnd) -> Self {
        Self { front_end, ..self }
    }
}

impl Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.cause.text(self.front_end))
    }
}

/// With the message, since this is what `unwrap` shows.
impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Error").field("kind", &self.kind).field("message", &self.to_string()).finish()
    }
}

impl std::error::Error for Error {}

impl From<InputError> for Error {
    fn from(error: InputError) -> Self {
        Cause::File(error).input()
    }
}
