//! `-config`: a command line and its results so far, saved so that the match can be continued.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::flags::{self, Flag};
use crate::base::Error;
use crate::cli::output;
use crate::formats::input;
use crate::model::{FastchessSchedule, Pairing};
use crate::output::{Checksums, replace_file};
use crate::run::Run;

const FORMAT: u32 = 1;
const LARGEST_FILE: u64 = 16 << 20;

#[derive(Default, Serialize, Deserialize)]
struct Contents {
    runner_config: u32,
    arguments: Vec<String>,
    /// Of what those arguments gave, with the engines' and the book's hashes.
    settings: Checksums,
    /// By the two engines' places.
    results: Vec<([usize; 2], Pairing)>,
    checksum: Checksums,
}

impl Contents {
    fn checksum(&self) -> Checksums {
        let counts = self.results.iter().map(|(engines, pairing)| (engines, pairing.games, pairing.pairs));
        Checksums::of(&serde_json::json!({ "results": counts.collect::<Vec<_>>() }))
    }
}

pub(super) struct SavedMatch {
    pub(super) path: PathBuf,
    contents: Contents,
    is_saved: bool,
}

/// Takes `-config` out of a line. As in fastchess, a saved line replaces the flags before it.
pub(super) fn expand(arguments: &[String]) -> Result<(Vec<String>, Option<SavedMatch>), Error> {
    let (mut line, mut saved) = (Vec::new(), None);
    for flag in flags::split(arguments) {
        if flag.name == "-config" {
            take(&flag, &mut line, &mut saved).map_err(|cause| Error::input(format!("-config: {cause}")))?;
        } else {
            line.extend([flag.name.to_owned()].into_iter().chain(flag.words.iter().cloned()));
        }
    }
    saved.iter_mut().for_each(|saved: &mut SavedMatch| saved.contents.arguments = line.clone());
    Ok((line, saved))
}

fn take(flag: &Flag<'_>, line: &mut Vec<String>, saved: &mut Option<SavedMatch>) -> Result<(), String> {
    let words = flag.keyed(&["file", "outname", "discard", "stats"])?;
    let path: PathBuf = words
        .get("outname")
        .or(words.get("file"))
        .ok_or("give outname= to save, or file= to continue")?
        .into();
    check_replaceable(&path)?;
    let mut contents = saved.take().map(|saved| saved.contents).unwrap_or_default();
    if let (Some(file), false) = (words.get("file"), words.switch("discard", false)?) {
        contents = read(file)?;
        let earlier = std::mem::replace(line, contents.arguments.clone());
        if !line.starts_with(&earlier) {
            output::note(
                "note: -config file= replaces the flags before it; put a flag after it to change that",
            );
        }
    }
    if !words.switch("stats", true)? {
        contents.results.clear();
    }
    *saved = Some(SavedMatch { path, contents, is_saved: false });
    Ok(())
}

fn check_replaceable(path: &Path) -> Result<(), String> {
    let is_json = |text: String| {
        text.is_empty() || serde_json::from_slice::<serde_json::Map<_, _>>(text.as_bytes()).is_ok()
    };
    if !path.is_file() || input::read_to_string(path, LARGEST_FILE).is_ok_and(is_json) {
        return Ok(());
    }
    Err(format!("{} is damaged or holds something else; put it back, or choose another file", path.display()))
}

fn read(file: &str) -> Result<Contents, String> {
    let text = input::read_to_string(file.as_ref(), LARGEST_FILE).map_err(|error| error.to_string())?;
    let damaged =
        |cause: &dyn std::fmt::Display| format!("{file}: {cause}; put the file back as runner wrote it");
    let fields: serde_json::Value =
        serde_json::from_slice(text.as_bytes()).map_err(|cause| damaged(&cause))?;
    match fields["runner_config"].as_u64() {
        None => {
            return Err(format!(
                "runner did not write {file}; finish that match with the tool that began it"
            ));
        }
        Some(format) if format > FORMAT.into() => {
            return Err(format!("{file} has format {format}; upgrade runner to read it"));
        }
        Some(_) => {}
    }
    let contents: Contents = serde_json::from_slice(text.as_bytes()).map_err(|cause| damaged(&cause))?;
    if contents.checksum != contents.checksum() {
        return Err(damaged(&"its results have been changed"));
    }
    Ok(contents)
}

impl SavedMatch {
    pub(super) fn results(&self) -> &[([usize; 2], Pairing)] {
        &self.contents.results
    }

    /// Refuses a run whose games would not belong with those that were saved.
    pub(super) fn continue_with(
        &mut self,
        run: &Run,
        rounds: &FastchessSchedule,
        has_seed: bool,
    ) -> Result<(), Error> {
        // In a tournament, the number of rounds decides who gets which opening.
        let period = (run.settings().setup.engines.len() > 2).then_some(rounds.rounds);
        let schedule = (rounds.repeat, rounds.seeds, rounds.swap, rounds.reverse, rounds.counts_pairs());
        let now = run
            .checksums()?
            .with(Checksums::of(&serde_json::json!({ "schedule": schedule, "rounds": period })));
        if let Some(key) = now.changed_since(&self.contents.settings).filter(|_| !self.results().is_empty()) {
            return Err(Error::input(format!(
                "-config: `{key}` is not as in the saved match, so new games would not belong with the old; \
                 put back the flags, the engines and the book that it had, or add stats=false to start again"
            )));
        }
        self.contents.settings = now;
        if !has_seed {
            self.contents.arguments.extend(["-srand".to_owned(), run.settings().seed.to_string()]);
        }
        self.save()
    }

    pub(super) fn update(&mut self, results: Vec<([usize; 2], Pairing)>) {
        (self.contents.results, self.is_saved) = (results, false);
    }

    pub(super) fn save(&mut self) -> Result<(), Error> {
        // A device such as /dev/null must not be replaced.
        if std::mem::replace(&mut self.is_saved, true)
            || crate::base::os::is_device(&self.path)
            || self.path.is_dir()
        {
            return Ok(());
        }
        (self.contents.runner_config, self.contents.checksum) = (FORMAT, self.contents.checksum());
        replace_file(
            &self.path,
            &(serde_json::to_string_pretty(&self.contents).map_err(Error::aborted)? + "\n"),
        )
    }
}
