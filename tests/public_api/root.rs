//! The items at the crate's root.

use std::error::Error as StdError;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use chess_runner::chess::{Color, Ending, Game, Move, Position, Variant};
use chess_runner::stats::{Corrected, Counts, Sprt, Verdict};
use chess_runner::{
    Analysis, Clock, Engine, Error, ErrorKind, Faults, Gate, GateOutcome, GateReason, Limits, Match, Player,
    PlayerError, PlayerOption, Progress, Reply, Resume, Score, SelfPlay, SprtOutcome, Status, Summary,
    Termination, Tournament, Tune, Worker, run_command_line,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Auto;

type GameStart = chess_runner::GameStart<'static>;
type OptionValue = chess_runner::OptionValue<'static>;
type Turn = chess_runner::Turn<'static>;

implements!(Error: Auto + Debug + StdError + Display);
items!(Error { kind: fn(&Error) -> ErrorKind; });

implements!(ErrorKind: Auto + Clone + Copy + Debug + PartialEq + Eq);
variants!(ErrorKind: Input Aborted);

implements!(Engine: Send + Sync + Unpin + Clone + Debug);
items!(Engine {
    builtin: fn(&str) -> Result<Engine, Error>;
    name: fn(Engine, &str) -> Engine;
    nodes: fn(Engine, u64) -> Engine;
    depth: fn(Engine, u32) -> Engine;
});

implements!(Gate: Send + Sync + Unpin + Clone + Debug + From<Match>);
items!(Gate {
    new: fn(Engine, Engine) -> Gate;
    max_slowdown: fn(Gate, f64) -> Gate;
    identical_pairs: fn(Gate, u64) -> Gate;
    allow_inconclusive: fn(Gate) -> Gate;
    first_look: fn(Gate) -> Gate;
    run: fn(Gate) -> Result<Summary, Error>;
    assert_passes: fn(Gate) -> Summary;
});

implements!(Match: Send + Sync + Unpin + Clone + Debug);
items!(Match {
    new: fn(Engine, Engine) -> Match;
    games, nodes, max_faults, seed: fn(Match, u64) -> Match;
    max_time, move_time, stall_timeout: fn(Match, Duration) -> Match;
    sprt: fn(Match, Sprt) -> Match;
    depth, max_moves: fn(Match, u32) -> Match;
    time_control, cluster: fn(Match, &str) -> Match;
    concurrency: fn(Match, usize) -> Match;
    short_history: fn(Match) -> Match;
    variant: fn(Match, Variant) -> Match;
    run: fn(Match) -> Result<Summary, Error>;
});

implements!(Worker: Send + Sync + Unpin + Clone + Debug);
items!(Worker {
    new: fn(&str) -> Worker;
    player: fn(Worker, Engine) -> Worker;
    name: fn(Worker, &str) -> Worker;
    concurrency: fn(Worker, usize) -> Worker;
    allow_engines: fn(Worker) -> Worker;
    run_until: fn(Worker, &AtomicBool) -> Result<(), Error>;
});

implements!(Clock: Auto + Clone + Copy + Debug + PartialEq + Eq);
items!(Clock {
    remaining, increment: fn(&Clock) -> Duration;
    moves_to_go: fn(&Clock) -> Option<u32>;
});

implements!(GameStart: Auto + Clone + Copy + Debug);
items!(GameStart {
    game: fn(&GameStart) -> &Game;
    color: fn(&GameStart) -> Color;
});

implements!(Limits: Auto + Clone + Copy + Debug + Default + PartialEq + Eq);
items!(Limits {
    nodes, soft_nodes: fn(&Limits) -> Option<u64>;
    depth: fn(&Limits) -> Option<u32>;
    move_time: fn(&Limits) -> Option<Duration>;
    clock: fn(&Limits, Color) -> Option<Clock>;
});

implements!(PlayerError: Auto + Clone + Debug + Display);

implements!(Reply: Auto + Clone + Debug + PartialEq + Eq);
items!(Reply {
    new: fn(Move) -> Reply;
    resign: fn() -> Reply;
    score: fn(Reply, Score) -> Reply;
    depth, seldepth: fn(Reply, u32) -> Reply;
    nodes: fn(Reply, u64) -> Reply;
    pv: fn(Reply, &[Move]) -> Reply;
});

implements!(Score: Auto + Clone + Copy + Debug + PartialEq + Eq + Serialize + DeserializeOwned);
items!(Score { Centipawns, Mate: fn(i32) -> Score; });

implements!(Turn: Auto + Clone + Copy + Debug);
items!(Turn {
    game: fn(&Turn) -> &Game;
    position: fn(&Turn) -> &Position;
    limits: fn(&Turn) -> &Limits;
    should_stop: fn(&Turn) -> bool;
});

implements!(Faults: Auto + Clone + Copy + Debug + Default + PartialEq + Eq + Serialize);
items!(Faults {
    count: fn(&Faults, Termination) -> u64;
    total: fn(&Faults) -> u64;
});

implements!(GateOutcome: Auto + Clone + Debug + Serialize + Display);
items!(GateOutcome {
    passed: fn(&GateOutcome) -> bool;
    reason: fn(&GateOutcome) -> GateReason;
    speed_ratio: fn(&GateOutcome) -> Option<f64>;
    speed_interval: fn(&GateOutcome) -> Option<(f64, f64)>;
});

implements!(GateReason: Auto + Clone + Copy + Debug + PartialEq + Eq + Serialize + Display);
implements!(String: From<GateReason>);
variants!(GateReason: H1 H0 Identical Fault Slowdown Inconclusive Weaker);

implements!(SprtOutcome: Auto + Clone + Copy + Debug + Serialize + Display);
items!(SprtOutcome {
    llr: fn(&SprtOutcome) -> f64;
    verdict: fn(&SprtOutcome) -> Verdict;
    corrected: fn(&SprtOutcome) -> Option<Corrected>;
});

implements!(Status: Auto + Clone + Copy + Debug + PartialEq + Eq + Serialize);
variants!(Status: Finished OutOfTime OutOfOpenings Interrupted Failed);

implements!(Summary: Auto + Clone + Debug + Serialize + Display);
items!(Summary {
    engines, warnings: fn(&Summary) -> &[String];
    games, wins, draws, losses, duplicate_pairs: fn(&Summary) -> u64;
    counts: fn(&Summary) -> Counts;
    elo, elo_error: fn(&Summary) -> Option<f64>;
    terminations: fn(&Summary, Termination) -> u64;
    faults: fn(&Summary, &str) -> Option<Faults>;
    sprt: fn(&Summary) -> Option<&SprtOutcome>;
    gate: fn(&Summary) -> Option<&GateOutcome>;
    fingerprint: fn(&Summary) -> Option<&str>;
    status: fn(&Summary) -> Option<Status>;
    seed: fn(&Summary) -> Option<u64>;
    to_json: fn(&Summary) -> String;
});

implements!(
    Termination: Auto + Clone + Copy + Debug + PartialEq + Eq + PartialOrd + Ord + Hash + Serialize +
        DeserializeOwned + Display + From<Ending>
);
variants!(Termination:
    Checkmate Stalemate InsufficientMaterial Threefold FiftyMove AdjudicatedWin AdjudicatedDraw MaxMoves
    Tablebase Resignation TimeForfeit IllegalMove Crash Stall
);

const _: fn() -> ExitCode = run_command_line;

/// Each generic function takes any type with no more than these bounds.
fn generic_functions<P, Make, Text, Shown, Borrowed, Owned, Paths, Cause>()
where
    P: Player + 'static,
    Make: Fn() -> P + Send + Sync + 'static,
    Text: Into<String>,
    Shown: Display,
    Borrowed: AsRef<Path>,
    Owned: Into<PathBuf>,
    Paths: IntoIterator<Item = Owned>,
    Cause: StdError,
{
    let _: fn(Borrowed, &[&str]) -> Result<Engine, Error> = Engine::uci;
    let _: fn(&str, Make) -> Engine = Engine::custom::<P>;
    let _: fn(Engine, &str, Shown) -> Engine = Engine::option;
    let _: [fn(Match, Owned) -> Match; 2] = [Match::openings, Match::out];
    let _: fn(Match, Paths) -> Match = Match::syzygy;
    let _: fn(Worker, Paths) -> Result<Worker, Error> = Worker::syzygy;
    let _: fn(Shown) -> PlayerError = PlayerError::new;
    let _: fn(Cause) -> PlayerError = PlayerError::from;
    let _: fn(Text) -> Reply = Reply::uci;
}

/// A player needs only `play`, and need not be `Send` or `'static`.
struct Minimal<'a>(&'a Rc<str>);

