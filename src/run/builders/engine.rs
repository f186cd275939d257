//! Describing an engine to a [`Match`](crate::Match).

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use crate::base::Error;
use crate::engines::Player;
use crate::engines::bundle::Bundle;
use crate::model::{EngineSpec, Factory, Source};

/// An engine that can be entered in a [`Match`](crate::Match). Its own limits win over the match's.
#[derive(Clone, Debug)]
#[must_use]
pub struct Engine(pub(crate) EngineSpec);

impl Engine {
    /// One of the built-in engines: `v1`, `v2`, `v3` or `random`.
    pub fn builtin(version: &str) -> Result<Self, Error> {
        Ok(Self(EngineSpec::builtin(version.parse().map_err(Error::input)?)))
    }

    /// A program that speaks UCI, with its arguments. A bare name is also looked for on `PATH`.
    pub fn uci(command: impl AsRef<Path>, args: &[&str]) -> Result<Self, Error> {
        let args = args.iter().map(|&arg| arg.to_owned()).collect();
        Ok(Self(EngineSpec::of_file(Source::Uci(Bundle::locate(command.as_ref(), args, None, &[])?))))
    }

    /// A shared library, made with [`export_player!`](crate::export_player) or `chess_runner.h`.
    ///
    /// Except in a [`Gate`](crate::Gate), it plays in this process. If it crashes there, the run returns an
    /// error, and the process ends 10 s later.
    pub fn library(path: impl AsRef<Path>) -> Result<Self, Error> {
        let program = Bundle::locate_library(path.as_ref(), None, &[])?;
        Ok(Self(EngineSpec::of_file(Source::Library { program, isolated: None })))
    }

    /// Whether a shared library plays in a child process, where a crash costs one game. That needs
    /// `runner` on `PATH`.
    pub fn isolate(mut self, is_isolated: bool) -> Self {
        self.0.source.isolation_mut().into_iter().for_each(|isolated| *isolated = Some(is_isolated));
        self
    }

    /// Starts it afresh for every game.
    pub fn restart(mut self) -> Self {
        self.0.restart = true;
        self
    }

    /// Lets a UCI program think on its opponent's time. The match needs a clock.
    pub fn ponder(mut self) -> Self {
        self.0.ponder = true;
        self
    }

    /// After this many nodes, it finishes its iteration and moves.
    pub fn soft_nodes(mut self, nodes: u64) -> Self {
        self.0.limits.soft_nodes = Some(nodes);
        self
    }

    /// Your own [`Player`]. Each worker thread calls `factory` for its own, and again after a fault.
    pub fn custom<P: Player + 'static>(name: &str, factory: impl Fn() -> P + Send + Sync + 'static) -> Self {
        let factory = Factory(Arc::new(move || Box::new(factory())));
        Self(EngineSpec::new(name, Source::Custom { id: name.to_owned(), factory: Some(factory) }))
    }

    /// The name in the records. Equal names get a suffix.
    pub fn name(mut self, name: &str) -> Self {
        name.clone_into(&mut self.0.name);
        self
    }

    /// Sets one of the engine's options, such as `Hash`.
    pub fn option(mut self, name: &str, value: impl Display) -> Self {
        self.0.options.push((name.to_owned(), value.to_string()));
        self
    }

    /// The most nodes that it may search for a move.
    pub fn nodes(mut self, nodes: u64) -> Self {
        self.0.limits.nodes = Some(nodes);
        self
    }

    /// The most plies that it may search ahead.
    pub fn depth(mut self, depth: u32) -> Self {
        self.0.limits.depth = Some(depth);
        self
    }
}
