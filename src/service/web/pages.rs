//! The service's templates, on top of the report's.

use std::sync::LazyLock;

use axum::extract::Path;
use axum::http::header;
use axum::response::{Html, IntoResponse};
use minijinja::{Environment, Value, context};

use super::access::{POLICY, User};
use super::{Refusal, not_found};
use crate::base::roughly;
use crate::output::report::templates;
use crate::service::now;

const SOURCES: &[(&str, &str)] = &[
    ("cards.html", include_str!("templates/cards.html")),
    ("engine_progress.html", include_str!("templates/engine_progress.html")),
    ("layout.html", include_str!("templates/layout.html")),
    ("machines.html", include_str!("templates/machines.html")),
    ("new.html", include_str!("templates/new.html")),
    ("refusal.html", include_str!("templates/refusal.html")),
    ("run.html", include_str!("templates/run.html")),
    ("runs.html", include_str!("templates/runs.html")),
    ("service.css", include_str!("templates/service.css")),
    ("sign_in.html", include_str!("templates/sign_in.html")),
];

static ENVIRONMENT: LazyLock<Environment> = LazyLock::new(|| {
    let mut environment = templates::environment();
    environment.add_filter("roughly", roughly);
    environment.add_filter("ago", |time: i64| match now() - time {
        ..60 => "just now".into(),
        seconds => roughly(seconds.max(120) as f64) + " ago",
    });
    environment.add_global("POLICY", POLICY);
    for (name, source) in SOURCES {
        environment.add_template(name, source).expect("the templates are valid");
    }
    environment
});

/// Panics if the template does not fit the data, which is a bug in one of them.
pub(super) fn render(name: &str, user: &User, data: Value) -> Html<String> {
    let data = context! { user => user.0.clone(), ..data };
    let text = ENVIRONMENT.get_template(name).and_then(|template| template.render(data));
    Html(text.unwrap_or_else(|error| panic!("cannot render {name}: {error:#}")))
}

pub(super) async fn script(Path(name): Path<String>) -> Result<impl IntoResponse, Refusal> {
    let text = match name.as_str() {
        "live.js" => include_str!("templates/live.js"),
        "viewer.js" => templates::VIEWER_SCRIPT,
        _ => return Err(not_found("script")),
    };
    Ok(([(header::CONTENT_TYPE, "text/javascript; charset=utf-8")], text))
}
