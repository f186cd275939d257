//! The messages. Offers and presence are JSON, so that any version can say why it cannot take
//! part; jobs and results are postcard, for size.

use serde::{Deserialize, Serialize};

use super::names::RunId;
use super::portable::PortableSetup;
use crate::base::Seconds;
use crate::chess::{Game, Move, Position};
use crate::formats::Opening;
use crate::model::{GameSettings, Job};
use crate::referee::GameRecord;
use crate::workers::signature::Comparison;

const LONGEST_EXCERPT: usize = 20;

/// The file has a line for each protocol. A test prints the line to add when a message changes. When only a
/// rule changes, add one with the same digest.
pub(super) fn protocol() -> u32 {
    include_str!("protocols.txt").lines().count() as u32
}

/// The part of an offer that every version can read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Offer {
    pub(super) protocol: u32,
    pub(super) run: RunId,
    #[serde(flatten)]
    pub(super) queue: QueueState,
    /// Whenever this rises, each worker compares its engines' signatures again.
    #[serde(default)]
    pub(super) check_round: u64,
    /// [`RunSpec`], or `null` once the run is over.
    #[serde(rename = "terms")]
    pub(super) spec: serde_json::Value,
}

/// Which of a run's streams are in use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct QueueState {
    pub(super) generation: u64,
    pub(super) file_generation: u64,
    /// Until there is a new queue, the coordinator hands out the batches itself.
    pub(super) is_down: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct RunSpec {
    pub(super) setup: PortableSetup,
    /// Files travel in pieces of this size.
    pub(super) chunk_bytes: u64,
    pub(super) lease: Seconds,
    /// The base engine's nodes a second on the machine that the clocks are meant for.
    pub(super) reference_nps: Option<f64>,
    /// An engine crashes in its first search on the coordinator's machine too.
    pub(super) crashes_in_trial: bool,
    /// The coordinator's, on which the engines are known to run.
    pub(super) platform: String,
    pub(super) cpu_features: Vec<String>,
}

/// What each worker tells each run, once a second.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Presence {
    pub(super) worker: u64,
    pub(super) name: String,
    /// The games that it can play at once; 0 until it is ready.
    pub(super) slots: usize,
    pub(super) holding: Vec<u64>,
    /// It has just found the queue empty.
    pub(super) starving: bool,
    /// The hash of a file that it could not find on the server.
    pub(super) wants: Option<String>,
    pub(super) refusal: Option<String>,
    /// The last round of checks that it has done, and what it found.
    pub(super) check: Option<(u64, Comparison)>,
    pub(super) leaving: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Batch {
    pub(super) id: u64,
    /// For a replay: the workers that have played it, and must leave it to another.
    pub(super) not_for: Vec<u64>,
    pub(super) jobs: Vec<WireJob>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct WireJob {
    index: u64,
    fen: String,
    moves: Vec<u16>,
    seatings: Vec<[usize; 2]>,
    values: Option<[Vec<f64>; 2]>,
}

impl WireJob {
    pub(super) fn of(Job { index, opening, seatings, values, .. }: &Job) -> Self {
        let moves = opening.moves.iter().map(|played| played.to_bits()).collect();
        Self {
            index: *index,
            fen: opening.start.fen(),
            moves,
            seatings: seatings.to_vec(),
            values: values.as_deref().cloned(),
        }
    }

    /// `None` unless it is a job that can be played under `setup`.
    pub(super) fn to_job(&self, setup: &GameSettings) -> Option<Job> {
        let mut game = Game::new(Position::from_fen(&self.fen, setup.variant).ok()?);
        for &bits in &self.moves {
            game.play(Move::from_bits(bits)?).ok()?;
        }
        let seated = self.seatings.iter().flatten().all(|&engine| engine < setup.engines.len());
        let opening = Opening { number: 0, start: *game.start(), moves: game.moves().to_vec() };
        let seatings = self.seatings[..].try_into().ok()?;
        let fits = |values: &Vec<f64>| setup.engines.len() == 2 && values.len() == setup.tuned.len();
        let values = self.values.clone().map(Into::into);
        (seated && game.ending().is_none() && self.values.iter().flatten().all(fits)).then_some(Job {
            index: self.index,
            opening,
            seatings,
            values,
            clock_scale: None,
        })
    }
}

/// Some or all of a batch's games. The answer is a [`Receipt`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Results {
    pub(super) worker: u64,
    pub(super) name: String,
    pub(super) batch: u64,
    pub(super) clock_scale: Option<f64>,
    pub(super) seconds_per_job: f64,
    pub(super) jobs: Vec<JobResult>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct JobResult {
    pub(super) index: u64,
    /// The key of the position that the games began in.
    pub(super) opening: u64,
    pub(super) games: Vec<GameRecord>,
}

impl JobResult {
    /// Its texts go into the records and onto terminals.
    pub(super) fn make_printable(&mut self) {
        for GameRecord { line_flaws, outcome, .. } in &mut self.games {
            let detail = outcome.fault.as_mut().map(|fault| &mut fault.detail);
            line_flaws
                .iter_mut()
                .flatten()
                .map(|flaw| &mut flaw.detail)
                .chain(detail)
                .for_each(|text| *text = printable(text));
        }
    }
}

/// `Err` says why the results were dropped as unfit.
pub(super) type Receipt = Result<(), String>;

pub(super) fn to_json(message: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(message).expect("messages hold only text and numbers")
}

pub(super) fn to_bytes(message: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(message).expect("messages hold only sequences of known length")
}

/// Text from another machine, made fit for a terminal.
pub(super) fn printable(text: &str) -> String {
    text.chars().map(|letter| if letter.is_control() { ' ' } else { letter }).take(500).collect()
}

/// The same for a message of several lines: its first, and its last few.
pub(super) fn printable_lines(text: &str) -> String {
    let mut lines: Vec<String> = text.lines().map(|line| printable(line.trim())).collect();
    if lines.len() > LONGEST_EXCERPT {
        lines.drain(1..=lines.len() - LONGEST_EXCERPT);
    }
    lines.join("\n  ")
}
