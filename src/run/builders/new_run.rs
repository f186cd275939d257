//! What each builder of a new run holds.

use super::Engine;
use super::watcher::Watcher;
use crate::base::{Error, FrontEnd};
use crate::model::Summary;
use crate::run::request::{Kind, Request};
use crate::run::{Host, Run};

#[derive(Clone, Debug)]
pub(super) struct NewRun {
    pub(super) request: Request,
    /// Read only by `run`, so that the builder's method need not fail.
    pub(super) time_control: Option<String>,
    pub(super) watcher: Watcher,
}

impl NewRun {
    pub(super) fn new(kind: Kind, engines: impl IntoIterator<Item = Engine>) -> Self {
        let linked = Some(engines.into_iter().map(|engine| engine.0).collect());
        let request = Request { kind, linked, ..Request::default() };
        Self { request, time_control: None, watcher: Watcher::default() }
    }

    pub(super) fn run(self) -> Result<Summary, Error> {
        let Self { mut request, time_control, watcher } = self;
        request.limits.tc = time_control.as_deref().map(str::parse).transpose().map_err(Error::input)?;
        let run = Run::create(&request, &Host { stop: &watcher.cancelled, ..Host::quiet(FrontEnd::Library) });
        watcher.play(run)
    }
}
