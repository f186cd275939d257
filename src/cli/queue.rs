//! `runner queue`.

use std::collections::BTreeSet;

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
    /// Go on with a run that was stopped, has failed, or has reached its time limit
    Resume { id: u64 },
    /// End a run for good
    Cancel { id: u64 },
    /// Give a run more games or more time
    Extend {
        id: u64,
        /// A new number of games in all
        #[arg(long, value_name = "N", required_unless_present = "max_time")]
        games: Option<u64>,
        /// How long it may play from now, such as 45m or 2h
        #[arg(long, value_name = "TIME")]
        max_time: Option<String>,
    },
    /// Replace a run's note
    Note { id: u64, text: String },
    /// Change a run's priority; the highest plays
    Priority {
        id: u64,
        #[arg(allow_negative_numbers = true)]
        priority: i64,
    },
}

pub(super) fn run(args: &Args) -> Result<(), Error> {
    let client = Client::from_environment()?;
    let post = |id: &u64, action: &str, body| {
        client.post(&format!("runs/{id}/{action}"), &body).map(|run| vec![run])
    };
    let runs = match &args.action {
        None => client.queue(),
        Some(Action::Stop { id }) => post(id, "stop", json!({})),
        Some(Action::Resume { id }) => post(id, "resume", json!({})),
        Some(Action::Cancel { id }) => post(id, "cancel", json!({})),
        Some(Action::Extend { id, games, max_time }) => {
            post(id, "extend", json!({ "games": games, "max_time": max_time }))
        }
        Some(Action::Note { id, text }) => post(id, "note", json!({ "note": text })),
        Some(Action::Priority { id, priority }) => post(id, "priority", json!({ "priority": priority })),
    }?;
    let obstacles: BTreeSet<_> = runs.iter().filter_map(|run| run.record.obstacle.as_ref()).collect();
    obstacles.into_iter().for_each(|obstacle| output::note(format_args!("warning: {obstacle}")));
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
