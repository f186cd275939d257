//! `runner submit`.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Exit, output};
use crate::base::{Error, printable};
use crate::run::request::Request;
use crate::service::{self, Client, RunDetails, State, Submitter};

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
    /// Flags from the service's runner.toml; with several, each run starts when the one before has passed
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    preset: Vec<String>,
    /// Follow the run, and exit as the command would
    #[arg(long)]
    wait: bool,
    /// Print one JSON object and nothing else
    #[arg(long)]
    json: bool,
    /// match, gate, tournament, selfplay or tune, with its usual flags
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    command: Vec<String>,
}

pub(super) fn run(Args { note, priority, preset, wait, json, command }: Args) -> Result<Exit, Error> {
    let (kind, flags) = Request::split_kind(&command)?;
    let matches =
        kind.command().bin_name(format!("runner {kind}")).no_binary_name(true).get_matches_from(flags);
    let request = Request::from_matches(kind, &matches).map_err(Error::input)?;
    let json = json || request.clone().with_config_file()?.output.json;
    let client = Client::from_environment()?;
    let mut package = service::pack(
        request.clone().with_config_file()?,
        Some(request).map(|mut flags| {
            flags.run.config = None;
            flags
        }),
        Submitter::User,
        &output::note,
    )?;
    package.sign(&output::note);
    (package.submission.note, package.submission.priority, package.submission.presets) =
        (note, priority, preset);
    let id = client.submit(&package)?.record.id;
    let url = client.page_of(id);
    match (wait, json) {
        (false, true) => output::print_json(&json!({ "id": id, "url": url }))?,
        (false, false) => output::print(format_args!("Run {id}: {url}\n"))?,
        (true, _) => return follow(&client, id, json),
    }
    Ok(Exit::Success)
}

/// To the end of the last run of its presets.
fn follow(client: &Client, id: u64, json: bool) -> Result<Exit, Error> {
    let answer = await_end(client, id)?;
    let run = &answer.run.record;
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
    if run.state == State::Failed {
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
            Some(answer) => format!("Run {id} is {}: {}", answer.run.record.state, client.page_of(id)),
            None => "The service does not answer; waiting for it".into(),
        };
        if std::mem::replace(&mut told, news.clone()) != news {
            output::note(news);
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}
