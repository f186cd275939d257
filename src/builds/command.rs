//! Running a build command, within its limits.

use std::fs::File;
use std::path::Path;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::variables::TREE;
use super::{POLL_INTERVAL, Recipe, git, makefile};
use crate::base::os::{self, Ending, ProcessGroup};

const LARGEST_LOG_MIB: u64 = 64;
/// These would send both sides' binaries to one place.
const OUTPUT_VARIABLES: [&str; 2] = ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"];
const CMAKE_JOBS: &str = "CMAKE_BUILD_PARALLEL_LEVEL";

/// `Err` says what the command did, if it did not succeed.
pub(super) fn run(
    recipe: &Recipe,
    tree: &Path,
    log: &Path,
    time_limit: Duration,
    stop: &AtomicBool,
    meanwhile: &mut dyn FnMut(),
) -> Result<(), String> {
    let cannot_start = |cause| format!("did not start: {cause}");
    let (log, in_tree) =
        (File::create(log).map_err(cannot_start)?, |text: &str| text.replace(TREE, &tree.to_string_lossy()));
    let (mut shell, mut variables) = (os::shell(&in_tree(&recipe.command)), recipe.environment());
    variables.values_mut().for_each(|value| *value = in_tree(value));
    shell.envs(recipe.variables.iter().map(|(name, value)| (name, in_tree(value))));
    shell.envs(makefile::flags(&recipe.command, &variables).map(|flags| ("MAKEFLAGS", flags)));
    shell.env(CMAKE_JOBS, std::env::var_os(CMAKE_JOBS).unwrap_or_else(|| os::cores().to_string().into()));
    for variable in git::REPOSITORY_VARIABLES.iter().chain(&OUTPUT_VARIABLES) {
        shell.env_remove(variable);
    }
    shell.current_dir(tree).env("PWD", tree).stdin(Stdio::null());
    shell.stdout(log.try_clone().map_err(cannot_start)?).stderr(log.try_clone().map_err(cannot_start)?);
    let (process, began) = (ProcessGroup::spawn(&mut shell).map_err(cannot_start)?, Instant::now());
    loop {
        let ending = process.ending();
        if log.metadata().is_ok_and(|log| log.len() > LARGEST_LOG_MIB << 20) {
            drop(process);
            let _ = log.set_len(LARGEST_LOG_MIB << 20);
            return Err(format!("printed over {LARGEST_LOG_MIB} MiB; make it print less"));
        }
        match ending {
            Some(Ending::Code(0)) => return Ok(()),
            Some(ending) => return Err(ending.to_string()),
            None if stop.load(Ordering::Relaxed) => return Err("was stopped".into()),
            None if began.elapsed() > time_limit => {
                return Err(format!(
                    "took over {} s; if it needs longer, raise --build-timeout",
                    time_limit.as_secs_f64()
                ));
            }
            None => std::thread::sleep(POLL_INTERVAL),
        }
        meanwhile();
    }
}
