//! `runner speed`: the look's comparison of the play, and a closer measure of the speed.

use std::fmt::{self, Display};
use std::time::{Duration, Instant};

use serde::Serialize;

use super::speed::{LEAST_ROUNDS, Timing};
use super::{Circumstances, Look};
use crate::base::Error;
use crate::builds::{TimedBench, time_bench};
use crate::model::gate::ClockReason;
use crate::model::{EngineSpec, Settings};
use crate::run::starts::Starts;
use crate::stats::{Rate, SpeedRounds};

/// In percent.
const PRECISION: f64 = 1.0;
/// A bench is long, so that fewer are needed.
const LEAST_BENCHES: usize = 5;
/// For playing a timed pair again, if its games differ.
const TIME_TO_CONFIRM: Duration = Duration::from_secs(2);
/// For engines whose games were not compared, and so gave no positions.
const BOOK_POSITIONS: u64 = 200;

/// From the first engine's side.
#[derive(Debug, Serialize)]
pub(crate) struct SpeedComparison {
    engines: Vec<String>,
    /// `None` if the time ran out too soon.
    pub(crate) ratio: Option<f64>,
    interval: Option<(f64, f64)>,
    /// `None` if the engines do not repeat themselves, or the time ran out.
    same_play: Option<bool>,
    rounds: usize,
    /// The nodes that each bench counts, if benches were timed.
    bench: Option<[u64; 2]>,
    #[serde(skip)]
    is_cut_short: bool,
}

/// `uses_bench` is false if the user would rather have searches timed.
pub(in crate::run) fn compare_speed(
    settings: &Settings,
    starts: &Starts,
    given: &Circumstances<'_>,
    uses_bench: bool,
    tell: &dyn Fn(String),
) -> Result<SpeedComparison, Error> {
    let end = given.cutoff.began + settings.max_time.unwrap_or_default().get();
    let (look, engines) = (&mut Look::new(settings, starts, given), &settings.setup.engines);
    tell("Comparing the play".into());
    let mut same_play = look.measure_until(|found| found.is_same_play())?;
    look.measurer.gate.deadline = Some(end);
    refuse_fault(look)?;

    tell(format!("Measuring until the speed is known to {PRECISION}%, or the time is up"));
    let no_limit = look.measure_until(|found| found.why_not_comparable([true; 2]))?;
    let no_limit = no_limit.filter(|reason| matches!(reason, ClockReason::IgnoresNodes(_)));
    let benches = uses_bench.then(|| time_benches(engines, end, no_limit.is_none(), given)).flatten();
    if let Some((_, [Some(one), Some(other)])) = benches
        && one != other
    {
        same_play = Some(false);
    }
    let (rounds, bench) = match (benches, no_limit) {
        (Some((rounds, counts)), no_limit) if no_limit.is_some() || is_precise(&rounds, LEAST_BENCHES) => {
            (rounds, Some(counts))
        }
        (_, Some(reason)) => {
            return Err(Error::input(format!(
                "there is nothing to time: {reason}, and there is no depth or bench to use instead"
            )));
        }
        (benches, None) => {
            if benches.is_some() {
                tell("The benches vary too much here, or are too long, so searches are timed instead".into());
            }
            (time_searches(look, end, &mut same_play)?, None)
        }
    };
    let speed = rounds.speed();
    Ok(SpeedComparison {
        engines: settings.setup.names(),
        ratio: speed.map(|speed| speed.ratio),
        interval: speed.map(|speed| speed.interval),
        same_play,
        rounds: rounds.len(),
        is_cut_short: !is_precise(&rounds, if bench.is_some() { LEAST_BENCHES } else { LEAST_ROUNDS }),
        bench: bench.and_then(|[one, other]| Some([one?, other?])),
    })
}

fn refuse_fault(look: &Look<'_>) -> Result<(), Error> {
    look.measurer.candidates_fault().map_or(Ok(()), |fault| Err(Error::aborted(fault)))
}

fn is_precise(rounds: &SpeedRounds, least: usize) -> bool {
    rounds.len() >= least && rounds.speed().is_some_and(|speed| speed.is_known_to(PRECISION))
}

