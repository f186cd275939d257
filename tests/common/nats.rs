//! A nats-server of the test's own, with workers and coordinators whose words go to files.

use std::fs::{self, File};
use std::net::TcpListener;
use std::process::{Command, Stdio};
use std::sync::Mutex;

use serde_json::Value;

use super::{RUNNER, Running, Scratch, eventually};

const LISTENING: &str = "Listening for client connections on ";

pub struct Cluster {
    pub servers: Vec<Running>,
    /// The words that start each server, but for its ports.
    launch: String,
    /// Those on which the servers reach each other. A lone one has none.
    route_ports: Vec<u16>,
    pub url: String,
    pub scratch: Scratch,
}

impl Cluster {
    /// One server, or as many as `TEST_NATS_NODES` says.
    pub fn start() -> Self {
        Self::of(Scratch::new(), std::env::var("TEST_NATS_NODES").map_or(1, |nodes| nodes.parse().unwrap()))
    }

    pub fn of(scratch: Scratch, nodes: usize) -> Self {
        // The ports are free again until the servers have started, and another cluster could be given them.
        static STARTING: Mutex<()> = Mutex::new(());
        let _alone = (nodes > 1).then(|| STARTING.lock());
        let sockets: Vec<_> =
            (0..nodes).filter(|_| nodes > 1).map(|_| TcpListener::bind("127.0.0.1:0").unwrap()).collect();
        let route_ports = sockets.into_iter().map(|socket| socket.local_addr().unwrap().port()).collect();
        Self::launch(scratch, "nats-server --addr 127.0.0.1", route_ports)
    }

    pub fn with(scratch: Scratch, launch: &str) -> Self {
        Self::launch(scratch, launch, Vec::new())
    }

    /// One server with this configuration.
    pub fn configured(configuration: &str) -> Self {
        let scratch = Scratch::new();
        scratch.write("server.conf", configuration);
        Self::with(scratch, "nats-server --addr 127.0.0.1 --config server.conf")
    }

    fn launch(scratch: Scratch, launch: &str, route_ports: Vec<u16>) -> Self {
        let mut cluster =
            Self { servers: Vec::new(), launch: launch.into(), route_ports, url: String::new(), scratch };
        cluster.start_server();
        cluster
    }

    /// On free ports the first time, and then on the same ones.
    pub fn start_server(&mut self) {
        let routes: Vec<_> = self.route_ports.iter().map(|port| format!("nats://127.0.0.1:{port}")).collect();
        let (names, mut urls): (Vec<_>, Vec<_>) =
            ((0..routes.len().max(1)).map(|node| format!("server{node}")).collect(), Vec::new());
        for (node, name) in names.iter().enumerate() {
            let port = self
                .url
                .split(',')
                .nth(node)
                .and_then(|url| url.rsplit_once(':'))
                .map_or("-1", |(_, port)| port);
            let mut line = format!("{} --jetstream --store_dir store/{node} --port {port}", self.launch);
            if let Some(route) = routes.get(node) {
                line += &format!(
                    " --name {name} --cluster_name test --cluster {route} --routes {}",
                    routes.join(",")
                );
            }
            self.servers.push(self.spawn(name, &mut self.program(&line)));
            self.await_words(name, "Server is ready");
            let log = self.words(name);
            urls.push(format!("nats://{}", log.split_once(LISTENING).unwrap().1.lines().next().unwrap()));
        }
        self.url = urls.join(",");
        eventually("a leader", || {
            routes.is_empty()
                || names.iter().any(|name| self.words(name).contains("JetStream cluster metadata leader"))
        });
    }

    pub fn kill_server(&mut self) {
        self.servers.clear();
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

    /// Waits for a process to end by itself, and returns its exit code.
    pub fn exit_code(mut process: Running) -> Option<i32> {
        let child = process.0.as_mut().unwrap();
        eventually("the process to end", || child.try_wait().unwrap().is_some());
        process.wait().code
    }

    /// Waits for the match `name` to end by itself, and returns its summary.
    pub fn finish(&self, name: &str, run: Running) -> Value {
        assert_eq!(Self::exit_code(run), Some(0));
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
