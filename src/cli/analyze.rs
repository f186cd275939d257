//! `runner analyze`.

use std::path::{Path, PathBuf};

use super::output;
use crate::analysis::{self, Analysis, By};
use crate::base::{Error, FrontEnd};
use crate::model::Anchor;
use crate::run::request::{DataFlags, SprtFlags};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Run folders, CSV or PGN files, plain or packed with gzip, bzip2, zstd, zip or tar
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The engine from whose side the figures are [default: a run's first engine, or else White in the first game]
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    candidate: Option<String>,
    /// Keep only the candidate's games against this engine
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    opponent: Option<String>,
    /// Add a table of the candidate's results; may be given more than once
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    by: Vec<By>,
    /// An engine's known rating, as NAME=2744 or NAME=2744+-31; may be repeated [default: the mean is 0]
    #[arg(long, value_name = "NAME=ELO", allow_hyphen_values = true)]
    anchor: Vec<Anchor>,
    /// Write a report as one HTML file
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Write the games as CSV, with the columns of games.csv and some more
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Print the summary object and nothing else
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    sprt: SprtFlags,
    /// Write the games' positions and scores as training data, in place of the analysis
    #[arg(long, value_name = "FILE", help_heading = "Training data")]
    #[arg(conflicts_with_all = ["candidate", "opponent", "by", "anchor", "report", "csv", "sprt"])]
    data: Option<PathBuf>,
    #[command(flatten)]
    data_flags: DataFlags,
}

pub(super) fn run(
    Args { paths, candidate, opponent, by, anchor, report, csv, json, sprt, data, data_flags }: Args,
) -> Result<(), Error> {
    if let Some(file) = data {
        return write_data(&paths, &file, &data_flags, json);
    }
    if data_flags.format.is_some() || data_flags.max_score.is_some() || !data_flags.keep.is_empty() {
        return Err(Error::input("--format, --keep and --max-score are for training data; add --data FILE"));
    }
    let (test, stopping, anchors, tables) = (sprt.given_test()?, sprt.stopping, anchor, by);
    let request = Analysis {
        paths,
        candidate,
        opponent,
        test,
        stopping,
        anchors,
        tables,
        csv,
        report,
        in_words: !json,
        front_end: FrontEnd::CommandLine,
    };
    let analysis = analysis::analyze(&request)?;
    for warning in analysis.summary.warnings() {
        output::note(format_args!("warning: {warning}"));
    }
    output::print_summary(&analysis, json)
}

fn write_data(paths: &[PathBuf], file: &Path, flags: &DataFlags, json: bool) -> Result<(), Error> {
    let summary = analysis::training_data::write(paths, file, flags.format(), flags.kept_positions())?;
    summary.warnings.iter().for_each(|warning| output::note(format_args!("warning: {warning}")));
    output::print_summary(&summary, json)?;
    flags.format().shuffle_advice(file).into_iter().for_each(output::note);
    Ok(())
}
