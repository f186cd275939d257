//! The options that a player declares, and text checked against them.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;

use super::Player;

/// By this convention, an engine that has the option on finishes its iteration after `go nodes`.
pub(crate) const SOFT_NODES: &str = "SoftNodes";
pub(crate) const CHESS960: &str = "UCI_Chess960";
const EMPTY: &str = "<empty>";

/// An option of a [`Player`]. It displays as UCI's `option` line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlayerOption {
    pub(crate) name: String,
    kind: Kind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Kind {
    Spin(i64, RangeInclusive<i64>),
    Check(bool),
    Combo(String, Vec<String>),
    String(String),
    Button,
}

/// What an option is set to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OptionValue<'a> {
    /// Within the declared range.
    Spin(i64),
    /// On or off.
    Check(bool),
    /// One of the choices, spelled as declared.
    Combo(&'a str),
    /// Any one line.
    String(&'a str),
    /// The button was pressed.
    Button,
}

impl PlayerOption {
    /// A whole number.
    pub fn spin(name: &str, default: i64, range: RangeInclusive<i64>) -> Self {
        Self { name: name.into(), kind: Kind::Spin(default, range) }
    }

    /// A switch.
    pub fn check(name: &str, default: bool) -> Self {
        Self { name: name.into(), kind: Kind::Check(default) }
    }

    /// One of several choices.
    pub fn combo(name: &str, default: &str, choices: &[&str]) -> Self {
        let choices = choices.iter().map(|&choice| choice.into()).collect();
        Self { name: name.into(), kind: Kind::Combo(default.into(), choices) }
    }

    /// Text, such as a file's path.
    pub fn string(name: &str, default: &str) -> Self {
        Self { name: name.into(), kind: Kind::String(if default == EMPTY { "" } else { default }.into()) }
    }

    /// An action.
    pub fn button(name: &str) -> Self {
        Self { name: name.into(), kind: Kind::Button }
    }

    /// `None` for a button that is not pressed. `Err` says what the option takes.
    pub(crate) fn read<'a>(&'a self, text: &'a str) -> Result<Option<OptionValue<'a>>, String> {
        let switch =
            || text.trim().to_ascii_lowercase().parse::<bool>().map_err(|_| "true or false".to_owned());
        Ok(Some(match &self.kind {
            _ if text.contains(char::is_control) => return Err("one line of text".into()),
            Kind::Spin(_, range) => match text.trim().parse() {
                Ok(number) if range.contains(&number) => OptionValue::Spin(number),
                _ => return Err(format!("a whole number from {} to {}", range.start(), range.end())),
            },
            Kind::Check(_) => OptionValue::Check(switch()?),
            Kind::Combo(_, choices) => {
                let choice = choices.iter().find(|choice| choice.eq_ignore_ascii_case(text.trim()));
                OptionValue::Combo(choice.ok_or_else(|| format!("one of {}", choices.join(", ")))?)
            }
            Kind::String(_) => OptionValue::String(if text == EMPTY { "" } else { text }),
            Kind::Button => return Ok((text.is_empty() || switch()?).then_some(OptionValue::Button)),
        }))
    }
}

impl Display for PlayerOption {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "option name {} type ", self.name)?;
        match &self.kind {
            Kind::Spin(default, range) => {
                write!(out, "spin default {default} min {} max {}", range.start(), range.end())
            }
            Kind::Check(default) => write!(out, "check default {default}"),
            Kind::Combo(default, choices) => {
                write!(out, "combo default {default} var {}", choices.join(" var "))
            }
            Kind::String(default) => {
                write!(out, "string default {}", if default.is_empty() { EMPTY } else { default })
            }
            Kind::Button => out.write_str("button"),
        }
    }
}

/// Sets an option from text. Its name may be in any case. Messages call the player `who`.
pub(crate) fn set_option(player: &mut dyn Player, who: &str, name: &str, text: &str) -> Result<(), String> {
    let options = player.declare_options();
    let Some(option) = options.iter().find(|option| option.name.eq_ignore_ascii_case(name.trim())) else {
        let names: Vec<String> = options.iter().take(60).map(|option| format!("`{}`", option.name)).collect();
        let known = match &names[..] {
            [] => "none".into(),
            [only] => only.clone(),
            [rest @ .., last] => format!("{} and {last}", rest.join(", ")),
        };
        return Err(format!("{who} has no option `{name}`; it has {known}"));
    };
    let name = &option.name;
    let value = option
        .read(text)
        .map_err(|wanted| format!("option `{name}` of {who} takes {wanted}, not `{text}`"))?;
    let applied = value.map_or(Ok(()), |value| player.apply_option(name, value));
    applied.map_err(|cause| format!("option `{name}` of {who}: {cause}"))
}
