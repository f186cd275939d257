//! The options that an engine declares, and the user's checked against them.

use crate::base::Notice;

/// An engine that declares more is flooding.
const MOST_OPTIONS: usize = 10_000;
const LONGEST_DECLARATION: usize = 4096;

#[derive(Debug, Default)]
pub(crate) struct Declared(Vec<Declaration>);

#[derive(Debug, Default)]
struct Declaration {
    name: String,
    kind: String,
    default: String,
    min: Option<f64>,
    max: Option<f64>,
    choices: Vec<String>,
}

impl Declared {
    /// Takes in what follows `option`.
    pub(super) fn add(&mut self, text: &str) {
        let words: Vec<&str> = text.split_whitespace().collect();
        let Some(kind_at) = words.iter().skip(2).position(|&word| word == "type").map(|place| place + 2)
        else {
            return;
        };
        if words[0] != "name" || self.0.len() >= MOST_OPTIONS || text.len() > LONGEST_DECLARATION {
            return;
        }
        let mut option = Declaration { name: words[1..kind_at].join(" "), ..Declaration::default() };
        for field in words[kind_at..].chunk_by(|_, next| !matches!(*next, "default" | "min" | "max" | "var"))
        {
            let value = field[1..].join(" ");
            match field[0] {
                "type" => option.kind = value,
                "default" => option.default = value,
                "min" => option.min = value.parse().ok(),
                "max" => option.max = value.parse().ok(),
                _ => option.choices.push(value),
            }
        }
        self.0.push(option);
    }

    fn find(&self, name: &str) -> Option<&Declaration> {
        self.0.iter().find(|option| option.name.eq_ignore_ascii_case(name.trim()))
    }

    pub(crate) fn default_of(&self, name: &str) -> Option<&str> {
        self.find(name).map(|option| option.default.as_str())
    }

    /// Why this option cannot be sent, if it cannot.
    pub(crate) fn option_warning(&self, engine: &str, name: &str, value: &str) -> Option<Notice> {
        let problem = self.command(name, value).err()?;
        let (engine, option) = (engine.to_owned(), name.to_owned());
        Some(match self.find(name) {
            Some(_) => Notice::BadOptionValue { engine, option, problem },
            None => Notice::UnknownOption { engine, option },
        })
    }

    /// The `setoption` line, in the engine's own spelling; empty for a button that is not pressed.
    pub(super) fn command(&self, name: &str, value: &str) -> Result<String, String> {
        let option = self.find(name).ok_or_else(|| {
            let names: Vec<&str> = self.0.iter().take(60).map(|option| option.name.as_str()).collect();
            let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            format!("it has no option `{name}`; it declares {known}")
        })?;
        let name = &option.name;
        let value =
            option.spell(value).map_err(|wanted| format!("option `{name}` takes {wanted}, not {value:?}"))?;
        Ok(match (option.kind.as_str(), value.as_str()) {
            ("button", "false") => String::new(),
            ("button", _) => format!("setoption name {name}\n"),
            _ => format!("setoption name {name} value {value}\n"),
        })
    }
}

impl Declaration {
    /// The value as the engine spells it, or else what it takes.
    fn spell(&self, value: &str) -> Result<String, String> {
        let one_of = |choices: &[&str]| {
            let found = choices.iter().find(|choice| choice.eq_ignore_ascii_case(value));
            found.map(|&choice| choice.to_owned()).ok_or_else(|| format!("one of {}", choices.join(", ")))
        };
        match self.kind.as_str() {
            _ if value.contains(char::is_control) => Err("one line of text".into()),
            "spin" => self.spell_number(value),
            "button" if value.is_empty() => Ok("true".into()),
            "check" | "button" => one_of(&["true", "false"]),
            "combo" if !self.choices.is_empty() => {
                one_of(&self.choices.iter().map(String::as_str).collect::<Vec<_>>())
            }
            _ => Ok(value.to_owned()),
        }
    }

    /// Tuners send fractions to options that are declared as whole, so those pass.
    fn spell_number(&self, value: &str) -> Result<String, String> {
        let (min, max) = (self.min.unwrap_or(f64::MIN), self.max.unwrap_or(f64::MAX));
        let plain = value.bytes().all(|byte| byte.is_ascii_digit() || matches!(byte, b'-' | b'.'));
        match (value.parse::<f64>(), self.min.zip(self.max)) {
            (Ok(number), _) if plain && (min..=max).contains(&number) => Ok(value.to_owned()),
            (_, Some((min, max))) => Err(format!("a number from {min} to {max}")),
            (_, None) => Err("a number within its range".into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn declared() -> Declared {
        let mut declared = Declared::default();
        for text in [
            "name Skill Level type spin default 20 min -5 max 20",
            "name Ponder type check default false",
            "name Style type combo default Very Solid var Very Solid var Risky",
            "name Clear Hash type button",
            "name EvalFile type string default",
            "name",
            "",
        ] {
            declared.add(text);
        }
        declared
    }

    #[test]
    fn options_are_sent_in_the_engines_spelling() {
        for (name, value, sent) in [
            ("skill level", "-5", "Skill Level value -5"),
            ("PONDER", "True", "Ponder value true"),
            ("style", "very solid", "Style value Very Solid"),
            ("clear hash", "true", "Clear Hash"),
            ("evalfile", "My Net.nnue", "EvalFile value My Net.nnue"),
        ] {
            assert_eq!(declared().command(name, value).unwrap(), format!("setoption name {sent}\n"));
        }
    }

    #[test]
    fn a_wrong_name_or_value_is_refused_with_what_would_do() {
        for (name, value, cure) in [
            ("Hash", "1", "Skill Level, Ponder"),
            ("Skill Level", "21", "from -5 to 20"),
            ("Skill Level", "1e1", "from -5 to 20"),
            ("Ponder", "1", "true, false"),
            ("Style", "Wild", "Very Solid, Risky"),
            ("EvalFile", "x\nquit", "one line"),
        ] {
            let message = declared().command(name, value).unwrap_err();
            assert!(message.contains(cure), "{message}");
        }
    }
}
