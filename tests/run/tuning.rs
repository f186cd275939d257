//! `runner tune`.

use std::collections::BTreeSet;

use chess_runner::{Engine, GameStart, OptionValue, Player, PlayerError, PlayerOption, Reply, Tune, Turn};
use rustix::process::Signal;
use serde_json::Value;

use crate::common::{Scratch, examples, scripted};

const BUILT_IN: &str =
    "tune --only 'Futility|KnightMob' --nodes 60 --max-moves 30 --resign movecount=2 score=200 --seed 1";

fn parameters(summary: &Value) -> &[Value] {
    summary["tune"]["parameters"].as_array().unwrap()
}

/// For each game of one engine in a protocol log, the values that it had.
fn values_by_game(log: &str, engine: &str, names: &[&str]) -> Vec<Vec<f64>> {
    let (mut values, mut games) = (vec![f64::NAN; names.len()], Vec::new());
    for line in log.lines().filter(|line| line.contains(engine)) {
        if let Some((name, value)) =
            line.split_once("setoption name ").and_then(|(_, rest)| rest.split_once(" value "))
        {
            values[names.iter().position(|known| *known == name).unwrap()] = value.parse().unwrap();
        } else if line.ends_with("ucinewgame") && !values[0].is_nan() {
            games.push(values.clone());
        }
    }
    games
}

#[test]
fn given_steps_follow_the_published_arithmetic_with_no_restart() {
    let scratch = Scratch::new();
    scratch.write("params.txt", "p1, int, 50, 0, 100, 4, 0.3\nF, float, 0.5, 0.4, 0.7, 0.02, 0.2\n");
    let engine = scripted("dev", "--parameters 1");
    let flags = "--games 240 --pairs-per 2 --lag 3 --nodes 1 --concurrency 1 --seed 1 --log log --out run";
    let summary = scratch.json(&format!("tune {engine} --params params.txt {flags}"));
    let (log, rows) = (scratch.read("log"), scratch.rows("run"));
    let [plus, minus] = ["dev-plus", "dev-minus"].map(|side| values_by_game(&log, side, &["P1", "F"]));
    // Sixteen closing pairs follow the 240 games.
    assert_eq!((plus.len(), log.lines().filter(|line| line.ends_with(" uci")).count()), (272, 3));

    let score = |game: usize| {
        let for_white = 2.0 * rows[game]["white_score"].parse::<f64>().unwrap() - 1.0;
        if rows[game]["white"] == "dev-plus" { for_white } else { -for_white }
    };
    for (place, (start, min, max, c_end, r_end)) in
        [(50.0, 0.0, 100.0, 4.0, 0.3), (0.5, 0.4, 0.7, 0.02, 0.2)].into_iter().enumerate()
    {
        let mut path: Vec<f64> = vec![start];
        for iteration in 0..60 {
            let (k, game) = (iteration as f64 + 1.0, 4 * iteration);
            let (c, a) =
                (c_end * (60.0 / k).powf(0.101), r_end * c_end * c_end * (66.0 / (6.0 + k)).powf(0.602));
            let (sign, lagged) =
                ((plus[game][place] - minus[game][place]).signum(), path[iteration.saturating_sub(2)]);
            let rounding = if place == 0 { 1.0 } else { 1e-9 };
            assert!((plus[game + 3][place] - (lagged + sign * c).clamp(min, max)).abs() < rounding);
            path.push(
                (path[iteration] + a / c * sign * (game..game + 4).map(score).sum::<f64>()).clamp(min, max),
            );
        }
        let stored = scratch.read("run/tune.csv");
        let stored = stored
            .lines()
            .skip(1)
            .map(|line| line.split(',').nth(place + 1).unwrap().parse::<f64>().unwrap());
        assert_eq!(stored.zip(&path).filter(|(stored, theta)| (stored - *theta).abs() < 1e-9).count(), 61);
        assert!(
            path[60] != start
                && (parameters(&summary)[place]["value"].as_f64().unwrap() - path[60]).abs() < 1e-9
        );
    }
    let [whole, float] = [0, 1].map(|place| parameters(&summary)[place]["value"].as_f64().unwrap());
    assert_eq!(scratch.read("run/options.txt"), format!("P1, {}\nF, {float}\n", whole.round()));
}

