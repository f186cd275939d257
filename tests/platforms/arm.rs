//! `.ci/arm` builds what these need.

use std::process::Command;

use super::{ENDGAMES, built_for};
use crate::common::{Ran, Scratch, figures};

#[test]
#[ignore = "needs the build for Arm, qemu, and tables in SYZYGY_PATH"]
fn arm_plays_the_same_games_with_and_without_tables() {
    let scratch = Scratch::new();
    scratch.write("endgames.epd", ENDGAMES);
    let tables = std::env::var("SYZYGY_PATH").expect("SYZYGY_PATH");
    for (place, flags) in [
        "--engine v3 --engine v2 --nodes 50 --games 4 --max-moves 40 --sprt 0,5 --variant chess960"
            .to_owned(),
        format!("--engine v3 --engine v1 --nodes 50 --games 8 --openings endgames.epd --syzygy '{tables}'"),
    ]
    .iter()
    .enumerate()
    {
        let line = |out| format!("match {flags} --seed 1 --json --out {out}{place}");
        let mut arm = Command::new("qemu-aarch64");
        arm.args(["-L", "/usr/aarch64-linux-gnu"]).arg(built_for("aarch64-unknown-linux-gnu/debug/runner"));
        let there = Ran::of(arm.args(shlex::split(&line("arm")).unwrap()).current_dir(scratch.path("")));
        assert_eq!(figures(there.json()), figures(scratch.run(&line("here")).json()));
    }
    assert!(scratch.rows("arm1").iter().filter(|row| row["termination"].contains("tablebase")).count() > 4);
}
