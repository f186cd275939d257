//! A nats-server of the test's own, with workers and coordinators whose words go to files.

use std::fs::{self, File};
use std::process::{Command, Stdio};

use serde_json::Value;

use super::{RUNNER, Running, Scratch, eventually};

const LISTENING: &str = "Listening for client connections on ";

pub struct Cluster {
    server: Option<Running>,
    /// The words that start the server, but for its port.
    launch: String,
    pub url: String,
    pub scratch: Scratch,
}

impl Cluster {
    pub fn start() -> Self {
        Self::with(Scratch::new(), "nats-server --addr 127.0.0.1")
    }

    pub fn with(scratch: Scratch, launch: &str) -> Self {
        let mut cluster = Self { server: None, launch: launch.into(), url: String::new(), scratch };
        cluster.start_server();
        cluster
    }

    /// On a free port the first time, and then on the same one.
    pub fn start_server(&mut self) {
        let port = self.url.rsplit_once(':').map_or("-1", |(_, port)| port);
        let mut command =
            self.program(&format!("{} --jetstream --store_dir store --port {port}", self.launch));
        self.server = Some(self.spawn("server", &mut command));
        self.await_words("server", "Server is ready");
        let log = self.words("server");
        self.url = format!("nats://{}", log.split_once(LISTENING).unwrap().1.lines().next().unwrap());
    }

    pub fn kill_server(&mut self) {
        self.server = None;
    }

    /// A command line that runs in the scratch folder, with no credentials but those given to it.
    pub fn program(&self, line: &str) -> Command {
        let words = shlex::split(line).unwrap();
        let mut words = words.iter().map(|word| if word == "runner" { RUNNER } else { word });
        let mut command = Command::new(words.next().unwrap());
        command.args(words).current_dir(self.scratch.path("")).stdin(Stdio::null()).env_clear();
        command.env("PATH", format!("{}:/usr/sbin", std::env::var("PATH").unwrap()));
        command
    }

    /// What it writes can be read under `name`.
    pub fn spawn(&self, name: &str, command: &mut Command) -> Running {
        let log = File::create(self.scratch.path(&format!("{name}.log"))).unwrap();
        let child = command.stdout(log.try_clone().unwrap()).stderr(log).spawn();
        Running(Some(child.unwrap_or_else(|cause| panic!("{command:?}: {cause}"))))
    }

    pub fn worker_line(&self, name: &str, flags: &str) -> String {
        format!(
            "runner worker --cluster {} --name {name} --concurrency 1 --cache {name}-cache {flags}",
            self.url
        )
    }

    pub fn worker(&self, name: &str, flags: &str) -> Running {
        self.worker_with(name, flags, &[])
    }

    pub fn worker_with(&self, name: &str, flags: &str, variables: &[(&str, &str)]) -> Running {
        let worker =
            self.spawn(name, self.program(&self.worker_line(name, flags)).envs(variables.iter().copied()));
        self.await_words(name, "is waiting for runs");
        worker
    }

    pub fn match_line(&self, name: &str, flags: &str) -> String {
        format!("runner match --cluster {} --out {name} {flags}", self.url)
    }

    /// Starts a match whose folder is `name`.
    pub fn play(&self, name: &str, flags: &str) -> Running {
        self.spawn(name, &mut self.program(&self.match_line(name, flags)))
    }

    pub fn words(&self, name: &str) -> String {
        self.scratch.read(&format!("{name}.log"))
    }

    pub fn await_words(&self, name: &str, text: &str) {
        self.scratch.await_text(&format!("{name}.log"), text);
    }

    /// Waits for the match `name` to end by itself, and returns its summary.
    pub fn finish(&self, name: &str, mut run: Running) -> Value {
        let child = run.0.as_mut().unwrap();
        eventually("the run to end", || child.try_wait().unwrap().is_some());
        assert_eq!(run.wait().code, Some(0));
        self.scratch.read_json(&format!("{name}/summary.json"))
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let files = fs::read_dir(self.scratch.path("")).into_iter().flatten().flatten();
            for log in files.map(|file| file.path()).filter(|path| path.extension() == Some("log".as_ref())) {
                eprintln!("--- {}\n{}", log.display(), fs::read_to_string(&log).unwrap_or_default());
            }
        }
    }
}
