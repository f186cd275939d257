//! Games from CSV: our own, one that a spreadsheet has saved, or any with White, Black and a result.

use std::num::NonZeroU64;

use csv::StringRecord;

use super::csv_feed::{self, Feed};
use super::csv_header::{COLUMN_NAMES, Column, Header};
use super::source::{LineList, Names, Source, StoredGame, are_partners, line_number, stored_score};
use super::split_draws::SplitDraws;
use super::{ending, result_cells};
use crate::base::InputError;
use crate::chess::Color;
use crate::formats::spreadsheet::{self, is_missing, whole_number, without_text_marker};
use crate::formats::{Lines, excerpt};
use crate::output::from_text;
use crate::referee::{GameResult, Termination};

/// Keeps sums of game numbers over many files far from overflow.
const LARGEST_NUMBER: u64 = 1 << 48;

/// What is wrong with a row, and how to fix it.
type RowError = (String, &'static str);

/// Reads the lines after the header.
pub(super) fn read(lines: Lines, header: &Header, source: &mut Source) -> Result<(), InputError> {
    let mut records = spreadsheet::reader(Feed::new(lines, header.0.delimiter), header.0.delimiter);
    let mut reader = Reader {
        header,
        source,
        line: 0,
        unreadable: Default::default(),
        non_game_lines: LineList::default(),
        pair_labels: Names::default(),
        has_game_numbers: false,
        unnumbered_line: None,
        is_in_order: true,
        has_opening_numbers: None,
        split_draws: SplitDraws::default(),
    };
    let (mut record, mut usual_width) = (StringRecord::new(), header.0.width);
    while records.read_record(&mut record).map_err(csv_feed::cause_of)? {
        let (cells, feed) = (&record, records.get_mut());
        (reader.line, feed.record_bytes) = (feed.first_line, 0);
        let ends_in_quotes = record.as_slice().ends_with('\n');
        if feed.may_be_cut_short() && (ends_in_quotes || cells.len() < usual_width && !is_blank(cells)) {
            let (file, line) = (feed.lines.name(), reader.line);
            let warning = format!("{file}, line {line}: the last line is cut short, and is left out");
            reader.source.warnings.push(warning);
            break;
        }
        match reader.game(cells) {
            Ok(Some(game)) => {
                usual_width = cells.len().min(header.0.width);
                reader.is_in_order &= follows(&reader.source.games, &game);
                reader.source.games.push(game);
            }
            Ok(None) => {}
            Err((cause, cure)) => return Err(feed.error(cause, cure)),
        }
    }
    reader.finish(records.get_ref().lines.name())
}

fn is_blank(cells: &StringRecord) -> bool {
    cells.iter().all(|cell| cell.trim().is_empty())
}

struct Reader<'a> {
    header: &'a Header,
    source: &'a mut Source,
    line: u64,
    /// By column.
    unreadable: [LineList; COLUMN_NAMES.len()],
    /// Lines that are no game, such as a total.
    non_game_lines: LineList,
    pair_labels: Names,
    has_game_numbers: bool,
    /// The line of the first game that has no number.
    unnumbered_line: Option<u64>,
    is_in_order: bool,
    /// Whether openings are numbers or names, once the first is seen.
    has_opening_numbers: Option<bool>,
    split_draws: SplitDraws,
}

