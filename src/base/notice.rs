//! What a run has to tell its user besides the figures, as data, and its wording.

use std::fmt::{self, Display};
use std::path::PathBuf;

use crate::base::{ClusterNotice, FrontEnd, InputError, plural, roughly, setting};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Notice {
    // The opening book.
    SkippedBadOpenings { file: String, count: u64 },
    SkippedOpening(InputError),

    SkippedFinishedGames { file: String, count: u64, first_lines: Vec<u64> },
    Transpositions { repeats: u64, pairs: u64 },
    DuplicatesCounted { duplicates: u64, pairs: u64 },
    DuplicatesLeftOut { duplicates: u64, pairs: u64, openings: u64 },

    SmallBook { pairs: u64, openings: u64, effective_pairs: Option<u64> },
    StaleRights { file: String, count: u64, first_line: u64 },
    ZeroBytes { file: String, line: u64 },

    // The settings.
    TooLittleMemory { needed: u64, free: u64, concurrency: usize },
    CannotWrite { path: PathBuf, problem: String },
    CannotLock { folder: PathBuf, problem: String },
    TooFewCores { concurrency: usize, threads: usize, cores: usize },
    FailedAmongAddedGames(String),
    TooFewGamesFit { games: u64 },
    TestWidened { planned: f64, used: f64 },
    GateUnderClock,
    SlowdownUnchecked,
    LimitHidesChange,
    LimitHidesSpeed { ratio: f64 },

    // The engines.
    StateLeaks(Vec<String>),
    DoesNotRepeat(Vec<String>),
    UnknownOption { engine: String, option: String },
    BadOptionValue { engine: String, option: String, problem: String },
    FractionForSpin { engine: String, option: String, value: String },
    OwnBook { engine: String },
    NeverPondered { engine: String },
    IllegalPonderMove { engine: String },
    EndsPonderingEarly { engine: String },
    FailedWhilePondering { engine: String },
    ShortHistoryWouldPay,
    LibrarySharesState { engine: String, function: Option<&'static str> },
    LineTooLong { engine: String, kibibytes: usize },
    PlayedFromCopy { engine: String, file: PathBuf },
    NoSignature { engine: String, why: &'static str },
    NoCopy { engine: String, file: PathBuf, problem: String },
    Forfeit { forfeit: Forfeit, may_ignore_limit: bool },
    BadPv { game: u64, engine: String, flaw: String },
    IgnoredLimit { engine: String, how: IgnoredLimit },
    EngineFailures { engine: String, count: u64, games: u64, has_stalls: bool },
    LossesOnTime { count: u64, games: u64 },

    // Ratings.
    TooManyToRate { engines: usize, limit: usize },
    GroupsNeverMet(Vec<Vec<String>>),
    LinkedOnlyBySweeps(Vec<String>),

    // Self-play.
    NoStartsLeft,
    UnscoredMoves(u64),

    // Tuning.
    BisectionIdlesCores { most: u64, slots: u64 },
    LagIdlesCores { most: u64, slots: u64 },
    TuningFaults { count: u64, game: u64, values: String },
    NothingMoved,
    AtBounds(Vec<String>),
    Held(String),
    NotVerified,
    NothingToVerify,
    ResultRejected,
    VerificationMayNotFinish { left: u64, needed: u64, seconds: f64 },

    // Resuming.
    GamesPlayedAgain { games: u64, backup: PathBuf },
    StoredBeforeResume(String),

    Cluster(ClusterNotice),

    // Builds.
    SameRevisions,
    CommitPassedOver { commit: String, problem: String },
    BenchUnchecked { role: String, commit: String, claimed: u64, problem: String },
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Forfeit {
    pub(crate) game: u64,
    pub(crate) engine: String,
    pub(crate) termination: &'static str,
    pub(crate) detail: String,
}

impl Display for Forfeit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { game, engine, termination, detail } = self;
        write!(out, "game {game}: {engine} forfeits by {termination}: {detail}")
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum IgnoredLimit {
    OverDepth { limit: u32, least: u32 },
    OverNodes { limit: u64, most: u64 },
    UnderNodes { limit: u64, most: u64 },
}

impl Display for IgnoredLimit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OverDepth { limit, least } => {
                write!(out, "told depth {limit}, it reached {least} or more on every move")
            }
            Self::OverNodes { limit, most } => write!(out, "told {limit} nodes, it searched {most}"),
            Self::UnderNodes { limit, most } => {
                write!(out, "told {limit} nodes, it searched at most {most} in a whole game")
            }
        }
    }
}

