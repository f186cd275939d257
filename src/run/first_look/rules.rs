//! How the first look's findings decide the way to test. Nothing here plays a game or reads the time.

use super::names_where;
use super::play::Likeness;
use super::speed::Measured;
use crate::model::GateRules;
use crate::model::gate::{ClockReason, Method, Repeatability};

/// A measurement that the choice depends on, and that has not been taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Question {
    SameBuild,
    ObeysClock,
    ObeysNodes,
    Repeats,
    Depth,
    PlaysAlike,
    Speed,
    /// For a candidate with this multiple of the base's speed.
    ClockUse(f64),
    Threads,
}

/// What is known of the candidate and the base. `None` has not been measured.
#[derive(Default)]
pub(super) struct Findings {
    pub(super) names: Vec<String>,
    pub(super) has_given_limit: bool,
    pub(super) have_equal_limits: bool,
    pub(super) are_same_engine: bool,
    pub(super) are_built_in: bool,
    /// A library user's player need not know a clock, as a program must.
    pub(super) is_linked: [bool; 2],
    pub(super) is_same_build: Option<bool>,
    pub(super) obeys_clock: Option<[bool; 2]>,
    pub(super) obeys_nodes: Option<[bool; 2]>,
    pub(super) repeats: Option<Repeatability>,
    /// The depth at which both repeat themselves, if there is one.
    pub(super) depth: Option<Option<u32>>,
    pub(super) play: Option<Likeness>,
    pub(super) speed: Option<Measured>,
    /// Why they need a clock, unless they use one alike.
    pub(super) clock_use: Option<Option<ClockReason>>,
    /// Why they need a clock, unless both work with two threads.
    pub(super) threads: Option<Option<ClockReason>>,
    /// The candidate has failed in a way that the gate's own games would show again.
    pub(super) has_fault: bool,
    pub(super) is_out_of_time: bool,
}

impl Findings {
    /// The way to test, or what to measure next. The cheapest questions come first.
    pub(super) fn choose(&self, rules: &GateRules) -> Result<Method, Question> {
        if rules.identical_pairs > 0 && self.is_same_build.ok_or(Question::SameBuild)? {
            return Ok(Method::SameBuild);
        }
        if self.has_given_limit {
            return Ok(self.by_speed_under_given_limit(rules)?.unwrap_or(Method::GivenLimit));
        }
        let obeys_clock = self.obeys_clock.ok_or(Question::ObeysClock)?;
        Ok(match self.best_method(rules, obeys_clock)? {
            // The base obeys a clock, so it is the change that broke the candidate's use of one.
            method @ Method::Clock(ClockReason::ClockUseDiffers) => method,
            Method::Clock(_) | Method::SamePlay if obeys_clock != [true; 2] => {
                Method::NoClock(names_where(&self.names, obeys_clock.map(|obeys| !obeys)))
            }
            method => method,
        })
    }

    /// Whether the play is the same, unless that cannot be told.
    pub(super) fn is_same_play(&self) -> Result<Option<bool>, Question> {
        if self.is_same_build.ok_or(Question::SameBuild)? {
            return Ok(Some(true));
        }
        if self.has_fault || self.why_not_comparable([true; 2])?.is_some() {
            return Ok(None);
        }
        let difference = &self.play.as_ref().ok_or(Question::PlaysAlike)?.difference;
        Ok((*difference != Some(ClockReason::TooLittleTime)).then_some(difference.is_none()))
    }

    /// Why the engines are not known to play alike, if they have been compared and are not.
    pub(super) fn difference(&self) -> Option<&ClockReason> {
        self.play.as_ref()?.difference.as_ref().or_else(|| self.speed.as_ref()?.difference.as_ref())
    }

    fn by_speed_under_given_limit(&self, rules: &GateRules) -> Result<Option<Method>, Question> {
        let repeats = self.repeats.as_ref().ok_or(Question::Repeats)?;
        if *repeats == Repeatability::Unknown
            || self.are_same_engine
            || !self.have_equal_limits
            || self.has_fault
            || (matches!(repeats, Repeatability::No(_)) && !self.has_exact_depth()?)
            || self.play.as_ref().ok_or(Question::PlaysAlike)?.difference.is_some()
        {
            return Ok(None);
        }
        Ok(by_speed(self.speed.as_ref().ok_or(Question::Speed)?, rules))
    }

    /// Why there is no limit under which both repeat their games, unless there is one.
    pub(super) fn why_not_comparable(&self, obeys_clock: [bool; 2]) -> Result<Option<ClockReason>, Question> {
        if self.is_out_of_time {
            return Ok(Some(ClockReason::TooLittleTime));
        }
        if self.depth.flatten().is_some() {
            return Ok(None);
        }
        // Without a clock to turn to, a player that ignores the node limit must end its searches by itself.
        let obeys_nodes =
            if obeys_clock == [true; 2] { self.obeys_nodes.ok_or(Question::ObeysNodes)? } else { [true; 2] };
        let reason = if obeys_nodes.contains(&false) {
            ClockReason::IgnoresNodes(names_where(&self.names, obeys_nodes.map(|obeys| !obeys)))
        } else {
            match self.repeats.as_ref().ok_or(Question::Repeats)? {
                Repeatability::Unknown => return Ok(Some(ClockReason::TooLittleTime)),
                Repeatability::No(_) => ClockReason::DoesNotRepeat,
                _ => return Ok(None),
            }
        };
        Ok((!self.has_exact_depth()?).then_some(reason))
    }

