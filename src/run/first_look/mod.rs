//! The gate's first look at both engines, which chooses how to test them.
//!
//! A clock is always fair, but slow and never the same twice. A short node limit can prove that two
//! engines play the same moves, but it cannot rank engines that differ: a pruning change that gains 25
//! Elo under a clock can lose 180 at 5,000 nodes. So whatever is not shown to be the same gets a clock.

mod choice;
mod clock_use;
mod given_limit;
mod limits;
mod measurer;
mod other_clocks;
mod play;
mod rare_positions;
mod repeats;
mod rules;
mod same_build;
mod speed;
mod speed_comparison;
mod threads;

use std::path::Path;
use std::time::Duration;

use measurer::{Measurer, depth_limit};
use play::Compared;
use rules::{Findings, Question};
pub(crate) use speed_comparison::SpeedComparison;
pub(super) use speed_comparison::compare_speed;

use super::Cutoff;
use super::request::Request;
use super::starts::Starts;
use crate::base::Error;
use crate::engines::CHESS960;
use crate::engines::uci::Declared;
use crate::formats::Opening;
use crate::model::gate::{ClockReason, Repeatability};
use crate::model::{GameSettings, GateRules, Settings, Source};
use crate::referee::EngineLimits;
use crate::workers::Probe;

/// Under a shorter one, a gain that needs a long search, such as a new history table, may not show.
const QUICK_CLOCK: &str = "2+0.02";
/// So that a busy machine does not cost games.
const TIME_MARGIN: Duration = Duration::from_millis(100);

fn clock(control: &str) -> EngineLimits {
    EngineLimits {
        tc: control.parse().ok(),
        time_margin: Some(TIME_MARGIN.into()),
        ..EngineLimits::default()
    }
}

fn names_where(names: &[String], flags: [bool; 2]) -> Vec<String> {
    names.iter().zip(flags).filter(|(_, is_set)| *is_set).map(|(name, _)| name.clone()).collect()
}

/// What the look is told of the engines and the machine, beside the settings.
pub(super) struct Circumstances<'a> {
    pub(super) request: &'a Request,
    pub(super) has_given_limit: bool,
    /// The options of the engine in each of these places.
    pub(super) declared: &'a [(usize, Declared)],
    /// In which the engines were built, if they were built here.
    pub(super) trees: Vec<&'a Path>,
    /// The games to play at once.
    pub(super) threads: usize,
    pub(super) cutoff: Cutoff<'a>,
}

/// Takes the first look of a new gate, and writes its choice into the settings.
pub(super) fn take(settings: &mut Settings, starts: &Starts, given: &Circumstances<'_>) -> Result<(), Error> {
    let Some(rules) = settings.gate.clone() else { return Ok(()) };
    let mut look = Look::new(settings, starts, given);
    let method = look.measure_until(|found| found.choose(&rules))?;
    look.set_conditions(&method, settings)?;
    settings.gate = Some(look.into_rules(method));
    Ok(())
}

struct Look<'a> {
    found: Findings,
    measurer: Measurer<'a>,
    rules: GateRules,
    starts: &'a Starts,
    given: &'a Circumstances<'a>,
    /// The kinds of clock, and the threads, under which the engines were found alike.
    also_alike: Vec<String>,
}

impl<'a> Look<'a> {
    fn new(settings: &Settings, starts: &'a Starts, given: &'a Circumstances<'a>) -> Self {
        let (setup, cutoff) = (&settings.setup, given.cutoff);
        let deadline = settings.max_time.map(|limit| cutoff.began + limit.get());
        let probe = Probe { deadline, stop: Some(cutoff.stop), ..Probe::new(setup) };
        let found = Findings {
            names: setup.names(),
            has_given_limit: given.has_given_limit,
            have_equal_limits: setup.engines[0].limits == setup.engines[1].limits,
            are_same_engine: setup.engines[0].is_same_as(&setup.engines[1]),
            are_built_in: setup.engines.iter().all(|engine| matches!(engine.source, Source::Builtin { .. })),
            is_linked: [0, 1].map(|engine| matches!(setup.engines[engine].source, Source::Custom { .. })),
            obeys_clock: given.request.gate.requires_clock.then_some([true; 2]),
            ..Findings::default()
        };
        let (measurer, rules) =
            (Measurer::new(probe, given.threads), settings.gate.clone().unwrap_or_default());
        Self { found, measurer, rules, starts, given, also_alike: Vec::new() }
    }

    /// Measures until the findings are enough to `decide`.
    fn measure_until<T>(&mut self, decide: impl Fn(&Findings) -> Result<T, Question>) -> Result<T, Error> {
        loop {
            match decide(&self.found) {
                Ok(decision) => return Ok(decision),
                Err(question) => self.answer(question)?,
            }
        }
    }

