//! Charts as SVG. Places are percentages, so a chart fits any width and its text keeps its size.

use crate::wording::grouped;

pub(super) struct Chart {
    right: f64,
    bottom: f64,
    top: f64,
    shapes: String,
    labels: String,
}

impl Chart {
    /// The x axis runs from 0 to `right`.
    pub(super) fn new(right: f64, bottom: f64, top: f64) -> Self {
        Self { right, bottom, top, shapes: String::new(), labels: String::new() }
    }

    fn place(&self, (x, y): (f64, f64)) -> (f64, f64) {
        // What lies far outside is clipped anyway.
        (100.0 * x / self.right, (100.0 * (self.top - y) / (self.top - self.bottom)).clamp(-999.0, 999.0))
    }

    /// A line, or an area if its class has a fill.
    pub(super) fn line(&mut self, class: &str, points: impl IntoIterator<Item = (f64, f64)>) {
        let places = points.into_iter().map(|point| self.place(point));
        let places: Vec<String> = places.map(|(x, y)| format!("{x:.2},{y:.1}")).collect();
        self.shapes += &format!("<polyline class=\"{class}\" points=\"{}\"/>\n", places.join(" "));
    }

    /// A level across the chart, with its label above or below.
    pub(super) fn level(&mut self, y: f64, label: &str, above: bool) {
        self.line("level", [(0.0, y), (self.right, y)]);
        let (y, shift) = (self.place((0.0, y)).1, if above { -6 } else { 15 });
        self.labels += &format!("<text class=\"strong\" x=\"6\" y=\"{y:.1}%\" dy=\"{shift}\">{label}</text>");
    }

    pub(super) fn dot(&mut self, point: (f64, f64)) {
        let (x, y) = self.place(point);
        self.labels += &format!("<circle cx=\"{x:.2}%\" cy=\"{y:.1}%\" r=\"4\"/>");
    }

    pub(super) fn column(&mut self, class: &str, (left, right): (f64, f64), (low, high): (f64, f64)) {
        if high > low {
            self.line(class, [(left, low), (left, high), (right, high), (right, low)]);
        }
    }

    /// `description` is for those who cannot see the chart.
    pub(super) fn finish(self, x_title: &str, description: &str) -> String {
        let mut axes = String::new();
        for tick in ticks(self.bottom, self.top, 6.0, 0.01) {
            let y = self.place((0.0, tick)).1;
            let class = if tick == 0.0 { "zero" } else { "grid" };
            axes += &format!(
                "<line class=\"{class}\" x2=\"100%\" y1=\"{y:.1}%\" y2=\"{y:.1}%\"/>\
                 <text x=\"-6\" y=\"{y:.1}%\" dy=\"4\" text-anchor=\"end\">{}</text>",
                tick_text(tick)
            );
        }
        for tick in ticks(0.0, self.right, 6.0, 1.0) {
            let (x, label) = (self.place((tick, 0.0)).0, tick_text(tick));
            axes +=
                &format!("<text x=\"{x:.1}%\" y=\"100%\" dy=\"17\" text-anchor=\"middle\">{label}</text>");
        }
        format!(
            "<div class=\"chart\"><svg role=\"img\" aria-label=\"{description}\">{axes}\n\
             <text x=\"50%\" y=\"100%\" dy=\"34\" text-anchor=\"middle\">{x_title}</text>\n\
             <svg viewBox=\"0 0 100 100\" preserveAspectRatio=\"none\">{}</svg>{}</svg></div>",
            self.shapes, self.labels
        )
    }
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
