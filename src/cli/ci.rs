//! Showing a gate's answer where GitHub Actions looks for it.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use super::output;
use crate::base::{Error, ErrorKind};
use crate::model::gate::LARGEST_OPEN_LOSS;
use crate::model::{GateOutcome, GateReason, Summary};
use crate::output::{Destination, gate_files};

pub(super) fn publish_outcome(summary: &Summary, outcome: &GateOutcome, json: bool) {
    append_to_step_summary(&gate_files::markdown(summary, outcome));
    for warning in &summary.warnings {
        annotate("warning", warning, json);
    }
    let is_weak = match outcome.reason() {
        GateReason::H1 => summary.sprt.and_then(|test| test.missable_loss) > Some(LARGEST_OPEN_LOSS),
        reason => reason == GateReason::Inconclusive,
    };
    if !outcome.passed() || is_weak {
        annotate(if outcome.passed() { "warning" } else { "error" }, &format!("Gate {outcome}"), json);
    }
}

pub(super) fn publish_error(error: &Error) {
    append_to_step_summary(&gate_files::markdown_error(&error.to_string()));
    annotate("error", &error.to_string(), true);
}

/// A job that collects a chosen folder finds the cause there. They do not make it a run's folder.
pub(super) fn leave_error_files(error: &Error, folder: &Path) {
    if error.kind() == ErrorKind::Aborted && Destination::Chosen(folder.into()).check().is_ok() {
        let message = error.to_string();
        // The error itself is about to be shown, so a failure here loses nothing.
        let _ = fs::create_dir_all(folder)
            .and_then(|()| {
                fs::write(folder.join(gate_files::MARKDOWN_FILE), gate_files::markdown_error(&message))
            })
            .and_then(|()| fs::write(folder.join(gate_files::JUNIT_FILE), gate_files::junit_error(&message)));
    }
}

fn annotate(level: &str, message: &str, spare_stdout: bool) {
    output::workflow_command(&gate_files::annotation(level, message), spare_stdout);
}

/// A summary that cannot be shown must not change the verdict.
fn append_to_step_summary(markdown: &str) {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else { return };
    let written = File::options()
        .append(true)
        .create(true)
        .open(&path)
        .and_then(|mut file| writeln!(file, "\n{markdown}"));
    if let Err(cause) = written {
        output::note(format_args!("warning: cannot write {}: {cause}", path.display()));
    }
}
