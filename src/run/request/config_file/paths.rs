//! Making the paths of a repository's `runner.toml` mean the same from each of its folders.

use std::path::Path;

use super::way_to_root;
use crate::base::Error;
use crate::builds::Repository;
use crate::formats::tablebase;
use crate::run::request::{Layer, Request, Word, revision_in};

impl Layer {
    /// Starts its relative paths at the repository's root. `merged` is the request that it is a part of.
    pub(super) fn start_paths_at_root(&mut self, merged: &Request) -> Result<(), Error> {
        let way = self.root.as_ref().and_then(|_| way_to_root());
        let Some(root) = way.as_deref().filter(|way| way.components().next().is_some()) else {
            return Ok(());
        };
        let mut request = Request::of_fields(&self.fields)?;
        request.input_files().for_each(|path| *path = root.join(&path));
        let Request { output, revisions, adjudication, .. } = &mut request;
        for path in [&mut output.out, &mut output.log, &mut revisions.cache].into_iter().flatten() {
            *path = root.join(&path);
        }
        if let Some(list) = &mut adjudication.syzygy {
            let folders = tablebase::folders(list.as_os_str()).into_iter().map(|folder| root.join(folder));
            let unlistable =
                |cause| Error::input(format!("syzygy: {cause}; give the folders by their full paths"));
            *list = std::env::join_paths(folders).map_err(unlistable)?.into();
        }

        let is_dir = |word: &Word| matches!(word, Word::Dir(_));
        let has_shared_dir = merged.each.iter().any(is_dir);
        for words in &mut request.engine {
            let has_dir = has_shared_dir || words.iter().any(is_dir);
            // A program then also finds the files that nothing names.
            let runs_at_root = !has_dir && words.iter().any(|word| matches!(word, Word::Command(_)));
            let engine =
                Engines { root, are_built: revision_in(words).is_some(), has_dir: has_dir || runs_at_root };
            words.iter_mut().for_each(|word| engine.start_at_root(word));
            words.extend(runs_at_root.then(|| Word::Dir(root.display().to_string())));
        }
        let engines = Engines { root, are_built: merged.builds_revisions(), has_dir: has_shared_dir };
        request.each.iter_mut().for_each(|word| engines.start_at_root(word));
        self.fields.extend(request.fields()?);
        Ok(())
    }
}

/// The engines that some words are for.
struct Engines<'a> {
    root: &'a Path,
    /// Each then runs at the root of its own copy, where the same path is its own file.
    are_built: bool,
    has_dir: bool,
}

impl Engines<'_> {
    fn start_at_root(&self, word: &mut Word) {
        let join = |path: &mut String| *path = self.root.join(&path).display().to_string();
        // A value such as `1` may be a folder's name by chance.
        let is_file = |path: &str| self.root.join(path).is_file();
        let is_folder = |path: &str| !path.is_empty() && self.root.join(path).is_dir();
        match word {
            Word::OptionsFile(path) | Word::Stderr(path) => join(path),
            Word::File(path) | Word::Network(path) if self.are_built && self.is_never_copied(path) => {
                join(path)
            }
            _ if self.are_built => {}
            Word::Dir(path) => join(path),
            _ if self.has_dir => {}
            Word::Library(path) | Word::File(path) | Word::Writes(path) => join(path),
            Word::Command(path) if is_file(path) => join(path),
            Word::Option(name, path)
                if is_file(path) || (name.to_lowercase().contains("path") && is_folder(path)) =>
            {
                join(path)
            }
            Word::Args(arguments) => arguments.0.iter_mut().filter(|path| is_file(path)).for_each(join),
            _ => {}
        }
    }

    fn is_never_copied(&self, path: &str) -> bool {
        let is_ignored =
            |repository: Repository| repository.ask(["check-ignore", "--quiet", "--", path]).is_ok();
        Path::new(path).starts_with("..") || Repository::holding(self.root).is_ok_and(is_ignored)
    }
}