impl Reader<'_> {
    fn game(&mut self, cells: &StringRecord) -> Result<Option<StoredGame>, RowError> {
        let header = self.header;
        let names = [header.cell(cells, Column::White), header.cell(cells, Column::Black)];
        let result = self.result(cells);
        if !matches!(result, Ok(Some(_))) {
            if is_blank(cells) || header.is_repeated_in(cells) {
                return Ok(None);
            }
            if names.contains(&"") {
                self.non_game_lines.add(self.line);
                return Ok(None);
            }
        } else if names.contains(&"") {
            if result_cells::result(header.cell(cells, Column::Result)).is_none() && names == ["", ""] {
                self.non_game_lines.add(self.line);
                return Ok(None);
            }
            return Err(("an engine's name is missing".into(), "fill in both white and black"));
        }
        if (header.0.width..cells.len()).any(|place| !spreadsheet::cell(cells, place).is_empty()) {
            let cause = format!("the row has {} cells and the header {}", cells.len(), header.0.width);
            return Err((cause, "put quotation marks around a cell that holds the delimiter"));
        }
        let engines = names.map(|name| self.source.engines.place(from_text(name)));
        let result = result?;
        self.split_draws.look_at(cells, header, self.line);
        let mut game = StoredGame {
            game: self.game_number(cells),
            pair: self.pair(cells),
            opening: self.opening(cells),
            engines,
            result,
            line: line_number(self.line),
            worker: self.source.workers.place(from_text(header.cell(cells, Column::Worker))),
            ..StoredGame::default()
        };
        self.add_details(cells, &mut game);
        Ok(Some(game))
    }

    /// `None` for an unfinished game.
    fn result(&self, cells: &StringRecord) -> Result<Option<GameResult>, RowError> {
        let (text, points) =
            (self.header.cell(cells, Column::Result), self.header.cell(cells, Column::WhiteScore));
        match (result_cells::result(text), result_cells::white_score(points)) {
            (Some(result), Some(other)) if result != other => {
                Err((format!("result `{text}` contradicts white_score `{points}`"), "correct one of them"))
            }
            (Some(result), _) => Ok(Some(result)),
            _ if text == "*" => Ok(None),
            (None, Some(result)) => Ok(Some(result)),
            _ if is_missing(text) && is_missing(points) => Ok(None),
            _ if is_missing(text) => Err((format!("white_score `{}` is no score", excerpt(points)), "write 1, 0.5 or 0")),
            _ => result_cells::white_score(text).map(Some).ok_or_else(|| {
                let cure = "write 1-0, 0-1 or 1/2-1/2; if a spreadsheet made a date of it, import the column as \
                            text, or add a white_score column of 1, 0.5 and 0";
                (format!("`{}` is not a result", excerpt(text)), cure)
            }),
        }
    }

    /// Reads an optional column. An unreadable cell counts as empty, and is listed in a warning.
    fn optional<T>(
        &mut self,
        cells: &StringRecord,
        column: Column,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Option<T> {
        let cell = self.header.cell(cells, column);
        let value = if cell.is_empty() { return None } else { parse(cell) };
        if value.is_none() && !is_missing(cell) {
            self.unreadable[column as usize].add(self.line);
        }
        value
    }

    fn number<T: TryFrom<i64>>(&mut self, cells: &StringRecord, column: Column) -> Option<T> {
        self.optional(cells, column, |cell| whole_number(cell)?.try_into().ok())
    }

    fn game_number(&mut self, cells: &StringRecord) -> u64 {
        let number = self.number(cells, Column::Game).filter(|&number| number < LARGEST_NUMBER);
        self.has_game_numbers |= number.is_some();
        self.unnumbered_line = self.unnumbered_line.or(number.is_none().then_some(self.line));
        number.unwrap_or(0)
    }

    /// A label such as `A` or `0` gets a temporary number from [`LARGEST_NUMBER`] up; `finish` renumbers it.
    fn pair(&mut self, cells: &StringRecord) -> Option<NonZeroU64> {
        let cell = self.header.cell(cells, Column::Pair);
        NonZeroU64::new(match whole_number(cell).and_then(|number| number.try_into().ok()) {
            Some(number @ 1..LARGEST_NUMBER) => number,
            _ if is_missing(cell) => return None,
            _ => LARGEST_NUMBER + u64::from(self.pair_labels.place(cell)),
        })
    }

    fn opening(&mut self, cells: &StringRecord) -> Option<u32> {
        if self.has_opening_numbers != Some(true) {
            let cell = Some(self.header.cell(cells, Column::Opening)).filter(|cell| !is_missing(cell))?;
            if !*self.has_opening_numbers.get_or_insert_with(|| whole_number(cell).is_some()) {
                return Some(self.source.openings.place(cell) + 1);
            }
        }
        self.number(cells, Column::Opening)
    }

    fn add_details(&mut self, cells: &StringRecord, game: &mut StoredGame) {
        use Column::*;
        let (result, players) = (game.result, [White, Black].map(|side| self.header.cell(cells, side)));
        game.termination =
            self.optional(cells, Termination, |cell| ending_of(cell, players, result)).flatten();
        game.moves_hash = self.optional(cells, MovesHash, |cell| without_text_marker(cell).parse().ok());
        let decimal = |cell: &str| without_text_marker(cell).replace(',', ".").parse::<f32>().ok();
        game.clock_scale = self
            .optional(cells, ClockScale, |cell| decimal(cell).filter(|scale| (0.01..=100.0).contains(scale)));
        game.depths = [WhiteDepth, BlackDepth].map(|column| {
            self.optional(cells, column, |cell| decimal(cell).filter(|depth| (0.0..1e6).contains(depth)))
                .unwrap_or(0.0)
        });
        game.labels = [Run, Date, Limit]
            .map(|column| self.source.labels.optional_place(from_text(self.header.cell(cells, column))));
        game.plies = self.number(cells, Plies);
        game.book_plies = self.number(cells, BookPlies).unwrap_or(0);
        for (side, [nodes, millis, peak, last]) in
            [[WhiteNodes, WhiteMs, WhitePeak, WhiteLast], [BlackNodes, BlackMs, BlackPeak, BlackLast]]
                .into_iter()
                .enumerate()
        {
            game.nodes[side] = self.number(cells, nodes).unwrap_or(0);
            game.millis[side] = self.number(cells, millis).unwrap_or(0);
            game.peak_scores[side] = self.number(cells, peak).map(stored_score);
            game.last_scores[side] = self.number(cells, last).map(stored_score);
        }
        if game.termination.is_some_and(|ending| ending.is_fault()) {
            game.at_fault = self.optional(cells, AtFault, colour_named).or(result.and_then(ending::loser));
            game.unresponsive = self.optional(cells, Unresponsive, boolean).unwrap_or(false);
        }
    }

    fn finish(self, file: &str) -> Result<(), InputError> {
        self.source.warnings.extend(self.split_draws.check(file)?);
        let Source { games, warnings, engines, order_warning, is_unordered, .. } = self.source;
        for (places, column) in self.unreadable.iter().zip(COLUMN_NAMES) {
            warnings.extend(places.warning(
                file,
                "unreadable cell",
                &format!("in column {column} taken as empty"),
            ));
        }
        warnings.extend(self.non_game_lines.warning(file, "line", "with no game passed over"));
        if let Some(line) = self.unnumbered_line.filter(|_| self.has_game_numbers) {
            let cause = "this game has no number, so its place in the order of play is unknown";
            return Err(InputError::new(file, cause, "fill it in, or delete the game column").at_line(line));
        }
        let by_pair = !self.has_game_numbers
            && games.iter().all(|game| game.pair.is_some_and(|pair| pair.get() < LARGEST_NUMBER));
        *is_unordered = !self.has_game_numbers && !by_pair;
        if !self.has_game_numbers {
            for (game, row) in games.iter_mut().zip(1..) {
                game.game = game.pair.filter(|_| by_pair).map_or(row, NonZeroU64::get);
            }
        }
        if !self.is_in_order {
            put_in_order(games, file)?;
        }
        if by_pair {
            games.iter_mut().zip(1..).for_each(|(game, number)| game.game = number);
            *order_warning = games.first().filter(|_| !self.is_in_order).map(|first| {
                let name = &engines.list[first.engines[0] as usize];
                format!(
                    "{file} is sorted and has no game numbers, so taking {name} as the candidate is a guess"
                )
            });
        }
        let mut repeats = LineList::default();
        let is_repeat = |two: &&[StoredGame]| {
            (two[0].game, two[0].engines, two[0].moves_hash)
                == (two[1].game, two[1].engines, two[1].moves_hash)
        };
        games.windows(2).filter(is_repeat).for_each(|two| repeats.add(two[1].line));
        warnings.extend(repeats.warning(
            file,
            "game",
            "with the number and the engines of another counted again; remove rows that were pasted twice",
        ));
        if games.first().is_some_and(|first| first.game == 0) {
            games.iter_mut().for_each(|game| game.game += 1);
        }
        if !self.pair_labels.list.is_empty() {
            for (unit, place) in games.chunk_by_mut(are_partners).zip(1..) {
                unit.iter_mut().for_each(|game| game.pair = game.pair.and(NonZeroU64::new(place)));
            }
        }
        Ok(())
    }
}

