//! Asking an engine for start positions, by OpenBench's convention.

use std::path::Path;
use std::time::Instant;

use super::connection::{NoAnswer, Until};
use super::handshake::Launch;
use crate::base::{Error, printable};
use crate::chess::Position;

const PREFIX: &[u8] = b"info string genfens ";

impl Launch<'_> {
    /// Runs the program with the command as its argument. Its timeout holds for each position.
    pub(crate) fn genfens(
        &self,
        count: usize,
        seed: u64,
        book: Option<&Path>,
        words: &str,
    ) -> Result<Vec<Position>, Error> {
        let book = book.map_or("None".into(), Path::to_string_lossy);
        let command = format!("genfens {count} seed {seed} book {book} {words}");
        let (mut connection, mut positions) = (self.spawn(&[command.trim_end(), "quit"])?, Vec::new());
        let mut until = Until { deadline: Instant::now() + self.timeout, cancelled: self.cancelled };
        while positions.len() < count {
            let given = positions.len();
            let failed = |how: String| {
                Error::aborted(format!(
                    "{}: with the argument `{}` it gave {given} positions and then {how}; it should print {count} \
                     lines of `info string genfens FEN`",
                    self.name,
                    command.trim_end()
                ))
            };
            let line = connection.next_line(until).map_err(|why| match why {
                NoAnswer::Deadline => failed(format!("nothing for {} s", self.timeout.as_secs_f64())),
                NoAnswer::Ended(how) => failed(how.to_string()),
                NoAnswer::Cancelled => Error::aborted("the run was stopped"),
            })?;
            let Some(fen) = line.strip_prefix(PREFIX).map(String::from_utf8_lossy) else { continue };
            let read = Position::from_stale_fen(fen.trim(), self.variant);
            positions.push(read.map_err(|cause| failed(format!("`{}` ({cause})", printable(&fen, 100))))?.0);
            until.deadline = Instant::now() + self.timeout;
        }
        Ok(positions)
    }
}
