//! The files that `-pgnout`, `-epdout` and `-log` name.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;

use super::flags::Keyed;
use crate::error::Error;

#[derive(Clone)]
pub(super) struct Target {
    pub(super) path: PathBuf,
    append: bool,
}

impl Target {
    pub(super) fn appending(file: &str) -> Self {
        Self { path: file.into(), append: true }
    }

    /// From `file=` and `append=`. With no `file=`, the name is the time.
    pub(super) fn of(words: &Keyed<'_>, extension: &str) -> Result<Self, String> {
        let dated = || format!("fastchess_{}.{extension}", jiff::Timestamp::now().strftime("%Y%m%d_%H%M%S"));
        Ok(Self {
            path: words.get("file").map_or_else(dated, str::to_owned).into(),
            append: words.switch("append", true)?,
        })
    }

    /// Whether it can be written, without emptying it.
    pub(super) fn check(&self) -> Result<(), Error> {
        Self { path: self.path.clone(), append: true }.open().map(drop)
    }

    pub(super) fn open(&self) -> Result<Output, Error> {
        let opened = fs::create_dir_all(self.path.parent().unwrap_or(&self.path))
            .and_then(|()| File::options().append(true).create(true).open(&self.path))
            .and_then(|file| {
                if self.append || !file.metadata()?.is_file() {
                    Ok(file)
                } else {
                    file.set_len(0).map(|()| file)
                }
            });
        let file =
            opened.map_err(|cause| Error::input(format!("cannot write {}: {cause}", self.path.display())))?;
        Ok(Output { path: self.path.clone(), file, pending: Vec::new() })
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
