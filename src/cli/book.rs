//! `runner book`: check an opening book, or make one.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use clap::value_parser;
use flate2::{Compression, write::GzEncoder};
use indicatif::{ProgressBar, ProgressStyle};
use tempfile::NamedTempFile;

use super::output;
use crate::base::{Error, os};
use crate::chess::PackedPosition;
use crate::engines::builtin::book_generation::{self, BookSettings};
use crate::engines::{Limits, Version};
use crate::formats::{Book, BookOptions, MAX_OPENINGS};
use crate::run::request::VariantFlag;

const DEFAULT_NODES: u64 = 2000;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Check every opening in a book, and count the duplicates
    Check(Check),
    /// Make a suite from random lines that a built-in engine scores within a window
    Generate(Generate),
}

#[derive(clap::Args)]
struct Check {
    /// EPD, FEN lines or PGN; plain or packed with gzip, bzip2, zstd, zip or tar
    file: PathBuf,
    /// Standard chess or Chess960
    #[arg(long, value_enum, default_value_t)]
    variant: VariantFlag,
    /// Use only the first N plies of each PGN line
    #[arg(long, value_name = "N")]
    plies: Option<u32>,
    /// Drop malformed and illegal openings instead of refusing the book
    #[arg(long)]
    skip_bad_openings: bool,
    /// Print the counts as a JSON object
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
struct Generate {
    /// How many positions to make
    #[arg(long, value_name = "N", default_value_t = 1000)]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(MAX_OPENINGS)))]
    count: u32,
    /// Random plies from the start position
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = value_parser!(u32).range(..=200))]
    random_plies: u32,
    /// Scores to keep, in centipawns from White's side; N alone means -N,N
    #[arg(long, value_name = "LOW,HIGH", default_value = "-80,80")]
    #[arg(value_parser = parse_window, allow_hyphen_values = true)]
    window: RangeInclusive<i32>,
    /// The built-in engine that scores the positions
    #[arg(long, value_name = "VERSION", default_value_t = Version::NEWEST)]
    engine: Version,
    /// Nodes to search in each position [default: 2000, unless --depth is given]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    nodes: Option<u64>,
    /// Plies to search in each position
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    depth: Option<u32>,
    /// The same seed and settings give the same suite [default: drawn at random, and printed]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Standard chess, or Chess960, in which each line has a random start
    #[arg(long, value_enum, default_value_t)]
    variant: VariantFlag,
    /// Threads; they do not change the suite [default: the available cores]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    concurrency: Option<u16>,
    /// The file to write, packed if its name ends in .gz [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long, requires = "out")]
    force: bool,
}

pub(super) fn run(args: Args) -> Result<(), Error> {
    match args.action {
        Action::Check(args) => check(&args),
        Action::Generate(args) => generate(args),
    }
}

fn check(args: &Check) -> Result<(), Error> {
    let options = BookOptions {
        variant: args.variant.rules(),
        plies: args.plies,
        skip_bad: args.skip_bad_openings,
        drops_stale_rights: true,
    };
    let book = Book::load(&args.file, &options)?;
    for warning in &book.warnings {
        output::note(output::notice_line(warning));
    }
    let (openings, duplicates, skipped) = (book.len(), book.duplicates(), book.skipped);
    let text = if args.json {
        format!(r#"{{"openings": {openings}, "duplicates": {duplicates}, "skipped": {skipped}}}"#)
    } else {
        let sha256 = &book.sha256;
        format!(
            "openings    {openings}\nduplicates  {duplicates}\nskipped     {skipped}\nsha256      {sha256}"
        )
    };
    output::print(text + "\n")
}

fn generate(args: Generate) -> Result<(), Error> {
    if let Some(path) = &args.out {
        check_output(path, args.force)?;
    }
    let seed = args.seed.unwrap_or_else(os::entropy);
    let nodes = args.nodes.or(args.depth.is_none().then_some(DEFAULT_NODES));
    let settings = BookSettings {
        count: args.count as usize,
        random_plies: args.random_plies,
        window: args.window,
        engine: args.engine,
        limits: Limits { nodes, depth: args.depth, ..Limits::default() },
        seed,
        variant: args.variant.rules(),
        double_chess960: args.variant == VariantFlag::Dfrc,
    };
    let concurrency = args.concurrency.map_or_else(os::cores, usize::from);
    output::note(format_args!("Generating {} positions with seed {seed}", settings.count));

    // Nothing is written until the suite is whole, so a failed or interrupted run leaves no file.
    let mut positions = Vec::new();
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left").expect("a valid template");
    let bar = ProgressBar::new(args.count.into()).with_style(style);
    book_generation::generate(&settings, concurrency, |position| {
        positions.push(position.pack());
        bar.inc(1);
    })?;
    bar.finish_and_clear();

    match &args.out {
        Some(path) => save(&positions, path, args.force).map_err(|error| Error::cannot_write(path, error)),
        None => positions.chunks(1024).try_for_each(|chunk| {
            output::print(chunk.iter().map(|position| position.unpack().fen() + "\n").collect::<String>())
        }),
    }
}

fn parse_window(text: &str) -> Result<RangeInclusive<i32>, String> {
    let number = |text: &str| {
        let parsed = text.trim().parse::<i16>();
        parsed.map(i32::from).map_err(|_| "give whole centipawns, such as `-50,50`")
    };
    let window = match text.split_once(',') {
        Some((low, high)) => number(low)?..=number(high)?,
        None => -number(text)?..=number(text)?,
    };
    if window.is_empty() { Err("the low end is above the high end".into()) } else { Ok(window) }
}

/// Finds out before the work, not after it, that the file cannot be written.
fn check_output(path: &Path, force: bool) -> Result<(), Error> {
    let refuse = |problem: &str| Err(Error::input(format!("{}: {problem}", path.display())));
    let is_other_format = |end| ["pgn", "zip", "xz", "zst", "bz2"].iter().any(|other| end == *other);
    if path.exists() && !path.is_file() {
        refuse("not an ordinary file; name one, or leave `--out` out to print the suite")
    } else if path.exists() && !force {
        refuse("the file exists; choose another name, or replace it with `--force`")
    } else if path.extension().is_some_and(is_other_format) {
        refuse("a suite is written as FEN lines, plain or gzip; end the name in `.epd` or `.epd.gz`")
    } else if let Err(error) = draft_beside(path) {
        refuse(&format!("cannot be written ({}); check that its folder exists and is writable", error.kind()))
    } else {
        Ok(())
    }
}

/// A temporary file that can be renamed to `path`, with the permissions of an ordinary one.
fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().make_in(path.parent().unwrap_or(Path::new(".")), |name| File::create_new(name))
}

fn save(positions: &[PackedPosition], path: &Path, force: bool) -> io::Result<()> {
    let mut draft = draft_beside(path)?;
    if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("gz")) {
        let mut encoder = GzEncoder::new(&mut draft, Compression::best());
        write_fens(positions, &mut encoder)?;
        encoder.finish()?;
    } else {
        write_fens(positions, &mut draft)?;
    }
    if force {
        os::persist(draft.into_temp_path(), path)
    } else {
        Ok(draft.persist_noclobber(path).map(drop)?)
    }
}

fn write_fens(positions: &[PackedPosition], out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    for position in positions {
        writeln!(out, "{}", position.unpack().fen())?;
    }
    out.flush()
}
