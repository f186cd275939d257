//! How the first look's findings decide the way to test. Nothing here plays a game or reads the time.

use super::names_where;
use super::speed::Measured;
use crate::model::GateRules;
use crate::model::gate::{ClockReason, Method, Repeatability};

/// A measurement that the choice depends on, and that has not been taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Question {
    ObeysClock,
    ObeysNodes,
    Repeats,
    PlaysAlike,
    Speed,
    /// For a candidate with this multiple of the base's speed.
    ClockUse(f64),
}

/// What is known of the candidate and the base. `None` has not been measured.
#[derive(Default)]
pub(super) struct Findings {
    pub(super) names: Vec<String>,
    pub(super) has_given_limit: bool,
    pub(super) are_same_engine: bool,
    pub(super) are_built_in: bool,
    /// A library user's player need not know a clock, as a program must.
    pub(super) is_linked: [bool; 2],
    pub(super) obeys_clock: Option<[bool; 2]>,
    pub(super) obeys_nodes: Option<[bool; 2]>,
    pub(super) repeats: Option<Repeatability>,
    pub(super) is_same_play: Option<bool>,
    pub(super) speed: Option<Measured>,
    /// Why they need a clock, unless they use one alike.
    pub(super) clock_use: Option<Option<ClockReason>>,
    /// The candidate has failed in a way that the gate's own games would show again.
    pub(super) has_fault: bool,
    pub(super) is_out_of_time: bool,
}

impl Findings {
    /// The way to test, or what to measure next. The cheapest questions come first.
    pub(super) fn choose(&self, rules: &GateRules) -> Result<Method, Question> {
        if self.has_given_limit {
            return Ok(if self.is_slower_under_given_limit(rules)? {
                Method::SlowerPlay
            } else {
                Method::GivenLimit
            });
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

    /// A linked player may be unable to play without the given limit, so its speed is checked under that.
    fn is_slower_under_given_limit(&self, rules: &GateRules) -> Result<bool, Question> {
        let repeats = self.repeats.as_ref().ok_or(Question::Repeats)?;
        Ok(self.is_linked.contains(&true)
            && matches!(repeats, Repeatability::Yes | Repeatability::OnlyAfterRestart(_))
            && !self.is_out_of_time
            && self.is_same_play.ok_or(Question::PlaysAlike)?
            && self.speed.ok_or(Question::Speed)?.is_slower_play(rules))
    }

    fn best_method(&self, rules: &GateRules, obeys_clock: [bool; 2]) -> Result<Method, Question> {
        if self.has_fault {
            return Ok(Method::Fault);
        }
        if self.is_out_of_time {
            return Ok(Method::Clock(ClockReason::TooLittleTime));
        }
        // Without a clock to turn to, a player that ignores the node limit must end its searches by itself.
        if obeys_clock == [true; 2] {
            let ignoring = self.obeys_nodes.ok_or(Question::ObeysNodes)?.map(|obeys| !obeys);
            if ignoring.contains(&true) {
                return Ok(Method::Clock(ClockReason::IgnoresNodes(names_where(&self.names, ignoring))));
            }
        }
        match self.repeats.as_ref().ok_or(Question::Repeats)? {
            Repeatability::Unknown => Ok(Method::Clock(ClockReason::TooLittleTime)),
            Repeatability::No(_) => Ok(Method::Clock(ClockReason::DoesNotRepeat)),
            _ if self.are_same_engine => Ok(Method::SamePlay),
            _ if self.is_same_play.ok_or(Question::PlaysAlike)? => self.for_same_play(rules, obeys_clock),
            _ if rules.max_slowdown.is_some() && self.speed.is_none() => Err(Question::Speed),
            _ if self.are_built_in => Ok(Method::EqualNodes),
            _ => Ok(Method::Clock(ClockReason::PlayDiffers)),
        }
    }

    fn for_same_play(&self, rules: &GateRules, obeys_clock: [bool; 2]) -> Result<Method, Question> {
        let measured = self.speed.ok_or(Question::Speed)?;
        let difference = match measured.speed {
            _ if measured.has_forfeits => return Ok(Method::Clock(ClockReason::ForfeitsInLongSearches)),
            _ if !measured.is_same_play => return Ok(Method::Clock(ClockReason::OnlyLongSearchesDiffer)),
            _ if measured.is_slower_play(rules) => return Ok(Method::SlowerPlay),
            Some(speed) if speed.is_precise() => speed.difference(),
            _ => return Ok(Method::Clock(ClockReason::SpeedUnclear)),
        };
        // Where the same moves are not enough to pass, only a gain in speed can make the candidate win.
        if rules.identical_pairs == 0 && difference.is_some() {
            return Ok(Method::Clock(ClockReason::SpeedDiffers));
        }
        // Only a linked base has been seen to obey a clock.
        if !(obeys_clock[1] && (obeys_clock[0] || self.is_linked[1])) {
            return Ok(Method::SamePlay);
        }
        let clock_use = self.clock_use.clone().ok_or(Question::ClockUse(difference.unwrap_or(1.0)))?;
        Ok(clock_use.map_or(Method::SamePlay, Method::Clock))
    }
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
            obeys_clock: Some([true; 2]),
            obeys_nodes: Some([true; 2]),
            repeats: Some(Repeatability::Yes),
            is_same_play: Some(true),
            speed: Some(Measured { speed, is_same_play: true, has_forfeits: false }),
            clock_use: Some(None),
            ..Findings::default()
        }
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
        assert_eq!(with(|it| (it.is_same_play, it.speed) = (Some(false), None)), Clock(PlayDiffers));
        assert_eq!(with(|it| (it.is_same_play, it.are_built_in) = (Some(false), true)), EqualNodes);
        assert_eq!(with(|it| it.speed.as_mut().unwrap().is_same_play = false), Clock(OnlyLongSearchesDiffer));
        assert_eq!(with(|it| it.speed.as_mut().unwrap().has_forfeits = true), Clock(ForfeitsInLongSearches));
        assert_eq!(with(|it| it.clock_use = Some(Some(ClockUseDiffers))), Clock(ClockUseDiffers));
    }

