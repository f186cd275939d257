//! An engine's signature: its moves and node counts in a short fixed search.
//!
//! Hashes cover the files that an engine is known to read, and the signature covers the rest. Runs store
//! it, so the search and its digest never change.

use std::sync::atomic::AtomicBool;
use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::Probe;
use crate::base::{Error, Notice, mix};
use crate::chess::Position;
use crate::engines::CHESS960;
use crate::engines::bundle::{Bundle, is_log};
use crate::formats::Opening;
use crate::model::{EngineSpec, Job, Settings};
use crate::referee::{EngineLimits, Ply, Termination};

/// In no opening book, and far from any endgame table.
const START: &str = "r4rk1/1p2bpp1/p1n1p2p/3p4/3P4/P1N1PN1P/1P3PP1/2R2RK1 w - - 0 20";
const DEPTH: u32 = 5;
const MOVES: u32 = 4;
/// For the moves, and then for the node counts. Any JSON reader keeps twice as many exact.
const HALF_BITS: u32 = 24;
/// Stands for an engine that dies in its first search, as many do without their network. It is no signature.
const DIES_AT_ONCE: u64 = 0;
const LEFT_OUT: [&str; 3] = ["Threads", "Hash", CHESS960];
/// An engine that takes longer than this over a move has no signature.
const SHORT_TIME: Duration = Duration::from_millis(500);
/// For an engine that is known to have one, or that must.
const LONG_TIME: Duration = Duration::from_secs(30);
/// The start and all the moves may take this much longer than one move may.
const LOADING_TIME: Duration = Duration::from_secs(5);
/// These span more than a second, since some engines seed a generator from the clock.
const PAUSES_BEFORE_REPEATS: [Duration; 4] = [Duration::from_millis(300); 4];

/// What a new search says about the engines that have signatures.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Comparison {
    /// Each engine has a signature, and gave it.
    Same,
    Unknown,
    /// The engine of this name gave another, and gave that one every time.
    Differs(String),
}

/// Gives a signature to each engine that plays the same search twice. Returns a notice for each of the rest.
pub(crate) fn sign(engines: &mut [EngineSpec], stop: &AtomicBool) -> Vec<Notice> {
    let twice = |engine: &EngineSpec| {
        if engine.source.bundle().is_some_and(Bundle::writes_files) {
            return Err("it writes files");
        }
        let once = || search(engine, SHORT_TIME, stop).filter(|&found| found != DIES_AT_ONCE);
        let failure = "it does not finish a short search quickly";
        match (once().ok_or(failure)?, once().ok_or(failure)?) {
            (first, second) if differ(first, second) => Err("it does not repeat a short search"),
            // Without its node counts, if either lacks them.
            (first, second) => Ok(first.min(second)),
        }
    };
    let mut notices = Vec::new();
    for (signed, found) in for_each_distinct(engines, |_| true, twice) {
        let found = found.unwrap_or(Err("no thread could be started"));
        let same = engines.iter_mut().filter(|engine| engine.is_same_as(&signed));
        same.for_each(|engine| engine.set_signature(found.ok()));
        notices.extend(found.err().map(|why| Notice::NoSignature { engine: signed.name, why }));
    }
    notices
}

/// An engine that the workers build, and that has no bench, must have a signature that repeats.
pub(crate) fn sign_worker_builds(engines: &mut [EngineSpec]) -> Result<(), Error> {
    let stop = &AtomicBool::default();
    let lacks_bench =
        |engine: &&mut EngineSpec| engine.build.as_ref().is_some_and(|build| build.bench.nodes.is_none());
    for engine in engines.iter_mut().filter(lacks_bench) {
        let signature = engine.signature().or_else(|| take(engine, stop));
        if signature.is_none() || take(engine, stop) != signature {
            return Err(Error::input(format!(
                "neither the bench of {} nor its search to depth {DEPTH} repeats, so a worker's build cannot be \
                 checked; give it a bench that does, or send the workers this build",
                engine.name
            )));
        }
        engine.set_signature(signature);
    }
    Ok(())
}

/// Refuses an engine that gives another signature than its own. One that does not repeat itself, or does not
/// answer, is left to its hashes.
pub(crate) fn compare(engines: &[EngineSpec]) -> Result<(), Error> {
    check_at_start(engines).refuse_if_different()
}

pub(crate) fn check_at_start(engines: &[EngineSpec]) -> Comparison {
    check(engines, true)
}

/// One more instance may die only because those that play hold a device, a lock or the memory.
pub(crate) fn check_while_playing(engines: &[EngineSpec]) -> Comparison {
    check(engines, false)
}

