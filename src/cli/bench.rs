//! `runner bench`.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::one_engine::{self, BuildFlags};
use super::{Exit, output, uci};
use crate::base::{Error, os};
use crate::builds::{is_in_engines_repository, time_bench};
use crate::engines::{Bench, Version, builtin};
use crate::run::request::Word;
use crate::run::request::config_file::Section;

const TIME_LIMIT: Duration = Duration::from_secs(600);

#[derive(clap::Args)]
pub(super) struct Args {
    /// A program, a git revision (. is the working tree), a shared library or a built-in version, then dir= or network= [default: the newest built-in one]
    #[arg(value_name = "ENGINE")]
    words: Vec<String>,
    /// A shared library, whatever its name ends in
    #[arg(long, value_name = "PATH", conflicts_with_all = ["words", "build", "bin"])]
    lib: Option<PathBuf>,
    #[command(flatten)]
    build: BuildFlags,
}

pub(super) fn run(args: &Args) -> Result<Exit, Error> {
    let words = one_engine::read_words(&args.words)?;
    let bench = match (&args.lib, &words[..]) {
        (Some(path), _) => of_library(path)?,
        (None, []) if args.build.names_a_build() => return of_program(one_engine::working_tree(), args),
        (None, []) => {
            if is_in_engines_repository(Path::new(".")) {
                output::note(format_args!(
                    "This is the built-in {}; for the engine in this repository, use `runner bench .`",
                    Version::NEWEST
                ));
            }
            builtin::bench(Version::NEWEST)
        }
        (None, &[Word::Bare(version) | Word::Builtin(version)]) if !args.build.names_a_build() => {
            builtin::bench(version)
        }
        _ => return of_program(words, args),
    };
    output::print(format_args!("{bench}\n")).map(|()| Exit::Success)
}

fn of_library(path: &Path) -> Result<Bench, Error> {
    let _catcher = os::CrashCatcher::new();
    let mut player = uci::load_library(path)?;
    Bench::of(&mut player, None).map_err(Error::aborted)
}

fn of_program(words: Vec<Word>, args: &Args) -> Result<Exit, Error> {
    let is_unused = |word: &&Word| {
        !matches!(
            word,
            Word::Command(_) | Word::Library(_) | Word::Revision(_) | Word::Dir(_) | Word::Network(_)
        )
    };
    if let Some(word) = words.iter().rfind(is_unused) {
        return Err(Error::input(format!("a bench runs with the engine's own settings; leave out {word}")));
    }
    let stop = super::session::stop_requests()?;
    let line = bench_line(words, args, &stop);
    if stop.load(Ordering::Relaxed) {
        return Ok(Exit::Interrupted);
    }
    output::print(line?).map(|()| Exit::Success)
}

fn bench_line(words: Vec<Word>, args: &Args, stop: &AtomicBool) -> Result<String, Error> {
    // The count is wanted most when a commit's message has it wrong.
    let engine = args.build.engine(words, Section::BENCH, false, stop)?;
    let bench = (engine.spec.source.bundle())
        .and_then(|program| time_bench(&program.binary.path, &program.dir, Instant::now() + TIME_LIMIT, stop))
        .ok_or_else(|| {
            Error::aborted(format!(
                "{} printed no node count when it was started with the argument `bench`; have it print `N nodes` and \
                 exit, or time it with `runner speed`",
                engine.spec.name
            ))
        })?;
    let speed = bench.nodes_a_second.unwrap_or((bench.nodes as f64 / bench.time.as_secs_f64()) as u64);
    Ok(format!("{} nodes {speed} nps\n", bench.nodes))
}
