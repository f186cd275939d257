//! The command line and the output of fastchess and cutechess-cli, on the one coordinator.
//!
//! A line becomes native flags, and a [`Line`] keeps what those cannot say. The same translation
//! is played here and printed by `runner translate`.

mod console;
mod engines;
mod engines_json;
mod files;
mod flags;
mod line;
mod pgn;
mod saved_match;
mod scores;
pub(super) mod translate;

use std::ffi::{OsStr, OsString};
use std::path::Path;

use clap::error::{ContextKind, ContextValue};

use super::{Exit, output};
use crate::base::{Error, FrontEnd, Setting, os, setting};
use crate::engines::LineCheck;
use crate::model::{EngineHandling, Order};
use crate::run::request::{FastchessExtras, Kind, Request, Word, first_paragraph};
use crate::run::{Host, Run};
use console::Console;
use line::Line;
use scores::Scores;

const HELP: &str = "\
runner reads the command lines of fastchess 1.8.2 and cutechess-cli, such as:

  runner -engine cmd=./dev -engine cmd=./base -each tc=8+0.08 -rounds 1000 -repeat -concurrency 2 \\
    -openings file=book.epd order=random -sprt elo0=0 elo1=5 -pgnout file=out.pgn

Engines:       -engine -each -recover -wait -startup-ms -ucinewgame-ms -ping-ms
Schedule:      -rounds -games -repeat -noswap -reverse -tournament -seeds -variant -openings -srand -sprt
Cores:         -concurrency -force-concurrency -use-affinity
Adjudication:  -draw -resign -maxmoves -tb -tbpieces -tbignore50 -tbadjudicate
Files:         -pgnout -epdout -event -site -crc32 -log -config -autosaveinterval
Output:        -output -ratinginterval -scoreinterval -report -check-mate-pvs -testEnv -strict -version

docs/switching.md gives their words and the differences. `runner translate FLAGS...` prints the native
command for such a line, and `runner --help` lists the native commands.
";

/// The settings whose values this dialect passes on without checking them in full.
const CHECKED_BY_NATIVE_FLAGS: [Setting; 10] = {
    use setting::*;
    [ALPHA, BETA, CONCURRENCY, FIRST_OPENING, LOG, OPENINGS, SPRT, STARTUP_TIMEOUT, SYZYGY, SYZYGY_PIECES]
};

/// Whether a first argument is in this dialect: one dash and a word, or one of two that fastchess has besides.
pub(super) fn is_dialect(first: &OsString) -> bool {
    matches!(first.as_encoded_bytes(), [b'-', second, _, ..] if second.is_ascii_alphabetic())
        || first == "-v"
        || first == "--compliance"
}

/// Called by cutechess-cli's name, it prints what that does.
pub(super) fn run(program: &OsStr, arguments: &[OsString]) -> Result<Exit, Error> {
    let is_cutechess =
        Path::new(program).file_stem().is_some_and(|name| name.eq_ignore_ascii_case("cutechess-cli"));
    play(arguments, is_cutechess).map_err(|error| error.worded_for(FrontEnd::Fastchess))
}

