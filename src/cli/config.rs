//! `--config FILE`: TOML whose keys are a command's flags. Each key becomes its flag, so the two
//! can never differ in meaning.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command};
use toml::de::{DeTable, DeValue};

use super::{engine_words, rule_words};
use crate::base::Error;
use crate::formats::TomlFile;

/// Parses the arguments together with the file that they name. Bad usage exits, as clap does.
pub(super) fn parse(root: &Command, arguments: Vec<OsString>) -> Result<ArgMatches, Error> {
    parse_with(root, arguments, |usage| usage.exit())
}

pub(super) fn parse_with(
    root: &Command,
    mut arguments: Vec<OsString>,
    bad_usage: fn(clap::Error) -> Error,
) -> Result<ArgMatches, Error> {
    let matches = root.clone().try_get_matches_from(&arguments).map_err(bad_usage)?;
    let Some((name, given)) = matches.subcommand() else { return Ok(matches) };
    let (Ok(Some(path)), Some(command)) =
        (given.try_get_one::<PathBuf>("config"), root.find_subcommand(name))
    else {
        return Ok(matches);
    };
    let mut command = command.clone().no_binary_name(true);
    command.build();
    arguments.extend(read(path, &command, given)?.into_iter().map(OsString::from));
    root.clone().try_get_matches_from(arguments).map_err(bad_usage)
}

/// The file's settings as arguments, but for those that are `given` already.
fn read(path: &Path, command: &Command, given: &ArgMatches) -> Result<Vec<String>, Error> {
    let file = TomlFile::read(path)?;
    let table = file.table("games = 1000 or tc = \"8+0.08\"")?;
    let is_flag = |id: &str| given.ids().any(|known| known == id) && is_given(id, given);
    let is_set = |id: &str| {
        is_flag(id)
            || table.keys().any(|key| find_flag(command, key.get_ref()).is_ok_and(|flag| flag.get_id() == id))
    };
    // A repository's runner.toml can then also serve for engines that are already built.
    let asks_for_build = is_set("base") || is_set("candidate") || is_flag("build") || is_flag("bin");
    let builds_nothing = is_set("engine") && !asks_for_build;
    let (mut arguments, mut seen) = (Vec::new(), Vec::new());
    for (key, value) in &table {
        let wrong = |cause: String| file.error_at(key.span().start, &format!("{}: {cause}", key.get_ref()));
        let flag = find_flag(command, key.get_ref()).map_err(wrong)?;
        if seen.contains(&flag) {
            return Err(wrong("this setting is given twice; keep one".into()));
        }
        seen.push(flag);
        let words = flag_words(flag, value.get_ref()).map_err(wrong)?;
        command.clone().try_get_matches_from(&words).map_err(|cause| wrong(first_paragraph(&cause)))?;
        if builds_nothing && matches!(flag.get_id().as_str(), "build" | "bin") {
            continue;
        }
        if flag.get_id() == "each" {
            let kept: Vec<_> = words.into_iter().skip(1).filter(|word| !is_overridden(word, given)).collect();
            arguments.extend(kept.into_iter().map(|word| format!("--each={word}")));
        } else if !is_given(flag.get_id().as_str(), given) {
            arguments.extend(words);
        }
    }
    Ok(arguments)
}

pub(super) fn is_given(id: &str, given: &ArgMatches) -> bool {
    given.value_source(id) == Some(ValueSource::CommandLine)
}

/// Whether the command line sets what this word of the file's `each` sets.
fn is_overridden(word: &str, given: &ArgMatches) -> bool {
    let key = |word: &str| word.split('=').next().unwrap_or_default().to_lowercase();
    let by_flag = matches!(&*key(word), limit @ ("tc" | "st" | "nodes" | "depth") if is_given(limit, given));
    by_flag || given.get_many::<String>("each").into_iter().flatten().any(|other| key(other) == key(word))
}

