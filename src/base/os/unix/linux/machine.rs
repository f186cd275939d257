//! Cores and memory, within a container's limits.

use std::fs;
use std::num::NonZero;
use std::path::Path;

/// The cores that this process may use, within its affinity mask and container quota.
pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

/// The bytes of memory that could be taken now, within a container's limit; `None` if unknown.
pub(crate) fn available_memory() -> Option<u64> {
    let meminfo = fs::read_to_string("/proc/meminfo").ok()?;
    let line = meminfo.lines().find_map(|line| line.strip_prefix("MemAvailable:"))?;
    let free = line.split_whitespace().next()?.parse::<u64>().ok()? * 1024;
    Some(container_limit().map_or(free, |limit| limit.min(free)))
}

fn container_limit() -> Option<u64> {
    let read = |path: &Path| fs::read_to_string(path).ok()?.trim().parse::<u64>().ok();
    let groups = fs::read_to_string("/proc/self/cgroup").ok()?;
    let own = groups.lines().find_map(|line| line.strip_prefix("0::/")).unwrap_or("");
    let root = Path::new("/sys/fs/cgroup");
    let unified = Path::new(own).ancestors().filter_map(|group| read(&root.join(group).join("memory.max")));
    unified.chain(read(&root.join("memory/memory.limit_in_bytes"))).min()
}

/// Arm's kernels give none.
pub(crate) fn processor_name() -> Option<String> {
    let processors = fs::read_to_string("/proc/cpuinfo").ok()?;
    Some(
        processors.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'))?.1.trim().into(),
    )
}
