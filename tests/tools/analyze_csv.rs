//! `runner analyze` on our own runs, and on CSV as spreadsheets save it.

use std::io::Write;

use serde_json::{Value, json};

use crate::common::{Row, Scratch};

const AWKWARD: &str = r#"=1+1 <b>"x""#;
const FIGURES: [&str; 8] =
    ["engines", "counted_games", "wins", "draws", "losses", "pentanomial", "elo", "elo_error"];

fn played(flags: &str) -> (Scratch, Value) {
    let scratch = Scratch::new();
    let line = format!(
        "match --engine v2 'name={AWKWARD}' --engine v1 --nodes 100 --seed 5 --out run --json {flags}"
    );
    let summary = scratch.run(&line).json();
    (scratch, summary)
}

#[track_caller]
fn assert_same_figures(found: &Value, due: &Value, what: &str) {
    assert!(due["elo"].is_number());
    for field in FIGURES {
        assert_eq!(found[field], due[field], "{field} of {what}");
    }
}

#[test]
fn a_runs_folder_csv_and_pgn_give_its_summary() {
    let (scratch, live) = played("--games 40 --sprt 0,5");
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packed.write_all(scratch.read("run/games.pgn").as_bytes()).unwrap();
    scratch.write("packed", packed.finish().unwrap());
    for input in ["run", "run/games.csv --sprt 0,5", "run/games.pgn --sprt 0,5", "packed --sprt 0,5"] {
        let found = scratch.json(&format!("analyze {input}"));
        assert_same_figures(&found, &live, input);
        for field in ["games", "fingerprint", "sprt", "terminations", "faults"] {
            assert_eq!(found[field], live[field], "{field} of {input}");
        }
        assert_eq!((&found["engines"][0], &found["warnings"]), (&json!(AWKWARD), &json!([])));
    }

    let pooled = scratch.json("analyze run run/games.pgn run/games.csv --csv all.csv");
    assert_same_figures(&pooled, &live, "the pool");
    assert_eq!((&pooled["games"], &pooled["duplicate_pairs"]), (&json!(120), &json!(40)));
    assert_same_figures(&scratch.json("analyze all.csv"), &live, "the pool's CSV");

    scratch.run("analyze run/games.csv --csv copy.csv").exits(0);
    assert_eq!(scratch.read("copy.csv"), scratch.read("run/games.csv"));
    scratch.run("analyze run/games.pgn --csv moves.csv --report page.html").exits(0);
    assert!(!scratch.read("page.html").contains(AWKWARD));
    let from_pgn = csv::Reader::from_path(scratch.path("moves.csv")).unwrap().into_deserialize::<Row>();
    for (found, due) in from_pgn.map(Result::unwrap).zip(scratch.rows("run")) {
        let is_exact = |column: &&String| !column.ends_with("_ms") && !column.ends_with("_nodes");
        due.keys().filter(is_exact).for_each(|column| assert_eq!(found[column], due[column], "{column}"));
    }
}

#[test]
fn inputs_are_never_overwritten() {
    let (scratch, _) = played("--games 2");
    let before = scratch.read("run/games.csv");
    scratch.write("copy.csv", &before);
    scratch.run("analyze copy.csv --csv ./run/../copy.csv").exits(2).says("is an input");
    scratch.run("analyze run --report run/games.pgn").exits(2).says("is an input");
    scratch.run("analyze run/games.pgn --csv run/games.csv").exits(2).says("a run's record");
    std::fs::hard_link(scratch.path("copy.csv"), scratch.path("link")).unwrap();
    scratch.run("analyze copy.csv --report link").exits(0);
    assert_eq!([scratch.read("copy.csv"), scratch.read("run/games.csv")], [before.clone(), before]);
}

#[test]
fn a_file_cut_anywhere_gives_the_whole_pairs_before_the_cut() {
    let (scratch, _) = played("--games 4");
    let (csv, pgn) = (scratch.read("run/games.csv"), scratch.read("run/games.pgn"));
    let last_row = csv.trim_end().rfind('\n').unwrap();
    for cut in (last_row + 2..csv.len() - 3).step_by(5) {
        scratch.write("run/games.csv", &csv[..cut]);
        let found =
            scratch.run("analyze run --json").exits(0).says("line 5: the last line is cut short").json();
        assert_eq!([&found["games"], &found["counted_games"], &found["half_pairs"]], [3, 2, 1]);
    }
    let last_game = pgn.rfind("[Event").unwrap();
    for cut in (last_game + 1..last_game + 500).step_by(13) {
        scratch.write("cut.pgn", &pgn[..cut]);
        let found = scratch.json("analyze cut.pgn");
        assert_eq!(
            [&found["counted_games"], &found["half_pairs"], &found["unfinished_games"]],
            [2, 1, 1],
            "{cut}"
        );
    }
}

