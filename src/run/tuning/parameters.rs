//! The parameters that the user asked for, checked against the options that the engine declares.

use std::path::PathBuf;

use regex::Regex;

use crate::base::{Error, InputError, Notice};
use crate::engines::uci::{NumericOption, says_how_it_is_run};
use crate::formats::excerpt;
use crate::formats::parameters::{LARGEST_NUMBER, ListedParameter, read_parameters};
use crate::model::{EngineSpec, Source};
use crate::run::request::TuningFlags;
use crate::stats::spsa::{Parameter, Steps};

const MOST_PARAMETERS: usize = 1000;
const SHOWN_NAMES: usize = 30;

/// Which parameters the user asked for.
pub(crate) struct ParameterChoice {
    file: Option<(PathBuf, Vec<ListedParameter>)>,
    only: Option<Regex>,
    /// The file's steps are passed over.
    has_automatic_steps: bool,
}

pub(crate) fn read_choice(flags: &TuningFlags) -> Result<ParameterChoice, Error> {
    let file = flags.params.clone().map(|path| read_parameters(&path).map(|listed| (path, listed)));
    Ok(ParameterChoice {
        file: file.transpose()?,
        only: flags.pattern()?,
        has_automatic_steps: flags.auto_steps,
    })
}

/// The parameters to tune, and the options that the file only sets.
pub(super) struct Chosen {
    pub(super) parameters: Vec<Parameter>,
    pub(super) held: Vec<(String, String)>,
}

pub(super) fn choose(
    choice: &ParameterChoice,
    engine: &EngineSpec,
    declared: &[NumericOption],
    warnings: &mut Vec<Notice>,
) -> Result<Chosen, Error> {
    let matches = |name: &str| choice.only.as_ref().is_none_or(|only| only.is_match(name));
    let (mut parameters, mut held) = (Vec::new(), Vec::new());
    if let Some((file, listed)) = &choice.file {
        for listed in listed.iter().filter(|listed| matches(&listed.name)) {
            let refused = |(cause, cure): (String, &str)| {
                InputError::new(file.display(), cause, cure).at_line(listed.line)
            };
            let parameter = from_file(listed, engine, declared, warnings).map_err(refused)?;
            if !listed.is_held() {
                let steps = parameter.steps.filter(|_| !choice.has_automatic_steps);
                parameters.push(Parameter { steps, ..parameter });
            } else if engine.option(&parameter.name).is_none() {
                let value = if parameter.is_integer { parameter.start.round() } else { parameter.start };
                held.push((parameter.name, value.to_string()));
            }
        }
    } else {
        parameters
            .extend(declared.iter().filter(|option| matches(&option.name)).filter_map(from_declaration));
    }
    if parameters.is_empty() || parameters.len() > MOST_PARAMETERS {
        let found = match &choice.file {
            _ if !parameters.is_empty() => "choose fewer, and tune them in parts".into(),
            Some(_) if !held.is_empty() => {
                "the file holds them all, by a c_end of 0 or a range of one value".into()
            }
            Some((_, listed)) => {
                format!("the file has {}", names(listed.iter().map(|listed| listed.name.clone())))
            }
            None => format!(
                "apart from such options as Hash, which need a file, the engine has {}",
                names(declared.iter().filter_map(from_declaration).map(|one| one.name))
            ),
        };
        let source = match (&choice.only, &choice.file) {
            (None, Some((file, _))) => format!("{} has", file.display()),
            (only, _) => format!("`{}` matches", only.as_ref().map_or("", Regex::as_str)),
        };
        let count = parameters.len();
        return Err(Error::input(format!(
            "{source} {count} parameters, and a tuning takes 1 to {MOST_PARAMETERS}; {found}"
        )));
    }
    // So that a tuning can go on from an earlier one's result.
    for Parameter { name, start, min, max, .. } in &mut parameters {
        let Some(text) = engine.option(name) else { continue };
        *start = text.trim().parse().ok().filter(|value| (*min..=*max).contains(value)).ok_or_else(|| {
            Error::input(format!(
                "option `{name}` is set to {text}, outside its range of {min} to {max}; change one of them"
            ))
        })?;
    }
    warnings
        .extend((!held.is_empty()).then(|| Notice::Held(names(held.iter().map(|(name, _)| name.clone())))));
    parameters.iter_mut().for_each(Parameter::choose_first_offset);
    Ok(Chosen { parameters, held })
}

fn names(names: impl Iterator<Item = String>) -> String {
    let names: Vec<String> = names.take(SHOWN_NAMES + 1).collect();
    match names.len() {
        0 => "none".into(),
        1..=SHOWN_NAMES => names.join(", "),
        _ => names[..SHOWN_NAMES].join(", ") + " and more",
    }
}

fn from_declaration(option: &NumericOption) -> Option<Parameter> {
    let (name, min, max) =
        (option.name.clone(), option.min?.max(-LARGEST_NUMBER), option.max?.min(LARGEST_NUMBER));
    let is_chosen = !says_how_it_is_run(&name);
    let start = option.default.filter(|start| is_chosen && min < max && start.is_finite())?.clamp(min, max);
    Some(Parameter {
        name,
        start,
        min,
        max,
        is_integer: !option.takes_fractions,
        steps: None,
        first_offset: None,
    })
}

/// `Err` has the cause and the cure.
fn from_file(
    listed @ &ListedParameter { ref name, is_integer, start, min, max, steps, .. }: &ListedParameter,
    engine: &EngineSpec,
    declared: &[NumericOption],
    warnings: &mut Vec<Notice>,
) -> Result<Parameter, (String, &'static str)> {
    let option = declared.iter().find(|option| option.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let known = names(declared.iter().map(|option| option.name.clone()));
        let cause = format!("the engine has no spin or string option `{}` (it has {known})", excerpt(name));
        (cause, "correct the name, or build the engine with its parameters as options")
    })?;
    let (name, is_integer) = (option.name.clone(), is_integer.unwrap_or(!option.takes_fractions));
    let (least, most) = (option.min.unwrap_or(f64::NEG_INFINITY), option.max.unwrap_or(f64::INFINITY));
    if min < least || max > most {
        let cause = format!(
            "the range {min} to {max} goes outside the {least} to {most} that the engine declares for `{name}`"
        );
        return Err((cause, "narrow it, or widen the engine's"));
    }
    if is_integer && min.ceil() >= max.floor() && !listed.is_held() {
        return Err((
            format!("`{name}` takes whole numbers, and {min} to {max} holds fewer than two"),
            "widen the range",
        ));
    }
    if !is_integer && !option.takes_fractions {
        // Some programs read a fraction all the same, but a `Player` cannot.
        if !matches!(engine.source, Source::Uci(_)) {
            return Err((format!("`{name}` takes only whole numbers"), "write `int` for `float`"));
        }
        warnings.push(Notice::FractionForSpin {
            engine: engine.name.clone(),
            option: name.clone(),
            value: "a float".into(),
        });
    }
    let steps = match steps {
        Some(Steps::AtEnd { c_end, r_end, .. }) if !is_integer => {
            Some(Steps::AtEnd { c_end, r_end, least_c: 0.0 })
        }
        other => other,
    };
    Ok(Parameter { name, start, min, max, is_integer, steps, first_offset: None })
}
