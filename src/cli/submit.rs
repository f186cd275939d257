//! `runner submit`.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Exit, output, usage};
use crate::base::{Error, printable};
use crate::run::request::Request;
use crate::run::request::config_file::{Merged, TypedRequest};
use crate::service::{self, Client, Package, RunDetails, Submitter};

const POLL_INTERVAL: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
#[command(after_help = "The service and the token come from CHESS_RUNNER_SERVER and CHESS_RUNNER_TOKEN.")]
pub(super) struct Args {
    /// What this run tries, for the pages
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "",
        hide_default_value = true,
        allow_hyphen_values = true
    )]
    note: String,
    /// The highest plays first, and equals share the cores
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    priority: i64,
    /// Settings from your runner.toml, or else the service's; with several, each run starts when the one before has passed
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    preset: Vec<String>,
    /// Follow the run, and exit as the command would
    #[arg(long)]
    wait: bool,
    /// Print one JSON object and nothing else
    #[arg(long)]
    json: bool,
    /// match, gate, tournament, selfplay, tune or bisect, with its usual flags
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    command: Vec<String>,
}

pub(super) fn run(Args { note, priority, preset, wait, json, command }: Args) -> Result<Exit, Error> {
    let (kind, _) = Request::split_kind(&command)?;
    let words: Vec<_> =
        ["runner"].into_iter().chain(command.iter().map(String::as_str)).map(Into::into).collect();
    let matches = usage::parse(clap::Command::new("runner").subcommand(kind.command()), &words);
    let flags = matches.subcommand().map_or(&matches, |(_, flags)| flags);
    let mut flags = Request::from_matches(kind, flags).map_err(Error::input)?;
    if !preset.is_empty() && !flags.run.preset.is_empty() {
        return Err(Error::input("give --preset once, either before the command or after it"));
    }
    flags.run.preset.extend(preset);
    let typed = TypedRequest::read(flags, kind.into(), &output::note)?.for_service();
    let whole = typed.merge(None)?.request;
    let (json, note) =
        (json || whole.output.json, Some(note).filter(|note| !note.is_empty()).or(whole.run.note));
    let client = Client::from_environment()?;
    let mut package = pack(&typed)?;
    package.sign(&output::note);
    (package.submission.note, package.submission.priority) = (note.unwrap_or_default(), priority);
    let id = client.submit(&package)?.record.id;
    let url = client.page_of(id);
    match (wait, json) {
        (false, true) => output::print_json(&json!({ "id": id, "url": url }))?,
        (false, false) => output::print(format_args!("Run {id}: {url}\n"))?,
        (true, _) => return follow(&client, id, json),
    }
    Ok(Exit::Success)
}

/// A preset that the submitter's files define is merged here, since it may name files. The service merges the others.
fn pack(typed: &TypedRequest) -> Result<Package, Error> {
    let (names, defined) = (typed.chosen_presets()?, typed.presets().defined_names()?);
    let pack = |preset: Option<&String>| {
        let Merged { request, taken } = typed.merge(preset.map(String::as_str))?;
        taken.iter().for_each(output::note);
        let flags = (preset.is_none() && request.words()? != typed.flags().words()?).then(|| typed.flags());
        service::pack(request, flags, Submitter::User, &output::note)
    };
    let first = names.first().filter(|_| names.iter().all(|name| defined.contains(name)));
    let mut package = pack(first)?;
    let own_command = first.map(|name| (name.clone(), package.submission.command.clone()));
    package.submission.preset_commands.extend(own_command);
    for name in names.iter().filter(|&name| defined.contains(name) && Some(name) != first) {
        package.add_preset(name, pack(Some(name))?)?;
    }
    package.submission.presets = names;
    Ok(package)
}

/// To the end of the last run of its presets.
fn follow(client: &Client, id: u64, json: bool) -> Result<Exit, Error> {
    let answer = await_end(client, id)?;
    let run = &answer.run.record;
    let warnings = answer.run.summary.iter().filter_map(|summary| summary["warnings"].as_array()).flatten();
    warnings.filter_map(Value::as_str).for_each(|warning| output::note(format_args!("warning: {warning}")));
    if let Some(next) = run.next {
        return follow(client, next, json);
    }
    let lines = |text: &Option<String>| {
        text.iter().flat_map(|text| text.lines()).map(|line| printable(line, 2000) + "\n").collect::<String>()
    };
    if json {
        output::print_json(&answer)?;
    } else {
        output::print(lines(&answer.result))?;
    }
    if run.cancelled {
        output::note(format_args!("Run {id} was cancelled"));
    } else if answer.log.is_some() {
        output::note(lines(&answer.log).trim_end());
    }
    let exits = [Exit::Success, Exit::Rejected, Exit::BadInput, Exit::Inconclusive];
    Ok(exits.into_iter().find(|&exit| run.exit_code == Some(exit as i32)).unwrap_or(Exit::Aborted))
}

fn await_end(client: &Client, id: u64) -> Result<RunDetails<Value>, Error> {
    let mut told = String::new();
    loop {
        let news = match client.run_if_reachable(id)? {
            Some(answer) if answer.run.record.state.has_ended() => return Ok(answer),
            Some(answer) => match answer.run.record.obstacle {
                Some(obstacle) => format!("Run {id} is held up: {obstacle}"),
                None => format!("Run {id} is {}: {}", answer.run.record.state, client.page_of(id)),
            },
            None => "The service does not answer; waiting for it".into(),
        };
        if std::mem::replace(&mut told, news.clone()) != news {
            output::note(news);
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}
