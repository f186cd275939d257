//! The other end of the API, for `submit` and `queue`.

use std::fs::File;
use std::time::Duration;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ureq::http::{Response, StatusCode};
use ureq::{Agent, Body};

use super::answers::{RunAnswer, RunDetails, RunList};
use super::http::agent;
use super::submission::Package;
use super::web::LARGEST_FILE;
use crate::base::{Error, os, printable};

const SERVER: &str = "CHESS_RUNNER_SERVER";
const TOKEN: &str = "CHESS_RUNNER_TOKEN";
const USUAL_SERVER: &str = "http://127.0.0.1:8642";
const START_TRIES: u32 = 10;
const START_PAUSE: Duration = Duration::from_millis(100);

pub(crate) struct Client {
    agent: Agent,
    server: String,
    authorization: String,
}

type Answer = Result<Response<Body>, ureq::Error>;

#[derive(Deserialize)]
struct Refusal {
    error: String,
}

impl Client {
    pub(crate) fn from_environment() -> Result<Self, Error> {
        let variable = |name| {
            os::own_variable(name)
                .map(|value| value.to_string_lossy().trim().to_owned())
                .filter(|value| !value.is_empty())
        };
        let server = variable(SERVER).unwrap_or_else(|| USUAL_SERVER.into()).trim_end_matches('/').to_owned();
        if !["http://", "https://"].iter().any(|scheme| server.starts_with(scheme))
            || server.contains(['@', '?'])
        {
            return Err(Error::input(format!(
                "{SERVER} is not like {USUAL_SERVER}; the token goes in {TOKEN}"
            )));
        }
        Ok(Self {
            agent: agent(&server),
            server,
            authorization: format!("Bearer {}", variable(TOKEN).unwrap_or_default()),
        })
    }

    pub(crate) fn page_of(&self, id: u64) -> String {
        format!("{}/runs/{id}", self.server)
    }

    fn url(&self, route: &str) -> String {
        format!("{}/api/v1/{route}", self.server)
    }

    fn ask(&self, route: &str) -> Answer {
        self.agent.get(self.url(route)).header("Authorization", &self.authorization).call()
    }

    pub(crate) fn post(&self, route: &str, body: &impl Serialize) -> Result<RunAnswer<Value>, Error> {
        let request = self.agent.post(self.url(route)).header("Authorization", &self.authorization);
        self.read(
            request.content_type("application/json").send(serde_json::to_string(body).map_err(Error::input)?),
        )
    }

    /// `None` while the service is down, or its proxy says that it is.
    pub(crate) fn run_if_reachable(&self, id: u64) -> Result<Option<RunDetails<Value>>, Error> {
        match self.ask(&format!("runs/{id}")) {
            Ok(answer) if !answer.status().is_server_error() => self.read(Ok(answer)).map(Some),
            _ => Ok(None),
        }
    }

    /// Every run that has not ended, and the rest of the page on which those stop.
    pub(crate) fn queue(&self) -> Result<Vec<RunAnswer<Value>>, Error> {
        let mut runs = Vec::new();
        for page in 1.. {
            let list: RunList<Value> = self.read(self.ask(&format!("runs?page={page}")))?;
            runs.extend(list.runs);
            if !list.has_more || runs.last().is_none_or(|run| run.record.ended.is_some()) {
                break;
            }
        }
        Ok(runs)
    }

    /// Sends the files that the service lacks, and then the submission.
    pub(crate) fn submit(&self, package: &Package) -> Result<RunAnswer<Value>, Error> {
        // The service may have been started only a moment ago.
        (0..START_TRIES)
            .find(|_| self.ask("runs/0").inspect_err(|_| std::thread::sleep(START_PAUSE)).is_ok());
        for file in &package.files {
            let (route, path) = (format!("files/{}", file.sha256), file.path.display());
            let answer = self.ask(&route);
            if !answer.as_ref().is_ok_and(|answer| answer.status() == StatusCode::NOT_FOUND) {
                self.read::<IgnoredAny>(answer)?;
                continue;
            }
            let content = File::open(&file.path)
                .map_err(|cause| Error::input(format!("cannot read {path}: {cause}")))?;
            if content.metadata().is_ok_and(|file| file.len() > LARGEST_FILE) {
                return Err(Error::input(format!(
                    "{path} is over the {} GiB that the service takes",
                    LARGEST_FILE >> 30
                )));
            }
            self.read::<IgnoredAny>(
                self.agent.put(self.url(&route)).header("Authorization", &self.authorization).send(content),
            )?;
        }
        self.post("runs", &package.submission)
    }

    fn read<T: DeserializeOwned>(&self, answer: Answer) -> Result<T, Error> {
        let server = &self.server;
        let failed = |cause| {
            Error::aborted(format!(
                "cannot reach {server}: {cause}; check {SERVER}, and that `runner serve` is running"
            ))
        };
        let mut answer = answer.map_err(failed)?;
        let (status, body) =
            (answer.status(), answer.body_mut().with_config().limit(1 << 28).read_to_vec().map_err(failed)?);
        let foreign = |_| {
            Error::aborted(format!("{server} answered {status}, and not as the service does; check {SERVER}"))
        };
        if status.is_success() {
            return serde_json::from_slice(&body).map_err(foreign);
        }
        let Refusal { error } = serde_json::from_slice(&body).map_err(foreign)?;
        let lines: Vec<_> = error.lines().map(|line| printable(line, 2000)).collect();
        match status {
            StatusCode::UNAUTHORIZED => {
                Err(Error::aborted(format!("{server}: {}; set {TOKEN}", lines.join("\n"))))
            }
            _ if status.is_client_error() => Err(Error::input(lines.join("\n"))),
            _ => Err(Error::aborted(lines.join("\n"))),
        }
    }
}