fn find_flag<'a>(command: &'a Command, key: &str) -> Result<&'a Arg, String> {
    let name = key.to_ascii_lowercase().replace('_', "-");
    let name = if name == "engines" { "engine" } else { &name };
    let settable = || {
        command
            .get_arguments()
            .filter(|flag| !flag.is_hide_set() && !matches!(flag.get_long(), None | Some("config" | "help")))
    };
    settable().find(|flag| flag.get_long() == Some(name)).ok_or_else(|| {
        format!(
            "unknown key; the keys are {}",
            settable().filter_map(Arg::get_long).collect::<Vec<_>>().join(", ")
        )
    })
}

pub(super) fn first_paragraph(error: &clap::Error) -> String {
    let text = error.to_string();
    let lines = text.trim_start_matches("error: ").lines().take_while(|line| !line.is_empty());
    lines.map(str::trim).collect::<Vec<_>>().join(" ")
}

fn flag_words(flag: &Arg, value: &DeValue<'_>) -> Result<Vec<String>, String> {
    let name = flag.get_long().unwrap_or_default();
    if !flag.get_action().takes_values() {
        let on = rule_words::switch(name, &scalar(value)?)?;
        return Ok(on.then(|| format!("--{name}")).into_iter().collect());
    }
    if flag.get_num_args().is_none_or(|count| count.max_values() == 1) {
        let parts: Result<Vec<_>, _> = items(value).into_iter().map(scalar).collect();
        let is_repeated = matches!(flag.get_action(), clap::ArgAction::Append);
        let values = if is_repeated { parts? } else { vec![parts?.join(",")] };
        return Ok(values.iter().map(|value| format!("--{name}={value}")).collect());
    }
    let mut arguments = Vec::new();
    for occurrence in if name == "engine" { items(value) } else { vec![value] } {
        let words = words(occurrence)?;
        match name {
            "engine" | "each" => engine_words::check(&words)?,
            "draw" => rule_words::draw_rule(&words).map(drop)?,
            "resign" => rule_words::resign_rule(&words).map(drop)?,
            _ => {}
        }
        arguments.push(format!("--{name}"));
        arguments.extend(words);
    }
    Ok(arguments)
}

fn items<'a, 'i>(value: &'a DeValue<'i>) -> Vec<&'a DeValue<'i>> {
    match value {
        DeValue::Array(items) => items.iter().map(|item| item.get_ref()).collect(),
        single => vec![single],
    }
}

/// Words from a string of them, a list of them, or a table of keys and values.
fn words(value: &DeValue<'_>) -> Result<Vec<String>, String> {
    match value {
        DeValue::String(text) => {
            crate::base::os::split_words(text).ok_or_else(|| "a quotation mark is not closed".into())
        }
        DeValue::Table(table) => table_words("", table),
        other => items(other).into_iter().map(scalar).collect(),
    }
}

fn table_words(prefix: &str, table: &DeTable<'_>) -> Result<Vec<String>, String> {
    // Engines may depend on the order of their options, so keep the file's.
    let mut entries: Vec<_> = table.iter().collect();
    entries.sort_by_key(|(key, _)| key.span().start);
    let mut words = Vec::new();
    for (key, value) in entries {
        let key = format!("{prefix}{}", key.get_ref());
        match value.get_ref() {
            DeValue::Table(inner) => words.extend(table_words(&format!("{key}."), inner)?),
            other => {
                for item in items(other) {
                    words.push(format!("{key}={}", scalar(item)?));
                }
            }
        }
    }
    Ok(words)
}

fn scalar(value: &DeValue<'_>) -> Result<String, String> {
    match value {
        DeValue::String(text) => Ok(text.to_string()),
        DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
            .map(|number| number.to_string())
            .map_err(|cause| cause.to_string()),
        DeValue::Float(number) => Ok(number.as_str().to_owned()),
        DeValue::Boolean(switch) => Ok(switch.to_string()),
        other => Err(format!("give a number, true, false or quoted text here, not {}", other.type_str())),
    }
}
