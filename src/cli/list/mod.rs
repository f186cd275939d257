//! `runner list`, and the table that `runner queue` prints too.

mod csv;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::output;
use crate::base::{Error, os, printable};
use crate::output::RESULTS;
use crate::run::request::config_file::way_to_root;
use crate::service::{ListedRun, Record, runs_under};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Any folder; those below it are searched too [default: results]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Only the runs that have this text in their note, or in a revision's name, branch, commit or subject
    #[arg(long, value_name = "TEXT")]
    find: Option<String>,
    /// Print one JSON array and nothing else
    #[arg(long)]
    json: bool,
    /// Print a row of CSV for each run
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

pub(super) fn run(args: &Args) -> Result<(), Error> {
    let mut runs = args.folder.as_deref().map_or_else(runs_in_results, runs_under)?;
    runs.retain(|run| args.find.as_ref().is_none_or(|text| mentions(run, &text.to_lowercase())));
    if args.json {
        output::print_json(&runs)
    } else if args.csv {
        output::print(csv::rows(&runs)?)
    } else {
        let runs = runs.iter().map(|run| &run.answer.record);
        print_table(
            ["Folder", "Started (UTC)"],
            runs.map(|run| ([run.folder.clone(), minute_of(run.created)], run)),
        )
    }
}

/// The oldest first. In a repository, a run may have been started at its root or in one of its top folders.
pub(super) fn runs_in_results() -> Result<Vec<ListedRun>, Error> {
    let (mut places, mut runs) = (vec![PathBuf::new()], Vec::new());
    if let Some(root) = way_to_root() {
        let tops = fs::read_dir(Path::new(".").join(&root)).into_iter().flatten().flatten();
        places.extend(tops.map(|top| root.join(top.file_name())).chain([root.clone()]));
    }
    let mut seen = HashSet::new();
    for folder in places.into_iter().map(|place| place.join(RESULTS)).filter(|folder| folder.is_dir()) {
        if seen.insert(os::real_path(&folder)) {
            runs.extend(runs_under(&folder)?);
        }
    }
    runs.sort_by_key(|run| run.answer.record.created);
    Ok(runs)
}

fn mentions(run: &ListedRun, text: &str) -> bool {
    let revisions = run.record.iter().flat_map(|record| &record.revisions);
    let about = revisions.flat_map(|it| [&it.name, &it.commit, &it.subject].into_iter().chain(&it.branch));
    about.chain([&run.answer.record.note]).any(|field| field.to_lowercase().contains(text))
}

fn minute_of(seconds: i64) -> String {
    jiff::Timestamp::from_second(seconds)
        .map(|time| time.strftime("%Y-%m-%d %H:%M").to_string())
        .unwrap_or_default()
}

/// Each run comes with its cells under the two headings.
pub(super) fn print_table<'a>(
    [first, second]: [&str; 2],
    runs: impl Iterator<Item = ([String; 2], &'a Record)>,
) -> Result<(), Error> {
    let row = |([first, second], run): ([String; 2], &Record)| {
        let figures = &run.figures;
        let error = figures.elo_error.map(|error| format!(" +/- {error:.1}")).unwrap_or_default();
        [
            first,
            run.state_text(),
            second,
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
    let headings = [first, "State", second, "Run", "Games", "Elo", "LLR", "Note"].map(String::from);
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
