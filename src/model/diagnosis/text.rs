//! A diagnosis in words, and the ways of writing figures that the report shares.

use super::{Cause, DRAWN_WIN_ENDINGS, Diagnosis, EngineFigures, Why};
use crate::base::{count, grouped};
use crate::referee::Termination;

/// Scores from here on are mates, as `games.csv` writes them.
const MATING_SCORE: u32 = 30_000;

impl Diagnosis {
    /// Each finding's label and text, for a terminal.
    pub(crate) fn lines(&self) -> Vec<(&'static str, String)> {
        let mut lines = [self.cause_lines(), self.drawn_win_lines(|_| true)].concat();
        for (name, engine) in self.engines() {
            let time =
                engine.effort.seconds_a_move.get().map(|time| format!("{} a move", seconds_text(time)));
            let speed = engine
                .effort
                .nodes_a_second
                .get()
                .map(|speed| format!("{} nodes a second", speed_text(speed)));
            let known: Vec<String> = time.into_iter().chain(speed).collect();
            lines.extend((!known.is_empty()).then(|| ("Time", format!("{name}: {}", known.join(", ")))));
        }
        let book = self.book.figures();
        if let Some(score) = book.white_score {
            let mut text =
                format!("{} drawn, White scores {:.1}%", percent(book.draws, book.games), 100.0 * score);
            if book.one_sided > 0 {
                let openings = count(book.openings, "opening");
                text += &format!("; one colour won every game in {} of {openings}", grouped(book.one_sided));
            }
            lines.push(("Book", text));
        }
        lines
    }
}

impl<Book> Diagnosis<Book> {
    /// Only what deserves a place beside a run's verdict.
    pub(crate) fn urgent_lines(&self) -> Vec<(&'static str, String)> {
        [self.cause_lines(), self.drawn_win_lines(EngineFigures::often_draws_wins)].concat()
    }

    fn cause_lines(&self) -> Vec<(&'static str, String)> {
        let (name, causes) = self.causes().unwrap_or_default();
        let line = |Cause { claim, evidence, examples }| {
            let example = examples.first().map(|example| format!("; see game {}", example.game));
            ("Cause", format!("{name} {claim}: {evidence}{}", example.unwrap_or_default()))
        };
        causes.into_iter().map(line).collect()
    }

    fn drawn_win_lines(&self, wanted: fn(&EngineFigures) -> bool) -> Vec<(&'static str, String)> {
        let line = |(name, engine): (&str, &EngineFigures)| {
            let endings = DRAWN_WIN_ENDINGS.iter().zip(engine.drawn_wins_by).filter(|&(_, games)| games > 0);
            let endings: Vec<String> = endings.map(|(ending, games)| format!("{ending} {games}")).collect();
            let mut games = engine.notable().map(|(_, notable)| notable);
            let example = games.find(|notable| matches!(notable.why, Why::DrawnWin { .. }));
            let example = example.map(|notable| format!("; see game {}", notable.game)).unwrap_or_default();
            let (drawn_wins, winning, endings) = (engine.drawn_wins(), engine.winning, endings.join(", "));
            (
                "Wins thrown",
                format!("{name}: {drawn_wins} of {winning} that it was winning ({endings}){example}"),
            )
        };
        self.engines_that_drew_wins().into_iter().filter(|(_, engine)| wanted(engine)).map(line).collect()
    }
}

pub(crate) fn ending_text(ending: Termination) -> String {
    match ending {
        Termination::Threefold => "repetition".into(),
        Termination::FiftyMove => "fifty-move rule".into(),
        Termination::MaxMoves => "move limit".into(),
        other => other.as_str().replace('_', " "),
    }
}

pub(crate) fn percent(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}

pub(crate) fn pawns_text(centipawns: i32) -> String {
    match (centipawns.unsigned_abs() >= MATING_SCORE, centipawns > 0) {
        (true, true) => "mate".into(),
        (true, false) => "mated".into(),
        (false, _) => format!("{:+.2}", f64::from(centipawns) / 100.0),
    }
}

pub(crate) fn seconds_text(seconds: f64) -> String {
    match seconds {
        ..0.01 => format!("{:.2} ms", seconds * 1e3),
        ..1.0 => format!("{:.0} ms", seconds * 1e3),
        _ => format!("{seconds:.2} s"),
    }
}

pub(crate) fn speed_text(nodes: f64) -> String {
    match nodes {
        ..1e4 => grouped(nodes.round() as u64),
        ..1e6 => format!("{:.0}k", nodes / 1e3),
        _ => format!("{:.2}M", nodes / 1e6),
    }
}
