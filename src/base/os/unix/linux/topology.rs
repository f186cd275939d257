//! The processors as `/sys` describes them.

use crate::base::os::affinity::Cpu;

const CPUS: &str = "/sys/devices/system/cpu";
const NODES: &str = "/sys/devices/system/node";
/// A core this much slower than the best of its kind is of another. Favoured cores differ by less.
const KIND_GAP: f64 = 0.85;

/// Every processor that is online. `file` gives the text of a path.
pub(super) fn read(file: impl Fn(&str) -> Option<String>) -> Vec<Cpu> {
    let list = |path: &str| file(path).map(|text| numbers(&text)).unwrap_or_default();
    let node_cpus = |node| (node, list(&format!("{NODES}/node{node}/cpulist")));
    let nodes: Vec<_> = list(&format!("{NODES}/online")).into_iter().map(node_cpus).collect();
    let (online, atoms) = (list(&format!("{CPUS}/online")), list("/sys/devices/cpu_atom/cpus"));
    // Arm gives each core a capacity. Elsewhere that is often the same for all, and the top frequency tells.
    let ranks = ["cpu_capacity", "cpufreq/cpuinfo_max_freq"].map(|name| {
        let speed = |id| list(&format!("{CPUS}/cpu{id}/{name}")).first().copied().unwrap_or(0);
        rank(&online.iter().map(speed).collect::<Vec<_>>())
    });
    let ranks = ranks.iter().find(|ranks| ranks.iter().any(|&rank| rank > 0)).unwrap_or(&ranks[0]);
    let describe = |(&id, &rank): (&usize, &usize)| Cpu {
        id,
        core: list(&format!("{CPUS}/cpu{id}/topology/thread_siblings_list")).first().copied().unwrap_or(id),
        node: nodes.iter().find(|(_, cpus)| cpus.contains(&id)).map_or(0, |&(node, _)| node),
        kind: 2 * rank + usize::from(!atoms.contains(&id)),
    };
    online.iter().zip(ranks).map(describe).collect()
}

/// Numbers the kinds of speed from 0, the slowest.
fn rank(speeds: &[usize]) -> Vec<usize> {
    let mut tops = speeds.to_vec();
    tops.sort_unstable_by(|one, other| other.cmp(one));
    tops.dedup_by(|speed, top| *speed as f64 >= KIND_GAP * *top as f64);
    speeds.iter().map(|speed| tops.iter().filter(|&top| top < speed).count()).collect()
}

/// From a list such as `0-3,8`.
fn numbers(list: &str) -> Vec<usize> {
    let range = |part: &str| {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        Some(first.parse::<usize>().ok()?..=last.parse().ok()?)
    };
    list.trim().split(',').filter_map(range).flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each processor's core, node and kind. `own` answers for a file in a processor's folder.
    fn machine(shared: &[(&str, &str)], own: impl Fn(usize, &str) -> Option<String>) -> Vec<[usize; 3]> {
        let cpus = read(|path| {
            let known = shared.iter().find(|(name, _)| path.ends_with(name));
            known.map(|(_, text)| format!("{text}\n")).or_else(|| {
                let (id, name) = path.strip_prefix(CPUS)?.strip_prefix("/cpu")?.split_once('/')?;
                own(id.parse().ok()?, name.rsplit('/').next()?)
            })
        });
        cpus.iter().map(|cpu| [cpu.core, cpu.node, cpu.kind]).collect()
    }

    #[test]
    fn intels_efficiency_cores_are_another_kind_and_its_favoured_cores_are_not() {
        let cpus =
            machine(&[("cpu/online", "0-19"), ("cpu_atom/cpus", "16-19")], |id, name| match (name, id) {
                ("thread_siblings_list", ..16) => Some(format!("{}-{}", id & !1, id | 1)),
                ("thread_siblings_list", _) => Some(id.to_string()),
                ("cpu_capacity", _) => Some("1024".into()),
                ("cpuinfo_max_freq", 8..12) => Some("5000000".into()),
                ("cpuinfo_max_freq", ..16) => Some("4900000".into()),
                _ => Some("3800000".into()),
            });
        assert_eq!([cpus[1], cpus[9], cpus[15], cpus[17]], [[0, 0, 3], [8, 0, 3], [14, 0, 3], [17, 0, 0]]);
    }

    #[test]
    fn two_sockets_are_two_nodes_and_a_cores_threads_may_lie_far_apart() {
        let shared = [
            ("cpu/online", "0-255"),
            ("node/online", "0-1"),
            ("node0/cpulist", "0-63,128-191"),
            ("node1/cpulist", "64-127,192-255"),
        ];
        let cpus = machine(&shared, |id, name| {
            (name == "thread_siblings_list").then(|| format!("{},{}", id % 128, id % 128 + 128))
        });
        assert_eq!([cpus[5], cpus[133], cpus[255]], [[5, 0, 1], [5, 0, 1], [127, 1, 1]]);
    }

    #[test]
    fn arms_cores_are_ranked_by_capacity() {
        let capacity =
            |id, name: &str| (name == "cpu_capacity").then(|| if id < 4 { "414" } else { "1024" }.into());
        let cpus = machine(&[("cpu/online", "0-7")], capacity);
        assert_eq!([cpus[3], cpus[4]], [[3, 0, 1], [4, 0, 3]]);
    }
}
