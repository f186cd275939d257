//! The scripted UCI engine of `examples/`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use super::RUNNER;

/// The engine's binary. `cargo test --test NAME` builds no examples, so this does.
pub fn scripted_engine() -> &'static Path {
    static BUILT: OnceLock<PathBuf> = OnceLock::new();
    BUILT.get_or_init(|| {
        let folder = Path::new(RUNNER).parent().unwrap();
        let profile = folder.file_name().unwrap().to_str().unwrap();
        let mut cargo = Command::new(env!("CARGO"));
        // Build scripts watch what cargo sets for a test, and would be rebuilt here and again outside.
        for (name, _) in std::env::vars_os() {
            if ["CARGO_PKG_", "CARGO_MANIFEST_", "OUT_DIR"]
                .iter()
                .any(|set| name.to_string_lossy().starts_with(set))
            {
                cargo.env_remove(name);
            }
        }
        let built = cargo
            .args(["build", "--offline", "--example", "scripted_engine", "--profile"])
            .arg(if profile == "debug" { "dev" } else { profile })
            .arg("--target-dir")
            .arg(folder.parent().unwrap())
            .current_dir(env!("CARGO_MANIFEST_DIR"))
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
