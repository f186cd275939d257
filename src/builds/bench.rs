//! An engine's bench: timing it, and checking it against the `Bench: N` line of a commit message, as OpenBench does.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

use super::bench_text::{claimed_nodes, counted_nodes, reported_speed};
use super::{Build, POLL_INTERVAL, RevisionFacts};
use crate::base::os::{self, ProcessGroup};
use crate::base::{Notice, end_of};
use crate::engines::plugin::host_command;

/// Twice OpenBench's, since two benches may share one core.
const TIME_LIMIT: Duration = Duration::from_secs(120);
const BRIEF_TIME: Duration = Duration::from_secs(20);
const MOST_OUTPUT_BYTES: u64 = 64 << 20;

/// The nodes, or what the bench did instead of counting them.
type Count = Result<u64, String>;

/// Runs the benches that the cache lacks, several at once, and returns each one's count, or how that differs from
/// what the message of its facts claims. It warns of one that counts none. They end early if it is told to stop.
pub(crate) fn check_benches(
    builds: &[(&Build, Option<&RevisionFacts>)],
    stop: &AtomicBool,
    tell: &dyn Fn(String),
) -> (Vec<Result<Option<u64>, String>>, Vec<Notice>) {
    let claim = |facts: &RevisionFacts| {
        Some((facts.commit.clone()?, claimed_nodes(&facts.message).filter(|_| facts.checks_bench)?))
    };
    let claims: Vec<_> = builds.iter().map(|&(build, facts)| (build, facts.and_then(claim))).collect();
    let mut distinct: Vec<_> = claims.iter().collect();
    distinct.sort_by_key(|(build, claim)| (&build.binary, claim.is_none()));
    distinct.dedup_by_key(|(build, _)| &build.binary);
    let mut counts = BTreeMap::new();
    for together in distinct.chunks(os::cores().max(2)) {
        thread::scope(|scope| {
            let mut running = Vec::new();
            for (build, claim) in together {
                if let Some((_, claimed)) =
                    claim.as_ref().filter(|_| recorded(&build.bench_record()).is_none())
                {
                    tell(format!("Checking the {}'s bench, which should count {claimed} nodes", build.role));
                }
                let count = move || if claim.is_some() { build.bench(stop) } else { build.brief_bench(stop) };
                running.push((&build.binary, scope.spawn(count)));
            }
            counts
                .extend(running.into_iter().filter_map(|(binary, bench)| Some((binary, bench.join().ok()?))));
        });
    }
    let mut warnings = Vec::new();
    let check = |(build, claim): &(&Build, Option<(String, u64)>)| {
        let count = counts.get(&build.binary).cloned();
        let &Some((ref commit, claimed)) = claim else { return Ok(count.and_then(Result::ok)) };
        let (role, commit) = (build.role.clone(), format!("{commit:.12}"));
        match count.transpose() {
            Ok(Some(counted)) if counted != claimed => {
                build.discard();
                Err(format!(
                    "the {role}'s bench counts {counted} nodes, but the message of {commit} says {claimed}"
                ))
            }
            Ok(counted) => Ok(counted),
            Err(problem) => {
                warnings.push(Notice::BenchUnchecked { role, commit, claimed, problem });
                Ok(None)
            }
        }
    };
    (claims.iter().map(check).collect(), warnings)
}

/// A record that is still being written does not parse, and so counts as none.
fn recorded(record: &Path) -> Option<u64> {
    fs::read_to_string(record).ok()?.strip_suffix('\n')?.parse().ok()
}

impl Build {
    /// From the cache, if it has been run before.
    pub(crate) fn bench(&self, stop: &AtomicBool) -> Count {
        let record = self.bench_record();
        // A failure is not kept, since a busy machine may be its cause. If keeping fails, it only runs again.
        let keep = |nodes: &u64| drop(fs::write(&record, format!("{nodes}\n")));
        recorded(&record).map_or_else(|| count_bench(&self.binary, &self.tree, stop).inspect(keep), Ok)
    }