impl Comparison {
    pub(crate) fn refuse_if_different(&self) -> Result<(), Error> {
        let Self::Differs(name) = self else { return Ok(()) };
        Err(Error::input(format!(
            "{name} does not search as it did when the run was asked for. It probably reads a file that is missing here \
         or has changed, such as a network; put that back, or start a new run that names it with file="
        )))
    }
}

fn check(engines: &[EngineSpec], does_death_differ: bool) -> Comparison {
    let again = |engine: &EngineSpec| search(engine, LONG_TIME, &AtomicBool::default());
    let mut are_all_same = engines.iter().all(EngineSpec::can_be_checked);
    for (engine, found) in for_each_distinct(engines, |program| program.signature.is_some(), again) {
        let found = found.flatten().filter(|&found| does_death_differ || found != DIES_AT_ONCE);
        let differs = found.zip(engine.signature()).map(|(found, own)| differ(found, own));
        let repeats = |pause| {
            thread::sleep(pause);
            again(&engine) == found
        };
        if differs == Some(true) && PAUSES_BEFORE_REPEATS.into_iter().all(repeats) {
            return Comparison::Differs(engine.name);
        }
        are_all_same &= differs == Some(false);
    }
    if are_all_same { Comparison::Same } else { Comparison::Unknown }
}

/// One engine's signature as it is here and now, with time to spare.
pub(crate) fn take(engine: &EngineSpec, stop: &AtomicBool) -> Option<u64> {
    search(engine, LONG_TIME, stop).filter(|&found| found != DIES_AT_ONCE)
}

/// Each distinct engine once. Two run at a time, as in a game.
fn for_each_distinct<T: Send>(
    engines: &[EngineSpec],
    is_wanted: impl Fn(&Bundle) -> bool,
    work: impl Fn(&EngineSpec) -> T + Sync,
) -> Vec<(EngineSpec, Option<T>)> {
    let mut distinct: Vec<(EngineSpec, _)> = Vec::new();
    for engine in engines.iter().filter(|engine| engine.source.bundle().is_some_and(&is_wanted)) {
        if !distinct.iter().any(|(other, _)| other.is_same_as(engine)) {
            distinct.push((engine.clone(), None));
        }
    }
    for together in distinct.chunks_mut(2) {
        thread::scope(|scope| {
            for (engine, found) in together {
                let _ = thread::Builder::new().spawn_scoped(scope, || *found = Some(work(engine)));
            }
        });
    }
    distinct
}

/// A short game against itself, in a process of its own, on one thread, with its usual hash table and no log.
fn search(engine: &EngineSpec, time: Duration, stop: &AtomicBool) -> Option<u64> {
    let mut engine = engine.clone();
    let program = engine.source.bundle_mut()?;
    // With a signature, a changed file would start this search again from within it.
    (program.stderr, program.signature) = (None, None);
    engine.source.isolation_mut().into_iter().for_each(|isolated| *isolated = Some(true));
    engine
        .options
        .retain(|(name, _)| !is_log(name) && !LEFT_OUT.iter().any(|other| other.eq_ignore_ascii_case(name)));
    engine.options.push(("Threads".into(), "1".into()));
    let mut setup = Settings::new(vec![engine]).setup;
    (setup.pin, setup.handling.skips_bad_options, setup.rules.stall_timeout) = (false, true, time.into());

    let limits = EngineLimits { depth: Some(DEPTH), ..EngineLimits::default() };
    let probe = Probe {
        deadline: Some(Instant::now() + time + LOADING_TIME),
        stop: Some(stop),
        ..Probe::new(&setup)
    };
    let opening =
        Opening { number: 0, start: Position::from_fen(START, setup.variant).ok()?, moves: Vec::new() };
    let played = probe.short_games(&[limits], MOVES).play([Job::against_itself(0, opening)]).ok()?.pop()?;
    let game = played.games.first()?;
    if game.outcome.fault.is_some() {
        return (game.plies.is_empty() && game.outcome.termination == Termination::Crash)
            .then_some(DIES_AT_ONCE);
    }
    let digest = |part: fn(&Ply) -> u64| game.plies.iter().map(part).fold(0, mix) >> (64 - HALF_BITS);
    // Some engines report nothing of a search that takes little time.
    let has_nodes = game.plies.iter().all(|ply| ply.nodes.is_some() && ply.depth == Some(DEPTH));
    let nodes = if has_nodes { digest(|ply| ply.nodes.unwrap_or(0)) } else { 0 };
    Some(digest(|ply| ply.played.to_bits().into()) << HALF_BITS | nodes)
}

/// Node counts are compared only if both have them.
fn differ(one: u64, other: u64) -> bool {
    let lacks_nodes = |signature: u64| signature.trailing_zeros() >= HALF_BITS;
    if lacks_nodes(one) || lacks_nodes(other) { one >> HALF_BITS != other >> HALF_BITS } else { one != other }
}
