//! Tokens, origins, paths and limits.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

use serde_json::json;
use sha2::{Digest, Sha256};

use super::{FORM, SHORT};
use crate::common::service::Service;

const READS: [&str; 10] = [
    "/",
    "/changes",
    "/runs/1/games/1",
    "/machines",
    "/progress",
    "/runs/1",
    "/runs/1/files/games.csv",
    "/api/v1/runs",
    "/api/v1/runs/1",
    "/api/v1/runs/1/files/games.csv",
];
const PRIVATE_READS: [&str; 2] = ["/new", "/api/v1/files/0"];
const CHANGES: [(&str, &str); 15] = [
    ("POST", "/runs/1/cancel"),
    ("POST", "/runs/1/extend"),
    ("POST", "/api/v1/runs/1/note"),
    ("POST", "/new"),
    ("POST", "/sign-out"),
    ("POST", "/runs/1/stop"),
    ("POST", "/runs/1/resume"),
    ("POST", "/runs/1/priority"),
    ("POST", "/runs/1/again"),
    ("POST", "/api/v1/runs"),
    ("POST", "/api/v1/runs/1/stop"),
    ("POST", "/api/v1/runs/1/resume"),
    ("POST", "/api/v1/runs/1/priority"),
    ("POST", "/api/v1/runs/1/again"),
    ("PUT", "/api/v1/files/0"),
];

fn with_a_run(flags: &str) -> Service {
    let service = Service::start(flags);
    service.await_state(service.submit(SHORT), "finished");
    service
}

fn sign_in(service: &Service, token: &str) -> String {
    let reply =
        service.request("POST", "/sign-in", &[FORM], &format!("token={token}&next=//elsewhere.invalid"));
    let cookie = reply.headers["set-cookie"].to_str().unwrap();
    assert!(cookie.contains("HttpOnly") && cookie.contains("SameSite") && !cookie.contains(token));
    assert_eq!(reply.headers["location"], "/");
    cookie.split(';').next().unwrap().into()
}

/// Sends only the head of a request, and returns the status line.
fn begin(service: &Service, line: &str, token: &str, more: &str) -> String {
    let (mut stream, mut status) =
        (TcpStream::connect(&service.url["http://".len()..]).unwrap(), String::new());
    write!(
        stream,
        "{line} HTTP/1.1\r\nHost: x\r\nConnection: close\r\nAuthorization: Bearer {token}\r\n{more}\r\n"
    )
    .unwrap();
    stream.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
    BufReader::new(stream).read_line(&mut status).unwrap();
    status
}

#[test]
fn each_route_refuses_a_missing_wrong_or_revoked_token() {
    let service = with_a_run("");
    let token = service.add_token("gone");
    let cookie = sign_in(&service, &token);
    READS.iter().for_each(|path| {
        assert_eq!(service.request("GET", path, &[("Cookie", &cookie)], "").status, 200, "{path}")
    });
    assert_eq!(service.scratch.run("token list --dir lab").stdout, "gone\ntester\n");
    service.scratch.run("token remove gone --dir lab").exits(0);

    let revoked = format!("Bearer {token}");
    let reads = READS.iter().chain(&PRIVATE_READS).chain(&["/nothing"]).map(|&path| ("GET", path));
    for (method, path) in reads.chain(CHANGES) {
        for headers in [
            &[][..],
            &[("Authorization", "Bearer wrong")],
            &[("Authorization", &revoked)],
            &[("Cookie", &cookie)],
        ] {
            assert_eq!(service.request(method, path, headers, "").status, 401, "{method} {path}");
        }
    }
    assert_eq!(service.request("POST", "/sign-in", &[FORM], &format!("token={token}")).status, 401);
    service
        .scratch
        .shell(&format!("grep -r -e {token} -e {} -e {} .", service.token, cookie.split('=').nth(1).unwrap()))
        .exits(1);
}

