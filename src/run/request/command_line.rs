//! A request as the words of a command, both ways.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use serde_json::Value;
use strum::VariantArray;

use super::engine_words::KEYS;
use super::{
    BisectFlags, DataFlags, GateFlags, Kind, Request, SelfPlayFlags, SprtFlags, TournamentFlags, TuningFlags,
    Word,
};
use crate::base::Error;

impl Kind {
    pub(crate) fn command(self) -> Command {
        type AddFlags = fn(Command) -> Command;
        let (about, own_flags): (_, &[AddFlags]) = match self {
            Self::Match => (
                "Play two engines in colour-swapped pairs; with --sprt, until a verdict",
                &[add_base, SprtFlags::augment_args],
            ),
            Self::Gate => (
                "Fail a change that makes an engine weaker, slower or broken",
                &[add_base, GateFlags::augment_args, SprtFlags::augment_args],
            ),
            Self::Tournament => (
                "Play a round robin or a gauntlet, and rate the engines",
                &[add_base, TournamentFlags::augment_args],
            ),
            Self::Selfplay => (
                "Make training data from one engine's games against itself",
                &[SelfPlayFlags::augment_args, DataFlags::augment_args],
            ),
            Self::Tune => (
                "Find better values for an engine's numeric options, from games against itself",
                &[TuningFlags::augment_args, SprtFlags::augment_args],
            ),
            Self::Bisect => ("Find the commit that lost strength", &[BisectFlags::augment_args]),
        };
        let engine = format!(
            "An engine, the candidate first: a command, a shared library, v1, v2, v3 or random, then any of {KEYS}"
        );
        let each = "Settings for every engine; an engine's own setting overrides them";
        let command = Command::new(<&str>::from(self)).args([
            flag_of_words("engine", "Engines").help(engine).action(ArgAction::Append),
            flag_of_words("each", "Engines").help(each).action(ArgAction::Append),
        ]);
        let command = Request::augment_args(own_flags.iter().fold(command, |command, add| add(command)));
        command.about(about).long_about(None).args([
            flag_of_words("draw", "Adjudication")
                .help("Draw a level game: movenumber=N movecount=N score=CP"),
            flag_of_words("resign", "Adjudication")
                .help("End a lost game: movecount=N score=CP twosided=true|false"),
        ])
    }
}

fn add_base(command: Command) -> Command {
    let base = Arg::new("base").long("base").value_name("REV").help_heading("Revisions");
    command.arg(base.help("The git revision to compare with"))
}

/// The derive cannot make one value of several words.
fn flag_of_words(name: &'static str, heading: &'static str) -> Arg {
    Arg::new(name).long(name).value_name("WORD").num_args(1..).help_heading(heading)
}

impl Request {
    /// `words` begin with the command's name. A config file that they name is not read.
    pub(crate) fn parse(words: &[String]) -> Result<Self, Error> {
        let (kind, flags) = Self::split_kind(words)?;
        Self::parse_flags(kind, flags).map_err(Error::input)
    }

    pub(crate) fn split_kind(words: &[String]) -> Result<(Kind, &[String]), Error> {
        words.split_first().and_then(|(name, flags)| Some((name.parse().ok()?, flags))).ok_or_else(|| {
            let names: Vec<&str> = Kind::VARIANTS.iter().map(<&str>::from).collect();
            Error::input(format!("give a command that plays: {}", names.join(", ")))
        })
    }

    pub(super) fn parse_flags(kind: Kind, flags: &[String]) -> Result<Self, String> {
        let matches = kind.command().no_binary_name(true).try_get_matches_from(flags);
        Self::from_matches(kind, &matches.map_err(|usage| first_paragraph(&usage))?)
    }

