//! `runner check`.

use std::sync::atomic::Ordering;

use super::{Exit, output};
use crate::base::{Error, NoticeQueue, Seconds};
use crate::check::{self, Grade};
use crate::chess::Variant;
use crate::engines::Version;
use crate::engines::bundle::Bundle;
use crate::engines::uci::Launch;
use crate::model::Source;
use crate::run::request::{EngineDraft, Word};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A command, lib=PATH or a built-in version, then any of args=, dir=, stderr=, option.NAME=
    #[arg(value_name = "ENGINE", required = true)]
    words: Vec<String>,
    /// Give up on an engine that takes this long to start
    #[arg(long, value_name = "SECONDS", value_parser = Seconds::positive, default_value = "60")]
    startup_timeout: Seconds,
    /// Append the protocol lines to this file
    #[arg(long, value_name = "FILE")]
    log: Option<std::path::PathBuf>,
}

pub(super) fn run(args: &Args) -> Result<Exit, Error> {
    let spec = EngineDraft::default().with(&Word::read_all(&args.words).map_err(Error::input)?)?.finish()?;
    if spec.limits != Default::default() {
        output::note("warning: the checks set their own limits, so the engine's are not used");
    }
    let is_library = spec.source.is_library();
    let program = match spec.source {
        Source::Uci(program) | Source::Library { program, .. } => program,
        Source::Builtin { version, .. } => served(version)?,
        Source::Custom { .. } => unreachable!("no words describe a library's player"),
    };
    let stop = super::session::stop_requests()?;
    let notices = NoticeQueue::default();
    let launch = Launch {
        short_history: false,
        name: &spec.name,
        program: &program,
        is_library,
        options: &spec.options,
        lenient: false,
        variant: Variant::Standard,
        timeout: args.startup_timeout.get(),
        log: args.log.as_deref(),
        slot: 0,
        cancelled: &stop,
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