fn play(arguments: &[OsString], is_cutechess: bool) -> Result<Exit, Error> {
    let words = arguments.iter().map(|word| word.to_str().map(str::to_owned));
    let words: Vec<String> =
        words.collect::<Option<_>>().ok_or_else(|| Error::input("an argument is not UTF-8"))?;
    if words.iter().any(|word| word == "-version" || word == "-v") {
        output::print(format_args!(
            "runner {} (reads the command lines of fastchess 1.8.2)\n",
            env!("CARGO_PKG_VERSION")
        ))?;
        return Ok(Exit::Success);
    }
    if words.iter().any(|word| word == "-help") {
        output::print(HELP)?;
        return Ok(Exit::Success);
    }
    let (words, mut saved) = saved_match::expand(&words)?;
    let mut line = Line::parse(&words, is_cutechess)?;
    if let Some(saved) = saved.as_ref().filter(|saved| !saved.results().is_empty()) {
        line.rounds.earlier = saved.results().to_vec();
        line.targets_mut().for_each(|target| target.append = true);
    }
    let request = request(&line)?;
    let stderr = |word: &Word| if let Word::Stderr(path) = word { Some(path.into()) } else { None };
    let logs = line.log.iter().map(|log| log.path.clone()).chain(request.engine_words().filter_map(stderr));
    let records = line.epd.iter().chain(line.pgn.as_ref().map(|pgn| &pgn.target)).map(|target| &target.path);
    files::check_apart(records.chain(saved.as_ref().map(|saved| &saved.path)), logs)?;
    if let Some(cores) = line.cores.as_ref().filter(|cores| !cores.is_empty()) {
        let allowed = os::affinity::cpus();
        if let Some(core) = cores.iter().find(|&&core| allowed.iter().all(|cpu| cpu.id != core)) {
            return Err(Error::input(format!("-use-affinity: core {core} is not available to this process")));
        }
        os::affinity::confine_process(cores)
            .map_err(|cause| Error::input(format!("-use-affinity: {cause}")))?;
    }
    // Old files are emptied only once the run is sound. By then the log has the handshakes.
    let old_log_bytes = line.log.as_ref().map(files::Target::check).transpose()?;
    let run = Run::create(&request, &Host::quiet(FrontEnd::Fastchess))?;
    let (seed, has_seed) = (run.settings().seed, request.run.seed.is_some());
    for target in line.epd.iter().chain(line.pgn.as_ref().map(|pgn| &pgn.target)) {
        target.check()?;
    }
    saved.as_mut().map(|saved| saved.continue_with(&run, &line.rounds, has_seed)).transpose()?;
    let log = line.log.as_ref().zip(old_log_bytes).map(|(log, bytes)| log.open_past(bytes)).transpose()?;
    if request.book.order == Some(Order::Random) && !has_seed {
        output::note(format_args!("note: -srand {seed} repeats this order of the openings"));
    }
    let mut console =
        Console::open(&line, Scores::new(run.settings(), line.rounds.counts_pairs()), log, saved)?;
    let conclusion = run.play(FrontEnd::Fastchess, &mut console)?;
    console.close(conclusion)
}

fn request(line: &Line) -> Result<Request, Error> {
    let matches = Kind::Match.command().no_binary_name(true).try_get_matches_from(line.native_flags());
    let matches = matches.map_err(|mut cause| {
        if let Some(setting) = refused_setting(&cause) {
            cause.insert(
                ContextKind::InvalidArg,
                ContextValue::String(FrontEnd::Fastchess.name(setting).into()),
            );
        }
        Error::input(first_paragraph(&cause))
    })?;
    let handling = EngineHandling {
        skips_bad_options: true,
        accepts_bounds: true,
        pause: line.pause,
        new_game_timeout: Some(line.new_game_timeout),
        extra_info: line.pgn.as_ref().and_then(pgn::PgnOut::extra_info),
    };
    let line_check = LineCheck { ends_at_draws: true, whole_mates: line.checks_mates };
    let fastchess = Some(FastchessExtras { schedule: line.rounds.clone(), handling, line_check });
    Ok(Request { fastchess, ..Request::from_matches(Kind::Match, &matches).map_err(Error::input)? })
}

/// The setting whose value the native flags' parser has refused.
fn refused_setting(error: &clap::Error) -> Option<Setting> {
    let mut command = Kind::Match.command();
    command.build();
    let refused = error.get(ContextKind::InvalidArg)?.to_string();
    let flag = format!("--{}", command.get_arguments().find(|flag| flag.to_string() == refused)?.get_long()?);
    CHECKED_BY_NATIVE_FLAGS.into_iter().find(|&setting| FrontEnd::CommandLine.name(setting) == flag)
}
