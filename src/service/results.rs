//! A run's summary and report, from its folder.

use std::path::Path;
use std::sync::Mutex;

use super::live::{self, Live};
use crate::analysis::{Analysis, AnalysisSummary, analyze};
use crate::model::Summary;
use crate::model::diagnosis::Diagnosis;
use crate::output::report::Report;
use crate::output::{GAMES_CSV, SUMMARY, stored_summary, tuning_files};

/// An analysis holds every game in memory, so it is of one run at a time, and not of a huge one.
static ANALYSIS: Mutex<()> = Mutex::new(());
const LARGEST_CSV: u64 = 256 << 20;

pub(super) fn latest_summary(folder: &Path) -> Option<Summary> {
    stored_summary(folder).or_else(|| Some(Live::read(folder)?.summary))
}

/// The run's summary as it now stands, or `None` before its first game.
pub(super) fn summary_in(folder: &Path) -> Option<Summary> {
    latest_summary(folder).filter(|summary| summary.games > 0)
}

/// The report that the run handed over, unless it has played elsewhere since or left none that can be read.
pub(super) fn report_in(folder: &Path) -> Option<Report> {
    let (has_stopped, summary) = (folder.join(SUMMARY).exists(), latest_summary(folder)?);
    let is_current = |report: &Report| !has_stopped || report.summary.to_json() == summary.to_json();
    let kept = || live::read_report(folder).filter(is_current);
    kept().or_else(|| {
        let _turn = ANALYSIS.lock();
        kept().or_else(|| Some(rebuild_report(folder, summary.clone())))
    })
}

pub(super) fn analysis_of(folder: &Path) -> Option<AnalysisSummary> {
    let fits = folder.join(GAMES_CSV).metadata().is_ok_and(|csv| csv.is_file() && csv.len() <= LARGEST_CSV);
    fits.then(|| analyze(&Analysis::new([folder])).ok()).flatten()
}

/// The figures and the verdict stay those of the summary. The games give the rest, if they are all there.
fn rebuild_report(folder: &Path, mut summary: Summary) -> Report {
    summary.tune.iter_mut().for_each(|tune| tune.path = tuning_files::stored_path(folder));
    let whole =
        analysis_of(folder).filter(|analysis| analysis.summary.counted_games >= summary.counted_games);
    let Some((found, diagnosis)) = whole.and_then(|whole| Some((whole.summary, whole.diagnosis?))) else {
        return Report::new(summary, &Diagnosis::new(Vec::new(), None));
    };
    summary.counts = found.counts.filter(|counts| summary.follows_from(counts));
    summary.findings = diagnosis.urgent_lines();
    let report = Report::new(summary, &diagnosis);
    if found.fingerprint == report.summary.fingerprint {
        live::write_report(folder, &report);
    }
    report
}
