//! What the service asks of a child process, and the child's answer. Both are JSON.

use std::fs;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::submission::INPUTS;
use crate::base::os::ProcessGroup;
use crate::base::{Error, ErrorKind};
use crate::run::request::Request;

#[derive(Serialize, Deserialize)]
pub(crate) enum Task {
    /// After a check, if one is still to be made.
    Play(Box<Request>, Option<Check>),
    /// With the file for the answer. The engines may print to the child's streams.
    Check(Check, PathBuf),
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Check {
    Request(Request),
    Signatures(Request, Vec<Option<u64>>),
}

impl Check {
    pub(crate) fn make(&self) -> Result<(), Error> {
        match self {
            Self::Request(request) => request.check(),
            Self::Signatures(request, signatures) => request.compare_signatures(signatures),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Refusal {
    is_bad_input: bool,
    message: String,
}

impl Task {
    /// The hidden command that reads one from its standard input.
    pub(crate) const COMMAND: &str = "service-task";

    /// Gives it to `command`, which is this program. It runs in `folder`, which is among the `inputs`.
    pub(super) fn give_to(&self, mut command: Command, inputs: &Path, folder: &Path) -> io::Result<Command> {
        let root = serde_json::to_string(inputs)?;
        let task = serde_json::to_string(self)?.replace(INPUTS, &root[1..root.len() - 1]);
        let mut file = tempfile::tempfile()?;
        file.write_all(task.as_bytes())?;
        file.rewind()?;
        command.arg(Self::COMMAND).current_dir(inputs.join(folder)).stdin(file);
        Ok(command)
    }

    pub(crate) fn receive() -> Result<Self, Error> {
        io::read_to_string(io::stdin()).and_then(|text| Ok(serde_json::from_slice(text.as_bytes())?)).map_err(
            |cause| Error::aborted(format!("cannot read the service's request: {cause}; restart it")),
        )
    }

    pub(crate) fn answer(file: &Path, check: &Check) -> Result<(), Error> {
        let refusal = |error: Error| Refusal {
            is_bad_input: error.kind() == ErrorKind::Input,
            message: error.to_string(),
        };
        let answer = serde_json::to_vec(&check.make().map_err(refusal)).map_err(Error::aborted)?;
        fs::write(file, answer).map_err(|cause| Error::cannot_write(file, cause))
    }

    /// Has a child look at a request, its files and its engines, so that none of them can harm the service.
    /// False if it has not answered by the `deadline`.
    pub(super) fn check(
        check: Check,
        command: Command,
        inputs: &Path,
        folder: &Path,
        deadline: Instant,
    ) -> Result<bool, Error> {
        let failed = |cause| Error::aborted(format!("cannot check the command: {cause}"));
        let answer = tempfile::NamedTempFile::new().map_err(failed)?.into_temp_path();
        let mut command =
            Self::Check(check, answer.to_path_buf()).give_to(command, inputs, folder).map_err(failed)?;
        let process =
            ProcessGroup::spawn(command.stdout(Stdio::null()).stderr(Stdio::null())).map_err(failed)?;
        let Some(ending) = process.await_ending(deadline) else { return Ok(false) };
        let answer: Result<(), Refusal> = serde_json::from_slice(&fs::read(&answer).map_err(failed)?)
            .map_err(|_| Error::aborted(format!("the command {ending}")))?;
        answer.map(|()| true).map_err(|Refusal { is_bad_input, message }| {
            // The submitter knows its files by their own paths.
            let message = message.replace(&inputs.display().to_string(), "");
            if is_bad_input { Error::input(message) } else { Error::aborted(message) }
        })
    }
}
