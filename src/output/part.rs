//! A part: the file in which a shard reports as it plays.
//!
//! Its first line names the format and the run. Each entry follows as its length, the CRC-32C of those four
//! bytes, the CRC-32C of its content, and the content in postcard. So a kill, which only cuts the file short,
//! can be told from damage.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use crc32c::crc32c;
use serde::{Deserialize, Serialize};
use tempfile::TempPath;

use crate::base::{Error, os};
use crate::model::{MOST_SHARDS, ShardId};
use crate::referee::GameRecord;
use crate::workers::remote::WireJob;
use crate::workers::signature::Comparison;

/// In a shard's folder.
const PART: &str = "games.part";
/// In a run's folder: the games that lie beyond a gap.
pub(super) const WAITING: &str = "waiting.part";
const MARK: &str = "runner part";
/// Any change to [`PartEntry`] or to a type in it makes a new format, and the old one must still be read.
const FORMAT: &str = "1";
const LONGEST_FIRST_LINE: u64 = 100;
const LARGEST_ENTRY: u32 = 64 << 20;

#[derive(Serialize, Deserialize)]
pub(crate) struct PartEntry {
    pub(crate) shard: ShardId,
    /// Since the shard's first game began.
    pub(crate) seconds: f64,
    pub(crate) event: ShardEvent,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum ShardEvent {
    /// With the games that it plays at once.
    Began(u32),
    Played {
        job: WireJob,
        clock_scale: Option<f64>,
        games: Vec<GameRecord>,
    },
    /// Why it cannot play, or play on.
    Refused(String),
    /// With what its engines' signatures showed after the last game.
    Ended(Comparison),
}

pub(crate) struct PartWriter {
    path: PathBuf,
    file: BufWriter<File>,
}

impl PartWriter {
    /// A shard's own. One of the same run that is there already is added to, since it may not have been merged.
    pub(crate) fn open(folder: &Path, run: &str) -> Result<Self, Error> {
        let (path, mut length) = (folder.join(PART), 0);
        let size = || fs::metadata(&path).map_or(0, |file| file.len());
        let size_when_read = size();
        if let Some(mut part) = path.exists().then(|| PartReader::open(folder, run)).transpose()?.flatten() {
            length = part.offset;
            while part.next_entry()?.is_some() {
                length = part.offset;
            }
        }
        let unwritable = |cause| Error::cannot_write(&path, cause);
        fs::create_dir_all(folder).map_err(unwritable)?;
        let mut file =
            File::options().write(true).create(true).truncate(false).open(&path).map_err(unwritable)?;
        if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) || size() != size_when_read {
            return Err(Error::input(format!(
                "another shard is writing {}; give each its own --out",
                folder.display()
            )));
        }
        file.set_len(length).and_then(|()| file.seek(SeekFrom::End(0))).map_err(unwritable)?;
        if length == 0 { Self::begin(path, file, run) } else { Ok(Self { path, file: BufWriter::new(file) }) }
    }

    /// One that takes the place of a run's waiting games, once it is given to [`Self::replace_waiting`].
    pub(crate) fn draft_waiting(folder: &Path, run: &str) -> Result<Self, Error> {
        let path = folder.join(WAITING).with_added_extension("new");
        let file = File::create(&path).map_err(|cause| Error::cannot_write(&path, cause))?;
        Self::begin(path, file, run)
    }

    fn begin(path: PathBuf, file: File, run: &str) -> Result<Self, Error> {
        let mut part = Self { path, file: BufWriter::new(file) };
        part.write(&[format!("{MARK} {FORMAT} {run}\n").as_bytes()]).map(|()| part)
    }

    /// The entry outlasts a kill from here on.
    pub(crate) fn add(&mut self, entry: &PartEntry) -> Result<(), Error> {
        let content = postcard::to_stdvec(entry).expect("an entry holds only sequences of known length");
        let length = (content.len() as u32).to_le_bytes();
        self.write(&[&length, &crc32c(&length).to_le_bytes(), &crc32c(&content).to_le_bytes(), &content])
    }

    fn write(&mut self, pieces: &[&[u8]]) -> Result<(), Error> {
        let written = pieces.iter().try_for_each(|piece| self.file.write_all(piece));
        written.and_then(|()| self.file.flush()).map_err(|cause| Error::cannot_write(&self.path, cause))
    }

    pub(crate) fn close(self) -> Result<(), Error> {
        self.file.get_ref().sync_data().map_err(|cause| Error::cannot_write(&self.path, cause))
    }

    pub(crate) fn replace_waiting(self) -> Result<(), Error> {
        let (draft, path) = (self.path.clone(), self.path.with_file_name(WAITING));
        self.close()?;
        let replaced = TempPath::try_from_path(draft).and_then(|draft| os::persist(draft, &path));
        replaced.map_err(|cause| Error::cannot_write(&path, cause))
    }
}

pub(crate) fn remove_waiting(folder: &Path) {
    let _ = os::retry_while_held(|| fs::remove_file(folder.join(WAITING)));
}

pub(crate) struct PartReader {
    /// As the user named it.
    name: PathBuf,
    file: BufReader<File>,
    offset: u64,
}

