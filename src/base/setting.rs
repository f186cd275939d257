//! The settings that messages name, and what each front end calls them.

/// Where a run was asked for. A message names settings as its reader would write them there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum FrontEnd {
    #[default]
    CommandLine,
    Fastchess,
    Library,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Setting {
    Alpha,
    Anchor,
    Beta,
    Cache,
    Chess960,
    Concurrency,
    Depth,
    Engine,
    FirstOpening,
    Games,
    Log,
    MaxFaults,
    MaxSlowdown,
    MaxStartScore,
    MaxTime,
    Nodes,
    Openings,
    Out,
    OwnBookOff,
    Plies,
    RandomPlies,
    SkipBadOpenings,
    Sprt,
    StallTimeout,
    StartupTimeout,
    Syzygy,
    SyzygyPieces,
    TimeControl,
    TimeMargin,
    Variant,
}

/// The command line's flag, the fastchess dialect's, and the library's method.
type Names = (&'static str, Option<&'static str>, Option<&'static str>);

impl Setting {
    fn names(self) -> Names {
        match self {
            Self::Alpha => ("--alpha", Some("-sprt alpha="), Some("Sprt::with")),
            Self::Anchor => ("--anchor", None, None),
            Self::Beta => ("--beta", Some("-sprt beta="), Some("Sprt::with")),
            Self::Cache => ("--cache", None, None),
            Self::Chess960 => (
                "--variant chess960",
                Some("-variant fischerandom"),
                Some("Match::variant(Variant::Chess960)"),
            ),
            Self::Concurrency => ("--concurrency", Some("-concurrency"), Some("Match::concurrency")),
            Self::Depth => ("--depth", Some("depth="), Some("Match::depth")),
            Self::Engine => ("--engine", Some("-engine"), None),
            Self::FirstOpening => ("--start", Some("-openings start="), None),
            Self::Games => ("--games", Some("-rounds"), Some("Match::games")),
            Self::Log => ("--log", Some("-log file="), None),
            Self::MaxFaults => ("--max-faults", None, Some("Match::max_faults")),
            Self::MaxSlowdown => ("--max-slowdown", None, Some("Gate::max_slowdown")),
            Self::MaxStartScore => ("--max-start-score", None, None),
            Self::MaxTime => ("--max-time", None, Some("Match::max_time")),
            Self::Nodes => ("--nodes", Some("nodes="), Some("Match::nodes")),
            Self::Openings => ("--openings", Some("-openings file="), Some("Match::openings")),
            Self::Out => ("--out", None, Some("Match::out")),
            Self::OwnBookOff => (
                "option.OwnBook=false",
                Some("option.OwnBook=false"),
                Some("Engine::option(\"OwnBook\", false)"),
            ),
            Self::Plies => ("--plies", Some("-openings plies="), None),
            Self::RandomPlies => ("--random-plies", None, None),
            Self::SkipBadOpenings => ("--skip-bad-openings", None, None),
            Self::Sprt => ("--sprt", Some("-sprt elo0= elo1="), Some("Match::sprt")),
            Self::StallTimeout => ("--stall-timeout", None, Some("Match::stall_timeout")),
            Self::StartupTimeout => ("--startup-timeout", Some("-startup-ms"), None),
            Self::Syzygy => ("--syzygy", Some("-tb"), Some("Match::syzygy")),
            Self::SyzygyPieces => ("--syzygy-pieces", Some("-tbpieces"), None),
            Self::TimeControl => ("--tc", Some("tc="), Some("Match::time_control")),
            Self::TimeMargin => ("timemargin=", Some("timemargin="), None),
            Self::Variant => ("--variant", Some("-variant"), Some("Match::variant")),
        }
    }
}

impl FrontEnd {
    /// The setting's name here, or its flag if this front end cannot set it.
    pub(crate) fn name(self, setting: Setting) -> &'static str {
        self.own_name(setting).unwrap_or(setting.names().0)
    }

    /// Advice that names a setting, or nothing if this front end cannot set it.
    pub(crate) fn advice(self, setting: Setting, word: impl FnOnce(&str) -> String) -> String {
        self.own_name(setting).map(word).unwrap_or_default()
    }

    fn own_name(self, setting: Setting) -> Option<&'static str> {
        let (flag, fastchess, library) = setting.names();
        match self {
            Self::CommandLine => Some(flag),
            Self::Fastchess => fastchess,
            Self::Library => library,
        }
    }
}
