//! `runner gate`.

use std::sync::atomic::Ordering;
use std::time::Instant;

use super::play_flags::PlayFlags;
use super::revision_flags::RevisionFlags;
use super::revisions::{Built, pinned};
use super::session::Session;
use super::sprt_flags::SprtFlags;
use super::{Exit, ci, output};
use crate::base::Error;
use crate::model::{GateRules, gate};
use crate::run::{Cutoff, NewRun, Run};

const NO_SIDES: &str = "give either --base REV, or --engine twice";

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    revisions: RevisionFlags,
    /// Pass if the engines play the same moves in each of the first N pairs; 0 turns this off
    #[arg(long, value_name = "N", default_value_t = GateRules::default().identical_pairs, help_heading = "Gate")]
    identical_pairs: u64,
    /// Fail if the candidate is surely more than this much slower, in nodes a second [default: 10, if it plays the same moves]
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent, help_heading = "Gate")]
    max_slowdown: Option<f64>,
    /// Exit 0 when the games, the time or the openings run out, unless the candidate is surely weaker
    #[arg(long, help_heading = "Gate")]
    allow_inconclusive: bool,
    #[command(flatten)]
    play: PlayFlags,
    #[command(flatten)]
    sprt: SprtFlags,
}

/// What the gate knows about its two engines.
struct Sides {
    seed: u64,
    /// The flags that name exactly these revisions again.
    pinned: Vec<(&'static str, String)>,
    built: Option<Built>,
}

pub(super) fn run(args: &Args) -> Result<Exit, Error> {
    if args.play.check_only {
        return check(args);
    }
    let began = Instant::now();
    let session = Session::new(args.play.output.json)?;
    match prepare(args, &session, began) {
        Ok(Some((run, sides))) => {
            let run = run.with_warnings(sides.built.as_ref().map_or(&[], |built| &built.warnings))?;
            session.play(run)
        }
        Ok(None) => Ok(Exit::Interrupted),
        Err(_) if session.stop_flag().load(Ordering::Relaxed) => Ok(Exit::Interrupted),
        Err(error) => {
            ci::publish_error(&error);
            ci::leave_error_files(&error, &args.play.output.destination());
            Err(error)
        }
    }
}

fn check(Args { play, revisions, sprt, .. }: &Args) -> Result<Exit, Error> {
    let revisions = revisions.pair(&play.engines)?;
    if revisions.is_none() && play.engines.count() != 2 {
        return Err(Error::input(NO_SIDES));
    }
    let mut run = play.new_run(play.engines.specs(&[])?)?;
    (run.settings.sprt, run.gate) = (Some(sprt.gate_test()?), Some(GateRules::default()));
    play.play(run, revisions)
}

fn prepare(args: &Args, session: &Session, began: Instant) -> Result<Option<(Run, Sides)>, Error> {
    let Args { play, .. } = args;
    // What can be refused is refused before the builds.
    let mut run = play.new_run(Vec::new())?;
    run.settings.sprt = Some(args.sprt.gate_test()?);
    play.output.destination().check()?;

    let Some(mut sides) = sides(args, &mut run, session)? else { return Ok(None) };
    run.settings.seed = play.seed.unwrap_or(sides.seed);
    sides.pinned.push(("--seed", run.settings.seed.to_string()));
    let rules = GateRules {
        identical_pairs: args.identical_pairs,
        max_slowdown: args.max_slowdown,
        allow_inconclusive: args.allow_inconclusive,
        command: Some(reproducing_command(
            std::env::args_os().skip(1).map(|word| word.to_string_lossy().into()),
            &sides.pinned,
        )),
        wants_first_look: true,
        ..GateRules::default()
    };
    run.gate = Some(rules);
    if !run.completed_settings()?.setup.is_timed() {
        output::note("Taking a first look at both engines");
    }
    let cutoff = Cutoff { began, stop: session.stop_flag() };
    Ok(Some((run.create(cutoff)?, sides)))
}

/// Puts the two engines into the settings. `None` if a build was interrupted.
fn sides(args: &Args, run: &mut NewRun, session: &Session) -> Result<Option<Sides>, Error> {
    let flags = &args.play.engines;
    let revisions = args.revisions.pair(flags)?;
    args.play.check_build_on_workers(revisions.as_ref())?;
    match revisions {
        Some(revisions) => {
            Ok(revisions.build(&args.play, run, session.stop_flag())?.map(|built| Sides {
                // From what they hold, so that neither a retry nor an empty commit draws new openings.
                seed: gate::seed_from(built.facts.iter().map(|facts| facts.tree.clone())),
                pinned: pinned(&built.facts),
                built: Some(built),
            }))
        }
        None if flags.count() == 2 => {
            run.settings.setup.engines = flags.specs(&[])?;
            let seed = gate::seed_from(run.settings.setup.engines.iter().map(gate::identity));
            Ok(Some(Sides { seed, pinned: Vec::new(), built: None }))
        }
        None => Err(Error::input(NO_SIDES)),
    }
}

/// The command line with the revisions and the seed made explicit, and without what is local to this job.
fn reproducing_command(mut given: impl Iterator<Item = String>, pinned: &[(&str, String)]) -> String {
    let is_dropped = |flag: &str| {
        ["--out", "--cache", "--cluster", "--sent-revisions"].contains(&flag)
            || pinned.iter().any(|(name, _)| *name == flag)
    };
    let mut words = vec!["runner".to_owned()];
    while let Some(word) = given.next() {
        match word.split_once('=') {
            Some((flag, _)) if is_dropped(flag) => {}
            None if word == "--build-on-workers" => {}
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
