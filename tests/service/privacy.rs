//! What the service and its client keep from other users, readers and programs.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use super::SHORT;
use crate::common::project::Project;
use crate::common::service::Service;
use crate::common::{Ran, Running, Scratch};

/// A service, and a failed gate whose build has printed `script`'s output.
fn with_failed_build(mut service: Service, script: &str) -> Service {
    let project = Project::plain();
    project.0.write("repo/build.sh", format!("{script}; exit 1"));
    project.commit("", "first");
    service.restart();
    let mut submit = service.command("submit --wait gate --base HEAD --build 'sh build.sh'");
    Ran::of(submit.current_dir(project.0.path("repo"))).exits(4);
    service
}

#[test]
fn a_request_to_this_machine_goes_through_no_proxy() {
    let (service, proxy) = (Service::start(""), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = format!("http://{}", proxy.local_addr().unwrap());
    // Nothing listens there now, so a request that goes there fails.
    drop(proxy);
    for variable in ["HTTPS_PROXY", "http_proxy", "ALL_PROXY"] {
        for host in ["127.0.0.1", "localhost"] {
            let mut queue = service.command("queue");
            queue.env(variable, &address).env_remove("NO_PROXY").env_remove("no_proxy");
            Ran::of(queue.env("CHESS_RUNNER_SERVER", service.url.replace("127.0.0.1", host))).exits(0);
        }
    }
}

#[test]
fn each_scheme_has_its_own_proxy() {
    let scratch = Scratch::new();
    for (scheme, other) in [("http", "https"), ("https", "http")] {
        let [own, others] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let mut queue = scratch.command("queue");
        queue.env_clear().env("CHESS_RUNNER_SERVER", format!("{scheme}://lab.invalid"));
        for (scheme, proxy) in [(scheme, &own), (other, &others)] {
            queue.env(
                format!("{}_PROXY", scheme.to_uppercase()),
                format!("http://{}", proxy.local_addr().unwrap()),
            );
        }
        let _running = Running(queue.spawn().ok());
        own.set_nonblocking(true).unwrap();
        crate::common::eventually("a request to the scheme's proxy", || own.accept().is_ok());
    }
}

#[test]
#[ignore = "needs openssl"]
fn an_authority_that_the_system_trusts_is_trusted() {
    let scratch = Scratch::new();
    let request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
    scratch
        .shell(&format!(
            "{request} -subj /CN=ca -keyout ca.key -out ca.pem && {request} -subj /CN=lab -keyout lab.key -out lab.pem \
             -CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1"
        ))
        .exits(0);
    let mut server = Command::new("openssl");
    server
        .args("s_server -www -accept 127.0.0.1:0 -cert lab.pem -key lab.key".split(' '))
        .current_dir(scratch.path(""));
    let mut server = Running(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok());
    let mut lines = BufReader::new(server.0.as_mut().unwrap().stdout.take().unwrap()).lines();
    let address = lines.find_map(|line| line.unwrap().strip_prefix("ACCEPT ").map(str::to_owned)).unwrap();
    let ask = |trusted| {
        let mut queue = scratch.command("queue");
        Ran::of(queue.env("CHESS_RUNNER_SERVER", format!("https://{address}")).env("SSL_CERT_FILE", trusted))
            .exits(4)
            .stderr
    };
    // That server answers with a page of its own.
    assert!(ask("/dev/null").contains("UnknownIssuer") && !ask("ca.pem").contains("certificate"));
}

#[test]
fn other_users_can_read_no_source_engine_or_log_even_in_an_old_folder() {
    let scratch = Scratch::new();
    scratch.shell("mkdir -p lab/builds lab/runs lab/files; chmod -R 755 lab").exits(0);
    let service = Service::within(scratch, "");
    service.await_state(service.submit(SHORT), "finished");
    for entry in fs::read_dir(service.scratch.path("lab")).unwrap().map(Result::unwrap) {
        let file = entry.metadata().unwrap();
        assert!(file.permissions().mode() & 0o077 == 0 || file.len() == 0, "{entry:?}");
    }
}

#[test]
#[ignore = "needs git"]
fn a_public_service_shows_its_logs_only_for_a_token() {
    let service = with_failed_build(Service::start("--public"), "echo int hidden_idea");
    for path in ["/runs/1", "/api/v1/runs/1"] {
        let reply = service.request("GET", path, &[], "");
        assert!(
            reply.status == 200
                && !reply.text.contains("hidden_idea")
                && service.page(path).contains("hidden_idea")
        );
    }
    for file in ["run.log", "build-candidate.log", "gate.md", "junit.xml"] {
        let path = format!("/runs/1/files/{file}");
        assert!(
            service.request("GET", &path, &[], "").status == 401
                && service.page(&path).contains("hidden_idea"),
            "{file}"
        );
    }
}

#[test]
#[ignore = "needs git"]
fn a_build_gets_only_the_stated_variables_and_those_of_the_config() {
    let mut service = Service::start("");
    service.scratch.write("lab/runner.toml", "environment = ['SCCACHE_*']");
    service.variables = vec![("DEPLOY_KEY", "s3cret"), ("NATS_TOKEN", "s3cret"), ("SCCACHE_DIR", "wanted")];
    let log = with_failed_build(service, "env").page("/runs/1/files/build-candidate.log");
    assert!(
        !log.contains("s3cret") && log.contains("SCCACHE_DIR=wanted") && log.contains("\nPATH="),
        "{log}"
    );
}
