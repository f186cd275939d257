//! The words of `--engine` and `--each`, and the engine that they describe.

use std::path::{Path, PathBuf, absolute};
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Text;
use super::rule_words::{switch, whole_number};
use crate::base::{Error, Seconds, os};
use crate::engines::Version;
use crate::engines::bundle::Bundle;
use crate::formats::parameters::{ListedOption, read_options};
use crate::model::{EngineSpec, Settings, Source};
use crate::referee::{EngineLimits, TimeControl};

pub(super) const KEYS: &str = "builtin=, cmd=, lib=, rev=, network=, isolate=, args=, dir=, file=, writes=, stderr=, name=, option.NAME=, options=, tc=, st=, nodes=, softnodes=, depth=, timemargin=, restart=, ponder=";

#[derive(Clone, Debug, strum::Display)]
pub(crate) enum Word {
    /// A built-in version's name alone, which a file may have too.
    #[strum(to_string = "{0}")]
    Bare(Version),
    #[strum(to_string = "builtin={0}")]
    Builtin(Version),
    #[strum(to_string = "cmd={0}")]
    Command(String),
    #[strum(to_string = "lib={0}")]
    Library(String),
    /// A git revision, or a range of them.
    #[strum(to_string = "rev={0}")]
    Revision(String),
    /// What a revision is built with, as `EVALFILE`.
    #[strum(to_string = "network={0}")]
    Network(String),
    #[strum(to_string = "isolate={0}")]
    Isolate(bool),
    #[strum(to_string = "args={0}")]
    Args(Arguments),
    #[strum(to_string = "dir={0}")]
    Dir(String),
    #[strum(to_string = "file={0}")]
    File(String),
    #[strum(to_string = "writes={0}")]
    Writes(String),
    #[strum(to_string = "stderr={0}")]
    Stderr(String),
    #[strum(to_string = "name={0}")]
    Name(String),
    #[strum(to_string = "option.{0}={1}")]
    Option(String, String),
    #[strum(to_string = "options={0}")]
    OptionsFile(String),
    #[strum(to_string = "tc={0}")]
    Clock(TimeControl),
    #[strum(to_string = "st={0}")]
    MoveTime(Seconds),
    #[strum(to_string = "nodes={0}")]
    Nodes(u64),
    #[strum(to_string = "softnodes={0}")]
    SoftNodes(u64),
    #[strum(to_string = "depth={0}")]
    Depth(u32),
    #[strum(to_string = "timemargin={0}")]
    TimeMargin(u64),
    #[strum(to_string = "restart={0}")]
    Restart(bool),
    #[strum(to_string = "ponder={0}")]
    Ponder(bool),
}

#[derive(Clone, Debug)]
pub(crate) struct Arguments(pub(crate) Vec<String>);

impl std::fmt::Display for Arguments {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&os::portable_line(&self.0))
    }
}

impl FromStr for Word {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        let Some((key, value)) = word.split_once('=') else { return Self::read_bare(word) };
        let path = || if value.is_empty() { Err(format!("{key}= needs a path")) } else { Ok(value.into()) };
        Ok(match key {
            "builtin" => Self::Builtin(value.parse()?),
            "cmd" => Self::Command(path()?),
            "lib" => Self::Library(path()?),
            "rev" if value.is_empty() => return Err("rev= needs a revision, such as rev=main".into()),
            "rev" => Self::Revision(value.into()),
            "network" => Self::Network(path()?),
            "isolate" => Self::Isolate(switch(key, value)?),
            "args" => Self::Args(Arguments(
                os::split_words(value).ok_or("args= has a quotation mark that is not closed")?,
            )),
            "dir" => Self::Dir(path()?),
            "file" => Self::File(path()?),
            "writes" => Self::Writes(value.into()),
            "stderr" => Self::Stderr(path()?),
            "name" => Self::Name(value.into()),
            "options" => Self::OptionsFile(path()?),
            "tc" => Self::Clock(value.parse()?),
            "st" => Self::MoveTime(Seconds::positive(value)?),
            "nodes" => Self::Nodes(whole_number(key, value)?),
            "softnodes" => Self::SoftNodes(whole_number(key, value)?),
            "depth" | "plies" => Self::Depth(whole_number(key, value)?),
            "timemargin" => Self::TimeMargin(whole_number(key, value)?),
            "restart" => Self::Restart(switch(key, value)?),
            "ponder" => Self::Ponder(switch(key, value)?),
            _ => match key.strip_prefix("option.").filter(|option| !option.is_empty()) {
                Some(option) => Self::Option(option.into(), value.into()),
                None => {
                    return Err(format!(
                        "`{key}=` is not one of {KEYS}; for an option of the engine, write option.{word}"
                    ));
                }
            },
        })
    }
}

