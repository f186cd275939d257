//! Who may do what.

use std::time::Duration;

use axum::body::{Bytes, to_bytes};
use axum::extract::{FromRequestParts, Query, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::{Form, Json};
use minijinja::context;
use serde::Deserialize;

use super::{LARGEST_REQUEST, Refusal, Shared, blocking, local_path, pages};
use crate::base::Error;
use crate::service::shared_state::Service;
use crate::service::tokens::SESSION_SECONDS;

const COOKIE: &str = "runner_session";
pub(super) const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'self'; connect-src 'self'; \
                                 img-src data:; base-uri 'none'; form-action 'self'";
const BODY_TIME: Duration = Duration::from_secs(15);
const WRONG_TOKEN: &str = "the token is missing, wrong or revoked";

/// `None` for a reader of a public service.
#[derive(Clone)]
pub(super) struct User(pub(super) Option<String>);

impl User {
    pub(super) fn name(&self) -> Result<&str, Refusal> {
        self.0.as_deref().ok_or_else(|| Refusal(StatusCode::UNAUTHORIZED, WRONG_TOKEN.into()))
    }
}

/// As [`require_user`] found it.
impl<S: Sync> FromRequestParts<S> for User {
    type Rejection = StatusCode;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self, StatusCode> {
        request.extensions.get().cloned().ok_or(StatusCode::INTERNAL_SERVER_ERROR)
    }
}

fn text(headers: &HeaderMap, name: impl header::AsHeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

fn session(headers: &HeaderMap) -> Option<&str> {
    text(headers, header::COOKIE)?
        .split(';')
        .find_map(|cookie| cookie.trim().strip_prefix(COOKIE)?.strip_prefix('='))
}

/// A wrong token is refused even where none is needed.
fn identify(service: &Service, headers: &HeaderMap) -> Result<User, Refusal> {
    let token = text(headers, header::AUTHORIZATION).map(|text| text.split_once(' ').unwrap_or((text, "")));
    let user = User(
        match token.filter(|(scheme, token)| scheme.eq_ignore_ascii_case("Bearer") && !token.is_empty()) {
            Some((_, token)) => Some(User(service.database().user_of_token(token)?).name()?.into()),
            None => session(headers)
                .map(|session| service.database().user_of_session(session))
                .transpose()?
                .flatten(),
        },
    );
    if !service.settings.is_public {
        user.name()?;
    }
    Ok(user)
}

pub(super) async fn require_user(
    State(service): Shared,
    mut request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let user = identify(&service, request.headers())?;
    if !request.method().is_safe() {
        user.name()?;
    }
    request.extensions_mut().insert(user);
    Ok(next.run(request).await)
}

/// A browser always says where a change comes from. Other clients have no cookie to be tricked out of.
fn is_from_elsewhere(headers: &HeaderMap) -> bool {
    let host =
        text(headers, header::ORIGIN).map(|origin| origin.split_once("://").map_or(origin, |(_, host)| host));
    match text(headers, "sec-fetch-site") {
        // Which holds behind a proxy that changes the host, too.
        Some(site) => site != "same-origin",
        None => host.is_some_and(|host| Some(host) != text(headers, header::HOST)),
    }
}

/// Returns the request's body, which it has read unless that is a file.
async fn admit(request: &mut Request) -> Result<Bytes, Refusal> {
    if request.method().is_safe() {
        return Ok(Bytes::new());
    } else if is_from_elsewhere(request.headers()) {
        return Err(Refusal(StatusCode::FORBIDDEN, "a change from another site is refused".into()));
    } else if request.uri().path().starts_with("/api/v1/files/") {
        return Ok(Bytes::new());
    }
    let too_large = || Refusal(StatusCode::PAYLOAD_TOO_LARGE, "a request may be at most 1 MiB".into());
    if text(request.headers(), header::CONTENT_LENGTH).and_then(|length| length.parse().ok())
        > Some(LARGEST_REQUEST as u64)
    {
        return Err(too_large());
    }
    let read =
        tokio::time::timeout(BODY_TIME, to_bytes(std::mem::take(request.body_mut()), LARGEST_REQUEST)).await;
    let body =
        read.map_err(|_| Refusal(StatusCode::REQUEST_TIMEOUT, "the request took too long to arrive".into()))?;
    let body = body.map_err(|_| too_large())?;
    *request.body_mut() = body.clone().into();
    Ok(body)
}

/// The page that a request was for or came from, with what had been typed there.
fn page_of(uri: &Uri, body: Option<&[u8]>) -> String {
    match (body, uri.path()) {
        (None, _) => uri.path_and_query().map_or("/", |path| path.as_str()).into(),
        (Some(typed), "/new") => format!("/new?{}", String::from_utf8_lossy(typed)),
        (Some(typed), path) => match path.rsplit_once('/') {
            Some((run, "note" | "extend" | "priority")) => {
                format!("{run}?{}", String::from_utf8_lossy(typed))
            }
            other => other.map_or("/", |(run, _)| run).into(),
        },
    }
}

/// Refuses a change from another origin, words each refusal, and adds the headers that every answer has.
pub(super) async fn check_and_finish(State(service): Shared, mut request: Request, next: Next) -> Response {
    let (uri, is_safe) = (request.uri().clone(), request.method().is_safe());
    let (body, mut response) = match admit(&mut request).await {
        Ok(body) => (body, next.run(request).await),
        Err(refusal) => (Bytes::new(), refusal.into_response()),
    };
    // The router and its extractors refuse in their own way.
    let is_page =
        text(response.headers(), header::CONTENT_TYPE).is_some_and(|kind| kind.starts_with("text/html"));
    let status = Some(response.status()).filter(|status| status.is_client_error() && !is_page);
    let by_router = status.map(|status| match status {
        StatusCode::BAD_REQUEST if is_safe => {
            Refusal(status, "a value in this address is not of its kind, such as a word for a number".into())
        }
        _ => Refusal(status, status.to_string()),
    });
    if let Some(Refusal(status, message)) = response.extensions_mut().remove().or(by_router) {
        response = match status {
            _ if uri.path().starts_with("/api/") => {
                (status, Json(serde_json::json!({ "error": message }))).into_response()
            }
            StatusCode::UNAUTHORIZED => {
                (status, sign_in_form(&service, &page_of(&uri, (!is_safe).then_some(&body)), false))
                    .into_response()
            }
            _ => (status, pages::render(&service, "refusal.html", &User(None), context! { message }))
                .into_response(),
        };
    }
    let policy =
        HeaderValue::try_from(format!("{POLICY}; frame-ancestors 'none'")).expect("it is plain text");
    let headers = response.headers_mut();
    headers.entry(header::CONTENT_SECURITY_POLICY).or_insert(policy);
    for (name, value) in [
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        headers.insert(name, HeaderValue::from_static(value));
    }
    response
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct SignIn {
    token: String,
    next: String,
}

fn sign_in_form(service: &Service, next: &str, was_wrong: bool) -> Html<String> {
    pages::render(service, "sign_in.html", &User(None), context! { next, was_wrong })
}

pub(super) async fn sign_in_page(
    State(service): Shared,
    Query(SignIn { next, .. }): Query<SignIn>,
) -> Html<String> {
    sign_in_form(&service, &next, false)
}

fn with_cookie(next: &str, session: &str, seconds: i64, headers: &HeaderMap) -> Response {
    let is_secure = text(headers, header::ORIGIN).is_some_and(|origin| origin.starts_with("https:"));
    let cookie = format!(
        "{COOKIE}={session}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{}",
        if is_secure { "; Secure" } else { "" }
    );
    ([(header::SET_COOKIE, cookie)], Redirect::to(next)).into_response()
}

pub(super) async fn sign_in(
    service: Shared,
    headers: HeaderMap,
    Form(SignIn { token, next }): Form<SignIn>,
) -> Result<Response, Refusal> {
    blocking(service, move |service| {
        let Some(user) = service.database().user_of_token(&token)? else {
            return Ok((StatusCode::UNAUTHORIZED, sign_in_form(service, &next, true)).into_response());
        };
        let session = service.database().open_session(&user)?;
        Ok(with_cookie(local_path(&next).unwrap_or("/"), &session, SESSION_SECONDS, &headers))
    })
    .await
}

pub(super) async fn sign_out(State(service): Shared, headers: HeaderMap) -> Result<Response, Refusal> {
    session(&headers).map_or(Ok::<_, Error>(()), |session| service.database().close_session(session))?;
    Ok(with_cookie("/sign-in", "", 0, &headers))
}
