//! The options that change from game to game in a tuning, for one engine.

use crate::engines::{Player, PlayerError, PlayerOption};

#[derive(Default)]
pub(super) struct TunedValues {
    /// As the engine spells them.
    names: Vec<String>,
    values: Vec<f64>,
    /// The places of the values that the engine has yet to get.
    changed: Vec<usize>,
    /// An engine in process, in the order of `names`.
    declared: Vec<PlayerOption>,
}

impl TunedValues {
    pub(super) fn change_to(&mut self, names: &[String], values: &[f64]) {
        if self.names.is_empty() {
            (self.names, self.values) = (names.to_vec(), vec![f64::NAN; names.len()]);
        }
        self.changed.extend((0..values.len()).filter(|&place| values[place] != self.values[place]));
        self.values.copy_from_slice(values);
    }

    /// The `setoption` lines for all the values.
    pub(super) fn commands(&self) -> String {
        let mut commands = String::new();
        (0..self.values.len()).for_each(|place| self.add_command(place, &mut commands));
        commands
    }

    /// Adds the lines for those that have changed.
    pub(super) fn send(&mut self, commands: &mut String) {
        self.changed.iter().for_each(|&place| self.add_command(place, commands));
        self.changed.clear();
    }

    fn add_command(&self, place: usize, commands: &mut String) {
        commands.extend(["setoption name ", &self.names[place], " value "]);
        match self.values[place] {
            // Several times as fast as printing a float.
            whole if whole as i64 as f64 == whole => {
                commands.push_str(itoa::Buffer::new().format(whole as i64))
            }
            fraction => commands.push_str(&fraction.to_string()),
        }
        commands.push('\n');
    }

    /// Sets those that have changed, in process.
    pub(super) fn apply(&mut self, player: &mut dyn Player) -> Result<(), PlayerError> {
        if self.declared.len() < self.names.len() {
            let all = player.declare_options();
            let find = |name: &String| {
                let option = all.iter().find(|option| option.name.eq_ignore_ascii_case(name));
                option.cloned().ok_or_else(|| PlayerError::new(format!("it has no option `{name}`")))
            };
            self.declared = self.names.iter().map(find).collect::<Result<_, _>>()?;
        }
        for place in self.changed.drain(..) {
            let (option, text) = (&self.declared[place], self.values[place].to_string());
            let refused =
                |wanted| PlayerError::new(format!("option `{}` takes {wanted}, not {text}", option.name));
            if let Some(value) = option.read(&text).map_err(refused)? {
                player.apply_option(&option.name, value)?;
            }
        }
        Ok(())
    }
}
