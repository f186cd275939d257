use super::*;
use crate::formats::{Lines, PgnReader};
use crate::model::diagnosis::ScoreSide;
use crate::model::diagnosis::tests::{bare, scored};
use crate::model::{Row, Status};
use crate::referee::{GameResult, Termination};
use crate::stats::{Counts, Sprt};

fn render(summary: &Summary, diagnosis: &Diagnosis, replays: &[Replay]) -> String {
    Report::new(summary.clone(), diagnosis).page(replays)
}

/// The page for these unpaired games, whose counts for the first engine are given.
fn page(engines: usize, counts: [u64; 3], test: Option<Sprt>, rows: impl Iterator<Item = Row>) -> String {
    let mut summary = Summary::of_counts(Counts::games(counts), test);
    summary.engines = (0..engines).map(|engine| format!("e{engine}")).collect();
    let mut diagnosis = Diagnosis::new(summary.engines.clone(), test);
    let mut so_far = [0; 3];
    for row in rows {
        so_far[row.half_points(0)] += 1;
        diagnosis.add(&[row], true);
        diagnosis.path.step(|| Counts::games(so_far));
    }
    let page = render(&summary, &diagnosis, &[]);
    assert!(!page.contains("NaN") && !page.contains("inf\"") && !page.contains("inf,"), "{page}");
    page
}

fn replay(pgn: &str) -> Option<serde_json::Value> {
    let lines = Lines::from_reader("test", std::io::Cursor::new(pgn.to_owned())).unwrap();
    let replay = Replay::from_pgn(1, PgnReader::new(lines).next_game().unwrap().unwrap(), ScoreSide::Mover)?;
    Some(serde_json::to_value(replay).unwrap())
}

#[test]
fn the_verdict_is_a_sentence() {
    let test = Sprt::new(0.0, 20.0).ok();
    for (counts, test, sentence) in [
        ([0, 0, 0], test, "No game was finished, so there is no verdict."),
        ([25, 0, 75], None, "e0 is stronger than e1, by about 191 Elo."),
        ([75, 0, 25], None, "e0 is weaker than e1, by about 191 Elo."),
        ([45, 0, 55], None, "After 100 games, neither e0 nor e1 is clearly stronger."),
        ([0, 0, 1], None, "e0 scored 100.0% against e1 in 1 game;"),
        (
            [250, 0, 750],
            test,
            "e0 passed the test against e1: it is stronger, by about 187 Elo.</h1> <p>1,000 games favour a lead of 20 normalized Elo over one of 0.",
        ),
        (
            [750, 0, 250],
            test,
            "e0 failed the test against e1: it is weaker, by about 187 Elo.</h1> <p>1,000 games favour a lead of 0 normalized Elo over one of 20.",
        ),
        ([2500, 0, 2500], test, "e0 failed the test against e1: it is not clearly stronger or weaker."),
        ([5, 0, 5], test, "The test of e0 against e1 is undecided after 10 games."),
    ] {
        let results = GameResult::ALL.into_iter().rev().zip(counts);
        let rows = results.flat_map(|(result, games)| (0..games).map(move |game| bare(game, [0, 1], result)));
        let page = Vec::from_iter(page(2, counts, test, rows).split_whitespace()).join(" ");
        assert!(page.contains(&format!("<h1>{sentence}")), "{sentence}");
    }
    let mut summary = Summary::of_counts(Counts::pairs([0; 5]), None);
    summary.status = Some(Status::Interrupted);
    assert!(render(&summary, &Diagnosis::new(Vec::new(), None), &[]).contains("was interrupted"));
}

#[test]
fn what_the_games_do_not_say_is_not_shown() {
    let page = page(2, [0, 9, 0], None, (1..=9).map(|game| bare(game, [0, 1], GameResult::Draw)));
    assert!(page.contains("unpaired") && page.contains("Unknown: it takes the engines' scores"));
    for section in ["alert", "llr", "elo", "endings", "lengths", "faults", "time", "workers", "games"] {
        assert!(!page.contains(&format!("id=\"{section}\"")), "{section}");
    }
}

