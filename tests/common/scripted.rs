//! The scripted UCI engine of `examples/`.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::RUNNER;
use super::cargo::cargo;

/// The engine's binary. `cargo test --test integration` builds no examples, so this does.
pub fn scripted_engine() -> &'static Path {
    static BUILT: OnceLock<PathBuf> = OnceLock::new();
    BUILT.get_or_init(|| {
        let folder = Path::new(RUNNER).parent().unwrap();
        let profile = folder.file_name().unwrap().to_str().unwrap();
        let built = cargo()
            .args(["build", "--offline", "--example", "scripted_engine", "--profile"])
            .arg(if profile == "debug" { "dev" } else { profile })
            .arg("--target-dir")
            .arg(folder.parent().unwrap())
            .output()
            .unwrap();
        assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
        folder.join("examples/scripted_engine")
    })
}

/// `--engine` and the words for a scripted engine with this name and these flags, quoted for a shell.
pub fn scripted(name: &str, flags: &str) -> String {
    let words =
        [format!("cmd={}", scripted_engine().display()), format!("name={name}"), format!("args={flags}")];
    format!("--engine {}", shlex::try_join(words.iter().map(String::as_str)).unwrap())
}
