//! A run as fastchess shows it. Scripts parse these lines.

use std::collections::HashSet;
use std::fmt::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::files::{Output, Target};
use super::line::Line;
use super::pgn::{GameTags, clock_time, illegal_move, reason};
use super::saved_match::SavedMatch;
use super::scores::{Scores, bounds};

use crate::base::{Error, FrontEnd, Notice, os};
use crate::chess::Color;
use crate::cli::{Exit, output, session};
use crate::engines::FlawKind;
use crate::model::{Entry, Snapshot, Status};
use crate::referee::Termination;
use crate::run::{Conclusion, Observer, RunEvent};
use crate::stats::Verdict;

/// fishtest counts a fault for each line that has one of these, on either stream.
const FAULT_WORDS: [(&str, &str); 4] =
    [("disconnect", "dis-connect"), ("stall", "st-all"), ("on time", "on-time"), ("timeout", "time-out")];
const FLUSH_INTERVAL: Duration = Duration::from_millis(20);

pub(super) struct Console<'a> {
    line: &'a Line,
    scores: Scores,
    total_games: u64,
    jobs: u64,
    /// Standard output that waits for the games to be in their files first.
    text: String,
    /// The figures have changed since they were last shown.
    is_stale: bool,
    pgn: Option<Output>,
    epd: Option<Output>,
    log: Option<Output>,
    saved: Option<SavedMatch>,
    scoreless: HashSet<usize>,
    stop: Arc<AtomicBool>,
    /// Why the run must end early, and with which code.
    fatal: Option<(Exit, String)>,
    began: Instant,
    flushed_at: Instant,
}

impl<'a> Console<'a> {
    pub(super) fn open(
        line: &'a Line,
        scores: Scores,
        log: Option<Output>,
        saved: Option<SavedMatch>,
    ) -> Result<Self, Error> {
        let open = |target: Option<&Target>| target.map(Target::open).transpose();
        if line.autosaves && saved.is_none() {
            output::note(
                "note: -autosaveinterval: no config.json is saved; add -config outname=FILE to continue this match later",
            );
        }
        if line.cores.as_ref().is_some_and(Vec::is_empty) {
            output::note(
                "note: -use-affinity: runner pins a game to cores only where that is faster or fairer",
            );
        }
        Ok(Self {
            line,
            scores,
            total_games: 0,
            jobs: line.rounds.earlier_jobs(),
            text: String::new(),
            is_stale: line.rounds.earlier_jobs() > 0,
            pgn: open(line.pgn.as_ref().map(|pgn| &pgn.target))?,
            epd: open(line.epd.as_ref())?,
            log,
            saved,
            scoreless: HashSet::new(),
            stop: session::stop_requests()?,
            fatal: None,
            began: Instant::now(),
            flushed_at: Instant::now(),
        })
    }

    /// A line that fishtest and `-strict` take for a broken engine.
    fn engine_warning(&mut self, what: &str) {
        let line = format!("Warning; {}\n", without_fault_words(what));
        self.log.iter_mut().for_each(|log| log.pending.extend_from_slice(line.as_bytes()));
        self.text += &line;
        if self.line.is_strict {
            self.fatal.get_or_insert((Exit::Rejected, "-strict: stopped by a warning".into()));
        }
    }