#[test]
fn what_a_spreadsheet_saves_gives_the_same_figures() {
    let (scratch, live) = played("--games 20");
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).from_path(scratch.path("run/games.csv")).unwrap();
    let mut table: Vec<Vec<String>> = reader.deserialize().map(Result::unwrap).collect();
    table[1..].sort_by_key(|row| (row[5].clone(), row[14].clone()));
    table[0].iter_mut().for_each(|heading| *heading = heading.to_uppercase().replace('_', " "));
    for row in &mut table[1..] {
        row[5] = row[5].replace("1/2", "½").replace("1-0", "Jan-00").replace("0-1", "36526");
        row[6] = row[6].replace('.', ",");
    }
    for delimiter in *b",;\t" {
        let mut writer =
            csv::WriterBuilder::new().delimiter(delimiter).flexible(true).from_writer(Vec::new());
        writer.write_record(["White, black and the result"]).unwrap();
        for row in &table {
            writer.write_record(row.iter().rev().map(String::as_str).chain(["a\n\"note\""])).unwrap();
            writer.write_record(["", "", ""]).unwrap();
        }
        let text = String::from_utf8(writer.into_inner().unwrap()).unwrap();
        // A heading has one line.
        let text = format!("\u{feff}{}", text.replacen("a\n", "a", 1).replace('\n', "\r\n"));
        for bytes in [text.encode_utf16().flat_map(u16::to_le_bytes).collect(), text.into_bytes()] {
            scratch.write("saved.csv", bytes);
            let found = scratch.json("analyze saved.csv");
            assert_same_figures(&found, &live, "the saved file");
            assert_eq!((&found["fingerprint"], &found["warnings"]), (&live["fingerprint"], &json!([])));
        }
    }
}

#[test]
fn what_is_ambiguous_is_refused_with_its_line() {
    let scratch = Scratch::new();
    for (text, message) in [
        ("white,black,result\na,b,1-0\nb,a,1-Jan\n", "line 3: `1-Jan` is not a result"),
        ("white,black,result,white_score\na,b,1-0,0\n", "line 2: result `1-0` contradicts"),
        ("white,black,white_score\na,b,0,5\n", "line 2: the row has 4 cells"),
        ("title\nwhite,black,outcome\n", "line 2: no column is headed `result`"),
        ("white,black,result,Result\n", "line 1: two columns"),
        ("white,black,result\n\"a,b,1-0\nb,a,1-0\n", "line 2: a quotation mark"),
        ("white,black,result\na,,1-0\n", "line 2: an engine's name is missing"),
        (
            "pair,white,black,result\n1,a,b,1-0\n1,a,b,1-0\n",
            "line 3: this game has the same pair and colours",
        ),
        (
            "pair,white,black,result\n1,a,b,1-0\n1,b,a,1-0\n2,a,b,0-1\n1,a,b,0-1\n",
            "line 5: this is a third game",
        ),
        ("white,black,result\na,a,1-0\n", "one name on both sides"),
        ("white,black,result\na,b,1-0\na,\"b\nc\",1-0\n", "line 3: the name `b\\nc` has a line break"),
        ("", "the file is empty"),
    ] {
        scratch.write("bad.csv", text);
        scratch.run("analyze bad.csv").exits(2).says(message);
    }
}

#[test]
fn unpaired_and_mixed_games_are_counted_singly() {
    let scratch = Scratch::new();
    scratch.write("single.csv", "White,Black,Result\na,b,1-0\na,b,1-0\nb,a,1/2-1/2\nb,a,1-0\na,b,*");
    scratch.write("paired.csv", "pair,white,black,result\n1,b,a,0-1\n1,a,b,1-0\n");
    let due = scratch.json("stats --counts 1,1,2");
    let found = scratch
        .run("analyze single.csv ./single.csv --json")
        .says("given twice")
        .says("line 6: 1 unfinished")
        .json();
    assert_eq!(
        (&found["elo"], &found["pentanomial"], &found["games"]),
        (&due["elo"], &Value::Null, &json!(4))
    );
    assert_eq!(found["fingerprint"], Value::Null);

    let mixed = scratch
        .run("analyze single.csv paired.csv --json --csv both.csv")
        .says("2 games are paired and 4 unpaired")
        .json();
    assert_eq!((&mixed["wins"], &mixed["pentanomial"]), (&json!(4), &Value::Null));
    assert_same_figures(&scratch.json("analyze both.csv"), &mixed, "the mixed CSV");

    scratch.write("twin.csv", scratch.read("paired.csv"));
    assert_eq!(scratch.json("analyze paired.csv twin.csv")["pentanomial"], json!([2, 0, 0, 0, 0]));
    scratch.write(
        "labels.csv",
        "game,pair,white,black,result\n0,0,a,b,1-0\n1,x,a,b,0-1\n2,0,b,a,0-1\n3,x,b,a,0-1\n",
    );
    assert_eq!(scratch.json("analyze labels.csv")["pentanomial"], json!([0, 0, 1, 0, 1]));
    let table = &scratch.json("analyze single.csv --by colour --candidate b")["tables"][0]["groups"];
    assert_eq!(
        table[0],
        json!({"name": "white", "games": 2, "wins": 1, "draws": 1, "losses": 0, "score": 0.75})
    );
    assert_eq!(table[1]["losses"], 2);
}

