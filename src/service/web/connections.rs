//! Accepting connections, so that idle ones cannot use up the files that the runs need.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use futures_util::TryFutureExt;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

use crate::base::os;

const MOST_CONNECTIONS: usize = 256;
/// Each connection may have a file open too, and the runs need the rest.
const OPEN_FILES: u64 = 4 * MOST_CONNECTIONS as u64;
/// For the head of a request, also after an earlier one. Our own client keeps a connection for less.
const IDLE_TIME: Duration = Duration::from_secs(20);
const RETRY_DELAY: Duration = Duration::from_millis(100);

pub(super) async fn serve(listener: TcpListener, routes: Router) {
    // Under a lower limit, the queue is held until there are files again.
    let _ = os::allow_open_files(OPEN_FILES);
    // The oldest first, each with whether a request on it has been granted.
    let mut open: Vec<(JoinHandle<_>, Arc<AtomicBool>)> = Vec::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(RETRY_DELAY).await;
            continue;
        };
        open.retain(|(task, _)| !task.is_finished());
        if open.len() >= MOST_CONNECTIONS {
            let stranger = open.iter().position(|(_, is_known)| !is_known.load(Ordering::Relaxed));
            let (task, _) = open.remove(stranger.unwrap_or(0));
            task.abort();
            let _ = task.await;
        }
        let (routes, is_known) = (TowerToHyperService::new(routes.clone()), Arc::new(AtomicBool::new(false)));
        let flag = Arc::clone(&is_known);
        let answer = service_fn(move |request| {
            let flag = Arc::clone(&flag);
            routes.call(request).inspect_ok(move |answer| {
                flag.fetch_or(answer.status().is_success(), Ordering::Relaxed);
            })
        });
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(IDLE_TIME);
        open.push((tokio::spawn(http.serve_connection(TokioIo::new(stream), answer)), is_known));
    }
}