impl Serialize for Word {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        Text(self).serialize(out)
    }
}

impl<'de> Deserialize<'de> for Word {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Text::deserialize(input).map(|Text(word)| word)
    }
}

impl Word {
    /// The words of one engine.
    pub(crate) fn read_all(words: &[String]) -> Result<Vec<Self>, String> {
        if let Some(word) = words.iter().skip(1).find(|word| !word.contains('=')) {
            return Err(format!("`{word}` is not KEY=VALUE; give --engine once for each engine"));
        }
        words.iter().filter(|&word| word != "proto=uci").map(|word| word.parse()).collect()
    }

    fn read_bare(word: &str) -> Result<Self, String> {
        let is_number =
            |digits: &str| !digits.is_empty() && digits.bytes().all(|digit| digit.is_ascii_digit());
        if word == "random" || word.strip_prefix('v').is_some_and(is_number) {
            return word
                .parse()
                .map(Self::Bare)
                .map_err(|cause| format!("{cause}; for a program, write cmd={word}"));
        }
        format!("{}={word}", if os::is_library_name(word.as_ref()) { "lib" } else { "cmd" }).parse()
    }

    /// Two words with the same key set the same thing.
    pub(super) fn key(&self) -> String {
        match self {
            Self::Bare(_) | Self::Builtin(_) | Self::Library(_) | Self::Revision(_) => "cmd".into(),
            _ => self.to_string().split('=').next().unwrap_or_default().to_lowercase(),
        }
    }

    pub(super) fn limit(&self) -> Option<EngineLimits> {
        let mut limits = EngineLimits::default();
        match *self {
            Self::Clock(control) => limits.tc = Some(control),
            Self::MoveTime(time) => limits.st = Some(time),
            Self::Nodes(nodes) => limits.nodes = Some(nodes),
            Self::SoftNodes(nodes) => limits.soft_nodes = Some(nodes),
            Self::Depth(depth) => limits.depth = Some(depth),
            Self::TimeMargin(millis) => limits.time_margin = Some(Duration::from_millis(millis).into()),
            _ => return None,
        }
        Some(limits)
    }

    /// The file or folder that it names for the run to read.
    pub(crate) fn input_path(&mut self) -> Option<&mut String> {
        match self {
            Self::Command(path) | Self::Library(path) | Self::Dir(path) => Some(path),
            Self::File(path) | Self::OptionsFile(path) => Some(path),
            _ => None,
        }
    }
}

#[derive(Clone)]
enum Identity {
    Builtin(Version),
    Command(PathBuf),
    Library(PathBuf),
}

/// An engine as its words so far describe it.
#[derive(Clone, Default)]
pub(crate) struct EngineDraft {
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
    /// The options whose values in a file may be formatted numbers, with their plain forms.
    formatted: Vec<(String, String)>,
    limits: EngineLimits,
    restart: bool,
    ponder: bool,
    isolated: Option<bool>,
}

impl EngineDraft {
    pub(crate) fn with(mut self, words: &[Word]) -> Result<Self, Error> {
        for word in words.iter().cloned() {
            match word {
                Word::Bare(version) if Path::new(version.name()).is_file() => {
                    return Err(Error::input(format!(
                        "a file here is also named {version}; write cmd={version} or builtin={version}"
                    )));
                }
                Word::Bare(version) | Word::Builtin(version) => {
                    self.identity = Some(Identity::Builtin(version))
                }
                Word::Command(path) => self.identity = Some(Identity::Command(path.into())),
                Word::Library(path) => self.identity = Some(Identity::Library(path.into())),
                Word::Isolate(is_on) => self.isolated = Some(is_on),
                Word::Args(Arguments(args)) => self.args = args,
                Word::Dir(path) => self.dir = Some(path.into()),
                Word::File(path) => self.files.push(path.into()),
                Word::Writes(path) => self.writes.push(path.into()),
                Word::Stderr(path) => self.stderr = absolute(path).ok(),
                Word::Name(name) => self.name = Some(name),
                Word::Option(option, value) => self.set_option((option, value)),
                Word::OptionsFile(path) => {
                    for ListedOption { name, value, as_number } in read_options(path.as_ref())? {
                        self.set_option((name.clone(), value));
                        self.formatted.extend(as_number.map(|number| (name, number)));
                    }
                }
                Word::Restart(is_on) => self.restart = is_on,
                Word::Ponder(is_on) => self.ponder = is_on,
                Word::Revision(_) | Word::Network(_) => {}
                Word::Clock(_) | Word::MoveTime(_) | Word::TimeMargin(_) => {}
                Word::Nodes(_) | Word::SoftNodes(_) | Word::Depth(_) => {}
            }
        }
        self.limits =
            words.iter().filter_map(Word::limit).fold(self.limits, |earlier, limit| limit.or(earlier));
        Ok(self)
    }

