//! The options that an engine declares, and the user's checked against them.

use crate::base::Notice;
use crate::engines::PlayerOption;

/// An engine that declares more is flooding.
const MOST_OPTIONS: usize = 10_000;
const LONGEST_DECLARATION: usize = 4096;
const KINDS: [&str; 6] = ["check", "spin", "combo", "button", "string", "float"];
const EMPTY: &str = "<empty>";

#[derive(Clone, Debug, Default)]
pub(crate) struct Declared(Vec<Declaration>);

#[derive(Clone, Debug, Default)]
struct Declaration {
    name: String,
    kind: String,
    default: String,
    min: Option<f64>,
    max: Option<f64>,
    choices: Vec<String>,
}

/// Whether an option says how an engine is run, and not how it plays.
pub(crate) fn says_how_it_is_run(option: &str) -> bool {
    let option = option.to_lowercase();
    ["hash", "threads", "multipv", "move overhead", "moveoverhead", "uci_elo", "skill level"]
        .contains(&&*option)
        || option.starts_with("syzygy")
}

/// An option that could hold a number.
pub(crate) struct NumericOption {
    pub(crate) name: String,
    pub(crate) default: Option<f64>,
    pub(crate) min: Option<f64>,
    pub(crate) max: Option<f64>,
    pub(crate) takes_fractions: bool,
}

impl Declared {
    pub(crate) fn numeric_options(&self) -> Vec<NumericOption> {
        let options =
            self.0.iter().filter(|option| matches!(option.kind.as_str(), "spin" | "string" | "float"));
        let convert = |option: &Declaration| NumericOption {
            name: option.name.clone(),
            default: option.default.parse().ok(),
            min: option.min,
            max: option.max,
            takes_fractions: !option.would_cut("0.5"),
        };
        options.map(convert).collect()
    }

    /// The options that could name a file, each with its default.
    pub(crate) fn text_defaults(&self) -> Vec<(String, String)> {
        let options = self.0.iter().filter(|option| option.kind == "string" && !option.default.is_empty());
        options.map(|option| (option.name.clone(), option.default.clone())).collect()
    }

    /// Takes in what follows `option`.
    pub(crate) fn add(&mut self, text: &str) {
        let words: Vec<&str> = text.split_whitespace().collect();
        let is_kind = |at: usize| words.get(at).is_some_and(|word| KINDS.contains(word));
        // The name may hold the word `type` too.
        let mut types = (2..words.len()).filter(|&at| words[at] == "type");
        let Some(kind_at) = types.clone().find(|at| is_kind(at + 1)).or_else(|| types.next()) else { return };
        if words[0] != "name" || self.0.len() >= MOST_OPTIONS || text.len() > LONGEST_DECLARATION {
            return;
        }
        let (kind, fields) = words[kind_at + 1..].split_first().unwrap_or((&"", &[]));
        let mut option = Declaration {
            name: words[1..kind_at].join(" "),
            kind: (*kind).to_owned(),
            ..Declaration::default()
        };
        for (keyword, value) in split_fields(kind, fields) {
            match keyword {
                "default" => option.default = value,
                "min" => option.min = value.parse().ok(),
                "max" => option.max = value.parse().ok(),
                "var" => option.choices.push(value),
                _ => {}
            }
        }
        self.0.push(option);
    }

    pub(crate) fn player_options(&self) -> Vec<PlayerOption> {
        let convert = |Declaration { name, kind, default, min, max, choices }: &Declaration| match kind
            .as_str()
        {
            "spin" => {
                let range = min.unwrap_or(f64::MIN) as i64..=max.unwrap_or(f64::MAX) as i64;
                PlayerOption::spin(name, default.parse().unwrap_or(0), range)
            }
            "check" => PlayerOption::check(name, default.eq_ignore_ascii_case("true")),
            "combo" => {
                PlayerOption::combo(name, default, &choices.iter().map(String::as_str).collect::<Vec<_>>())
            }
            "button" => PlayerOption::button(name),
            _ => PlayerOption::string(name, default),
        };
        self.0.iter().map(convert).collect()
    }

    fn find(&self, name: &str) -> Option<&Declaration> {
        self.0.iter().find(|option| option.name.eq_ignore_ascii_case(name.trim()))
    }

    pub(crate) fn default_of(&self, name: &str) -> Option<&str> {
        self.find(name).map(|option| option.default.as_str())
    }

    pub(crate) fn takes(&self, name: &str, value: &str) -> bool {
        self.command(name, value).is_ok()
    }

    /// Refuses a value outside the range that an option for fractions declares. [`Self::command`] does not,
    /// since a stored run may have one.
    pub(crate) fn check_fraction(&self, name: &str, value: &str) -> Result<(), String> {
        match self.find(name) {
            Some(&Declaration { ref name, ref kind, min: Some(min), max: Some(max), .. })
                if kind != "spin"
                    && !value.trim().parse().is_ok_and(|number| (min..=max).contains(&number)) =>
            {
                Err(format!("option `{name}` takes a number from {min} to {max}, not {value:?}"))
            }
            _ => Ok(()),
        }
    }

