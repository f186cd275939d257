//! Which keys each command has, and what an unknown one probably means.

use clap::Arg;
use strum::VariantArray;

use super::PRESETS;
use super::tables::Readers;
use crate::run::request::Kind;

/// Below this similarity, a suggestion would more often puzzle than help.
const LEAST_LIKENESS: f64 = 0.6;

/// A command that reads settings, and its section in a file.
#[derive(Clone, Copy)]
pub(crate) struct Section {
    pub(crate) name: &'static str,
    /// The command's request is of this kind.
    pub(crate) kind: Kind,
    /// The ids of its flags, unless it has all those of its kind.
    only: Option<&'static str>,
}

impl From<Kind> for Section {
    fn from(kind: Kind) -> Self {
        Self { name: kind.into(), kind, only: None }
    }
}

impl Section {
    pub(crate) const SPEED: Self = Self {
        name: "speed",
        kind: Kind::Gate,
        only: Some(
            "engine each base candidate build bin cache build_timeout no_bench_check max_time openings variant \
             startup_timeout log json preset config no_config",
        ),
    };
    pub(crate) const CHECK: Self = Self {
        name: "check",
        kind: Kind::Selfplay,
        only: Some("each build bin cache build_timeout no_bench_check"),
    };
    pub(crate) const BENCH: Self =
        Self { name: "bench", kind: Kind::Selfplay, only: Some("build bin cache build_timeout") };

    pub(super) fn all() -> impl Iterator<Item = Self> {
        Kind::VARIANTS.iter().map(|&kind| kind.into()).chain([Self::SPEED, Self::CHECK, Self::BENCH])
    }

    pub(crate) fn that_have(key: &str) -> impl Iterator<Item = Self> {
        Self::all().filter(move |section| find_flag(&section.flags(), key).is_some())
    }

    /// The others choose their own limits.
    pub(super) fn plays(self) -> bool {
        self.only.is_none()
    }

    pub(crate) fn flags(self) -> Vec<Arg> {
        let has = |flag: &&Arg| match self.only {
            Some(ids) => ids.split_whitespace().any(|id| flag.get_id() == id),
            // A bisection finds its own engines.
            None => self.kind != Kind::Bisect || !["engine", "candidate"].contains(&flag.get_id().as_str()),
        };
        self.kind.command().get_arguments().filter(has).cloned().collect()
    }
}

fn flag_name(key: &str) -> String {
    let name = key.to_ascii_lowercase().replace('_', "-");
    if name == "engines" { "engine".into() } else { name }
}

fn keys_of(flags: &[Arg]) -> impl Iterator<Item = &Arg> {
    flags.iter().filter(|flag| !["config", "no_config"].contains(&flag.get_id().as_str()))
}

pub(super) fn find_flag<'a>(flags: &'a [Arg], key: &str) -> Option<&'a Arg> {
    let name = flag_name(key);
    keys_of(flags).find(|flag| flag.get_long() == Some(&name))
}

/// The flag and a value for a setting that other tools know by this name.
pub(crate) fn flag_in_place_of(name: &str) -> Option<(&'static str, &'static str)> {
    Some(match &*flag_name(name) {
        "book" => ("openings", "FILE"),
        "hash" => ("each", "option.Hash=N"),
        "threads" => ("each", "option.Threads=N"),
        "option" | "options" => ("each", "option.NAME=VALUE"),
        "bounds" | "elo0" | "elo1" => ("sprt", "ELO0,ELO1"),
        "movetime" => ("st", "SECONDS"),
        "time-control" => ("tc", "8+0.08"),
        _ => return None,
    })
}

/// The cause and the likely cure.
pub(super) fn unknown_key(key: &str, section: Section, readers: Readers) -> String {
    let owners: Vec<_> = Section::that_have(key).map(|owner| owner.name).collect();
    if !owners.is_empty() {
        return format!("unknown key for {}; it is for {}", section.name, owners.join(", "));
    }
    if let Some((flag, value)) = flag_in_place_of(key) {
        return format!("unknown key; write {flag} = \"{value}\"");
    }
    let flags = match readers {
        Readers::OneCommand => section.flags(),
        Readers::AllCommands => Section::all().flat_map(Section::flags).collect(),
    };
    let headings = Section::all().map(|section| section.name).chain([PRESETS]);
    let names = keys_of(&flags).filter_map(Arg::get_long).map(|name| (name, name.to_owned()));
    let name = flag_name(key);
    let nearest = (names.chain(headings.map(|heading| (heading, format!("[{heading}]")))))
        .map(|(known, written)| (strsim::normalized_damerau_levenshtein(known, &name), written))
        .filter(|&(likeness, _)| likeness >= LEAST_LIKENESS)
        .max_by(|one, other| one.0.total_cmp(&other.0));
    match nearest {
        Some((_, written)) => format!("unknown key; did you mean {written}?"),
        None => format!("unknown key; the keys are the flags that `runner {} --help` lists", section.name),
    }
}
