//! The engine instances that one worker thread owns.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::chess::Color;
use crate::engine::Builtin;
use crate::error::Error;
use crate::player::Player;
use crate::referee::{Allowance, Seats, panic_message};
use crate::settings::{EngineSpec, Setup, Source};

/// Checks, before any game, that each engine starts and takes its options. Returns warnings.
pub(crate) fn vet(setup: &Setup) -> Result<Vec<String>, Error> {
    for spec in &setup.engines {
        match spec.source {
            Source::Builtin { .. } => drop(build(spec)?),
            Source::Custom { .. } if spec.options.is_empty() => {}
            Source::Custom { .. } => {
                return Err(Error::input(format!("{} takes no options; set them in its factory", spec.name)));
            }
        }
    }
    Ok(Vec::new())
}

fn build(spec: &EngineSpec) -> Result<Box<dyn Player>, Error> {
    let name = &spec.name;
    match &spec.source {
        Source::Builtin { version, .. } => {
            let mut engine = Builtin::new(*version);
            for (option, value) in &spec.options {
                engine.set_option(option, value).map_err(|cause| Error::input(format!("{name}: {cause}")))?;
            }
            Ok(Box::new(engine))
        }
        Source::Custom { factory: Some(factory), .. } => catch_unwind(AssertUnwindSafe(|| (factory.0)()))
            .map_err(|panic| {
                Error::aborted(format!("{name} did not start: panicked: {}", panic_message(&*panic)))
            }),
        Source::Custom { factory: None, .. } => {
            Err(Error::input(format!("{name} is a player of another program; run it from there")))
        }
    }
}

/// Live engines, by their place in the setup.
#[derive(Default)]
pub(super) struct Roster(Vec<(usize, Box<dyn Player>)>);

impl Roster {
    /// Has exactly these engines alive, ready for a game.
    pub(super) fn seat<'a>(&'a mut self, setup: &'a Setup, seating: [usize; 2]) -> Result<Seated<'a>, Error> {
        self.dismiss_if(|engine| !seating.contains(&engine) || setup.engines[engine].restart);
        let mut places = [0; 2];
        for (place, engine) in places.iter_mut().zip(seating) {
            *place = self.0.iter().position(|(alive, _)| *alive == engine).unwrap_or(self.0.len());
            if *place == self.0.len() {
                self.0.push((engine, build(&setup.engines[engine])?));
            }
        }
        Ok(Seated { roster: self, specs: seating.map(|engine| &setup.engines[engine]), places })
    }

    pub(super) fn dismiss_if(&mut self, unwanted: impl Fn(usize) -> bool) {
        for (_, player) in self.0.extract_if(.., |(engine, _)| unwanted(*engine)) {
            // A player that panicked may well panic again as it is dropped.
            let _ = catch_unwind(AssertUnwindSafe(|| drop(player)));
        }
    }
}

pub(super) struct Seated<'a> {
    roster: &'a mut Roster,
    specs: [&'a EngineSpec; 2],
    places: [usize; 2],
}

impl Seats for Seated<'_> {
    fn player(&mut self, side: Color) -> &mut dyn Player {
        &mut *self.roster.0[self.places[side.index()]].1
    }

    fn allowance(&self, side: Color) -> Allowance {
        self.specs[side.index()].limits
    }

    fn may_hang(&self, side: Color) -> bool {
        matches!(self.specs[side.index()].source, Source::Custom { .. })
    }
}