    #[test]
    fn the_same_moves_are_judged_by_their_speed() {
        let at = |ratio, error| choice(at_speed(ratio, error), |it| it.clock_use = None);
        assert_eq!([at(0.85, 0.04), at(0.3, 0.2)], [Ok(SlowerPlay), Ok(SlowerPlay)]);
        assert_eq!(at(0.85, 0.1), Ok(Clock(SpeedUnclear)));
        assert_eq!([at(0.88, 0.03), at(1.01, 0.001)], [0.88, 1.0].map(|at| Err(Question::ClockUse(at))));
        let needs_gain = GateRules { identical_pairs: 0, ..GateRules::default() };
        assert_eq!(at_speed(1.5, 0.01).choose(&needs_gain), Ok(Clock(SpeedDiffers)));
        let strict = GateRules { max_slowdown: Some(3.0), ..GateRules::default() };
        assert_eq!(at_speed(0.95, 0.01).choose(&strict), Ok(SlowerPlay));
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
        assert_eq!(choice(linked(1.0, [true, false]), |it| it.is_same_play = Some(false)), no_clock);
        assert_eq!(choice(linked(1.0, [true, false]), |it| it.is_out_of_time = true), no_clock);
        assert_eq!(choice(linked(0.08, [false; 2]), |_| {}), Ok(SlowerPlay));
        assert_eq!(choice(linked(0.08, [false; 2]), |it| it.has_given_limit = true), Ok(SlowerPlay));
        assert_eq!(choice(at_speed(0.08, 0.01), |it| it.has_given_limit = true), Ok(GivenLimit));
        assert_eq!(
            choice(linked(1.0, [false, true]), |it| it.clock_use = None),
            Err(Question::ClockUse(1.0))
        );
    }
}
