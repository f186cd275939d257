//! `runner stats`.

use super::output;
use crate::base::Error;
use crate::model::Summary;
use crate::run::request::SprtFlags;
use crate::stats::Counts;

/// Every count up to here is exact as a float, and no sum of them overflows.
const LARGEST_COUNT: u64 = 1_000_000_000_000_000;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Five counts of pairs that scored 0, 0.5, 1, 1.5 and 2; or three: losses, draws, wins
    #[arg(long, value_name = "A,B,C,D,E", value_parser = parse_counts, allow_hyphen_values = true)]
    counts: Counts,
    /// Print the summary object and nothing else
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    sprt: SprtFlags,
}

pub(super) fn run(args: &Args) -> Result<(), Error> {
    output::print_summary(&Summary::of_counts(args.counts, args.sprt.test()?), args.json)
}

pub(super) fn parse_counts(text: &str) -> Result<Counts, String> {
    let cells = text
        .trim_matches(['[', ']', ' '])
        .split(if text.contains(',') { ',' } else { ' ' })
        .map(str::trim)
        .map(|cell| {
            let count = cell.parse().ok().filter(|&count| count <= LARGEST_COUNT);
            count.ok_or_else(|| format!("`{cell}` is not a whole number from 0 to {LARGEST_COUNT}"))
        });
    match cells.collect::<Result<Vec<u64>, _>>()?[..] {
        [a, b, c, d, e] => Ok(Counts::pairs([a, b, c, d, e])),
        [losses, draws, wins] => Ok(Counts::games([losses, draws, wins])),
        _ => Err("give five counts of pairs, or three of games: losses, draws, wins".into()),
    }
}
