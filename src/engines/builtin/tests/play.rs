use super::*;
use crate::chess::Color;
use crate::chess::cpu::Baseline;
use crate::engines::Score;
use crate::engines::builtin::budget::Budget;
use crate::engines::player::bench::POSITIONS;

#[test]
fn every_version_plays_as_it_was_released() {
    let counts = Version::ALL.map(|version| crate::engines::builtin::bench(version).nodes);
    assert_eq!(counts, Version::ALL.map(Version::signature), "a change of play needs a new version");
}

#[test]
fn the_copy_for_older_processors_plays_the_same() {
    for game in POSITIONS.map(|fen| game(fen, "")) {
        for version in SEARCHING {
            let budget = Budget::new(&nodes(2000), Color::White, Default::default(), &|| false);
            let (features, mut engine) = (version.features().unwrap(), Builtin::new(version));
            let report = crate::engines::builtin::search::run(
                Baseline,
                features,
                &mut engine.memory,
                &game,
                budget,
                &mut |_| {},
            );
            assert_eq!(report, Some(fresh(version, &game, nodes(2000))));
        }
    }
}

#[test]
fn a_new_game_forgets_the_last() {
    let (first, second) = (game(START, "e2e4"), game(START, "e2e4 e7e5"));
    for version in SEARCHING {
        let expected = fresh(version, &second, nodes(3000));
        let mut engine = Builtin::new(version);
        think(&mut engine, &first, nodes(3000));
        assert_ne!(think(&mut engine, &second, nodes(3000)), expected, "{version} learns within a game");
        engine.forget();
        assert_eq!(think(&mut engine, &second, nodes(3000)), expected, "{version}");
    }
}

#[test]
fn mates_are_found_for_both_sides() {
    let fen = "7k/8/8/8/8/8/R7/1R5K w - - 0 1";
    for version in SEARCHING {
        assert_eq!(fresh(version, &game(fen, ""), depth(5)).score, Some(Score::Mate(2)), "{version}");
        assert_eq!(fresh(version, &game(fen, "a2a7"), depth(5)).score, Some(Score::Mate(-1)), "{version}");
    }
}

fn ends_in_mate(game: &Game, line: &[Move]) -> bool {
    let mut game = game.clone();
    for &mv in line {
        assert!(game.ending().is_none(), "the line runs past the end of the game");
        game.play(mv).unwrap();
    }
    is_checkmate(game.position())
}

#[test]
fn lines_are_legal_and_mate_scores_come_with_the_mate() {
    let mut mates = 0;
    for seed in 0..36 {
        let versions = [SEARCHING[seed % 3], SEARCHING[seed / 3 % 3]];
        let opening = random_game(POSITIONS[seed % POSITIONS.len()], seed as u64, 5);
        play_out(opening, versions, nodes([30, 300, 1000, 2000][seed % 4]), |game, report| {
            assert_eq!(report.pv[0], report.best);
            let claimed = match report.score {
                Some(Score::Mate(moves)) => Some(2 * moves.unsigned_abs() as usize - usize::from(moves > 0)),
                _ => None,
            };
            let is_mate = ends_in_mate(game, &report.pv);
            assert!(
                claimed.is_none_or(|plies| is_mate && plies == report.pv.len()),
                "{report:?} in {}",
                game.position()
            );
            mates += usize::from(claimed.is_some());
        });
    }
    assert!(mates > 30);
}

#[test]
fn v3_mates_a_bare_king() {
    for fen in [
        "8/8/8/4k3/8/8/1K6/6R1 w - - 0 1",
        "8/8/8/4k3/8/8/1K6/6Q1 w - - 0 1",
        "8/8/8/4k3/8/8/1K6/5BB1 w - - 0 1",
    ] {
        let end = play_out(game(fen, ""), [Version::V3; 2], nodes(1000), |_, _| {});
        assert!(is_checkmate(end.position()), "{fen} ended as {}", end.position());
    }
}

#[test]
fn each_version_beats_the_one_before() {
    for (pair, openings) in Version::ALL.windows(2).zip([5, 100, 15]) {
        let mut lead = 0;
        for (seed, color) in (0..openings).flat_map(|seed| Color::ALL.map(|color| (seed, color))) {
            let versions = if color == Color::White { [pair[1], pair[0]] } else { [pair[0], pair[1]] };
            let end = play_out(random_game(START, seed, 4), versions, nodes(300), |_, _| {});
            if is_checkmate(end.position()) {
                lead += if end.position().side_to_move() == color { -1 } else { 1 };
            }
        }
        assert!(lead >= 10, "{} leads {} by {lead} in {openings} pairs", pair[1], pair[0]);
    }
}

#[test]
fn random_depends_on_the_position_and_its_seed_alone() {
    let game = game(START, "");
    let mut engine = Builtin::new(Version::Random);
    let mut choice = |seed: u32| {
        crate::engines::set_option(&mut engine, "random", "Seed", &seed.to_string()).unwrap();
        think(&mut engine, &game, Limits::default()).best.to_bits()
    };
    let mut choices: Vec<_> = (0..200).map(&mut choice).collect();
    assert_eq!(choices, (0..200).map(&mut choice).collect::<Vec<_>>());
    choices.sort_unstable();
    choices.dedup();
    assert_eq!(choices.len(), 20);
}
