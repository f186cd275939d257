//! What the form's fields ask for.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::{Error, os};
use crate::builds::Repository;
use crate::run::request::{Request, Word};
use crate::service::clones::NamedCommit;
use crate::service::shared_state::Service;
use crate::service::steering::{check_note, check_priority};
use crate::service::submission::Submission;
use crate::service::web::parse_priority;

const GAIN: &str = "0,5";
const NON_REGRESSION: &str = "-5,0";

#[derive(Clone, Serialize, Deserialize)]
#[serde(default)]
pub(in crate::service::web) struct Fields {
    pub(super) repository: String,
    candidate: String,
    pub(super) base: String,
    candidate_options: String,
    base_options: String,
    candidate_network: String,
    base_network: String,
    preset: String,
    /// The preset that follows a pass.
    then: String,
    /// `gain`, `non-regression`, `bounds` or `none`. Otherwise it is the preset's, or else for a gain.
    test: String,
    bounds: String,
    games: String,
    flags: String,
    note: String,
    priority: String,
    /// The commits that the page showed when it was sent.
    pub(super) shown: String,
}

impl Default for Fields {
    fn default() -> Self {
        let [repository, candidate, base, candidate_options, base_options, candidate_network, base_network] =
            Default::default();
        let [then, test, bounds, games, flags, note, shown] = Default::default();
        Self {
            repository,
            candidate,
            base,
            candidate_options,
            base_options,
            candidate_network,
            base_network,
            preset: "stc".into(),
            then,
            test,
            bounds,
            games,
            flags,
            note,
            priority: "0".into(),
            shown,
        }
    }
}

/// What is wrong, by the field's name.
#[derive(Default, Serialize)]
pub(super) struct Problems(pub(super) BTreeMap<String, String>);

impl Problems {
    pub(super) fn check<T>(&mut self, field: &str, value: Result<T, Error>) -> Option<T> {
        value.map_err(|error| self.0.insert(field.into(), error.to_string())).ok()
    }
}

/// One of the two engines.
pub(super) struct Side {
    pub(super) revision: NamedCommit,
    /// The engine's options and network.
    words: Vec<String>,
}

impl Side {
    pub(super) fn plays_like(&self, other: &Self) -> bool {
        let settings = |side: &Self| {
            std::collections::BTreeSet::from_iter(
                side.words
                    .iter()
                    .map(|word| if word.starts_with("option.") { word.to_lowercase() } else { word.clone() }),
            )
        };
        self.revision.commit == other.revision.commit && settings(self) == settings(other)
    }

    /// The flags that name both.
    pub(super) fn flags(sides: [&Self; 2]) -> Vec<String> {
        let have_words = sides.iter().any(|side| !side.words.is_empty());
        let flags = |(side, role): (&Self, &str)| match &side.revision.name {
            name if have_words => {
                [vec!["--engine".into(), format!("rev={name}"), format!("name={role}")], side.words.clone()]
                    .concat()
            }
            name => vec![format!("--{role}={name}")],
        };
        sides.into_iter().zip(["candidate", "base"]).flat_map(flags).collect()
    }
}

pub(in crate::service::web) fn parse_games(text: &str) -> Result<Option<u64>, Error> {
    let games = || {
        text.trim()
            .parse()
            .ok()
            .filter(|&games| games > 0)
            .ok_or_else(|| Error::input("give the games as a whole number above 0"))
    };
    (!text.trim().is_empty()).then(games).transpose()
}

fn words_of(text: &str) -> Result<Vec<String>, Error> {
    os::split_words(text).ok_or_else(|| Error::input("a quotation mark is not closed"))
}

fn option_words(text: &str) -> Result<Vec<String>, Error> {
    let word = |option: String| {
        let word = format!("option.{}", option.strip_prefix("option.").unwrap_or(&option));
        let is_sound = matches!(word.parse(), Ok(Word::Option(..)));
        is_sound
            .then_some(word)
            .ok_or_else(|| Error::input(format!("write {option} as NAME=VALUE, such as Hash=16")))
    };
    words_of(text)?.into_iter().map(word).collect()
}

fn network_word(text: &str, clone: &Path) -> Result<Option<String>, Error> {
    match (text.trim(), clone.join(text.trim())) {
        ("", _) => Ok(None),
        (_, path) if path.is_file() => Ok(Some(format!("network={}", path.display()))),
        (name, _) => Err(Error::input(format!("the service's machine has no file {name}"))),
    }
}

