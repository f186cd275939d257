//! The options that change from game to game in a tuning, for one engine.

use crate::engines::uci::{Declared, NumericOption, says_how_it_is_run};
use crate::engines::{Player, PlayerError, PlayerOption};
use crate::model::{EngineSpec, GameSettings};

#[derive(Default)]
pub(super) struct TunedValues {
    /// In the order in which they are sent.
    parameters: Vec<Parameter>,
    /// An engine in process, in the same order.
    declared: Vec<PlayerOption>,
}

struct Parameter {
    /// As the engine spells it.
    name: String,
    /// Among a job's values, if it is tuned.
    place: Option<usize>,
    value: f64,
    /// The option is sent whenever any has changed.
    is_resent: bool,
    is_due: bool,
}

impl TunedValues {
    /// Some engines apply their values only when their last parameter is set, so that one ends the list.
    pub(super) fn new(setup: &GameSettings, engine: &EngineSpec, declared: &Declared) -> Self {
        let tuned = setup.tuned.iter().enumerate().map(|(place, name)| Parameter {
            name: name.clone(),
            place: Some(place),
            value: f64::NAN,
            is_resent: setup.resends_tuned && !says_how_it_is_run(name),
            is_due: false,
        });
        let (mut parameters, options): (Vec<_>, _) = (tuned.collect(), declared.numeric_options());
        if setup.resends_tuned {
            parameters
                .sort_by_cached_key(|tuned| options.iter().position(|option| option.name == tuned.name));
            let is_parameter = |option: &&NumericOption| {
                setup.tuned.contains(&option.name)
                    || option.default.is_some() && !says_how_it_is_run(&option.name)
            };
            let last = options.iter().rfind(is_parameter).filter(|last| !setup.tuned.contains(&last.name));
            parameters.extend(last.and_then(|NumericOption { name, default, .. }| {
                let value = engine.option(name).map_or(*default, |value| value.trim().parse().ok())?;
                Some(Parameter { name: name.clone(), place: None, value, is_resent: true, is_due: false })
            }));
        }
        Self { parameters, declared: Vec::new() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.parameters.is_empty()
    }

    pub(super) fn change_to(&mut self, values: &[f64]) {
        for Parameter { place, value, is_due, .. } in &mut self.parameters {
            let new = place.map_or(*value, |place| values[place]);
            *is_due |= std::mem::replace(value, new) != new;
        }
        let has_changed = self.parameters.iter().any(|parameter| parameter.is_due);
        self.parameters
            .iter_mut()
            .for_each(|parameter| parameter.is_due |= has_changed && parameter.is_resent);
    }

    /// The `setoption` lines for all the values.
    pub(super) fn commands(&self) -> String {
        let mut commands = String::new();
        self.parameters.iter().for_each(|parameter| parameter.add_command(&mut commands));
        commands
    }

    /// Adds the lines for those that are due.
    pub(super) fn send(&mut self, commands: &mut String) {
        for parameter in &mut self.parameters {
            if std::mem::take(&mut parameter.is_due) {
                parameter.add_command(commands);
            }
        }
    }

    /// Sets those that are due, in process.
    pub(super) fn apply(&mut self, player: &mut dyn Player) -> Result<(), PlayerError> {
        if self.declared.len() < self.parameters.len() {
            let all = player.declare_options();
            let find = |Parameter { name, .. }: &Parameter| {
                let option = all.iter().find(|option| option.name.eq_ignore_ascii_case(name));
                option.cloned().ok_or_else(|| PlayerError::new(format!("it has no option `{name}`")))
            };
            self.declared = self.parameters.iter().map(find).collect::<Result<_, _>>()?;
        }
        for (parameter, option) in self.parameters.iter_mut().zip(&self.declared) {
            if !std::mem::take(&mut parameter.is_due) {
                continue;
            }
            let text = parameter.value.to_string();
            let refused =
                |wanted| PlayerError::new(format!("option `{}` takes {wanted}, not {text}", option.name));
            if let Some(value) = option.read(&text).map_err(refused)? {
                player.apply_option(&option.name, value)?;
            }
        }
        Ok(())
    }
}

impl Parameter {
    fn add_command(&self, commands: &mut String) {
        commands.extend(["setoption name ", &self.name, " value "]);
        match self.value {
            // Several times as fast as printing a float.
            whole if whole as i64 as f64 == whole => {
                commands.push_str(itoa::Buffer::new().format(whole as i64))
            }
            fraction => commands.push_str(&fraction.to_string()),
        }
        commands.push('\n');
    }
}
