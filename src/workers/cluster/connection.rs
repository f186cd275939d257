//! Reaching the server. Credentials come from the environment, and go nowhere else.

use std::sync::atomic::Ordering;
use std::time::Duration;

use async_nats::connection::State;
use async_nats::{Client, ConnectError, ConnectErrorKind, ConnectOptions, Event, ServerAddr, ServerError};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use crate::base::{Cause, Error, os, printable};

/// A frozen server still accepts connections, and costs this much before the next one is tried.
const CONNECT_TIMEOUT: Duration = Duration::from_millis(2500);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
/// A link is given up after three of these with no message on it.
const PING_INTERVAL: Duration = Duration::from_secs(1);

/// Checks one address, or several with commas between. The message never repeats it, as it might
/// hold a secret.
pub(crate) fn check_address(address: &str) -> Result<(), Error> {
    servers(address).map(drop)
}

fn servers(address: &str) -> Result<Vec<ServerAddr>, Error> {
    if address.contains(['@', '?']) {
        return Err(Error::input(
            "the cluster's address is stored and shown, so it must hold no credentials; set NATS_TOKEN or NATS_CREDS",
        ));
    }
    let parse = |text: &str| {
        let server: ServerAddr = text.trim().parse().ok().filter(|_| !is_number(text.trim()))?;
        let host = server.host();
        let is_host =
            !(host.is_empty() || host.starts_with(|first: char| first.is_ascii_digit()) && is_number(host));
        (is_host && !server.is_websocket()).then_some(server)
    };
    let servers: Option<_> = address.split(',').map(parse).collect();
    servers
        .ok_or_else(|| Error::input("the cluster's address is not like nats://HOST:4222 or tls://HOST:4222"))
}

/// The system would take most of these for an IPv4 address.
fn is_number(text: &str) -> bool {
    let hexadecimal =
        text.to_ascii_lowercase().strip_prefix("0x").map(|digits| u64::from_str_radix(digits, 16));
    text.parse::<f64>().is_ok() || matches!(hexadecimal, Some(Ok(_)))
}

/// What the server's permissions have denied. The call that was denied never hears of it.
pub(super) struct Denials(UnboundedReceiver<String>);

impl Denials {
    pub(super) async fn next(&mut self) -> Error {
        while let Some(denial) = self.0.recv().await {
            // Streams that nobody may clear away expire by themselves.
            if !denial.contains("STREAM.NAMES") && !denial.contains("STREAM.DELETE") {
                return Error::aborted(format!(
                    "the cluster's server says: {denial}; allow this user runner.>, $JS.API.>, $JS.ACK.> and _INBOX.>"
                ));
            }
        }
        std::future::pending().await
    }
}

fn variable(name: &str) -> Option<String> {
    os::own_variable(name)?.into_string().ok().filter(|value| !value.is_empty())
}

async fn options() -> Result<ConnectOptions, Error> {
    let unreadable = |name: &str, cause: std::io::Error| {
        Error::input(format!("cannot use the file in {name}: {}", cause.kind()))
    };
    let mut options = ConnectOptions::new()
        .name("runner")
        .connection_timeout(CONNECT_TIMEOUT)
        .request_timeout(Some(REQUEST_TIMEOUT))
        .ping_interval(PING_INTERVAL)
        .reconnect_delay_callback(|attempts| {
            Duration::from_millis(100 * attempts.saturating_sub(1).min(10) as u64)
        });
    let from_file = variable("NATS_TOKEN_FILE").map(std::fs::read_to_string).transpose();
    if let Some(token) =
        from_file.map_err(|cause| unreadable("NATS_TOKEN_FILE", cause))?.or_else(|| variable("NATS_TOKEN"))
    {
        options = options.token(token.trim().to_owned());
    }
    if let Some((user, password)) = variable("NATS_USER").zip(variable("NATS_PASSWORD")) {
        options = options.user_and_password(user, password);
    }
    if let Some(file) = variable("NATS_CREDS") {
        options = options.credentials_file(file).await.map_err(|cause| unreadable("NATS_CREDS", cause))?;
    }
    if let Some(file) = variable("NATS_CA") {
        options = options.add_root_certificates(file.into()).require_tls(true);
    }
    if let Some((certificate, key)) = variable("NATS_CERT").zip(variable("NATS_KEY")) {
        options = options.add_client_certificate(certificate.into(), key.into()).require_tls(true);
    }
    Ok(options)
}

/// Fails at once if the server cannot be had now. Later it reconnects for as long as it takes.
pub(super) async fn connect(address: &str) -> Result<(Client, Denials), Error> {
    let failed = |cause: &dyn std::fmt::Display, cure: &str| {
        Cause::Outage(format!("cannot join the cluster at {address}: {cause}; {cure}")).aborted()
    };
    const IS_IT_UP: &str = "check the address, and that nats-server is running there";
    let (servers, options) = (servers(address)?, options().await?);
    let (denied, denials) = unbounded_channel();
    let options = options.event_callback(move |event| {
        if let Event::ServerError(ServerError::Other(text)) = event
            && text.to_lowercase().contains("permissions violation")
        {
            let _ = denied.send(printable(&text, 300));
        }
        async {}
    });
    let timeout = CONNECT_TIMEOUT * (servers.len() as u32 + 1);
    match tokio::time::timeout(timeout, options.connect(servers)).await {
        Ok(Ok(client)) => Ok((client, Denials(denials))),
        Ok(Err(cause)) => Err(match cause.kind() {
            ConnectErrorKind::Authentication | ConnectErrorKind::AuthorizationViolation => {
                failed(&cause, "check NATS_TOKEN or NATS_CREDS")
            }
            _ if is_about_tls(&cause) => failed(&cause, "check the server's certificate, and NATS_CA"),
            _ => failed(&cause, IS_IT_UP),
        }),
        Err(_) => Err(failed(&"it does not answer", IS_IT_UP)),
    }
}

/// A failed TLS handshake may come wrapped in an I/O error.
fn is_about_tls(error: &ConnectError) -> bool {
    let wrapped = std::error::Error::source(error)
        .and_then(|source| source.downcast_ref::<std::io::Error>()?.get_ref());
    error.kind() == ConnectErrorKind::Tls
        || wrapped.is_some_and(|inner| inner.is::<async_nats::rustls::Error>())
}

pub(super) fn is_connected(client: &Client) -> bool {
    client.connection_state() == State::Connected
}

/// How many times the client has connected.
pub(super) fn connections(client: &Client) -> u64 {
    client.statistics().connects.load(Ordering::Relaxed)
}

/// For what is repeated anyway: it is dropped rather than queued while the server is away.
pub(super) async fn publish_if_connected(
    client: &Client,
    subject: impl async_nats::subject::ToSubject,
    payload: Vec<u8>,
) {
    if is_connected(client) {
        let _ =
            tokio::time::timeout(Duration::from_millis(100), client.publish(subject, payload.into())).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_number_is_no_address() {
        for address in
            ["0", "NaN", "inf", "-1", "4222", "1e3", "1.5", "0x7f", "0:4222", "nats://0", "hub,0", ""]
        {
            assert!(
                check_address(address).unwrap_err().to_string().contains("nats://HOST:4222"),
                "{address}"
            );
        }
        for address in ["hub", "hub:4333", "nats://nan", "192.0.2.1", "tls://[2001:db8::1]:4222", "3com, hub"]
        {
            assert!(check_address(address).is_ok(), "{address}");
        }
    }
}