impl Notice {
    pub(crate) const CURE_FOR_LEAK: &str = "clear all search state on ucinewgame";
    pub(crate) const CURE_FOR_VARYING: &str = "look for threads, random numbers or a use of the time";

    /// A warning goes into the summary. Any other notice is only shown as it happens.
    pub(crate) fn is_warning(&self) -> bool {
        if let Self::Cluster(notice) = self {
            notice.is_warning()
        } else {
            !matches!(self, Self::ShortHistoryWouldPay | Self::NoSignature { .. })
        }
    }

    pub(crate) fn text(&self, front_end: FrontEnd) -> String {
        use setting::*;
        let name = |setting| front_end.name(setting);
        match self {
            Self::SkippedBadOpenings { file, count } => {
                format!("{file}: skipped {count} bad opening{}", plural(*count))
            }
            Self::SkippedOpening(error) => format!("skipped {}", error.text(front_end)),
            Self::SkippedFinishedGames { file, count, first_lines: lines } => {
                let (s, more) = (plural(*count), if *count > lines.len() as u64 { ", ..." } else { "" });
                let lines = lines.iter().map(u64::to_string).collect::<Vec<_>>().join(", ");
                format!(
                    "{file}: skipped {count} opening{s} whose game is already over (line{s} {lines}{more})"
                )
            }
            Self::Transpositions { repeats, pairs } => format!(
                "{repeats} of the {pairs} pairs began in the position of an earlier one, reached by another line, so \
                 their games may be alike and the error too small; use a book in which `runner book check` finds no duplicates"
            ),
            Self::DuplicatesCounted { duplicates, pairs } => format!(
                "{duplicates} of {pairs} pairs are duplicates of an earlier pair, move for move, so the error is \
                 understated; use a larger book, or `runner match`, which leaves them out"
            ),
            Self::DuplicatesLeftOut { duplicates, pairs, openings } => format!(
                "{duplicates} of {pairs} pairs are duplicates of an earlier pair, move for move, and add no \
                 evidence; the book has {openings} openings: give a larger one with {} (`runner book generate` makes one)",
                name(OPENINGS)
            ),
            Self::SmallBook { pairs, openings, effective_pairs } => {
                let effect = match effective_pairs {
                    Some(effective_pairs) if effective_pairs < pairs => format!(
                        "the results depend on the opening, so the error is widened to that of {effective_pairs} pairs"
                    ),
                    Some(_) => "the figures may hold for those openings alone".into(),
                    None => "the error may be understated".into(),
                };
                format!(
                    "{pairs} pairs come from only {openings} opening{}, and {effect}; use a larger book (`runner book generate` makes one)",
                    plural(*openings)
                )
            }
            Self::StaleRights { file, count, first_line } => format!(
                "{file}, line {first_line}: dropped a castling right or an en passant square that the position cannot \
                 have ({count} position{} in all)",
                plural(*count)
            ),
            Self::ZeroBytes { file, line } => format!(
                "{file}, line {line}: passed over zero bytes, which a crash can leave; check that no text is missing there"
            ),
            Self::TooLittleMemory { needed, free, concurrency } => format!(
                "with {concurrency} game{} at once, the engines' Hash comes to {needed} MB, but only {free} MB of memory are \
                 free, so they may swap or be killed; lower option.Hash or {}",
                plural(*concurrency as u64),
                name(CONCURRENCY)
            ),
            Self::CannotWrite { path, problem } => format!(
                "cannot write {}: {problem}; the games go on, but that file is incomplete",
                path.display()
            ),
            Self::CannotLock { folder, problem } => format!(
                "cannot lock {}: {problem}; make sure that no second process resumes this run while it plays",
                folder.display()
            ),
            Self::FractionForSpin { engine, option, value } => format!(
                "{engine}: option {option} takes whole numbers, so the engine may cut or ignore {value}; give a whole number"
            ),
            Self::LineTooLong { engine, kibibytes } => format!(
                "{engine} wrote a line of {kibibytes} KiB or more, which is dropped, so match_line cannot keep it; shorten it"
            ),
            Self::PlayedFromCopy { engine, file } => format!(
                "{} has changed since the run began, so {engine} plays from a copy of the old file; to test the new one, \
                 start a new run (with writes=FILE if the engine writes it)",
                file.display()
            ),
            Self::NoSignature { engine, why } => format!(
                "{engine} has no search signature, as {why}, so only its files' hashes are checked; name any network \
                 that it reads with file="
            ),
            Self::NoCopy { engine, file, problem } => format!(
                "cannot keep a copy of {}: {problem}; leave that file as it is until {engine}'s run has ended",
                file.display()
            ),
            Self::TooFewCores { concurrency, threads, cores } => format!(
                "{concurrency} games at once of {threads} searching threads each need more than the {cores} cores here, so engines \
                 will lose thinking time; lower {}",
                name(CONCURRENCY)
            ),
            Self::FailedAmongAddedGames(failure) => format!(
                "{failure} after games were added to fill the idle cores, so that game is played again, with fewer \
                 at once; to count every such fault, give {}",
                name(CONCURRENCY)
            ),
            Self::TooFewGamesFit { games } => format!(
                "only about {games} games fit in the time, so the test will probably have no verdict; raise {}, or use \
                 more cores or a shorter limit",
                name(MAX_TIME)
            ),
            Self::TestWidened { planned, used } => format!(
                "fewer games counted than the test was fitted to, so its lower bound is {used} in place of {planned}"
            ),
            Self::GateUnderClock => format!(
                "under a clock a rerun may give other games and another verdict; {} repeats",
                name(NODES)
            ),
            Self::SlowdownUnchecked => format!(
                "{} was not checked: it needs two pairs of games, and both engines to report their nodes",
                name(MAX_SLOWDOWN)
            ),
            Self::LimitHidesChange => {
                "the engines differ but their games do not, and a node or depth limit cannot see a \
                change in time management or with several threads; leave the limit out, and the gate will check both"
                    .into()
            }
            Self::LimitHidesSpeed { ratio } => format!(
                "the candidate has {ratio:.2} of the base's speed, which a node or depth limit cannot see; leave the \
                 limit out, and the gate will count it"
            ),
            Self::StateLeaks(engines) => format!(
                "state leaks between games in {}, so the engines are restarted for each game; {}",
                engines.join(" and "),
                Self::CURE_FOR_LEAK
            ),
            Self::DoesNotRepeat(engines) => format!(
                "the same search gives different results in {}, even after a restart, so a retry may give another \
                 verdict; {}",
                engines.join(" and "),
                Self::CURE_FOR_VARYING
            ),
            Self::UnknownOption { engine, option } => {
                format!("{engine} has no option {option}, so it is not set")
            }
            Self::BadOptionValue { engine, option, problem } => {
                format!("{engine}: {problem}, so {option} is not set")
            }
            Self::LibrarySharesState { engine, function: Some(function) } => format!(
                "{engine} calls `{function}`, whose state all engines in this process share, so its games may not \
                 repeat; keep that state in the engine, or play it in a child process"
            ),
            Self::LibrarySharesState { engine, function: None } => format!(
                "{engine} loads libraries of its own, and in one process every build gets the first build's; link \
                 them statically, or play it in a child process"
            ),
            Self::ShortHistoryWouldPay => format!(
                "The engine spends much of such a short search replaying the game's moves; {} saves that, if the engine does not use old moves",
                name(SHORT_HISTORY)
            ),
            Self::NeverPondered { engine } => format!(
                "{engine} never pondered; it must declare the option Ponder, and answer `bestmove MOVE ponder REPLY`"
            ),
            Self::IllegalPonderMove { engine } => format!(
                "{engine} named an illegal move to ponder on, and did not ponder there; {} shows where",
                name(LOG)
            ),
            Self::EndsPonderingEarly { engine } => format!(
                "{engine} sent bestmove while pondering, and was asked again on its own time; it should wait for \
                 ponderhit or stop"
            ),
            Self::FailedWhilePondering { engine } => format!(
                "{engine} crashed or would not stop as it pondered at the end of a game, and was started again; {} \
                 shows where",
                name(LOG)
            ),
            Self::OwnBook { engine } => {
                format!("{engine} has its own book on; turn it off with {}", name(OWN_BOOK_OFF))
            }
            Self::Forfeit { forfeit, may_ignore_limit: false } => forfeit.to_string(),
            Self::Forfeit { forfeit, may_ignore_limit: true } => {
                format!("{forfeit}; `runner check` tells whether it obeys its limit")
            }
            Self::BadPv { game, engine, flaw } => format!("game {game}: {engine}: {flaw}"),
            Self::IgnoredLimit { engine, how } => format!(
                "{engine} does not obey its limit: {how}; use a clock ({}) instead",
                name(TIME_CONTROL)
            ),
            Self::EngineFailures { engine, count, games, has_stalls } => {
                let stalls = format!("; stalls depend on {}, so the run may not repeat", name(STALL_TIMEOUT));
                format!(
                    "{engine} crashed, stalled or played an illegal move in {count} of {games} games, and the figures \
                     count those as losses (see faults/ in the run's folder){}",
                    if *has_stalls { &stalls } else { "" }
                )
            }
            Self::LossesOnTime { count, games } => format!(
                "{count} of {games} games were lost on time, so the figures may measure time handling rather than \
                 strength; use a longer time control{} or a lower {}",
                front_end.advice(TIME_MARGIN, |margin| format!(", {margin}")),
                name(CONCURRENCY)
            ),
            Self::TooManyToRate { engines, limit } => format!(
                "{engines} engines are over the limit of {limit} for ratings; analyze fewer at a time"
            ),
            Self::GroupsNeverMet(groups) => format!(
                "these groups never met, so their ratings do not compare: ({}); play them against each other",
                groups.iter().map(|group| group.join(", ")).collect::<Vec<_>>().join("), (")
            ),
            Self::LinkedOnlyBySweeps(engines) => format!(
                "only sweeps link these engines to the rest, so the gaps shown are lower bounds: {}; add an opponent \
                 of nearer strength",
                engines.join(", ")
            ),
            Self::NoStartsLeft => format!(
                "no new start could be found; raise {} or {}, or give a larger book",
                name(RANDOM_PLIES),
                name(MAX_START_SCORE)
            ),
            Self::UnscoredMoves(moves) => {
                format!("{moves} moves had no exact score, and so give no usable position")
            }
            Self::BisectionIdlesCores { most, slots } => format!(
                "a bisection chooses its games by their results, and now plays at most {most} pairs at once, so some \
                 of the {slots} cores will idle; that limit rises as it goes on"
            ),
            Self::LagIdlesCores { most, slots } => format!(
                "the lag lets only {most} pair{} be played at once, so some of the {slots} cores will idle; start the \
                 tuning with {} of {} or more",
                plural(*most),
                name(LAG),
                2 * slots
            ),
            Self::TuningFaults { count, game, values } => format!(
                "{count} game{} ended in a crash, a stall or an illegal move, and gave no gradient; the first was game \
                 {game}, with {values} (see faults/ in the run's folder)",
                plural(*count)
            ),
            Self::NothingMoved => format!(
                "taken together, the parameters moved no more than chance explains, so the result may be weaker than \
                 the start; test it before you keep it, or tune with more {}",
                name(GAMES)
            ),
            Self::Held(names) => format!(
                "these parameters are held at their start, by a c_end of 0 or a range of one value: {names}"
            ),
            Self::AtBounds(names) => format!(
                "these parameters moved to a bound, so their best values may lie beyond it: {}; widen their ranges",
                names.join(", ")
            ),
            Self::NothingToVerify => format!(
                "rounded as the engine takes them, the values are those of the start, so there was nothing to verify; \
                 tune with more {}",
                name(GAMES)
            ),
            Self::ResultRejected => format!(
                "the tuned values clearly lost to the start, so the result keeps the start values (tune.csv has where \
                 they went); narrow the ranges or the steps, or tune with more {}",
                name(GAMES)
            ),
            Self::VerificationMayNotFinish { left, needed, seconds } => format!(
                "the time leaves about {left} games for the verification, which may need {needed}, or {}; \
                 raise {}, or resume the run afterwards",
                roughly(*seconds),
                name(MAX_TIME)
            ),
            Self::NotVerified => {
                "the result failed its test against the start, and may be weaker; keep the old values".into()
            }
            Self::GamesPlayedAgain { games, backup } => format!(
                "{games} games were in only one of games.csv and games.pgn, and are played again; both files as they \
                 were are in {}",
                backup.display()
            ),
            Self::StoredBeforeResume(text) => text.clone(),
            Self::Cluster(notice) => notice.to_string(),
            Self::SameRevisions => {
                "the candidate and the base hold the same files, so this tests nothing; check --base".into()
            }
            Self::CommitPassedOver { commit, problem } => format!("{commit:.12} does not play, since {problem}"),
            Self::BenchUnchecked { role, commit, claimed, problem } => format!(
                "the {role}'s bench {problem}, so the {claimed} nodes in the message of {commit} are unchecked; run \
                 the engine with the argument `bench` to see why"
            ),
        }
    }
}
