//! The settings that messages name, and what each front end calls them.

/// Where a run was asked for. A message names settings as its reader would write them there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum FrontEnd {
    #[default]
    CommandLine,
    Fastchess,
    Library,
}

/// A setting, by its name in each front end that has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Setting {
    flag: &'static str,
    fastchess: Option<&'static str>,
    library: Option<&'static str>,
}

pub(crate) const ALPHA: Setting = flag("--alpha").fastchess("-sprt alpha=").library("Sprt::with");
pub(crate) const ANCHOR: Setting = flag("--anchor").library("Tournament::anchor");
pub(crate) const BETA: Setting = flag("--beta").fastchess("-sprt beta=").library("Sprt::with");
pub(crate) const BY_RUN: Setting = flag("--by run");
pub(crate) const CACHE: Setting = flag("--cache");
pub(crate) const CANDIDATE: Setting = flag("--candidate").library("Analysis::candidate");
pub(crate) const CHESS960: Setting = flag("--variant chess960")
    .fastchess("-variant fischerandom")
    .library("Match::variant(Variant::Chess960)");
pub(crate) const CONCURRENCY: Setting =
    flag("--concurrency").fastchess("-concurrency").library("Match::concurrency");
pub(crate) const DEPTH: Setting = flag("--depth").fastchess("depth=").library("Match::depth");
pub(crate) const ENGINE: Setting = flag("--engine").fastchess("-engine");
pub(crate) const FIRST_OPENING: Setting = flag("--start").fastchess("-openings start=");
pub(crate) const GAMES: Setting = flag("--games").fastchess("-rounds").library("Match::games");
pub(crate) const ISOLATE: Setting = flag("--isolate").library("Resume::isolate");
pub(crate) const LAG: Setting = flag("--lag").library("Tune::lag");
pub(crate) const LOG: Setting = flag("--log").fastchess("-log file=");
pub(crate) const MAX_FAULTS: Setting = flag("--max-faults").library("Match::max_faults");
pub(crate) const MAX_SLOWDOWN: Setting = flag("--max-slowdown").library("Gate::max_slowdown");
pub(crate) const MAX_START_SCORE: Setting = flag("--max-start-score").library("SelfPlay::max_start_score");
pub(crate) const MAX_TIME: Setting = flag("--max-time").library("Match::max_time");
pub(crate) const NODES: Setting = flag("--nodes").fastchess("nodes=").library("Match::nodes");
pub(crate) const ONLY: Setting = flag("--only").library("Tune::only");
pub(crate) const OPENINGS: Setting =
    flag("--openings").fastchess("-openings file=").library("Match::openings");
pub(crate) const OPPONENT: Setting = flag("--opponent").library("Analysis::opponent");
pub(crate) const OUT: Setting = flag("--out").library("Match::out");
pub(crate) const OWN_BOOK_OFF: Setting = flag("option.OwnBook=false")
    .fastchess("option.OwnBook=false")
    .library("Engine::option(\"OwnBook\", false)");
pub(crate) const PARAMETERS: Setting = flag("--params").library("Tune::parameters");
pub(crate) const PLIES: Setting =
    flag("--plies").fastchess("-openings plies=").library("Match::opening_plies");
pub(crate) const POSITIONS: Setting = flag("--positions").library("Resume::positions");
pub(crate) const RANDOM_PLIES: Setting = flag("--random-plies").library("SelfPlay::random_plies");
pub(crate) const REPLAYED_SPRT: Setting = flag("--sprt").library("Analysis::sprt");
pub(crate) const SKIP_BAD_OPENINGS: Setting = flag("--skip-bad-openings");
pub(crate) const SHORT_HISTORY: Setting = flag("--short-history").library("short_history()");
pub(crate) const SPRT: Setting = flag("--sprt").fastchess("-sprt elo0= elo1=").library("Match::sprt");
pub(crate) const STALL_TIMEOUT: Setting = flag("--stall-timeout").library("Match::stall_timeout");
pub(crate) const STARTUP_TIMEOUT: Setting = flag("--startup-timeout").fastchess("-startup-ms");
pub(crate) const SYZYGY: Setting = flag("--syzygy").fastchess("-tb").library("Match::syzygy");
pub(crate) const SYZYGY_PIECES: Setting = flag("--syzygy-pieces").fastchess("-tbpieces");
pub(crate) const TIME_CONTROL: Setting = flag("--tc").fastchess("tc=").library("Match::time_control");
pub(crate) const TIME_MARGIN: Setting = flag("timemargin=").fastchess("timemargin=");
pub(crate) const VARIANT: Setting = flag("--variant").fastchess("-variant").library("Match::variant");

const fn flag(flag: &'static str) -> Setting {
    Setting { flag, fastchess: None, library: None }
}

impl Setting {
    const fn fastchess(self, words: &'static str) -> Self {
        Self { fastchess: Some(words), ..self }
    }

    const fn library(self, method: &'static str) -> Self {
        Self { library: Some(method), ..self }
    }
}

impl FrontEnd {
    /// The setting's name here, or its flag if this front end cannot set it.
    pub(crate) fn name(self, setting: Setting) -> &'static str {
        self.own_name(setting).unwrap_or(setting.flag)
    }

    /// Advice that names a setting, or nothing if this front end cannot set it.
    pub(crate) fn advice(self, setting: Setting, word: impl FnOnce(&str) -> String) -> String {
        self.own_name(setting).map(word).unwrap_or_default()
    }

    fn own_name(self, setting: Setting) -> Option<&'static str> {
        match self {
            Self::CommandLine => Some(setting.flag),
            Self::Fastchess => setting.fastchess,
            Self::Library => setting.library,
        }
    }
}
