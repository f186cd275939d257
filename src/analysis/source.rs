//! One input, read whole: its games in compact form, and how they pair.

use std::collections::HashMap;
use std::num::{NonZeroU32, NonZeroU64};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::{csv_header, csv_source, pgn_source};
use crate::base::{Error, InputError, plural};
use crate::chess::Color;
use crate::formats::{Lines, PgnReader, excerpt};
use crate::model::diagnosis::{Conditions, Course, ScoreSide};
use crate::model::{DataCounts, MovesHash, SideFigures};
use crate::output::{GAMES_CSV, GAMES_PGN, MANIFEST, Manifest, disputed_workers, stored_counts};
use crate::referee::{GameResult, Termination};

const LARGEST_FILE: u64 = 1 << 40;
/// How far down a file its header or its first tag may be.
const LONGEST_PREAMBLE: u64 = 1000;
/// A row of `games.csv` in half the memory. Engines and the worker are places in their source's lists.
#[derive(Clone, Copy, Default)]
pub(super) struct StoredGame {
    pub(super) game: u64,
    pub(super) pair: Option<NonZeroU64>,
    pub(super) opening: Option<u32>,
    pub(super) moves_hash: Option<MovesHash>,
    pub(super) engines: [u32; 2],
    pub(super) worker: u32,
    /// Where it begins in its file.
    pub(super) line: u32,
    pub(super) plies: Option<u16>,
    pub(super) book_plies: u16,
    pub(super) nodes: [u64; 2],
    pub(super) millis: [u32; 2],
    pub(super) peak_scores: [Option<i16>; 2],
    pub(super) last_scores: [Option<i16>; 2],
    /// `None` for an unfinished game.
    pub(super) result: Option<GameResult>,
    pub(super) termination: Option<Termination>,
    pub(super) at_fault: Option<Color>,
    pub(super) unresponsive: bool,
    pub(super) clock_scale: Option<f32>,
    /// The game's place in its source's `courses`, from 1.
    pub(super) course: Option<NonZeroU32>,
    pub(super) score_side: ScoreSide,
    /// The game's run, date and limit: places in its source's `labels`, from 1.
    pub(super) labels: [Option<NonZeroU32>; 3],
    /// Each side's mean depth, if a CSV file gives it; otherwise 0.
    pub(super) depths: [f32; 2],
}

pub(super) fn stored_score(centipawns: i64) -> i16 {
    centipawns.clamp(-32_000, 32_000) as i16
}

impl StoredGame {
    /// The engines, whichever is White.
    pub(super) fn opponents(&self) -> [u32; 2] {
        let [white, black] = self.engines;
        [white.min(black), white.max(black)]
    }

    pub(super) fn side(&self, side: usize) -> SideFigures {
        SideFigures {
            nodes: self.nodes[side],
            time: Duration::from_millis(self.millis[side].into()),
            peak_score: self.peak_scores[side].map(i32::from),
            last_score: self.last_scores[side].map(i32::from),
        }
    }
}

/// Texts, numbered from 0 as they first appear.
#[derive(Default)]
pub(super) struct Names {
    pub(super) list: Vec<Arc<str>>,
    places: HashMap<Arc<str>, u32>,
}

impl Names {
    pub(super) fn place(&mut self, name: &str) -> u32 {
        if let Some(&place) = self.places.get(name) {
            return place;
        }
        let (name, place) = (Arc::<str>::from(name), self.list.len() as u32);
        self.list.push(Arc::clone(&name));
        *self.places.entry(name).or_insert(place)
    }

    /// The place from 1, or `None` for an empty text.
    pub(super) fn optional_place(&mut self, name: &str) -> Option<NonZeroU32> {
        if name.is_empty() { None } else { NonZeroU32::new(self.place(name) + 1) }
    }
}

/// Places in a file that share one cause for a warning.
#[derive(Default)]
pub(super) struct LineList {
    pub(super) count: u64,
    first: Vec<u64>,
}

impl LineList {
    const NAMED: usize = 10;

    pub(super) fn add(&mut self, line: impl Into<u64>) {
        self.count += 1;
        if self.first.len() < Self::NAMED {
            self.first.push(line.into());
        }
    }

