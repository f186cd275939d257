//! The commands that play: `match`, `gate`, `tournament`, `selfplay` and `tune`.

use std::path::Path;
use std::sync::atomic::Ordering;

use super::managed::Managed;
use super::session::Session;
use super::{Exit, ci, output};
use crate::base::{Error, FrontEnd};
use crate::builds::is_in_engines_repository;
use crate::run::request::{Kind, Request};
use crate::run::{Host, Run};
use crate::service::Task;

/// For a command that was typed in the current folder.
pub(super) fn run_typed(request: &Request) -> Result<Exit, Error> {
    request
        .check_unnamed_engines(|| is_in_engines_repository(Path::new(".")))?
        .into_iter()
        .for_each(output::note);
    run(request)
}

fn run(request: &Request) -> Result<Exit, Error> {
    let is_gate = request.kind == Kind::Gate;
    // With nothing to clean up, Ctrl-C keeps its default effect until the engines have started.
    let new_session = || Session::new(request.output.json);
    let session = (is_gate || !request.revisions.roles().is_empty()).then(new_session).transpose()?;
    let quiet = Host::quiet(FrontEnd::CommandLine);
    let stop = session.as_ref().map_or(quiet.stop, Session::stop_flag);
    let await_cores = || Managed::from_environment().map(|mut managed| managed.await_cores(stop));
    let host = Host { stop, tell: &output::note, await_cores: &await_cores, ..quiet };
    match Run::create(request, &host) {
        Ok(run) if request.run.prepare => session.map_or_else(new_session, Ok)?.prepare(run),
        Ok(run) => session.map_or_else(new_session, Ok)?.play(run),
        // Ctrl-C also ends git or cargo, whose failure is then no error.
        Err(_) if stop.load(Ordering::Relaxed) => Ok(Exit::Interrupted),
        Err(error) if is_gate => {
            ci::publish_error(&error);
            request.output.out.iter().for_each(|folder| ci::leave_error_files(&error, folder));
            Err(error)
        }
        Err(error) => Err(error),
    }
}

/// What a service asks of its child.
pub(super) fn run_task() -> Result<Exit, Error> {
    match Task::receive()? {
        Task::Play(request) => run(&request),
        Task::Check(check, answer) => Task::answer(&answer, check).map(|()| Exit::Success),
    }
}
