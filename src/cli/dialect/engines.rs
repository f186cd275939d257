//! `-engine` and `-each`, as native engine words.

use std::collections::HashMap;
use std::path::Path;

use super::engines_json;
use crate::cli::output;
use crate::run::request::Word;

const LIMITS: [&str; 5] = ["tc", "st", "nodes", "depth", "plies"];

/// One list of native words for each engine. There, `-each` wins over an engine's own word.
pub(super) fn translate(engines: &[&[String]], each: &[String]) -> Result<Vec<Vec<String>>, String> {
    if engines.len() < 2 {
        return Err("give -engine for each of two or more engines".into());
    }
    let mut uses = HashMap::new();
    let translate = |own: &&[String]| {
        let (stored, given): (Vec<&String>, Vec<&String>) =
            own.iter().chain(each).partition(|word| word.starts_with("conf="));
        let stored = stored.last().map(|word| engines_json::words(&word["conf=".len()..])).transpose()?;
        // The stored arguments belong to the stored command.
        let has_command = given.iter().any(|word| word.starts_with("cmd="));
        let stored = stored.iter().flatten().filter(|word| !(has_command && word.starts_with("arg=")));
        words(stored.chain(given), &mut uses)
    };
    engines.iter().map(translate).collect()
}

fn words<'a>(
    given: impl Iterator<Item = &'a String>,
    uses: &mut HashMap<String, u32>,
) -> Result<Vec<String>, String> {
    let (mut words, mut arguments, mut name, mut stem, mut is_limited) =
        (Vec::new(), Vec::new(), None, None, false);
    for word in given {
        // cutechess-cli's word has no value.
        let word = if word == "ponder" { "ponder=on" } else { word };
        let (key, value) =
            word.split_once('=').ok_or_else(|| format!("-engine: `{word}` is not supported"))?;
        is_limited |= LIMITS.contains(&key);
        match (key, value) {
            ("name", _) => name = Some(value),
            ("arg", _) => arguments.push(value),
            ("proto", "uci") => {}
            ("proto", _) => return Err(format!("-engine: `{word}` is not supported; only UCI is")),
            ("restart", "auto") => words.push("restart=off".to_owned()),
            _ => words.push(word.to_owned()),
        }
        if matches!(key, "cmd" | "lib" | "builtin") {
            stem = Path::new(value).file_stem().and_then(|stem| stem.to_str());
        }
    }
    let name = name.or(stem).filter(|_| stem.is_some()).ok_or("-engine: cmd= is missing")?;
    if !is_limited {
        return Err(format!("-engine: {name} has no limit; give tc=, st=, nodes= or depth="));
    }
    let has = |key: &str| words.iter().any(|word| word.starts_with(key));
    if has("tc=") && has("st=") {
        return Err(format!("-engine: {name} has both tc= and st=; give one"));
    }
    if has("args=") && !arguments.is_empty() {
        return Err(format!("-engine: {name} has both args= and arg=; give one"));
    }
    if !arguments.is_empty() {
        words.push(format!("args={}", output::shell_line(&arguments)));
    }
    let count = uses.entry(name.to_owned()).or_default();
    *count += 1;
    words.push(if *count == 1 { format!("name={name}") } else { format!("name={name}_{count}") });
    Word::read_all(&words).map_err(|cause| format!("-engine: {cause}"))?;
    Ok(words)
}
