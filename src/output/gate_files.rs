//! The gate's answer in the forms that CI systems show. Names and messages stay text in each.

use std::fmt::Write;

use minijinja::context;

use crate::base::markup::{markdown_block, markdown_text};
use crate::model::{ENDINGS_LABEL, GATE_LABEL, GateOutcome, GateReason, Summary};
use crate::output::report::templates;

pub(crate) const MARKDOWN_FILE: &str = "gate.md";
pub(crate) const JUNIT_FILE: &str = "junit.xml";

pub(crate) fn markdown(summary: &Summary, outcome: &GateOutcome) -> String {
    let state = if outcome.passed { "passed" } else { "failed" };
    let mut text =
        format!("### Gate {state}: {}\n\n{}\n\n", outcome.reason, markdown_text(&outcome.explanation));
    text += "| Figure | Value |\n|---|---|\n";
    for (label, value) in
        summary.lines().iter().filter(|(label, _)| !matches!(*label, GATE_LABEL | ENDINGS_LABEL))
    {
        let _ = writeln!(text, "| {label} | {} |", markdown_text(value));
    }
    for warning in &summary.warnings {
        let _ = write!(text, "\n**Warning:** {}\n", markdown_text(warning));
    }
    let repeat = summary.record.as_ref().and_then(|record| record.repeat.clone());
    for (lead, block) in [
        ("For a commit message", summary.result_block()),
        ("To repeat it", repeat),
        ("Without the run's folder", outcome.command.clone()),
    ] {
        text.extend(block.map(|block| format!("\n{lead}:\n\n{}", markdown_block(block.trim_end()))));
    }
    text
}

/// For a gate that could not be played at all.
pub(crate) fn markdown_error(message: &str) -> String {
    format!("### Gate could not run\n\n{}", markdown_block(message))
}

pub(crate) fn junit(summary: &Summary, outcome: &GateOutcome, seconds: f64) -> String {
    let result = match (outcome.passed, outcome.reason) {
        (false, _) => "failure",
        (true, GateReason::Inconclusive) => "skipped",
        (true, _) => "passed",
    };
    let data = context! {
        name => summary.engines.join(" vs "),
        result,
        reason => outcome.reason.to_string(),
        message => &outcome.explanation,
        details => summary.to_string(),
        seconds,
    };
    templates::render("junit.xml", data)
}

pub(crate) fn junit_error(details: &str) -> String {
    let message = details.lines().next().unwrap_or_default();
    let data = context! { name => "gate", result => "error", message, details, seconds => 0.0 };
    templates::render("junit.xml", data)
}

/// A GitHub Actions workflow command; `level` is `error` or `warning`.
pub(crate) fn annotation(level: &str, message: &str) -> String {
    let message = message.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    format!("::{level} title=runner gate::{message}\n")
}
