use super::*;
use crate::engines::Score;

const SEEING: [Version; 2] = [Version::V2, Version::V3];
const LEVEL: Option<Score> = Some(Score::Centipawns(0));

fn is_winning(report: &Report) -> bool {
    matches!(report.score, Some(Score::Centipawns(200..) | Score::Mate(1..)))
}

#[test]
fn insufficient_material_scores_zero() {
    let bare_kings = game("k7/8/8/8/3K4/8/8/8 w - - 0 1", "");
    let lone_bishop = game("k7/8/8/8/3K4/8/3B4/8 w - - 0 1", "");
    for version in SEEING {
        assert_eq!(fresh(version, &bare_kings, depth(4)).score, LEVEL);
        assert_eq!(fresh(version, &lone_bishop, depth(4)).score, LEVEL);
    }
    assert_ne!(fresh(Version::V1, &bare_kings, depth(4)).score, LEVEL);
    assert!(is_winning(&fresh(Version::V1, &lone_bishop, depth(4))));
}

#[test]
fn a_clock_of_100_scores_zero() {
    for clock in [96, 99, 100] {
        let game = game(&format!("8/8/8/4k3/8/8/1K6/6Q1 w - - {clock} 90"), "");
        for version in SEEING {
            assert_eq!(fresh(version, &game, depth(5)).score, LEVEL, "{version} at {clock}");
        }
        assert!(is_winning(&fresh(Version::V1, &game, depth(5))));
    }
}

#[test]
fn mate_on_the_hundredth_ply_is_mate() {
    let game = game("7k/8/6K1/8/8/8/8/R7 w - - 99 90", "");
    for version in SEARCHING {
        let report = fresh(version, &game, depth(3));
        assert_eq!((report.best, report.score), (uci(game.position(), "a1a8"), Some(Score::Mate(1))));
    }
}

#[test]
fn a_mate_beyond_the_end_of_the_game_is_not_reported_as_one() {
    let report = fresh(Version::V1, &game("7k/8/5K2/8/8/8/8/R7 w - - 99 90", ""), depth(5));
    assert_eq!((report.score, report.pv.len()), (Some(Score::Centipawns(20_000)), 1));
}

/// The move that a version likes best is made to lead to a position already seen.
#[test]
fn the_winning_side_avoids_a_repetition() {
    let (fen, limits) = ("8/8/8/4k3/8/8/1K6/6R1 w - - 0 1", depth(1));
    for version in SEARCHING {
        let mut game = game(fen, "");
        let favourite = fresh(version, &game, limits).best;
        game.play(favourite).unwrap();
        let away = game.position().legal_moves()[0];
        game.play(away).unwrap();
        for mv in [favourite, away] {
            game.play(uci(game.position(), &format!("{}{}", mv.to(), mv.from()))).unwrap();
        }
        let report = fresh(version, &game, limits);
        assert!(is_winning(&report));
        assert_eq!(report.best == favourite, version == Version::V1, "{version}");
    }
}

#[test]
fn the_losing_side_finds_a_perpetual_check() {
    let game = game("6k1/6p1/8/7Q/8/7K/qr6/r7 w - - 0 1", "");
    for version in SEEING {
        assert_eq!(fresh(version, &game, depth(8)).score, LEVEL, "{version}");
    }
    assert!(matches!(fresh(Version::V1, &game, depth(5)).score, Some(Score::Centipawns(..-500))));
}
