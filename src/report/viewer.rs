//! The notable games, and the board that steps through them.

use super::Replay;
use super::html::{self, section as html_section};
use crate::chess::Color;
use crate::diagnosis::{Diagnosis, Why, ending_text, pawns_text};
use crate::wording::count;

pub(super) fn section(diagnosis: &Diagnosis, replays: &[Replay]) -> Option<String> {
    let (mut options, mut unplayable, mut shown) = (String::new(), String::new(), Vec::<&Replay>::new());
    for (name, notable) in diagnosis.notable() {
        let (game, story) = (notable.game, story(&html::name(name), notable.why));
        let Some(replay) = replays.iter().find(|replay| replay.game == game) else {
            unplayable += &format!("<li>Game {game}: {story}</li>\n");
            continue;
        };
        let side = if notable.side == Color::White { "white" } else { "black" };
        options += &format!("<option value=\"{game}\" data-side=\"{side}\">Game {game}: {story}</option>\n");
        if shown.iter().all(|other| other.game != game) {
            shown.push(replay);
        }
    }
    let mut body = String::new();
    if !shown.is_empty() {
        // Without a `<`, no text can end the script element.
        let games = serde_json::to_string(&shown).expect("a replay has no maps").replace('<', "\\u003c");
        body = format!(
            "<select id=\"game\" aria-label=\"Game\">\n{options}</select>\n{}{}\
             <script type=\"application/json\" id=\"replays\">{games}</script>\n<script>\n{}</script>\n",
            include_str!("viewer.html"),
            include_str!("pieces.svg"),
            include_str!("viewer.js"),
        );
    }
    if !unplayable.is_empty() {
        body += &format!(
            "<ul>{unplayable}</ul><p class=\"note\">A board for these needs their moves, from a PGN.</p>"
        );
    }
    (!body.is_empty()).then(|| html_section("games", "Games to look at", &body, ""))
}

fn story(name: &str, why: Why) -> String {
    match why {
        Why::Fault(fault) => format!("{name} forfeits by {}", ending_text(fault)),
        Why::Thrown { ending, peak, last } => format!(
            "{name} draws by {} (its best score {}, its last {})",
            ending_text(ending),
            pawns_text(peak),
            pawns_text(last)
        ),
        Why::QuickestWin { plies } => {
            format!("the quickest win of {name}, in {}", count(plies.div_ceil(2).into(), "move"))
        }
    }
}
