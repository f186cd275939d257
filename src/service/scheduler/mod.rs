//! Starting, pausing and ending the runs' processes.

mod child;
mod ending;
mod hold;

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use child::Child;
use crossbeam_channel::Receiver;
use ending::End;
use hold::Hold;

use super::live::{self, Live};
use super::record::{Record, State};
use super::shared_state::Service;
use super::shares;
use crate::base::Error;

const BUSY_TICK: Duration = Duration::from_millis(100);
const IDLE_TICK: Duration = Duration::from_millis(250);

struct Scheduler<'a> {
    service: &'a Service,
    address: SocketAddr,
    children: HashMap<u64, Child>,
    /// As the database last had them.
    unfinished: Vec<Record>,
    hold: Hold<'a>,
}

/// Until `stop` is set. The runs are then killed, which loses nothing that a resume does not play again.
pub(super) fn run(service: &Service, address: SocketAddr, wakes: &Receiver<()>, stop: &AtomicBool) {
    let (children, unfinished) = Default::default();
    let mut scheduler = Scheduler { service, address, children, unfinished, hold: Hold::new(service) };
    let mut is_stale = true;
    while !stop.load(Ordering::Relaxed) {
        // Each step may fail and is then taken again, since it changes nothing here before it has stored its result.
        let failure = scheduler.tick(is_stale).map_err(|error| scheduler.hold.begin(error.to_string()));
        let pause = if scheduler.children.is_empty() || failure.is_err() { IDLE_TICK } else { BUSY_TICK };
        is_stale = wakes.recv_timeout(pause).is_ok() || failure.is_err();
    }
}

impl Scheduler<'_> {
    fn tick(&mut self, mut is_stale: bool) -> Result<(), Error> {
        for id in self.children.keys().copied().collect::<Vec<_>>() {
            is_stale |= self.watch(id)?;
        }
        if is_stale {
            self.unfinished = self.service.database().unfinished()?;
        }
        let shares = self.shares();
        // One that is building or starting has no game to finish.
        self.children.retain(|id, child| child.is_playing || shares.contains_key(id));
        for (id, child) in self.children.iter_mut().filter(|(_, child)| child.is_playing && !child.is_leaving)
        {
            let is_extended = |run: &Record| run.id == *id && child.lacks_extension_of(run);
            if shares.get(id) != child.cores.as_ref() || self.unfinished.iter().any(is_extended) {
                live::write_share(&child.folder, Some(0))?;
                child.is_leaving = true;
            }
        }
        let may_launch = self.hold.is_over();
        for run in std::mem::take(&mut self.unfinished) {
            let share =
                shares.get(&run.id).copied().filter(|_| may_launch || self.children.contains_key(&run.id));
            let started = self.start_if_granted(&run, share);
            self.unfinished.extend(started?);
        }
        if may_launch && self.hold.is_over() {
            self.service.set_hold(None);
        }
        Ok(())
    }

    fn shares(&self) -> HashMap<u64, usize> {
        let wanting = self.unfinished.iter().filter(|run| run.is_waiting_or_playing());
        let settings = &self.service.settings;
        let shares = shares::divide(wanting.map(|run| (run.id, run.priority)).collect(), settings.places());
        shares
            .into_iter()
            .map(|(id, share)| (id, if settings.cluster.is_some() { settings.cores } else { share }))
            .collect()
    }

    /// Starts a run that has a share, gives it its cores once they are free, and keeps its state true.
    fn start_if_granted(&mut self, run: &Record, share: Option<usize>) -> Result<Option<Record>, Error> {
        let taken: usize =
            self.children.iter().filter(|&(&id, _)| id != run.id).filter_map(|(_, child)| child.cores).sum();
        let is_free =
            |share| self.service.settings.cluster.is_some() || taken + share <= self.service.settings.cores;
        let granted = share.filter(|&share| is_free(share));
        // Only a build is started early, since any other run's time limit would be running.
        let must_build = !run.revisions.is_empty() && run.figures.seed.is_none();
        let is_due = granted.is_some() || (share.is_some() && must_build);
        if !self.children.contains_key(&run.id) {
            if run.cancelled {
                return self.conclude(run.id, End::Cancelled).map(|()| None);
            } else if is_due && self.hold.is_over() && !self.hold.finds_trouble() {
                match Child::launch(self.service, run) {
                    Ok(child) => drop(self.children.insert(run.id, child)),
                    Err(error) if error.is_shortage() => return Err(error),
                    Err(error) => return self.conclude(run.id, End::broken(error)).map(|()| None),
                }
            }
        }
        let state = match self.children.get_mut(&run.id) {
            Some(child) => {
                if !child.is_playing && child.cores != granted {
                    live::write_share(&child.folder, granted)?;
                    child.cores = granted;
                }
                if must_build && !child.is_playing { State::Building } else { State::Playing }
            }
            None if run.stopped || run.figures.games > 0 => State::Paused,
            None => State::Queued,
        };
        if state == State::Building {
            // For its log.
            self.service.renew_pages();
        }
        if state == run.state {
            return Ok(Some(run.clone()));
        }
        self.service.update(run.id, |run| {
            run.state = state;
            Ok(())
        })
    }

    /// Takes in what a child has written, and its end. Returns whether its record has changed.
    fn watch(&mut self, id: u64) -> Result<bool, Error> {
        let (service, Some(child)) = (self.service, self.children.get_mut(&id)) else { return Ok(false) };
        let (ending, written_at) = (child.process.ending(), Live::written_at(&child.folder));
        if child.heard_at != written_at
            && let Some(live) = Live::read(&child.folder)
        {
            child.heard_at = written_at;
            service.playing().insert(id, (child.cores.unwrap_or(0), live));
            service.renew_pages();
        }
        let has_played = service.playing().contains_key(&id);
        if ending.is_none() && child.is_playing == has_played {
            return Ok(false);
        }
        let (summary, mut is_extended) = (child.new_summary()?, false);
        let run = service.update(id, |run| {
            run.figures = service.current(run.clone()).figures;
            (run.figures.seconds_left, run.figures.seconds_left_range) = (None, None);
            run.figures.read_settings(&child.folder);
            summary.iter().for_each(|summary| run.figures.take_summary(summary));
            is_extended = child.lacks_extension_of(run);
            if has_played && !is_extended {
                run.extension.clear();
            }
            Ok(())
        })?;
        child.is_playing = has_played;
        let Some(ending) = ending else { return Ok(true) };
        match End::of(ending, summary.as_ref()) {
            End::Paused => {}
            End::Concluded(_) if is_extended => {}
            End::Broken { code, .. }
                if self.hold.excuses(id, run.map_or(0, |run| run.figures.games), code) => {}
            end => self.conclude(id, end)?,
        }
        self.children.remove(&id);
        service.playing().remove(&id);
        Ok(true)
    }
}
