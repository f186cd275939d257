//! The service's templates, on top of the report's.

use std::sync::LazyLock;

use axum::extract::Path;
use axum::http::header;
use axum::response::{Html, IntoResponse};
use minijinja::{Environment, Value, context};
use regex::{Captures, Regex};

use super::access::{POLICY, User};
use super::{Refusal, not_found};
use crate::base::roughly;
use crate::output::report::templates;
use crate::service::shared_state::Service;

const SOURCES: &[(&str, &str)] = &[
    ("cards.html", include_str!("templates/cards.html")),
    ("engine_progress.html", include_str!("templates/engine_progress.html")),
    ("every_game.html", include_str!("templates/every_game.html")),
    ("game.html", include_str!("templates/game.html")),
    ("icon.svg", include_str!("templates/icon.svg")),
    ("layout.html", include_str!("templates/layout.html")),
    ("machines.html", include_str!("templates/machines.html")),
    ("new.html", include_str!("templates/new.html")),
    ("preview.html", include_str!("templates/preview.html")),
    ("refusal.html", include_str!("templates/refusal.html")),
    ("run.html", include_str!("templates/run.html")),
    ("run_actions.html", include_str!("templates/run_actions.html")),
    ("runs.html", include_str!("templates/runs.html")),
    ("service.css", include_str!("templates/service.css")),
    ("sign_in.html", include_str!("templates/sign_in.html")),
];

static ENVIRONMENT: LazyLock<Environment> = LazyLock::new(|| {
    let mut environment = templates::environment();
    environment.add_filter("roughly", roughly);
    environment.add_filter("utc", utc);
    environment.add_filter("contents", contents);
    environment.add_filter("sentence", |text: &str| {
        let mut letters = text.trim_end_matches('.').chars();
        format!(
            "{}{}.",
            String::from_iter(letters.next().into_iter().flat_map(char::to_uppercase)),
            letters.as_str()
        )
    });
    environment.add_global("POLICY", POLICY);
    for (name, source) in SOURCES {
        environment.add_template(name, source).expect("the templates are valid");
    }
    environment
});

pub(super) fn utc(seconds: i64, format: &str) -> String {
    jiff::Timestamp::from_second(seconds).map(|time| time.strftime(format).to_string()).unwrap_or_default()
}

/// The id and the title of each section of a page.
fn contents(html: &str) -> Value {
    static SECTION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"<section id="([a-z_-]+)"[^>]*>[ \n]*<h2>([^<]+)"#).expect("the pattern is sound")
    });
    let section = |found: Captures<'_>| context! { id => &found[1], title => Value::from_safe_string(found[2].trim().into()) };
    Value::from_iter(SECTION.captures_iter(html).map(section))
}

/// Panics if the template does not fit the data, which is a bug in one of them.
pub(super) fn render(service: &Service, name: &str, user: &User, data: Value) -> Html<String> {
    let site = service.last_sound_config().name.clone().unwrap_or_else(|| "runner".into());
    let data = context! { user => user.0.clone(), site, hold => service.hold(), ..data };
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