    fn engine_warnings_about(&mut self, Entry { row, opening, game }: Entry<'_>, names: &[String; 2]) {
        for (side, name) in Color::ALL.into_iter().zip(names) {
            if let Some(flaw) = &game.line_flaws[side.index()] {
                let kind = match flaw.kind {
                    FlawKind::Illegal => "Illegal PV move",
                    FlawKind::PastThreefold => "PV continues after threefold repetition",
                    FlawKind::PastFiftyMoves => "PV continues after fifty-move rule",
                    FlawKind::OtherMove => "Bestmove does not match beginning of last PV",
                    FlawKind::ShortOfMate => "Incomplete mating PV",
                    FlawKind::WrongMate => "Mating PV does not end with checkmate",
                };
                self.engine_warning(&format!("{kind} - from {name}: {}", flaw.detail));
            }
            if game.plies_of(side, opening).any(|ply| ply.score.is_none())
                && self.scoreless.insert(row.engine(side))
            {
                self.engine_warning(&format!("Could not extract score from engine {name}"));
            }
            if let Some(played) = illegal_move(&game.outcome).filter(|_| row.at_fault == Some(side)) {
                self.engine_warning(&format!("Illegal move {} played by {name}", played.escape_debug()));
            }
        }
        if !self.line.recovers && matches!(game.outcome.termination, Termination::Crash | Termination::Stall)
        {
            self.fatal.get_or_insert((
                Exit::Aborted,
                format!("an engine failed in game {}; add -recover to play on", row.game),
            ));
        }
    }

    fn record(&mut self, entry @ Entry { row, opening, game }: Entry<'_>) {
        let names @ [white, black] = &row.engines.map(|engine| self.scores.engines[engine].name.clone());
        let _ = writeln!(self.text, "Started game {} of {} ({white} vs {black})", row.game, self.total_games);
        self.engine_warnings_about(entry, names);
        let (result, reason) = (row.result.as_str(), reason(&game.outcome));
        let _ = writeln!(self.text, "Finished game {} ({white} vs {black}): {result} {{{reason}}}", row.game);
        if let Some((format, file)) = self.line.pgn.as_ref().zip(self.pgn.as_mut()) {
            // In a tournament too, each encounter is a round.
            let round = self.jobs + 1;
            format.write(
                entry,
                &GameTags {
                    event: &self.line.event,
                    site: &self.line.site,
                    round,
                    is_reversed: self.line.rounds.reverse,
                    engines: &self.scores.engines,
                },
                &mut file.pending,
            );
        }
        if let Some(file) = &mut self.epd {
            let end = game.final_position(opening);
            let board = end.fen().split(' ').take(4).collect::<Vec<_>>().join(" ");
            file.pending.extend(
                format!("{board} hmvc {}; fmvn {};\n", end.halfmove_clock(), end.fullmove_number()).bytes(),
            );
        }
    }

