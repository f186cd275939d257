//! A test's result for a commit message, in the shape that OpenBench gives it.

use super::{RevisionRecord, Summary};
use crate::base::printable;
use crate::stats::{Model, Verdict};

impl Summary {
    /// `None` unless a run of two engines has counted games. It names no bench, since a tool would take that for
    /// the commit's own.
    pub(crate) fn result_block(&self) -> Option<String> {
        let (record, [first, second]) = (self.record.as_ref()?, &self.engines[..]) else { return None };
        if self.counted_games == 0 || self.bisect.is_some() {
            return None;
        }
        let mut block = String::new();
        let mut line = |label: &str, text: &str| block += &format!("{label:<5} | {}\n", printable(text, 500));
        line(
            "Elo",
            &match (self.elo, self.elo_error) {
                (Some(elo), Some(error)) => format!("{elo:.2} +- {error:.2} (95%)"),
                _ => "undefined".into(),
            },
        );
        line(if self.sprt.is_some() { "SPRT" } else { "Conf" }, &record.conditions);
        if let Some(sprt) = &self.sprt {
            let (test, llr) = (sprt.test, sprt.llr);
            let model = if test.model() == Model::Logistic { " logistic" } else { "" };
            let bounds =
                format!("({:.2}, {:.2}) [{:.2}, {:.2}]", sprt.lower, sprt.upper, test.elo0(), test.elo1());
            line("LLR", &format!("{llr:.2} {bounds}{model}"));
        }
        let (wins, losses, draws) = (self.wins(), self.losses(), self.draws());
        line("Games", &format!("N: {} W: {wins} L: {losses} D: {draws}", self.counted_games));
        self.pentanomial.iter().for_each(|pairs| line("Penta", &format!("{pairs:?}")));
        line("Book", &record.book);
        // Both sides of a tuning are one revision.
        let tuned = record.revisions.first().filter(|_| self.tune.is_some());
        let labels =
            [first, second].map(|engine| tuned.map_or_else(|| record.label(engine), RevisionRecord::label));
        for (side, engine, label) in [("Dev", first, &labels[0]), ("Base", second, &labels[1])] {
            line(side, &if labels[0] == labels[1] { format!("{label}, as {engine}") } else { label.clone() });
        }
        match (&self.gate, self.sprt.map(|sprt| sprt.verdict)) {
            (Some(gate), _) => {
                line("Gate", &format!("{}: {}", if gate.passed { "passed" } else { "failed" }, gate.reason))
            }
            (None, Some(Verdict::H1)) => line("Test", "passed"),
            (None, Some(Verdict::H0)) => line("Test", "failed"),
            (None, Some(Verdict::Inconclusive)) => line("Test", "inconclusive"),
            (None, None) => {}
        }
        Some(block)
    }
}