    /// Such as `games.csv, lines 4, 9: 2 unfinished games left out`.
    pub(super) fn warning(&self, file: &str, noun: &str, rest: &str) -> Option<String> {
        let lines: Vec<String> = self.first.iter().map(u64::to_string).collect();
        let more = if self.count > lines.len() as u64 { " and more" } else { "" };
        let (count, s) = (self.count, plural(self.count));
        (count > 0).then(|| format!("{file}, line{s} {}{more}: {count} {noun}{s} {rest}", lines.join(", ")))
    }
}

#[derive(Default)]
pub(super) struct Source {
    /// The file that the games came from.
    pub(super) path: PathBuf,
    pub(super) is_pgn: bool,
    /// The run whose folder this is.
    pub(super) run: Option<Manifest>,
    /// The workers on whose games no verdict may rest.
    pub(super) disputed: Vec<String>,
    /// What that run wrote, if it was self-play.
    pub(super) data_counts: Option<DataCounts>,
    /// Where a folder keeps the moves of the games in its CSV.
    pub(super) folder_pgn: Option<PathBuf>,
    /// In playing order, with the games of a pair side by side.
    pub(super) games: Vec<StoredGame>,
    /// Nothing in the file tells the order of play, so its rows may have been sorted.
    pub(super) is_unordered: bool,
    pub(super) engines: Names,
    pub(super) workers: Names,
    pub(super) labels: Names,
    /// The courses of a PGN file's games. A folder's are read as they are needed.
    pub(super) courses: Vec<Course>,
    /// What the openings are called, from number 1, if the file does not number them itself.
    pub(super) openings: Names,
    pub(super) unfinished: LineList,
    pub(super) warnings: Vec<String>,
    /// The engine that the file says was listed first.
    pub(super) first_engine: Option<String>,
    /// Each engine's first `TimeControl` tag.
    pub(super) time_controls: HashMap<u32, String>,
    /// A warning that matters only if this file chooses the candidate.
    pub(super) order_warning: Option<String>,
}

fn are_a_tunings_sides([one, other]: [&str; 2]) -> bool {
    one.strip_suffix("-plus").is_some_and(|name| other.strip_suffix("-minus") == Some(name))
}

impl Source {
    /// Reads a run's folder, or a file of either format whatever its name.
    pub(super) fn read(path: &Path) -> Result<Self, Error> {
        if !path.is_dir() {
            let mut source = Self::read_file(path, None)?;
            if matches!(&source.engines.list[..], [one, other] if are_a_tunings_sides([one, other])) {
                source.warnings.push(format!(
                    "{} seems to be a tuning's, whose games compare no two fixed engines; analyze its folder, which \
                     counts only the verification",
                    path.display()
                ));
            }
            return Ok(source);
        }
        let [manifest, csv, pgn] = [MANIFEST, GAMES_CSV, GAMES_PGN].map(|name| path.join(name));
        let Some(games) = [&csv, &pgn].into_iter().find(|file| file.exists()) else {
            let cause = format!("this folder has no {GAMES_CSV}");
            return Err(InputError::new(
                path.display(),
                cause,
                "name a run's folder, or the files themselves",
            )
            .into());
        };
        let run = manifest.exists().then(|| Manifest::read(&manifest)).transpose()?;
        let mut source = Self::read_file(games, run)?;
        source.disputed = disputed_workers(path);
        if let Some(tuning) = source.run.as_ref().and_then(|run| run.settings.kind.tuning()) {
            let games = tuning.pairs().saturating_mul(2);
            source.games.retain(|game| game.game > games);
            if source.games.is_empty() {
                let cause = "this is a tuning with no verification, so its games compare no two engines";
                return Err(InputError::new(path.display(), cause, "see its report.html").into());
            }
            source.warnings.push(format!(
                "{}: only the verification is counted, not the {games} games of the tuning",
                path.display()
            ));
        }
        if source.is_self_play() {
            let (data_counts, is_behind) = stored_counts(path)?;
            source.data_counts = Some(data_counts);
            source.warnings.extend(is_behind.then(|| {
        let folder = path.display();
        format!("{folder}: the data's figures are those of the last checkpoint, before the last games; resume the run")
    }));
        }
        source.folder_pgn = (!source.is_pgn && pgn.exists()).then_some(pgn);
        Ok(source)
    }

