//! Describing an engine to a [`Match`](crate::Match).

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use crate::base::Error;
use crate::engines::Player;
use crate::engines::uci::Program;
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
        Ok(Self(EngineSpec::uci(Program::locate(command.as_ref(), args, None, &[])?)))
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
