//! Which cores a thread or a process runs on. CPU sets reach across processor groups, as masks do not.
//!
//! A hardware thread's id is 64 times its group, plus its place in the group.

use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use windows_sys::Wdk::System::SystemInformation::{
    NtQuerySystemInformation, SystemProcessorPerformanceInformation,
};
use windows_sys::Win32::Foundation::{ERROR_ALREADY_EXISTS, GetLastError, HANDLE};
use windows_sys::Win32::System::Kernel::PROCESSOR_NUMBER;
use windows_sys::Win32::System::SystemInformation::{GetSystemCpuSetInformation, SYSTEM_CPU_SET_INFORMATION};
use windows_sys::Win32::System::Threading::{
    CreateEventW, GetCurrentProcess, GetCurrentProcessorNumberEx, GetCurrentThread, GetProcessAffinityMask,
    OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_SET_LIMITED_INFORMATION, SetProcessAffinityMask,
    SetProcessDefaultCpuSets, SetThreadSelectedCpuSets,
};
use windows_sys::Win32::System::WindowsProgramming::SYSTEM_PROCESSOR_PERFORMANCE_INFORMATION;

use super::{check, job, own, wide};
use crate::base::os::affinity::Cpu;

const GROUP_SIZE: usize = 64;

/// Each with the id of its CPU set.
static ALL: LazyLock<Vec<(Cpu, u32)>> = LazyLock::new(|| {
    let (mut size, record) = (0, size_of::<SYSTEM_CPU_SET_INFORMATION>());
    // SAFETY: with no buffer, it writes only the size that it needs.
    unsafe { GetSystemCpuSetInformation(null_mut(), 0, &raw mut size, GetCurrentProcess(), 0) };
    let mut sets = vec![SYSTEM_CPU_SET_INFORMATION::default(); (size as usize).div_ceil(record)];
    // SAFETY: the buffer has that size.
    unsafe { GetSystemCpuSetInformation(sets.as_mut_ptr(), size, &raw mut size, GetCurrentProcess(), 0) };
    let describe = |set: &SYSTEM_CPU_SET_INFORMATION| {
        // SAFETY: the union has this one member, of plain numbers.
        let set = unsafe { set.Anonymous.CpuSet };
        let [id, core] = [set.LogicalProcessorIndex, set.CoreIndex].map(|place| id_of(set.Group, place));
        (Cpu { id, core, node: set.NumaNodeIndex.into(), kind: set.EfficiencyClass.into() }, set.Id)
    };
    sets.iter().take_while(|set| set.Size as usize == record).map(describe).collect()
});

fn id_of(group: u16, place: u8) -> usize {
    usize::from(group) * GROUP_SIZE + usize::from(place)
}

fn has_one_group() -> bool {
    ALL.iter().all(|(cpu, _)| cpu.id < GROUP_SIZE)
}

/// `None` unless the process is kept to a part of its group, as by `start /affinity`.
fn narrowed_mask(process: HANDLE) -> Option<usize> {
    let (mut own, mut all) = (0, 0);
    // SAFETY: both numbers outlive the call, which fails if the handle is not a process's.
    check(unsafe { GetProcessAffinityMask(process, &raw mut own, &raw mut all) }).ok()?;
    (own != all && own != 0).then_some(own)
}

fn this_process() -> HANDLE {
    // SAFETY: it has no preconditions.
    unsafe { GetCurrentProcess() }
}

pub(crate) fn cpus() -> Vec<Cpu> {
    let (mask, group) = (narrowed_mask(this_process()), current_core() / GROUP_SIZE);
    let is_allowed = |cpu: &Cpu| {
        mask.is_none_or(|mask| cpu.id / GROUP_SIZE == group && mask >> (cpu.id % GROUP_SIZE) & 1 == 1)
    };
    ALL.iter().map(|&(cpu, _)| cpu).filter(is_allowed).collect()
}

/// Tells every runner of this session that a core is taken, until it is dropped or its process dies.
pub(crate) struct CoreClaim {
    _name: OwnedHandle,
}

impl CoreClaim {
    pub(crate) fn take(core: usize) -> Option<Self> {
        let name = wide(&format!("chess-runner-core-{core}"));
        // SAFETY: the name outlives the call, and the handle is new.
        unsafe {
            let event = own(CreateEventW(null(), 1, 0, name.as_ptr())).ok()?;
            (GetLastError() != ERROR_ALREADY_EXISTS).then_some(Self { _name: event })
        }
    }
}

/// Windows has no such policy.
pub(crate) enum BatchScheduling {}

impl BatchScheduling {
    pub(crate) fn begin() -> Option<Self> {
        None
    }
}

/// These children of ours, and all that they have started.
fn open_all(children: &[u32]) -> impl Iterator<Item = OwnedHandle> {
    let access = PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_SET_LIMITED_INFORMATION;
    // SAFETY: the call takes no pointer, and the handle is new.
    let open = move |id| unsafe { own(OpenProcess(access, 0, id)) }.ok();
    children.iter().flat_map(|&child| job::members(child)).filter_map(open)
}

/// Whether any of these processes or their children has other cores than this one has.
pub(crate) fn have_other_cores(processes: &[u32]) -> bool {
    open_all(processes).any(|process| narrowed_mask(process.as_raw_handle()) != narrowed_mask(this_process()))
}

pub(crate) fn current_core() -> usize {
    let mut number = PROCESSOR_NUMBER::default();
    // SAFETY: the record outlives the call.
    unsafe { GetCurrentProcessorNumberEx(&raw mut number) };
    id_of(number.Group, number.Number)
}

/// Each core's number, and the hundredths of a second that it has been idle. The call knows only one group.
pub(crate) fn idle_times() -> Vec<(usize, u64)> {
    let count = if has_one_group() { ALL.len() } else { 0 };
    let mut times = vec![SYSTEM_PROCESSOR_PERFORMANCE_INFORMATION::default(); count];
    let (kind, size) = (SystemProcessorPerformanceInformation, size_of_val(&times[..]) as u32);
    // SAFETY: it writes within the size given. If it fails, no core seems ever to idle.
    unsafe { NtQuerySystemInformation(kind, times.as_mut_ptr().cast(), size, null_mut()) };
    times.iter().map(|time| time.IdleTime as u64 / 100_000).enumerate().collect()
}

/// Confines this thread, and these processes with all their threads and children.
pub(crate) fn run_on(cores: &[usize], processes: &[u32]) {
    let sets: Vec<u32> = ALL.iter().filter(|(cpu, _)| cores.contains(&cpu.id)).map(|&(_, set)| set).collect();
    // SAFETY: the handles are open, and the list outlives each call. A refusal costs only speed.
    unsafe {
        SetThreadSelectedCpuSets(GetCurrentThread(), sets.as_ptr(), sets.len() as u32);
        for process in open_all(processes) {
            SetProcessDefaultCpuSets(process.as_raw_handle(), sets.as_ptr(), sets.len() as u32);
        }
    }
}

/// Children inherit a mask, and not CPU sets.
pub(crate) fn confine_process(cores: &[usize]) -> Result<(), String> {
    if !has_one_group() {
        return Err(
            "Windows takes no list of cores on a machine with several processor groups; leave it out".into(),
        );
    }
    // SAFETY: it takes no pointer.
    check(unsafe {
        SetProcessAffinityMask(this_process(), cores.iter().fold(0, |mask, core| mask | 1 << core))
    })
    .map_err(|cause| cause.to_string())
}
