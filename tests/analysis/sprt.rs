//! `runner analyze --sprt` replays a test in the order of play.

use crate::common::Scratch;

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
