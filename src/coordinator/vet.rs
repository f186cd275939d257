//! Trying each engine once, before the first game and before anything is written.

use std::sync::atomic::AtomicBool;

use super::instance::{Instance, Venue};
use crate::error::Error;
use crate::settings::{Setup, Source};

/// Checks that each engine starts and takes its options, and notes what it needs of the machine.
/// Returns warnings.
pub(crate) fn vet(setup: &mut Setup) -> Result<Vec<String>, Error> {
    let mut warnings = Vec::new();
    for place in 0..setup.engines.len() {
        let spec = &setup.engines[place];
        // A library user's player may be costly to build, and has nothing to declare.
        if let Source::Custom { factory: Some(_), .. } = spec.source {
            if spec.options.is_empty() {
                continue;
            }
            return Err(Error::input(format!("{} takes no options; set them in its factory", spec.name)));
        }
        let venue = Venue { setup, cancelled: &AtomicBool::new(false), slot: 0 };
        let Instance::Uci(player) = Instance::build(spec, venue)? else { continue };
        let declared = player.declared();
        warnings.extend(
            spec.options.iter().filter_map(|(name, value)| declared.objection(&spec.name, name, value)),
        );
        if spec
            .option("OwnBook")
            .or(declared.default_of("OwnBook"))
            .is_some_and(|on| on.eq_ignore_ascii_case("true"))
        {
            warnings
                .push(format!("{} has its own book on; turn it off with option.OwnBook=false", spec.name));
        }
        let default = |name: &str| Some((name.to_owned(), declared.default_of(name)?.parse().ok()?));
        setup.engines[place].declared = ["Threads", "Hash"].into_iter().filter_map(default).collect();
    }
    Ok(warnings)
}
