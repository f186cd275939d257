//! What a user asks for, and the parsers that read it. Every front end makes a [`Request`], and does no more.

mod command_line;
pub(crate) mod config_file;
mod defaults;
mod engine_words;
mod kind_flags;
mod layers;
mod play_flags;
mod revision_flags;
pub(crate) mod rule_words;
mod sprt_flags;
#[cfg(test)]
mod tests;
mod values;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub(crate) use command_line::first_paragraph;
pub(crate) use engine_words::{EngineDraft, Word};
pub(crate) use kind_flags::DataFlags;
use kind_flags::{GateFlags, SelfPlayFlags, TournamentFlags};
pub(super) use kind_flags::{Keep, TuningFlags};
pub(crate) use layers::Layer;
use play_flags::{AdjudicationFlags, LimitFlags, OpeningFlags, OutputFlags, RunFlags};
pub(crate) use play_flags::{ExtentFlags, VariantFlag};
use revision_flags::{BisectFlags, RevisionFlags};
pub(crate) use revision_flags::{MOST_REVISIONS, NamedRevision, revision_in};
pub(crate) use sprt_flags::{NOTHING_TO_FIT, SprtFlags};
pub(super) use values::Text;
pub(crate) use values::finite;

use crate::engines::LineCheck;
use crate::model::{EngineHandling, EngineSpec, FastchessSchedule};

/// The commands that play.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Kind {
    #[default]
    Match,
    Gate,
    Tournament,
    Selfplay,
    Tune,
    Bisect,
}

/// Only what was said: whatever is left out stays empty here, and gets its default as the run is resolved.
///
/// As JSON it is one flat object, in which a flag's key is its id. Layers are merged, and words printed,
/// through that form, so that neither has a list of the settings.
#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
pub(crate) struct Request {
    #[arg(skip)]
    pub(crate) kind: Kind,
    #[arg(skip)]
    pub(crate) engine: Vec<Vec<Word>>,
    #[arg(skip)]
    pub(crate) each: Vec<Word>,
    #[command(flatten)]
    #[serde(flatten)]
    pub(crate) revisions: RevisionFlags,
    #[command(flatten)]
    #[serde(flatten)]
    pub(crate) extent: ExtentFlags,
    #[command(flatten)]
    #[serde(flatten)]
    pub(crate) run: RunFlags,
    #[command(flatten)]
    #[serde(flatten)]
    pub(crate) limits: LimitFlags,
    #[command(flatten)]
    #[serde(flatten)]
    pub(crate) book: OpeningFlags,
    #[command(flatten)]
    #[serde(flatten)]
    pub(crate) adjudication: AdjudicationFlags,
    #[command(flatten)]
    #[serde(flatten)]
    pub(crate) output: OutputFlags,

    // Only some kinds have these.
    #[arg(skip)]
    #[serde(flatten)]
    pub(crate) test: SprtFlags,
    #[arg(skip)]
    #[serde(flatten)]
    pub(crate) gate: GateFlags,
    #[arg(skip)]
    #[serde(flatten)]
    pub(crate) tournament: TournamentFlags,
    #[arg(skip)]
    #[serde(flatten)]
    pub(crate) self_play: SelfPlayFlags,
    #[arg(skip)]
    #[serde(flatten)]
    pub(crate) data: DataFlags,
    #[arg(skip)]
    #[serde(flatten)]
    pub(crate) tuning: TuningFlags,
    #[arg(skip)]
    #[serde(flatten)]
    pub(crate) bisect: BisectFlags,

    /// The folder of the run before it among its presets, whose engines it is to play.
    #[arg(skip)]
    pub(crate) follows: Option<PathBuf>,
    /// A service's own words for the run's record, which name none of its places.
    #[arg(skip)]
    pub(crate) recorded_as: Option<RecordedAs>,

    /// The engines of a program that links the library, in place of words.
    #[arg(skip)]
    #[serde(skip)]
    pub(crate) linked: Option<Vec<EngineSpec>>,
    #[arg(skip)]
    #[serde(skip)]
    pub(crate) fastchess: Option<FastchessExtras>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RecordedAs {
    pub(crate) command: String,
    pub(crate) repeat: String,
}

/// What a fastchess command line asks for that no native flag can say.
#[derive(Clone, Debug)]
pub(crate) struct FastchessExtras {
    pub(crate) schedule: FastchessSchedule,
    pub(crate) handling: EngineHandling,
    pub(crate) line_check: LineCheck,
}

impl Request {
    /// The words of every engine, and the shared ones.
    pub(crate) fn engine_words(&self) -> impl Iterator<Item = &Word> {
        self.engine.iter().flatten().chain(&self.each)
    }

    /// As a line to type, without the note and the places of this one run.
    pub(crate) fn line(&self) -> Option<String> {
        let mut same = Some(self.clone()).filter(|request| request.linked.is_none())?;
        (same.output.out, same.revisions.cache, same.extent.cluster, same.run.note) =
            (None, None, None, None);
        Some(format!("runner {}", crate::base::os::shell_line(&same.words().ok()?)))
    }

    /// Near enough to the names that the run will give them, for a page to show until then.
    pub(crate) fn engine_names(&self) -> Vec<String> {
        let name = |word: &Word| match word {
            Word::Name(name) => Some((true, name.clone())),
            Word::Revision(name) => Some((false, name.clone())),
            Word::Bare(version) | Word::Builtin(version) => Some((false, version.to_string())),
            Word::Command(path) | Word::Library(path) => Some((false, path.rsplit('/').next()?.into())),
            _ => None,
        };
        let names =
            self.engine.iter().filter_map(|words| words.iter().filter_map(name).max_by_key(|name| name.0));
        names.map(|(_, name)| name).collect()
    }

    /// The files that its flags name for the run to read.
    pub(crate) fn input_files(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        [&mut self.book.openings, &mut self.tuning.params].into_iter().flatten()
    }
}