#[test]
fn a_public_service_opens_only_reading() {
    let service = with_a_run("--public");
    READS.iter().for_each(|path| assert_eq!(service.request("GET", path, &[], "").status, 200, "{path}"));
    for (method, path) in PRIVATE_READS.map(|path| ("GET", path)).into_iter().chain(CHANGES) {
        assert_eq!(service.request(method, path, &[], "").status, 401, "{method} {path}");
    }
}

#[test]
fn a_change_from_another_origin_is_refused() {
    let service = with_a_run("");
    let cookie = sign_in(&service, &service.token);
    for (method, path) in CHANGES.into_iter().chain([("POST", "/sign-in")]) {
        for from in [
            ("Origin", "http://elsewhere.invalid"),
            ("Origin", "null"),
            ("Origin", "http://127.0.0.1:1"),
            ("Sec-Fetch-Site", "same-site"),
        ] {
            assert_eq!(service.request(method, path, &[("Cookie", &cookie), from], "").status, 403, "{path}");
        }
    }
    let own = [("Cookie", &*cookie), ("Origin", &service.url), FORM];
    assert_eq!(service.request("POST", "/sign-out", &own, "").status, 303);
    assert_eq!(service.request("GET", "/", &own, "").status, 401);
}

#[test]
fn markup_in_a_note_or_a_name_stays_text() {
    const MARKUP: &str = "\"><img src=x>";
    let mut service = Service::start("");
    service.token = service.add_token(MARKUP);
    service.run(&format!("submit --wait --note '{MARKUP}' match --engine v2 'name={MARKUP}' --engine v1 --nodes 50 --games 20 --seed 1")).exits(0);
    for path in [
        "/",
        "/runs/1",
        "/runs/1/games/1",
        "/progress",
        "/?q=%22%3E%3Cimg%20src=x%3E",
        "/?user=%22%3E%3Cimg%20src=x%3E",
    ] {
        let page = service.page(path);
        assert!(!page.contains("<img") && page.contains("&quot;&gt;&lt;img src=x&gt;"), "{path}");
    }
}

#[test]
fn no_path_leaves_its_folder() {
    let service = with_a_run("");
    let hash = hex::encode(Sha256::digest("text"));
    assert_eq!(service.ask("PUT", &format!("/api/v1/files/{hash}"), "other").status, 400);
    assert_eq!(service.ask("PUT", "/api/v1/files/..%2Fescaped", "text").status, 400);
    assert_eq!(service.ask("PUT", &format!("/api/v1/files/{hash}"), "text").status, 200);
    let outside = service.scratch.path("escaped").display().to_string();
    for (submission, cause) in [
        (json!({ "files": { "../../../../escaped": hash } }), "outside"),
        (json!({ "files": { &outside: hash } }), "outside"),
        (json!({ "files": { "a": "../runner.db" } }), "SHA-256"),
        (json!({ "folder": "../../../../escaped" }), "outside"),
        (json!({ "folders": [outside] }), "outside"),
        (
            json!({ "revisions": [{ "tree": "", "message": "", "build": "", "bin": "../x", "finds_bin": false }] }),
            "inside the tree",
        ),
        (json!({ "command": ["match", format!("--out={outside}")] }), "leave it out"),
        (json!({ "command": ["match", "--config", outside] }), "leave it out"),
        (json!({ "command": ["match", "--each", format!("stderr={outside}")] }), "leave it out"),
        (json!({ "command": ["match", "--openings", "{inputs}/../../1/games.pgn"] }), "not among"),
        (json!({ "command": ["match", "--engine", outside, "--engine", "v1"] }), "not among"),
    ] {
        let reply = service.ask("POST", "/api/v1/runs", &submission.to_string());
        assert!(reply.status == 400 && reply.text.contains(cause), "{submission}: {}", reply.text);
    }
    service
        .scratch
        .shell("ln -s ../../runner.db lab/runs/1/link.txt; ln -s ../.. lab/runs/1/faults")
        .exits(0);
    for name in [
        "../../runner.db",
        "..%2F..%2Frunner.db",
        "link.txt",
        "faults/runner.db",
        "inputs/.revisions.json",
        "submission.json",
    ] {
        assert_eq!(service.ask("GET", &format!("/runs/1/files/{name}"), "").status, 404, "{name}");
    }
    assert_eq!(service.ask("GET", "/runs/..%2F1", "").status, 404);
    assert!(!service.scratch.path("escaped").exists());
}

