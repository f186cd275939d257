//! SQLite: the index of the runs, and the tokens.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, Params, params};

use super::record::Record;
use super::upgrade;
use crate::base::{Error, os};

pub(super) const FILE: &str = "runner.db";
pub(super) const PAGE_RUNS: usize = 25;
const MOST_PROGRESS_RUNS: usize = 500;

pub(crate) struct Database(pub(super) Connection);

/// Each is ignored if it is empty.
#[derive(Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub(super) struct Search {
    /// Words that must all occur.
    pub(super) q: String,
    /// A state, or `passed`, `rejected` or `undecided`.
    pub(super) state: String,
    pub(super) kind: String,
    pub(super) user: String,
    /// From 1.
    pub(super) page: u32,
}

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        Self::aborted(format!("{FILE}: {cause}; if it is damaged, delete it and add the tokens again"))
    }
}

impl Database {
    pub(crate) fn open(folder: &Path) -> Result<Self, Error> {
        std::fs::create_dir_all(folder)
            .map_err(|cause| Error::input(format!("cannot make the folder {}: {cause}", folder.display())))?;
        let mut connection = Connection::open(folder.join(FILE))?;
        ["", "-wal", "-shm"]
            .iter()
            .for_each(|ending| os::make_private(&folder.join(format!("{FILE}{ending}"))));
        connection.busy_timeout(Duration::from_secs(10))?;
        connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON")?;
        upgrade::database(&mut connection)?;
        Ok(Self(connection))
    }

    pub(super) fn save(&self, record: &Record) -> Result<(), Error> {
        let Record { id, folder, state, note, user, kind, figures, revisions, .. } = record;
        let commits = revisions
            .iter()
            .map(|revision| format!("{} {}", revision.commit.as_deref().unwrap_or(""), revision.subject));
        let (preset, commits) =
            (record.preset.as_deref().unwrap_or(""), commits.collect::<Vec<_>>().join(" "));
        let words = format!(
            "#{id} {folder} {note} {user} {} {} {} {preset} {commits}",
            record.title(),
            figures.engines.join(" "),
            figures.limit
        );
        self.0.execute(
            "INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                *id as i64,
                folder,
                state.has_ended(),
                record.ended.unwrap_or(record.created),
                format!("{state} {}", record.outcome().unwrap_or("")),
                kind,
                user,
                record.repository.as_ref().or(figures.engines.first()).map_or("", String::as_str),
                words.to_lowercase(),
                serde_json::to_string(record).map_err(Error::aborted)?,
            ],
        )?;
        Ok(())
    }

    pub(super) fn forget(&self, id: u64) -> Result<(), Error> {
        Ok(self.0.execute("DELETE FROM runs WHERE id = ?", [id as i64]).map(drop)?)
    }

    fn records(&self, query: &str, values: impl Params) -> Result<Vec<Record>, Error> {
        let read = |text: &String| {
            serde_json::from_str(text).map_err(|cause| Error::aborted(format!("{FILE}: {cause}")))
        };
        self.texts(query, values)?.iter().map(read).collect()
    }

    pub(super) fn texts(&self, query: &str, values: impl Params) -> Result<Vec<String>, Error> {
        Ok(self.0.prepare(query)?.query_map(values, |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    pub(super) fn run(&self, id: u64) -> Result<Option<Record>, Error> {
        Ok(self.records("SELECT record FROM runs WHERE id = ?", [id as i64])?.pop())
    }

    /// The run of the preset after this one's.
    pub(super) fn follower_of(&self, id: u64) -> Result<Option<Record>, Error> {
        let later = self.records("SELECT record FROM runs WHERE id > ?", [id as i64])?;
        Ok(later.into_iter().rfind(|run| run.previous == Some(id)))
    }

    /// The highest priority first, and then the oldest.
    pub(super) fn unfinished(&self) -> Result<Vec<Record>, Error> {
        let mut runs = self.records("SELECT record FROM runs WHERE has_ended = 0", [])?;
        runs.sort_by_key(|run| (run.stopped, -run.priority, run.id));
        Ok(runs)
    }

    /// The newest first, and whether there are more. Those that have not ended come before the rest, unless
    /// `only_ended`.
    pub(super) fn search(&self, search: &Search, only_ended: bool) -> Result<(Vec<Record>, bool), Error> {
        let words =
            serde_json::json!(search.q.to_lowercase().split_whitespace().take(20).collect::<Vec<_>>());
        let query = "SELECT id FROM runs WHERE has_ended = ?1 AND instr(status, ?2) AND ?3 IN ('', kind) AND ?4 IN ('', user)
                     AND NOT EXISTS (SELECT 1 FROM json_each(?5) WHERE NOT instr(words, value)) ORDER BY time DESC, id DESC";
        let query = format!(
            "SELECT record FROM runs JOIN ({query} LIMIT ?6 OFFSET ?7) USING (id) ORDER BY time DESC, id DESC"
        );
        let find = |has_ended: bool, most: i64, skipped: usize| {
            self.records(
                &query,
                params![
                    has_ended,
                    search.state,
                    search.kind,
                    search.user,
                    words.to_string(),
                    most,
                    skipped as i64
                ],
            )
        };
        let skipped = search.page.saturating_sub(1) as usize * PAGE_RUNS;
        let unfinished = if only_ended { Vec::new() } else { find(false, -1, 0)? };
        let ended = find(true, PAGE_RUNS as i64 + 1, skipped.saturating_sub(unfinished.len()))?;
        let mut runs: Vec<Record> = unfinished.into_iter().skip(skipped).chain(ended).collect();
        let has_more = runs.len() > PAGE_RUNS;
        runs.truncate(PAGE_RUNS);
        Ok((runs, has_more))
    }

    /// The one that played last comes first.
    pub(super) fn engines(&self) -> Result<Vec<String>, Error> {
        self.texts(
            "SELECT engine FROM runs WHERE engine != '' GROUP BY engine ORDER BY max(time) DESC LIMIT 100",
            [],
        )
    }

    /// An engine's last passed tests and fixed-length matches, the oldest first.
    pub(super) fn progress(&self, engine: &str) -> Result<Vec<Record>, Error> {
        let query = "SELECT record FROM runs WHERE engine = ? AND (status = 'finished passed' OR status = 'finished ' AND kind = 'match')
                     ORDER BY time DESC, id DESC LIMIT ?";
        Ok(self.records(query, params![engine, MOST_PROGRESS_RUNS as i64])?.into_iter().rev().collect())
    }

    pub(super) fn folders(&self) -> Result<HashMap<String, u64>, Error> {
        let mut statement = self.0.prepare("SELECT folder, id FROM runs")?;
        Ok(statement
            .query_map([], |row| Ok((row.get(0)?, row.get::<_, i64>(1)? as u64)))?
            .collect::<Result<_, _>>()?)
    }

    pub(super) fn highest_id(&self) -> Result<u64, Error> {
        Ok(self.0.query_row("SELECT coalesce(max(id), 0) FROM runs", [], |row| row.get::<_, i64>(0))? as u64)
    }
}
