//! The engine instances that one worker thread owns.

use super::Vetted;
use super::instance::{Instance, Venue};
use super::placement::Placement;
use crate::base::Error;

use crate::chess::Color;
use crate::engines::Player;
use crate::model::{EngineSpec, Source};
use crate::referee::{Allowance, Seats};

pub(super) struct Roster {
    /// With their places in the setup.
    alive: Vec<(usize, Instance)>,
    /// Until then no engine needs a restart.
    has_seated: bool,
    pub(super) placement: Placement,
}

impl Roster {
    pub(super) fn new(Vetted(players): Vetted) -> Self {
        let alive = players.into_iter().map(|(place, player)| (place, Instance::Uci(Box::new(player))));
        Self { alive: alive.collect(), has_seated: false, placement: Placement::default() }
    }

    /// Has exactly these engines alive, ready for a game.
    pub(super) fn seat<'a>(&'a mut self, venue: Venue<'a>, seating: [usize; 2]) -> Result<Seated<'a>, Error> {
        let engines = &venue.setup.engines;
        let are_used = std::mem::replace(&mut self.has_seated, true);
        self.dismiss_if(|engine| !seating.contains(&engine) || (are_used && engines[engine].restart));
        let mut places = [0; 2];
        for (place, engine) in places.iter_mut().zip(seating) {
            *place = self.place_of(engine).unwrap_or(self.alive.len());
            if *place == self.alive.len() {
                self.placement.vacate();

                self.alive.push((engine, Instance::build(&engines[engine], venue)?));
            }
        }
        let shares_a_core =
            venue.setup.pin && seating.iter().all(|&engine| engines[engine].is_single_threaded());
        let processes =
            self.alive.iter().filter(|_| shares_a_core).filter_map(|(_, instance)| instance.process_id());
        self.placement.arrange(processes.collect());
        // Under a clock, a `bestmove` must be read the moment that it comes.
        if !venue.setup.is_timed() && self.alive.iter().all(|(_, instance)| instance.process_id().is_some()) {
            self.placement.yield_to_engines();
        }
        Ok(Seated { roster: self, specs: seating.map(|engine| &engines[engine]), places })
    }

    fn place_of(&self, engine: usize) -> Option<usize> {
        self.alive.iter().position(|(alive, _)| *alive == engine)
    }

    pub(super) fn dismiss_if(&mut self, unwanted: impl Fn(usize) -> bool) {
        if self.alive.iter().any(|(engine, _)| unwanted(*engine)) {
            self.placement.unpin();
        }
        self.alive
            .iter_mut()
            .filter(|(engine, _)| unwanted(*engine))
            .for_each(|(_, instance)| instance.give_notice());
        self.alive
            .extract_if(.., |(engine, _)| unwanted(*engine))
            .for_each(|(_, instance)| instance.dismiss());
    }

    /// Leaves no engine alive and no core claimed.
    pub(super) fn disband(&mut self) {
        self.placement.vacate();
        self.dismiss_if(|_| true);
    }

    /// Dismisses an engine that has forfeited, and returns the evidence.
    pub(super) fn expel(&mut self, engine: usize) -> String {
        self.placement.unpin();
        self.place_of(engine).map(|place| self.alive.remove(place).1.autopsy()).unwrap_or_default()
    }
}

pub(super) struct Seated<'a> {
    roster: &'a mut Roster,
    specs: [&'a EngineSpec; 2],
    places: [usize; 2],
}

impl Seats for Seated<'_> {
    fn player(&mut self, side: Color) -> &mut dyn Player {
        &mut self.roster.alive[self.places[side.index()]].1
    }

    fn allowance(&self, side: Color) -> Allowance {
        self.specs[side.index()].limits
    }

    fn may_hang(&self, side: Color) -> bool {
        matches!(self.specs[side.index()].source, Source::Custom { .. })
    }
}
