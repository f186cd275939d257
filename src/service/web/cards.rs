//! What the templates take from a run.

use minijinja::value::Serde;
use minijinja::{Value, context};

use crate::service::record::Record;
use crate::service::shared_state::Service;

pub(super) fn card(run: &Record) -> Value {
    let figures = &run.figures;
    // Where the LLR's bar begins and ends, from the lower bound at 0 to the upper at 100.
    let span = figures.test.map(|test| {
        let [zero, llr] = [0.0, test.llr]
            .map(|llr| (100.0 * (llr - test.lower) / (test.upper - test.lower).max(1e-9)).clamp(0.0, 100.0));
        context! { zero, left => zero.min(llr), width => (zero - llr).abs() }
    });
    context! { title => run.title(), outcome => run.outcome(), span, has_error => run.has_error(), has_ended => run.state.has_ended(), ..Value::from(Serde(run)) }
}

pub(super) fn cards(service: &Service, runs: impl IntoIterator<Item = Record>) -> Value {
    Value::from_iter(runs.into_iter().map(|run| card(&service.current(run))))
}
