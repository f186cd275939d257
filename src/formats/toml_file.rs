//! A user's TOML file, with errors that name the line.

use std::path::Path;

use toml::Spanned;
use toml::de::{DeString, DeTable};

use super::input;
use crate::base::Error;

const LARGEST_FILE: u64 = 1 << 20;

pub(crate) struct TomlFile {
    name: String,
    text: String,
}

impl TomlFile {
    pub(crate) fn read(path: &Path) -> Result<Self, Error> {
        Ok(Self { name: path.display().to_string(), text: input::read_to_string(path, LARGEST_FILE)? })
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn from_bytes(name: String, bytes: Vec<u8>) -> Result<Self, Error> {
        Ok(Self { text: input::decode(&name, bytes, LARGEST_FILE)?, name })
    }

    /// With another name for its errors.
    pub(crate) fn renamed(self, name: String) -> Self {
        Self { name, ..self }
    }

    /// An error shows `example` as TOML that suits this file.
    pub(crate) fn table(&self, example: &str) -> Result<DeTable<'_>, Error> {
        DeTable::parse(&self.text).map(Spanned::into_inner).map_err(|cause| {
            let offset = cause.span().map_or(0, |span| span.start);
            let line = self.text.lines().nth(self.lines_before(offset));
            // Text pasted from a web page looks right, so the parser's message would only puzzle.
            let cure = if line.is_some_and(|line| line.contains(['\u{a0}', '“', '”'])) {
                "retype the line's no-break spaces or curly quotation marks as plain ones".to_owned()
            } else if line.is_some_and(|line| line.contains('\\')) {
                r"put a path with backslashes in single quotation marks, as in 'C:\books\my.epd'".to_owned()
            } else {
                format!("write TOML, such as {example}")
            };
            self.error_at(offset, &format!("{}; {cure}", cause.message()))
        })
    }

    pub(crate) fn error_at(&self, offset: usize, cause: &str) -> Error {
        Error::input(format!("{}, line {}: {cause}", self.name, 1 + self.lines_before(offset)))
    }

    pub(crate) fn error_at_key(&self, key: &Spanned<DeString<'_>>, cause: &str) -> Error {
        self.error_at(key.span().start, &format!("{}: {cause}", key.get_ref()))
    }

    fn lines_before(&self, offset: usize) -> usize {
        self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
    }
}
