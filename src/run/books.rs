//! Everything that a finished job is written into.

use std::time::Duration;

use arrayvec::ArrayVec;

use super::concerns::Concerns;
use super::{Ledger, Observer, RunEvent};
use crate::coordinator::Played;
use crate::error::Error;
use crate::gate::publish;
use crate::notice::Notice;
use crate::records::{Entry, GAMES_PGN, Row, RunFolder, Status, Summary, place_anchors};
use crate::report;
use crate::setting::FrontEnd;
use crate::settings::{Settings, Setup};
use crate::training::Harvest;

const FIRST_LOOK_AT_MACHINES: u64 = 512;

pub(super) struct Books {
    pub(super) ledger: Ledger,
    pub(super) folder: Option<RunFolder>,
    concerns: Concerns,
    pub(super) warnings: Vec<Notice>,
    pub(super) front_end: FrontEnd,
    /// The offence and the position of the game that failed a gate.
    fatal_fault: Option<String>,
    /// What self-play had written when this sitting began.
    positions_before: Option<u64>,
}

impl Books {
    pub(super) fn new(ledger: Ledger, warnings: Vec<Notice>) -> Self {
        Self {
            ledger,
            folder: None,
            concerns: Concerns::default(),
            warnings,
            front_end: FrontEnd::default(),
            fatal_fault: None,
            positions_before: None,
        }
    }

    pub(super) fn enter(
        &mut self,
        played: &Played,
        setup: &Setup,
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        let Played { job, games, .. } = played;
        if let Some(harvest) = harvest_of(&mut self.folder) {
            let is_lopsided =
                setup.rules.adjudication.is_lopsided(games[0].plies.first().and_then(|ply| ply.score));
            harvest.note_start(job.index, is_lopsided);
            if is_lopsided {
                self.ledger.note_harvest(harvest);
                return Ok(());
            }
        }
        let clock_scale = played.clock_scale.map(|scale| scale as f32);
        let numbers =
            (self.ledger.tally.games() + 1..).map(|game| (game, (games.len() == 2).then_some(job.index + 1)));
        let rows: ArrayVec<Row, 2> = (numbers.zip(&job.seatings).zip(games))
            .map(|((number, &seating), game)| Row {
                clock_scale,
                ..Row::new(number, seating, &job.opening, game, &played.worker)
            })
            .collect();
        let entries: ArrayVec<Entry<'_>, 2> =
            rows.iter().zip(games).map(|(row, game)| Entry { row, opening: &job.opening, game }).collect();
        self.folder.as_mut().map(|folder| folder.append(&entries)).transpose()?;
        self.ledger.enter(&rows);
        self.note_harvest();
        self.tell(RunEvent::Games(&entries), observer);
        // Early enough to act on, and too seldom to raise false alarms. The summary has the last look.
        if self.ledger.jobs >= FIRST_LOOK_AT_MACHINES && self.ledger.jobs.is_power_of_two() {
            for warning in self.ledger.machines.warnings() {
                self.tell(RunEvent::Notice(&Notice::Cluster(warning)), observer);
            }
        }
        for &entry in &entries {
            for warning in self.concerns.about(entry, setup) {
                self.warn_for_good(warning, observer)?;
            }
            if self.ledger.judge.as_ref().and_then(|judge| judge.fatal_game()) == Some(entry.row.game) {
                let position = entry.game.final_position(entry.opening).fen();
                self.fatal_fault =
                    entry.forfeit(&setup.names()).map(|offence| format!("{offence}, in {position}"));
            }
        }
        Ok(())
    }

    pub(super) fn note_harvest(&mut self) {
        if let Some(harvest) = harvest_of(&mut self.folder) {
            self.ledger.note_harvest(harvest);
            self.positions_before.get_or_insert(harvest.positions);
        }
    }

    /// The index of the first job that is not in the books.
    pub(super) fn next_job(&mut self) -> u64 {
        harvest_of(&mut self.folder).map_or(self.ledger.jobs, |harvest| harvest.next_job)
    }

    /// For a warning that the records alone could not give again after a resume.
    pub(super) fn warn_for_good(
        &mut self,
        warning: Notice,
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        if self.is_new(&warning) {
            self.folder.as_ref().map(|folder| folder.remember(&warning.text(self.front_end))).transpose()?;
        }
        self.warn(warning, observer);
        Ok(())
    }

    pub(super) fn warn(&mut self, warning: Notice, observer: &mut dyn Observer) {
        if self.is_new(&warning) {
            self.tell(RunEvent::Notice(&warning), observer);
            self.warnings.push(warning);
        }
    }

    /// Stored warnings are only text, so that is what is compared.
    fn is_new(&self, warning: &Notice) -> bool {
        let text = warning.text(self.front_end);
        self.warnings.iter().all(|known| known.text(self.front_end) != text)
    }

    pub(super) fn tell(&self, event: RunEvent<'_>, observer: &mut dyn Observer) {
        observer.observe(event, &|| self.ledger.snapshot());
    }

    /// Sums the run up, and writes its last files.
    pub(super) fn close(
        mut self,
        status: Status,
        settings: &Settings,
        elapsed: Duration,
        observer: &mut dyn Observer,
    ) -> Result<Summary, Error> {
        self.folder.as_mut().map(RunFolder::sync).transpose()?;
        for doubt in self.ledger.warnings() {
            self.warn(doubt, observer);
        }
        if let (None, Some(folder), Some(judge)) = (&self.fatal_fault, &self.folder, &self.ledger.judge) {
            self.fatal_fault = judge.fatal_game().and_then(|game| folder.offence_and_position(game));
        }
        let mut summary = self.ledger.summary(status, Vec::new());
        let mut warnings = summary.rate(&place_anchors(settings.event.anchors(), &summary.engines)?);
        if let Some(harvest) = harvest_of(&mut self.folder) {
            let fresh = harvest.positions - self.positions_before.unwrap_or(0);
            summary.self_play =
                Some(harvest.figures((fresh > 0).then(|| fresh as f64 / elapsed.as_secs_f64())));
            warnings.extend(harvest.warnings(status == Status::OutOfOpenings));
        }
        warnings.into_iter().for_each(|warning| self.warn(warning, observer));
        summary.warnings = self.warnings.iter().map(|warning| warning.text(self.front_end)).collect();
        summary.gate = self
            .ledger
            .judge
            .as_ref()
            .map(|judge| judge.outcome(&summary, self.fatal_fault.as_deref(), self.front_end));
        let Some(folder) = &self.folder else { return Ok(summary) };
        folder.write_summary(&summary)?;
        if let Some(outcome) = &summary.gate {
            folder.replace(publish::MARKDOWN_FILE, &publish::markdown(&summary, outcome))?;
            folder.replace(publish::JUNIT_FILE, &publish::junit(&summary, outcome, elapsed.as_secs_f64()))?;
        }
        let diagnosis = &self.ledger.diagnosis;
        let replays = report::replays_from_run(&folder.path().join(GAMES_PGN), &diagnosis.notable_games());
        folder.replace("report.html", &report::render(&summary, diagnosis, &replays))?;
        Ok(summary)
    }
}

fn harvest_of(folder: &mut Option<RunFolder>) -> Option<&mut Harvest> {
    folder.as_mut()?.harvest()
}
