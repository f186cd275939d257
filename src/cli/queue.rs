//! `runner queue`.

use serde_json::{Value, json};

use super::{Exit, list, output};
use crate::base::Error;
use crate::service::{Client, Record};

#[derive(clap::Args)]
#[command(after_help = "The service and the token come from CHESS_RUNNER_SERVER and CHESS_RUNNER_TOKEN.")]
pub(super) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print JSON and nothing else
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Pause a run once its games in play have ended
    Stop { id: u64 },
    /// Queue a stopped or failed run again
    Resume { id: u64 },
    /// Change a run's priority; the highest plays
    Priority {
        id: u64,
        #[arg(allow_negative_numbers = true)]
        priority: i64,
    },
}

pub(super) fn run(args: &Args) -> Result<Exit, Error> {
    let client = Client::from_environment()?;
    let answer = match args.action {
        None => Value::Array(client.queue()?),
        Some(Action::Stop { id }) => client.post(&format!("runs/{id}/stop"), &json!({}))?,
        Some(Action::Resume { id }) => client.post(&format!("runs/{id}/resume"), &json!({}))?,
        Some(Action::Priority { id, priority }) => {
            client.post(&format!("runs/{id}/priority"), &json!({ "priority": priority }))?
        }
    };
    if args.json {
        output::print_json(&answer)?;
    } else {
        let runs = answer.as_array().map_or(std::slice::from_ref(&answer), Vec::as_slice);
        let runs: Vec<Record> = runs.iter().map(Record::from_json).collect::<Result<_, _>>()?;
        list::print_table("Id", runs.iter().map(|run| (run.id.to_string(), run)))?;
    }
    Ok(Exit::Success)
}