    fn read_file(path: &Path, run: Option<Manifest>) -> Result<Self, Error> {
        let mut source = Self { path: path.to_owned(), run, ..Self::default() };
        let mut lines = open(path)?;
        let mut search = csv_header::Search::default();
        loop {
            if lines.number() == LONGEST_PREAMBLE || lines.next_line()?.is_none() {
                return Err(search.failure(lines.name()).into());
            }
            if starts_pgn(lines.line()) {
                source.is_pgn = true;
                pgn_source::read(lines, &mut source)?;
                break;
            }
            if let Some(header) = search.consider(&lines)? {
                csv_source::read(lines, &header, &mut source)?;
                break;
            }
        }
        source.drop_unusable_games();
        Ok(source)
    }

    pub(super) fn name(&self) -> String {
        self.path.display().to_string()
    }

    /// The run's folder, or else the file.
    pub(super) fn label(&self) -> String {
        self.path.parent().filter(|_| self.run.is_some()).unwrap_or(&self.path).display().to_string()
    }

    /// Refuses what cannot be an engine's name.
    pub(super) fn check_names(&self) -> Result<(), InputError> {
        for (name, place) in self.engines.list.iter().zip(0..) {
            let (cause, cure) = if name.contains(char::is_control) {
                ("has a line break or another control character", "remove it, or close a quotation mark")
            } else if ["#NAME?", "#VALUE!", "#REF!", "#ERROR!"].contains(&&**name) {
                ("is a spreadsheet's error code", "import the column as text")
            } else {
                continue;
            };
            let games = self.games.iter().filter(|game| game.engines.contains(&place));
            if let Some(line) = games.map(|game| game.line).min() {
                let cause = format!("the name `{}` {cause}", excerpt(name));
                return Err(InputError::new(self.name(), cause, cure).at_line(line.into()));
            }
        }
        Ok(())
    }

    pub(super) fn conditions(&self) -> Conditions {
        let is_clock = |tag: &String| tag.starts_with(|letter: char| letter.is_ascii_digit());
        let is_timed = !self.time_controls.is_empty() && self.time_controls.values().all(is_clock);
        self.run
            .as_ref()
            .map_or(Conditions { is_timed, keeps_nodes: true }, |run| Conditions::of_run(&run.settings))
    }

    fn is_self_play(&self) -> bool {
        self.run.as_ref().is_some_and(|run| run.settings.kind.self_play().is_some())
    }

    fn drop_unusable_games(&mut self) {
        let is_self_play = self.is_self_play();
        let mut against_itself = LineList::default();
        self.games.retain(|game| {
            match game.result {
                None => self.unfinished.add(game.line),
                Some(_) if game.engines[0] == game.engines[1] && !is_self_play => {
                    against_itself.add(game.line)
                }
                Some(_) => return true,
            }
            false
        });
        let name = self.name();
        self.warnings.extend(self.unfinished.warning(&name, "unfinished game", "left out"));
        let rest = "left out for having one name on both sides; give each engine its own name, or for self-play give the run's folder";
        self.warnings.extend(against_itself.warning(&name, "game", rest));
    }

    /// Each pair, half pair or single game.
    pub(super) fn units(&self) -> impl Iterator<Item = &[StoredGame]> {
        self.games.chunk_by(are_partners)
    }
}

pub(super) fn are_partners(one: &StoredGame, other: &StoredGame) -> bool {
    one.pair.is_some() && one.pair == other.pair && one.opponents() == other.opponents()
}

pub(super) fn open(path: &Path) -> Result<Lines, InputError> {
    Lines::open(path, LARGEST_FILE)
}

/// Reads from the first tag on.
pub(super) fn open_pgn(path: &Path) -> Result<PgnReader, InputError> {
    let mut lines = open(path)?;
    while lines.next_line()?.is_some_and(|line| !starts_pgn(line)) {}
    Ok(PgnReader::expecting_tears(lines))
}

/// Whether this line begins with a tag, such as `[Event "`.
pub(super) fn starts_pgn(line: &str) -> bool {
    let name = line.trim_start().strip_prefix('[').and_then(|tag| Some(tag.split_once('"')?.0.trim()));
    name.is_some_and(|name| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_'))
}

/// White's limit, and Black's if it is another.
pub(super) fn limit_text([white, black]: [&str; 2]) -> String {
    if white == black { white.to_owned() } else { format!("{white} vs {black}") }
}

pub(super) fn line_number(line: u64) -> u32 {
    line.try_into().unwrap_or(u32::MAX)
}
