//! Why a run could not start or go on.

use std::fmt::Display;
use std::path::Path;

/// Why a run could not start or go on. The message names the cause and the cure.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The two ways in which a run fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Bad settings or input; nothing was played.
    Input,
    /// The run could not go on: an engine did not start, or the disk is full, for example.
    Aborted,
}

impl Error {
    /// Which kind of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn input(message: impl Display) -> Self {
        Self { kind: ErrorKind::Input, message: message.to_string() }
    }

    pub(crate) fn aborted(message: impl Display) -> Self {
        Self { kind: ErrorKind::Aborted, message: message.to_string() }
    }

    pub(crate) fn reworded(self, reword: impl FnOnce(&str) -> String) -> Self {
        Self { message: reword(&self.message), ..self }
    }

    pub(crate) fn cannot_write(path: &Path, cause: impl Display) -> Self {
        Self::aborted(format!("cannot write {}: {cause}", path.display()))
    }
}
