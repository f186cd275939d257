//! The commits that a request's names stand for, and how each is to be built.

use crate::base::Error;
use crate::builds::{EVALFILE, Given, Recipe, Repository, Revision, RevisionFacts, locate_networks};
use crate::engines::bundle::HashedFile;
use crate::run::request::{MOST_REVISIONS, NamedRevision, Request};

pub(crate) struct FoundRevision {
    /// The place of the revision's name among the request's, and that name.
    named: (usize, String),
    pub(crate) revision: Revision,
    /// The uncommitted work that an earlier run played on that commit.
    pub(super) patch: Option<HashedFile>,
    pub(crate) recipe: Recipe,
}

impl FoundRevision {
    pub(crate) fn facts(&self, repository: &Repository) -> Result<RevisionFacts, Error> {
        RevisionFacts::new(repository, (self.named.0, &self.named.1), &self.revision, &self.recipe)
    }
}

/// In the order in which they play. Only a user's request takes a network from the environment.
pub(crate) fn find_revisions(
    request: &Request,
    repository: &Repository,
    is_users: bool,
) -> Result<Vec<FoundRevision>, Error> {
    let (names, mut places, mut revisions) = (request.named_revisions(), Vec::new(), Vec::new());
    for (place, named) in names.iter().enumerate() {
        revisions.extend(revisions_of(named, repository)?);
        places.resize(revisions.len(), place);
    }
    if revisions.len() > MOST_REVISIONS {
        return Err(Error::input(format!(
            "this names {} revisions, and a run builds at most {MOST_REVISIONS}; give a shorter range",
            revisions.len()
        )));
    }
    let given = Given { command: request.revisions.build.clone(), binary: request.revisions.bin.clone() };
    let mut recipes = Recipe::for_each(repository, &revisions, &given)?;
    // Its own first, so that a network which it would not use is refused whatever the others do.
    for ((revision, recipe), &place) in revisions.iter().zip(&mut recipes).zip(&places) {
        let Some(network) = names[place].network() else { continue };
        if !recipe.reads(EVALFILE, repository, revision) {
            return Err(Error::input(format!(
                "neither the source of {} nor its build command mentions {EVALFILE}, so the usual network would play; \
                 give yours in an option such as EvalFile",
                names[place].name
            )));
        }
        recipe.variables.insert(EVALFILE.into(), network.into());
        is_users
            .then(|| locate_networks(repository, std::slice::from_ref(revision), [recipe]))
            .transpose()?;
    }
    if is_users {
        let has_none = |place: &usize| names[*place].network().is_none();
        let others: Vec<_> = revisions
            .iter()
            .zip(&places)
            .filter(|(_, place)| has_none(place))
            .map(|(revision, _)| revision.clone())
            .collect();
        let theirs =
            recipes.iter_mut().zip(&places).filter(|(_, place)| has_none(place)).map(|(recipe, _)| recipe);
        locate_networks(repository, &others, theirs)?;
    }
    let found = revisions.into_iter().zip(recipes).zip(places).map(|((revision, recipe), place)| {
        FoundRevision { named: (place, names[place].name.clone()), patch: None, revision, recipe }
    });
    Ok(found.collect())
}

fn revisions_of(named: &NamedRevision<'_>, repository: &Repository) -> Result<Vec<Revision>, Error> {
    let Some([from, to]) = named.range() else {
        let is_working_tree = named.name == Revision::WORKING_TREE;
        let commit = repository.commit(if is_working_tree { "HEAD" } else { &named.name })?;
        let is_changed = is_working_tree && repository.may_have_changes()?;
        return Ok(vec![if is_changed { Revision::WorkingTree } else { Revision::Commit(commit) }]);
    };
    if to.starts_with('.') {
        return Err(Error::input(format!(
            "`{}` is not a range of commits; write FIRST..LAST, and commit your work",
            named.name
        )));
    }
    let commits = repository.commits_between(from, to)?;
    if commits.is_empty() {
        return Err(Error::input(format!(
            "`{to}` has no commit that `{from}` lacks; give the older revision first"
        )));
    }
    if named.engine.is_none() && !repository.is_ancestor(from, to)? {
        return Err(Error::input(format!(
            "`{to}` does not descend from `{from}`; for --good, give the commit that `git merge-base` finds for them"
        )));
    }
    Ok(commits.into_iter().map(Revision::Commit).collect())
}
