//! A command that plays, as a list of its flags, whichever way they were written.

use std::ffi::OsString;

use clap::{Arg, CommandFactory};

use super::{Cli, config};
use crate::base::Error;
use crate::service::{Flag, FlagList};

const PLAYING: [&str; 5] = ["match", "gate", "tournament", "selfplay", "tune"];

/// A config file that the words name is read, and its settings are among the flags.
pub(super) fn parse(words: &[String]) -> Result<FlagList, Error> {
    parse_with(words, |usage| Error::input(config::first_paragraph(&usage)))
}

pub(super) fn parse_with(words: &[String], bad_usage: fn(clap::Error) -> Error) -> Result<FlagList, Error> {
    let Some(kind) = words.first().filter(|kind| PLAYING.contains(&kind.as_str())) else {
        return Err(Error::input(format!("give a command that plays: {}", PLAYING.join(", "))));
    };
    let (mut root, mut flags) = (Cli::command(), Vec::new());
    let arguments = ["runner"].into_iter().chain(words.iter().map(String::as_str)).map(OsString::from);
    let matches = config::parse_with(&root, arguments.collect(), bad_usage)?;
    root.build();
    let (command, given) =
        root.find_subcommand(kind).zip(matches.subcommand_matches(kind)).expect("it was parsed");
    let is_given = |flag: &&Arg| {
        given.ids().any(|id| id == flag.get_id()) && config::is_given(flag.get_id().as_str(), given)
    };
    for flag in command.get_arguments().filter(is_given).filter(|flag| flag.get_id() != "config") {
        let name = flag.get_long().unwrap_or_default();
        let most_values = flag.get_num_args().map_or(1, |count| count.max_values());
        for values in given.get_raw_occurrences(flag.get_id().as_str()).into_iter().flatten() {
            let values: Vec<String> = values.map(|value| value.to_string_lossy().into_owned()).collect();
            let values = match most_values {
                0 => Vec::new(),
                1 => vec![values.join(",")],
                _ => values,
            };
            flags.push(Flag { name: name.into(), values });
        }
    }
    Ok(FlagList { kind: kind.clone(), flags })
}
