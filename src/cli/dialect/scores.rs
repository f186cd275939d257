//! The blocks of figures that fastchess and cutechess-cli print.

use std::fmt::Write;

use crate::model::{EngineSpec, Entry, Pairing, Row, Settings, Snapshot};
use crate::referee::EngineLimits;
use crate::stats::{Counts, Decision, Sprt, Verdict};

const RULE: &str = "--------------------------------------------------\n";

pub(super) struct Scores {
    counts_pairs: bool,
    pub(super) engines: Vec<EngineSpec>,
    book: Option<String>,
}

impl Scores {
    pub(super) fn new(settings: &Settings, counts_pairs: bool) -> Self {
        Self {
            counts_pairs,
            book: settings
                .openings
                .file
                .as_ref()
                .and_then(|file| Some(file.file_name()?.to_string_lossy().into_owned())),
            engines: settings.setup.engines.clone(),
        }
    }

    /// cutechess-cli's line after a game. The snapshot includes the `later` games of its job.
    pub(super) fn score_line(&self, row: &Row, later: &[Entry<'_>], snapshot: &Snapshot) -> String {
        let [first, second] = [row.engines[0].min(row.engines[1]), row.engines[0].max(row.engines[1])];
        let pairing = snapshot.pairings.iter().find(|(engines, _)| *engines == [first, second]);
        let mut games = pairing.map(|(_, pairing)| pairing.games).unwrap_or_default();
        later.iter().for_each(|entry| games[entry.row.half_points(first)] -= 1);
        let [losses, draws, wins] = games;
        let (first, second, score) = (
            &self.engines[first].name,
            &self.engines[second].name,
            Counts::games(games).score().unwrap_or(0.0),
        );
        format!(
            "Score of {first} vs {second}: {wins} - {losses} - {draws}  [{score:.3}] {}\n",
            wins + losses + draws
        )
    }

    pub(super) fn cutechess_block(&self, snapshot: &Snapshot) -> String {
        let counts = against_field(0, snapshot).counts();
        let mut text = match self.engines.len() {
            2 => format!(
                "Elo difference: {}, LOS: {} %, DrawRatio: {:.2} %\n",
                elo(&counts),
                los(&counts),
                draw_ratio(&counts)
            ),
            _ => self.ranking(snapshot),
        };
        if let Some(Decision { llr, bounds: (lower, upper), verdict, .. }) = snapshot.test {
            let accepted = match verdict {
                Verdict::Inconclusive => String::new(),
                verdict => format!(" - {verdict} was accepted"),
            };
            let _ = writeln!(
                text,
                "SPRT: llr {llr:.2} ({:.1}%), lbound {lower:.2}, ubound {upper:.2}{accepted}",
                progress((lower, upper), llr).abs()
            );
        }
        text
    }

    pub(super) fn fastchess_block(&self, snapshot: &Snapshot) -> String {
        let mut text = RULE.to_owned()
            + &if self.engines.len() == 2 {
                self.head_to_head(against_field(0, snapshot))
            } else {
                self.ranking(snapshot)
            };
        if let Some(Decision { test, llr, bounds: (lower, upper), .. }) = snapshot.test {
            let _ = writeln!(
                text,
                "LLR: {llr:.2} ({:.1}%) ({lower:.2}, {upper:.2}) {}",
                progress((lower, upper), llr),
                bounds(&test)
            );
        }
        text + RULE
    }

    fn head_to_head(&self, results: Pairing) -> String {
        let (counts, [losses, draws, wins], pairs) = (results.counts(), results.games, results.pairs);
        let setting = |describe: &dyn Fn(&EngineSpec) -> String| match [0, 1]
            .map(|engine| describe(&self.engines[engine]))
        {
            [first, second] if first == second => first,
            [first, second] => format!("{first} - {second}"),
        };
        let option = |name, unit| {
            setting(&|engine| {
                engine.numeric_option(name).map_or("NULL".into(), |value| format!("{value}{unit}"))
            })
        };
        let conditions = [
            Some(setting(&|engine| limit(&engine.limits))),
            Some(option("Threads", "t")),
            Some(option("Hash", "MB")),
            self.book.clone(),
        ];
        let conditions = conditions.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let mut text =
            format!("Results of {} vs {} ({conditions}):\n", self.engines[0].name, self.engines[1].name);
        let _ = writeln!(
            text,
            "Elo: {}, nElo: {} +/- {}",
            elo(&counts),
            figure(counts.normalized_elo()),
            figure(counts.normalized_elo_error())
        );
        let _ = write!(text, "LOS: {} %, DrawRatio: {:.2} %", los(&counts), draw_ratio(&counts));
        if self.counts_pairs {
            let _ = write!(text, ", PairsRatio: {}", ratio(pairs[3] + pairs[4], pairs[0] + pairs[1]));
        }
        let (games, points, percent) =
            (counts.game_count(), wins as f64 + draws as f64 / 2.0, 100.0 * counts.score().unwrap_or(0.0));
        let _ = writeln!(
            text,
            "\nGames: {games}, Wins: {wins}, Losses: {losses}, Draws: {draws}, Points: {points:.1} ({percent:.2} %)"
        );
        if self.counts_pairs {
            // A pair that scored 0.5 or 1.5 holds one draw, and all other draws come in twos.
            let two_draws = (draws - pairs[1] - pairs[3]) / 2;
            let _ = writeln!(
                text,
                "Ptnml(0-2): {pairs:?}, WL/DD Ratio: {}",
                ratio(pairs[2] - two_draws, two_draws)
            );
        }
        text
    }

    /// Each engine against the field.
    fn ranking(&self, snapshot: &Snapshot) -> String {
        let mut lines: Vec<_> = self
            .engines
            .iter()
            .enumerate()
            .map(|(place, engine)| (&engine.name, against_field(place, snapshot)))
            .collect();
        lines.sort_by(|a, b| {
            b.1.counts().score().unwrap_or(0.0).total_cmp(&a.1.counts().score().unwrap_or(0.0))
        });
        let width = lines.iter().map(|(name, _)| name.len()).fold(25, usize::max);
        let row = |rank: &str, name: &str, cells: [String; 7], pairs: &str| {
            let cells: String = cells.iter().map(|cell| format!(" {cell:>10}")).collect();
            format!(
                "{rank:>4} {name:<width$}{cells}{}\n",
                if self.counts_pairs { format!(" {pairs:>20}") } else { String::new() }
            )
        };
        let mut text = row(
            "Rank",
            "Name",
            ["Elo", "+/-", "nElo", "+/-", "Games", "Score", "Draw"].map(String::from),
            "Ptnml(0-2)",
        );
        for ((name, results), rank) in lines.into_iter().zip(1..) {
            let counts = results.counts();
            let [elo, error, nelo, nelo_error] = [
                unbounded_elo(&counts),
                counts.elo_error(),
                counts.normalized_elo(),
                counts.normalized_elo_error(),
            ]
            .map(figure);
            let [score, draws] = [100.0 * counts.score().unwrap_or(0.0), draw_ratio(&counts)]
                .map(|percent| format!("{percent:.1}%"));
            let cells = [elo, error, nelo, nelo_error, counts.game_count().to_string(), score, draws];
            text += &row(&format!("{rank}"), name, cells, &format!("{:?}", results.pairs));
        }
        text
    }
}

/// One engine's games against all the others, from its own side.
fn against_field(engine: usize, snapshot: &Snapshot) -> Pairing {
    let mut total = Pairing::default();
    for &(engines, pairing) in snapshot.pairings.iter().filter(|(engines, _)| engines.contains(&engine)) {
        total.add_all(&if engines[0] == engine { pairing } else { pairing.reversed() });
    }
    total
}

pub(super) fn bounds(test: &Sprt) -> String {
    format!("[{:.2}, {:.2}]", test.elo0(), test.elo1())
}

/// The way to the nearer bound in percent, negative towards the lower.
fn progress((lower, upper): (f64, f64), llr: f64) -> f64 {
    100.0 * llr / if llr < 0.0 { -lower } else { upper }
}

/// An undefined figure reads as C prints one, which is what scripts parse.
fn figure(value: Option<f64>) -> String {
    value.map_or("nan".into(), |value| format!("{value:.2}"))
}

/// Infinite for a sweep, so that a script which compares it with 0 sees who won.
fn unbounded_elo(counts: &Counts) -> Option<f64> {
    counts.elo().or_else(|| counts.score().map(|score| f64::INFINITY.copysign(score - 0.5)))
}

fn elo(counts: &Counts) -> String {
    format!("{} +/- {}", figure(unbounded_elo(counts)), figure(counts.elo_error()))
}

fn los(counts: &Counts) -> String {
    figure(counts.los().map(|los| 100.0 * los))
}

fn ratio(above: u64, below: u64) -> String {
    figure((above + below > 0).then(|| above as f64 / below as f64))
}

fn draw_ratio(counts: &Counts) -> f64 {
    let cells = counts.cells();
    100.0 * cells[cells.len() / 2] as f64 / cells.iter().sum::<u64>().max(1) as f64
}

fn limit(limits: &EngineLimits) -> String {
    match *limits {
        EngineLimits { tc: Some(clock), .. } if limits.clock().is_some() => clock.to_string(),
        EngineLimits { st: Some(seconds), .. } => format!("{seconds}/move"),
        EngineLimits { depth: Some(depth), .. } => format!("{depth} plies"),
        _ => limits.to_string(),
    }
}
