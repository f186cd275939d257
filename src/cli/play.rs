//! Playing one request of `match`, `gate`, `tournament`, `selfplay`, `tune` or `bisect`.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use super::managed::Managed;
use super::session::Session;
use super::{Exit, ci, output};
use crate::base::{Error, FrontEnd};
use crate::run::request::{Kind, Request};
use crate::run::{Host, Run};
use crate::service::Task;

/// Also returns the run's folder. It `is_followed` if another run starts when it has passed.
pub(super) fn play(request: &Request, is_followed: bool) -> Result<(Exit, Option<PathBuf>), Error> {
    // With nothing to clean up, Ctrl-C keeps its default effect until the engines have started.
    let catches_signals =
        request.kind == Kind::Gate || request.builds_revisions() || request.follows.is_some();
    let new_session = || Session::new(request.output.json);
    let session = catches_signals.then(new_session).transpose()?;
    let quiet = Host::quiet(FrontEnd::CommandLine);
    let stop = session.as_ref().map_or(quiet.stop, Session::stop_flag);
    let await_cores = || Managed::from_environment().map(|mut managed| managed.await_cores(stop));
    let host = Host { stop, tell: &output::note, await_cores: &await_cores, ..quiet };
    let run = match Run::create(request, &host) {
        // Ctrl-C also ends git or cargo, whose failure is then no error.
        Err(_) if stop.load(Ordering::Relaxed) => return Ok((Exit::Interrupted, None)),
        run => run.inspect_err(|error| publish_error(request, error))?,
    };
    let (mut session, folder) = (session.map_or_else(new_session, Ok)?, run.folder().map(Path::to_owned));
    session.is_followed = is_followed;
    let exit = if request.run.prepare { session.prepare(run) } else { session.play(run) };
    exit.map(|exit| (exit, folder))
}

/// Shows a CI job why a gate did not start.
pub(super) fn publish_error(request: &Request, error: &Error) {
    if request.kind == Kind::Gate {
        ci::publish_error(error);
        request.output.out.iter().for_each(|folder| ci::leave_error_files(error, folder));
    }
}

/// What a service asks of its child.
pub(super) fn run_task() -> Result<Exit, Error> {
    match Task::receive()? {
        Task::Play(request, check) => {
            check.iter().try_for_each(|check| check.make())?;
            play(&request, false).map(|(exit, _)| exit)
        }
        Task::Check(check, answer) => Task::answer(&answer, &check).map(|()| Exit::Success),
    }
}