impl Player for Minimal<'_> {
    fn play(&mut self, _: &chess_runner::Turn<'_>) -> Result<Reply, PlayerError> {
        Ok(Reply::resign())
    }
}

type AnyPlayer = dyn Player;
items!(AnyPlayer {
    new_game: fn(&mut AnyPlayer, &chess_runner::GameStart<'_>) -> Result<(), PlayerError>;
    play: fn(&mut AnyPlayer, &chess_runner::Turn<'_>) -> Result<Reply, PlayerError>;
});

#[test]
fn an_errors_debug_text_has_its_message() {
    let player = || Engine::builtin("random").unwrap();
    let error = Match::new(player(), player()).openings("no such book").run().unwrap_err();
    assert_eq!(format!("{error:?}"), format!("Error {{ kind: Input, message: {:?} }}", error.to_string()));
}

implements!(OptionValue: Auto + Clone + Copy + Debug + PartialEq + Eq);
implements!(PlayerOption: Auto + Clone + Debug + Display + PartialEq + Eq);
items!(PlayerOption {
    spin: fn(&str, i64, std::ops::RangeInclusive<i64>) -> PlayerOption;
    check: fn(&str, bool) -> PlayerOption;
    combo: fn(&str, &str, &[&str]) -> PlayerOption;
    string: fn(&str, &str) -> PlayerOption;
    button: fn(&str) -> PlayerOption;
});

implements!(Tournament, SelfPlay, Resume, Analysis, Progress: Send + Sync + Unpin + Clone + Debug);
items!(Engine {
    isolate: fn(Engine, bool) -> Engine;
    restart: fn(Engine) -> Engine;
    soft_nodes: fn(Engine, u64) -> Engine;
});
items!(Match {
    soft_nodes, skip_openings: fn(Match, u64) -> Match;
    opening_plies: fn(Match, u32) -> Match;
    sequential_openings: fn(Match) -> Match;
    draw_adjudication: fn(Match, u32, u32, u32) -> Match;
    resign_adjudication: fn(Match, u32, u32, bool) -> Match;
    cancel_on: fn(Match, std::sync::Arc<AtomicBool>) -> Match;
});
items!(Tournament {
    gauntlet: fn(Tournament) -> Tournament;
    rounds: fn(Tournament, u64) -> Tournament;
    anchor: fn(Tournament, &str, f64) -> Tournament;
    run: fn(Tournament) -> Result<Summary, Error>;
});
items!(SelfPlay {
    format: fn(SelfPlay, &str) -> Result<SelfPlay, Error>;
    games, positions: fn(SelfPlay, u64) -> SelfPlay;
    random_plies, max_start_score: fn(SelfPlay, u32) -> SelfPlay;
    keep_checks, keep_tactics, keep_mates, pgn: fn(SelfPlay) -> SelfPlay;
    run: fn(SelfPlay) -> Result<Summary, Error>;
});
items!(Resume {
    games, positions: fn(Resume, u64) -> Resume;
    max_time: fn(Resume, Duration) -> Resume;
    concurrency: fn(Resume, usize) -> Resume;
    isolate: fn(Resume) -> Resume;
    player: fn(Resume, Engine) -> Resume;
    run: fn(Resume) -> Result<Summary, Error>;
});
items!(Analysis {
    candidate, opponent: fn(Analysis, &str) -> Analysis;
    sprt: fn(Analysis, Sprt) -> Analysis;
    anchor: fn(Analysis, &str, f64) -> Analysis;
    run: fn(Analysis) -> Result<Summary, Error>;
});
items!(Progress {
    games: fn(&Progress) -> u64;
    planned_games: fn(&Progress) -> Option<u64>;
    counts: fn(&Progress) -> Option<Counts>;
    llr: fn(&Progress) -> Option<f64>;
});
items!(Summary {
    rating, rating_error: fn(&Summary, &str) -> Option<f64>;
    positions: fn(&Summary) -> Option<u64>;
});

implements!(Tune: Send + Sync + Unpin + Clone + Debug);
items!(Tune {
    new: fn(Engine) -> Tune;
    only: fn(Tune, &str) -> Result<Tune, Error>;
    games: fn(Tune, u64) -> Tune;
    lag: fn(Tune, u64) -> Tune;
    verify: fn(Tune, Sprt) -> Tune;
    run: fn(Tune) -> Result<Summary, Error>;
});
const _: fn(Tune, PathBuf) -> Result<Tune, Error> = Tune::parameters;
const _: fn(&Summary) -> Vec<(&str, f64)> = Summary::tuned_options;
