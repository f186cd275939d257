//! The files that a prepared run carries with it: its engines, their source and its book.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use crate::base::{ClusterNotice, Error, Notice, os};
use crate::builds::repeatable_bench;
use crate::engines::bundle::{HashedFile, Store};
use crate::model::{EngineSpec, GameSettings, Settings, ShardSettings};
use crate::run::starts::Starts;
use crate::workers::remote::{self, PortableSetup, sent_files};

/// In the run's folder. The book keeps its name there, and every other file has its hash for one.
const FOLDER: &str = "inputs";

/// Each file, and its name in [`FOLDER`].
pub(crate) struct Inputs(Vec<(PathBuf, String)>);

impl Inputs {
    /// Makes the settings those of a prepared run.
    pub(in crate::run) fn gather(
        settings: &mut Settings,
        starts: &Starts,
        reference_nps: Option<u64>,
        stop: &AtomicBool,
        warnings: &mut Vec<Notice>,
    ) -> Result<Self, Error> {
        let setup = &settings.setup;
        let mut reference_nps = reference_nps.map(|nps| nps as f64);
        if setup.is_timed() && reference_nps.is_none() {
            reference_nps = remote::base_speed(setup, &starts.speed_sample(), 1)?;
            warnings
                .extend(reference_nps.is_none().then_some(Notice::Cluster(ClusterNotice::ClocksNotScaled)));
        }
        warnings.extend(setup.has_logs().then_some(Notice::Cluster(ClusterNotice::LogsNotWritten)));

        let engines =
            setup.engines.iter().map(|engine| EngineSpec { build: None, ..engine.clone() }).collect();
        let (prepared, mut files) = PortableSetup::of(&GameSettings { engines, ..setup.clone() })?;
        let (from_source, sources) = PortableSetup::of(setup)?;
        files.extend(sources);
        let has_source = setup.engines.iter().any(|engine| engine.build.is_some());
        settings.shards = Some(ShardSettings {
            id: format!("{:016x}", os::entropy()),
            home: remote::this_machine(setup, reference_nps)?,
            prepared: prepared.setup.engines,
            benches: setup.engines.iter().map(|engine| bench_to_check(engine, stop)).collect(),
            from_source: has_source.then_some(from_source.setup.engines),
        });

        let mut files: Vec<_> = files.into_iter().map(|(sha256, path)| (path, sha256)).collect();
        if let Some(book) = &mut settings.openings.file {
            let name = book.file_name().unwrap_or_default().to_string_lossy().into_owned();
            files.push((std::mem::replace(book, format!("{FOLDER}/{name}").into()), name));
        }
        Ok(Self(files))
    }

    pub(crate) fn copy_into(&self, run: &Path) -> Result<(), Error> {
        for (file, name) in &self.0 {
            let path = run.join(FOLDER).join(name);
            // Not `fs::copy`, which would make it as read-only as the stored copy, and the folder hard to replace.
            let copy = || {
                fs::create_dir_all(run.join(FOLDER))?;
                let mut copy = File::create(&path)?;
                io::copy(&mut File::open(file)?, &mut copy).and_then(|_| copy.sync_data())
            };
            if os::real_path(file) != os::real_path(&path) {
                copy().map_err(|cause| Error::cannot_write(&path, cause))?;
            }
        }
        Ok(())
    }
}

/// A bench is the only check of an engine that has no signature. Arguments might start another engine than
/// `bench` does, and one that writes files might learn from it.
fn bench_to_check(engine: &EngineSpec, stop: &AtomicBool) -> Option<u64> {
    let program = engine.source.bundle()?;
    if program.signature.is_some() || !program.args.is_empty() || program.writes_files() {
        return None;
    }
    match &engine.build {
        Some(build) => build.bench.nodes,
        None => repeatable_bench(&program.binary.path, &program.dir, stop),
    }
}

/// Points the settings at the book in the run's folder, wherever that now is.
pub(in crate::run) fn find_book(settings: &mut Settings, run: &Path) -> Result<(), Error> {
    let Some(book) = &mut settings.openings.file else { return Ok(()) };
    *book = run.join(&book);
    book.is_file().then_some(()).ok_or_else(|| Error::input(missing(book)))
}

fn missing(path: &Path) -> String {
    format!("{} is missing or damaged; copy the run's folder again, whole", path.display())
}

/// Puts the files of these engines into this machine's store, from where they can be laid out.
pub(super) fn unpack(engines: &[EngineSpec], run: &Path, store: &Store) -> Result<(), String> {
    for file in engines.iter().flat_map(sent_files) {
        let path = run.join(FOLDER).join(&file.sha256);
        let cannot_copy =
            |cause| format!("cannot copy {} to {}: {cause}", path.display(), store.folder().display());
        store.keep(&HashedFile::known(&path, &file.sha256)).map_err(cannot_copy)?;
        if store.find(&file.sha256).is_none() {
            return Err(missing(&path));
        }
    }
    Ok(())
}