impl PartReader {
    /// From a shard's folder, or the file in it. `None` if the shard was killed before it wrote a line.
    pub(crate) fn open(part: &Path, run: &str) -> Result<Option<Self>, Error> {
        if fs::read_dir(part).is_ok_and(|mut files| files.next().is_none()) {
            return Ok(None);
        }
        let refuse = |why: &str| Error::input(format!("{} {why}", part.display()));
        let unreadable = |cause| refuse(&format!("holds no part ({cause}); give the --out of a shard"));
        let path = if part.is_dir() { part.join(PART) } else { part.into() };
        let (mut file, mut line) = (BufReader::new(File::open(path).map_err(unreadable)?), Vec::new());
        let offset =
            file.by_ref().take(LONGEST_FIRST_LINE).read_until(b'\n', &mut line).map_err(unreadable)? as u64;
        let line = String::from_utf8_lossy(&line);
        let fields =
            line.strip_prefix(MARK).and_then(|rest| rest.strip_suffix('\n')?.trim_start().split_once(' '));
        match fields {
            Some((FORMAT, id)) if id == run => Ok(Some(Self { name: part.into(), file, offset })),
            Some((FORMAT, _)) => Err(refuse("is a part of another run, or is damaged; remove it")),
            Some(_) => Err(refuse("is a part from a later release; upgrade runner to merge it")),
            None if line.is_empty() => Ok(None),
            None => Err(refuse("is not a part, or is damaged; give the --out of a shard")),
        }
    }

    /// The waiting games of a run's folder, if it has any.
    pub(crate) fn open_waiting(folder: &Path, run: &str) -> Result<Option<Self>, Error> {
        let path = folder.join(WAITING);
        if path.exists() { Self::open(&path, run) } else { Ok(None) }
    }

    /// The next whole entry, with the offset by which to read it again.
    pub(crate) fn next_entry(&mut self) -> Result<Option<(u64, PartEntry)>, Error> {
        let (offset, mut head) = (self.offset, [[0; 4]; 3]);
        // A power cut may leave zeros at the end.
        if !self.fill(head.as_flattened_mut())? || head == [[0; 4]; 3] {
            return Ok(None);
        }
        let [length, length_check, content_check] = head.map(u32::from_le_bytes);
        if crc32c(&head[0]) != length_check || length > LARGEST_ENTRY {
            return Err(self.damaged(offset));
        }
        let mut content = vec![0; length as usize];
        if !self.fill(&mut content)? {
            return Ok(None);
        }
        let is_possible = |PartEntry { shard, seconds, .. }: &PartEntry| {
            let has_place = (1..=shard.of).contains(&shard.number) && shard.of <= MOST_SHARDS;
            has_place && shard.wave < u32::MAX && (0.0..1e9).contains(seconds)
        };
        let entry = (crc32c(&content) == content_check).then(|| postcard::from_bytes(&content).ok());
        entry
            .flatten()
            .filter(is_possible)
            .map(|entry| Some((offset, entry)))
            .ok_or_else(|| self.damaged(offset))
    }

    pub(crate) fn entry_at(&mut self, offset: u64) -> Result<PartEntry, Error> {
        if offset != self.offset {
            self.offset = self.file.seek(SeekFrom::Start(offset)).map_err(|cause| self.unreadable(&cause))?;
        }
        self.next_entry()?.map(|(_, entry)| entry).ok_or_else(|| self.damaged(offset))
    }

    /// False where the file ends first.
    fn fill(&mut self, bytes: &mut [u8]) -> Result<bool, Error> {
        self.offset += bytes.len() as u64;
        match self.file.read_exact(bytes) {
            Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => Ok(false),
            other => other.map(|()| true).map_err(|cause| self.unreadable(&cause)),
        }
    }

    pub(crate) fn damaged(&self, offset: u64) -> Error {
        Error::input(format!(
            "{} is damaged at byte {offset}; copy it again, or do without it and its games will be played again",
            self.name.display()
        ))
    }

    fn unreadable(&self, cause: &io::Error) -> Error {
        Error::input(format!("cannot read {}: {cause}", self.name.display()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entries(folder: &Path, bytes: &[u8]) -> Result<usize, Error> {
        fs::write(folder.join(PART), bytes).unwrap();
        let Some(mut part) = PartReader::open(folder, "id")? else { return Ok(0) };
        std::iter::from_fn(|| part.next_entry().transpose())
            .try_fold(0, |count, entry| entry.map(|_| count + 1))
    }

    #[test]
    fn a_part_that_is_cut_short_gives_its_whole_entries_and_any_changed_bit_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let (folder, shard) = (folder.path(), ShardId { wave: 1, of: 2, number: 1 });
        let mut part = PartWriter::open(folder, "id").unwrap();
        let length = || folder.join(PART).metadata().unwrap().len() as usize;
        let first_line = length();
        let ends = [ShardEvent::Began(4), ShardEvent::Refused("why".into())].map(|event| {
            part.add(&PartEntry { shard, seconds: 1.5, event }).unwrap();
            length()
        });
        drop(part);
        let whole = fs::read(folder.join(PART)).unwrap();
        for cut in first_line..=whole.len() {
            assert_eq!(
                entries(folder, &whole[..cut]).unwrap(),
                ends.iter().filter(|&&end| end <= cut).count()
            );
        }
        assert_eq!(entries(folder, &whole[..whole.len() - 1]).unwrap(), 1);
        PartWriter::open(folder, "id")
            .unwrap()
            .add(&PartEntry { shard, seconds: 0.0, event: ShardEvent::Began(1) })
            .unwrap();
        assert_eq!(entries(folder, &fs::read(folder.join(PART)).unwrap()).unwrap(), 2);
        assert_eq!(entries(folder, &[&whole[..], &[0; 50]].concat()).unwrap(), 2);
        for bit in 0..8 * whole.len() {
            let mut changed = whole.clone();
            changed[bit / 8] ^= 1 << (bit % 8);
            assert!(entries(folder, &changed).is_err(), "bit {bit}");
        }
    }
}
