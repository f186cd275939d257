//! Gathering what a request names on this machine, so that a service can play it.

use std::path::{Path, PathBuf, absolute};

use super::history::{CommitPlace, Lineage};
use super::refusals::refuse_local_places;
use super::submission::{INPUTS, Package, archive_name};
use crate::base::Error;
use crate::base::os::{self, below_root};
use crate::builds::{EVALFILE, Origin, Repository, is_in_engines_repository, patch_beside};
use crate::engines::bundle::{Bundle, HashedFile, plain_path};
use crate::run::find_revisions;
use crate::run::request::{Request, Word, revision_in};
use crate::workers::gather_defaults;

struct Packer {
    package: Package,
    here: PathBuf,
    /// The folder of each engine that the request's words describe, with the revisions last.
    dirs: Vec<PathBuf>,
    is_users: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Submitter<'a> {
    /// In the current folder, with this process's environment.
    User,
    /// The service itself, for this clone. Its environment is not for a build to see.
    Form(&'a Path),
}

/// `flags` is the command as it was typed, if files have added to it. Only that outranks the service's presets.
pub(crate) fn pack(
    mut whole: Request,
    mut flags: Option<Request>,
    submitter: Submitter<'_>,
    tell: &dyn Fn(String),
) -> Result<Package, Error> {
    let (here, is_users) =
        if let Submitter::Form(clone) = submitter { (clone, false) } else { (Path::new("."), true) };
    refuse_local_places(&whole)?;
    let mut packer = Packer { package: Package::new()?, here: plain(here)?, dirs: Vec::new(), is_users };
    packer.add_engines(&mut whole)?;
    if let Some(flags) = flags.as_mut().filter(|flags| !flags.engine.is_empty()) {
        flags.engine.clone_from(&whole.engine);
    }
    if whole.builds_revisions() {
        packer.add_revisions(&whole, tell)?;
    } else if whole.engine.is_empty() {
        packer.package.submission.is_from_engines_repository = is_in_engines_repository(here);
        // The service refuses a test, since a preset may yet name the engines.
        let line = whole.check_unnamed_engines(|| packer.package.submission.is_from_engines_repository);
        line.ok().flatten().into_iter().for_each(tell);
    }
    packer.package.submission.flags = flags.map(|flags| packer.words(flags)).transpose()?;
    packer.package.submission.command = packer.words(whole)?;
    packer.package.submission.folder = below_root(&packer.here);
    Ok(packer.package)
}

/// The full path, with no `..`.
fn plain(path: &Path) -> Result<PathBuf, Error> {
    Ok(plain_path(&absolute(path).map_err(|cause| Error::input(format!("{}: {cause}", path.display())))?))
}

/// The service keeps each file under its path here, so that relative paths between them still hold.
fn on_service(path: &Path) -> String {
    format!("{INPUTS}/{}", below_root(path).display())
}

impl Packer {
    /// Gives `named` the options that their files' paths depend on.
    fn add_engines(&mut self, named: &mut Request) -> Result<(), Error> {
        let mut request = named.clone();
        // For the form, `here` is a clone and not this process's folder.
        for word in &mut request.each {
            if let Word::OptionsFile(path) = word {
                *path = self.here.join(&path).display().to_string();
            }
        }
        let shared = request.shared_draft()?;
        let mut engines = request.given_engines(&shared)?;
        let given = request.engine.iter().filter(|words| revision_in(words).is_none()).count();
        // For the files outside their trees that their words name.
        for revision in request.named_revisions() {
            engines.push(revision.draft()?.stand_in("revision")?);
        }
        request.complete_engines(&mut engines)?;
        let given_words = named.engine.iter_mut().filter(|words| revision_in(words).is_none());
        for (engine, words) in engines.iter_mut().zip(given_words).filter(|_| self.is_users) {
            let own_options = engine.options.len();
            // One that does not start is for the service to refuse.
            let _ = gather_defaults(engine);
            let added = &engine.options[..engine.options.len() - own_options];
            words.extend(added.iter().map(|(name, path)| Word::Option(name.clone(), path.clone())));
        }
        for (place, bundle) in engines.iter().map(|engine| engine.source.bundle()).enumerate() {
            for (folder, dir) in
                bundle.iter().flat_map(|bundle| bundle.folders.iter().map(|folder| (folder, &bundle.dir)))
            {
                // A revision's relative path means a folder in its tree.
                let among_inputs = (place < given).then(|| below_root(&plain_path(&dir.join(folder))));
                let on_service = if folder.is_absolute() { Some(folder.clone()) } else { among_inputs };
                self.package.submission.engine_folders.extend(on_service);
            }
            for file in bundle.iter().flat_map(|bundle| &bundle.files) {
                self.package.add(below_root(&plain_path(&file.path)), file.clone());
            }
            self.dirs.push(bundle.map_or(&self.here, |bundle| &bundle.dir).clone());
        }
        engines.truncate(given);
        for bundle in engines.iter().filter_map(|engine| engine.source.bundle()) {
            for path in bundle.writes.iter().map(|path| bundle.dir.join(path)).filter(|path| path.is_file()) {
                self.send(&path)?;
                self.package.submission.written.push(below_root(&plain_path(&path)));
            }
        }
        self.package.engines = engines;
        Ok(())
    }

