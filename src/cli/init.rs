//! `runner init`: a repository's `runner.toml` and its CI workflow.

use std::fs;
use std::path::Path;
use std::sync::atomic::Ordering;

use regex::Regex;

use super::check::{self, USUAL_STARTUP_TIMEOUT};
use super::one_engine::{self, BuildFlags, OneEngine};
use super::{Exit, output};
use crate::base::{Error, os};
use crate::builds::recipe_file::{self, RecipeFile};
use crate::builds::{Given, Repository, Revision};
use crate::run::request::config_file::Section;

const GITHUB_WORKFLOW: &str = include_str!("../../examples/ci/gate.yml");
const GITLAB_PIPELINE: &str = include_str!("../../examples/ci/gitlab-ci.yml");
const GITLAB_FILE: &str = ".gitlab-ci.yml";
/// A release knows where it was built from.
const OWN_LOCATION: Option<&str> = option_env!("CHESS_RUNNER_LOCATION");
const UNKNOWN_LOCATION: &str = "OWNER/REPOSITORY@COMMIT";

const SETTINGS: &str = r#"
# For every engine.
# each = "option.Hash=16"
# openings = "books/my.epd"

# `runner match` tests for a gain. `--preset ltc` has a longer clock, and `--nodes N` none.
[match]
sprt = [0, 5]
stopping = "bounded"
tc = "8+0.08"

# `--preset quick` only tells a broken change from a sound one.
[presets.quick]
sprt = [-50, 0]
tc = "1+0.01"
"#;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The revision to compare changes with [default: the repository's default branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Where on GitHub the workflow gets runner from [default: this release's own source]
    #[arg(long, value_name = "OWNER/REPOSITORY@COMMIT", value_parser = parse_location)]
    runner_from: Option<String>,
    /// Replace the files if they exist
    #[arg(long)]
    force: bool,
    /// Write no CI workflow
    #[arg(long)]
    no_ci: bool,
    /// Only build the engine, and do not check it
    #[arg(long)]
    no_check: bool,
    #[command(flatten)]
    build: BuildFlags,
}

/// The location goes into YAML unquoted.
fn parse_location(text: &str) -> Result<String, &'static str> {
    let is_sound = Regex::new(r"(?-u)^\w[\w.-]*/[\w.-]+@\w[\w./-]*$").is_ok_and(|form| form.is_match(text));
    is_sound.then(|| text.into()).ok_or("give a repository and a commit or tag, such as me/runner@v1.0")
}

pub(super) fn run(args: &Args) -> Result<Exit, Error> {
    let repository = Repository::current()
        .map_err(|_| Error::input("this is not a git repository; run `runner init` in your engine's"))?;
    if repository.commit("HEAD").is_err() {
        return Err(Error::input("this repository has no commit to compare changes with; make one first"));
    }
    let base = args.base.clone().unwrap_or_else(|| repository.default_branch());
    repository.commit(&base)?;
    let exit = build_and_check(args)?;
    if exit == Exit::Rejected {
        output::note("Nothing was written. Mend the engine, or give --no-check");
    }
    if exit != Exit::Success {
        return Ok(exit);
    }

    let write = |name: &str, text: &str| write_file(&repository.root, name, text, args.force);
    let settings = settings(&repository, &base, &args.build)?;
    let has_settings = write(recipe_file::NAME, &settings)?;
    if !has_settings {
        output::print(format_args!("It would have been:\n\n{settings}\n"))?;
    }
    if !args.no_ci {
        let location = args.runner_from.as_deref().or(OWN_LOCATION).unwrap_or(UNKNOWN_LOCATION);
        let (name, example) = ci_file(&repository);
        if write(name, &fill_in(example, location))? {
            if location == UNKNOWN_LOCATION {
                output::note(format_args!(
                    "warning: this runner does not know where it is published; replace OWNER/REPOSITORY and COMMIT in \
                     {name}, or give --runner-from"
                ));
            }
            if example == GITLAB_PIPELINE && name != GITLAB_FILE {
                output::print(format_args!("Add {name} to the `include` of {GITLAB_FILE}\n"))?;
            }
        }
    }
    if has_settings {
        output::print(format_args!(
            "Now edit your engine, and test the change against {base} with `runner match`\n"
        ))?;
    }
    Ok(Exit::Success)
}