#[test]
fn the_size_does_not_grow_with_the_games() {
    let rows = (1..=200_000).map(|game| Row {
        worker: format!("w{game}").into(),
        opening: Some(game / 2),
        plies: Some(game as u32),
        result: GameResult::ALL[crate::base::mix(game, 1) as usize % 3],
        ..scored(game, Termination::Threefold, game as i32, 0)
    });
    let page = page(2, [1, 1, 1], Sprt::new(0.0, 5.0).ok(), rows);
    assert!(page.contains("<th scope=\"row\">(others)</th><td>199,800</td>"));
    assert!(page.len() < 70_000, "{}", page.len());
}

#[test]
fn every_status_is_worded() {
    let mut summary = Summary::of_counts(Counts::pairs([0; 5]), None);
    for (status, words) in [
        (Status::OutOfTime, "reached its time limit"),
        (Status::OutOfOpenings, "ran out of openings"),
        (Status::Failed, "failed before its end"),
    ] {
        summary.status = Some(status);
        assert!(render(&summary, &Diagnosis::new(Vec::new(), None), &[]).contains(words), "{words}");
    }
}

#[test]
fn a_long_table_is_cut() {
    let rows = (0..300).map(|engine| Row {
        engines: [engine, (engine + 1) % 300],
        ..scored(engine as u64, Termination::Threefold, 0, 0)
    });
    assert!(page(300, [0, 300, 0], None, rows).contains("<th colspan=\"5\">and 44 more</th>"));
}

#[test]
fn printed_values_are_escaped() {
    let text = "<b>\"x\" & 'y'\x1b a/b &#x2f;";
    let data = context! { name => "", result => "error", message => text, details => text, seconds => 0.0 };
    let xml = templates::render("junit.xml", data);
    let escaped = "&lt;b&gt;&quot;x&quot; &amp; &#39;y&#39;\u{fffd} a/b &amp;#x2f;";
    assert!(xml.contains(&format!("<error message=\"{escaped}\">{escaped}</error>")), "{xml}");
}

#[test]
fn a_name_cannot_end_the_viewers_script() {
    let pgn = "[White \"</script><!--\"]\n\n1. e4 *";
    let lines = Lines::from_reader("test", std::io::Cursor::new(pgn)).unwrap();
    let replay =
        Replay::from_pgn(1, PgnReader::new(lines).next_game().unwrap().unwrap(), ScoreSide::Mover).unwrap();
    let mut diagnosis = Diagnosis::new(vec!["a".into(), "b".into()], None);
    diagnosis.add(&[scored(1, Termination::Threefold, 900, 900)], true);
    let page = render(&Summary::of_counts(Counts::games([0, 1, 0]), None), &diagnosis, &[replay]);
    assert!(page.contains(r#""white":"\u003c/script>\u003c!--""#), "{page}");
}

#[test]
fn a_replay_names_the_squares_that_change() {
    let castled = replay("[FEN \"4k3/8/8/8/8/8/8/1R2K3 w B - 0 7\"]\n\n7. O-O-O {why} *").unwrap();
    let changes = serde_json::json!([[
        "O-O-O",
        "why",
        [[57, "."], [58, "K"], [59, "R"], [60, "."]],
        1,
        "b - - 1 7",
        null,
        0
    ]]);
    assert_eq!((&castled["plies"], &castled["first_ply"]), (&changes, &12.into()));
    assert_eq!(replay("1. e5 *"), None);

    let long = replay(&format!("e4 e5 {} *", "Nf3 Nf6 Ng1 Ng8 ".repeat(200))).unwrap();
    assert_eq!((long["plies"].as_array().unwrap().len(), &long["first_ply"]), (600, &202.into()));
    assert_eq!(long["plies"][599][3], 201);
    let fen = "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 200 102";
    assert_eq!(long["tags"], format!("[SetUp \"1\"]\n[FEN \"{fen}\"]\n"));
}

#[test]
fn every_stored_game_is_found_by_its_number() {
    let pgn = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("results/example/games.pgn");
    let found = replays_from_run(&pgn, &Vec::from_iter(0..=21));
    let mut reader = PgnReader::new(Lines::open(&pgn, u64::MAX).unwrap());
    assert_eq!(found.len(), 20);
    for (number, found) in (1..).zip(found) {
        let read = Replay::from_pgn(number, reader.next_game().unwrap().unwrap(), ScoreSide::Mover).unwrap();
        assert_eq!(format!("{found:?}"), format!("{read:?}"));
    }
}
