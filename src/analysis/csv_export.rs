//! `analyze --csv`: the columns of `games.csv`, then where, when and how each game was played.

use std::io::{self, Write};

use super::pgn_game::date_of;
use super::pool::{Member, Pool};
use super::source::{StoredGame, limit_text};
use crate::chess::Color;
use crate::model::Row;
use crate::output::games_csv::{self, HEADER, as_text};

const ADDED_COLUMNS: [&str; 6] = ["run", "date", "limit", "mean_depth", "white_depth", "black_depth"];

pub(super) fn write(pool: &Pool, out: &mut dyn Write) -> io::Result<()> {
    // A lone CSV file that has none of the added columns would only gain empty ones.
    let is_bare = matches!(&pool.members[..], [Member { source, .. }] if !source.is_pgn
        && source.run.is_none()
        && source.games.iter().all(|game| game.labels == [None; 3] && game.depths == [0.0; 2]));
    let width = if is_bare { 0 } else { ADDED_COLUMNS.len() };
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    writer.write_record(HEADER.trim_end().split(',').chain(ADDED_COLUMNS.into_iter().take(width)))?;
    for member in &pool.members {
        let mut stored = member.stored_games();
        for game in &member.source.games {
            let mut row = member.row(game);
            let date = stored.complete(&mut row, game.game).and_then(date_of);
            let added = added_cells(member, game, &row, date);
            games_csv::write_row(&row, &pool.names, &added[..width], &mut writer)?;
        }
    }
    writer.flush()
}

fn added_cells(member: &Member, game: &StoredGame, row: &Row, stored_date: Option<String>) -> [String; 6] {
    let source = &member.source;
    let [run, date, limit] =
        game.labels.map(|place| place.map(|place| source.labels.list[place.get() as usize - 1].to_string()));
    let settings = source.run.as_ref().map(|run| &run.settings);
    let started = || settings?.record.started.get(.."2027-01-31".len()).map(str::to_owned);
    let limit_of = |engine: u32| {
        let name = &*source.engines.list[engine as usize];
        Some(settings?.setup.engines.iter().find(|engine| engine.name.trim() == name)?.limits.to_string())
    };
    let runs_limit = limit_of(game.engines[0]).zip(limit_of(game.engines[1]));
    let labels = [
        run.or_else(|| Some(source.label())),
        stored_date.or(date).or_else(started),
        runs_limit.map(|(white, black)| limit_text([&white, &black])).or(limit),
    ];
    let [run, date, limit] = labels.map(|label| as_text(&label.unwrap_or_default()).into_owned());
    let depths = Color::ALL.map(|side| {
        let given = Some(game.depths[side.index()]).filter(|&depth| depth > 0.0);
        // Rounded first, so that the mean is the same when the file is read back.
        row.course
            .as_ref()
            .and_then(|course| course.mean_depth(side))
            .or(given)
            .map(|depth| (depth * 100.0).round() / 100.0)
    });
    let mean =
        depths[0].zip(depths[1]).map(|(white, black)| white.midpoint(black)).or(depths[0]).or(depths[1]);
    let [mean, white, black] = [mean, depths[0], depths[1]]
        .map(|depth| depth.map(|depth| format!("{depth:.2}")).unwrap_or_default());
    [run, date, limit, mean, white, black]
}
