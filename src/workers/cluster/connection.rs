//! Reaching the server. Credentials come from the environment, and go nowhere else.

use std::env;
use std::time::Duration;

use async_nats::connection::State;
use async_nats::{Client, ConnectError, ConnectErrorKind, ConnectOptions, ServerAddr};

use crate::base::Error;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(4);
pub(super) const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
/// A link is given up after three of these without an answer.
const PING_INTERVAL: Duration = Duration::from_secs(5);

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
    let parse =
        |server: &str| server.trim().parse().ok().filter(|server: &ServerAddr| !server.is_websocket());
    let servers: Option<_> = address.split(',').map(parse).collect();
    servers
        .ok_or_else(|| Error::input("the cluster's address is not like nats://HOST:4222 or tls://HOST:4222"))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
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
pub(super) async fn connect(address: &str) -> Result<Client, Error> {
    let failed = |cause: &dyn std::fmt::Display, cure: &str| {
        Error::aborted(format!("cannot join the cluster at {address}: {cause}; {cure}"))
    };
    const IS_IT_UP: &str = "check the address, and that nats-server is running there";
    let (servers, options) = (servers(address)?, options().await?);
    let timeout = CONNECT_TIMEOUT * (servers.len() as u32 + 1);
    match tokio::time::timeout(timeout, options.connect(servers)).await {
        Ok(Ok(client)) => Ok(client),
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
