//! Made-up matches with known faults, and real moves with known turning points.

use std::sync::Arc;
use std::time::Duration;

use super::course::Stretch;
use super::tests::bare;
use super::*;
use crate::base::Rng;
use crate::chess::{Position, Variant};
use crate::model::SideFigures;
use crate::referee::GameResult;

/// How the first engine differs from the second.
#[derive(Clone, Copy, Default)]
struct Flaws {
    /// The log-odds that it loses a decisive game; then what is added to them in endings, and under attack.
    weakness: f64,
    in_endings: f64,
    under_attack: f64,
    /// The share of the draws that it does not see coming.
    unseen_draws: f64,
    /// The shares of speed, and of time after move 30, that it lacks.
    slowness: f64,
    haste: f64,
}

fn game(random: &mut Rng, number: u64, first: Color, flaws: Flaws) -> Row {
    let (phase, material) = [
        (Phase::Opening, Material::Queens),
        (Phase::Middlegame, Material::Queens),
        (Phase::Middlegame, Material::NoQueens),
        (Phase::Ending, Material::RookEnding),
        (Phase::Ending, Material::QueenEnding),
        (Phase::Ending, Material::MinorEnding),
    ][random.below(6) as usize];
    let is_king_attack = material == Material::Queens && random.below(2) == 0;
    let odds = flaws.weakness
        + flaws.in_endings * f64::from(phase == Phase::Ending)
        + flaws.under_attack * f64::from(is_king_attack);
    let loser = if random.fraction() < 1.0 / (1.0 + (-odds).exp()) { first } else { !first };
    let is_drawn = random.fraction() < 0.4;
    let mut course = Course::default();
    course.scores.turning_point =
        (!is_drawn).then_some(TurningPoint { ply: 40, phase, material, is_king_attack });
    let sides = Color::ALL.map(|side| {
        let flaws = if side == first { flaws } else { Flaws::default() };
        for (place, stretch) in course.stretches[side.index()].iter_mut().enumerate() {
            let millis = (500.0 + 1000.0 * random.fraction()) * (1.0 - flaws.haste * f64::from(place >= 3));
            *stretch = Stretch { moves: 10, millis: millis as f32, ..Stretch::default() };
        }
        SideFigures {
            nodes: (1e6 * (1.0 + random.fraction() / 5.0) * (1.0 - flaws.slowness)) as u64,
            time: Duration::from_secs(8),
            peak_score: Some(random.below(360) as i32),
            last_score: Some(if random.fraction() < 0.02 + flaws.unseen_draws { 250 } else { 0 }),
        }
    });
    let engines = if first == Color::White { [0, 1] } else { [1, 0] };
    let (result, ending) = if is_drawn {
        (GameResult::Draw, Termination::Threefold)
    } else {
        (GameResult::loss_for(loser), Termination::Checkmate)
    };
    Row { sides, termination: Some(ending), course: Some(Arc::new(course)), ..bare(number, engines, result) }
}

fn claims_under(is_timed: bool, seed: u64, pairs: u64, flaws: Flaws) -> Vec<String> {
    let conditions = Conditions { is_timed, keeps_nodes: false };
    let mut diagnosis = Diagnosis::new(vec!["a".into(), "b".into()], None).under(conditions);
    let mut random = Rng::new(seed);
    for pair in 0..pairs {
        diagnosis.add(
            &Color::ALL.map(|side| game(&mut random, 2 * pair + 1 + side.index() as u64, side, flaws)),
            true,
        );
    }
    let (name, causes) = diagnosis.causes().unwrap_or_default();
    assert!(causes.iter().all(|cause| cause.examples.len() == 3));
    causes.iter().map(|cause| format!("{name} {}", cause.claim)).collect()
}

fn claims(seed: u64, pairs: u64, flaws: Flaws) -> Vec<String> {
    claims_under(true, seed, pairs, flaws)
}

#[test]
fn equal_or_merely_weaker_engines_get_a_cause_in_at_most_one_run_in_20() {
    for (weakness, pairs) in [(0.0, 20), (0.0, 200), (0.3, 200), (1.0, 50)] {
        let flaws = Flaws { weakness, ..Flaws::default() };
        let alarms = (0..200).filter(|&seed| !claims(seed, pairs, flaws).is_empty()).count();
        assert!(alarms <= 10, "{alarms} of 200 runs of {pairs} pairs, with a weakness of {weakness}");
    }
}

#[test]
fn each_fault_is_named_and_no_other() {
    let weaker = Flaws { weakness: 0.3, ..Flaws::default() };
    for (flaws, claim) in [
        (Flaws { in_endings: 1.2, ..weaker }, "a loses in the ending"),
        (Flaws { in_endings: -1.5, ..Flaws::default() }, "b loses in the ending"),
        (Flaws { under_attack: 2.5, ..weaker }, "a loses to attacks on its king"),
        (Flaws { unseen_draws: 0.2, ..weaker }, "a loses half points to draws that it does not detect"),
        (Flaws { slowness: 0.2, ..weaker }, "a is slower"),
        (Flaws { haste: 0.5, ..weaker }, "a takes too little time from its clock"),
    ] {
        assert_eq!(claims(1, 1000, flaws), [claim]);
    }
}

#[test]
fn speed_is_no_cause_where_it_cannot_explain_the_loss() {
    let slower = Flaws { weakness: 1.0, slowness: 0.5, ..Flaws::default() };
    assert_eq!(claims(1, 300, slower), ["a is slower"]);
    assert!(claims_under(false, 1, 300, slower).is_empty());
    assert!(claims(1, 300, Flaws { slowness: 0.05, ..slower }).is_empty());
    assert!(claims(1, 300, Flaws { weakness: 0.0, ..slower }).is_empty());
}

/// Of a game that White won, in which each move has the mover's score.
fn turning_point(fen: &str, moves: &[(&str, i32)]) -> TurningPoint {
    let reports = Vec::from_iter(
        moves.iter().map(|&(_, score)| MoveReport { score: Some(score), ..Default::default() }),
    );
    let game = PlayedMoves {
        start: &Position::from_fen(fen, Variant::Standard).unwrap(),
        book_plies: 6,
        reports: &reports,
        score_side: ScoreSide::Mover,
        result: GameResult::WhiteWins,
    };
    Course::new(game, |ply, position| position.parse_san(moves[ply].0).ok()).scores.turning_point.unwrap()
}

#[test]
fn a_game_turns_where_both_engines_agree_for_good() {
    let turn = |last_doubt| {
        let moves =
            [("Qxd8+", 300), ("Rxd8", -300), ("Kf1", 300), ("Rd2", last_doubt), ("Kg1", 300), ("Kf8", -200)];
        let turn = turning_point("r2q2k1/5ppp/8/8/8/8/5PPP/R2Q2K1 w - - 0 1", &moves);
        (turn.ply, turn.phase, turn.material, turn.is_king_attack)
    };
    assert_eq!(turn(-200), (6, Phase::Middlegame, Material::Queens, false));
    assert_eq!(turn(-199), (10, Phase::Ending, Material::RookEnding, false));
}

#[test]
fn an_attack_takes_a_queen_and_another_piece_near_the_king() {
    let moves = [("a3", 500), ("a6", -500), ("b3", 500), ("b6", -500), ("c3", 500)];
    let is_attack =
        |ranks| turning_point(&format!("5rk1/ppp2ppp/8/{ranks}/8/PPP5/1K6 w - - 0 1"), &moves).is_king_attack;
    assert_eq!(["6NQ/8", "6NR/8", "7Q/N7"].map(is_attack), [true, false, false]);
}
