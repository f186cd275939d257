//! The compiled-in templates and their filters. Every value that a template prints is escaped.

use std::sync::LazyLock;

use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, Error, HtmlEscape, Output, State, UndefinedBehavior, Value};

use crate::base::{count, grouped};
use crate::model::diagnosis::{pawns_text, percent};

pub(crate) const VIEWER_SCRIPT: &str = include_str!("templates/viewer.js");
const SOURCES: &[(&str, &str)] = &[
    ("alert.html", include_str!("templates/alert.html")),
    ("base.html", include_str!("templates/base.html")),
    ("bisect.html", include_str!("templates/bisect.html")),
    ("board.html", include_str!("templates/board.html")),
    ("causes.html", include_str!("templates/causes.html")),
    ("comparison.html", include_str!("templates/comparison.html")),
    ("diagnosis.html", include_str!("templates/diagnosis.html")),
    ("header.html", include_str!("templates/header.html")),
    ("history.html", include_str!("templates/history.html")),
    ("junit.xml", include_str!("templates/junit.xml")),
    ("macros.html", include_str!("templates/macros.html")),
    ("page.css", include_str!("templates/page.css")),
    ("pieces.svg", include_str!("templates/pieces.svg")),
    ("progress.html", include_str!("templates/progress.html")),
    ("ratings.html", include_str!("templates/ratings.html")),
    ("record.html", include_str!("templates/record.html")),
    ("report.html", include_str!("templates/report.html")),
    ("results.html", include_str!("templates/results.html")),
    ("sections.html", include_str!("templates/sections.html")),
    ("self_play.html", include_str!("templates/self_play.html")),
    ("tuning.html", include_str!("templates/tuning.html")),
    ("viewer.html", include_str!("templates/viewer.html")),
    ("viewer.js", VIEWER_SCRIPT),
];

static ENVIRONMENT: LazyLock<Environment> = LazyLock::new(environment);

/// Panics if the template does not fit the data, which is a bug in one of them.
pub(crate) fn render(name: &str, data: Value) -> String {
    let text = ENVIRONMENT.get_template(name).and_then(|template| template.render(data));
    text.unwrap_or_else(|error| panic!("cannot render {name}: {error:#}"))
}

pub(crate) fn environment() -> Environment<'static> {
    let mut environment = Environment::new();
    let syntax =
        SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true).build();
    environment.set_syntax(syntax.expect("the delimiters are the default ones"));
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_formatter(write_escaped);
    environment.add_filter("grouped", grouped);
    environment.add_filter("counted", count);
    environment.add_filter("pawns", pawns_text);
    environment.add_filter("percent_of", percent);
    environment.add_filter("percent", |fraction: f64| format!("{:.1}%", 100.0 * fraction));
    environment.add_filter("fixed", |number: f64, decimals: usize| format!("{number:.decimals$}"));
    environment.add_filter("signed", |number: f64| format!("{number:+.1}"));
    environment.add_filter("script_safe_json", script_safe_json);
    for (name, source) in SOURCES {
        environment.add_template(name, source).expect("the templates are valid");
    }
    environment
}

/// JSON text as the content of a `<script>` element. Without a `<`, it cannot end the element.
fn script_safe_json(json: &str) -> Value {
    Value::from_safe_string(json.replace('<', "\\u003c"))
}

/// minijinja's escaping, with the characters that XML cannot hold replaced. `/` and `'` are written as
/// `/` and `&#39;`, which keeps `junit.xml` readable and stable.
fn write_escaped(out: &mut Output, _: &mut State, value: &Value) -> Result<(), Error> {
    if value.is_safe() {
        return Ok(write!(out, "{value}")?);
    }
    let is_forbidden = |letter| matches!(letter, '\0'..='\x08' | '\x0b'..='\x1f' | '\u{fffe}' | '\u{ffff}');
    let text = value.to_string().replace(is_forbidden, "\u{fffd}");
    let escaped = HtmlEscape(&text).to_string().replace("&#x2f;", "/").replace("&#x27;", "&#39;");
    Ok(out.write_str(&escaped)?)
}
