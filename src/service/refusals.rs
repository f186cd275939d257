//! What a submitted request may not name on the service's machine.

use std::path::Path;

use super::submission::INPUTS;
use crate::base::Error;
use crate::base::os::stays_inside;
use crate::engines::bundle::is_log;
use crate::run::request::{Request, Word};

/// Each of these is a place that is for the service to choose.
pub(super) fn refuse_local_places(request: &Request) -> Result<(), Error> {
    let flags = [
        ("--out", request.output.out.is_some()),
        ("--log", request.output.log.is_some()),
        ("--cache", request.revisions.cache.is_some()),
        ("--cluster", request.extent.cluster.is_some()),
        ("--config", request.run.config.is_some()),
    ];
    if let Some((flag, _)) = flags.iter().find(|(_, is_given)| *is_given) {
        return Err(Error::input(format!("{flag} is for the service to choose; leave it out")));
    }
    if !request.run.preset.is_empty() {
        return Err(Error::input("give the presets apart from the command's flags, and leave out --preset"));
    }
    let writes_outside = |word: &&Word| match word {
        Word::Stderr(_) => true,
        Word::Writes(path) => !is_plain_path(path),
        Word::Option(name, path) => is_log(name) && !is_plain_path(path),
        _ => false,
    };
    request.engine_words().find(writes_outside).map_or(Ok(()), |word| {
        Err(Error::input(format!(
            "{word} would write on the service's machine; leave it out, since faults/ keeps an engine's last output"
        )))
    })
}

/// Refuses a path that is not among the submitted files.
pub(super) fn refuse_outside_paths(mut request: Request) -> Result<(), Error> {
    let in_flags: Vec<_> = request.input_files().map(|path| path.to_string_lossy().into_owned()).collect();
    let in_words = request.engine_words().filter_map(|word| word.clone().input_path().cloned());
    let is_inside = |path: &str| {
        is_plain_path(path.strip_prefix(INPUTS).and_then(|rest| rest.strip_prefix('/')).unwrap_or(path))
    };
    in_words.chain(in_flags).find(|path| !is_inside(path)).map_or(Ok(()), |path| {
        Err(Error::input(format!("{path} is not among the submitted files; check the path")))
    })
}

fn is_plain_path(path: &str) -> bool {
    !path.contains(INPUTS) && stays_inside(Path::new(path))
}