    fn add_revisions(&mut self, request: &Request, tell: &dyn Fn(String)) -> Result<(), Error> {
        let repository = Repository::holding(&self.here)?;
        let mut facts = Vec::new();
        for (place, mut found) in find_revisions(request, &repository, self.is_users)?.into_iter().enumerate()
        {
            let (name, scratch) =
                (PathBuf::from(archive_name(place)), self.package.scratch.path().to_owned());
            let (origin, own_recipe) =
                (Origin::Git(&repository, &found.revision), self.is_users.then_some(&found.recipe));
            if let Some(packed) = origin.pack(&scratch.join(&name), own_recipe, tell)? {
                found.recipe = packed;
            }
            if let Some(network) = found.recipe.variables.get_mut(EVALFILE).filter(|_| !self.is_users) {
                *network = self.send(&self.here.join(&network))?;
            }
            facts.push(found.facts(&repository)?);
            for name in [patch_beside(&name), name].into_iter().filter(|name| scratch.join(name).exists()) {
                let path = scratch.join(&name);
                self.package
                    .add(name, HashedFile::read(&path).map_err(|cause| Error::cannot_write(&path, cause))?);
            }
        }
        let submission = &mut self.package.submission;
        submission.place = facts.first().and_then(|facts| CommitPlace::of(&repository, &facts.head));
        (submission.repository, submission.lineage) =
            (Some(Lineage::engine_name(&repository)), Lineage::of(&repository));
        submission.revisions = facts;
        Ok(())
    }

    /// The request as it is to be played on the service.
    fn words(&mut self, mut request: Request) -> Result<Vec<String>, Error> {
        request.output.json = false;
        request.pin(self.package.submission.revisions.iter().map(|facts| facts.commit.clone()));
        for path in request.input_files() {
            *path = self.send(&self.here.join(&path))?.into();
        }
        let dirs = self.dirs.clone();
        let (given, built): (Vec<_>, _) =
            request.engine.iter_mut().partition(|words| revision_in(words).is_none());
        for (words, dir) in given.into_iter().zip(&dirs) {
            words.iter_mut().try_for_each(|word| self.rename(word, std::slice::from_ref(dir), false))?;
        }
        for (words, dir) in built.into_iter().rev().zip(dirs.iter().rev()) {
            words.iter_mut().try_for_each(|word| self.rename(word, std::slice::from_ref(dir), true))?;
        }
        let has_trees = !self.package.submission.revisions.is_empty();
        request.each.iter_mut().try_for_each(|word| self.rename(word, &dirs, has_trees))?;
        request.words()
    }

    /// Returns the word that names it on the service. One that is missing is left for the run to refuse there.
    fn send(&mut self, path: &Path) -> Result<String, Error> {
        let path = plain(path)?;
        if path.exists() && !self.package.submission.files.contains_key(&below_root(&path)) {
            let file = HashedFile::read(&path)
                .map_err(|cause| Error::input(format!("cannot send {}: {cause}", path.display())))?;
            self.package.add(below_root(&path), file);
        }
        Ok(on_service(&path))
    }

    /// `dirs` are those that the engines of this word run in. A `dir=` for built trees means a folder in them.
    fn rename(&mut self, word: &mut Word, dirs: &[PathBuf], is_for_trees: bool) -> Result<(), Error> {
        let dir = dirs.first().map(PathBuf::as_path);
        match word {
            Word::Command(path) => {
                *path = self.send(&Bundle::locate(path.as_ref(), Vec::new(), dir, &[])?.binary.path)?
            }
            Word::Library(path) => {
                *path = self.send(&Bundle::locate_library(path.as_ref(), dir, &[])?.binary.path)?
            }
            Word::Dir(_) if is_for_trees => {}
            Word::Dir(path) => {
                let folder = plain(&self.here.join(&path))?;
                self.package.submission.folders.push(below_root(&folder));
                *path = on_service(&folder);
            }
            Word::File(path) => {
                if is_for_trees {
                    self.send(&self.here.join(&path))?;
                }
                *path = self.new_name(path, &[dirs, std::slice::from_ref(&self.here)].concat())?;
            }
            Word::Option(_, value) => *value = self.new_name(value, dirs)?,
            Word::Args(arguments) => {
                for argument in &mut arguments.0 {
                    let (name, value) = argument.split_at(argument.find('=').map_or(0, |at| at + 1));
                    *argument = format!("{name}{}", self.new_name(value, dirs)?);
                }
            }
            other => {
                if let Some(path) = other.input_path() {
                    *path = self.send(&self.here.join(&path))?;
                }
            }
        }
        Ok(())
    }

    /// For a value that may name, from one of these folders, a file that is sent.
    fn new_name(&self, value: &str, dirs: &[PathBuf]) -> Result<String, Error> {
        for dir in dirs {
            let path = plain(&dir.join(value))?;
            if self.package.submission.files.contains_key(&below_root(&path)) {
                let relative = os::with_slashes(value.as_ref()).display().to_string();
                return Ok(if os::stays_inside(value.as_ref()) { relative } else { on_service(&path) });
            }
        }
        Ok(value.into())
    }
}
