//! `runner queue`.

use serde_json::json;

use super::{list, output};
use crate::base::Error;
use crate::service::Client;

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

pub(super) fn run(args: &Args) -> Result<(), Error> {
    let client = Client::from_environment()?;
    let runs = match args.action {
        None => client.queue()?,
        Some(Action::Stop { id }) => vec![client.post(&format!("runs/{id}/stop"), &json!({}))?],
        Some(Action::Resume { id }) => vec![client.post(&format!("runs/{id}/resume"), &json!({}))?],
        Some(Action::Priority { id, priority }) => {
            vec![client.post(&format!("runs/{id}/priority"), &json!({ "priority": priority }))?]
        }
    };
    match (args.json, &args.action) {
        (true, None) => output::print_json(&runs),
        (true, Some(_)) => output::print_json(&runs[0]),
        (false, _) => {
            let runs = runs.iter().map(|run| &run.record);
            list::print_table(
                ["Id", "Priority"],
                runs.map(|run| ([run.id.to_string(), run.priority.to_string()], run)),
            )
        }
    }
}