#[test]
fn one_seed_gives_one_result_at_any_concurrency_and_after_kills() {
    let (scratch, line) = (Scratch::new(), format!("{BUILT_IN} --games 2000 --sprt 0,60"));
    let alone = scratch.run(&format!("{line} --concurrency 1 --out alone --json")).json();
    assert!(alone["counted_games"].as_u64() > Some(0));
    let mut run = scratch.spawn(&format!("{line} --concurrency 5 --out run"));
    for kill in 1..=10 {
        scratch.await_games("run", 190 * kill);
        run.signal(Signal::KILL);
        run.wait();
        run = scratch.spawn("resume run --json");
    }
    for summary in [run.wait().json(), scratch.run("resume run --json").json()] {
        for field in ["tune", "fingerprint", "sprt", "games", "status"] {
            assert_eq!(summary[field], alone[field], "{field}");
        }
    }
    assert_eq!(scratch.read("run/tune.csv"), scratch.read("alone/tune.csv"));
    scratch.run("resume run --games 4000").exits(2).says("start a new one");
}

#[test]
fn bad_values_are_tuned_back_and_verified_on_fresh_openings() {
    let scratch = Scratch::new();
    let engine =
        "--engine v3 option.KnightMobilityMg=20 option.BishopMobilityMg=20 option.QueenMobilityMg=20";
    let flags = "--nodes 60 --max-moves 60 --resign movecount=2 score=700 --seed 1";
    let summary = scratch.json(&format!(
        "tune {engine} --only '(Knight|Bishop|Queen)MobilityMg' {flags} --games 2000 --sprt 0,20 --out run"
    ));
    assert_eq!(summary["sprt"]["verdict"], "H1");
    assert!(
        parameters(&summary).iter().all(|one| one["start"] == 20.0 && one["value"].as_f64() < Some(19.0)),
        "{summary}"
    );
    let rows = scratch.rows("run");
    let [tuning, test] = [&rows[..2000], &rows[2000..]]
        .map(|rows| BTreeSet::from_iter(rows.iter().map(|row| &row["opening"])));
    assert!(tuning.is_disjoint(&test) && summary["counted_games"] == rows.len() - 2000);
    assert_eq!(scratch.json("analyze run")["sprt"], summary["sprt"]);
    assert!(scratch.read("run/report.html").contains("passed its test against the start"));

    // The verification is the match that a user would play.
    let (games, engines) = (rows.len() - 2000, format!("{engine} options=run/options.txt {engine}"));
    let again = scratch.json(&format!("match {engines} {flags} --start 1001 --games {games}"));
    assert_eq!(again["pentanomial"], summary["pentanomial"]);
}

#[test]
fn a_tuning_that_finds_nothing_says_so() {
    let scratch = Scratch::new();
    let line = format!(
        "tune {} --only . --nodes 1 --games 200 --seed 1 --out run",
        scripted("dev", "--parameters 3")
    );
    scratch.run(&line).exits(0).says("may be weaker than the start").prints("0 of 3 parameters moved");
    scratch.run("analyze run").exits(2).says("a tuning with no verification");
    scratch.run("analyze run/games.csv").exits(0).says("seems to be a tuning's");
    scratch.write("params.txt", "Tempo, int, 10, 0, 20, 1, 0.0001");
    scratch.run("tune --params params.txt --nodes 1 --games 4 --verify").exits(3).says("nothing to verify");
}

#[test]
fn offsets_narrow_away_from_values_that_fail_and_the_result_keeps_earlier_values() {
    let scratch = Scratch::new();
    let engine = scripted("dev", "--parameters 2 --fault illegal-move --after 1 --only-above 62");
    let flags = "--only P1 --nodes 1 --max-moves 1 --games 2000 --max-faults 999 --seed 1 --out run";
    let summary = scratch.json(&format!("tune {engine} option.P2=7 {flags}"));
    assert!((1..400).contains(&summary["terminations"]["illegal_move"].as_u64().unwrap()), "{summary}");
    assert!(scratch.rows("run")[1500..].iter().all(|row| row["at_fault"].is_empty()));
    assert_eq!(scratch.read("run/options.txt"), "P1, 50\nP2, 7\n");
}

#[test]
fn a_crash_gives_no_gradient_and_is_reported_with_its_values() {
    let scratch = Scratch::new();
    // Only a crash could move the value, since every other game is cut short.
    let engine = scripted("dev", "--parameters 2 --fault crash --after 1 --only-above 70");
    let summary = scratch.json(&format!(
        "tune {engine} --only ^P --nodes 1 --max-moves 1 --games 40 --max-faults 99 --seed 1 --out run"
    ));
    assert!(parameters(&summary).iter().all(|parameter| parameter["value"] == 50.0));
    let fault = &summary["tune"]["faults"][0];
    assert_eq!(fault["values"]["P1"], 75.0);
    assert!(summary["warnings"].to_string().contains("with P1=75 P2="));
    assert!(scratch.read(&format!("run/faults/game-{}.txt", fault["game"])).contains("name P1 value 75\n"));
}

