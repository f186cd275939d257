//! Why the weaker of two engines lost, as far as chance does not explain it.

use std::f64::consts::LN_2;

use super::comparison::{Comparison, Example, Examples};
use super::evidence::chance_of_standing_out;
use super::{DECISIVE_SCORE, MOVES_A_STRETCH, STRETCHES, Setback, WINNING_SCORE, pawns_text};
use crate::base::{count, grouped};

/// The setbacks, the speed, and the time in each stretch.
pub(crate) const CAUSES_LOOKED_AT: usize = Setback::COUNT + 1 + STRETCHES;
/// All the causes share one chance in 20 of a false alarm.
const LARGEST_CHANCE: f64 = 0.05 / CAUSES_LOOKED_AT as f64;
/// An engine is weaker if a 95% interval of its score lies below a half.
const LARGEST_CHANCE_OF_WEAKER: f64 = 0.025;
/// A generous worth of twice the time, as at very short time controls.
const ELO_A_DOUBLING: f64 = 200.0;
/// Sound ways to spend a clock differ, so an engine must take less than this share of its opponent's time.
const USUAL_TIME_RATIO: f64 = 0.8;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Cause {
    /// Words that follow the engine's name, as in "loses in the ending".
    pub(crate) claim: String,
    /// The figures behind the claim, as a sentence that lacks its capital and full stop.
    pub(crate) evidence: String,
    pub(crate) examples: Vec<Example>,
}

impl Cause {
    fn new(claim: String, evidence: String, examples: &Examples) -> Self {
        Self { claim, evidence, examples: examples.ranked().map(|(_, example)| example).collect() }
    }
}

impl Comparison {
    /// The engine that is clearly weaker, if either is.
    pub(crate) fn loser(&self) -> Option<usize> {
        (0..2).find(|&engine| self.lead.of_engine(engine).chance_below(0.0) <= LARGEST_CHANCE_OF_WEAKER)
    }

    /// Why the [loser](Self::loser) lost. What could bring the others about comes first.
    pub(super) fn causes(&self, loser: usize) -> Vec<Cause> {
        let losses = [loser, 1 - loser].map(|engine| self.engines[engine].losses);
        let clearest = |setbacks: &[Setback], among| self.clearest_setback(setbacks, among, loser);
        let mut shortages = Vec::from_iter(self.slowness(loser).into_iter().chain(self.haste(loser)));
        shortages.sort_by(|one, other| one.0.total_cmp(&other.0));
        let mut causes = Vec::new();
        causes.extend(
            [Setback::Failure, Setback::OnTime].into_iter().filter_map(|fault| clearest(&[fault], losses)),
        );
        causes.extend(shortages.into_iter().map(|(_, cause)| cause));
        causes.extend(clearest(&[Setback::UnseenDraw], losses));
        // These overlap, so only one is named. An attack says more than the phase in which it came.
        let (places, located) =
            ([&Setback::PHASES[..], &Setback::MATERIAL].concat(), self.located_losses(loser));
        causes.extend(clearest(&[Setback::KingAttack], located).or_else(|| clearest(&places, located)));
        causes.extend(clearest(&[Setback::WonPosition], losses));
        causes
    }

    /// `among` is the losses and wins of `loser` from which these setbacks must stand out.
    fn clearest_setback(&self, setbacks: &[Setback], among: [u64; 2], loser: usize) -> Option<Cause> {
        let judged = setbacks.iter().map(|&setback| {
            let here = self.count(setback, loser);
            let elsewhere =
                if setback == Setback::UnseenDraw { among } else { [0, 1].map(|who| among[who] - here[who]) };
            (chance_of_standing_out(here, elsewhere), setback, here, elsewhere)
        });
        let (_, setback, [own, other], [lost, won]) = judged
            .filter(|judged| judged.0 <= LARGEST_CHANCE)
            .min_by(|one, other| one.0.total_cmp(&other.0))?;
        let (own, other) = (count(own, "game"), grouped(other));
        let others = format!("of the others it lost {} and won {}", grouped(lost), grouped(won));
        let evidence = match setback {
            Setback::UnseenDraw => format!(
                "it drew {own} by rule with its last score at {} or more, and its opponent {other}",
                pawns_text(DECISIVE_SCORE)
            ),
            Setback::WonPosition => format!(
                "it lost {own} after its score reached {}, and its opponent {other}; {others}",
                pawns_text(WINNING_SCORE)
            ),
            _ => format!("it lost {own} that way and won {other}; {others}"),
        };
        let examples = &self.engines[loser].setbacks[setback.index()].1;
        Some(Cause::new(format!("loses {}", setback.wording().1), evidence, examples))
    }

    /// The logarithm of the largest ratio of speeds or times that could account for half of the loss.
    fn telling_log_ratio(&self, loser: usize) -> f64 {
        let score = (0.5 + self.lead.of_engine(loser).get()).max(0.05);
        let elo = 400.0 * (score / (1.0 - score)).log10();
        elo / 2.0 / ELO_A_DOUBLING * LN_2
    }

    /// Comes with the logarithm of the ratio, as [`Self::haste`] does.
    fn slowness(&self, loser: usize) -> Option<(f64, Cause)> {
        let speed = self.speed.of_engine(loser);
        (speed.chance_below(0.0) <= LARGEST_CHANCE && speed.get() <= self.telling_log_ratio(loser)).then(
            || {
                let evidence =
                    format!("it searches {} fewer nodes a second than its opponent", less(speed.get()));
                (speed.get(), Cause::new("is slower".into(), evidence, &self.engines[loser].slowest))
            },
        )
    }

    fn haste(&self, loser: usize) -> Option<(f64, Cause)> {
        let times = self.time.map(|time| time.of_engine(loser));
        let is_short = |&stretch: &usize| {
            times[stretch].chance_below(USUAL_TIME_RATIO.ln()) <= LARGEST_CHANCE
                && times[stretch].get() <= self.telling_log_ratio(loser)
        };
        let worst = (0..STRETCHES)
            .filter(is_short)
            .min_by(|&one, &other| times[one].get().total_cmp(&times[other].get()))?;
        let mut evidence = format!(
            "it takes {} less time than its opponent over {}",
            less(times[worst].get()),
            moves_text(worst)
        );
        let opponents_start = self.time[0].of_engine(1 - loser);
        let is_spent_early = opponents_start.chance_below(USUAL_TIME_RATIO.ln()) <= LARGEST_CHANCE;
        if is_spent_early {
            evidence += &format!(", after {:.1} times as much over {}", times[0].get().exp(), moves_text(0));
        }
        let claim = if is_spent_early {
            "uses up its clock too early"
        } else {
            "takes too little time from its clock"
        };
        Some((times[worst].get(), Cause::new(claim.into(), evidence, &self.engines[loser].hastiest[worst])))
    }
}

fn less(log_ratio: f64) -> String {
    let percent = -100.0 * log_ratio.exp_m1();
    format!("{percent:.*}%", usize::from(percent < 10.0))
}

fn moves_text(stretch: usize) -> String {
    let before = stretch * MOVES_A_STRETCH;
    if stretch + 1 == STRETCHES {
        format!("its moves after the first {before}")
    } else {
        format!("its moves {} to {}", before + 1, before + MOVES_A_STRETCH)
    }
}
