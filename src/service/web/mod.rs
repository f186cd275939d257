//! HTTP: the routes, and what their handlers share.

mod access;
mod actions;
mod api;
mod cards;
mod changes;
mod connections;
mod double_click;
mod downloads;
mod form;
mod games;
mod machines_page;
mod pages;
mod progress_page;
mod run_page;
mod runs_page;

use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::middleware::from_fn_with_state;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};

pub(super) use api::LARGEST_FILE;

use super::record::Record;
use super::shared_state::Service;
use crate::base::{Error, ErrorKind};

const LARGEST_REQUEST: usize = 1 << 20;
/// More requests than this wait their turn, so that pages cannot crowd the games out.
const MOST_THREADS: usize = 16;

type Shared = State<Arc<Service>>;
type Page = Result<Html<String>, Refusal>;

/// Why a request is refused. The outermost layer makes it JSON or a page.
#[derive(Clone)]
struct Refusal(StatusCode, String);

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let is_input = error.kind() == ErrorKind::Input;
        Self(
            if is_input { StatusCode::BAD_REQUEST } else { StatusCode::INTERNAL_SERVER_ERROR },
            error.to_string(),
        )
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, axum::Extension(self)).into_response()
    }
}

fn not_found(what: &str) -> Refusal {
    Refusal(StatusCode::NOT_FOUND, format!("there is no such {what}"))
}

/// For all that touches the disk.
async fn blocking<T: Send + 'static>(
    State(service): Shared,
    work: impl FnOnce(&Service) -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    tokio::task::spawn_blocking(move || work(&service)).await.map_err(Error::aborted)?
}

/// For a submission, which may wait long for its engines. No page then waits behind it.
async fn on_own_thread<T: Send + 'static>(
    State(service): Shared,
    work: impl FnOnce(&Service) -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    let (sender, answer) = tokio::sync::oneshot::channel();
    std::thread::Builder::new().spawn(move || drop(sender.send(work(&service)))).map_err(Error::no_thread)?;
    answer.await.map_err(Error::aborted)?
}

/// `path` if it leads to a page of this service.
fn local_path(path: &str) -> Option<&str> {
    let is_plain = path.chars().all(|letter| letter.is_ascii_graphic() && letter != '\\');
    (is_plain && path.starts_with('/') && !path.starts_with("//")).then_some(path)
}

fn parse_priority(text: &str) -> Result<i64, Error> {
    text.trim().parse().map_err(|_| Error::input("a priority is a whole number"))
}

fn find_run(service: &Service, id: &str) -> Result<Record, Refusal> {
    let id = id.parse().map_err(|_| not_found("run"))?;
    let run = service.database().run(id)?;
    run.map(|run| service.current(run)).ok_or_else(|| not_found("run"))
}

fn routes(service: &Arc<Service>) -> Router {
    let guarded = Router::new()
        .route("/", get(runs_page::show))
        .route("/machines", get(machines_page::show))
        .route("/progress", get(progress_page::show))
        .route("/new", get(form::show).post(form::submit))
        .route("/runs/{id}", get(run_page::show))
        .route("/runs/{id}/{action}", post(actions::from_page))
        .route("/runs/{id}/games/{game}", get(games::show))
        .route("/runs/{id}/files/{*name}", get(downloads::send))
        .route("/changes", get(changes::poll))
        .route("/sign-out", post(access::sign_out))
        .route("/api/v1/runs", get(api::list).post(api::submit))
        .route("/api/v1/runs/{id}", get(api::show))
        .route("/api/v1/runs/{id}/{action}", post(actions::from_api))
        .route("/api/v1/runs/{id}/files/{*name}", get(downloads::send))
        .route("/api/v1/files/{sha256}", get(api::has_file).put(api::upload))
        .fallback(async || not_found("page"))
        .layer(from_fn_with_state(Arc::clone(service), access::require_user));
    let open = Router::new()
        .route("/sign-in", get(access::sign_in_page).post(access::sign_in))
        .route("/scripts/{name}", get(pages::script));
    (open.merge(guarded))
        .layer(from_fn_with_state(Arc::clone(service), access::check_and_finish))
        .with_state(Arc::clone(service))
}

pub(super) fn serve(service: &Arc<Service>, listener: &TcpListener, stop: &AtomicBool) -> Result<(), Error> {
    let failed = |cause| Error::aborted(format!("cannot serve the pages: {cause}"));
    let runtime =
        tokio::runtime::Builder::new_current_thread().max_blocking_threads(MOST_THREADS).enable_all().build();
    let runtime = runtime.map_err(failed)?;
    let served: std::io::Result<()> = runtime.block_on(async {
        listener.set_nonblocking(true)?;
        let listener = tokio::net::TcpListener::from_std(listener.try_clone()?)?;
        let stopped = async {
            while !stop.load(Ordering::Relaxed) {
                tokio::time::sleep(Duration::from_millis(250)).await;
            }
        };
        tokio::select! {
            () = connections::serve(listener, routes(service)) => Ok(()),
            () = stopped => Ok(()),
        }
    });
    runtime.shutdown_background();
    served.map_err(failed)
}
