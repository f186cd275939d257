//! Reading a table's header, never past the end of the file.

pub(super) struct Cursor<'a> {
    pub(super) file: &'a [u8],
    pub(super) at: usize,
}

impl Cursor<'_> {
    /// A little-endian number of `size` bytes.
    pub(super) fn number(&mut self, size: usize) -> Option<usize> {
        let start = self.skip(size)?;
        number_at(self.file, start, size)
    }

    /// Returns where those bytes begin.
    pub(super) fn skip(&mut self, size: usize) -> Option<usize> {
        let end = self.at.checked_add(size).filter(|&end| end <= self.file.len())?;
        Some(std::mem::replace(&mut self.at, end))
    }

    pub(super) fn align(&mut self, multiple: usize) {
        self.at = self.at.next_multiple_of(multiple);
    }
}

pub(super) fn number_at(file: &[u8], at: usize, size: usize) -> Option<usize> {
    Some(file.get(at..at + size)?.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte)))
}
