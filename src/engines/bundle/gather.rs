//! Which files belong to an engine.

use std::fs::File;
use std::path::{Path, PathBuf, absolute};

use memmap2::Mmap;

use super::{Bundle, HashedFile};
use crate::base::{Error, os};

/// Where Debian puts engines; it is often missing from `PATH`.
const GAMES_FOLDER: &str = "/usr/games";

impl Bundle {
    /// Finds and hashes an engine. `files` are those that the user says are part of it.
    pub(crate) fn locate(
        command: &Path,
        args: Vec<String>,
        dir: Option<&Path>,
        files: &[PathBuf],
    ) -> Result<Self, Error> {
        let dir = working_folder(dir)?;
        let cannot_start =
            |cause: &str| Error::aborted(format!("cannot start {}: {cause}", command.display()));
        let path = find_program(command, &dir)
            .ok_or_else(|| cannot_start("there is no such file; check the path"))?;
        if !os::is_executable(&path) {
            return Err(cannot_start(os::NOT_EXECUTABLE));
        }
        let binary = HashedFile::read(&path).map_err(|cause| cannot_start(&cause.to_string()))?;
        Self::with_files(binary, args, dir, files)
    }

    /// Finds a shared library and its files.
    pub(crate) fn locate_library(path: &Path, dir: Option<&Path>, files: &[PathBuf]) -> Result<Self, Error> {
        let dir = working_folder(dir)?;
        let found = Some(dir.join(path)).filter(|path| path.exists()).unwrap_or_else(|| path.to_owned());
        let library = HashedFile::read(&found).map_err(|cause| {
            Error::input(format!("cannot load {}: {cause}; check the path", path.display()))
        })?;
        Self::with_files(library, Vec::new(), dir, files)
    }

    fn with_files(
        binary: HashedFile,
        args: Vec<String>,
        dir: PathBuf,
        files: &[PathBuf],
    ) -> Result<Self, Error> {
        let (folders, writes, stderr, signature) = Default::default();
        let mut program = Self { binary, args, dir, files: Vec::new(), folders, writes, stderr, signature };
        for file in files {
            let path =
                Some(program.dir.join(file)).filter(|path| path.exists()).unwrap_or_else(|| file.clone());
            program.include(&path)?;
        }
        Ok(program)
    }

    /// Makes the files that its arguments and options name part of the engine, but for those that
    /// it writes.
    pub(crate) fn gather(&mut self, options: &[(String, String)]) -> Result<(), Error> {
        let named: Vec<_> = options.iter().cloned().chain(self.named_arguments()).collect();
        for (_, value) in named.iter().filter(|(name, _)| !is_log(name)) {
            let path = self.dir.join(value);
            if path.is_file() && !self.is_written(&path) {
                self.include(&path)?;
            }
        }
        // By name, since a value such as `1` may be a folder by chance.
        let lists = options.iter().filter(|(name, _)| name.to_lowercase().contains("path") && !is_log(name));
        let paths = lists.flat_map(|(_, list)| std::env::split_paths(list));
        self.folders =
            paths.filter(|path| path.file_name().is_some() && self.dir.join(path).is_dir()).collect();
        Ok(())
    }

    /// Makes the files that the `defaults` of its other options name part of the engine. An option whose
    /// default is a full path is added to `options`, so that it can follow its file to another place.
    pub(crate) fn gather_defaults(
        &mut self,
        defaults: &[(String, String)],
        options: &mut Vec<(String, String)>,
    ) -> Result<(), Error> {
        for (name, value) in defaults {
            // An engine that learns must go on writing to the user's own file.
            let is_output = ["log", "learn", "exp", "hash", "save", "output"]
                .iter()
                .any(|word| name.to_lowercase().contains(word));
            if is_output || options.iter().any(|(set, _)| set.eq_ignore_ascii_case(name)) {
                continue;
            }
            let mut paths = vec![self.dir.join(value), self.binary.path.with_file_name(value)];
            paths.retain(|path| path.is_file() && !self.is_written(path) && *path != self.binary.path);
            paths.iter().try_for_each(|path| self.include(path))?;
            if !paths.is_empty() && Path::new(value).is_absolute() {
                options.insert(0, (name.clone(), value.clone()));
            }
        }
        Ok(())
    }

    pub(crate) fn is_written(&self, path: &Path) -> bool {
        self.writes.iter().any(|written| self.dir.join(written) == path)
    }

    /// Makes the files that it writes part of it, as they are now, so that they go where it goes.
    pub(crate) fn include_written(&mut self) -> Result<(), Error> {
        let written: Vec<_> = self.writes.iter().map(|path| self.dir.join(path)).collect();
        written.iter().filter(|path| path.is_file()).try_for_each(|path| self.include(path))
    }

    /// Whether it is a library that would share state with another build of it in one process.
    pub(crate) fn shares_state(&self) -> bool {
        // SAFETY: the map is only read, and at once. A library that is cut short meanwhile could not play either.
        let bytes = File::open(&self.binary.path).and_then(|file| unsafe { Mmap::map(&file) });
        bytes.ok().and_then(|bytes| os::linkage(&bytes)).is_some_and(|linkage| linkage.shares_state())
    }

    /// Each argument as a name and a value: `--net=FILE`, or `FILE` under the flag before it.
    fn named_arguments(&self) -> impl Iterator<Item = (String, String)> {
        let flags =
            [""].into_iter().chain(self.args.iter().map(|arg| if arg.starts_with('-') { arg } else { "" }));
        let named = flags.zip(&self.args).map(|(flag, arg)| arg.split_once('=').unwrap_or((flag, arg)));
        named.map(|(name, value)| (name.to_owned(), value.to_owned()))
    }

    /// Whether it is known to, even with no option set.
    pub(crate) fn writes_files(&self) -> bool {
        !self.writes.is_empty() || self.named_arguments().any(|(name, _)| is_log(&name))
    }

    fn include(&mut self, path: &Path) -> Result<(), Error> {
        let file = HashedFile::read(path)
            .map_err(|cause| Error::input(format!("cannot read {}: {cause}", path.display())))?;
        if !self.files.iter().any(|known| known.path == file.path) {
            self.files.push(file);
        }
        Ok(())
    }
}

/// Whether the flag or the option of this name is taken to name a log.
pub(crate) fn is_log(name: &str) -> bool {
    name.to_lowercase().contains("log")
}

fn working_folder(dir: Option<&Path>) -> Result<PathBuf, Error> {
    let named = dir.unwrap_or(Path::new("."));
    let dir = absolute(named).ok().filter(|dir| dir.is_dir());
    dir.ok_or_else(|| Error::input(format!("dir={}: there is no such folder", named.display())))
}

/// Looks in the engine's folder, then here, and for a bare name along `PATH`.
pub(crate) fn find_program(command: &Path, dir: &Path) -> Option<PathBuf> {
    let mut places = vec![dir.join(command), command.to_owned()];
    if command.parent() == Some(Path::new("")) {
        let folders = std::env::var_os("PATH").unwrap_or_default();
        places.extend(
            std::env::split_paths(&folders).chain([GAMES_FOLDER.into()]).map(|folder| folder.join(command)),
        );
    }
    let places: Vec<_> = places.iter().flat_map(|place| os::program_paths(place)).collect();
    places
        .iter()
        .find(|path| os::is_executable(path))
        .or_else(|| places.iter().find(|path| path.is_file()))
        .cloned()
}
