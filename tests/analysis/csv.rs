//! `runner analyze` on CSV, as people write it and spreadsheets save it.

use serde_json::{Value, json};

use super::{assert_same_figures, played};
use crate::common::Scratch;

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
        ("white,black,result\n\na,b,\"1-0\n\nend", "line 3: a quotation mark is never closed"),
        ("white,black,result,note\na,b,1-0,\"x\n\ny\"\n\nb,a,2-0,\n", "line 6: `2-0` is not a result"),
        ("white,black,result\na,b,1-0\nb,a,1-0\0\n", "line 3: binary data"),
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
fn a_last_line_is_left_out_only_if_it_is_cut_short() {
    let scratch = Scratch::new();
    let long_note = format!("b,a,0-1,\"{}\n\"", "é".repeat(20_000));
    for (last, games) in [("b,a", 1), ("b,a,0-1,\"no", 1), ("b,a,0-1,\"note\"", 2), (&long_note, 2)] {
        scratch.write("live.csv", format!("white,black,result,note\na,b,1-0,\"x\n\"\n{last}"));
        let ran = scratch.run("analyze live.csv --json").exits(0);
        assert_eq!(ran.json()["games"], games, "{last:.20}");
        assert_eq!(ran.stderr.contains("line 4: the last line is cut short"), games == 1, "{last:.20}");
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
