//! Resolving a run's settings: the one step that checks them against the files, the engines and the
//! machine, and fills in what only those can tell.

use std::ops::Deref;

use super::starts::Starts;
use super::{Cutoff, first_look, tuning};
use crate::base::{Error, Notice, os};
use crate::formats::Tables;
use crate::model::{GameSettings, GateRules, Settings};
use crate::workers;
use crate::workers::{StartedEngines, cluster, default_concurrency};

/// Settings that nothing changes any more.
pub(super) struct Resolved {
    settings: Settings,
    pub(super) games_at_once: usize,
    pub(super) book_sha256: Option<String>,
}

impl Deref for Resolved {
    type Target = Settings;

    fn deref(&self) -> &Settings {
        &self.settings
    }
}

impl Resolved {
    /// Also returns the openings that it loaded and the engines that it started, for the run to use.
    pub(super) fn new(
        mut settings: Settings,
        cutoff: Cutoff<'_>,
        warnings: &mut Vec<Notice>,
    ) -> Result<(Self, Starts, StartedEngines), Error> {
        let Settings { setup, cluster, .. } = &mut settings;
        for engine in &mut setup.engines {
            engine.verify().map_err(|cause| Error::input(format!("{}: {cause}", engine.name)))?;
        }
        cluster.as_ref().map(|cluster| cluster::check_address(&cluster.address)).transpose()?;
        if let Some(rule) = &mut setup.rules.adjudication.syzygy {
            Tables::open(&rule.folders).and_then(|tables| rule.use_tables(tables)).map_err(Error::input)?;
        }
        let starts = Starts::load(&settings)?;
        warnings.extend(starts.book().into_iter().flat_map(|book| &book.warnings).cloned());

        tuning::plan(&mut settings, cutoff, warnings)?;

        // Before the started engines take their share.
        let free_bytes = os::available_memory();
        let Settings { setup, cluster, concurrency, .. } = &mut settings;
        let check = workers::vet(setup, cluster.is_none())?;
        warnings.extend(check.warnings);
        for (place, defaults) in check.defaults {
            setup.engines[place].declared = defaults;
        }
        let concurrency = concurrency.unwrap_or_else(|| default_concurrency(setup, free_bytes));
        if let Some(&GateRules { wants_first_look: true, has_given_limit, .. }) = settings.gate.as_ref() {
            first_look::take(&mut settings, has_given_limit, &starts, concurrency.min(os::cores()), cutoff)?;
        }
        let Settings { setup, cluster, .. } = &mut settings;
        if let Some(cluster) = cluster {
            cluster::resolve(setup, cluster, &[0, 1, 2].map(|round| starts.opening(round)))?;
        } else {
            setup.has_bundles().then(|| workers::allow_pipes(concurrency)).transpose()?;
            warnings.extend(too_few_cores(setup, concurrency));
            warnings.extend(free_bytes.and_then(|free| too_little_memory(setup, concurrency, free >> 20)));
        }
        let book_sha256 = starts.book().map(|book| book.sha256.clone());
        Ok((Self { settings, games_at_once: concurrency, book_sha256 }, starts, check.engines))
    }
}

/// Sharing cores changes results only under a clock.
fn too_few_cores(setup: &GameSettings, concurrency: usize) -> Option<Notice> {
    let (threads, cores) = (setup.most_threads(), os::cores());
    (setup.is_timed() && concurrency * threads > cores).then_some(Notice::TooFewCores {
        concurrency,
        threads,
        cores,
    })
}

/// In megabytes.
fn too_little_memory(setup: &GameSettings, concurrency: usize, free: u64) -> Option<Notice> {
    let mut sizes: Vec<u64> =
        setup.engines.iter().filter_map(|engine| engine.numeric_option("Hash")).collect();
    sizes.sort_unstable();
    let per_game = sizes.into_iter().rev().take(2).fold(0, u64::saturating_add);
    let needed = per_game.saturating_mul(concurrency as u64);
    (needed > free).then_some(Notice::TooLittleMemory { needed, free, concurrency })
}
