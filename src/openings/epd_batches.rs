//! Checks an EPD book's lines on several threads, and hands their openings over in order.

use std::collections::VecDeque;
use std::thread;

use super::format::is_blank_or_comment;
use super::{Unusable, epd};
use crate::chess::{PackedPosition, Variant};
use crate::input::{InputError, Lines};
use crate::os;

/// Each batch gets a thread, so it holds far more work than starting one is.
const BATCH_LINES: usize = 8192;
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
        let result_of = |thread: thread::ScopedJoinHandle<'_, Vec<Checked>>| {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        loop {
            let mut batch = Batch::default();
            let has_more = batch.fill(lines);
            if !matches!(has_more, Ok(true)) {
                let last = batch.check(file, variant);
                running.into_iter().flat_map(result_of).chain(last).try_for_each(take)?;
                return has_more.map(drop);
            }
            let started = thread::Builder::new().spawn_scoped(scope, move || batch.check(file, variant));
            running.push_back(started.map_err(|cause| {
                lines.error(format!("cannot start a thread to check it: {cause}"), "raise `ulimit -u`")
            })?);
            if running.len() > threads {
                running.pop_front().into_iter().flat_map(result_of).try_for_each(&mut take)?;
            }
        }
    })
}

#[derive(Default)]
struct Batch {
    text: String,
    /// Each line's number in the file, and where it ends in `text`.
    lines: Vec<(u64, usize)>,
}

impl Batch {
    /// Whether the file goes on.
    fn fill(&mut self, lines: &mut Lines) -> Result<bool, InputError> {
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

    fn check(&self, file: &str, variant: Variant) -> Vec<Checked> {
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
        self.lines.iter().map(check).collect()
    }
}