#[test]
fn each_limit_gives_a_refusal_that_names_it() {
    let mut service = Service::start("");
    let upload = format!("PUT /api/v1/files/{}", "0".repeat(64));
    for (line, bytes) in [(&*upload, 3_u64 << 30), ("POST /api/v1/runs", 2 << 20), ("POST /sign-in", 2 << 20)]
    {
        assert!(
            begin(&service, line, &service.token, &format!("Content-Length: {bytes}\r\n")).contains("413"),
            "{line}"
        );
    }
    service.run(&format!("submit --note {} {SHORT}", "x".repeat(1001))).exits(2).says("at most 1000 letters");
    service.run(&format!("submit --priority 9999999 {SHORT}")).exits(2).says("a priority is from");
    let folders = json!({ "folders": vec!["a"; 1001] }).to_string();
    assert!(service.ask("POST", "/api/v1/runs", &folders).text.contains("at most 1000 files"));

    for id in 1..=1000 {
        std::fs::create_dir(service.scratch.path(&format!("lab/runs/{id}"))).unwrap();
        service.scratch.write(
            &format!("lab/runs/{id}/service.json"),
            json!({ "id": id, "stopped": true, "state": "paused" }).to_string(),
        );
    }
    service.restart();
    crate::common::eventually("the index", || service.ask("GET", "/api/v1/runs/1000", "").status == 200);
    crate::common::eventually("all of it", || {
        service.run("queue --json").json().as_array().unwrap().len() == 1000
    });
    service.run(&format!("submit {SHORT}")).exits(2).says("the queue is full");
}

#[test]
fn signing_in_leads_to_where_one_was_going_with_what_was_typed() {
    let service = with_a_run("");
    for (method, path, body, next) in [
        ("GET", "/?q=lmr&state=passed", "", "/?q=lmr&state=passed"),
        ("POST", "/new", "candidate=idea&note=Long+typed", "/new?candidate=idea&note=Long+typed"),
        ("POST", "/runs/1/stop", "", "/runs/1"),
        ("POST", "/runs/1/note", "note=Long+typed", "/runs/1?note=Long+typed"),
        ("POST", "/sign-in", "token=wrong&next=/machines", "/machines"),
    ] {
        let form = service.request(method, path, &[FORM], body).text;
        assert!(form.contains(&format!("name=\"next\" value=\"{}\"", next.replace('&', "&amp;"))), "{form}");
    }
    assert!(service.page("/runs/1?note=Long+typed").contains("name=\"note\" value=\"Long typed\""));
    for (next, location) in
        [("%2F%3Fq%3Dlmr", "/?q=lmr"), ("/%5Celsewhere.invalid", "/"), ("/%09/elsewhere.invalid", "/")]
    {
        let reply =
            service.request("POST", "/sign-in", &[FORM], &format!("token={}&next={next}", service.token));
        assert_eq!(reply.headers["location"], location);
    }
}

#[test]
fn a_token_can_be_revoked_and_another_added_after_the_database_is_deleted() {
    for files in ["runner.db", "runner.db*"] {
        let mut service = with_a_run("");
        service.scratch.shell(&format!("rm lab/{files}")).exits(0);
        service.scratch.run("token remove tester --dir lab").exits(2).says("has no token");
        assert_eq!(service.ask("GET", "/", "").status, 401);
        service.token = service.add_token("next");
        service.await_page("/", &["id=\"run-1\""]);
        service.await_state(service.submit(SHORT), "finished");
        service.scratch.run("token remove next --dir lab").exits(0);
        assert_eq!(service.ask("GET", "/", "").status, 401);
    }
}