#[test]
fn three_engines_have_no_two_engine_figures_until_two_are_chosen() {
    let scratch = Scratch::new();
    scratch.write("three.csv", "pair,white,black,result\n1,a,b,1-0\n1,b,a,1-0\n2,b,c,1-0\n2,c,b,0-1\n");
    let all = scratch.run("analyze three.csv --sprt 0,5 --json").exits(0).says("needs two engines").json();
    assert!(["wins", "pentanomial", "elo", "los", "sprt"].iter().all(|field| all[field].is_null()));
    assert_eq!(all["counted_games"], 4);
    scratch.run("analyze three.csv --report page.html").exits(0).prints("Cross table").prints("2/2");
    let two = scratch.json("analyze three.csv --candidate c --opponent b");
    assert_eq!((&two["engines"], &two["pentanomial"]), (&json!(["c", "b"]), &json!([1, 0, 0, 0, 0])));
    scratch.run("analyze three.csv --opponent c").exits(2).says("never met");
    scratch.run("analyze three.csv --candidate d").exits(2).says("choose from a, b, c");
}

#[test]
fn a_replayed_test_keeps_the_verdict_of_its_first_crossing() {
    let scratch = Scratch::new();
    let pair = |number: u64| {
        let second = if number.is_multiple_of(2) {
            "1/2-1/2"
        } else if number <= 100 {
            "0-1"
        } else {
            "1-0"
        };
        format!("{number},a,b,1/2-1/2\n{number},b,a,{second}\n")
    };
    scratch
        .write("turn.csv", format!("pair,white,black,result\n{}", (1..=300).map(pair).collect::<String>()));
    let found =
        scratch.run("analyze turn.csv --sprt 0,20 --json").exits(0).says("no longer past that bound").json();
    let stats =
        |counts: String| scratch.json(&format!("stats --sprt 0,20 --counts {counts}"))["sprt"].clone();
    let after = |pairs: u64| stats(format!("0,0,{},{},0", pairs / 2, pairs.div_ceil(2)));
    let (sprt, all) = (&found["sprt"], stats("0,100,150,50,0".into()));
    let stop = sprt["stopped"]["games"].as_u64().unwrap() / 2;
    assert_eq!(
        [&sprt["verdict"], &all["verdict"], &after(stop - 1)["verdict"]],
        ["H1", "H0", "inconclusive"]
    );
    assert_eq!((&sprt["llr"], &sprt["stopped"]["llr"]), (&all["llr"], &after(stop)["llr"]));
    assert_eq!(sprt["corrected"], after(stop)["corrected"]);
    scratch.run("analyze turn.csv --sprt 0,20").prints(&format!("upper bound at counted pair {stop};"));
}

#[test]
fn a_pasted_no_break_space_in_a_config_file_is_named() {
    let scratch = Scratch::new();
    scratch.write("pasted.toml", "seed = 1\ngames =\u{a0}2\n");
    scratch.run("match --config pasted.toml").exits(2).says("line 2").says("no-break spaces");
}

#[test]
fn a_sorted_sheet_never_fakes_an_early_stop() {
    let scratch = Scratch::new();
    scratch.write(
        "bare.csv",
        format!("white,black,result\n{}{}", "A,B,0-1\n".repeat(200), "A,B,1-0\n".repeat(200)),
    );
    let found =
        scratch.run("analyze bare.csv --sprt 0,20 --json").exits(0).says("order of play is unknown").json();
    assert_eq!(found["sprt"]["verdict"], "inconclusive");

    let pair = |number: u32| {
        format!("{number},A,B,{0}\n{number},B,A,1/2-1/2\n", if number % 2 == 1 { "0-1" } else { "1-0" })
    };
    let sorted: String = (1..=200).step_by(2).chain((2..=200).step_by(2)).map(pair).collect();
    scratch.write("pairs.csv", format!("pair,white,black,result\n{sorted}"));
    assert_eq!(scratch.json("analyze pairs.csv --sprt 0,20")["sprt"]["verdict"], "inconclusive");

    scratch.write("gap.csv", "game,white,black,result\n2,A,B,1-0\n,B,A,1-0\n1,A,B,0-1\n");
    scratch.run("analyze gap.csv").exits(2).says("gap.csv, line 3");
}

#[test]
fn games_are_neither_swallowed_nor_doubled_in_silence() {
    let (scratch, live) = played("--games 20");
    scratch.write("quotes.csv", "white,black,result,note\nA,B,1-0,\"good\nB,A,1-0,\nA,B,0-1,\"bad\n");
    scratch.run("analyze quotes.csv").exits(2).says("quotes.csv, line 2");
    scratch.write("twice.csv", "game,white,black,result\n1,A,B,1-0\n2,B,A,1-0\n1,A,B,1-0\n");
    scratch.run("analyze twice.csv").exits(0).says("pasted twice");
    scratch.write("unpaired.csv", scratch.read("run/games.csv").replacen("pair", "other", 1));
    for inputs in ["run unpaired.csv", "unpaired.csv run"] {
        assert_eq!(scratch.json(&format!("analyze {inputs}"))["pentanomial"], live["pentanomial"]);
    }
}
