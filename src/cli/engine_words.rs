//! `--engine WORD...` and `--each WORD...`.

use std::path::{Path, PathBuf, absolute};
use std::time::Duration;

use clap::{Arg, ArgAction, ArgMatches, Command};

use super::rule_words::{switch, whole_number};
use crate::base::{Error, Seconds, os};
use crate::engines::Version;
use crate::engines::bundle::Bundle;
use crate::formats::parameters::read_options;
use crate::model::{EngineSpec, Source};
use crate::referee::EngineLimits;

const WORDS: &str = "builtin=, cmd=, lib=, isolate=, args=, dir=, file=, writes=, stderr=, name=, option.NAME=, options=, tc=, st=, nodes=, softnodes=, depth=, timemargin=, restart=";

/// Written by hand, since the derive cannot keep each `--engine`'s words apart.
#[derive(Clone, Default)]
pub(super) struct EngineFlags {
    engines: Vec<Vec<String>>,
    each: Vec<String>,
}

impl clap::Args for EngineFlags {
    fn augment_args(command: Command) -> Command {
        let words = |name: &'static str| {
            Arg::new(name)
                .long(name)
                .value_name("WORD")
                .num_args(1..)
                .action(ArgAction::Append)
                .help_heading("Engines")
        };
        let about = format!(
            "An engine, the candidate first: a command, a shared library, v1, v2, v3 or random, then any of {WORDS}"
        );
        command
            .arg(words("engine").help(about))
            .arg(words("each").help("Settings for every engine; an engine's own setting overrides them"))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for EngineFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let engines = matches.get_occurrences::<String>("engine").into_iter().flatten();
        Ok(Self {
            engines: engines.map(|words| words.cloned().collect()).collect(),
            each: matches.get_many("each").into_iter().flatten().cloned().collect(),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

impl EngineFlags {
    pub(super) fn count(&self) -> usize {
        self.engines.len()
    }

    fn shared(&self) -> Result<Draft, Error> {
        let mut shared = Draft::default();
        shared.read(&self.each).map_err(|cause| Error::input(format!("--each: {cause}")))?;
        Ok(shared)
    }

    /// Takes the place of an engine that is still to be built, so that the settings can be checked first.
    pub(super) fn stand_in(&self, name: &str) -> Result<EngineSpec, Error> {
        // Any program will do, since it is never started, and a build needs this one anyway.
        let identity = Some(Identity::Command(os::SHELL.into()));
        Draft { identity, name: Some(name.into()), dir: None, files: Vec::new(), ..self.shared()? }.finish()
    }

    /// An engine that was built in `tree`, with the words of `--each`.
    pub(super) fn built(&self, name: &str, binary: &Path, tree: &Path) -> Result<EngineSpec, Error> {
        let shared = self.shared()?;
        let dir = shared.dir.as_ref().map(|dir| tree.join(dir));
        let identity = if os::is_library_name(binary) { Identity::Library } else { Identity::Command };
        Draft {
            identity: Some(identity(binary.into())),
            name: Some(name.into()),
            dir,
            tree: Some(tree.to_owned()),
            ..shared
        }
        .finish()
    }

    /// The engines given, or else those that `defaults` name.
    pub(super) fn specs(&self, defaults: &[&str]) -> Result<Vec<EngineSpec>, Error> {
        let shared = self.shared()?;
        let defaults: Vec<_> = defaults.iter().map(|version| vec![format!("builtin={version}")]).collect();
        let engines = if self.engines.is_empty() { &defaults } else { &self.engines };
        let spec = |words: &Vec<String>| {
            let mut draft = shared.clone();
            draft
                .read(words)
                .map_err(|cause| Error::input(format!("--engine {}: {cause}", words.join(" "))))?;
            draft.finish()
        };
        engines.iter().map(spec).collect()
    }
}

/// The one engine that these words describe.
pub(super) fn spec(words: &[String]) -> Result<EngineSpec, Error> {
    let mut draft = Draft::default();
    draft.read(words).map_err(Error::input)?;
    draft.finish()
}

/// Whether these words could describe an engine, leaving aside what they lack.
pub(super) fn check(words: &[String]) -> Result<(), String> {
    Draft::default().read(words)
}

/// What an engine's first word stands for if it has no `=`, unless it is a built-in version.
pub(super) fn key_of_path(word: &str) -> Option<&'static str> {
    let is_number = |digits: &str| !digits.is_empty() && digits.bytes().all(|digit| digit.is_ascii_digit());
    let is_builtin = word == "random" || word.strip_prefix('v').is_some_and(is_number);
    (!is_builtin).then(|| if os::is_library_name(word.as_ref()) { "lib" } else { "cmd" })
}

#[derive(Clone)]
enum Identity {
    Builtin(Version),
    Command(PathBuf),
    Library(PathBuf),
}

#[derive(Clone, Default)]
struct Draft {
    identity: Option<Identity>,
    args: Vec<String>,
    dir: Option<PathBuf>,
    /// The folder in which it was built, which is its `dir` unless another is given.
    tree: Option<PathBuf>,
    files: Vec<PathBuf>,
    writes: Vec<PathBuf>,
    stderr: Option<PathBuf>,
    name: Option<String>,
    options: Vec<(String, String)>,
    limits: EngineLimits,
    restart: bool,
    isolated: Option<bool>,
}

impl Draft {
    fn read(&mut self, words: &[String]) -> Result<(), String> {
        for (place, word) in words.iter().enumerate() {
            match word.split_once('=') {
                Some((key, value)) => self.set(key, value)?,
                None if place == 0 => self.set_bare(word)?,
                None => return Err(format!("`{word}` is not KEY=VALUE; give --engine once for each engine")),
            }
        }
        Ok(())
    }

    fn set_bare(&mut self, word: &str) -> Result<(), String> {
        if let Some(key) = key_of_path(word) {
            return self.set(key, word);
        }
        if Path::new(word).is_file() {
            return Err(format!("a file here is also named {word}; write cmd={word} or builtin={word}"));
        }
        self.set("builtin", word)
    }

    fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        let limits = &mut self.limits;
        match key {
            "builtin" => self.identity = Some(Identity::Builtin(value.parse()?)),
            "cmd" | "lib" | "dir" | "file" | "stderr" | "options" if value.is_empty() => {
                return Err(format!("{key}= needs a path"));
            }
            "cmd" => self.identity = Some(Identity::Command(value.into())),
            "lib" => self.identity = Some(Identity::Library(value.into())),
            "isolate" => self.isolated = Some(switch(key, value)?),
            "args" => {
                self.args = os::split_words(value).ok_or("args= has a quotation mark that is not closed")?
            }
            "dir" => self.dir = Some(value.into()),
            "file" => self.files.push(value.into()),
            "writes" => self.writes.push(value.into()),
            "stderr" => self.stderr = absolute(value).ok(),
            "proto" if value == "uci" => {}
            "name" => self.name = Some(value.to_owned()),
            "options" => {
                for (option, value) in read_options(value.as_ref()).map_err(|cause| cause.to_string())? {
                    self.set_option(&option, &value);
                }
            }
            "tc" => limits.tc = Some(value.parse()?),
            "st" => limits.st = Some(Seconds::positive(value)?),
            "nodes" => limits.nodes = Some(whole_number(key, value)?),
            "softnodes" => limits.soft_nodes = Some(whole_number(key, value)?),
            "depth" | "plies" => limits.depth = Some(whole_number(key, value)?),
            "timemargin" => {
                limits.time_margin = Some(Duration::from_millis(whole_number(key, value)?).into())
            }
            "restart" => self.restart = switch(key, value)?,
            _ => {
                let option = key.strip_prefix("option.").filter(|option| !option.is_empty());
                let option = option.ok_or_else(|| format!("`{key}=` is not one of {WORDS}"))?;
                self.set_option(option, value);
            }
        }
        Ok(())
    }

    fn set_option(&mut self, option: &str, value: &str) {
        self.options.retain(|(earlier, _)| !earlier.eq_ignore_ascii_case(option));
        self.options.push((option.to_owned(), value.to_owned()));
    }

    /// Only a process has a folder and a standard error of its own.
    fn isolation(&self) -> Result<Option<bool>, Error> {
        match (self.dir.is_some() || self.stderr.is_some() || !self.files.is_empty(), self.isolated) {
            (true, Some(false)) => Err(Error::input(
                "dir=, file= and stderr= need a library to play in a child process; leave out isolate=off",
            )),
            (true, _) => Ok(Some(true)),
            // Only a new process is sure to start afresh.
            (false, isolated) => Ok(isolated.or(self.restart.then_some(true))),
        }
    }

    fn finish(self) -> Result<EngineSpec, Error> {
        let plain = match self.identity {
            Some(Identity::Builtin(version)) => EngineSpec::builtin(version),
            Some(Identity::Command(command)) => {
                let program = Bundle::locate(
                    &command,
                    self.args,
                    self.dir.as_deref().or(self.tree.as_deref()),
                    &self.files,
                )?;
                EngineSpec::of_file(Source::Uci(Bundle {
                    writes: self.writes,
                    stderr: self.stderr,
                    ..program
                }))
            }
            Some(Identity::Library(_)) if !self.args.is_empty() => {
                return Err(Error::input("a library takes no args=; give it options"));
            }
            Some(Identity::Library(ref path)) => {
                let isolated = self.isolation()?;
                let program =
                    Bundle::locate_library(path, self.dir.as_deref().or(self.tree.as_deref()), &self.files)?;
                let program = Bundle { writes: self.writes, stderr: self.stderr, ..program };
                EngineSpec::of_file(Source::Library { program, isolated })
            }
            None => {
                return Err(Error::input(
                    "an --engine names no engine; begin it with a command or a built-in version",
                ));
            }
        };
        let name = self.name.unwrap_or(plain.name);
        Ok(EngineSpec { name, options: self.options, limits: self.limits, restart: self.restart, ..plain })
    }
}
