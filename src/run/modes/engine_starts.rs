//! Start positions from the engine's own `genfens` command, in batches that the seed decides.
//!
//! The run's folder keeps them, so that a resumed run need not ask for them again.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use crate::base::{Error, mix, os};
use crate::chess::Position;
use crate::model::{GameSettings, Settings};
use crate::output::GENFENS_FILE;
use crate::workers;

/// Enough for the engine's start to cost little. Stored runs depend on it.
const BATCH: usize = 64;

struct Command {
    setup: GameSettings,
    book: Option<PathBuf>,
    words: String,
    cancelled: AtomicBool,
}

pub(super) struct EngineStarts {
    command: Arc<Command>,
    seed: u64,
    /// What the folder has and this has not read yet.
    stored: Option<io::Lines<BufReader<File>>>,
    /// The length of the whole batches that have been read from there or written.
    stored_bytes: u64,
    unsaved: String,
    ready: VecDeque<Position>,
    /// The batches that have been taken into `ready`, and those that follow.
    batches: u64,
    coming: VecDeque<JoinHandle<Result<Vec<Position>, Error>>>,
    /// Grows while the games have to wait.
    most_coming: usize,
    pub(super) failure: Option<String>,
}

impl EngineStarts {
    pub(super) fn new(settings: &Settings, words: &str) -> Self {
        let (setup, book) = (settings.setup.clone(), settings.openings.file.as_deref().map(os::real_path));
        Self {
            command: Arc::new(Command {
                setup,
                book,
                words: words.into(),
                cancelled: AtomicBool::new(false),
            }),
            seed: settings.seed,
            stored: None,
            stored_bytes: 0,
            unsaved: String::new(),
            ready: VecDeque::new(),
            batches: 0,
            coming: VecDeque::new(),
            most_coming: 0,
            failure: None,
        }
    }

    /// Call it before the first position is taken.
    pub(super) fn recover(&mut self, folder: &Path) {
        self.stored = File::open(folder.join(GENFENS_FILE)).ok().map(|file| BufReader::new(file).lines());
    }

    /// `None` while the engine is at work, or once it has failed.
    pub(super) fn next(&mut self) -> Option<Position> {
        if self.ready.is_empty() && self.failure.is_none() {
            match self.next_batch() {
                Ok(batch) => {
                    self.batches += u64::from(!batch.is_empty());
                    self.ready = batch.into();
                }
                Err(error) => self.failure = Some(error.to_string()),
            }
        }
        self.ready.pop_front()
    }

    fn next_batch(&mut self) -> Result<Vec<Position>, Error> {
        if let Some(batch) = self.stored_batch() {
            return Ok(batch);
        }
        self.stored = None;
        let Some(thread) = self.coming.pop_front_if(|thread| thread.is_finished()) else {
            self.most_coming = (self.most_coming + 1).min(os::cores());
            return self.ask_ahead(self.batches).map(|()| Vec::new());
        };
        let batch = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        self.unsaved += &lines_of(&batch);
        self.ask_ahead(self.batches + 1).map(|()| batch)
    }

    /// `None` at the file's end, or where a kill has torn it.
    fn stored_batch(&mut self) -> Option<Vec<Position>> {
        let (lines, variant) = (self.stored.as_mut()?, self.command.setup.variant);
        let read = |line: io::Result<String>| Position::from_fen(line.ok()?.strip_suffix(';')?, variant).ok();
        let batch: Vec<_> = lines.take(BATCH).map_while(read).collect();
        (batch.len() == BATCH).then(|| {
            self.stored_bytes += lines_of(&batch).len() as u64;
            batch
        })
    }

    /// `first` is the number of the oldest batch that is coming.
    fn ask_ahead(&mut self, first: u64) -> Result<(), Error> {
        while self.coming.len() < self.most_coming {
            // Some engines read the seed as an `int`.
            let (command, seed) =
                (Arc::clone(&self.command), mix(self.seed, first + self.coming.len() as u64) >> 33);
            let ask = move || {
                let Command { setup, book, words, cancelled } = &*command;
                workers::with_launch(setup, cancelled, |launch| {
                    launch.genfens(BATCH, seed, book.as_deref(), words)
                })
            };
            self.coming.push_back(thread::Builder::new().spawn(ask).map_err(Error::no_thread)?);
        }
        Ok(())
    }

    pub(super) fn save(&mut self, folder: &Path) -> Result<(), Error> {
        if self.unsaved.is_empty() {
            return Ok(());
        }
        let path = folder.join(GENFENS_FILE);
        let write = || {
            let mut file = File::options().write(true).create(true).truncate(false).open(&path)?;
            file.set_len(self.stored_bytes)?;
            file.seek(SeekFrom::End(0))?;
            file.write_all(self.unsaved.as_bytes()).and_then(|()| file.sync_data())
        };
        write().map_err(|cause| Error::cannot_write(&path, cause))?;
        self.stored_bytes += std::mem::take(&mut self.unsaved).len() as u64;
        Ok(())
    }
}

/// The semicolon shows that a line is whole.
fn lines_of(batch: &[Position]) -> String {
    batch.iter().map(|position| position.fen() + ";\n").collect()
}

impl Drop for EngineStarts {
    fn drop(&mut self) {
        self.command.cancelled.store(true, Ordering::Relaxed);
        self.coming.drain(..).for_each(|thread| drop(thread.join()));
    }
}
