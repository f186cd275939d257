//! The files of a release, and the ways to install them.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use crate::common::{Ran, Scratch, in_repository};

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[test]
#[ignore = "needs bash, tar and Python"]
fn an_archive_holds_the_program_its_licences_and_its_manual() {
    let scratch = Scratch::new();
    let pack = in_repository(".ci/pack").display().to_string();
    scratch
        .shell(&format!("'{pack}' \"$0\" unix && tar -xzf dist/unix.tar.gz && unix/runner --version"))
        .exits(0);
    let script = format!(
        "touch runner.exe && '{pack}' runner.exe windows && python3 -m zipfile --extract dist/windows.zip ."
    );
    scratch.shell(&script).exits(0);
    for file in ["windows/runner.exe", "windows/LICENSE-MIT", "unix/LICENSE-APACHE", "unix/docs/commands.md"]
    {
        assert!(scratch.path(file).is_file(), "{file}");
    }
}

/// Each system's target, what `uname -sm` prints there, and its program.
const SYSTEMS: [(&str, &str, &str); 4] = [
    ("x86_64-unknown-linux-gnu", "Linux x86_64", "runner"),
    ("aarch64-unknown-linux-gnu", "Linux aarch64", "runner"),
    ("aarch64-apple-darwin", "Darwin arm64", "runner"),
    ("x86_64-pc-windows-msvc", "MINGW64_NT-10.0 x86_64", "runner.exe"),
];

/// A copy of this repository in `source`, and its release in `dist`, which a mock of GitHub serves for `ada/runner`.
/// Each program is the name of the image that builds it. The commands in `tools` stand in for the system's.
struct Release {
    scratch: Scratch,
    server: String,
}

/// The images of the release workflow, in the order of [`SYSTEMS`].
const IMAGES: [&str; 4] = ["ubuntu-latest", "ubuntu-24.04-arm", "macos-latest", "windows-latest"];

impl Release {
    fn new() -> Self {
        let scratch = Scratch::new();
        let mut script = format!(
            "set -e; mkdir source tools; here=$PWD; cd '{}'
             cp -R .ci Cargo.* LICENSE-* README.md benches build.rs docs examples include install openings src tests \
                 \"$here/source\"; cd \"$here\"\n",
            in_repository("").display()
        );
        let workflow = fs::read_to_string(in_repository(".github/workflows/release.yml")).unwrap();
        let pattern = workflow.lines().find_map(|line| line.trim().strip_prefix("NAME: ")).unwrap();
        let pattern = pattern.replace("${{ github.ref_name }}", &format!("v{VERSION}"));
        assert_eq!(workflow.matches("{ system: ").count(), IMAGES.len());
        for image in IMAGES {
            let row = workflow.split_once(&format!("{{ system: {image}, name: ")).unwrap().1;
            let row = row.split_once(" }").unwrap().0;
            let (system, suffix) = row.split_once(", suffix: ").unwrap_or((row, ""));
            let name = pattern.replace("${{ matrix.name }}", system);
            script += &format!("printf {image} > runner{suffix}; source/.ci/pack runner{suffix} {name}\n");
        }
        scratch.shell(&(script + "source/.ci/checksums")).exits(0);

        // The real cargo finds each target of the copy, but a build would take minutes.
        let cargo = format!(
            "'{}' metadata --offline --no-deps --format-version 1 >/dev/null || exit
             for root; do :; done; printf built > \"$root/bin/runner\"",
            env!("CARGO")
        );
        scratch.write_script("tools/cargo", &cargo);
        scratch.write_script("tools/cygpath", "echo \"$2\"");
        scratch.write_script("tools/getconf", "echo glibc 2.17");
        let release = Self { server: serve(&scratch), scratch };
        release.pretend("Linux x86_64");
        release
    }

    fn pretend(&self, system: &str) {
        self.scratch.write_script("tools/uname", &format!("echo {system}"));
    }

    fn install(&self, repository: &str, flag: &str) -> Ran {
        self.scratch.shell(&format!(
            "rm -rf temp output path; chmod +x tools/*
             PATH=$PWD/tools:$PATH no_proxy='*' GITHUB_SERVER_URL={} RELEASE_REPOSITORY={repository} RUNNER_TEMP=temp \
                 GITHUB_OUTPUT=output GITHUB_PATH=path source/install/install.sh {flag}",
            self.server
        ))
    }

    /// The content of the program that the script installs.
    fn installed(&self, repository: &str) -> String {
        let path = self.install(repository, "").exits(0).stdout;
        assert_eq!(self.scratch.read("output"), format!("program={path}"));
        assert_eq!(self.scratch.read("path").trim(), path.rsplit_once('/').unwrap().0);
        self.scratch.read(path.trim())
    }

    #[track_caller]
    fn refuses(&self, repository: &str, reason: &str) {
        self.install(repository, "").exits(1).says(reason);
        assert!(!self.scratch.path("temp/chess-runner/bin/runner").exists());
    }
}

