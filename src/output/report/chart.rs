//! A chart's geometry. Positions are percentages, so a chart fits any width and its text keeps its size.

use minijinja::{Value, context};

use crate::base::grouped;

/// Enough for a pointer, and few enough to keep a page small.
const MOST_VALUES: usize = 40;

pub(crate) struct Chart {
    right: f64,
    bottom: f64,
    top: f64,
    lines: Vec<Value>,
    dot: Option<Value>,
    values: Vec<Value>,
}

impl Chart {
    /// The x axis runs from 0 to `right`.
    pub(crate) fn new(right: f64, bottom: f64, top: f64) -> Self {
        Self { right, bottom, top, lines: Vec::new(), dot: None, values: Vec::new() }
    }

    pub(crate) fn x_percent(&self, x: f64) -> f64 {
        100.0 * x / self.right
    }

    pub(crate) fn y_percent(&self, y: f64) -> f64 {
        // What lies far outside is clipped anyway.
        (100.0 * (self.top - y) / (self.top - self.bottom)).clamp(-999.0, 999.0)
    }

    /// A line, or an area if its class has a fill.
    pub(crate) fn line(&mut self, class: &str, points: impl IntoIterator<Item = (f64, f64)>) {
        // Formatted here because a template loop over a thousand points is slow.
        let position = |(x, y)| format!("{:.2},{:.1}", self.x_percent(x), self.y_percent(y));
        let points: Vec<String> = points.into_iter().map(position).collect();
        self.lines.push(context! { class, points => points.join(" ") });
    }

    pub(crate) fn horizontal_line(&mut self, y: f64) {
        self.line("level", [(0.0, y), (self.right, y)]);
    }

    pub(crate) fn dot(&mut self, (x, y): (f64, f64)) {
        self.dot = Some(context! { x => self.x_percent(x), y => self.y_percent(y) });
    }

    pub(crate) fn column(&mut self, class: &str, (left, right): (f64, f64), (low, high): (f64, f64)) {
        if high > low {
            self.line(class, [(left, low), (left, high), (right, high), (right, low)]);
        }
    }

    /// What is shown while the pointer is near each x. They must rise.
    pub(crate) fn values<T>(&mut self, points: &[T], value: impl Fn(&T) -> (f64, String)) {
        let thinned = points.iter().rev().step_by(points.len().div_ceil(MOST_VALUES).max(1)).rev();
        let shown = Vec::from_iter(thinned.map(value).map(|(x, text)| (self.x_percent(x), text)));
        let mut left = 0.0;
        for (place, (x, text)) in shown.iter().enumerate() {
            let right = shown.get(place + 1).map_or(100.0, |(next, _)| x.midpoint(*next));
            self.values.push(context! { x, left, width => right - left, text });
            left = right;
        }
    }

    /// For a plot without axes.
    pub(crate) fn shapes(&self) -> Value {
        context! { lines => self.lines.clone(), dot => self.dot.clone() }
    }

    /// What the `chart` macro takes.
    pub(crate) fn data(&self) -> Value {
        let x_tick = |x| context! { x => self.x_percent(x), label => tick_text(x) };
        let y_tick = |y| context! { y => self.y_percent(y), label => tick_text(y), is_zero => y == 0.0 };
        context! {
            x_ticks => Value::from_iter(ticks(0.0, self.right, 6.0, 1.0).map(x_tick)),
            y_ticks => Value::from_iter(ticks(self.bottom, self.top, 6.0, 0.01).map(y_tick)),
            lines => self.lines.clone(),
            dot => self.dot.clone(),
            values => self.values.clone(),
        }
    }
}

/// The least and the greatest of these and zero, with a margin around them.
pub(crate) fn padded_range(values: impl Iterator<Item = f64>, share: f64) -> (f64, f64) {
    let (low, high) = values.fold((0.0, 0.0), |(low, high), value| (value.min(low), value.max(high)));
    let margin = (high - low).max(1.0) * share;
    (low - margin, high + margin)
}

/// Round values from `low` to `high`, in at most `most` steps of at least `finest`.
fn ticks(low: f64, high: f64, most: f64, finest: f64) -> impl Iterator<Item = f64> {
    let least = ((high - low) / most).max(finest);
    let power = 10_f64.powf(least.log10().floor());
    let step = [1.0, 2.0, 5.0].into_iter().find(|times| times * power >= least).unwrap_or(10.0) * power;
    ((low / step).ceil() as i64..=(high / step).floor() as i64).map(move |index| index as f64 * step)
}

fn tick_text(tick: f64) -> String {
    let (sign, size) = (if tick < 0.0 { "−" } else { "" }, (tick.abs() * 100.0).round() / 100.0);
    match size {
        1e6.. => format!("{sign}{}M", size / 1e6),
        1e4.. => format!("{sign}{}k", size / 1e3),
        1e3.. => format!("{sign}{}", grouped(size as u64)),
        _ => format!("{sign}{size}"),
    }
}
