//! Tokens, and the sessions that browsers trade them for. Only their hashes are stored.

use rusqlite::params;
use sha2::{Digest, Sha256};

use super::database::Database;
use super::now;
use crate::base::Error;
use crate::model::check_name;

pub(super) const SESSION_SECONDS: i64 = 30 * 24 * 3600;

fn new_secret() -> Result<String, Error> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes)
        .map_err(|cause| Error::aborted(format!("the system gives no random bytes: {cause}")))?;
    Ok(hex::encode(bytes))
}

/// A quick hash is enough, since a secret is too long to guess.
fn hash(secret: &str) -> String {
    hex::encode(Sha256::digest(secret.trim()))
}

impl Database {
    pub(crate) fn add_token(&self, name: &str) -> Result<String, Error> {
        check_name(name).map_err(Error::input)?;
        let token = new_secret()?;
        match self
            .0
            .execute("INSERT OR IGNORE INTO tokens (name, hash) VALUES (?, ?)", [name, &hash(&token)])?
        {
            0 => Err(Error::input(format!(
                "{name} has a token already; remove it first, or choose another name"
            ))),
            _ => Ok(token),
        }
    }

    pub(crate) fn remove_token(&self, name: &str) -> Result<(), Error> {
        match self.0.execute("DELETE FROM tokens WHERE name = ?", [name])? {
            0 => Err(Error::input(format!("{name:?} has no token; `runner token list` gives the names"))),
            _ => Ok(()),
        }
    }

    pub(crate) fn token_names(&self) -> Result<Vec<String>, Error> {
        self.texts("SELECT name FROM tokens ORDER BY name", [])
    }

    pub(super) fn user_of_token(&self, token: &str) -> Result<Option<String>, Error> {
        Ok(self.texts("SELECT name FROM tokens WHERE hash = ?", [hash(token)])?.pop())
    }

    pub(super) fn user_of_session(&self, session: &str) -> Result<Option<String>, Error> {
        Ok(self
            .texts("SELECT name FROM sessions WHERE hash = ? AND expires > ?", params![hash(session), now()])?
            .pop())
    }

    pub(super) fn open_session(&self, user: &str) -> Result<String, Error> {
        let session = new_secret()?;
        self.0.execute("DELETE FROM sessions WHERE expires <= ?", [now()])?;
        self.0.execute(
            "INSERT INTO sessions VALUES (?, ?, ?)",
            params![hash(&session), user, now() + SESSION_SECONDS],
        )?;
        Ok(session)
    }

    pub(super) fn close_session(&self, session: &str) -> Result<(), Error> {
        Ok(self.0.execute("DELETE FROM sessions WHERE hash = ?", [hash(session)]).map(drop)?)
    }
}
