//! The `-h` of each command that plays: its everyday flags, on one screen.

use crate::run::request::Kind;

/// A flag with its value, and what it does.
type Row = (&'static str, &'static str);

const BASE: Row = ("--base REV", "Build this git revision, and compare with it");
const CANDIDATE: Row = ("--candidate REV", "The revision to test [default: the working tree]");
const ENGINE: Row = ("--engine WORD...", "A program or rev=REV, then its settings; give one each");
const EACH: Row = ("--each WORD...", "Settings for every engine, such as option.Hash=16");
const SPRT: Row = ("--sprt ELO0,ELO1", "Play until a test between these bounds has a verdict");
const PRESET: Row = ("--preset NAME,...", "stc, ltc, or your own from runner.toml");
const CLOCK: Row = ("--tc 8+0.08", "The clock, in seconds");
const NODES: Row = ("--nodes N", "Nodes a move, in place of a clock");
const GAMES: Row = ("--games N", "Stop after this many games");
const MAX_TIME: Row = ("--max-time TIME", "Stop after this long, such as 45m");
const CONCURRENCY: Row = ("--concurrency N", "Games at once [default: what the machine allows]");
const OPENINGS: Row = ("--openings FILE", "An EPD or PGN book [default: the embedded one]");
const NOTE: Row = ("--note TEXT", "What this run is for, to find it by later");
const OUT: Row = ("--out DIR", "The run's folder [default: a new one under results/]");
const JSON: Row = ("--json", "Print one JSON object and nothing else");

/// `None` if its full help is short enough.
pub(super) fn of(command: &str) -> Option<String> {
    let (about, example, rows) = page(command)?;
    let rows: String = rows.iter().map(|(flag, help)| format!("  {flag:22}  {help}\n")).collect();
    Some(format!(
        "{about}\n\nUsage: runner {command} [OPTIONS]\n  e.g. runner {command} {example}\n\n{rows}\n\
         Your repository's runner.toml can hold any flag; `runner init` writes one.\n\
         `runner {command} --help` lists them all.\n"
    ))
}

/// What the command does, an example of its flags, and the most used of them.
fn page(command: &str) -> Option<(&'static str, &'static str, Vec<Row>)> {
    if command == super::speed::NAME {
        let no_bench = ("--no-bench", "Time searches from games, and not the engines' bench");
        let rows = vec![BASE, CANDIDATE, ENGINE, EACH, no_bench, MAX_TIME, JSON];
        return Some((
            "Say whether two builds play the same moves, and which is faster",
            "--base main",
            rows,
        ));
    }
    let (about, example, own): (_, _, &[Row]) = match command.parse().ok()? {
        Kind::Match => (
            "Play two engines in colour-swapped pairs; with --sprt, until a verdict",
            "--base main --sprt 0,5 --preset stc",
            &[BASE, CANDIDATE, ENGINE, EACH, SPRT, GAMES],
        ),
        Kind::Gate => (
            "Fail a change that makes an engine weaker, slower or broken",
            "--base main --sprt fit --max-time 45m",
            &[
                BASE,
                CANDIDATE,
                ENGINE,
                EACH,
                ("--sprt ELO0,ELO1|fit", "The bounds; fit chooses them to suit --max-time"),
                ("--max-slowdown PERCENT", "Fail a candidate that is this much slower"),
            ],
        ),
        Kind::Tournament => (
            "Play a round robin or a gauntlet, and rate the engines",
            "--engine rev=. --engine rev=v1.0 --engine stockfish",
            &[
                ENGINE,
                EACH,
                ("--gauntlet", "Play the first engine against each of the rest"),
                ("--anchor NAME=ELO", "Fix an engine's rating"),
                ("--rounds N", "Have every pairing play N openings, each twice"),
                GAMES,
            ],
        ),
        Kind::Selfplay => (
            "Make training data from one engine's games against itself",
            "--candidate . --nodes 5000 --positions 1000000",
            &[
                ("--candidate REV", "Build and play this revision; . is the working tree"),
                ("--engine WORD...", "Or play a program, with its settings"),
                ("--format FORMAT", "viriformat, bulletformat, text or csv"),
                ("--random-plies N", "Random plies before each game [default: 8]"),
                ("--positions N", "Stop at this many positions"),
                GAMES,
            ],
        ),
        Kind::Tune => (
            "Find better values for an engine's numeric options, by SPSA",
            "--candidate . --only Lmr --verify",
            &[
                ("--candidate REV", "Build and tune this revision; . is the working tree"),
                ("--engine WORD...", "Or tune a program, with its settings"),
                ("--params FILE", "The parameters, as lines of name,start,min,max"),
                ("--only REGEX", "Tune the parameters or options whose names match"),
                ("--verify", "Then test the result against the start"),
                GAMES,
            ],
        ),
        Kind::Bisect => (
            "Find the commit that lost strength",
            "--good v2.0 --bad main",
            &[
                ("--good REV", "A revision from before the loss"),
                ("--bad REV", "A later one that is weaker [default: HEAD]"),
                EACH,
            ],
        ),
    };
    Some((
        about,
        example,
        [own, &[MAX_TIME, PRESET, CLOCK, NODES, OPENINGS, CONCURRENCY, NOTE, OUT, JSON]].concat(),
    ))
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::*;

    #[test]
    fn each_page_fits_a_screen_and_has_only_its_commands_flags() {
        for name in Kind::VARIANTS.iter().map(<&str>::from).chain([super::super::speed::NAME]) {
            let (help, (_, example, rows)) = (of(name).unwrap(), page(name).unwrap());
            assert!(help.lines().count() < 24 && help.lines().all(|line| line.len() <= 80), "{help}");
            let mut runner = super::super::command();
            runner.try_get_matches_from_mut(format!("runner {name} {example}").split(' ')).unwrap();
            let flags = runner.find_subcommand(name).unwrap().get_arguments();
            let flags: Vec<_> = flags.filter_map(|flag| Some(format!("--{}", flag.get_long()?))).collect();
            for (flag, _) in rows {
                assert!(flags.iter().any(|known| flag.split(' ').next() == Some(known)), "{name} {flag}");
            }
        }
    }
}
