//! Starting no run while the machine or the cluster is at fault.
//!
//! A child reports a shortage by its exit code too, since a short one may be over before the probe.

use std::collections::HashMap;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use crate::service::live::SHORTAGE;
use crate::service::shared_state::{RUNS, Service};

const PAUSE: Duration = Duration::from_secs(1);
/// A run that meets more shortages in a row, with no new game and nothing wrong here, is itself their cause.
const MOST_EXCUSES: u32 = 5;
/// What it takes to start a run.
const PROBE_BYTES: usize = 1 << 20;
const PROBE_FILES: usize = 32;

pub(super) struct Hold<'a> {
    service: &'a Service,
    until: Option<Instant>,
    /// By run: its games at its last shortage, and how many shortages it has met since its last game.
    excuses: HashMap<u64, (u64, u32)>,
}

impl<'a> Hold<'a> {
    pub(super) fn new(service: &'a Service) -> Self {
        Self { service, until: None, excuses: HashMap::new() }
    }

    pub(super) fn begin(&mut self, reason: String) {
        self.until = Some(Instant::now() + PAUSE).max(self.until);
        self.service.set_hold(Some(reason));
    }

    pub(super) fn is_over(&self) -> bool {
        self.until.is_none_or(|until| until <= Instant::now())
    }

    /// Looks at the machine and the cluster, and begins a hold if either is at fault.
    pub(super) fn finds_trouble(&mut self) -> bool {
        let at_home =
            self.probe().err().map(|cause| format!("the service's machine cannot store a run: {cause}"));
        let Some(reason) = at_home.or_else(|| self.service.roster.outage()) else { return false };
        self.excuses.clear();
        self.begin(reason);
        true
    }

    fn probe(&self) -> io::Result<()> {
        let mut file = tempfile::tempfile_in(self.service.folder.join(RUNS))?;
        file.write_all(&vec![1; PROBE_BYTES])?;
        (0..PROBE_FILES).map(|_| file.try_clone()).collect::<io::Result<Vec<_>>>().map(drop)
    }

    /// Whether a run that has failed with this exit code is to be tried again.
    pub(super) fn excuses(&mut self, id: u64, games: u64, code: i32) -> bool {
        if self.finds_trouble() {
            return true;
        }
        let earlier =
            self.excuses.remove(&id).filter(|&(then, _)| then == games).map_or(0, |(_, count)| count);
        let is_excused = code == SHORTAGE && earlier < MOST_EXCUSES;
        if is_excused {
            self.excuses.insert(id, (games, earlier + 1));
            self.until = Some(Instant::now() + PAUSE * (1 << earlier));
            self.begin(format!(
                "run {id} ran short of disk, memory or files, or lost the cluster; its log says which"
            ));
        }
        is_excused
    }
}
