//! Parsing the command line, with a short help for `-h` and a cure for the commands and flags of other tools.

use std::ffi::OsString;

use clap::builder::StyledStr;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{ArgMatches, Command};

use super::short_help;
use crate::run::request::config_file::{Section, flag_in_place_of};

/// After a mistake or the help, it ends the process.
pub(super) fn parse(command: Command, words: &[OsString]) -> ArgMatches {
    let mut error = match command.try_get_matches_from(words) {
        Ok(matches) => return matches,
        Err(error) => error,
    };
    let words: Vec<_> = words.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let name = words.get(1).map_or("", String::as_str);
    let typed = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let tip = match error.kind() {
        ErrorKind::DisplayHelp => {
            let first = words.iter().find(|word| ["-h", "--help"].contains(&word.as_str()));
            if let Some(help) = short_help::of(name).filter(|_| first.is_some_and(|word| word == "-h")) {
                // Nothing is lost with a reader that has gone away.
                let _ = super::output::print(help);
                std::process::exit(0);
            }
            None
        }
        ErrorKind::InvalidSubcommand if typed(ContextKind::InvalidSubcommand) == name => {
            command_in_place_of(name)
        }
        ErrorKind::UnknownArgument => {
            typed(ContextKind::InvalidArg).strip_prefix("--").and_then(|flag| flag_tip(name, flag, &words))
        }
        _ => None,
    };
    if let Some(tip) = tip {
        // Those go by spelling alone.
        for guess in [ContextKind::SuggestedSubcommand, ContextKind::SuggestedArg, ContextKind::Usage] {
            error.remove(guess);
        }
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![StyledStr::from(tip)]));
    }
    error.exit()
}

fn command_in_place_of(name: &str) -> Option<String> {
    let (purpose, command) = match name {
        "datagen" | "gensfen" | "self-play" => ("training data", "selfplay"),
        "sprt" | "test" => ("an SPRT", "match --base main --sprt 0,5"),
        "spsa" => ("SPSA", "tune"),
        "gauntlet" => ("a gauntlet", "tournament --gauntlet"),
        "genfens" => ("a book of openings", "book generate"),
        "play" | "run" => ("games between two engines", "match"),
        _ => return None,
    };
    Some(format!("for {purpose}, use `runner {command}`"))
}

fn flag_tip(command: &str, flag: &str, words: &[String]) -> Option<String> {
    let flag = flag.split('=').next()?;
    let has = |flag| Section::that_have(flag).any(|section| section.name == command);
    if flag == "rounds" && has("games") {
        let mut parts = words.iter().flat_map(|word| word.split('=')).skip_while(|&part| part != "--rounds");
        let rounds = parts.nth(1).and_then(|rounds| rounds.parse::<u32>().ok());
        let games = rounds.map_or("N".into(), |rounds| (2 * u64::from(rounds)).to_string());
        return Some(format!("give the number of games, two for each round: --games {games}"));
    }
    if let Some((own, value)) = flag_in_place_of(flag).filter(|&(own, _)| has(own)) {
        return Some(format!("give --{own} {value}"));
    }
    let owners: Vec<_> = Section::that_have(flag).map(|section| section.name).collect();
    (has("games") && !owners.is_empty()).then(|| format!("--{flag} is for {}", owners.join(", ")))
}
