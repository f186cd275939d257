//! A test's result for a commit message, in the shape that OpenBench gives it.

use super::{EngineSpec, RevisionRecord, RunKind, Settings, Summary};
use crate::base::printable;
use crate::chess::Variant;
use crate::referee::Stage;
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

impl Settings {
    /// Writes the limits and the book into the record. Call it once the engines have declared their options.
    pub(crate) fn record_conditions(&mut self) {
        let mut sides: Vec<String> = self.setup.engines.iter().map(conditions).collect();
        sides.dedup();
        self.record.conditions = sides.join(" vs ");
        let is_chess960 = self.setup.variant != Variant::Standard;
        self.record.book = match self.openings.file.as_ref().and_then(|file| file.file_name()) {
            Some(name) => format!("{}{}", name.display(), if is_chess960 { ", Chess960" } else { "" }),
            None if self.openings.double_chess960 => "double Chess960 starts".into(),
            None if is_chess960 => "Chess960 starts".into(),
            None if matches!(self.kind, RunKind::SelfPlay(_)) => "none".into(),
            None => "runner's own".into(),
        };
    }
}

/// Such as `8.0+0.08s Threads=1 Hash=16MB`.
fn conditions(engine: &EngineSpec) -> String {
    let limits = engine.limits;
    let stage = |&Stage { moves, base, increment }: &Stage| {
        let period = moves.map(|moves| format!("{moves}/")).unwrap_or_default();
        let [base, increment] = [(base, 1), (increment, 2)].map(|(time, least_decimals)| {
            let seconds = time.get().as_secs_f64();
            let short = format!("{seconds:.least_decimals$}");
            if short.parse() == Ok(seconds) { short } else { time.to_string() }
        });
        format!("{period}{base}+{increment}s")
    };
    let parts = [
        limits.clock().map(|control| control.joined(",", stage)),
        limits.st.map(|time| format!("MT={}", time.get().as_millis())),
        limits.nodes.map(|nodes| format!("N={nodes}")),
        limits.soft_nodes.map(|nodes| format!("SoftN={nodes}")),
        limits.depth.map(|depth| format!("D={depth}")),
        Some(format!(
            "Threads={}",
            engine.option("Threads").map_or_else(|| engine.threads().to_string(), Into::into)
        )),
        engine.numeric_option("Hash").map(|megabytes| format!("Hash={megabytes}MB")),
        engine.ponder.then(|| "Ponder".into()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}