    /// For a count that nothing is checked against. A build that gives none soon is not asked again.
    fn brief_bench(&self, stop: &AtomicBool) -> Count {
        let record = self.bench_record();
        if !record.exists() {
            let nodes = Bench::start(&self.binary, &self.tree)
                .ok()
                .and_then(|bench| bench.wait(BRIEF_TIME, stop).ok());
            if !stop.load(Ordering::Relaxed) {
                let _ = fs::write(&record, nodes.map(|nodes| format!("{nodes}\n")).unwrap_or_default());
            }
        }
        recorded(&record).ok_or_else(|| "gave no count".into())
    }

    fn bench_record(&self) -> PathBuf {
        self.slot.bench(&self.binary)
    }

    /// As [`repeatable_bench`], with the first count from the cache.
    pub(crate) fn repeatable_bench(&self, stop: &AtomicBool) -> Option<u64> {
        self.bench(stop).ok().filter(|&nodes| count_bench(&self.binary, &self.tree, stop) == Ok(nodes))
    }
}

pub(crate) fn count_bench(binary: &Path, folder: &Path, stop: &AtomicBool) -> Count {
    Bench::start(binary, folder).map_err(|cause| format!("did not start ({cause})"))?.wait(TIME_LIMIT, stop)
}

/// The count, if there is one and a second run gives it too.
pub(crate) fn repeatable_bench(binary: &Path, folder: &Path, stop: &AtomicBool) -> Option<u64> {
    count_bench(binary, folder, stop).ok().filter(|&nodes| count_bench(binary, folder, stop) == Ok(nodes))
}

#[derive(Clone, Copy)]
pub(crate) struct TimedBench {
    pub(crate) nodes: u64,
    /// As the engine reports it.
    pub(crate) nodes_a_second: Option<u64>,
    pub(crate) time: Duration,
}

/// `None` if the engine has no bench, or that does not end in time.
pub(crate) fn time_bench(
    binary: &Path,
    folder: &Path,
    end: Instant,
    stop: &AtomicBool,
) -> Option<TimedBench> {
    let bench = Bench::start(binary, folder).ok()?;
    let nodes =
        bench.wait(end.saturating_duration_since(bench.began), stop).ok().filter(|&nodes| nodes > 0)?;
    let time = bench.began.elapsed();
    Some(TimedBench { nodes, nodes_a_second: reported_speed(&end_of(bench.output.path())?, nodes), time })
}

/// Dropping it kills the engine.
struct Bench {
    process: ProcessGroup,
    output: NamedTempFile,
    began: Instant,
}

impl Bench {
    fn start(binary: &Path, folder: &Path) -> io::Result<Self> {
        let (output, mut engine) = (NamedTempFile::new()?, Command::new(binary));
        engine.arg("bench");
        if os::is_library_name(binary) {
            engine = host_command("bench", binary);
        }
        // An engine that has no bench may take no notice of the end of its input.
        let mut input = tempfile::tempfile()?;
        input.write_all(b"quit\n").and_then(|()| input.rewind())?;
        engine.current_dir(folder).stdin(input);
        engine.stdout(output.as_file().try_clone()?).stderr(output.as_file().try_clone()?);
        Ok(Self { process: ProcessGroup::spawn(&mut engine)?, output, began: Instant::now() })
    }

    fn wait(&self, time_limit: Duration, stop: &AtomicBool) -> Count {
        while !stop.load(Ordering::Relaxed) {
            thread::sleep(POLL_INTERVAL / 4);
            if let Some(count) = self.count(time_limit) {
                return count;
            }
        }
        Err("was stopped".into())
    }

    /// `None` while it may go on.
    fn count(&self, time_limit: Duration) -> Option<Count> {
        if let Some(ending) = self.process.ending() {
            let nodes = counted_nodes(&end_of(self.output.path()).unwrap_or_default());
            Some(nodes.ok_or_else(|| format!("printed no node count and {ending}")))
        } else if self.output.as_file().metadata().is_ok_and(|file| file.len() > MOST_OUTPUT_BYTES) {
            Some(Err("printed without end".into()))
        } else {
            (self.began.elapsed() >= time_limit).then(|| Err(format!("took over {} s", time_limit.as_secs())))
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_bench_that_never_ends_is_given_up() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("bench"), "sleep 600").unwrap();
        let bench = Bench::start(Path::new("sh"), folder.path()).unwrap();
        assert_eq!(bench.count(Duration::MAX), None);
        assert_eq!(bench.count(Duration::ZERO), Some(Err("took over 0 s".into())));
    }
}
