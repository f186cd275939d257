//! What the service's children get of its environment. Builds and engines print what they like.

use std::process::Command;

use crate::engines::plugin::own_command;

/// What it takes to find a compiler and to run a program. A name that ends in `*` stands for all that begin so.
const PASSED: &str = "PATH HOME USER LOGNAME TMPDIR TZ LANG LC_* XDG_CACHE_HOME LD_LIBRARY_PATH SSL_CERT_FILE SSL_CERT_DIR \
                      CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS LDLIBS MAKEFLAGS RUSTFLAGS CARGO_HOME RUSTUP_HOME RUSTUP_TOOLCHAIN";
const PASSED_ON_WINDOWS: &str = "SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT OS COMPUTERNAME PROCESSOR_* TEMP TMP USERPROFILE \
                                 APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES* INCLUDE LIB";

/// This program, with only the usual variables and those that the config names as `more`.
pub(super) fn child_command(more: &[String]) -> Command {
    let usual = PASSED.split(' ').chain(PASSED_ON_WINDOWS.split(' ').filter(|_| cfg!(windows)));
    let fold = |name: &str| if cfg!(windows) { name.to_uppercase() } else { name.to_owned() };
    let patterns: Vec<_> = usual.chain(more.iter().map(String::as_str)).map(fold).collect();
    let is_passed = |name: String| {
        patterns.iter().any(|pattern| {
            pattern.strip_suffix('*').map_or(*pattern == name, |start| name.starts_with(start))
        })
    };
    let mut command = own_command();
    command
        .env_clear()
        .envs(std::env::vars_os().filter(|(name, _)| is_passed(fold(&name.to_string_lossy()))));
    command
}
