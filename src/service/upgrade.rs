//! Bringing an earlier release's database to today's form. `service.json` has had only one.

use rusqlite::{Connection, TransactionBehavior};

use super::database::FILE;
use crate::base::Error;

/// The version is the number of these that a database has had. Add to the end, and never change one.
const MIGRATIONS: &[&str] = &["
    CREATE TABLE runs (
        id INTEGER PRIMARY KEY, folder TEXT NOT NULL UNIQUE, has_ended INTEGER NOT NULL, time INTEGER NOT NULL,
        status TEXT NOT NULL, kind TEXT NOT NULL, user TEXT NOT NULL, engine TEXT NOT NULL, words TEXT NOT NULL,
        record TEXT NOT NULL
    );
    CREATE INDEX runs_by_time ON runs (has_ended, time, id, status, kind, user, words);
    CREATE INDEX runs_by_engine ON runs (engine, time);
    CREATE TABLE tokens (name TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE);
    CREATE TABLE sessions (
        hash TEXT PRIMARY KEY, name TEXT NOT NULL REFERENCES tokens ON DELETE CASCADE, expires INTEGER NOT NULL
    );
"];

pub(super) fn database(connection: &mut Connection) -> Result<(), Error> {
    migrate(connection, MIGRATIONS)
}

fn migrate(connection: &mut Connection, migrations: &[&str]) -> Result<(), Error> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let version: u32 = transaction.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let newer = || Error::input(format!("{FILE} has version {version}; upgrade runner to read it"));
    for (migration, version) in
        migrations.get(version as usize..).ok_or_else(newer)?.iter().zip(version + 1..)
    {
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "user_version", version)?;
    }
    Ok(transaction.commit()?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::service::Database;

    #[test]
    fn a_migration_keeps_the_data_and_happens_once_or_not_at_all() {
        let folder = tempfile::tempdir().unwrap();
        let mut database = Database::open(folder.path()).unwrap();
        let token = database.add_token("ada").unwrap();
        let later = [MIGRATIONS, &["ALTER TABLE tokens ADD COLUMN role TEXT DEFAULT 'all'"]].concat();
        assert!(migrate(&mut database.0, &[&later[..], &["NONSENSE"]].concat()).is_err());
        assert!(database.texts("SELECT role FROM tokens", []).is_err());
        for _ in 0..2 {
            migrate(&mut database.0, &later).unwrap();
        }
        assert_eq!(database.texts("SELECT role FROM tokens", []).unwrap(), ["all"]);
        assert_eq!(database.user_of_token(&token).unwrap().as_deref(), Some("ada"));
        assert!(Database::open(folder.path()).err().unwrap().to_string().contains("upgrade runner"));
    }
}
