//! The keys `build` and `bin` of a repository's `runner.toml`.

use super::git::Repository;
use super::recipe::{Given, is_inside_tree};
use super::revision::Revision;
use crate::base::Error;
use crate::formats::TomlFile;

pub(crate) const NAME: &str = "runner.toml";
const BUILD_EXAMPLE: &str = "build = \"make -C src\"";
const BIN_EXAMPLE: &str = "bin = \"src/myengine\"";

pub(crate) struct RecipeFile {
    holder: Revision,
    given: Given,
}

impl RecipeFile {
    /// The file of the first of these revisions that has one.
    pub(crate) fn first(repository: &Repository, holders: &[&Revision]) -> Result<Option<Self>, Error> {
        for &holder in holders {
            if let Some(bytes) = holder.read(repository, NAME)? {
                return Self::parse(holder, bytes).map(Some);
            }
        }
        Ok(None)
    }

    fn parse(holder: &Revision, bytes: Vec<u8>) -> Result<Self, Error> {
        let file = TomlFile::from_bytes(format!("{NAME} of {holder}"), bytes)?;
        let mut given = Given::default();
        for (key, value) in &file.table(BUILD_EXAMPLE)? {
            let wrong = |cause: &str| file.error_at_key(key, cause);
            let text = |example| {
                let text =
                    value.get_ref().as_str().filter(|text| !text.trim().is_empty() && !text.contains('\0'));
                text.ok_or_else(|| wrong(&format!("give text in quotation marks, such as {example}")))
            };
            // In either case, as --config takes them.
            let earlier = match &*key.get_ref().to_ascii_lowercase() {
                "build" => given.command.replace(text(BUILD_EXAMPLE)?.into()).is_some(),
                "bin" if !is_inside_tree(text(BIN_EXAMPLE)?.as_ref()) => {
                    return Err(wrong(
                        "it must lie inside the tree; give it relative to the repository's root",
                    ));
                }
                "bin" => given.binary.replace(text(BIN_EXAMPLE)?.into()).is_some(),
                // The run's settings, which come from one revision alone.
                _ => false,
            };
            if earlier {
                return Err(wrong("this setting is given twice; keep one"));
            }
        }
        Ok(Self { holder: holder.clone(), given })
    }

    pub(super) fn names_a_build(&self) -> bool {
        self.given.command.is_some() || self.given.binary.is_some()
    }

    /// Adds what `given` lacks. If that was anything, returns the file's name as seen from `revision`.
    pub(crate) fn fill(self, given: &mut Given, revision: &Revision) -> Option<String> {
        let Given { command, binary } = self.given;
        let is_used =
            (given.command.is_none() && command.is_some()) || (given.binary.is_none() && binary.is_some());
        *given = Given { command: given.command.take().or(command), binary: given.binary.take().or(binary) };
        is_used.then(|| {
            if self.holder == *revision { NAME.into() } else { format!("{NAME} of {}", self.holder) }
        })
    }
}
