//! The command line, whose `--help` lists the faults.

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

/// A UCI engine that answers at once with a legal move, and misbehaves on request.
#[derive(Parser)]
pub struct Flags {
    /// What to get wrong
    #[arg(long, value_name = "NAME", default_value = "none")]
    pub fault: Fault,
    /// The search of each game at which a fault that happens once strikes
    #[arg(long, value_name = "N", default_value_t = 3)]
    pub after: u32,
    /// With the position, this decides the move
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Both sides' moves from the start of the game, sent as they are, legal or not
    #[arg(long, value_name = "MOVES", default_value = "")]
    pub script: String,
    /// The score of every move
    #[arg(long, value_name = "CP", default_value_t = 0, allow_negative_numbers = true)]
    pub score: i32,
    /// Time spent on every move
    #[arg(long, value_name = "MS", default_value_t = 0)]
    pub sleep: u64,
    /// Declare the spin options P1 to PN, whose sum is added to the seed, and the string option F
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub parameters: usize,
    /// Strike only while P1 is above this
    #[arg(long, value_name = "N")]
    pub only_above: Option<u64>,
    /// Append every line received to this file
    #[arg(long, value_name = "FILE")]
    pub log: Option<PathBuf>,
    /// Finish no search until this file exists
    #[arg(long, value_name = "FILE")]
    pub wait_for: Option<PathBuf>,
    /// Declare Ponder, and expect the reply that an engine with this seed would play
    #[arg(long, value_name = "SEED")]
    pub ponder: Option<u64>,
    /// Declare this too, as in `Base type string default 0.75 min 0.25 max 1.5`
    #[arg(long, value_name = "OPTION")]
    pub declare: Vec<String>,
    /// Obey these before reading any, as in `"genfens 8 seed 1 book None" quit`
    pub commands: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Fault {
    /// Behave
    None,

    /// Exit without reading a command
    ExitAtStart,
    /// Read nothing and say nothing
    SleepAtStart,
    /// Leave out `uciok`
    NoUciok,
    /// Leave `isready` unanswered
    NoReadyok,
    /// Leave `isready` unanswered from the second game on
    NoLaterReadyok,
    /// Declare `OwnBook`, switched on
    OwnBook,
    /// Declare no `UCI_Chess960`
    NoChess960,
    /// Stay alive after `quit` and after the end of input
    IgnoreQuit,

    /// Once: exit with code 3 instead of moving
    Crash,
    /// Once: crash, while a child keeps the pipes open
    Orphan,
    /// Once: fall silent for good, deaf to commands and to SIGTERM
    Hang,
    /// Once: move, then never read again
    Deaf,
    /// Once: print `info` lines without end
    Flood,
    /// Once: print 200 MB with no line end instead of moving
    LongLine,
    /// Once: move half a second after the clock has run out
    LateBestmove,
    /// Once: move only when told to `stop`
    WaitForStop,
    /// Once: move the king across the board
    IllegalMove,
    /// Once: answer with a word that is no move
    MalformedMove,
    /// Once: answer `0000`
    NullMove,
    /// Once: answer `(none)`
    NoneMove,
    /// Once: answer `bestmove` and nothing more
    BareBestmove,
    /// Once: answer with the previous search's move
    StaleMove,
    /// Once: say the move again 20 ms later
    DoubleBestmove,
    /// Once: write 4 MB to standard error
    StderrFlood,

    /// Say each move again from a second thread, once the next search has begun
    EchoAfterReadyok,
    /// Answer `go ponder` at once
    EarlyBestmove,
    /// Answer neither `ponderhit` nor `stop`
    PonderForEver,
    /// Take 100 ms to end pondering on `stop`
    SlowStop,
    /// Expect a reply that is illegal
    IllegalPonderMove,
    /// Print 1 MB of `info` while pondering, and then make the file `pondered`
    PonderAloud,
    /// Castle whenever only an attack forbids it
    CastleThroughCheck,
    /// Under a node limit alone, move only when told to `stop`
    IgnoreNodes,
    /// Report a hundred times the nodes and twice the depth allowed
    ExceedLimits,
    /// Expect a line with an illegal move
    BadPv,
    /// Report no score
    NoScore,
    /// Surround the score with bounds, side lines, tabs and absurd numbers
    OddInfo,
    /// End lines with CR LF
    Crlf,
    /// Print bytes that are not UTF-8
    NonUtf8,
}