    fn has_exact_depth(&self) -> Result<bool, Question> {
        // A linked player that knows no depth might never return, and its thread could not be ended.
        Ok(!self.is_linked.contains(&true) && self.depth.ok_or(Question::Depth)?.is_some())
    }

    fn best_method(&self, rules: &GateRules, obeys_clock: [bool; 2]) -> Result<Method, Question> {
        if self.has_fault {
            return Ok(Method::Fault);
        }
        if let Some(reason) = self.why_not_comparable(obeys_clock)? {
            return Ok(Method::Clock(reason));
        }
        if self.are_same_engine {
            return Ok(Method::SamePlay);
        }
        match &self.play.as_ref().ok_or(Question::PlaysAlike)?.difference {
            None => self.for_same_play(rules, obeys_clock),
            Some(ClockReason::TooLittleTime) => Ok(Method::Clock(ClockReason::TooLittleTime)),
            Some(_) if rules.max_slowdown.is_some() && self.speed.is_none() => Err(Question::Speed),
            Some(_) if self.are_built_in => Ok(Method::EqualNodes),
            Some(reason) => Ok(Method::Clock(reason.clone())),
        }
    }

    fn for_same_play(&self, rules: &GateRules, obeys_clock: [bool; 2]) -> Result<Method, Question> {
        let measured = self.speed.as_ref().ok_or(Question::Speed)?;
        if let Some(method) = measured.difference.clone().map(Method::Clock).or(by_speed(measured, rules)) {
            return Ok(method);
        }
        if measured.speed.is_none() && !measured.is_instant {
            return Ok(Method::Clock(ClockReason::SpeedUnclear));
        }
        let difference = measured.speed.and_then(|speed| speed.difference());
        // Where the same moves are not enough to pass, only a gain in speed can make the candidate win.
        if rules.identical_pairs == 0 && difference.is_some() {
            return Ok(Method::Clock(ClockReason::SpeedDiffers));
        }
        // Only a linked base has been seen to obey a clock.
        if !(obeys_clock[1] && (obeys_clock[0] || self.is_linked[1])) {
            return Ok(Method::SamePlay);
        }
        let reason = match self.clock_use.clone().ok_or(Question::ClockUse(difference.unwrap_or(1.0)))? {
            None => self.threads.clone().ok_or(Question::Threads)?,
            reason => reason,
        };
        Ok(reason.map_or(Method::SamePlay, Method::Clock))
    }
}

/// How the gate ends, if the speed of the same moves does not let them pass.
fn by_speed(measured: &Measured, rules: &GateRules) -> Option<Method> {
    let (speed, limit) = (measured.speed?, rules.slowdown_of_same_play());
    if speed.is_surely_slower(limit) {
        return Some(Method::SlowerPlay);
    }
    let passes = speed.ratio >= 1.0 - limit / 100.0 && speed.rules_out_slowdown(rules.gross_slowdown());
    (!passes).then_some(Method::UnclearSpeed)
}

#[cfg(test)]
mod tests {
    use ClockReason::*;
    use Method::*;

    use super::*;
    use crate::stats::Speed;

    /// Two programs that play the same moves, at a speed that is known to within `error`, and use a clock alike.
    fn at_speed(ratio: f64, error: f64) -> Findings {
        let speed = Some(Speed { ratio, interval: (ratio - error, ratio + error) });
        Findings {
            names: vec!["new".into(), "old".into()],
            have_equal_limits: true,
            is_same_build: Some(false),
            depth: Some(None),
            threads: Some(None),
            obeys_clock: Some([true; 2]),
            obeys_nodes: Some([true; 2]),
            repeats: Some(Repeatability::Yes),
            play: Some(Likeness::default()),
            speed: Some(Measured { speed, ..Measured::default() }),
            clock_use: Some(None),
            ..Findings::default()
        }
    }

    fn other_play() -> Option<Likeness> {
        Some(Likeness { difference: Some(PlayDiffers), ..Likeness::default() })
    }

    fn choice(mut findings: Findings, change: impl FnOnce(&mut Findings)) -> Result<Method, Question> {
        change(&mut findings);
        findings.choose(&GateRules::default())
    }