fn match_with(flags: impl IntoIterator<Item = String>) -> Vec<String> {
    ["match".to_owned()].into_iter().chain(flags).collect()
}

/// A match with nothing but a preset.
pub(super) fn preset_alone(service: &Service, name: &str) -> Result<Request, Error> {
    let submission =
        Submission { command: match_with([]), presets: vec![name.into()], ..Submission::default() };
    Ok(service.requests(&submission)?.remove(0))
}

impl Fields {
    /// The candidate and the base. One that is yet to be named is no problem until it `is_needed`.
    pub(super) fn sides(
        &self,
        clone: &Repository,
        is_needed: bool,
        problems: &mut Problems,
    ) -> [Option<Side>; 2] {
        let fields = [
            ("candidate", &self.candidate, &self.candidate_options, &self.candidate_network),
            ("base", &self.base, &self.base_options, &self.base_network),
        ];
        fields.map(|(role, name, options, network)| {
            let options = problems.check(&format!("{role}_options"), option_words(options));
            let network = problems.check(&format!("{role}_network"), network_word(network, &clone.root));
            let revision = match name.trim() {
                "" if is_needed => Err(Error::input("choose a branch, a tag or a commit")),
                "" => return None,
                name => NamedCommit::find(clone, name),
            };
            Some(Side {
                revision: problems.check(role, revision)?,
                words: options?.into_iter().chain(network?).collect(),
            })
        })
    }

    fn test_flag(&self) -> Result<Option<String>, Error> {
        let typed = self.bounds.trim_matches([' ', '[', ']']).replace(' ', "");
        let flag = match &*self.test {
            "bounds" => format!("--sprt={typed}"),
            _ if !typed.is_empty() => {
                return Err(Error::input("choose \"Other bounds\" to use these, or clear them"));
            }
            "gain" => format!("--sprt={GAIN}"),
            "non-regression" => format!("--sprt={NON_REGRESSION}"),
            "none" => "--sprt=off".into(),
            _ => return Ok(None),
        };
        let test = Request::parse(&match_with([flag.clone()])).and_then(|request| request.over(&[])?.sprt());
        test.map(|_| Some(flag)).map_err(|_| Error::input("give two numbers, the lower first, such as 0, 3"))
    }

    /// Without its revisions. Its `flags` outrank the presets, and the rest of its `command` does not.
    pub(super) fn submission(&self, service: &Service, problems: &mut Problems) -> Option<Submission> {
        let chosen =
            [("preset", &self.preset), ("then", &self.then)].into_iter().filter(|(_, name)| !name.is_empty());
        let presets: Option<Vec<_>> =
            chosen.clone().map(|(field, name)| problems.check(field, preset_alone(service, name))).collect();
        let (test, games) =
            (problems.check("bounds", self.test_flag()), problems.check("games", parse_games(&self.games)));
        let more =
            words_of(&self.flags).and_then(|words| Request::parse(&match_with(words.clone())).map(|_| words));
        let priority =
            parse_priority(&self.priority).and_then(|priority| check_priority(priority).map(|()| priority));
        let (more, priority) = (problems.check("flags", more), problems.check("priority", priority));
        problems.check("note", check_note(&self.note))?;

        let flags =
            match_with(test?.into_iter().chain(games?.map(|games| format!("--games={games}"))).chain(more?));
        let has_length = |preset: &Request| {
            matches!(preset.sprt(), Ok(None))
                && (preset.extent.games.is_some() || preset.extent.max_time.is_some())
        };
        let (is_fixed, is_chosen) =
            (presets?.first().is_some_and(has_length), flags.iter().any(|flag| flag.starts_with("--sprt")));
        let is_decided = is_fixed || is_chosen;
        let submission = Submission {
            command: flags.iter().cloned().chain((!is_decided).then(|| format!("--sprt={GAIN}"))).collect(),
            flags: Some(flags),
            note: self.note.trim().into(),
            priority: priority?,
            presets: chosen.map(|(_, name)| name.clone()).collect(),
            ..Submission::default()
        };
        if (self.test == "none" || is_fixed && !is_chosen) && submission.presets.len() > 1 {
            return problems.check(
                "then",
                Err(Error::input("a second preset follows a pass, so the first needs a test")),
            );
        }
        problems.check("flags", service.requests(&submission)).map(|_| submission)
    }
}
