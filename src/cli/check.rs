//! `runner check`.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use super::one_engine::{self, BuildFlags};
use super::{Exit, output};
use crate::base::{Error, NoticeQueue, Seconds};
use crate::builds::Repository;
use crate::check::{self, Grade};
use crate::chess::Variant;
use crate::engines::Version;
use crate::engines::bundle::Bundle;
use crate::engines::uci::Launch;
use crate::model::{EngineSpec, Source};
use crate::run::request::EngineDraft;
use crate::run::request::config_file::Section;

pub(super) const USUAL_STARTUP_TIMEOUT: Seconds = Seconds::whole(60);

#[derive(clap::Args)]
pub(super) struct Args {
    /// A program, a git revision, lib=PATH or a built-in version, then any of args=, dir=, stderr=, option.NAME= [default: ., the working tree]
    #[arg(value_name = "ENGINE")]
    words: Vec<String>,
    /// Give up on an engine that takes this long to start
    #[arg(long, value_name = "SECONDS", value_parser = Seconds::positive, default_value_t = USUAL_STARTUP_TIMEOUT)]
    startup_timeout: Seconds,
    /// Append the protocol lines to this file
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    #[command(flatten)]
    build: BuildFlags,
    /// Check a build even if its bench does not count the nodes that its commit's message gives
    #[arg(long)]
    no_bench_check: bool,
}

pub(super) fn run(args: &Args) -> Result<Exit, Error> {
    let mut words = one_engine::read_words(&args.words)?;
    if words.is_empty() {
        Repository::current()
            .map_err(|_| Error::input("name the engine to check, as in `runner check ./dev`"))?;
        words = one_engine::working_tree();
    }
    if EngineDraft::default().with(&words)?.stand_in("")?.limits != Default::default() {
        output::note("warning: the checks set their own limits, so the engine's are not used");
    }
    let stop = super::session::stop_requests()?;
    match args.build.engine(words, Section::CHECK, !args.no_bench_check, &stop) {
        _ if stop.load(Ordering::Relaxed) => Ok(Exit::Interrupted),
        engine => {
            let engine = engine?;
            examine(&engine.spec, args.startup_timeout, args.log.as_deref(), &stop)
        }
    }
}

/// Prints a line for each check, and the verdict.
pub(super) fn examine(
    spec: &EngineSpec,
    startup_timeout: Seconds,
    log: Option<&Path>,
    stop: &AtomicBool,
) -> Result<Exit, Error> {
    let is_library = spec.source.is_library();
    let program = match spec.source.clone() {
        Source::Uci(program) | Source::Library { program, .. } => program,
        Source::Builtin { version, .. } => served(version)?,
        Source::Custom { .. } => unreachable!("no words describe a library's player"),
    };
    let notices = NoticeQueue::default();
    let launch = Launch {
        short_history: false,
        ponders: spec.ponder,
        name: &spec.name,
        program: &program,
        is_library,
        options: &spec.options,
        lenient: false,
        variant: Variant::Standard,
        timeout: startup_timeout.get(),
        log,
        slot: 0,
        cancelled: stop,
        notices: &notices,
    };
    let mut grades = Vec::new();
    let outcome = check::examine(launch, spec.restart, &mut |name, finding| {
        grades.push(finding.grade);
        output::print(format_args!("{:4}  {name:13} {}\n", finding.grade, finding.text))
    });
    notices.take_all().take(1).for_each(|notice| output::note(output::notice_line(&notice)));
    if stop.load(Ordering::Relaxed) {
        return Ok(Exit::Interrupted);
    }
    outcome?;
    let count = |grade| grades.iter().filter(|&&given| given == grade).count();
    let (passed, warned, failed) = (count(Grade::Pass), count(Grade::Warn), count(Grade::Fail));
    let verdict = if failed > 0 { "would forfeit games" } else { "is fit for clocked matches" };
    output::print(format_args!(
        "{} {verdict}: {passed} passed, {warned} warned, {failed} failed\n",
        spec.name
    ))?;
    Ok(if failed > 0 { Exit::Rejected } else { Exit::Success })
}

/// This executable, as `uci VERSION`.
fn served(version: Version) -> Result<Bundle, Error> {
    let runner = std::env::current_exe();
    let runner = runner.map_err(|cause| Error::aborted(format!("cannot find this executable: {cause}")))?;
    let mut program = Bundle::locate(&runner, Vec::new(), None, &[])?;
    program.args = vec!["uci".into(), version.name().into()];
    Ok(program)
}
