//! Reaching a service or a webhook: through which proxy, and trusting which authorities.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use ureq::http::Uri;
use ureq::tls::{Certificate, TlsConfig};
use ureq::{Agent, Proxy};

/// A submission is answered once its engines have started.
const ANSWER_TIME: Duration = Duration::from_secs(600);

/// For requests to the host of `url`.
pub(super) fn agent(url: &str) -> Agent {
    let uri: Uri = url.parse().unwrap_or_default();
    #[expect(deprecated, reason = "the cluster uses these, and the newer ones take minutes to compile")]
    let ciphers = Arc::new(async_nats::rustls::crypto::ring::default_provider());
    let authorities = if uri.scheme_str() == Some("https") { authorities() } else { Vec::new() };
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(ciphers).root_certs(authorities.into());
    let config = Agent::config_builder()
        .tls_config(tls.build())
        .proxy(proxy(&uri))
        .http_status_as_error(false)
        .max_redirects(0)
        .timeout_connect(Some(Duration::from_secs(10)))
        .timeout_recv_response(Some(ANSWER_TIME));
    config.build().into()
}

/// The system's, and the public ones, of which a small container has none.
fn authorities() -> Vec<Certificate<'static>> {
    let systems = rustls_native_certs::load_native_certs().certs;
    let all = systems.iter().chain(webpki_root_certs::TLS_SERVER_ROOT_CERTS);
    all.map(|certificate| Certificate::from_der(certificate).to_owned()).collect()
}

/// Left to itself, the client would take any scheme's proxy, and send it what is meant for this machine.
fn proxy(uri: &Uri) -> Option<Proxy> {
    let host = uri.host()?.trim_matches(['[', ']']).trim_end_matches('.').to_lowercase();
    let is_here = |address: IpAddr| address.to_canonical().is_loopback() || address.is_unspecified();
    let is_loopback = host.rsplit('.').next() == Some("localhost") || host.parse().is_ok_and(is_here);
    if is_loopback || Proxy::try_from_env().is_some_and(|any| any.is_no_proxy(uri)) {
        return None;
    }
    let names = [format!("{}_proxy", uri.scheme_str()?), "all_proxy".into()];
    let mut values =
        names.iter().flat_map(|name| [name.clone(), name.to_uppercase()]).flat_map(std::env::var);
    values.find_map(|address| Proxy::new(&address).ok())
}
