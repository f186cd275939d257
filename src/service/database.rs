//! SQLite: the index of the runs, and the tokens.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, Params, params};

use super::record::Record;
use super::upgrade;
use crate::base::{Error, os};

pub(super) const FILE: &str = "runner.db";
pub(super) const PAGE_RUNS: usize = 25;
const MOST_PROGRESS_RUNS: usize = 2000;
const MOST_WORDS: usize = 20;

/// With the file that it has open, which is closed last, since closing it would drop SQLite's locks.
pub(crate) struct Database(pub(super) Connection, File);

/// Each is ignored if it is empty.
#[derive(Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub(super) struct Search {
    /// Words that must all occur.
    pub(super) q: String,
    /// A state, or `passed`, `rejected`, `undecided` or `cancelled`.
    pub(super) state: String,
    pub(super) kind: String,
    pub(super) user: String,
    /// From 1.
    pub(super) page: u32,
}

const MATCHES: &str = "instr(status, ?1) AND ?2 IN ('', kind) AND ?3 IN ('', user)
                       AND NOT EXISTS (SELECT 1 FROM json_each(?4) WHERE NOT instr(words, value))";

impl Search {
    /// In JSON. `#1` is not to find `#12`.
    fn words(&self) -> String {
        let whole =
            |word: &str| format!("{}{}", word.to_lowercase(), if word.starts_with('#') { " " } else { "" });
        serde_json::Value::from_iter(self.q.split_whitespace().take(MOST_WORDS).map(whole)).to_string()
    }
}

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase};
        let is_damaged = matches!(cause.sqlite_error_code(), Some(DatabaseCorrupt | NotADatabase));
        let cure = if is_damaged { "; delete it, and add the tokens again" } else { "" };
        Self::aborted(format!("{FILE}: {cause}{cure}"))
    }
}

impl Database {
    pub(crate) fn open(folder: &Path) -> Result<Self, Error> {
        fs::create_dir_all(folder)
            .map_err(|cause| Error::input(format!("cannot make the folder {}: {cause}", folder.display())))?;
        let files = ["", "-wal", "-shm"].map(|ending| folder.join(format!("{FILE}{ending}")));
        // A service may still be using those of a database that was deleted.
        if !files[0].exists() {
            files[1..].iter().for_each(|file| drop(fs::remove_file(file)));
        }
        let mut connection = Connection::open(&files[0])?;
        let file = os::open_entry(&files[0]).map_err(|cause| Error::cannot_write(&files[0], cause))?;
        files.iter().for_each(|file| os::make_private(file));
        connection.busy_timeout(Duration::from_secs(10))?;
        connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON")?;
        upgrade::database(&mut connection)?;
        Ok(Self(connection, file))
    }

    /// False once its file has been deleted or replaced.
    pub(super) fn is_in(&self, folder: &Path) -> bool {
        os::is_same_file(&self.1, &folder.join(FILE))
    }

    pub(super) fn save(&self, record: &Record) -> Result<(), Error> {
        let Record { id, folder, state, note, user, kind, figures, revisions, .. } = record;
        let commits = revisions.iter().flat_map(|revision| {
            let tags = revision.place.iter().flat_map(|place| &place.tags);
            revision
                .commit
                .iter()
                .chain(&revision.branch)
                .chain(tags)
                .chain([&revision.subject])
                .map(String::as_str)
        });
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
            serde_json::from_slice(text.as_bytes())
                .map_err(|cause| Error::aborted(format!("{FILE}: {cause}")))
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

    /// Of the runs that match, whether or not they have ended.
    pub(super) fn count(&self, search: &Search) -> Result<u64, Error> {
        let query = format!("SELECT count(*) FROM runs WHERE has_ended IN (0, 1) AND {MATCHES}");
        let values = params![search.state, search.kind, search.user, search.words()];
        Ok(self.0.query_row(&query, values, |row| row.get::<_, i64>(0))? as u64)
    }

    /// The newest first, and whether there are more. Those that have not ended come before the rest, unless
    /// `only_ended`.
    pub(super) fn search(&self, search: &Search, only_ended: bool) -> Result<(Vec<Record>, bool), Error> {
        let query = format!(
            "SELECT record FROM runs JOIN (SELECT id FROM runs WHERE {MATCHES} AND has_ended = ?5
             ORDER BY time DESC, id DESC LIMIT ?6 OFFSET ?7) USING (id) ORDER BY time DESC, id DESC"
        );
        let find = |has_ended: bool, most: i64, skipped: usize| {
            let Search { state, kind, user, .. } = search;
            self.records(&query, params![state, kind, user, search.words(), has_ended, most, skipped as i64])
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

    /// The name by which a repository is known here. It is `proposed` if the repository is new, unless another has that.
    pub(super) fn engine_name(&self, proposed: String, root_commit: Option<&str>) -> Result<String, Error> {
        let Some(root) = root_commit else { return Ok(proposed) };
        let query = "SELECT engine FROM runs WHERE record ->> 'root_commit' = ? ORDER BY id DESC LIMIT 1";
        if let Some(known) = self.texts(query, [root])?.pop() {
            return Ok(known);
        }
        let query =
            "SELECT engine FROM runs WHERE engine = ? AND record ->> 'root_commit' IS NOT NULL LIMIT 1";
        Ok(if self.texts(query, [&proposed])?.is_empty() {
            proposed
        } else {
            format!("{proposed}-{root:.4}")
        })
    }

    /// An engine's last finished matches and gates, the oldest first.
    pub(super) fn progress(&self, engine: &str) -> Result<Vec<Record>, Error> {
        let query = "SELECT record FROM runs WHERE engine = ? AND status LIKE 'finished%' AND kind IN ('match', 'gate')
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