    /// Why this option cannot be sent, or may not be taken as it is.
    pub(crate) fn option_warning(&self, engine: &str, name: &str, value: &str) -> Option<Notice> {
        let (engine, option) = (engine.to_owned(), name.to_owned());
        let Some(declaration) = self.find(name) else {
            return Some(Notice::UnknownOption { engine, option });
        };
        match self.command(name, value) {
            Err(problem) => Some(Notice::BadOptionValue { engine, option, problem }),
            Ok(_) => declaration.would_cut(value).then(|| Notice::FractionForSpin {
                engine,
                option,
                value: value.to_owned(),
            }),
        }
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

/// Keywords with their values. A word is a keyword only where this kind of option can have one.
fn split_fields<'a>(kind: &str, words: &[&'a str]) -> Vec<(&'a str, String)> {
    let mut fields: Vec<(&str, Vec<&str>)> = Vec::new();
    // That is how engines declare a fraction.
    let has_range = matches!(words, ["default", default, "min", min, "max", max]
        if [default, min, max].iter().all(|word| word.parse::<f64>().is_ok()));
    for (at, &word) in words.iter().enumerate() {
        let awaits_value =
            fields.last().is_some_and(|(keyword, value)| *keyword == "var" && value.is_empty());
        let is_keyword = match (kind, word) {
            ("string", _) if !has_range => false,
            ("combo", "var") => !awaits_value,
            // A few engines give the default after the choices.
            ("combo", "default") => {
                words[0] != "default"
                    && !awaits_value
                    && at + 1 < words.len()
                    && !words[at..].contains(&"var")
            }
            ("combo", _) => false,
            _ => matches!(word, "default" | "min" | "max"),
        };
        match fields.last_mut() {
            Some((_, value)) if !is_keyword => value.push(word),
            _ => fields.push((word, Vec::new())),
        }
    }
    fields.into_iter().map(|(keyword, value)| (keyword, value.join(" "))).collect()
}

impl Declaration {
    /// Whether it declares whole numbers, and this is none.
    fn would_cut(&self, value: &str) -> bool {
        let has_fraction = |number: Option<f64>| number.is_some_and(|number| number.fract() != 0.0);
        self.kind == "spin"
            && has_fraction(value.parse().ok())
            && !self.default.contains('.')
            && ![self.min, self.max].into_iter().any(has_fraction)
    }

    /// The value as the engine spells it, or else what it takes.
    fn spell(&self, value: &str) -> Result<String, String> {
        let one_of = |choices: &[&str]| {
            let found = choices.iter().find(|choice| choice.eq_ignore_ascii_case(value));
            found.map(|&choice| choice.to_owned()).ok_or_else(|| format!("one of {}", choices.join(", ")))
        };
        match self.kind.as_str() {
            _ if value.contains(char::is_control) => Err("one line of text".into()),
            "spin" => self.spell_number(value),
            "string" if value.is_empty() && self.default == EMPTY => Ok(EMPTY.into()),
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
            "name Path type string default <empty>",
            "name Note type string default the min var",
            "name Eval type type combo default default var min var max depth var default var var",
            "name Last type combo var Use default var B default B",
            "name Base type string default 0.75 min 0.25 max 1.5",
            "name Gain type float default 1.5 min 1.0 max 2.0",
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
            ("evalfile", "", "EvalFile value "),
            ("path", "", "Path value <empty>"),
            ("eval type", "MIN", "Eval type value min"),
            ("eval type", "max depth", "Eval type value max depth"),
            ("eval type", "default", "Eval type value default"),
            ("eval type", "var", "Eval type value var"),
            ("last", "use default", "Last value Use default"),
            ("last", "b", "Last value B"),
            ("evalfile", "My Net.nnue", "EvalFile value My Net.nnue"),
        ] {
            assert_eq!(declared().command(name, value).unwrap(), format!("setoption name {sent}\n"));
        }
    }

    #[test]
    fn a_default_may_hold_keywords() {
        let declared = declared();
        assert_eq!(
            ["Note", "Eval type", "Last"].map(|name| declared.default_of(name).unwrap()),
            ["the min var", "default", "B"]
        );
    }

    #[test]
    fn a_fraction_has_the_range_that_it_declares() {
        let declared = declared();
        let ranges = declared.numeric_options().into_iter().filter(|option| option.takes_fractions);
        let ranges: Vec<_> =
            ranges.filter_map(|option| Some([option.default?, option.min?, option.max?])).collect();
        assert_eq!(ranges, [[0.75, 0.25, 1.5], [1.5, 1.0, 2.0]]);
        assert_eq!(
            ["1.5", "3e-1", "1.6", "x"].map(|value| declared.check_fraction("base", value).is_ok()),
            [true, true, false, false]
        );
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
