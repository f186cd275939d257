//! `runner repeat`.

use std::path::Path;
use std::sync::atomic::Ordering;

use super::session::{Session, host};
use super::{Exit, output};
use crate::base::Error;
use crate::output::stored_summary;
use crate::run::Repeat;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    repeat: Repeat,
    /// Print the summary object and nothing else
    #[arg(long)]
    json: bool,
}

pub(super) fn run(Args { repeat, json }: &Args) -> Result<Exit, Error> {
    let (session, earlier) = (Session::new(*json)?, stored_summary(&repeat.folder));
    let stop = session.stop_flag();
    let run = match repeat.open(earlier.as_ref(), &host(stop)) {
        Err(_) if stop.load(Ordering::Relaxed) => return Ok(Exit::Interrupted),
        run => run?,
    };
    let (is_timed, folder) = (run.settings().setup.is_timed(), run.folder().map(Path::to_owned));
    if is_timed {
        output::note("The engines and the settings are the same, but under a clock the games will differ");
    }
    let exit = session.play(run)?;
    let now =
        folder.and_then(|folder| stored_summary(&folder)).filter(|_| !is_timed && exit != Exit::Interrupted);
    if let Some((earlier, now)) = earlier.zip(now).filter(|(earlier, _)| earlier.games > 0) {
        let folder = repeat.folder.display();
        output::note(if earlier.fingerprint == now.fingerprint {
            format!("These are the same games as in {folder}")
        } else if earlier.games < now.games {
            format!(
                "This run went on past the {} games in {folder}, so their fingerprints differ",
                earlier.games
            )
        } else {
            format!(
                "warning: these games differ from those in {folder}; `runner check` shows whether an engine repeats itself"
            )
        });
    }
    Ok(exit)
}
