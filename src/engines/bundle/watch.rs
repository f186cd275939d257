//! Noticing a change to an engine's files while it runs, since it may read them at any moment.

use super::{Bundle, HashedFile, Stamp, Store};

pub(crate) struct FileWatch(Vec<Watched>);

struct Watched {
    /// With its stamp as last seen, whatever its content then was.
    file: HashedFile,
    is_binary: bool,
    is_original: bool,
}

impl FileWatch {
    pub(crate) fn new<'a>(programs: impl Iterator<Item = &'a Bundle>) -> Self {
        let files = programs.flat_map(|program| program.all_files().enumerate());
        let watch = |(place, file): (_, &HashedFile)| Watched {
            file: file.clone(),
            is_binary: place == 0,
            is_original: true,
        };
        Self(files.map(watch).collect())
    }

    /// Whether a file that has a copy has changed since the last call. A binary matters only if an engine
    /// `has_started` since then.
    pub(crate) fn sees_change(&mut self, has_started: bool) -> bool {
        let mut is_changed = false;
        for Watched { file, is_binary, is_original } in &mut self.0 {
            if *is_binary && !has_started {
                continue;
            }
            let stamp = Stamp::of(&file.path).ok();
            if stamp != file.stamp {
                let was_original = std::mem::replace(is_original, file.verify().is_ok());
                file.stamp = stamp;
                is_changed |= was_original && !*is_original && Store::copy_of(file).is_some();
            }
        }
        is_changed
    }
}
