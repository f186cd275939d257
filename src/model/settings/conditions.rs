//! A run's limits and book in words, as OpenBench writes them.

use super::{EngineSpec, RunKind, Settings};
use crate::chess::Variant;
use crate::referee::Stage;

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
