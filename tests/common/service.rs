//! A service of the test's own, on a free port of loopback.

use std::fs::{self, File};
use std::process::Command;

use serde_json::Value;
use ureq::http::{HeaderMap, Request};

use super::{Ran, Running, Scratch, eventually};

pub struct Service {
    pub process: Running,
    flags: String,
    /// These two are for its next start.
    pub folder: &'static str,
    pub variables: Vec<(&'static str, &'static str)>,
    pub url: String,
    pub token: String,
    pub scratch: Scratch,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Service {
    pub fn start(flags: &str) -> Self {
        Self::within(Scratch::new(), flags)
    }

    /// Its folder is `lab`.
    pub fn within(scratch: Scratch, flags: &str) -> Self {
        let mut service = Self {
            process: Running(None),
            flags: flags.into(),
            folder: "lab",
            variables: Vec::new(),
            url: String::new(),
            token: String::new(),
            scratch,
        };
        service.token = service.add_token("tester");
        service.restart();
        service
    }

    pub fn add_token(&self, name: &str) -> String {
        self.scratch.run(&format!("token add '{name}' --dir lab")).exits(0).stdout.trim().into()
    }

    /// Kills it if it is running, and starts it on the port that it had.
    pub fn restart(&mut self) {
        self.process = Running(None);
        let (address, log) = (
            self.url.strip_prefix("http://").unwrap_or("127.0.0.1:0"),
            File::create(self.scratch.path("serve.log")).unwrap(),
        );
        let mut command =
            self.command(&format!("serve --dir {} --listen {address} {}", self.folder, self.flags));
        command.envs(self.variables.clone());
        self.process = Running(Some(command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap()));
        self.scratch.await_text("serve.log", "Listening on");
        self.url = self
            .scratch
            .read("serve.log")
            .split("Listening on ")
            .nth(1)
            .unwrap()
            .lines()
            .next()
            .unwrap()
            .into();
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = self.scratch.command(line);
        command.env("CHESS_RUNNER_SERVER", &self.url).env("CHESS_RUNNER_TOKEN", &self.token);
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }

    pub fn submit(&self, line: &str) -> u64 {
        self.run(&format!("submit --json {line}")).exits(0).json()["id"].as_u64().unwrap()
    }

    pub fn request(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> Reply {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let agent: ureq::Agent = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_global(Some(std::time::Duration::from_secs(60)))
            .build()
            .into();
        let answer = if method == "GET" {
            agent.run(request.body(()).unwrap())
        } else {
            agent.run(request.body(body).unwrap())
        };
        let (head, mut body) = answer.unwrap_or_else(|cause| panic!("{method} {path}: {cause}")).into_parts();
        Reply { status: head.status.as_u16(), headers: head.headers, text: body.read_to_string().unwrap() }
    }

    /// With the token.
    pub fn ask(&self, method: &str, path: &str, body: &str) -> Reply {
        self.request(method, path, &[("Authorization", &format!("Bearer {}", self.token))], body)
    }

    /// Sends a form, with the token.
    pub fn post(&self, path: &str, fields: &str) -> Reply {
        let headers = [
            ("Authorization", &*format!("Bearer {}", self.token)),
            ("Content-Type", "application/x-www-form-urlencoded"),
        ];
        self.request("POST", path, &headers, fields)
    }

    /// The page, once it has all these texts.
    #[track_caller]
    pub fn await_page(&self, path: &str, texts: &[&str]) -> String {
        let mut page = String::new();
        eventually(&format!("{texts:?} at {path}"), || {
            std::thread::sleep(std::time::Duration::from_millis(20));
            page = self.page(path);
            texts.iter().all(|text| page.contains(text))
        });
        page
    }

    #[track_caller]
    pub fn page(&self, path: &str) -> String {
        let reply = self.ask("GET", path, "");
        assert_eq!(reply.status, 200, "{path}: {}", reply.text);
        reply.text
    }

    pub fn json(&self, route: &str) -> Value {
        serde_json::from_str(&self.page(&format!("/api/v1/{route}"))).unwrap()
    }

    pub fn await_run(&self, id: u64, holds: impl Fn(&Value) -> bool) -> Value {
        let mut run = Value::Null;
        eventually(&format!("run {id}"), || {
            std::thread::sleep(std::time::Duration::from_millis(20));
            run = self.json(&format!("runs/{id}"));
            holds(&run)
        });
        run
    }

    pub fn await_state(&self, id: u64, state: &str) -> Value {
        self.await_run(id, |run| run["state"] == state)
    }

    pub fn await_games(&self, id: u64, games: u64) -> u64 {
        self.await_run(id, |run| run["summary"]["games"].as_u64() >= Some(games))["summary"]["games"]
            .as_u64()
            .unwrap()
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.process = Running(None);
        if std::thread::panicking() {
            let runs = fs::read_dir(self.scratch.path("lab/runs")).into_iter().flatten().flatten().take(8);
            for log in runs.map(|run| run.path().join("run.log")).chain([self.scratch.path("serve.log")]) {
                eprintln!("--- {}\n{}", log.display(), fs::read_to_string(&log).unwrap_or_default());
            }
        }
    }
}
