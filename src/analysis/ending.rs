//! Other tools' words for how a game ended.

use crate::chess::Color;
use crate::referee::{GameResult, Termination};

/// The ending that a `Termination` tag, a closing comment or a cell describes.
pub(super) fn described(text: &str, players: [&str; 2], result: GameResult) -> Option<Termination> {
    use Termination::*;
    let adjudicated = if result == GameResult::Draw { AdjudicatedDraw } else { AdjudicatedWin };
    // The first that matches counts, so the more exact phrases come first.
    let phrases: [(&[&str], Termination); 14] = [
        (&["user adjudication", "manual adjudication"], adjudicated),
        (&["on time", "time forfeit", "time forfeiture", "timeout", "timeouts", "out of time"], TimeForfeit),
        (&["illegal move", "illegal moves", "rules infraction"], IllegalMove),
        (&["stall", "stalls", "stalled"], Stall),
        (
            &["disconnect", "disconnects", "disconnected", "disconnection", "crash", "crashes", "crashed"],
            Crash,
        ),
        (&["syzygy", "tablebase", "tablebases", "tb adjudication", "tb position", "tb mate"], Tablebase),
        (&["max moves", "maximal game length"], MaxMoves),
        (&["adjudication", "adjudicated", "draw rule", "win rule"], adjudicated),
        (&["stalemate", "stalemated"], Stalemate),
        (&["checkmate", "checkmated", "checkmates", "mates"], Checkmate),
        (&["insufficient"], InsufficientMaterial),
        (&["repetition", "repetitions", "threefold", "3 fold"], Threefold),
        (&["fifty", "50 move", "50 moves"], FiftyMove),
        (&["resign", "resigns", "resigned", "resignation"], Resignation),
    ];
    // What a comment quotes is the engine's own text.
    let mut text = words(&text.split('"').step_by(2).collect::<Vec<_>>().join(" "));
    let mut players = players.map(words);
    players.sort_by_key(|name| std::cmp::Reverse(name.len()));
    for name in players {
        if name != text {
            text = text.replacen(&name, " ", 1);
        }
    }
    // Some tools run words together, as in `FiftyMoveRule`.
    let breaks = text.chars().zip(text.chars().skip(1).chain([' '])).flat_map(|(letter, next)| {
        [Some(letter), (letter.is_lowercase() && (next.is_uppercase() || next.is_numeric())).then_some(' ')]
    });
    let text = breaks.flatten().collect::<String>().to_lowercase();
    let is_said = |phrase: &&str| {
        text.match_indices(phrase)
            .any(|(at, _)| text[..at].ends_with(' ') && text[at + phrase.len()..].starts_with(' '))
    };
    match text.trim() {
        "time" => Some(TimeForfeit),
        "abandoned" => Some(Crash),
        _ => phrases.into_iter().find(|(phrases, _)| phrases.iter().any(is_said)).map(|(_, ending)| ending),
    }
}

/// The words alone, with one space before and after each.
fn words(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(" ".to_owned(), |text, word| text + word + " ")
}

pub(super) fn loser(result: GameResult) -> Option<Color> {
    Color::ALL.into_iter().find(|&side| result == GameResult::loss_for(side))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_never_an_ending() {
        use Termination::*;
        for (text, white, ending) in [
            ("Crashley won by resignation", "Crashley", Some(Resignation)),
            ("Installer won by checkmate", "somebody else", Some(Checkmate)),
            ("Crash 2.0 won by checkmate", "Crash 2.0", Some(Checkmate)),
            ("Stall won", "Stall", None),
            ("Black's connection stalls", "Stall", Some(Stall)),
            ("White loses on time", "Time", Some(TimeForfeit)),
            ("crash", "crash", Some(Crash)),
            ("time", "A", Some(TimeForfeit)),
            ("+1.00/9 0.1s, line=\"info string timeout\", White mates", "A", Some(Checkmate)),
            ("GUI TB adjudication", "A", Some(Tablebase)),
            ("TCEC win rule", "A", Some(AdjudicatedWin)),
            ("User adjudication - GUI crash", "A", Some(AdjudicatedWin)),
            ("FiftyMoveRule", "A", Some(FiftyMove)),
            ("Syzygy6", "A", Some(Tablebase)),
            ("SyzygyTB", "A", Some(Tablebase)),
            ("3-fold rep", "A", Some(Threefold)),
        ] {
            assert_eq!(described(text, [white, "B"], GameResult::WhiteWins), ending, "{text}");
        }
    }
}
