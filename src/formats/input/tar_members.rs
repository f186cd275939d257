//! Streams the files of a tar archive one after another, each unpacked. OpenBench keeps a test's games so.

use std::io::{self, Cursor, Read};
use std::sync::{Arc, Mutex};

use tar::Header;

use super::error::{damaged_archive, excerpt, problem};
use super::members::{is_folder_or_metadata, is_readme_or_licence};
use super::unpack::{Stream, decompressed};
use crate::base::lock;

const BLOCK_BYTES: u64 = 512;
const LONGEST_NAME: u64 = 4096;

/// The `tar` crate's own entries borrow their archive, so they cannot be handed on as a stream.
pub(super) struct TarMembers {
    archive: Archive,
    /// `None` after the last.
    member: Option<Stream>,
    padding: u64,
    first_name: Option<String>,
}

/// Clones share the stream, and the count of the bytes that may still be read from it.
#[derive(Clone)]
struct Archive(Arc<Mutex<io::Take<Stream>>>);

impl Read for Archive {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut stream = lock(&self.0);
        match stream.read(buffer)? {
            0 if stream.limit() > 0 && !buffer.is_empty() => Err(damaged_archive("it ends too soon")),
            count => Ok(count),
        }
    }
}

impl Archive {
    /// Passes over what is left of the last part, and gives the next `bytes`.
    fn next_part(&mut self, bytes: u64) -> io::Result<Self> {
        io::copy(self, &mut io::sink())?;
        lock(&self.0).set_limit(bytes);
        Ok(self.clone())
    }
}

impl TarMembers {
    pub(super) fn new(stream: Stream) -> Self {
        let archive = Archive(Arc::new(Mutex::new(stream.take(0))));
        Self { archive, member: Some(Box::new(io::empty())), padding: 0, first_name: None }
    }

    fn next_member(&mut self) -> io::Result<Option<Stream>> {
        let mut long_name = None;
        loop {
            let mut header = Header::new_old();
            self.archive.next_part(self.padding)?;
            self.archive.next_part(BLOCK_BYTES)?.read_exact(header.as_mut_bytes())?;
            if header.as_bytes().iter().all(|&byte| byte == 0) {
                // To its end, where an outer packer has its checksum.
                io::copy(lock(&self.archive.0).get_mut(), &mut io::sink())?;
                let none = || problem("the tar archive holds no file", "check that it is the right archive");
                return self.first_name.as_ref().map(|_| None).ok_or_else(none);
            }
            let (stored_sum, size) = (header.cksum()?, header.entry_size()?);
            header.set_cksum();
            if header.cksum()? != stored_sum {
                return Err(damaged_archive("wrong checksum"));
            }
            self.padding = size.wrapping_neg() % BLOCK_BYTES;
            let mut content = self.archive.next_part(size)?;
            let name = long_name.take().unwrap_or_else(|| header.path_bytes().into_owned());
            let name = String::from_utf8_lossy(&name).trim_end_matches('\0').to_owned();
            if header.entry_type().is_gnu_longname() {
                (&mut content).take(LONGEST_NAME).read_to_end(long_name.insert(Vec::new()))?;
            } else if header.entry_type().is_file()
                && !is_folder_or_metadata(&name)
                && !is_readme_or_licence(&name)
            {
                let line_end = if self.first_name.is_some() { "\n" } else { "" };
                self.admit(name)?;
                return Ok(Some(Box::new(Cursor::new(line_end).chain(decompressed(content)?))));
            }
        }
    }

    /// Only games can be joined end to end.
    fn admit(&mut self, name: String) -> io::Result<()> {
        let is_pgn = |name: &str| name.to_lowercase().split('.').skip(1).any(|part| part == "pgn");
        match &self.first_name {
            Some(first) if !is_pgn(first) || !is_pgn(&name) => Err(problem(
                format!(
                    "the tar archive holds files that are not all PGN ({}, {})",
                    excerpt(first),
                    excerpt(&name)
                ),
                "unpack it with `tar xf` and name one of them",
            )),
            _ => {
                self.first_name.get_or_insert(name);
                Ok(())
            }
        }
    }
}

impl Read for TarMembers {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.member {
            match member.read(buffer)? {
                0 if !buffer.is_empty() => self.member = self.next_member()?,
                count => return Ok(count),
            }
        }
        Ok(0)
    }
}
