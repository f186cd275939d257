//! Wins thrown away.

use super::Replay;
use super::html::{self, bars, legend, section, segment};
use crate::diagnosis::{Diagnosis, THROWN_ENDINGS, WINNING_SCORE, Why, ending_text, pawns_text, percent};
use crate::wording::{count, grouped};

/// By [`THROWN_ENDINGS`].
const FILLS: [&str; 3] = ["bad", "striped", "even"];
const ENGINES_COMPARED: usize = 6;

/// Goes right under the verdict, if an engine makes a habit of it.
pub(super) fn alert(diagnosis: &Diagnosis, replays: &[Replay]) -> Option<String> {
    let (culprit, worst) = diagnosis.throwers().into_iter().find(|(_, engine)| engine.throws_habitually())?;
    let (ending, games) =
        THROWN_ENDINGS.into_iter().zip(worst.thrown_by).rev().max_by_key(|&(_, games)| games)?;
    let how = if games * 2 > worst.thrown() { format!(" by {}", ending_text(ending)) } else { String::new() };
    let name = html::name(culprit);
    let mut story = format!(
        "It drew {} of the {} that its own score said it was winning.",
        grouped(worst.thrown()),
        count(worst.winning, "game")
    );
    if worst.unaware > 0 {
        story += &format!(" In {} it still said so on its last move.", grouped(worst.unaware));
    }
    let example = diagnosis.notable().into_iter().find(|&(engine, notable)| {
        engine == culprit
            && matches!(notable.why, Why::Thrown { ending: seen, .. } if seen == ending)
            && replays.iter().any(|replay| replay.game == notable.game)
    });
    if let Some((_, notable)) = example {
        story += &format!(" <a href=\"#games\" data-game=\"{0}\">See game {0}</a>.", notable.game);
    }
    let body = format!("<p>{story}</p>{}", comparison(diagnosis));
    Some(section("alert", &format!("{name} throws wins away{how}"), &body, ""))
}

fn comparison(diagnosis: &Diagnosis) -> String {
    let mut engines: Vec<_> = diagnosis.engines().filter(|(_, engine)| engine.scored > 0).collect();
    engines.sort_by_key(|(_, engine)| std::cmp::Reverse(engine.thrown()));
    engines.truncate(ENGINES_COMPARED);
    let rows = engines.iter().map(|(name, engine)| {
        let parts =
            FILLS.iter().zip(engine.thrown_by).map(|(fill, games)| segment(fill, games, engine.winning));
        let figure = format!("{} of {}", grouped(engine.thrown()), grouped(engine.winning));
        [html::name(name), parts.collect(), figure]
    });
    let seen =
        (0..FILLS.len()).filter(|&index| engines.iter().any(|(_, engine)| engine.thrown_by[index] > 0));
    bars(rows) + &legend(seen.map(|index| (FILLS[index], ending_text(THROWN_ENDINGS[index]))))
}

pub(super) fn table(diagnosis: &Diagnosis) -> Option<String> {
    let rows = diagnosis.engines().filter(|(_, engine)| engine.scored > 0).map(|(name, engine)| {
        let share = percent(engine.thrown(), engine.winning);
        let thrown = format!("<strong>{}</strong> <small>{share}</small>", grouped(engine.thrown()));
        [html::name(name), thrown].into_iter().chain(engine.thrown_by.map(grouped)).collect()
    });
    let headings = ["Engine", "Thrown", "Repetition", "Fifty moves", "Material"];
    let Some(body) = html::table(&headings, rows) else {
        let body = "<p>Unknown: it takes the engines' scores and the way that each game ended.</p>";
        return (diagnosis.book().games() > 0).then(|| section("thrown", "Wins thrown away", body, ""));
    };
    let note = format!(
        "Games in which the engine's own score reached {}, and that were drawn by repetition, the fifty-move rule or \
         insufficient material. The share is of all games in which it reached that score.",
        pawns_text(WINNING_SCORE)
    );
    let unaware = diagnosis.throwers().into_iter().take(ENGINES_COMPARED).map(|(name, engine)| {
        format!("{} of {} for {}", grouped(engine.unaware), grouped(engine.thrown()), html::name(name))
    });
    let body = match unaware.collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => body,
        some => {
            format!("{body}<p>Still winning by its last score, so the draw took it by surprise: {some}.</p>")
        }
    };
    Some(section("thrown", "Wins thrown away", &body, &note))
}
