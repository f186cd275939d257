//! Programs written from the manual. They use only what it shows, and must keep working as they are.

mod chess;
mod library;
mod my_engine;
mod stats;

use std::fs;

use crate::common::in_repository;

#[test]
fn every_example_of_the_manual_is_here() {
    // The formatter moves white space and commas.
    let bare = |code: &str| code.replace(|letter: char| letter.is_whitespace() || letter == ',', "");
    let programs = bare(concat!(include_str!("library.rs"), include_str!("stats.rs")));
    for page in ["library", "gate", "plugins"] {
        let text = fs::read_to_string(in_repository(&format!("docs/{page}.md"))).unwrap();
        let examples = text.split("```rust\n").skip(1).map(|rest| rest.split("```").next().unwrap());
        let lines: Vec<&str> = examples.flat_map(str::lines).collect();
        assert!(!lines.is_empty(), "{page}.md has no example");
        for line in lines.into_iter().filter(|line| !line.starts_with("use ")) {
            assert!(programs.contains(&bare(line)), "no program has this line of {page}.md:\n{line}");
        }
    }
}
