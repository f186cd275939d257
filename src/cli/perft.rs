//! `runner perft`.

use std::time::Instant;

use super::output;
use crate::base::Error;
use crate::chess::{Position, perft};
use crate::run::request::VariantFlag;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Plies to count
    #[arg(value_parser = clap::value_parser!(u32).range(..=32))]
    depth: u32,
    /// The position [default: the start position]
    #[arg(long)]
    fen: Option<String>,
    /// Standard chess or Chess960
    #[arg(long, value_enum, default_value_t)]
    variant: VariantFlag,
    /// Also print the count after each first move
    #[arg(long)]
    divide: bool,
}

pub(super) fn run(args: &Args) -> Result<(), Error> {
    let fen = args.fen.clone().unwrap_or_else(|| Position::startpos().fen());
    let position = Position::from_fen(&fen, args.variant.rules()).map_err(|cause| {
        let cure = if cause.needs_chess960() { "; add --variant chess960" } else { "" };
        Error::input(format!("--fen: {cause}{cure}"))
    })?;
    let began = Instant::now();
    let mut nodes = 0;
    if args.divide && args.depth > 0 {
        for &first in position.legal_moves().iter() {
            let below = perft(&position.after_legal(first), args.depth - 1);
            output::print(format_args!("{} {below}\n", position.uci(first)))?;
            nodes += below;
        }
    } else {
        nodes = perft(&position, args.depth);
    }
    let seconds = began.elapsed().as_secs_f64();
    output::print(format_args!(
        "seconds {seconds:.3}\nnps {:.0}\nnodes {nodes}\n",
        nodes as f64 / seconds.max(1e-9)
    ))
}
