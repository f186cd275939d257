//! cutechess-cli's `conf=NAME`: an engine from `engines.json`.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::base::os;
use crate::formats::{excerpt, input};

const FILE: &str = "engines.json";
const LARGEST_FILE: u64 = 16 << 20;
/// The GUI stores these with the rest, but the match decides them.
const MANAGED_OPTIONS: [&str; 3] = ["Ponder", "UCI_Chess960", "UCI_Variant"];
/// Every engine is sent these as it starts, so in `initStrings` they add nothing.
const ALWAYS_SENT: [&str; 4] = ["", "uci", "isready", "ucinewgame"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Engine {
    name: String,
    command: String,
    working_directory: String,
    protocol: String,
    stderr_file: String,
    restart: String,
    init_strings: Vec<String>,
    whitepov: bool,
    ponder: bool,
    options: Vec<StoredOption>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StoredOption {
    name: String,
    r#type: String,
    value: Value,
}

/// The engine, as the words of `-engine`.
pub(super) fn words(name: &str) -> Result<Vec<String>, String> {
    let places = [PathBuf::from(FILE), os::config_home().join("cutechess").join(FILE)];
    let Some(path) = places.iter().find(|path| path.exists()) else {
        return Err(format!(
            "conf={name}: there is no {FILE} here or at {}; add it, or give cmd=",
            places[1].display()
        ));
    };
    let (text, file) =
        (input::read_to_string(path, LARGEST_FILE).map_err(|error| error.to_string())?, path.display());
    let engines: Vec<Value> =
        serde_json::from_slice(text.as_bytes()).map_err(|cause| format!("{file}: {cause}; correct it"))?;
    let Some(engine) = engines.iter().find(|engine| engine["name"] == name) else {
        let names: Vec<String> =
            engines.iter().take(20).filter_map(|engine| engine["name"].as_str().map(excerpt)).collect();
        return Err(format!("conf={name}: {file} has no such engine; choose from {}", names.join(", ")));
    };
    let engine =
        Engine::deserialize(engine).map_err(|cause| format!("{file}: engine {name}: {cause}; correct it"))?;
    engine.words().map_err(|cause| format!("{file}: engine {name} {cause}"))
}

impl Engine {
    fn words(&self) -> Result<Vec<String>, String> {
        if self.whitepov {
            return Err("has whitepov, which is not supported; turn it off".into());
        }
        let is_one_path = Path::new(&self.working_directory).join(&self.command).is_file();
        let command =
            if is_one_path { Some(vec![self.command.clone()]) } else { os::split_words(&self.command) };
        let command = command.ok_or("has a quotation mark in its command that is not closed; close it")?;
        let keys = ["cmd"].into_iter().chain(std::iter::repeat("arg"));
        let mut words: Vec<String> = keys.zip(command).map(|(key, word)| format!("{key}={word}")).collect();
        let settings = [
            ("name", &self.name),
            ("dir", &self.working_directory),
            ("proto", &self.protocol),
            ("stderr", &self.stderr_file),
            ("restart", &self.restart),
        ];
        words.extend(
            settings
                .iter()
                .filter(|(_, value)| !value.is_empty())
                .map(|(key, value)| format!("{key}={value}")),
        );
        words.extend(self.ponder.then(|| "ponder=on".to_owned()));
        for line in
            self.init_strings.iter().map(|line| line.trim()).filter(|line| !ALWAYS_SENT.contains(line))
        {
            // A button has no value, and an empty one presses it.
            let option = line.strip_prefix("setoption name ");
            let option = option
                .map(|rest| rest.split_once(" value ").unwrap_or((rest.trim_end_matches(" value"), "")));
            let (name, value) = option.ok_or_else(|| {
                format!(
                    "has `{}` in initStrings, where only setoption is supported; remove it",
                    excerpt(line)
                )
            })?;
            words.push(format!("option.{name}={value}"));
        }
        for StoredOption { name, r#type, value } in &self.options {
            if r#type != "button" && !value.is_null() && !MANAGED_OPTIONS.contains(&name.as_str()) {
                words.push(format!(
                    "option.{name}={}",
                    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
                ));
            }
        }
        Ok(words)
    }
}
