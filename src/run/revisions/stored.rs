//! Playing the engines of an earlier run, whatever has been edited or committed since.

use std::path::{Path, absolute};

use super::find::{FoundRevision, find_revisions};
use crate::base::Error;
use crate::builds::{Recipe, Repository, RevisionFacts};
use crate::engines::bundle::HashedFile;
use crate::model::{BuildRecord, BuildSource, RevisionRecord, Settings};
use crate::output::Manifest;
use crate::run::request::Request;

/// For a request that names the same revisions as the run in `folder` did.
pub(super) fn revisions_of_run(
    folder: &Path,
    request: &Request,
    repository: &Repository,
) -> Result<(Vec<FoundRevision>, Vec<RevisionFacts>), Error> {
    let (earlier, mut pinned) = (Manifest::of_folder(folder)?.settings.record.revisions, request.clone());
    if request.has_range() || earlier.len() != request.named_revisions().len() {
        return Err(Error::input(
            "a run that follows another plays the same revisions; name each of them, with no range",
        ));
    }
    pinned.pin(earlier.iter().map(|revision| Some(revision.commit.clone())));
    let (mut found, mut facts) = (find_revisions(&pinned, repository, true)?, Vec::new());
    for ((found, earlier), named) in found.iter_mut().zip(&earlier).zip(request.named_revisions()) {
        if let Some(stored) = &earlier.build {
            found.patch = patch_of(earlier, stored, folder)?;
            // The patch may hold the build's own settings.
            if request.revisions.build.is_none() && named.network().is_none() {
                found.recipe = Recipe::exactly(&stored.command, &stored.binary, stored.variables.clone());
            }
        }
        let mut own = found.facts(repository)?;
        (own.name, own.branch) = (earlier.name.clone(), earlier.branch.clone());
        own.commit.take_if(|_| earlier.uncommitted);
        facts.push(own);
    }
    Ok((found, facts))
}

/// Refuses a program or a network that has been replaced since the run in `folder` played it.
pub(in crate::run) fn check_unchanged(settings: &Settings, folder: &Path) -> Result<(), Error> {
    let earlier = Manifest::of_folder(folder)?.settings;
    let is_built = |file: &HashedFile| {
        earlier
            .record
            .revisions
            .iter()
            .flat_map(|revision| &revision.build)
            .any(|build| file.path.starts_with(&build.tree))
    };
    for file in
        settings.setup.bundles().flat_map(|(_, program)| program.all_files()).filter(|file| !is_built(file))
    {
        let mut before = earlier.setup.bundles().flat_map(|(_, program)| program.all_files());
        if before.any(|old| old.path == file.path && old.sha256 != file.sha256) {
            return Err(Error::input(format!(
                "{} has changed since {} passed; put it back, and start the next preset by itself",
                file.path.display(),
                folder.display()
            )));
        }
    }
    Ok(())
}

/// The uncommitted work of a revision of the run in `folder`.
pub(in crate::run) fn patch_of(
    revision: &RevisionRecord,
    stored: &BuildRecord,
    folder: &Path,
) -> Result<Option<HashedFile>, Error> {
    let Some(path) = revision.patch.as_ref().map(|name| folder.join(name)) else {
        if revision.uncommitted && matches!(stored.source, BuildSource::Repository(_)) {
            return Err(Error::input(format!(
                "{} could not keep its uncommitted work; commit that, and start a new run",
                folder.display()
            )));
        }
        return Ok(None);
    };
    let patch =
        absolute(&path).and_then(|path| HashedFile::read(&path)).map_err(|cause| unusable(&path, cause))?;
    if Some(&patch.sha256) != stored.patch_sha256.as_ref() {
        return Err(unusable(&path, "it has been changed"));
    }
    Ok(Some(patch))
}

pub(in crate::run) fn unusable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::input(format!("cannot use {}: {cause}; put the file back as the run wrote it", path.display()))
}
