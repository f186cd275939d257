//! Telling a chat that a run has ended.

use std::net::SocketAddr;
use std::time::Duration;

use serde_json::{Value, json};

use super::http::agent;
use super::record::Record;
use super::shared_state::Service;
use crate::base::printable;

const RETRY_DELAYS: [u64; 4] = [0, 2, 10, 60];
const TIMEOUT: Duration = Duration::from_secs(20);

pub(super) fn announce(service: &Service, address: SocketAddr, run: &Record) {
    let (tell, config) = (service.settings.tell, service.last_sound_config());
    let Some(webhook) = config.webhook.clone() else { return };
    let url = config.url.clone().unwrap_or_else(|| format!("http://{address}"));
    let (id, body) =
        (run.id, message(run, &format!("{}/runs/{}", url.trim_end_matches('/'), run.id)).to_string());
    let post = move |delay| {
        std::thread::sleep(Duration::from_secs(delay));
        let request = agent(&webhook).post(&webhook).config().timeout_global(Some(TIMEOUT)).build();
        request.content_type("application/json").send(&body).is_ok_and(|answer| answer.status().is_success())
    };
    let _ = std::thread::Builder::new().spawn(move || {
        if !RETRY_DELAYS.into_iter().any(post) {
            // The address is a secret.
            tell(format!("warning: the webhook did not take the message about run {id}; check its address in runner.toml"));
        }
    });
}

/// Discord shows `content`, and Slack `text`.
fn message(run: &Record, url: &str) -> Value {
    let (figures, outcome) = (&run.figures, run.state_text());
    let elo =
        figures.elo.zip(figures.elo_error).map(|(elo, error)| format!(", Elo {elo:+.1} +/- {error:.1}"));
    // In a code span neither chat reads markup, and the space that has no width breaks a mention.
    let words =
        printable(&format!("{} {}", run.title(), run.note), 500).replace('`', "'").replace('@', "@\u{200b}");
    let line = |words: &str| {
        format!(
            "Run {} {outcome}: `{}`, {} games{}\n{url}",
            run.id,
            words.trim(),
            figures.games,
            elo.as_deref().unwrap_or("")
        )
    };
    json!({
        "content": line(&words),
        "text": line(&words.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")),
        "allowed_mentions": { "parse": [] },
        "id": run.id,
        "state": run.state,
        "outcome": run.outcome(),
        "url": url,
    })
}
