//! The engine instances that one worker thread owns.

use super::instance::{Instance, Venue};
use crate::chess::Color;
use crate::error::Error;
use crate::player::Player;
use crate::referee::{Allowance, Seats};
use crate::settings::{EngineSpec, Source};

/// Live engines, with their places in the setup.
#[derive(Default)]
pub(super) struct Roster(Vec<(usize, Instance)>);

impl Roster {
    /// Has exactly these engines alive, ready for a game.
    pub(super) fn seat<'a>(&'a mut self, venue: Venue<'a>, seating: [usize; 2]) -> Result<Seated<'a>, Error> {
        let engines = &venue.setup.engines;
        self.dismiss_if(|engine| !seating.contains(&engine) || engines[engine].restart);
        let mut places = [0; 2];
        for (place, engine) in places.iter_mut().zip(seating) {
            *place = self.place_of(engine).unwrap_or(self.0.len());
            if *place == self.0.len() {
                self.0.push((engine, Instance::build(&engines[engine], venue)?));
            }
        }
        Ok(Seated { roster: self, specs: seating.map(|engine| &engines[engine]), places })
    }

    fn place_of(&self, engine: usize) -> Option<usize> {
        self.0.iter().position(|(alive, _)| *alive == engine)
    }

    pub(super) fn dismiss_if(&mut self, unwanted: impl Fn(usize) -> bool) {
        self.0
            .iter_mut()
            .filter(|(engine, _)| unwanted(*engine))
            .for_each(|(_, instance)| instance.give_notice());
        self.0.extract_if(.., |(engine, _)| unwanted(*engine)).for_each(|(_, instance)| instance.dismiss());
    }

    /// Dismisses an engine that has forfeited, and returns the evidence.
    pub(super) fn expel(&mut self, engine: usize) -> String {
        self.place_of(engine).map(|place| self.0.remove(place).1.autopsy()).unwrap_or_default()
    }
}

pub(super) struct Seated<'a> {
    roster: &'a mut Roster,
    specs: [&'a EngineSpec; 2],
    places: [usize; 2],
}

impl Seats for Seated<'_> {
    fn player(&mut self, side: Color) -> &mut dyn Player {
        &mut self.roster.0[self.places[side.index()]].1
    }

    fn allowance(&self, side: Color) -> Allowance {
        self.specs[side.index()].limits
    }

    fn may_hang(&self, side: Color) -> bool {
        matches!(self.specs[side.index()].source, Source::Custom { .. })
    }
}