/// Whether `game` comes after `earlier` in the order in which a run writes its games.
fn follows(earlier: &[StoredGame], game: &StoredGame) -> bool {
    let Some((last, before)) = earlier.split_last() else { return true };
    let completes_pair = || {
        game.engines == [last.engines[1], last.engines[0]]
            && before.last().is_none_or(|other| other.pair != game.pair)
    };
    last.game <= game.game
        && (last.pair < game.pair || last.pair == game.pair && (game.pair.is_none() || completes_pair()))
}

/// Sorts by game number, but with each pair's second game right after its first.
fn put_in_order(games: &mut Vec<StoredGame>, file: &str) -> Result<(), InputError> {
    games.sort_unstable_by_key(|game| (game.pair, game.opponents(), game.game, game.line));
    for unit in games.chunk_by(are_partners) {
        let (cause, cure) = match unit {
            [first, _, _, ..] => (
                format!("this is a third game in the pair of line {}", first.line),
                "a pair has two games; if files were joined, give each on its own",
            ),
            [first, second] if first.engines == second.engines && first.engines[0] != first.engines[1] => (
                format!("this game has the same pair and colours as that of line {}", first.line),
                "remove a repeated row, or empty the pair column if colours were not swapped",
            ),
            _ => continue,
        };
        return Err(InputError::new(file, cause, cure).at_line(unit[unit.len().min(3) - 1].line.into()));
    }
    let mut units: Vec<&[StoredGame]> = games.chunk_by(are_partners).collect();
    units.sort_by_key(|unit| unit[0].game);
    *games = units.concat();
    Ok(())
}

/// `Some(None)` for PGN's `normal`, which is readable but names no ending.
fn ending_of(cell: &str, players: [&str; 2], result: Option<GameResult>) -> Option<Option<Termination>> {
    let ending = Termination::named(cell).or_else(|| ending::described(cell, players, result?));
    (ending.is_some() || cell.eq_ignore_ascii_case("normal")).then_some(ending)
}

fn colour_named(cell: &str) -> Option<Color> {
    Color::ALL.into_iter().find(|side| cell.eq_ignore_ascii_case(["white", "black"][side.index()]))
}

fn boolean(cell: &str) -> Option<bool> {
    cell.to_lowercase().parse().ok().or_else(|| Some(whole_number(cell)? != 0))
}
