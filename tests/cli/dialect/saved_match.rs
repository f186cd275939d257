//! `-config`.

use super::{THIRD, TWO, lines_with};
use crate::common::{Ran, Scratch, eventually, in_repository};

const REST: &str =
    "-openings file=book.epd order=random -maxmoves 30 -resign score=300 -pgnout append=false min=true";

fn scratch_with_book() -> Scratch {
    let scratch = Scratch::new();
    scratch.run("book generate --count 400 --seed 1 --out book.epd").exits(0);
    scratch
}

fn last_figures(ran: &Ran) -> Vec<&str> {
    let mut blocks: Vec<&str> = ran.stdout.split("-----\n").collect();
    blocks.pop();
    blocks.last().unwrap().lines().collect()
}

fn seed(ran: &Ran) -> &str {
    ran.stderr.split("-srand ").nth(1).unwrap().split(' ').next().unwrap()
}

#[test]
fn a_saved_match_is_extended_as_if_it_had_never_stopped() {
    let scratch = scratch_with_book();
    for flags in ["-sprt elo0=0 elo1=5", "-games 1"] {
        let first = scratch
            .run(&format!("{TWO} {flags} {REST} file=a.pgn -rounds 3 -config outname=c.json"))
            .exits(0);
        let rest = scratch.run("-config file=c.json -rounds 9").exits(0);
        let whole = scratch
            .run(&format!("{TWO} {flags} {REST} file=b.pgn -rounds 9 -srand {}", seed(&first)))
            .exits(0);
        assert_eq!(last_figures(&rest), last_figures(&whole));
        assert_eq!(
            [&first, &rest].map(|ran| lines_with(ran, &["Finished game"])).concat(),
            lines_with(&whole, &["Finished game"])
        );
        assert_eq!(scratch.read("a.pgn"), scratch.read("b.pgn"));
        assert_eq!(last_figures(&scratch.run("-config file=c.json").exits(0)), last_figures(&whole));
    }
}

#[test]
fn a_stopped_tournament_is_finished_from_its_file() {
    let scratch = scratch_with_book();
    let line = format!("{TWO} {THIRD} -rounds 300 -srand 1 {REST}");
    let running = scratch.spawn(&format!("{line} file=a.pgn -wait 1 -config outname=c.json"));
    eventually("a saved pair", || {
        std::fs::read_to_string(scratch.path("c.json")).is_ok_and(|text| text.contains("pairs"))
    });
    running.signal(rustix::process::Signal::INT);
    running.wait().exits(130).says("Continue with: runner -config file=c.json");
    let [rest, whole] =
        ["-config file=c.json -wait 0", &format!("{line} file=b.pgn")].map(|line| scratch.run(line).exits(0));
    assert_eq!(last_figures(&rest), last_figures(&whole));
    assert_eq!(scratch.read("a.pgn"), scratch.read("b.pgn"));
}

#[test]
fn other_games_are_not_added_to_the_saved_ones() {
    let scratch = scratch_with_book();
    scratch.run(&format!("{TWO} {REST} file=a.pgn -config outname=c.json")).exits(0);
    for (flags, key) in [("-each nodes=5", "engines"), ("-noswap", "schedule"), ("-srand 77", "seed")] {
        scratch
            .run(&format!("-config file=c.json {flags}"))
            .exits(2)
            .says(&format!("`{key}` is not as in the saved match"));
    }
    scratch.run(&format!("{TWO} -config outname=book.epd")).exits(2).says("holds something else");
    scratch.run(&format!("{TWO} {THIRD} -maxmoves 1 -config outname=three.json")).exits(0);
    scratch.run("-config file=three.json -rounds 4").exits(2).says("`rounds` is not as in the saved match");
    scratch.run("-config file=c.json stats=false -each nodes=5").exits(0).prints("Started game 1 of 4");
    let mut saved = scratch.read_json("c.json");
    saved["results"][0][1]["games"][2] = 900.into();
    scratch.write("c.json", saved.to_string());
    scratch.run("-config file=c.json").exits(2).says("its results have been changed");
    scratch.write("c.json", "{\"rounds\": 2, \"stats\": {}}");
    scratch.run("-config file=c.json").exits(2).says("runner did not write c.json");
}

#[test]
fn a_stored_file_is_continued() {
    let scratch = Scratch::new();
    std::fs::copy(in_repository("tests/stored/format-1/config.json"), scratch.path("config.json")).unwrap();
    let rest = scratch.run("-config file=config.json -rounds 5").exits(0);
    let whole = scratch.run(&format!("{TWO} -variant fischerandom -rounds 5 -srand 1")).exits(0);
    assert_eq!((last_figures(&rest), lines_with(&rest, &["Finished game"]).len()), (last_figures(&whole), 6));
}
