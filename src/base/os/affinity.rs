//! Which cores a thread or a process runs on. Elsewhere than on Linux, nothing is ever pinned.

pub(crate) use system::*;

#[cfg(target_os = "linux")]
mod system {
    use std::fs;
    use std::os::linux::net::SocketAddrExt;
    use std::os::unix::net::{SocketAddr, UnixDatagram};

    use rustix::thread::{CpuSet, Pid, sched_getaffinity, sched_getcpu, sched_setaffinity};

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

    /// The cores that this thread may use.
    pub(crate) fn allowed_cores() -> Vec<usize> {
        let Ok(set) = sched_getaffinity(None) else { return Vec::new() };
        (0..CpuSet::MAX_CPU).filter(|&core| set.is_set(core)).collect()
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

    /// Whether this is the second hardware thread of a physical core.
    pub(crate) fn is_second_thread(core: usize) -> bool {
        let siblings =
            fs::read_to_string(format!("/sys/devices/system/cpu/cpu{core}/topology/thread_siblings_list"));
        siblings.is_ok_and(|list| list.trim().split([',', '-']).next() != Some(&core.to_string()))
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
}

#[cfg(not(target_os = "linux"))]
mod system {
    pub(crate) struct CoreClaim;

    impl CoreClaim {
        pub(crate) fn take(_: usize) -> Option<Self> {
            None
        }
    }

    pub(crate) fn allowed_cores() -> Vec<usize> {
        Vec::new()
    }

    pub(crate) fn have_other_cores(_: &[u32]) -> bool {
        false
    }

    pub(crate) fn current_core() -> usize {
        0
    }

    pub(crate) fn is_second_thread(_: usize) -> bool {
        false
    }

    pub(crate) fn idle_times() -> Vec<(usize, u64)> {
        Vec::new()
    }

    pub(crate) fn run_on(_: &[usize], _: &[u32]) {}
}