#[test]
fn a_library_is_tuned_alike_in_process_and_in_a_child() {
    let (scratch, library) = (Scratch::new(), examples().join("libstarter_library.so"));
    let [inside, apart] = ["off", "on"].map(|isolate| {
        scratch.json(&format!(
            "tune --engine '{}' isolate={isolate} --only . --nodes 100 --games 40 --seed 1",
            library.display()
        ))
    });
    assert_eq!((&inside["tune"], &inside["fingerprint"]), (&apart["tune"], &apart["fingerprint"]));
    assert!(
        parameters(&inside).iter().all(|one| one["name"] != "Hash" && one["value"] != one["start"]),
        "{inside}"
    );
}

#[test]
fn a_time_limit_alone_gives_a_length_that_is_stored() {
    let scratch = Scratch::new();
    let first = scratch.json(&format!("{BUILT_IN} --max-time 8s --out run"));
    let resumed = scratch.json("resume run --max-time 10m");
    assert_eq!(resumed["games"], first["tune"]["planned_games"]);
    assert_eq!(scratch.json(&format!("{BUILT_IN} --games {}", resumed["games"]))["tune"], resumed["tune"]);
}

#[test]
fn a_lag_that_idles_cores_is_named() {
    let scratch = Scratch::new();
    scratch
        .run(&format!("{BUILT_IN} --games 40 --lag 2 --concurrency 4"))
        .exits(0)
        .says("with --lag of 8 or more");
    assert!(
        !scratch.run(&format!("{BUILT_IN} --games 40 --concurrency 4")).exits(0).stderr.contains("--lag")
    );
}

#[test]
fn what_cannot_be_tuned_is_refused_before_any_game() {
    let scratch = Scratch::new();
    for (line, cause) in [
        ("Tempi,10,0,20", "the engine has no spin or string option `Tempi`"),
        ("Tempo,10,0,51", "the range 0 to 51 goes outside the 0 to 50"),
        ("Tempo,30,0,20", "the start 30 is outside"),
        ("futilitybase,60,0,90", "`futilitybase` is given twice"),
        ("Tempo,float,10,0,20,1,0.002", "`Tempo` takes only whole numbers"),
        ("Tempo,1,0.5,1.5", "`Tempo` takes whole numbers"),
    ] {
        scratch.write("params.txt", format!("FutilityBase,60,0,90\n\n{line}\n"));
        scratch
            .run("tune --params params.txt --out run")
            .exits(2)
            .says(&format!("params.txt, line 3: {cause}"));
    }
    scratch.write("one.epd", crate::common::START);
    for (flags, cause) in [
        ("", "nothing to tune"),
        ("--only Hash", "matches 0 parameters"),
        ("--only '('", "write a pattern"),
        ("--only . --engine v3 --engine v3", "give --engine once"),
        ("--only . --pairs-per 0", "1 to 10000 pairs"),
        ("--only . --spsa-alpha nan", "from 0 to 1"),
        ("--only . --verify --openings one.epd", "no opening to spare"),
        ("--only . --engine v3 options=params.txt", "params.txt, line 1: it has 4 cells"),
    ] {
        scratch.run(&format!("tune {flags} --out run")).exits(2).says(cause);
    }
    assert!(!scratch.path("run").exists());
}