fn build_and_check(args: &Args) -> Result<Exit, Error> {
    let stop = super::session::stop_requests()?;
    let engine = OneEngine::build(&args.build.request(one_engine::working_tree(), Section::CHECK), &stop);
    match engine {
        _ if stop.load(Ordering::Relaxed) => Ok(Exit::Interrupted),
        Ok(engine) if !args.no_check => check::examine(&engine.spec, USUAL_STARTUP_TIMEOUT, None, &stop),
        engine => engine.map(|_| Exit::Success),
    }
}

/// A build that was found is left out, so that each revision's is found in the same way.
fn settings(repository: &Repository, base: &str, flags: &BuildFlags) -> Result<String, Error> {
    let mut given = Given { command: flags.build.clone(), binary: flags.bin.clone() };
    if given.command.is_none() || given.binary.is_none() {
        let tree = &Revision::WorkingTree;
        RecipeFile::first(repository, &[tree])?.map(|file| file.fill(&mut given, tree));
    }
    let binary = given.binary.map(|path| os::with_slashes(&path).display().to_string());
    let keys = [("base", Some(base.into())), ("build", given.command), ("bin", binary)];
    let lines: String = keys
        .into_iter()
        .filter_map(|(key, text)| Some(format!("{key} = {}\n", toml::Value::String(text?))))
        .collect();
    Ok(format!(
        "# Settings for `runner`. Each key is one of its flags, and a typed flag overrides it.\n{lines}{SETTINGS}"
    ))
}

/// The CI file's name, and the example that it is made from.
fn ci_file(repository: &Repository) -> (&'static str, &'static str) {
    let origin = repository.origin().unwrap_or_default();
    let pipeline = fs::read(repository.root.join(GITLAB_FILE)).ok();
    if origin.contains("github") || !(origin.contains("gitlab") || pipeline.is_some()) {
        return (".github/workflows/gate.yml", GITHUB_WORKFLOW);
    }
    // Even --force leaves a project's own pipeline alone.
    let is_projects =
        pipeline.is_some_and(|bytes| !String::from_utf8_lossy(&bytes).contains("GATE_RUNNER_URL"));
    (if is_projects { ".gitlab-gate.yml" } else { GITLAB_FILE }, GITLAB_PIPELINE)
}

/// Without the example's opening comment, which is about copying it.
fn fill_in(example: &str, location: &str) -> String {
    let (repository, commit) = location.split_once('@').unwrap_or((location, "HEAD"));
    let line = |line: &str| {
        let with_commit =
            line.replace("@COMMIT", &format!("@{commit}")).replace(": COMMIT", &format!(": \"{commit}\""));
        with_commit.replace("OWNER/REPOSITORY", repository) + "\n"
    };
    example.lines().skip_while(|line| line.starts_with('#')).map(line).collect()
}

/// Returns whether the file now has this text.
fn write_file(root: &Path, name: &str, text: &str, force: bool) -> Result<bool, Error> {
    let path = root.join(name);
    let exists = path.symlink_metadata().is_ok();
    if fs::read(&path).is_ok_and(|bytes| bytes == text.as_bytes()) {
        return output::print(format_args!("{name} is up to date\n")).map(|()| true);
    }
    if exists && !force {
        return output::print(format_args!("Kept your {name}; --force replaces it\n")).map(|()| false);
    }
    fs::create_dir_all(path.parent().unwrap_or(root)).map_err(|cause| Error::cannot_write(&path, cause))?;
    crate::output::replace_file(&path, text)?;
    output::print(format_args!("{} {name}\n", if exists { "Replaced" } else { "Wrote" })).map(|()| true)
}
