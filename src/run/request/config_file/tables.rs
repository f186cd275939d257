//! Reading a TOML table whose keys are a command's flags. Each value is read by its flag's own parser, so the two
//! can never differ in meaning.

use clap::Arg;
use serde_json::{Map, Value};
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::Section;
use super::keys::{find_flag, unknown_key};
use crate::base::Error;
use crate::formats::TomlFile;
use crate::run::request::command_line::flag_words;
use crate::run::request::{Request, rule_words};

pub(super) type Entry<'a, 'i> = (&'a Spanned<DeString<'i>>, &'a Spanned<DeValue<'i>>);

/// Who a table's keys are for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Readers {
    OneCommand,
    /// Each passes over the keys that only others have.
    AllCommands,
}

/// The settings that these entries of `file` give the command of `section`, by their flags' ids.
pub(super) fn read(
    file: &TomlFile,
    entries: &[Entry<'_, '_>],
    section: Section,
    readers: Readers,
) -> Result<Map<String, Value>, Error> {
    let (flags, mut request) = (section.flags(), Request { kind: section.kind, ..Request::default() });
    let (mut words, mut seen, mut turned_off) = (Vec::new(), Vec::new(), Vec::new());
    for &(key, value) in entries {
        let wrong = |cause: String| file.error_at_key(key, &cause);
        let Some(flag) = find_flag(&flags, key.get_ref()) else {
            match Section::that_have(key.get_ref()).next().filter(|_| readers == Readers::AllCommands) {
                Some(owner) => read(file, &[(key, value)], owner, Readers::OneCommand)?,
                None => return Err(wrong(unknown_key(key.get_ref(), section, readers))),
            };
            continue;
        };
        if seen.contains(&flag) {
            return Err(wrong("this setting is given twice; keep one".into()));
        }
        seen.push(flag);
        if flag.get_id() == "preset" && value.get_ref().is_table() {
            return Err(wrong("to define a preset, write [presets.NAME]".into()));
        }
        let is_on = || rule_words::switch(key.get_ref(), &scalar(value.get_ref())?);
        if !flag.get_action().takes_values() && !is_on().map_err(wrong)? {
            turned_off.push((flag.get_id().to_string(), false.into()));
            continue;
        }
        words.extend(
            flag_value(flag, value.get_ref()).and_then(|value| flag_words(flag, &value)).map_err(wrong)?,
        );
        // After each key, so that an error has its line.
        request = Request::parse_flags(section.kind, &words).map_err(wrong)?;
    }
    if !section.plays() {
        for words in request.engine.iter_mut().chain([&mut request.each]) {
            words.retain(|word| word.limit().is_none());
        }
    }
    Ok(request.fields()?.into_iter().chain(turned_off).collect())
}

fn flag_value(flag: &Arg, value: &DeValue<'_>) -> Result<Value, String> {
    match value {
        DeValue::Array(engines) if flag.get_id() == "engine" => {
            engines.iter().map(|engine| occurrence(flag, engine.get_ref())).collect()
        }
        other => occurrence(flag, other),
    }
}

/// For a flag that takes words, a table is the list of its `KEY=VALUE`s.
fn occurrence(flag: &Arg, value: &DeValue<'_>) -> Result<Value, String> {
    match value {
        DeValue::Array(items) => items.iter().map(|item| scalar(item.get_ref())).collect(),
        DeValue::Table(table) if flag.get_num_args().is_some_and(|count| count.max_values() > 1) => {
            Ok(crate::base::os::portable_line(&table_words("", table)?).into())
        }
        other => scalar(other).map(Value::String),
    }
}

/// Engines may depend on the order of their options, so keep the file's.
pub(super) fn in_order<'a, 'i>(table: &'a DeTable<'i>) -> Vec<Entry<'a, 'i>> {
    let mut entries: Vec<_> = table.iter().collect();
    entries.sort_by_key(|(key, _)| key.span().start);
    entries
}

fn table_words(prefix: &str, table: &DeTable<'_>) -> Result<Vec<String>, String> {
    let mut words = Vec::new();
    for (key, value) in in_order(table) {
        let key = format!("{prefix}{}", key.get_ref());
        match value.get_ref() {
            DeValue::Table(inner) => words.extend(table_words(&format!("{key}."), inner)?),
            DeValue::Array(items) => {
                for item in items {
                    words.push(format!("{key}={}", scalar(item.get_ref())?));
                }
            }
            single => words.push(format!("{key}={}", scalar(single)?)),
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
