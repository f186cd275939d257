//! `runner translate`.

use super::line::{EVENT, Line, NEW_GAME_TIMEOUT, SITE};
use crate::base::Error;
use crate::cli::output;

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// A fastchess or cutechess-cli command line, with or without the program's name
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true, value_name = "FLAGS")]
    flags: Vec<String>,
}

/// The differences follow as shell comments, so that the output can be run as it is.
pub(in crate::cli) fn run(args: &Args) -> Result<(), Error> {
    let (words, _) = super::saved_match::expand(&args.flags[usize::from(!args.flags[0].starts_with('-'))..])?;
    let line = Line::parse(&words, false)?;
    super::request(&line)?.sprt()?;
    let command: &[&str] = match (line.engine_count(), line.rounds.seeds) {
        (2, _) => &["runner", "match"],
        (_, Some(1)) => &["runner", "tournament", "--gauntlet"],
        _ => &["runner", "tournament"],
    };
    let mut text =
        format!("{} {}\n# What would differ:\n", command.join(" "), output::shell_line(&line.native_flags()));
    for (_, difference) in differences(&line).into_iter().filter(|(applies, _)| *applies) {
        text += &format!("# - {difference}\n");
    }
    output::print(text)
}

fn differences(line: &Line) -> Vec<(bool, &'static str)> {
    let (rounds, is_tournament) = (&line.rounds, line.engine_count() > 2);
    vec![
        (
            true,
            "Results go to a run folder (--out DIR) that `runner resume` continues; output is a summary, or --json.",
        ),
        (true, "Pairs that repeat an earlier one add no evidence, and a wrong engine option is an error."),
        (line.has("--sprt"), "The exit code is the verdict: 0 for H1, 1 for H0, 3 for none."),
        (
            !line.has("--openings") && !line.has("--variant"),
            "With no book, openings come from the embedded suite, not the start position.",
        ),
        (line.value("--order") == Some("random"), "The same seed shuffles the book into another order."),
        (!rounds.repeat || !rounds.swap, "Each opening is always played twice, with colours swapped."),
        (rounds.reverse, "-reverse: the first engine has White in the first game of each pair."),
        (!rounds.pentanomial, "The statistics always count pairs."),
        (is_tournament, "Every pairing plays the same openings, and ratings are one joint fit."),
        (
            is_tournament && rounds.seeds.is_some_and(|seeds| seeds > 1),
            "-seeds: a gauntlet has one seed, so this is a round robin.",
        ),
        (
            line.has("--resign") || line.has("--draw"),
            "A bound never counts as a score, and twosided needs both to name the same winner.",
        ),
        (!line.recovers, "An engine that crashes is restarted; --max-faults 0 stops at the first fault."),
        (
            line.pgn.is_some() || line.event != EVENT || line.site != SITE,
            "-pgnout, -event, -site, -crc32: the games are in the folder's games.pgn, in SAN.",
        ),
        (line.epd.is_some(), "-epdout: final positions are not written."),
        (line.log.is_some(), "-log: only protocol lines are logged; warnings go to standard error."),
        (line.is_strict, "-strict: warnings do not stop a run."),
        (line.checks_mates, "-check-mate-pvs: a mating line that is cut short is no flaw."),
        (!line.pause.get().is_zero(), "-wait: there is no pause between games."),
        (
            line.new_game_timeout != NEW_GAME_TIMEOUT,
            "-ucinewgame-ms, -ping-ms: the wait for readyok before a game is the shorter of the two timeouts.",
        ),
        (line.cores.is_some(), "-use-affinity: choose the cores with taskset."),
    ]
}
