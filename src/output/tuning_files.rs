//! A tuning's `options.txt` and `tune.csv`.

use std::path::Path;

use super::games_csv::as_text;
use crate::model::{TunedParameter, TuningFigures, TuningPath};

pub(crate) const OPTIONS_FILE: &str = "options.txt";
pub(crate) const PATH_FILE: &str = "tune.csv";

pub(crate) fn options_text(parameters: &[TunedParameter], fixed: &[(String, f64)]) -> String {
    let line = |(name, setting): (&String, f64)| {
        if name.contains([',', '"']) {
            format!("\"{}\", {setting}\n", name.replace('"', "\"\""))
        } else {
            format!("{name}, {setting}\n")
        }
    };
    let tuned = parameters.iter().map(|parameter| (&parameter.name, parameter.setting()));
    tuned.chain(fixed.iter().map(|(name, value)| (name, *value))).map(line).collect()
}

/// The points of a folder's `tune.csv`, as far as they can be read.
pub(crate) fn stored_path(folder: &Path) -> TuningPath {
    let reader = csv::Reader::from_path(folder.join(PATH_FILE));
    reader.into_iter().flat_map(|reader| reader.into_deserialize().map_while(Result::ok)).collect()
}

pub(crate) fn path_text(figures: &TuningFigures) -> String {
    let (mut writer, mut header) = (csv::Writer::from_writer(Vec::new()), vec!["games".into()]);
    header.extend(figures.parameters.iter().map(|parameter| as_text(&parameter.name)));
    let written = writer
        .serialize(header)
        .and_then(|()| figures.path.iter().try_for_each(|point| writer.serialize(point)));
    written.expect("each point has a value for each parameter");
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}