#[test]
fn other_tools_files_hold_what_they_hold_and_keep_to_declared_fractions() {
    let scratch = Scratch::new();
    let engine = scripted(
        "dev",
        "--parameters 3 --log log --declare 'Base type string default 0.75 min 0.25 max 1.5'",
    );
    let tune =
        |flags: &str| scratch.run(&format!("tune {engine} {flags} --nodes 1 --max-moves 1 --games 8 --json"));
    let unused =
        (0..1500).map(|number| format!("Other{number}, int, 1, 0, 2, 1, 0.002\n")).collect::<String>();
    scratch.write(
        "params.txt",
        format!("P1, int, 50, 0, 100, 4, 0.002\nP2, int, 3, 0, 8, 0, 0.002\nP3, 7, 7, 7\n{unused}"),
    );
    let held = tune("--params params.txt --only ^P --out run").exits(0).says("one value: P2, P3");
    assert_eq!(parameters(&held.json()).len(), 1);
    assert_eq!(scratch.read("run/options.txt"), "P1, 50\nP2, 3\nP3, 7\n");
    assert!(scratch.read("log").contains("setoption name P2 value 3\n"));
    tune("--params params.txt --only ^P2").exits(2).says("the file holds them all");

    let found = tune("--only Base").exits(0).json();
    assert_eq!(["start", "min", "max"].map(|field| &parameters(&found)[0][field]), [0.75, 0.25, 1.5]);
    tune("option.Base=3 --only P1").exits(2).says("takes a number from 0.25 to 1.5");
    scratch.write("params.txt", "Base, float, 0.3, 0.0, 3.0, 0.15, 0.002");
    tune("--params params.txt").exits(2).says("0 to 3 goes outside the 0.25 to 1.5");
}

#[test]
fn an_options_file_has_a_formatted_number_only_where_the_engine_takes_a_number() {
    let scratch = Scratch::new();
    let declared =
        "--declare 'Pair type string default 1,2' --declare 'Big type spin default 0 min -9999 max 9999'";
    scratch.write("options.csv", "Pair,\"100,320\"\nBig,\"(1,500)\"\nF,50%\n");
    let engine = scripted("dev", &format!("--parameters 1 --log log {declared}"));
    scratch.json(&format!(
        "match {engine} options=options.csv --engine random --nodes 1 --max-moves 1 --games 2"
    ));
    for sent in ["Pair value 100,320\n", "Big value -1500\n", "F value 0.5\n"] {
        assert!(scratch.read("log").contains(sent), "{sent}");
    }
}