    fn answer(&mut self, question: Question) -> Result<(), Error> {
        let Self { found, measurer, starts, given, .. } = self;
        let opening = starts.opening(0);
        match question {
            Question::SameBuild => {
                let (engines, stop) = (&measurer.gate.setup.engines, given.cutoff.stop);
                found.is_same_build = Some(same_build::is_same_build(engines, &given.trees, stop));
            }
            Question::ObeysClock => {
                let obeys = |engine: usize| {
                    Ok::<_, Error>(
                        !found.is_linked[engine] || limits::obeys_clock(measurer, engine, &opening)?,
                    )
                };
                found.obeys_clock = Some([obeys(0)?, obeys(1)?]);
            }
            Question::ObeysNodes => {
                found.obeys_nodes = limits::obeys_nodes(measurer, &opening)?;
                if let Some([_, false]) = found.obeys_nodes {
                    // The base cannot play under a node limit either, whichever way each shows it.
                    measurer.failures = Default::default();
                }
                found.is_out_of_time = found.obeys_nodes.is_none();
                found.has_fault = !found.is_out_of_time && measurer.candidates_fault().is_some();
            }
            Question::Repeats if found.has_given_limit => {
                found.repeats = Some(given_limit::check(measurer, starts)?)
            }
            Question::Repeats => {
                found.repeats = Some(repeats::check_repeats(measurer, measurer.limits(), starts)?)
            }
            Question::Depth => self.try_depth(&opening)?,
            Question::PlaysAlike => {
                let offer_chess960 = given
                    .both_offer(&measurer.gate.setup, |options| options.default_of(CHESS960).is_some())
                    && measurer.gate.setup.engines.iter().all(|engine| engine.option(CHESS960).is_none());
                let is_brief = found.has_given_limit;
                found.play =
                    Some(play::compare(measurer, starts, &mut found.repeats, offer_chess960, is_brief)?);
                found.has_fault = measurer.candidates_fault().is_some();
            }
            Question::Speed => {
                let play = found.play.get_or_insert_default();
                found.speed = Some(speed::measure(measurer, play, &self.rules, !found.has_given_limit)?)
            }
            Question::ClockUse(speed) => self.found.clock_use = Some(self.compare_clocks(speed)?),
            Question::Threads => self.found.threads = Some(self.compare_threads()?),
        }
        Ok(())
    }

    /// From the first pairs, once they are played.
    fn positions(&self) -> Vec<Opening> {
        self.found.play.as_ref().map(|play| play.positions.clone()).unwrap_or_default()
    }

    fn try_depth(&mut self, opening: &Opening) -> Result<(), Error> {
        let Self { found, measurer, starts, .. } = self;
        found.depth = Some(None);
        let Some(depth) = limits::usual_depth(measurer, opening)? else { return Ok(()) };
        let repeats = repeats::check_repeats(measurer, [depth_limit(depth); 2], starts)?;
        if matches!(repeats, Repeatability::Yes | Repeatability::OnlyAfterRestart(_)) {
            found.depth = Some(Some(depth));
            // The gate's own games keep a given limit, under which they still vary.
            found.repeats.take_if(|_| !found.has_given_limit);
            for engine in &mut measurer.gate.setup.engines {
                engine.limits = EngineLimits { time_margin: engine.limits.time_margin, ..depth_limit(depth) };
            }
        }
        found.repeats.get_or_insert(repeats);
        Ok(())
    }

    fn compare_clocks(&mut self, speed: f64) -> Result<Option<ClockReason>, Error> {
        let positions = self.positions();
        if let Some(reason) = clock_use::compare(&mut self.measurer, &positions, speed)? {
            return Ok(Some(reason));
        }
        // A linked player that knows no time for a move might never return.
        let with_move_time = !self.found.is_linked.contains(&true);
        let others = other_clocks::compare(&mut self.measurer, &positions, speed, with_move_time)?;
        let alike = others.iter().flatten().map(|limits| format!(", {limits}"));
        self.also_alike.push(format!("the use of time ({QUICK_CLOCK}{})", alike.collect::<String>()));
        Ok(others.err())
    }

    fn compare_threads(&mut self) -> Result<Option<ClockReason>, Error> {
        let (setup, positions) = (&self.measurer.gate.setup, self.positions());
        let takes_two = |options: &Declared| options.takes("Threads", "2");
        if setup.most_threads() > 1 || !self.given.both_offer(setup, takes_two) {
            return Ok(None);
        }
        match threads::compare(&mut self.measurer, &positions)? {
            Compared::Alike => self.also_alike.push("two threads".into()),
            Compared::BaseCannot => {}
            Compared::Not(reason) => return Ok(Some(reason)),
        }
        Ok(None)
    }
}

impl Circumstances<'_> {
    /// Whether both are UCI programs whose options allow something.
    fn both_offer(&self, setup: &GameSettings, allow: impl Fn(&Declared) -> bool) -> bool {
        setup.engines.iter().all(|engine| matches!(engine.source, Source::Uci(_)))
            && self.declared.iter().all(|(_, options)| allow(options))
    }
}
