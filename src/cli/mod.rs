//! The `runner` command: one file for each subcommand.

mod analyze;
mod bench;
mod book;
mod chain;
mod check;
mod ci;
mod dialect;
mod init;
mod list;
mod managed;
mod merge;
mod one_engine;
mod output;
mod perft;
mod plan;
mod play;
mod progress;
mod queue;
mod repeat;
mod resume;
mod serve;
mod session;
mod shard;
mod short_help;
mod speed;
mod stats;
mod submit;
mod time_estimate;
mod token;
mod uci;
mod usage;
mod worker;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Args, FromArgMatches, Parser, Subcommand};
use strum::VariantArray;

use crate::base::{Error, ErrorKind, os};
use crate::run::request::{Kind, Request};
use crate::service::Task;

/// Plays chess engines against each other, and says which is stronger.
#[derive(Parser)]
#[command(
    version,
    after_help = "In your engine's repository, start with: runner init\nWith no engine of your own: runner match --games 1000\nA fastchess or cutechess-cli command line works as it is: runner -engine ..."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Build and check this repository's engine, and write its runner.toml and CI workflow
    Init(init::Args),
    /// Estimate the games and the time that a test will take
    Plan(plan::Args),
    /// Continue a stopped or killed run, or extend one with --games
    Resume(resume::Args),
    /// Play a run again exactly, with the same commits and uncommitted work
    Repeat(repeat::Args),
    /// Play one machine's share of a run that was made with --prepare
    Shard(shard::Args),
    /// Add the parts that shards have played to their run; exits with 3 if it needs another wave
    Merge(merge::Args),
    /// Figures, a diagnosis and a report from run folders, CSV or PGN
    Analyze(analyze::Args),
    /// List the runs under a folder
    List(list::Args),
    /// Keep a queue of runs, and serve pages that show them
    Serve(serve::Args),
    /// Queue a command that plays, on a service
    Submit(submit::Args),
    /// Show a service's queue, or steer one of its runs
    Queue(queue::Args),
    /// Add, list or remove the tokens of a service
    Token(token::Args),
    /// Run as a cluster worker
    Worker(worker::Args),
    /// Elo and SPRT figures from counts
    Stats(stats::Args),
    /// Check an opening book, or make one
    Book(book::Args),
    /// Test whether a UCI engine or a revision behaves, obeys its limits and repeats itself
    Check(check::Args),
    /// Serve a built-in engine or a library over UCI
    Uci(uci::Args),
    /// Print the native form of a fastchess or cutechess-cli command line
    Translate(dialect::translate::Args),
    /// Count the legal move paths to a depth
    Perft(perft::Args),
    /// The node count and speed of a program, a revision, a library or a built-in engine
    Bench(bench::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// The process's exit code. Scripts rely on these numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Success = 0,
    /// H0 was accepted, or a check failed.
    Rejected = 1,
    BadInput = 2,
    Inconclusive = 3,
    Aborted = 4,
    /// Only a run of the service gives it.
    Shortage = crate::service::live::SHORTAGE as isize,
    Interrupted = 130,
}

/// Runs the command line of this process.
///
/// # Safety
///
/// The process must have no other thread.
pub unsafe fn main() -> ExitCode {
    // SAFETY: by the caller's promise.
    unsafe { os::take_own_variables() };
    os::allow_supervisor();
    crate::engines::plugin::host_in_this_program();
    let exit = run(std::env::args_os().collect()).unwrap_or_else(|error| report(&error));
    os::mark_exit_as_ours();
    ExitCode::from(exit as u8)
}

fn report(error: &Error) -> Exit {
    output::note(format_args!("error: {error}"));
    match error.kind() {
        _ if error.is_shortage() && managed::Managed::from_environment().is_some() => Exit::Shortage,
        ErrorKind::Input => Exit::BadInput,
        ErrorKind::Aborted => Exit::Aborted,
    }
}

fn command() -> clap::Command {
    let playing = Kind::VARIANTS.iter().map(|kind| kind.command());
    Cli::augment_args(clap::Command::new("runner").subcommands(playing).subcommand(speed::command()))
}

fn run(arguments: Vec<OsString>) -> Result<Exit, Error> {
    if arguments.get(1).is_some_and(dialect::is_dialect) {
        return dialect::run(&arguments[0], &arguments[1..]);
    }
    if arguments.get(1).is_some_and(|name| name == Task::COMMAND) {
        return play::run_task();
    }
    let matches = usage::parse(command(), &arguments);
    if let Some(flags) = matches.subcommand_matches(speed::NAME) {
        return speed::run(flags, &arguments[2..]);
    }
    if let Some((name, flags)) = matches.subcommand()
        && let Ok(kind) = name.parse()
    {
        return chain::run(&Request::from_matches(kind, flags).map_err(Error::input)?);
    }
    match Cli::from_arg_matches(&matches).map_err(Error::input)?.command {
        Command::Init(args) => return init::run(&args),
        Command::Plan(args) => plan::run(&args)?,
        Command::Resume(args) => return resume::run(&args),
        Command::Repeat(args) => return repeat::run(&args),
        Command::Shard(args) => return shard::run(args),
        Command::Merge(args) => return merge::run(args),
        Command::Analyze(args) => analyze::run(args)?,
        Command::List(args) => list::run(&args)?,
        Command::Serve(args) => serve::run(args)?,
        Command::Submit(args) => return submit::run(args),
        Command::Queue(args) => queue::run(&args)?,
        Command::Token(args) => token::run(&args)?,
        Command::Worker(args) => worker::run(args)?,
        Command::Stats(args) => stats::run(&args)?,
        Command::Book(args) => book::run(args)?,
        Command::Check(args) => return check::run(&args),
        Command::Uci(args) => uci::run(&args)?,
        Command::Translate(args) => dialect::translate::run(&args)?,
        Command::Perft(args) => perft::run(&args)?,
        Command::Bench(args) => return bench::run(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command(), "runner", &mut script);
            output::print(String::from_utf8_lossy(&script))?;
        }
    }
    Ok(Exit::Success)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flags_are_consistent() {
        command().debug_assert();
    }
}
