//! The engines of `examples/`.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::cargo::cargo;
use super::{RUNNER, Scratch};

/// Where the engines' binaries are. `cargo test --test integration` builds no examples, so this does.
pub fn examples() -> &'static Path {
    static BUILT: OnceLock<PathBuf> = OnceLock::new();
    BUILT.get_or_init(|| {
        let folder = Path::new(RUNNER).parent().unwrap();
        let profile = folder.file_name().unwrap().to_str().unwrap();
        let built = cargo()
            .args([
                "build",
                "--offline",
                "--example",
                "scripted_engine",
                "--example",
                "flawed_engine",
                "--example",
                "faulty_library",
                "--example",
                "starter_library",
                "--example",
                "public_search",
                "--profile",
            ])
            .arg(if profile == "debug" { "dev" } else { profile })
            .arg("--target-dir")
            .arg(folder.parent().unwrap())
            .output()
            .unwrap();
        assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
        folder.join("examples")
    })
}

pub fn scripted_engine() -> &'static Path {
    static PATH: OnceLock<PathBuf> = OnceLock::new();
    PATH.get_or_init(|| examples().join("scripted_engine"))
}

/// `--engine` and the words for a built-in engine with flaws, given as in `--slowness 2 v3`.
pub fn flawed(name: &str, flaws_and_version: &str) -> String {
    let (flaws, version) = flaws_and_version.rsplit_once(' ').unwrap_or(("", flaws_and_version));
    let arguments = format!("{flaws} {} uci {version}", shlex::try_quote(RUNNER).unwrap());
    engine_words(&examples().join("flawed_engine"), name, &arguments)
}

/// `--engine` and the words for a scripted engine with this name and these flags, quoted for a shell.
pub fn scripted(name: &str, flags: &str) -> String {
    engine_words(scripted_engine(), name, flags)
}

fn engine_words(program: &Path, name: &str, arguments: &str) -> String {
    let words = [format!("cmd={}", program.display()), format!("name={name}"), format!("args={arguments}")];
    format!("--engine {}", shlex::try_join(words.iter().map(String::as_str)).unwrap())
}

/// One pair from `fen`. The engines log to `a.log` and `b.log`.
pub fn scripted_pair(scratch: &Scratch, fen: &str, [first, second]: [&str; 2], rest: &str) -> String {
    scratch.write("book.epd", fen);
    let engine = |name, flags| scripted(name, &format!("--log {name}.log {flags}"));
    let (first, second) = (engine("a", first), engine("b", second));
    format!("match {first} {second} --openings book.epd --games 2 --seed 1 --out run {rest}")
}

/// The first game's result, termination and length.
pub fn first_game(fen: &str, flags: [&str; 2], rest: &str) -> String {
    let scratch = Scratch::new();
    scratch.json(&scripted_pair(&scratch, fen, flags, rest));
    let row = &scratch.rows("run")[0];
    format!("{} {} {}", row["result"], row["termination"], row["plies"])
}
