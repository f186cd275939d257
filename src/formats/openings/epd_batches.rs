//! Checks an EPD book's lines on several threads, and hands their openings over in order.

use std::collections::VecDeque;
use std::thread;

use super::format::is_blank_or_comment;
use super::{Unusable, epd};
use crate::base::{InputError, os};
use crate::chess::{PackedPosition, Variant};
use crate::formats::Lines;

/// Each batch gets a thread, so it holds far more work than starting one is.
const BATCH_LINES: usize = 16_384;
const BATCH_BYTES: usize = 1 << 20;
/// Reading and hashing the file keeps no more than this many busy.
const MOST_THREADS: usize = 4;

type Checked = Result<PackedPosition, Unusable>;

/// Reads from the current line on. A fault of the file comes after every opening before it.
pub(super) fn read(
    lines: &mut Lines,
    variant: Variant,
    mut take: impl FnMut(Checked) -> Result<(), InputError>,
) -> Result<(), InputError> {
    let (file, threads) = (&lines.name().to_owned(), os::cores().min(MOST_THREADS));
    thread::scope(|scope| {
        let mut running = VecDeque::new();
        let result_of = |thread: thread::ScopedJoinHandle<'_, Batch>| {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        let mut batch = Batch::default();
        loop {
            let has_more = batch.fill(lines);
            if !matches!(has_more, Ok(true)) {
                let last = batch.checked(file, variant);
                let batches = running.into_iter().map(result_of).chain([last]);
                batches.flat_map(|batch| batch.results).try_for_each(take)?;
                return has_more.map(drop);
            }
            let full = std::mem::take(&mut batch);
            let started = thread::Builder::new().spawn_scoped(scope, move || full.checked(file, variant));
            running.push_back(started.map_err(|cause| {
                lines.error(format!("cannot start a thread to check it: {cause}"), "raise `ulimit -u`")
            })?);
            // Its memory is used again, since fresh pages cost as much as reading the file does.
            if running.len() > threads
                && let Some(oldest) = running.pop_front()
            {
                batch = result_of(oldest);
                batch.results.drain(..).try_for_each(&mut take)?;
            }
        }
    })
}

#[derive(Default)]
struct Batch {
    text: String,
    /// Each line's number in the file, and where it ends in `text`.
    lines: Vec<(u64, usize)>,
    results: Vec<Checked>,
}

impl Batch {
    /// Whether the file goes on.
    fn fill(&mut self, lines: &mut Lines) -> Result<bool, InputError> {
        self.text.clear();
        self.lines.clear();
        while self.lines.len() < BATCH_LINES && self.text.len() < BATCH_BYTES {
            let line = lines.line().trim();
            if !is_blank_or_comment(line) {
                self.text.push_str(line);
                self.lines.push((lines.number(), self.text.len()));
            }
            if lines.next_line()?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn checked(mut self, file: &str, variant: Variant) -> Self {
        let mut start = 0;
        let check = |&(line, end): &(u64, usize)| {
            let text = &self.text[std::mem::replace(&mut start, end)..end];
            // Most books are bare FENs, which need no splitting.
            if !text.ends_with(';')
                && let Some(position) = PackedPosition::playable_from_fen(text, variant)
            {
                return Ok(position);
            }
            match epd::parse(text, variant) {
                Ok(position) if position.is_over() => Err(Unusable::Over { line }),
                Ok(position) => Ok(position.pack()),
                Err(bad) => Err(bad.at(file, line, text).into()),
            }
        };
        self.results.extend(self.lines.iter().map(check));
        self
    }
}
