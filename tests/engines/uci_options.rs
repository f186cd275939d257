//! The options that an engine is sent, and the warnings about them.

use crate::common::Scratch;

const PLAY: &str =
    "match --engine v1 --nodes 1 --max-moves 1 --games 2 --engine ./engine 'args=--log sent.log'";

fn with_options(declarations: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write_engine(
        "engine",
        &declarations.iter().map(|option| format!("echo 'option name {option}'\n")).collect::<String>(),
    );
    scratch
}

#[test]
fn keywords_may_be_choices_and_an_empty_string_is_sent_as_declared() {
    let scratch = with_options(&["Mode type combo default min var min var max var default"]);
    scratch.json(&format!("{PLAY} option.Mode=max option.EvalFile="));
    let sent = scratch.read("sent.log");
    assert!(sent.contains("Mode value max\n") && sent.contains("EvalFile value <empty>\n"), "{sent}");
}

#[test]
fn a_fraction_for_a_whole_number_is_warned_of() {
    let scratch = with_options(&["Scale type spin default 0.5 min 0 max 9"]);
    let ran = scratch.run(&format!("{PLAY} option.Hash=16.5 option.Scale=1.5 option.Threads=1.0")).exits(0);
    assert_eq!(ran.says("option Hash takes whole numbers").stderr.matches("whole numbers").count(), 1);
}

#[test]
fn hash_tables_that_outgrow_the_memory_are_warned_of() {
    let scratch = with_options(&["Hash type spin default 16 min 1 max 33554432"]);
    scratch
        .run(&format!("{PLAY} option.Hash=30000000 --concurrency 2"))
        .exits(0)
        .says("Hash comes to 60000000 MB");
}
