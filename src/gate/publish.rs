//! The gate's answer in the forms that CI systems show. Names and messages stay text in each.

use std::fmt::Write;

use crate::markup::{markdown_block, markdown_text, xml_text};
use crate::records::{GateOutcome, GateReason, Summary};

/// `gate.md`.
pub(crate) fn markdown(summary: &Summary, outcome: &GateOutcome, command: Option<&str>) -> String {
    let state = if outcome.passed { "passed" } else { "failed" };
    let mut text =
        format!("### Gate {state}: {}\n\n{}\n\n", outcome.reason, markdown_text(&outcome.explanation));
    text += "| Figure | Value |\n|---|---|\n";
    for (label, value) in summary.lines().iter().filter(|(label, _)| !matches!(*label, "Gate" | "Endings")) {
        let _ = writeln!(text, "| {label} | {} |", markdown_text(value));
    }
    for warning in &summary.warnings {
        let _ = write!(text, "\n**Warning:** {}\n", markdown_text(warning));
    }
    if let Some(command) = command {
        let _ = write!(text, "\nTo reproduce:\n\n{}", markdown_block(command));
    }
    text
}

/// For a gate that could not be played at all.
pub(crate) fn markdown_error(message: &str) -> String {
    format!("### Gate could not run\n\n{}", markdown_block(message))
}

/// `junit.xml`: one test case.
pub(crate) fn junit(summary: &Summary, outcome: &GateOutcome, seconds: f64) -> String {
    let (message, details) = (xml_text(&outcome.explanation), xml_text(&summary.to_string()));
    let skipped = outcome.passed && outcome.reason == GateReason::Inconclusive;
    let result = match (outcome.passed, skipped) {
        (false, _) => {
            format!("<failure type=\"{}\" message=\"{message}\">{details}</failure>", outcome.reason)
        }
        (true, true) => format!("<skipped message=\"{message}\"/>"),
        (true, false) => format!("<system-out>{details}</system-out>"),
    };
    let (name, failures) = (xml_text(&summary.engines.join(" vs ")), u8::from(!outcome.passed));
    let counts = format!("tests=\"1\" failures=\"{failures}\" errors=\"0\" time=\"{seconds:.3}\"");
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuites {counts}>
  <testsuite name="runner gate" {counts} skipped="{}">
    <testcase classname="runner.gate" name="{name}" time="{seconds:.3}">
      {result}
    </testcase>
  </testsuite>
</testsuites>
"#,
        u8::from(skipped)
    )
}

/// A GitHub Actions workflow command; `level` is `error` or `warning`.
pub(crate) fn annotation(level: &str, message: &str) -> String {
    let message = message.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    format!("::{level} title=runner gate::{message}\n")
}
