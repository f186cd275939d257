//! Which commits of a bisection play: one for each stretch that is the same engine.

use std::sync::atomic::AtomicBool;

use super::{Built, Sources};
use crate::model::{BisectCommit, BisectOptions, EngineSpec, RunKind, Settings};
use crate::workers::signature;

/// Drops each engine that has the files and the signature of the one before it, and lists the commits.
pub(in crate::run) fn merge_alike(
    settings: &mut Settings,
    sources: &Sources,
    built: &mut Built,
    stop: &AtomicBool,
) {
    let describe = |source| BisectCommit {
        commit: sources.commit(source).into(),
        subject: sources.facts[source].subject(),
        engine: None,
    };
    let mut commits: Vec<_> = (0..sources.facts.len()).map(describe).collect();
    let all =
        std::mem::take(&mut settings.setup.engines).into_iter().zip(std::mem::take(&mut built.revisions));
    let kept = &mut settings.setup.engines;
    for (engine, mut revision) in all {
        let source = revision.source;
        if !kept.last().is_some_and(|earlier| are_alike(earlier, &engine, stop)) {
            revision.place = kept.len();
            kept.push(engine);
            built.revisions.push(revision);
        }
        commits[source].engine = Some(kept.len() - 1);
    }
    settings.kind = RunKind::Bisect(BisectOptions { commits });
}

/// Equal files are not enough, since an engine may read others in its tree.
fn are_alike(one: &EngineSpec, other: &EngineSpec, stop: &AtomicBool) -> bool {
    let hashes = |engine: &EngineSpec| {
        Vec::from_iter(
            engine
                .source
                .bundle()
                .into_iter()
                .flat_map(|program| program.all_files())
                .map(|file| file.sha256.clone()),
        )
    };
    hashes(one) == hashes(other)
        && signature::take(one, stop).is_some_and(|found| signature::take(other, stop) == Some(found))
}
