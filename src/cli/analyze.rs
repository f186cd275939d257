//! `runner analyze`.

use std::path::PathBuf;

use super::output;
use crate::analysis::{self, Analysis, By};
use crate::base::{Error, FrontEnd};
use crate::model::Anchor;
use crate::run::request::SprtFlags;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Run folders, CSV or PGN files, plain or packed with gzip or zip
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The engine from whose side the figures are [default: White in the first game]
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    candidate: Option<String>,
    /// Keep only the candidate's games against this engine
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    opponent: Option<String>,
    /// Add a table of the candidate's results; may be given more than once
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    by: Vec<By>,
    /// Fix an engine's rating; may be repeated [default: the mean is 0]
    #[arg(long, value_name = "NAME=ELO", allow_hyphen_values = true)]
    anchor: Vec<Anchor>,
    /// Write a report as one HTML file
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Write the games in the format of games.csv
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Print the summary object and nothing else
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    sprt: SprtFlags,
}

pub(super) fn run(
    Args { paths, candidate, opponent, by, anchor, report, csv, json, sprt }: Args,
) -> Result<(), Error> {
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
