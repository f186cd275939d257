//! The gate's answer in the forms that CI systems show. Names and messages stay text in each.

use std::fmt::Write;

use crate::markup::{markdown_block, markdown_text, xml_text};
use crate::records::{ENDINGS_LABEL, GATE_LABEL, GateOutcome, GateReason, Summary};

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
    if let Some(command) = &outcome.command {
        let _ = write!(text, "\nTo reproduce:\n\n{}", markdown_block(command));
    }
    text
}

/// For a gate that could not be played at all.
pub(crate) fn markdown_error(message: &str) -> String {
    format!("### Gate could not run\n\n{}", markdown_block(message))
}

pub(crate) fn junit(summary: &Summary, outcome: &GateOutcome, seconds: f64) -> String {
    let (message, details) = (xml_text(&outcome.explanation), xml_text(&summary.to_string()));
    let result = match (outcome.passed, outcome.reason) {
        (false, reason) => format!("<failure type=\"{reason}\" message=\"{message}\">{details}</failure>"),
        (true, GateReason::Inconclusive) => format!("<skipped message=\"{message}\"/>"),
        (true, _) => format!("<system-out>{details}</system-out>"),
    };
    one_test_case(&summary.engines.join(" vs "), &result, seconds)
}

pub(crate) fn junit_error(message: &str) -> String {
    let (first_line, details) = (xml_text(message.lines().next().unwrap_or_default()), xml_text(message));
    one_test_case("gate", &format!("<error message=\"{first_line}\">{details}</error>"), 0.0)
}

fn one_test_case(name: &str, result: &str, seconds: f64) -> String {
    let [failures, errors, skipped] =
        ["<failure", "<error", "<skipped"].map(|kind| u8::from(result.starts_with(kind)));
    let counts = format!("tests=\"1\" failures=\"{failures}\" errors=\"{errors}\" time=\"{seconds:.3}\"");
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuites {counts}>
  <testsuite name="runner gate" {counts} skipped="{skipped}">
    <testcase classname="runner.gate" name="{}" time="{seconds:.3}">
      {result}
    </testcase>
  </testsuite>
</testsuites>
"#,
        xml_text(name)
    )
}

/// A GitHub Actions workflow command; `level` is `error` or `warning`.
pub(crate) fn annotation(level: &str, message: &str) -> String {
    let message = message.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    format!("::{level} title=runner gate::{message}\n")
}
