//! The runs that a typed command asks for: one, or with `--preset A,B` one for each preset.

use std::path::Path;

use super::{Exit, output, play};
use crate::base::{Error, FrontEnd};
use crate::builds::is_in_engines_repository;
use crate::run::request::Request;
use crate::run::request::config_file::{Merged, TypedRequest, check_chain};

pub(super) fn run(flags: &Request) -> Result<Exit, Error> {
    let (names, mut runs) = plan(flags).inspect_err(|error| play::publish_error(flags, error))?;
    let (count, mut previous) = (runs.len(), None);
    for (place, Merged { request, taken }) in runs.iter_mut().enumerate() {
        if previous.is_some() {
            output::note(format_args!(
                "\nThe test with the preset {} has passed; now {}",
                names[place - 1],
                names[place]
            ));
        }
        request.follows = previous;
        taken.iter().for_each(output::note);
        let is_followed = place + 1 < count;
        let (exit, folder) = play::play(request, is_followed)?;
        if exit != Exit::Success {
            if is_followed {
                output::note(format_args!(
                    "Not played, since this test has not passed: --preset {}",
                    names[place + 1..].join(",")
                ));
            }
            return Ok(exit);
        }
        previous = folder;
    }
    Ok(Exit::Success)
}

/// The presets, and at least one run.
fn plan(flags: &Request) -> Result<(Vec<String>, Vec<Merged>), Error> {
    let typed = TypedRequest::read(flags.clone(), flags.kind.into(), &output::note)?;
    let names = typed.chosen_presets()?;
    let mut runs: Vec<_> = names.iter().map(|name| typed.merge(Some(name))).collect::<Result<_, _>>()?;
    if runs.is_empty() {
        runs.push(typed.merge(None)?);
    }
    check_chain(runs.iter().map(|run| &run.request))?;
    if runs.len() > 1 && runs.iter().any(|run| run.request.run.prepare) {
        return Err(Error::input(
            "--prepare makes one run; give one preset, and prepare the next when that has passed",
        ));
    }
    if runs.iter().any(|run| !run.request.names_same_engines(&runs[0].request)) {
        return Err(Error::input(
            "these presets name different engines or builds; give each in a command of its own",
        ));
    }
    let mut reminder = None;
    for run in &runs {
        reminder = run.request.check_unnamed_engines(|| is_in_engines_repository(Path::new(".")))?;
    }
    reminder.into_iter().for_each(output::note);
    give_each_a_folder(&names, &mut runs);
    runs[1..].iter().try_for_each(|run| check_ahead(&run.request))?;
    Ok((names, runs))
}

/// Runs that share an `--out` get a folder each inside it.
fn give_each_a_folder(names: &[String], runs: &mut [Merged]) {
    let outs: Vec<_> = runs.iter().map(|run| run.request.output.out.clone()).collect();
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_+".contains(letter);
    let names: Vec<_> = names.iter().map(|name| name.replace(|letter| !is_plain(letter), "_")).collect();
    for (place, (name, run)) in names.iter().zip(runs).enumerate() {
        if let Some(out) = &mut run.request.output.out
            && outs.iter().filter(|&other| *other == outs[place]).count() > 1
        {
            out.push(if names[..place].contains(name) {
                format!("{name}-{}", place + 1)
            } else {
                name.clone()
            });
        }
    }
}

/// Refuses now what a later run would refuse only after hours.
fn check_ahead(request: &Request) -> Result<(), Error> {
    request.destination(FrontEnd::CommandLine).iter().try_for_each(|destination| destination.check())?;
    request.check_files()
}