/// The rounds, and each engine's count if it was the same in all. `None` unless both have a bench that ends in time.
/// If searches can take over, it leaves them half the time, and gives up on benches that vary too much.
fn time_benches(
    engines: &[EngineSpec],
    end: Instant,
    can_search: bool,
    given: &Circumstances<'_>,
) -> Option<(SpeedRounds, [Option<u64>; 2])> {
    let run = |engine: usize, end| {
        // A bench would go without the options, and an argument may name the real engine.
        let program = engines[engine].source.bundle().filter(|program| program.args.is_empty());
        let program = program.filter(|_| engines.iter().all(|engine| engine.options.is_empty()))?;
        time_bench(&program.binary.path, &program.dir, end, given.cutoff.stop)
    };
    // Each goes first in every other round, so that a machine which is slowing down treats them alike.
    let round = |first: usize, end| {
        let mut both = [run(first, end)?, run(1 - first, end)?];
        both.rotate_left(first);
        Some(both)
    };
    let end = if can_search { end - end.saturating_duration_since(Instant::now()) / 2 } else { end };
    let mut next = round(0, end);
    let (mut rounds, mut counts) = (SpeedRounds::default(), next?.map(|bench| Some(bench.nodes)));
    while let Some(both) = next {
        rounds.add(speeds(both));
        counts = [0, 1].map(|engine| counts[engine].filter(|&nodes| nodes == both[engine].nodes));
        let is_hopeful = rounds.len() < LEAST_BENCHES
            || rounds.speed().is_some_and(|speed| speed.is_known_to(2.0 * PRECISION));
        let is_over = is_precise(&rounds, LEAST_BENCHES) || (can_search && !is_hopeful);
        next = if is_over { None } else { round(rounds.len() % 2, end) };
    }
    Some((rounds, counts))
}

/// As the engines report them, if both do, since that leaves their start out.
fn speeds(both: [TimedBench; 2]) -> [Rate; 2] {
    match both.map(|bench| bench.nodes_a_second) {
        [Some(one), Some(other)] => [one, other].map(|speed| Rate::of([(speed as f64, 1.0)])),
        _ => both.map(|bench| Rate::of([(bench.nodes as f64, bench.time.as_secs_f64())])),
    }
}

fn time_searches(
    look: &mut Look<'_>,
    end: Instant,
    same_play: &mut Option<bool>,
) -> Result<SpeedRounds, Error> {
    let mut positions = look.positions();
    if positions.is_empty() {
        positions.extend((0..BOOK_POSITIONS).map(|round| look.starts.opening(round)));
    }
    let mut timing = Timing::new(&look.measurer, &positions)?;
    let base_can =
        timing.run(&mut look.measurer, &positions, end, |rounds| is_precise(rounds, LEAST_ROUNDS))?;
    refuse_fault(look)?;
    if !base_can || timing.has_forfeit() {
        return Err(Error::aborted(
            "an engine forfeited a game that was being timed; `runner check` may show why",
        ));
    }
    timing.probe.deadline = Some(end + TIME_TO_CONFIRM);
    if let Some(play) = look.found.play.as_mut().filter(|_| *same_play == Some(true)) {
        let difference = play.sure_difference(&timing.probe, &timing.pairs, ClockReason::PlayDiffers)?;
        *same_play = (difference != Some(ClockReason::TooLittleTime)).then_some(difference.is_none());
    }
    Ok(timing.rounds)
}

impl Display for SpeedComparison {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { engines, rounds, .. } = self;
        let percent = |ratio: f64| format!("{:+.1}%", 100.0 * (ratio - 1.0));
        writeln!(out, "{} vs {}", engines[0], engines[1])?;
        match self.ratio.zip(self.interval) {
            Some((ratio, (low, high))) => {
                let verdict = match (low > 1.0, high < 1.0) {
                    (true, _) => "faster",
                    (_, true) => "slower",
                    _ => "no sure difference",
                };
                writeln!(out, "Speed     {ratio:.3} ({}): {verdict}", percent(ratio))?;
                let caveat = if self.is_cut_short { ", when the time ran out" } else { "" };
                writeln!(out, "Interval  {low:.3} to {high:.3} (95%){caveat}")?;
            }
            None => writeln!(out, "Speed     unknown, as the time ran out; raise --max-time")?,
        }
        let play = self
            .same_play
            .map_or("could not be compared", |is_same| if is_same { "the same" } else { "differs" });
        writeln!(out, "Play      {play}")?;
        match self.bench {
            Some([one, other]) if one == other => {
                writeln!(out, "Measured  {rounds} rounds of a bench of {one} nodes")
            }
            Some([one, other]) => {
                writeln!(out, "Measured  {rounds} rounds of benches of {one} and {other} nodes")
            }
            None => writeln!(out, "Measured  {rounds} rounds"),
        }
    }
}
