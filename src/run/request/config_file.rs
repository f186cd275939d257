//! Config files and presets: TOML whose keys are a command's flags. Each value is read by its flag's own
//! parser, so the two can never differ in meaning.

use clap::{Arg, Command};
use serde_json::Value;
use toml::de::{DeTable, DeValue};

use super::command_line::flag_words;
use super::{Kind, Layer, Request, rule_words};
use crate::base::Error;
use crate::formats::TomlFile;

impl Request {
    /// With the settings of the config file that it names, if it names one.
    pub(crate) fn with_config_file(mut self) -> Result<Self, Error> {
        let Some(path) = self.run.config.take() else { return Ok(self) };
        let file = TomlFile::read(&path)?;
        let layer = Layer::read(self.kind, &file, &file.table("games = 1000 or tc = \"8+0.08\"")?)?;
        self.over(&[layer])
    }
}

impl Layer {
    /// `table` is all of `file`, or a part of it.
    pub(crate) fn read(kind: Kind, file: &TomlFile, table: &DeTable<'_>) -> Result<Self, Error> {
        let (command, mut request) = (kind.command(), Request { kind, ..Request::default() });
        let (mut words, mut seen, mut turned_off) = (Vec::new(), Vec::new(), Vec::new());
        for (key, value) in in_order(table) {
            let wrong =
                |cause: String| file.error_at(key.span().start, &format!("{}: {cause}", key.get_ref()));
            let flag = find_flag(&command, key.get_ref()).map_err(wrong)?;
            if seen.contains(&flag) {
                return Err(wrong("this setting is given twice; keep one".into()));
            }
            seen.push(flag);
            let is_on = || rule_words::switch(key.get_ref(), &scalar(value.get_ref())?);
            if !flag.get_action().takes_values() && !is_on().map_err(wrong)? {
                turned_off.push((flag.get_id().to_string(), false.into()));
                continue;
            }
            words.extend(
                flag_value(flag, value.get_ref())
                    .and_then(|value| flag_words(flag, &value))
                    .map_err(wrong)?,
            );
            // After each key, so that an error has its line.
            request = Request::parse_flags(kind, &words).map_err(wrong)?;
        }
        Ok(Self(request.fields()?.into_iter().chain(turned_off).collect()))
    }
}

fn find_flag<'a>(command: &'a Command, key: &str) -> Result<&'a Arg, String> {
    let name = key.to_ascii_lowercase().replace('_', "-");
    let name = if name == "engines" { "engine" } else { &name };
    let settable = || command.get_arguments().filter(|flag| flag.get_id() != "config");
    settable().find(|flag| flag.get_long() == Some(name)).ok_or_else(|| {
        format!(
            "unknown key; the keys are {}",
            settable().filter_map(Arg::get_long).collect::<Vec<_>>().join(", ")
        )
    })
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
fn in_order<'a, 'i>(table: &'a DeTable<'i>) -> Vec<<&'a DeTable<'i> as IntoIterator>::Item> {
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
