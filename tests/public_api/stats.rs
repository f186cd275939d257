//! The sequential test, as `docs/library.md` shows it.

use chess_runner::stats::{Counts, Sprt, Stopping, Verdict};
use chess_runner::{Engine, Match};

#[test]
fn counts_decide_a_test() -> Result<(), Box<dyn std::error::Error>> {
    let test = Sprt::new(0.0, 5.0)?;
    let verdict = test.decide(&Counts::pairs([271, 1365, 2295, 1474, 315]));
    assert_eq!((verdict, test.decide(&Counts::pairs([1, 2, 3, 2, 1]))), (Verdict::H1, Verdict::Inconclusive));
    Ok(())
}

#[test]
fn a_match_follows_a_bounded_test() -> Result<(), Box<dyn std::error::Error>> {
    let test = Sprt::new(0.0, 10.0)?.with_stopping(Stopping::Bounded);
    let games = Match::new(Engine::builtin("v2")?, Engine::builtin("random")?);
    assert_eq!(games.nodes(200).sprt(test).seed(1).run()?.sprt().unwrap().verdict(), Verdict::H1);
    Ok(())
}
