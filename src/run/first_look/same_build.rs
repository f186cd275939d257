//! Whether two engines are the same build, so that no game could tell them apart.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use walkdir::{DirEntry, WalkDir};

use crate::engines::bundle::{Bundle, HashedFile};
use crate::model::EngineSpec;
use crate::workers::signature;

/// What a compiler reads or leaves, and what is written for people. A compiled engine opens none of them.
const NOT_DATA: &str =
    "c cc cpp cxx h hh hpp hxx rs go zig nim asm s o obj d a rlib gcda profraw profdata mk md";
const NOT_DATA_NAMES: &str =
    "makefile cmakelists.txt cargo.toml cargo.lock runner.toml readme license copying authors";
const CARGO_FOLDERS: &str = ".fingerprint build deps incremental";
/// Games are quicker than comparing larger folders.
const MOST_FILES: usize = 20_000;
const MOST_BYTES: u64 = 4 << 30;

/// `trees` are those in which the engines were built, if they were built here.
pub(super) fn is_same_build(engines: &[EngineSpec], trees: &[&Path], stop: &AtomicBool) -> bool {
    let [one, other] = engines else { return false };
    let (Some(first), Some(second)) = (one.source.bundle(), other.source.bundle()) else { return false };
    let settings = |engine: &EngineSpec| {
        (
            engine.options.clone(),
            engine.limits,
            engine.restart,
            engine.ponder,
            engine.source.child_bundle().is_some(),
        )
    };
    let hashes = |program: &Bundle| program.all_files().map(|file| file.sha256.clone()).collect::<Vec<_>>();
    let programs = [first, second];
    let folders = match *trees {
        [one, other] => vec![[one, other]],
        // Nothing bounds what a script reads or starts.
        _ if is_script(&first.binary.path) && own_folder(first) != own_folder(second) => return false,
        _ => vec![programs.map(|program| &*program.dir), programs.map(installation)],
    };
    settings(one) == settings(other)
        && (&first.args, hashes(first)) == (&second.args, hashes(second))
        && !has_namesakes(programs)
        && folders.into_iter().all(|folders| have_same_data(programs, folders))
        && have_same_signature(engines, stop)
}

fn own_folder(program: &Bundle) -> &Path {
    program.binary.path.parent().unwrap_or(&program.dir)
}

/// The folder of its binary, or the one above a `bin`.
fn installation(program: &Bundle) -> &Path {
    let folder = own_folder(program);
    folder.parent().filter(|_| folder.ends_with("bin")).unwrap_or(folder)
}

fn have_same_signature(engines: &[EngineSpec], stop: &AtomicBool) -> bool {
    let mut signed = engines.to_vec();
    signature::sign(&mut signed, stop).is_empty() && signed[0].signature() == signed[1].signature()
}

/// Copies under two names may each read a file that is named after it, as `new` may read `new.cfg`.
fn has_namesakes(programs: [&Bundle; 2]) -> bool {
    let binaries = programs.map(|program| &*program.binary.path);
    let is_namesake = |path: PathBuf| {
        !binaries.contains(&&*path) && binaries.iter().any(|binary| binary.file_stem() == path.file_stem())
    };
    let folders = programs.into_iter().flat_map(|program| [&program.dir, own_folder(program)]);
    binaries[0].file_name() != binaries[1].file_name()
        && folders.flat_map(fs::read_dir).flatten().flatten().any(|entry| is_namesake(entry.path()))
}

fn have_same_data(programs: [&Bundle; 2], folders: [&Path; 2]) -> bool {
    if folders[0] == folders[1] {
        return true;
    }
    let (Some(one), Some(other)) = (data_files(programs[0], folders[0]), data_files(programs[1], folders[1]))
    else {
        return false;
    };
    let is_same = |name: &PathBuf| {
        let [one, other] =
            folders.map(|folder| HashedFile::read(&folder.join(name)).map(|file| file.sha256).ok());
        one.is_some() && one == other
    };
    one == other && one.values().sum::<u64>() <= MOST_BYTES && one.keys().all(is_same)
}

/// The sizes of the files under a folder that the engine could read. `None` if they cannot all be listed.
fn data_files(program: &Bundle, folder: &Path) -> Option<BTreeMap<PathBuf, u64>> {
    // A script or an interpreter may run the source itself.
    let is_compiled_here = program.binary.path.starts_with(folder) && !is_script(&program.binary.path);
    let is_data = |entry: &DirEntry| {
        entry.depth() == 0
            || !(entry.path() == program.binary.path
                || entry.file_name().to_string_lossy().starts_with(".git")
                || (is_compiled_here && is_for_compiler_or_reader(entry.path())))
    };
    let mut sizes = BTreeMap::new();
    for (count, entry) in
        WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_data).enumerate()
    {
        let entry = entry.ok().filter(|_| count < MOST_FILES)?;
        if entry.file_type().is_file() {
            sizes.insert(entry.path().strip_prefix(folder).ok()?.to_owned(), entry.metadata().ok()?.len());
        }
    }
    Some(sizes)
}

fn is_for_compiler_or_reader(path: &Path) -> bool {
    let is_in = |list: &str, part: Option<&std::ffi::OsStr>| {
        part.is_some_and(|part| list.split(' ').any(|word| part.eq_ignore_ascii_case(word)))
    };
    if path.is_dir() {
        let is_in_target = path.ancestors().take(4).any(|folder| folder.join("CACHEDIR.TAG").is_file());
        return is_in_target && is_in(CARGO_FOLDERS, path.file_name());
    }
    is_in(NOT_DATA, path.extension()) || is_in(NOT_DATA_NAMES, path.file_name())
}

fn is_script(binary: &Path) -> bool {
    let mut start = [0; 2];
    File::open(binary).and_then(|mut file| file.read_exact(&mut start)).is_err()
        || start == *b"#!"
        || binary
            .extension()
            .is_some_and(|ending| ["bat", "cmd"].iter().any(|own| ending.eq_ignore_ascii_case(own)))
}
