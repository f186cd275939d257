use super::*;
use crate::base::FrontEnd;
use crate::chess::Color;
use crate::model::{GateReason, GateRules, Row, Summary};
use crate::referee::Termination::{self, Crash, IllegalMove};
use crate::stats::Counts;

fn judge(fault: Option<&str>, base_failures: &[Termination]) -> Judge {
    judge_by(Method::EqualNodes, 0, fault, base_failures)
}

fn look(method: Method) -> FirstLook {
    let (base_failures, compared) = Default::default();
    FirstLook {
        method,
        repeats: Repeatability::Yes,
        speed: None,
        fault: None,
        base_failures,
        depth: None,
        compared,
        is_cut_short: false,
        had_given_limit: false,
    }
}

fn judge_by(
    method: Method,
    identical_pairs: u64,
    fault: Option<&str>,
    base_failures: &[Termination],
) -> Judge {
    let (fault, base_failures) = (fault.map(str::to_owned), base_failures.to_vec());
    let look = FirstLook { fault, base_failures, ..look(method) };
    Judge::new(GateRules { first_look: Some(look), identical_pairs, ..GateRules::default() })
}

/// The candidate fails in the first game as given, and the base in the second.
fn add_pair(judge: &mut Judge, failures: [Option<Termination>; 2]) {
    let [first, second] = [0, 1].map(|engine| Row {
        engines: [engine, 1 - engine],
        termination: failures[engine],
        at_fault: failures[engine].map(|_| crate::chess::Color::White),
        ..Row::default()
    });
    judge.add_pair([&first, &second], true);
}

fn decision(judge: &Judge) -> Option<GateReason> {
    let summary = Summary::of_counts(Counts::pairs([0; 5]), None);
    judge.is_decided().then(|| judge.outcome(&summary, None, FrontEnd::Library).reason)
}

#[test]
fn only_the_same_kind_of_failure_in_the_base_excuses_the_candidate() {
    for (in_look, in_pair, expected) in [
        (&[][..], None, Some(GateReason::Fault)),
        (&[], Some(IllegalMove), Some(GateReason::Fault)),
        (&[IllegalMove], None, Some(GateReason::Fault)),
        (&[], Some(Crash), None),
        (&[Crash], None, None),
    ] {
        let mut judge = judge(None, in_look);
        add_pair(&mut judge, [Some(Crash), in_pair]);
        assert_eq!(decision(&judge), expected, "{in_look:?} {in_pair:?}");
    }
}

#[test]
fn a_shared_failure_is_the_candidates_once_it_has_far_more() {
    let mut judge = judge(None, &[Crash]);
    let pairs = (1..100).find(|_| {
        add_pair(&mut judge, [Some(Crash), None]);
        judge.is_decided()
    });
    assert_eq!((pairs, decision(&judge)), (Some(13), Some(GateReason::Fault)));
}

#[test]
fn a_fault_in_the_first_look_fails_the_gate_though_it_does_not_recur() {
    let mut judge = judge(Some("it crashed"), &[]);
    for _ in 0..FirstLook::PAIRS {
        assert_eq!(decision(&judge), None);
        add_pair(&mut judge, [None, None]);
    }
    assert_eq!(decision(&judge), Some(GateReason::Fault));
}

#[test]
fn without_a_first_look_any_failure_is_the_candidates() {
    let mut judge = Judge::new(GateRules::default());
    add_pair(&mut judge, [Some(Crash); 2]);
    assert_eq!(decision(&judge), Some(GateReason::Fault));
}

#[test]
fn the_same_moves_without_a_clock_show_a_slowdown_though_no_nodes_are_reported() {
    for (candidates_millis, expected) in [(105, GateReason::Identical), (1200, GateReason::Slowdown)] {
        let mut judge = judge_by(Method::NoClock(Vec::new()), 2, None, &[]);
        let [first, second] = [[0, 1], [1, 0]].map(|engines| {
            let mut row = Row { engines, ..Row::default() };
            for (side, engine) in row.sides.iter_mut().zip(engines) {
                side.time = std::time::Duration::from_millis([candidates_millis, 100][engine]);
            }
            row
        });
        (0..2).for_each(|_| judge.add_pair([&first, &second], true));
        assert_eq!(decision(&judge), Some(expected));
    }
}

#[test]
fn a_slowdown_stands_unless_the_games_under_a_given_limit_show_other_moves() {
    let (slowdown, inconclusive) = (Some(GateReason::Slowdown), Some(GateReason::Inconclusive));
    for (method, highest, had_given_limit, moves_hash, at_fault, expected) in [
        (Method::SlowerPlay, 0.96, true, 0, None, slowdown),
        (Method::SlowerPlay, 0.96, true, 1, None, None),
        (Method::SlowerPlay, 0.96, true, 1, Some(Color::Black), slowdown),
        (Method::SlowerPlay, 0.96, false, 1, None, slowdown),
        (Method::UnclearSpeed, 0.99, true, 0, None, inconclusive),
        (Method::UnclearSpeed, 0.99, true, 1, None, None),
    ] {
        let speed = Some(crate::stats::Speed { ratio: 0.95, interval: (0.9, highest) });
        let first_look = Some(FirstLook { speed, had_given_limit, ..look(method) });
        let mut judge = Judge::new(GateRules { first_look, identical_pairs: 5, ..GateRules::default() });
        let [first, second] = [0, moves_hash]
            .map(|hash| Row { moves_hash: format!("h{hash:016x}").parse().ok(), ..Row::default() });
        let second = Row { engines: [0, 1], at_fault, ..second };
        (0..FirstLook::PAIRS).for_each(|_| judge.add_pair([&first, &second], true));
        assert_eq!(decision(&judge), expected);
    }
}
