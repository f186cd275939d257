//! Trying each engine, before the first game and before anything is written.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use super::instance::{Instance, Venue};
use crate::base::{Error, Notice};
use crate::engines::uci::{Connection, Declared, Launch, UciPlayer};
use crate::model::{EngineSpec, Setup, Source};

/// Running engines with their places in the setup, for the first worker to begin with. They die
/// with the thread that vetted them.
#[derive(Default)]
pub(crate) struct Vetted(pub(super) Vec<(usize, UciPlayer)>);

/// What trying the engines has shown.
#[derive(Default)]
pub(crate) struct Vetting {
    pub(crate) engines: Vetted,
    /// Each UCI engine's place, and its values for [`EngineSpec::declared`].
    pub(crate) defaults: Vec<(usize, BTreeMap<String, u64>)>,
    pub(crate) warnings: Vec<Notice>,
}

/// Checks that each engine starts and takes its options. If this machine `will_play` a match, its
/// engines start together and are kept; otherwise only one is alive at a time.
pub(crate) fn vet(setup: &Setup, will_play: bool) -> Result<Vetting, Error> {
    let venue = Venue { setup, cancelled: &AtomicBool::new(false), slot: 1 };
    let keeps = will_play && setup.engines.len() <= 2;
    let mut vetting = Vetting::default();
    let engines: Vec<_> = setup.engines.iter().enumerate().collect();
    for together in engines.chunks(if keeps { 2 } else { 1 }) {
        let (mut places, mut loading) = (Vec::new(), Vec::new());
        for &(place, spec) in together {
            match &spec.source {
                Source::Uci(program) => {
                    let launch = venue.launch(spec, program);
                    places.push(place);
                    loading.push((launch, launch.open()?));
                }
                // A library user's player may be costly to build, and has nothing to declare.
                Source::Custom { factory: Some(_), .. } if spec.options.is_empty() => {}
                Source::Custom { factory: Some(_), .. } => {
                    let name = &spec.name;
                    return Err(Error::input(format!("{name} takes no options; set them in its factory")));
                }
                _ => drop(Instance::build(spec, venue)?),
            }
        }
        for (place, player) in places.into_iter().zip(welcome_together(venue, loading)?) {
            vetting.warnings.extend(objections(&setup.engines[place], player.declared()));
            vetting.defaults.push((place, EngineSpec::declared_needs(player.declared())));
            vetting.engines.0.extend(keeps.then_some((place, player)));
        }
    }
    Ok(vetting)
}

/// Each on a thread, so that one engine's wait neither lengthens nor shortens the other's timeout.
fn welcome_together(
    venue: Venue<'_>,
    loading: Vec<(Launch<'_>, Connection)>,
) -> Result<Vec<UciPlayer>, Error> {
    thread::scope(|scope| {
        let greet = |(launch, opened)| {
            let thread = thread::Builder::new().spawn_scoped(scope, move || venue.welcome(&launch, opened));
            thread.map_err(Error::no_thread)
        };
        let threads: Vec<_> = loading.into_iter().map(greet).collect();
        let players = threads
            .into_iter()
            .map(|thread| thread?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        players.collect::<Result<_, _>>().inspect_err(|_| venue.cancelled.store(true, Ordering::Relaxed))
    })
}

fn objections(spec: &EngineSpec, declared: &Declared) -> Vec<Notice> {
    let own_book = spec.option("OwnBook").or(declared.default_of("OwnBook"));
    let own_book = own_book
        .is_some_and(|on| on.eq_ignore_ascii_case("true"))
        .then(|| Notice::OwnBook { engine: spec.name.clone() });
    let options = spec.options.iter().filter_map(|(name, value)| declared.objection(&spec.name, name, value));
    options.chain(own_book).collect()
}
