//! The archives of a release.

use crate::common::{Scratch, in_repository};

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
