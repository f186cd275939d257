//! `runner speed`.

use std::ffi::OsString;
use std::sync::atomic::Ordering;

use clap::{Arg, ArgAction, ArgMatches, Command};

use super::{Exit, output, session};
use crate::base::{Error, Seconds};
use crate::run::compare_speed;
use crate::run::request::config_file::{Merged, Section, TypedRequest};
use crate::run::request::{Kind, Request};

pub(super) const NAME: &str = Section::SPEED.name;
const DEFAULT_TIME: Seconds = Seconds::whole(300);

fn no_bench() -> Arg {
    let flag = Arg::new("no_bench").long("no-bench").action(ArgAction::SetTrue).help_heading("Run");
    flag.help("Time searches from games, even if the engines have a bench")
}

pub(super) fn command() -> Command {
    Command::new(NAME)
        .about("Say whether two builds play the same moves, and how much faster the first is")
        .args(Section::SPEED.flags())
        .arg(no_bench())
        .mut_arg("max_time", |flag| {
            flag.help("Stop measuring after this long, not counting the builds [default: 5m]")
        })
        .mut_arg("preset", |flag| {
            flag.value_name("NAME")
                .help("Take the engines' settings and the book from a preset of runner.toml")
        })
        .mut_arg("json", |flag| flag.help("Print the result as JSON"))
}

/// `words` are those after the command's name, from which clap has made `matches`.
pub(super) fn run(matches: &ArgMatches, words: &[OsString]) -> Result<Exit, Error> {
    // A request is read from all of the gate's flags, whether or not they were given.
    let as_gate = Kind::Gate.command().arg(no_bench()).no_binary_name(true).get_matches_from(words);
    let flags = Request::from_matches(Kind::Gate, &as_gate).map_err(Error::input)?;
    if flags.run.preset.len() > 1 {
        return Err(Error::input(
            "a preset follows only a test that has passed; give `runner speed` one preset",
        ));
    }
    let typed = TypedRequest::read(flags, Section::SPEED, &output::note)?;
    let Merged { mut request, taken } = typed.merge(typed.chosen_presets()?.first().map(String::as_str))?;
    taken.iter().for_each(output::note);
    request.extent.max_time.get_or_insert(DEFAULT_TIME);
    let stop = session::stop_requests()?;
    let comparison = compare_speed(&request, !matches.get_flag("no_bench"), &session::host(&stop));
    if stop.load(Ordering::Relaxed) {
        return Ok(Exit::Interrupted);
    }
    let comparison = comparison?;
    output::print_summary(&comparison, request.output.json)?;
    Ok(if comparison.ratio.is_some() { Exit::Success } else { Exit::Inconclusive })
}