    /// `matches` are those of [`Kind::command`].
    pub(crate) fn from_matches(kind: Kind, matches: &ArgMatches) -> Result<Self, String> {
        let words = |id| Some(matches.get_many::<String>(id)?.cloned().collect::<Vec<_>>());
        let engines = matches.get_occurrences::<String>("engine").into_iter().flatten().map(|words| {
            let words: Vec<String> = words.cloned().collect();
            Word::read_all(&words).map_err(|cause| format!("--engine {}: {cause}", words.join(" ")))
        });
        let mut request = Self {
            kind,
            engine: engines.collect::<Result<_, _>>()?,
            each: Word::read_all(&words("each").unwrap_or_default())
                .map_err(|cause| format!("--each: {cause}"))?,
            test: flags_of_kind(matches)?,
            gate: flags_of_kind(matches)?,
            tournament: flags_of_kind(matches)?,
            self_play: flags_of_kind(matches)?,
            data: flags_of_kind(matches)?,
            tuning: flags_of_kind(matches)?,
            bisect: flags_of_kind(matches)?,
            ..Self::from_arg_matches(matches).map_err(|usage| first_paragraph(&usage))?
        };
        request.revisions.base = matches.try_get_one("base").ok().flatten().cloned();
        let [draw, resign] = ["draw", "resign"].map(|id| words(id).map(|words| words.join(" ")));
        request.adjudication.draw =
            draw.map(|rule| rule.parse()).transpose().map_err(|cause| format!("--draw: {cause}"))?;
        request.adjudication.resign =
            resign.map(|rule| rule.parse()).transpose().map_err(|cause| format!("--resign: {cause}"))?;
        Ok(request)
    }

    /// Words that [`Self::parse`] reads back.
    pub(crate) fn words(&self) -> Result<Vec<String>, Error> {
        let (fields, mut words) = (self.fields()?, vec![self.kind.to_string()]);
        for flag in self.kind.command().get_arguments() {
            if let Some(value) = fields.get(flag.get_id().as_str()) {
                words.extend(flag_words(flag, value).map_err(Error::input)?);
            }
        }
        Ok(words)
    }
}

/// Empty if none of them was given, as when the command does not have them.
fn flags_of_kind<T: Args + Default>(matches: &ArgMatches) -> Result<T, String> {
    if !matches.ids().any(|id| Some(id) == T::group_id().as_ref()) {
        return Ok(T::default());
    }
    T::from_arg_matches(matches).map_err(|usage| first_paragraph(&usage))
}

/// The words that give a flag this value, from a request or a config file. A switch is turned on.
pub(super) fn flag_words(flag: &Arg, value: &Value) -> Result<Vec<String>, String> {
    let name = format!("--{}", flag.get_long().unwrap_or_default());
    if !flag.get_action().takes_values() {
        return Ok(vec![name]);
    }
    let mut words = Vec::new();
    if flag.get_num_args().is_some_and(|count| count.max_values() > 1) {
        for occurrence in if flag.get_id() == "engine" { items(value) } else { std::slice::from_ref(value) } {
            let listed = listed_words(occurrence)?;
            if !listed.is_empty() || flag.get_id() != "each" {
                words.extend([name.clone()].into_iter().chain(listed));
            }
        }
        return Ok(words);
    }
    let parts = texts(value)?;
    for part in if matches!(flag.get_action(), ArgAction::Append) { parts } else { vec![parts.join(",")] } {
        words.extend(if part.starts_with('-') {
            vec![format!("{name}={part}")]
        } else {
            vec![name.clone(), part]
        });
    }
    Ok(words)
}

/// From a list of words, or one text that holds them all.
fn listed_words(value: &Value) -> Result<Vec<String>, String> {
    let words = match value {
        Value::String(text) => crate::base::os::split_words(text).ok_or("a quotation mark is not closed")?,
        list => texts(list)?,
    };
    match words.iter().find(|word| word.starts_with('-')) {
        Some(flag) => Err(format!("`{flag}` is not KEY=VALUE; give a flag a line of its own")),
        None => Ok(words),
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn texts(value: &Value) -> Result<Vec<String>, String> {
    let text = |item: &Value| match item {
        Value::String(text) => Ok(text.clone()),
        // JSON's own form may have an exponent, which a time may not.
        Value::Number(number) if number.is_f64() => Ok(number.as_f64().unwrap_or_default().to_string()),
        Value::Number(number) => Ok(number.to_string()),
        _ => Err("give a number, true, false or quoted text here, not a list".to_owned()),
    };
    items(value).iter().map(text).collect()
}

pub(crate) fn first_paragraph(error: &clap::Error) -> String {
    let text = error.to_string();
    let lines = text.trim_start_matches("error: ").lines().take_while(|line| !line.is_empty());
    lines.map(str::trim).collect::<Vec<_>>().join(" ")
}
