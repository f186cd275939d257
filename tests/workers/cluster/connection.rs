//! Credentials, TLS, and servers that cannot be had.

use std::fs;
use std::net::TcpListener;
use std::path::Path;
use std::time::{Duration, Instant};

use super::{SHORT, WRAPPED};
use crate::common::nats::Cluster;
use crate::common::{Ran, Scratch};

const SECRET: &str = "s3cret-of-this-test";

/// Both a match and a worker must give up at once, say `cause`, and keep the secret.
fn refused(cluster: &Cluster, variables: &[(&str, &str)], code: i32, cause: &str) {
    for line in [cluster.match_line("refused", SHORT), cluster.worker_line("refused", "")] {
        let began = Instant::now();
        let ran = Ran::of(cluster.program(&line).envs(variables.iter().copied()));
        let ran = ran.exits(code).says(cause);
        assert!(began.elapsed() < Duration::from_secs(15));
        assert!(!format!("{ran:?}").contains(SECRET) && !cluster.scratch.path("refused").exists());
    }
}

fn plays(cluster: &Cluster, name: &str, flags: &str, variables: &[(&str, &str)]) {
    let _worker = cluster.worker_with(&format!("{name}-worker"), "--allow-engines", variables);
    let line = cluster.match_line(name, flags);
    cluster.finish(name, cluster.spawn(name, cluster.program(&line).envs(variables.iter().copied())));
}

fn assert_no_secret_below(path: &Path) {
    if path.is_dir() {
        fs::read_dir(path).unwrap().for_each(|entry| assert_no_secret_below(&entry.unwrap().path()));
    } else {
        assert!(!String::from_utf8_lossy(&fs::read(path).unwrap()).contains(SECRET), "{}", path.display());
    }
}

#[test]
#[ignore = "needs nats-server"]
fn a_token_is_needed_and_is_never_shown() {
    let mut cluster = Cluster::with(Scratch::new(), &format!("nats-server --addr 127.0.0.1 --auth {SECRET}"));
    refused(&cluster, &[], 4, "authorization violation");
    refused(&cluster, &[("NATS_TOKEN", &format!("{SECRET}-wrong"))], 4, "check NATS_TOKEN");

    cluster
        .scratch
        .write_engine("engine", &format!("env >> '{}'", cluster.scratch.path("environment").display()));
    plays(&cluster, "by-value", WRAPPED, &[("NATS_TOKEN", SECRET)]);
    let vault = Scratch::new();
    vault.write("token", format!("{SECRET}\n"));
    plays(&cluster, "by-file", WRAPPED, &[("NATS_TOKEN_FILE", vault.path("token").to_str().unwrap())]);
    let environment = cluster.scratch.read("environment");
    assert!(environment.contains("PATH=") && !environment.contains("NATS_"));
    assert_no_secret_below(&cluster.scratch.path(""));

    vault.write("creds", SECRET);
    refused(&cluster, &[("NATS_CREDS", vault.path("creds").to_str().unwrap())], 2, "NATS_CREDS");
    cluster.url = cluster.url.replace("//", &format!("//{SECRET}@"));
    refused(&cluster, &[], 2, "must hold no credentials");
}

#[test]
#[ignore = "needs nats-server"]
fn a_server_that_is_down_or_mute_is_exit_4() {
    let mut cluster = Cluster::start();
    cluster.kill_server();
    refused(&cluster, &[], 4, "Connection refused");
    let mute = TcpListener::bind("127.0.0.1:0").unwrap();
    let line = format!("runner match --cluster nats://{} {SHORT}", mute.local_addr().unwrap());
    Ran::of(&mut cluster.program(&line)).exits(4).says("that nats-server is running");
}

#[test]
#[ignore = "needs nats-server and openssl"]
fn tls_works_with_a_password_and_certificates_on_both_sides() {
    let scratch = Scratch::new();
    let certify = |name: &str, more: &str| {
        let line = format!(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN={name} \
             -keyout {name}.key -out {name}.pem {more}"
        );
        let mut openssl = std::process::Command::new("openssl");
        Ran::of(openssl.args(line.split_whitespace()).current_dir(scratch.path(""))).exits(0);
    };
    let signed =
        "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1";
    for (name, more) in [("ca", ""), ("stranger", ""), ("server", signed), ("client", signed)] {
        certify(name, more);
    }
    let launch = format!(
        "nats-server --addr 127.0.0.1 --tlsverify --tlscert server.pem --tlskey server.key --tlscacert ca.pem \
         --user tester --pass {SECRET}"
    );
    let mut cluster = Cluster::with(scratch, &launch);
    cluster.url = cluster.url.replace("nats:", "tls:");
    let trusting = |authority| {
        [
            ("NATS_CA", authority),
            ("NATS_CERT", "client.pem"),
            ("NATS_KEY", "client.key"),
            ("NATS_USER", "tester"),
            ("NATS_PASSWORD", SECRET),
        ]
    };
    plays(&cluster, "run", SHORT, &trusting("ca.pem"));
    refused(&cluster, &trusting("stranger.pem"), 4, "certificate");
    assert_no_secret_below(&cluster.scratch.path(""));
}