    fn set_option(&mut self, (option, value): (String, String)) {
        for list in [&mut self.options, &mut self.formatted] {
            list.retain(|(earlier, _)| !earlier.eq_ignore_ascii_case(&option));
        }
        self.options.push((option, value));
    }

    /// Takes the place of an engine that is still to be built, so that the settings can be checked first.
    pub(crate) fn stand_in(&self, name: &str) -> Result<EngineSpec, Error> {
        // Any program will do, since it is never started, and a build needs this one anyway.
        let identity = Some(Identity::Command(os::SHELL.into()));
        let (files, formatted) = Default::default();
        Self { identity, name: Some(name.into()), dir: None, files, formatted, ..self.clone() }.finish()
    }

    /// An engine that was built in `tree`.
    pub(crate) fn built(&self, name: &str, binary: &Path, tree: &Path) -> Result<EngineSpec, Error> {
        let identity = if os::is_library_name(binary) { Identity::Library } else { Identity::Command };
        Self {
            identity: Some(identity(binary.into())),
            name: Some(name.into()),
            dir: self.dir.as_ref().map(|dir| tree.join(dir)),
            tree: Some(tree.to_owned()),
            ..self.clone()
        }
        .finish()
    }

    /// Only a process has a folder and a standard error of its own.
    fn isolation(&self) -> Result<Option<bool>, Error> {
        match (self.dir.is_some() || self.stderr.is_some() || !self.files.is_empty(), self.isolated) {
            (true, Some(false)) => Err(Error::input(
                "dir=, file= and stderr= need a library to play in a child process; leave out isolate=off",
            )),
            (true, _) => Ok(Some(true)),
            // Only a new process is sure to start afresh, and to read its own tree's files.
            (false, isolated) => Ok(isolated.or((self.restart || self.tree.is_some()).then_some(true))),
        }
    }

    pub(crate) fn finish(self) -> Result<EngineSpec, Error> {
        let dir = self.dir.as_deref().or(self.tree.as_deref());
        let plain = match self.identity {
            Some(Identity::Builtin(version)) => EngineSpec::builtin(version),
            Some(Identity::Command(command)) => {
                let program = Bundle::locate(&command, self.args, dir, &self.files)?;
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
                let (isolated, program) =
                    (self.isolation()?, Bundle::locate_library(path, dir, &self.files)?);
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
        let Self { options, formatted, limits, restart, ponder, .. } = self;
        with_plain_numbers(EngineSpec { name, options, limits, restart, ponder, ..plain }, formatted)
    }
}

/// If there are `formatted` values, starts the engine to ask which of their options take a number.
fn with_plain_numbers(mut engine: EngineSpec, formatted: Vec<(String, String)>) -> Result<EngineSpec, Error> {
    if formatted.is_empty() {
        return Ok(engine);
    }
    let mut trial = engine.clone();
    trial.options.retain(|(name, _)| formatted.iter().all(|(other, _)| other != name));
    let declared = crate::workers::numeric_options(&Settings::new(vec![trial]).setup)?;
    let takes_number = |name: &str| {
        declared.iter().any(|option| option.name.eq_ignore_ascii_case(name) && option.default.is_some())
    };
    for (name, value) in engine.options.iter_mut().filter(|(name, _)| takes_number(name)) {
        if let Some((_, number)) = formatted.iter().find(|(other, _)| other == name) {
            value.clone_from(number);
        }
    }
    Ok(engine)
}
