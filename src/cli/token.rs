//! `runner token`.

use std::path::PathBuf;

use super::output;
use crate::base::Error;
use crate::service::Database;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    action: Action,
    /// The service's folder
    #[arg(long, value_name = "DIR", global = true)]
    dir: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a token and print it, this once. It is as good as a shell on the service's machine
    Add { name: String },
    /// Print the names that have a token
    List,
    /// Revoke a token, and sign out its browsers
    Remove { name: String },
}

pub(super) fn run(Args { action, dir }: &Args) -> Result<(), Error> {
    let folder = dir.as_deref().ok_or_else(|| Error::input("give the service's folder with --dir"))?;
    if !matches!(action, Action::Add { .. }) && !folder.is_dir() {
        return Err(Error::input(format!("there is no folder {}; check --dir", folder.display())));
    }
    let database = Database::open(folder)?;
    match action {
        Action::Add { name } => output::print(database.add_token(name)? + "\n"),
        Action::List => {
            output::print(database.token_names()?.iter().map(|name| format!("{name}\n")).collect::<String>())
        }
        Action::Remove { name } => database.remove_token(name),
    }
}
