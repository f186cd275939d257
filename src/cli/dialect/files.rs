//! The files that `-pgnout`, `-epdout` and `-log` name.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use super::flags::Keyed;
use crate::base::{Error, os};
use crate::output::is_run_file;

#[derive(Clone)]
pub(super) struct Target {
    pub(super) path: PathBuf,
    pub(super) append: bool,
}

impl Target {
    /// From `file=` and `append=`. With no `file=`, the name is the time.
    pub(super) fn of(words: &Keyed<'_>, extension: &str) -> Result<Self, String> {
        let dated = || format!("fastchess_{}.{extension}", jiff::Timestamp::now().strftime("%Y%m%d_%H%M%S"));
        Ok(Self {
            path: words.get("file").map_or_else(dated, str::to_owned).into(),
            append: words.switch("append", true)?,
        })
    }

    /// Whether it can be written, without emptying it. Returns its size.
    pub(super) fn check(&self) -> Result<u64, Error> {
        // Opening and closing a named pipe would end its reader.
        if os::is_device(&self.path) && !self.path.is_file() {
            return Ok(0);
        }
        let Output { file, .. } = Self { path: self.path.clone(), append: true }.open()?;
        Ok(file.metadata().map_or(0, |file| file.len()))
    }

    /// Opens it, and keeps what was added after its first `old_bytes` even if it does not append.
    pub(super) fn open_past(&self, old_bytes: u64) -> Result<Output, Error> {
        let mut added = Vec::new();
        if !self.append && self.path.is_file() {
            File::open(&self.path)
                .and_then(|mut file| file.seek(SeekFrom::Start(old_bytes)).and(file.read_to_end(&mut added)))
                .map_err(|cause| Error::input(format!("cannot read {}: {cause}", self.path.display())))?;
        }
        let mut output = Output { pending: added, ..self.open()? };
        output.flush()?;
        Ok(output)
    }

    pub(super) fn open(&self) -> Result<Output, Error> {
        let opened = fs::create_dir_all(self.path.parent().unwrap_or(&self.path))
            .and_then(|()| {
                if self.append || !self.path.is_file() { Ok(()) } else { File::create(&self.path).map(drop) }
            })
            .and_then(|()| File::options().append(true).create(true).open(&self.path));
        let file =
            opened.map_err(|cause| Error::input(format!("cannot write {}: {cause}", self.path.display())))?;
        Ok(Output { path: self.path.clone(), file, pending: Vec::new() })
    }
}

/// Refuses a file that would get both one of the `records` and anything else.
pub(super) fn check_apart<'a>(
    records: impl Iterator<Item = &'a PathBuf>,
    logs: impl Iterator<Item = PathBuf>,
) -> Result<(), Error> {
    let mut taken: HashSet<PathBuf> = logs.map(|log| os::real_path(&log)).collect();
    let mut files = records.filter(|path| !os::is_device(path) && !path.is_dir());
    match files.find(|path| is_run_file(&os::real_path(path), None) || !taken.insert(os::real_path(path))) {
        Some(path) => Err(Error::input(format!(
            "{} is named for two outputs or belongs to a run, and would be spoilt; choose another file",
            path.display()
        ))),
        None => Ok(()),
    }
}

pub(super) struct Output {
    pub(super) path: PathBuf,
    file: File,
    pub(super) pending: Vec<u8>,
}

impl Output {
    pub(super) fn flush(&mut self) -> Result<(), Error> {
        let written = self.file.write_all(&self.pending);
        self.pending.clear();
        written.map_err(|cause| Error::cannot_write(&self.path, cause))
    }

    /// Of the whole file, with what it held before.
    pub(super) fn crc32(&self) -> io::Result<u32> {
        let mut reader = flate2::CrcReader::new(File::open(&self.path)?.take(self.file.metadata()?.len()));
        io::copy(&mut reader, &mut io::sink())?;
        Ok(reader.crc().sum())
    }
}