    fn show_job(&mut self, entries: &[Entry<'_>], snapshot: &dyn Fn() -> Snapshot) {
        for (place, &entry) in entries.iter().enumerate() {
            self.record(entry);
            let game = entry.row.game;
            if self.line.is_cutechess
                && (game.is_multiple_of(self.line.score_interval) || game == self.total_games)
            {
                self.text += &self.scores.score_line(entry.row, &entries[place + 1..], &snapshot());
            }
        }
        (self.jobs, self.is_stale) = (self.jobs + 1, true);
        self.saved.iter_mut().for_each(|saved| saved.update(snapshot().pairings));
        let is_due = |count: u64| count.is_multiple_of(self.line.rating_interval);
        let shows_figures = if self.line.rounds.counts_pairs() {
            is_due(self.jobs)
        } else {
            entries.iter().any(|entry| is_due(entry.row.game))
        };
        if shows_figures {
            self.show_figures(&snapshot());
        }
    }

    fn show_figures(&mut self, snapshot: &Snapshot) {
        if std::mem::take(&mut self.is_stale) {
            let block =
                if self.line.is_cutechess { Scores::cutechess_block } else { Scores::fastchess_block };
            self.text += &block(&self.scores, snapshot);
        }
    }

    fn show_notice(&mut self, notice: &Notice) {
        match notice {
            // Each fault and each bad PV already has a line of its own.
            Notice::Forfeit { .. } | Notice::BadPv { .. } | Notice::EngineFailures { .. } => {}
            Notice::UnknownOption { engine, option } => {
                self.engine_warning(&format!("{engine} doesn't have option {option}"))
            }
            Notice::BadOptionValue { engine, option, problem } => {
                self.engine_warning(&format!("Invalid value for option {option} of {engine}: {problem}"));
            }
            other => self.warn(&other.text(FrontEnd::Fastchess)),
        }
    }

    fn warn(&mut self, warning: &str) {
        let warning = format!("warning: {}\n", without_fault_words(warning));
        self.log.iter_mut().for_each(|log| log.pending.extend_from_slice(warning.as_bytes()));
        output::note(warning.trim_end());
    }

    fn flush(&mut self) -> Result<(), Error> {
        self.flushed_at = Instant::now();
        [&mut self.pgn, &mut self.epd, &mut self.log].into_iter().flatten().try_for_each(Output::flush)?;
        self.saved.as_mut().map(SavedMatch::save).transpose()?;
        // OpenBench decodes it as ASCII.
        output::print(std::mem::take(&mut self.text).replace(|letter: char| !letter.is_ascii(), "?"))
    }

    pub(super) fn close(mut self, Conclusion { summary, failure, .. }: Conclusion) -> Result<Exit, Error> {
        match summary.sprt.filter(|sprt| sprt.verdict != Verdict::Inconclusive) {
            _ if self.line.is_cutechess => self.text += "Tournament finished\n",
            Some(sprt) => {
                self.text +=
                    &format!("SPRT ({}) completed - {} was accepted\n", bounds(&sprt.test), sprt.verdict)
            }
            None => {}
        }
        self.flush()?;
        if let Some(failure) = failure {
            return Err(failure);
        }
        if let Some((exit, why)) = self.fatal.take() {
            output::note(format_args!("error: {why}"));
            return Ok(exit);
        }
        if let Some(pgn) = self.pgn.as_ref().filter(|_| self.line.crc32) {
            let crc = pgn.crc32().map_err(|cause| {
                Error::aborted(format!("cannot read {} back: {cause}", pgn.path.display()))
            })?;
            let _ = writeln!(self.text, "File {} has CRC32: {crc:#x}", pgn.path.display());
        }
        let is_cut_short = summary.status == Some(Status::Interrupted);
        self.text += if is_cut_short { "Tournament was interrupted.\n" } else { "Finished match\n" };
        if let Some(saved) = self.saved.as_ref().filter(|_| is_cut_short) {
            let file = format!("file={}", saved.path.display());
            output::note(format_args!(
                "Continue with: {}",
                output::shell_line(&["runner", "-config", &file])
            ));
        }
        let _ =
            writeln!(self.text, "Total Time: {} (hours:minutes:seconds)", clock_time(self.began.elapsed()));
        self.flush()?;
        Ok(if is_cut_short { Exit::Interrupted } else { Exit::Success })
    }
}

fn without_fault_words(text: &str) -> String {
    FAULT_WORDS.iter().fold(text.to_owned(), |text, (word, broken)| text.replace(word, broken))
}

impl Observer for Console<'_> {
    fn observe(&mut self, event: RunEvent<'_>, snapshot: &dyn Fn() -> Snapshot) {
        match event {
            RunEvent::Started(_) => {
                self.total_games = snapshot().planned_games.unwrap_or(0);
                if !self.line.has("--openings") && !self.line.has("--variant") {
                    self.warn("there is no -openings, so every game begins from the start position");
                }
            }
            RunEvent::Games(entries) => self.show_job(entries, snapshot),
            RunEvent::Notice(notice) => self.show_notice(notice),
            RunEvent::Report(..) | RunEvent::WentBack(_) => {}
            RunEvent::Tick if self.flushed_at.elapsed() < FLUSH_INTERVAL => {}
            RunEvent::Tick => {
                self.stop.fetch_or(os::output_is_closed(), Ordering::Relaxed);
                if let Err(error) = self.flush() {
                    self.fatal.get_or_insert((Exit::Aborted, error.to_string()));
                }
            }
            RunEvent::Stopped => self.show_figures(&snapshot()),
        }
    }

    fn wants_to_stop(&mut self) -> bool {
        self.fatal.is_some() || self.stop.load(Ordering::Relaxed)
    }
}
