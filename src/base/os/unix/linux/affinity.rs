//! Which cores a thread or a process runs on.

use std::fs;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::sync::LazyLock;

use rustix::thread::{CpuSet, Pid, sched_getaffinity, sched_getcpu, sched_setaffinity};

pub(crate) use super::batch_scheduling::BatchScheduling;
use super::topology;
use crate::base::os::affinity::Cpu;

/// Tells every runner on this machine that a core is taken, until it is dropped or its process dies.
pub(crate) struct CoreClaim {
    _name: UnixDatagram,
}

impl CoreClaim {
    /// The name is in the kernel's abstract namespace, so it needs no file and leaves none.
    pub(crate) fn take(core: usize) -> Option<Self> {
        let name = SocketAddr::from_abstract_name(format!("chess-runner/core/{core}")).ok()?;
        Some(Self { _name: UnixDatagram::bind_addr(&name).ok()? })
    }
}

pub(crate) fn cpus() -> Vec<Cpu> {
    static ALL: LazyLock<Vec<Cpu>> = LazyLock::new(|| topology::read(|path| fs::read_to_string(path).ok()));
    let Ok(set) = sched_getaffinity(None) else { return Vec::new() };
    let unknown = |id| Cpu { id, core: id, node: 0, kind: 0 };
    let describe = |id| ALL.iter().find(|cpu| cpu.id == id).copied().unwrap_or(unknown(id));
    (0..CpuSet::MAX_CPU).filter(|&id| set.is_set(id)).map(describe).collect()
}

/// Whether any thread or child of these processes has other cores than this thread has.
pub(crate) fn have_other_cores(processes: &[u32]) -> bool {
    let own = sched_getaffinity(None).ok();
    let cores =
        threads_under(processes).into_iter().filter_map(|thread| sched_getaffinity(Some(thread)).ok());
    cores.map(Some).any(|cores| cores != own)
}

pub(crate) fn current_core() -> usize {
    sched_getcpu()
}

/// Each core's number, and the hundredths of a second that it has been idle.
pub(crate) fn idle_times() -> Vec<(usize, u64)> {
    let read = |line: &str| {
        let mut fields = line.split_whitespace();
        Some((fields.next()?.strip_prefix("cpu")?.parse().ok()?, fields.nth(3)?.parse().ok()?))
    };
    fs::read_to_string("/proc/stat")
        .unwrap_or_default()
        .lines()
        .map_while(|line| line.starts_with("cpu").then(|| read(line)))
        .flatten()
        .collect()
}

/// Confines this thread, and these processes with all their threads and children.
pub(crate) fn run_on(cores: &[usize], processes: &[u32]) {
    let mut set = CpuSet::new();
    cores.iter().filter(|&&core| core < CpuSet::MAX_CPU).for_each(|&core| set.set(core));
    // A refusal, or a thread that has just ended, costs only speed.
    let _ = sched_setaffinity(None, &set);
    for thread in threads_under(processes) {
        let _ = sched_setaffinity(Some(thread), &set);
    }
}

/// Call it before any other thread starts, since threads and children inherit the cores.
pub(crate) fn confine_process(cores: &[usize]) -> Result<(), String> {
    run_on(cores, &[]);
    Ok(())
}

fn threads_under(processes: &[u32]) -> Vec<Pid> {
    let (mut threads, mut pending) = (Vec::new(), processes.to_vec());
    while let Some(process) = pending.pop() {
        for thread in fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten() {
            threads.extend(thread.file_name().to_str().and_then(|id| Pid::from_raw(id.parse().ok()?)));
            let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
            pending.extend(children.split_whitespace().filter_map(|child| child.parse::<u32>().ok()));
        }
    }
    threads
}