    #[test]
    fn whatever_is_not_shown_to_be_the_same_gets_a_clock() {
        let with = |change: fn(&mut Findings)| choice(at_speed(1.0, 0.01), change).unwrap();
        assert_eq!(with(|_| {}), SamePlay);
        assert_eq!(with(|it| it.obeys_nodes = Some([true, false])), Clock(IgnoresNodes(vec!["old".into()])));
        assert_eq!(with(|it| it.repeats = Some(Repeatability::No(Vec::new()))), Clock(DoesNotRepeat));
        assert_eq!(with(|it| it.is_out_of_time = true), Clock(TooLittleTime));
        assert_eq!(with(|it| (it.is_out_of_time, it.has_fault) = (true, true)), Fault);
        assert_eq!(with(|it| (it.play, it.speed) = (other_play(), None)), Clock(PlayDiffers));
        assert_eq!(with(|it| (it.play, it.are_built_in) = (other_play(), true)), EqualNodes);
        assert_eq!(
            with(|it| it.speed.as_mut().unwrap().difference = Some(OnlyLongSearchesDiffer)),
            Clock(OnlyLongSearchesDiffer)
        );
        assert_eq!(with(|it| it.speed.as_mut().unwrap().speed = None), Clock(SpeedUnclear));
        assert_eq!(with(|it| it.threads = Some(Some(WorseWithThreads))), Clock(WorseWithThreads));
        assert_eq!(with(|it| it.clock_use = Some(Some(ClockUseDiffers))), Clock(ClockUseDiffers));
    }

    #[test]
    fn the_same_moves_are_judged_by_their_speed() {
        let at = |ratio, error| choice(at_speed(ratio, error), |it| it.clock_use = None);
        assert_eq!([at(0.95, 0.01), at(0.3, 0.2)], [Ok(SlowerPlay), Ok(SlowerPlay)]);
        assert_eq!([at(0.96, 0.02), at(0.99, 0.1)], [Ok(UnclearSpeed), Ok(UnclearSpeed)]);
        let passing = [at(0.975, 0.01), at(0.98, 0.07), at(1.01, 0.001)];
        assert_eq!(passing, [0.975, 1.0, 1.0].map(|at| Err(Question::ClockUse(at))));
        for (ratio, method) in [(0.08, SlowerPlay), (0.965, UnclearSpeed), (1.0, GivenLimit)] {
            assert_eq!(choice(at_speed(ratio, 0.01), |it| it.has_given_limit = true), Ok(method));
        }
        let needs_gain = GateRules { identical_pairs: 0, ..GateRules::default() };
        assert_eq!(at_speed(1.5, 0.01).choose(&needs_gain), Ok(Clock(SpeedDiffers)));
        let lenient = GateRules { max_slowdown: Some(20.0), ..GateRules::default() };
        assert_eq!(at_speed(0.85, 0.01).choose(&lenient), Ok(SamePlay));
    }

    #[test]
    fn a_depth_stands_in_for_a_node_limit_that_is_not_exact() {
        let flaws: [fn(&mut Findings); 2] =
            [|it| it.obeys_nodes = Some([false; 2]), |it| it.repeats = Some(Repeatability::No(Vec::new()))];
        for flaw in flaws {
            let at = |depth| choice(Findings { depth, ..at_speed(1.0, 0.01) }, flaw);
            assert_eq!([at(None), at(Some(Some(6)))], [Err(Question::Depth), Ok(SamePlay)]);
        }
    }

    #[test]
    fn a_depth_shows_a_slowdown_under_a_given_limit_that_is_not_exact() {
        let repeats = Some(Repeatability::No(Vec::new()));
        let slow = Findings { has_given_limit: true, repeats, ..at_speed(0.1, 0.01) };
        assert_eq!(choice(slow, |it| it.depth = Some(Some(6))), Ok(SlowerPlay));
    }

    #[test]
    fn the_same_build_needs_no_game_unless_a_gain_is_required() {
        let same = Findings { is_same_build: Some(true), ..Findings::default() };
        assert_eq!(same.choose(&GateRules::default()), Ok(SameBuild));
        assert_eq!(
            same.choose(&GateRules { identical_pairs: 0, ..GateRules::default() }),
            Err(Question::ObeysClock)
        );
    }

    #[test]
    fn a_player_that_knows_no_clock_is_given_none_unless_the_change_broke_it() {
        let linked = |ratio, obeys| Findings {
            is_linked: [true; 2],
            obeys_clock: Some(obeys),
            ..at_speed(ratio, 0.01)
        };
        let no_clock = Ok(NoClock(vec!["old".into()]));
        assert_eq!(
            choice(linked(1.0, [true, false]), |it| (it.obeys_nodes, it.clock_use) = (None, None)),
            no_clock
        );
        assert_eq!(choice(linked(1.0, [true, false]), |it| it.play = other_play()), no_clock);
        assert_eq!(choice(linked(1.0, [true, false]), |it| it.is_out_of_time = true), no_clock);
        assert_eq!(choice(linked(0.08, [false; 2]), |_| {}), Ok(SlowerPlay));
        assert_eq!(choice(linked(0.08, [false; 2]), |it| it.has_given_limit = true), Ok(SlowerPlay));
        assert_eq!(
            choice(linked(1.0, [false, true]), |it| it.clock_use = None),
            Err(Question::ClockUse(1.0))
        );
    }
}
