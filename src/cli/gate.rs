//! `runner gate`.

use std::path::PathBuf;
use std::time::Instant;

use super::play_flags::PlayFlags;
use super::session::Session;
use super::sprt_flags::SprtFlags;
use super::{Exit, ci, output};
use crate::base::{Error, os};
use crate::engines::builds::{Build, Builder, Repository, Revision};
use crate::model::{EngineSpec, GateRules, gate};
use crate::run::Run;

const ROLES: [&str; 2] = ["candidate", "base"];

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    revisions: RevisionFlags,
    /// Pass if the engines play the same moves in each of the first N pairs; 0 turns this off
    #[arg(long, value_name = "N", default_value_t = GateRules::default().identical_pairs, help_heading = "Gate")]
    identical_pairs: u64,
    /// Fail if the candidate is surely more than this much slower, in nodes a second
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent, help_heading = "Gate")]
    max_slowdown: Option<f64>,
    /// Exit 0 when the games, the time or the openings run out
    #[arg(long, help_heading = "Gate")]
    allow_inconclusive: bool,
    #[command(flatten)]
    play: PlayFlags,
    #[command(flatten)]
    sprt: SprtFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Revisions, in place of two --engine")]
struct RevisionFlags {
    /// The git revision to compare with
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// The git revision to test [default: the working tree as it stands]
    #[arg(long, value_name = "REV")]
    candidate: Option<String>,
    /// The build command; it runs in a shell at the root of a copy of each tree
    #[arg(long, value_name = "CMD")]
    build: Option<String>,
    /// The engine binary that the build makes, relative to that root
    #[arg(long, value_name = "PATH")]
    bin: Option<PathBuf>,
    /// Where builds are kept [default: chess-runner/builds in the user's cache folder]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
}

/// The two sides, ready to play.
struct Sides {
    engines: Vec<EngineSpec>,
    seed: u64,
    /// The flags that name exactly these revisions again.
    pinned: Vec<(&'static str, String)>,
    _builds: Vec<Build>,
}

pub(super) fn run(args: &Args) -> Result<Exit, Error> {
    let began = Instant::now();
    let session = Session::new(args.play.output.json)?;
    match prepare(args, &session) {
        Ok(Some((run, _sides))) => session.play(run.counting_time_from(began)),
        Ok(None) => Ok(Exit::Interrupted),
        Err(error) => {
            ci::publish_error(&error);
            ci::leave_error_files(&error, &args.play.output.destination());
            Err(error)
        }
    }
}

fn prepare(args: &Args, session: &Session) -> Result<Option<(Run, Sides)>, Error> {
    let Args { play, .. } = args;
    // What can be refused is refused before the builds.
    let mut settings = play.settings(Vec::new())?;
    settings.sprt = Some(args.sprt.gate_test()?);
    let destination = play.output.destination();
    destination.check()?;
    play.engines.check()?;

    let Some(mut sides) = sides(args, session)? else { return Ok(None) };
    settings.setup.engines = std::mem::take(&mut sides.engines);
    settings.seed = play.seed.unwrap_or(sides.seed);
    sides.pinned.push(("--seed", settings.seed.to_string()));
    let rules = GateRules {
        identical_pairs: args.identical_pairs,
        max_slowdown: args.max_slowdown,
        allow_inconclusive: args.allow_inconclusive,
        command: Some(reproducing_command(
            std::env::args_os().skip(1).map(|word| word.to_string_lossy().into()),
            &sides.pinned,
        )),
    };
    gate::complete(&mut settings, play.limits.engine_limits(), rules)?;
    Ok(Some((Run::create(settings, Some(&destination))?, sides)))
}

fn sides(args: &Args, session: &Session) -> Result<Option<Sides>, Error> {
    let flags = &args.play.engines;
    match (&args.revisions, flags.count()) {
        (RevisionFlags { base: None, candidate: None, build: None, bin: None, .. }, 2) => {
            let engines = flags.specs(&[])?;
            let seed = gate::seed_from(engines.iter().map(gate::identity));
            Ok(Some(Sides { engines, seed, pinned: Vec::new(), _builds: Vec::new() }))
        }
        (
            RevisionFlags { base: Some(base), candidate, build: Some(command), bin: Some(binary), cache },
            0,
        ) => {
            let repository = &Repository::current()?;
            let cache = cache.clone().unwrap_or_else(|| os::cache_folder().join("builds"));
            let cache =
                std::path::absolute(cache).map_err(|cause| Error::input(format!("--cache: {cause}")))?;
            let builder = Builder { repository, command, binary, cache, stop: session.stop_flag() };
            build_both(&builder, candidate.as_deref(), base, args)
        }
        _ => Err(Error::input("give either --engine twice, or --base REV, --build CMD and --bin PATH")),
    }
}

fn build_both(
    builder: &Builder<'_>,
    candidate: Option<&str>,
    base: &str,
    args: &Args,
) -> Result<Option<Sides>, Error> {
    let repository = builder.repository;
    let commits = [repository.commit(candidate.unwrap_or("HEAD"))?, repository.commit(base)?];
    // From what they hold, so that neither a retry nor an empty commit draws new openings.
    let trees = [repository.tree(&commits[0])?, repository.tree(&commits[1])?];
    let (unchanged, seed) = (trees[0] == trees[1], gate::seed_from(trees));
    let mut revisions = commits.map(Revision::Commit);
    if candidate.is_none() && repository.may_have_changes()? {
        revisions[0] = Revision::WorkingTree;
    } else if unchanged {
        output::note(
            "warning: the candidate and the base hold the same files, so this tests nothing; check --base",
        );
    }
    let (mut engines, mut pinned, mut builds) = (Vec::new(), Vec::new(), Vec::new());
    for ((role, flag), revision) in ROLES.into_iter().zip(["--candidate", "--base"]).zip(revisions) {
        let Some(build) = builder.build(role, &revision, &output::note)? else { return Ok(None) };
        engines.push(args.play.engines.built(role, &build.binary, &build.tree)?);
        builds.push(build);
        if let Revision::Commit(commit) = revision {
            pinned.push((flag, commit));
        }
    }
    Ok(Some(Sides { engines, seed, pinned, _builds: builds }))
}

/// The command line with the revisions and the seed made explicit, and without what is local to this job.
fn reproducing_command(mut given: impl Iterator<Item = String>, pinned: &[(&str, String)]) -> String {
    let is_dropped = |flag: &str| {
        ["--out", "--cache", "--cluster"].contains(&flag) || pinned.iter().any(|(name, _)| *name == flag)
    };
    let mut words = vec!["runner".to_owned()];
    while let Some(word) = given.next() {
        match word.split_once('=') {
            Some((flag, _)) if is_dropped(flag) => {}
            None if is_dropped(&word) => drop(given.next()),
            _ => words.push(word),
        }
    }
    words.extend(pinned.iter().flat_map(|(flag, value)| [(*flag).to_owned(), value.clone()]));
    let has = |flag| pinned.iter().any(|(name, _)| *name == flag);
    let caveat =
        if has("--base") && !has("--candidate") { "  # with the same uncommitted changes" } else { "" };
    output::shell_line(&words) + caveat
}

fn parse_percent(text: &str) -> Result<f64, String> {
    text.trim_end_matches('%')
        .parse()
        .map_err(|_| "give a percentage, such as 5".to_owned())
        .and_then(GateRules::check_percent)
}