#[test]
fn weather_factorys_first_and_last_offsets_are_its_own() {
    let scratch = Scratch::new();
    scratch.write("config.json", r#"{"F": {"value": 500, "min_value": 0, "max_value": 1000, "step": 10}}"#);
    let flags =
        "--params config.json --games 160 --pairs-per 8 --nodes 1 --max-moves 1 --concurrency 1 --log log";
    scratch.json(&format!("tune {} {flags}", scripted("dev", "--parameters 1")));
    let plus = values_by_game(&scratch.read("log"), "dev-plus", &["F"]);
    // 10 / 16^0.102 and 10 / 160^0.102.
    for (values, offset) in [(&plus[0], 7.5367), (&plus[159], 5.9591)] {
        assert!(((values[0] - 500.0).abs() - offset).abs() < 1e-4, "{values:?}");
    }
}

#[test]
fn a_verification_that_the_time_cannot_hold_is_named_before_play() {
    let scratch = Scratch::new();
    let line = format!(
        "tune {} --only P1 --tc 8+0.08 --max-moves 1 --games 2 --verify --concurrency 1",
        scripted("dev", "--parameters 1")
    );
    scratch.run(&format!("{line} --max-time 8h")).exits(3).says("games for the verification, which may need");
    assert!(!scratch.run(&format!("{line} --max-time 9000h")).exits(3).stderr.contains("may need"));
}

/// Loses at once unless `Value` is within `tolerance` of 640.
struct Fragile {
    value: i64,
    tolerance: i64,
}

impl Player for Fragile {
    fn declare_options(&self) -> Vec<PlayerOption> {
        vec![PlayerOption::spin("Value", 640, -1_000_000..=1_000_000)]
    }

    fn apply_option(&mut self, _: &str, value: OptionValue<'_>) -> Result<(), PlayerError> {
        let OptionValue::Spin(value) = value else { unreachable!() };
        self.value = value;
        Ok(())
    }

    fn play(&mut self, turn: &Turn<'_>) -> Result<Reply, PlayerError> {
        let key = turn.position().key().rotate_left(self.value as u32);
        let moves = turn.position().legal_moves();
        // Of two bad values, the higher lasts longer, which draws a tuning on.
        let odds =
            if (self.value - 640).abs() <= self.tolerance { 40 } else { 2 + u64::from(self.value > 640) };
        Ok(if key.is_multiple_of(odds) {
            Reply::resign()
        } else {
            Reply::new(moves[(key >> 32) as usize % moves.len()])
        })
    }
}

#[test]
fn a_vague_range_keeps_the_value_near_its_start_and_a_ruinous_result_is_not_given() {
    let tune = |tolerance| {
        let engine = Engine::custom("fragile", move || Fragile { value: 640, tolerance });
        Tune::new(engine).only("Value").unwrap().games(200).seed(1).run().unwrap()
    };
    let (sound, ruined) = (tune(1000), tune(0));
    assert!(
        (300.0..1000.0).contains(&sound.tuned_options()[0].1) && sound.tuned_options()[0].1 != 640.0,
        "{sound}"
    );
    assert_eq!(ruined.tuned_options(), [("Value", 640.0)], "{ruined}");
    assert!(ruined.warnings()[0].contains("clearly lost to the start"), "{ruined}");
}

#[test]
fn a_result_that_fails_against_the_start_leaves_the_start_and_exit_code_1() {
    let scratch = Scratch::new();
    // Steps this large soon end at the upper bound, where both sides fail and nothing moves them back.
    scratch.write("params.txt", "P1, int, 50, 0, 100, 1, 1000");
    let engine = scripted("dev", "--parameters 1 --fault illegal-move --after 1 --only-above 60");
    let flags = "--params params.txt --nodes 1 --games 100 --lag 0 --max-faults 999 --seed 1 --json";
    for (run, test) in [("verified", "--sprt 0,20"), ("closed", "")] {
        let summary = scratch.run(&format!("tune {engine} {flags} {test} --out {run}")).exits(1).json();
        assert_eq!(summary["tune"]["rejected"], true, "{summary}");
        assert_eq!(scratch.read(&format!("{run}/options.txt")), "P1, 50\n");
        assert!(scratch.read(&format!("{run}/report.html")).contains("the start values stand"));
    }
}

/// Resigns sooner the further `Best` is from 40, in a range that is far too wide.
#[derive(Default)]
struct Picky {
    value: i64,
    moves: i64,
}

impl Player for Picky {
    fn declare_options(&self) -> Vec<PlayerOption> {
        vec![PlayerOption::spin("Best", 25, 0..=5000)]
    }

    fn apply_option(&mut self, _: &str, value: OptionValue<'_>) -> Result<(), PlayerError> {
        let OptionValue::Spin(value) = value else { unreachable!() };
        self.value = value;
        Ok(())
    }

    fn new_game(&mut self, _: &GameStart<'_>) -> Result<(), PlayerError> {
        self.moves = 0;
        Ok(())
    }

    fn play(&mut self, turn: &Turn<'_>) -> Result<Reply, PlayerError> {
        let (key, moves) = (turn.position().key(), turn.position().legal_moves());
        self.moves += 1;
        let resigns = (key % 4000) < 200 + (self.value - 40).pow(2) as u64 || self.moves > 50;
        Ok(if resigns { Reply::resign() } else { Reply::new(moves[(key >> 32) as usize % moves.len()]) })
    }
}

#[test]
fn the_builder_finds_a_players_best_value() {
    let tune = Tune::new(Engine::custom("picky", Picky::default)).only("best").unwrap();
    let summary = tune.games(10_000).seed(1).run().unwrap();
    let [(name, value)] = summary.tuned_options()[..] else { panic!("{summary}") };
    assert!(name == "Best" && (37.0..=43.0).contains(&value), "{summary}");
}

#[test]
fn every_change_sends_the_tuned_parameters_in_their_declared_order_and_then_the_last() {
    let scratch = Scratch::new();
    scratch.write_engine("dev", "set -- --parameters 4");
    scratch.write("params.txt", "P3, int, 50, 49, 51, 0.5, 0.002\nP1, int, 50, 0, 100, 4, 0.002\n");
    scratch.json("tune --engine ./dev option.F=0.25 option.Hash=1 --params params.txt --games 40 --nodes 1 --concurrency 1 --log log");
    let log = scratch.read("log");
    let sent: Vec<_> = log
        .lines()
        .filter(|line| line.contains("dev-plus"))
        .filter_map(|line| line.split_once("setoption name "))
        .collect();
    let in_games: Vec<_> =
        sent.iter().map(|(_, option)| *option).skip_while(|option| !option.starts_with('P')).collect();
    assert!(in_games.len() > 30, "{log}");
    for change in in_games.chunks(3) {
        assert!(
            change[0].starts_with("P1 ") && change[1].starts_with("P3 ") && change[2] == "F value 0.25",
            "{change:?}"
        );
    }
}

#[test]
fn a_tuning_that_is_timed_first_reads_a_piped_book_once() {
    let book = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1";
    let line = format!("echo '{book}' | \"$0\" {BUILT_IN} --openings /dev/stdin --max-time 4s --out run");
    Scratch::new().shell(&line).says("timed first").says("Records are in run");
}