/// Redirects to a release's files as GitHub does. It refuses `ada/refused`, and breaks off for `ada/cut`.
fn serve(scratch: &Scratch) -> String {
    let (listener, dist) = (TcpListener::bind("127.0.0.1:0").unwrap(), scratch.path("dist"));
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let path = head[0].split(' ').nth(1).unwrap();
            let file = path.strip_prefix("/files/").and_then(|name| fs::read(dist.join(name)).ok());
            let status = match path.split_once(&format!("/releases/download/v{VERSION}/")) {
                Some(("/ada/runner", name)) => format!("302 Found\r\nLocation: /files/{name}"),
                Some(("/ada/refused", _)) => "403 Forbidden".into(),
                Some(("/ada/cut", _)) => "200 OK\r\nContent-Length: 100".into(),
                _ if file.is_some() => "200 OK".into(),
                _ => "404 Not Found".into(),
            };
            let head = format!("HTTP/1.1 {status}\r\nConnection: close\r\n\r\n");
            let _ = stream.write_all(&[head.into_bytes(), file.unwrap_or_default()].concat());
        }
    });
    address
}

#[test]
#[ignore = "needs bash, tar, unzip and Python"]
fn cargo_binstall_is_told_each_archives_name_and_layout() {
    let Release { scratch, .. } = Release::new();
    let manifest: toml::Table = toml::from_str(&scratch.read("source/Cargo.toml")).unwrap();
    let binstall = &manifest["package"]["metadata"]["binstall"];
    for ((target, _, program), image) in SYSTEMS.into_iter().zip(IMAGES) {
        let setting = |key| {
            let text =
                binstall["overrides"][target].get(key).or(binstall.get(key)).unwrap().as_str().unwrap();
            text.replace("{ version }", VERSION).replace("{ bin }{ binary-ext }", program)
        };
        let archive =
            setting("pkg-url").replace(&format!("{{ repo }}/releases/download/v{VERSION}/"), "dist/");
        let extract = match setting("pkg-fmt").as_str() {
            "tgz" => "tar -xzOf",
            "zip" => "unzip -p",
            other => panic!("{other}"),
        };
        assert_eq!(
            scratch.shell(&format!("{extract} {archive} {}", setting("bin-dir"))).exits(0).stdout,
            image
        );
    }
}

#[test]
#[ignore = "needs bash, curl, git, tar, unzip and Python"]
fn each_system_downloads_its_own_program_and_any_other_builds() {
    let release = Release::new();
    for ((_, system, _), image) in SYSTEMS.into_iter().zip(IMAGES) {
        release.pretend(system);
        assert_eq!(release.installed("ada/runner"), image);
    }
    release.pretend("Darwin x86_64");
    assert_eq!(release.installed("ada/runner"), "built");
    // As on Alpine.
    release.pretend("Linux x86_64");
    release.scratch.write_script("tools/getconf", "exit 1");
    assert_eq!(release.installed("ada/runner"), "built");
}

#[test]
#[ignore = "needs bash, curl, git, tar and Python"]
fn a_checkout_finds_its_release_through_its_own_origin() {
    let release = Release::new();
    release.scratch.shell("git init -q; git remote add origin git@example.invalid:ada/runner").exits(0);
    assert_eq!(release.installed(""), "built");
    for url in ["https://example.invalid/ada/runner", "git@example.invalid:ada/runner.git"] {
        release
            .scratch
            .shell(&format!("cd source; git init -q; git config remote.origin.url {url}"))
            .exits(0);
        assert_eq!(release.installed(""), IMAGES[0]);
    }
    assert_eq!(release.installed("fork/runner"), "built");
}

#[test]
#[ignore = "needs bash, curl, tar and Python"]
fn changed_source_is_built_and_cached_under_a_key_of_its_own() {
    let release = Release::new();
    release.scratch.write("source/docs/gate.md", "other words");
    release.install("ada/runner", "--download").exits(0);
    assert!(!release.scratch.read("output").contains("cache-key="));

    let mut keys = std::collections::BTreeSet::new();
    for file in
        ["src/lib.rs", "src/new.html", "openings/default.epd.gz", "build.rs", "Cargo.lock", "Cargo.toml"]
    {
        release.scratch.shell(&format!("echo >> source/{file}")).exits(0);
        release.install("ada/runner", "--download").exits(0).says("the source differs");
        assert!(!release.scratch.path("temp/chess-runner/bin/runner").exists());
        assert!(keys.insert(release.scratch.read("output")), "{file}");
    }
    assert_eq!(release.installed("ada/runner"), "built");
    let program = release.install("ada/runner", "--build").exits(0).stdout;
    assert_eq!(release.scratch.read(program.trim()), "built");
    release.scratch.write_script("tools/cargo", "echo no compiler >&2; exit 1");
    release.refuses("ada/runner", "no compiler");
}

#[test]
#[ignore = "needs bash, curl, tar and Python"]
fn a_release_that_is_damaged_or_cannot_be_had_is_an_error_and_is_not_built() {
    let release = Release::new();
    release.refuses("ada/refused", "answered 403");
    release.refuses("ada/cut", "cannot download");
    for (damage, reason) in [
        ("cp *-linux-arm64.tar.gz *-linux-x86_64.tar.gz", "does not have the SHA-256"),
        ("sed -i /linux-x86_64/d SHA256SUMS", "does not have the SHA-256"),
        ("rm *-linux-x86_64.tar.gz", "answered 404"),
        ("echo '<html>' > SHA256SUMS", "does not list SOURCE"),
    ] {
        release.scratch.shell(&format!("cd dist; {damage}")).exits(0);
        release.refuses("ada/runner", reason);
    }
}
