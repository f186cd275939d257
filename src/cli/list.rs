//! `runner list`, and the table that `runner queue` prints too.

use std::path::PathBuf;

use super::output;
use crate::base::{Error, printable};
use crate::service::{Record, runs_under};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Any folder; those below it are searched too
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Print one JSON array and nothing else
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args) -> Result<(), Error> {
    let runs = runs_under(&args.folder)?;
    if args.json {
        output::print_json(&runs)
    } else {
        print_table("Folder", runs.iter().map(|run| (run.record.folder.clone(), &run.record)))
    }
}

pub(super) fn print_table<'a>(
    first_heading: &str,
    runs: impl Iterator<Item = (String, &'a Record)>,
) -> Result<(), Error> {
    let row = |(label, run): (String, &Record)| {
        let (figures, state) = (&run.figures, run.state.to_string());
        let error = figures.elo_error.map(|error| format!(" +/- {error:.1}")).unwrap_or_default();
        [
            label,
            run.outcome().map_or(state, str::to_owned),
            run.priority.to_string(),
            run.title(),
            figures.games.to_string(),
            figures.elo.map(|elo| format!("{elo:+.1}{error}")).unwrap_or_default(),
            figures
                .test
                .map(|test| format!("{:.2} ({:.2}, {:.2})", test.llr, test.lower, test.upper))
                .unwrap_or_default(),
            run.note.clone(),
        ]
        .map(|cell| printable(&cell, 200))
    };
    let headings =
        [first_heading, "State", "Priority", "Run", "Games", "Elo", "LLR", "Note"].map(String::from);
    let rows: Vec<_> = [headings].into_iter().chain(runs.map(row)).collect();
    let widths: [usize; 8] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; 8]| {
        row.iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell:<width$}  "))
            .collect::<String>()
            .trim_end()
            .to_owned()
            + "\n"
    };
    output::print(if rows.len() == 1 {
        "There are no runs\n".into()
    } else {
        rows.iter().map(line).collect::<String>()
    })
}
