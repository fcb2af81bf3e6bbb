//! A chart of lines as SVG. It holds numbers alone, and takes its colours from the page.

use crate::output::figure;

const WIDTH: f64 = 400.0;
const HEIGHT: f64 = 200.0;
const LEFT_MARGIN: f64 = 62.0;
const RIGHT_MARGIN: f64 = 14.0;
const TOP_MARGIN: f64 = 10.0;
const BOTTOM_MARGIN: f64 = 24.0;
/// The space beside a label.
const LABEL_GAP: f64 = 6.0;

/// The style sheet has this many colours for lines. They then repeat, with dashes.
const COLOURS: usize = 6;

/// One line of a chart.
pub(crate) struct Line {
    /// It chooses the line's style.
    pub number: usize,
    /// There is at least one.
    pub points: Vec<[f64; 2]>,
    /// The intervals of some points, each with its place along the horizontal axis.
    pub intervals: Vec<(f64, [f64; 2])>,
    /// The lowest and the highest value that the chart must have room for.
    pub range: [f64; 2],
}

/// What a chart's horizontal axis shows.
#[derive(Clone, Copy)]
pub(crate) enum Across {
    Seconds,
    Count,
}

pub(super) fn style_of(number: usize) -> String {
    let dashes = if (number / COLOURS) % 2 == 1 { " dashed" } else { "" };
    format!("run{}{dashes}", number % COLOURS)
}

/// Round numbers that cover a range, in about four steps.
struct Axis {
    ticks: Vec<f64>,
}

impl Axis {
    fn covering(low: f64, high: f64) -> Self {
        let is_flat = high - low <= 1e-9;
        let (low, high) = if is_flat { (low - 1.0, high + 1.0) } else { (low, high) };
        let power_of_ten = 10_f64.powf(((high - low) / 4.0).log10().floor());
        let round_steps = [1.0, 2.0, 5.0, 10.0].map(|factor| factor * power_of_ten);
        let step = round_steps.into_iter().find(|step| (high - low) / step <= 5.0).unwrap_or(power_of_ten);

        let first = (low / step).floor();
        let last = (high / step).ceil();
        let steps = ((last - first) as u32).clamp(1, 8);
        Self { ticks: (0..=steps).map(|index| (first + f64::from(index)) * step).collect() }
    }

    /// How far along a value is, from 0 at the first tick to 1 at the last.
    fn share(&self, value: f64) -> f64 {
        let first = self.ticks[0];
        let last = self.ticks[self.ticks.len() - 1];
        (value - first) / (last - first)
    }
}

fn tick_label(value: f64) -> String {
    let text = figure(value);
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').to_owned() } else { text }
}

/// The size and the name of a unit that suits an axis which ends at `last`.
fn unit_for(across: Across, last: f64) -> (f64, &'static str) {
    match across {
        Across::Seconds if last > 7200.0 => (3600.0, "h"),
        Across::Seconds if last > 120.0 => (60.0, "min"),
        Across::Seconds => (1.0, "s"),
        Across::Count if last > 1e6 => (1e6, "million"),
        Across::Count if last > 1e3 => (1e3, "thousand"),
        Across::Count => (1.0, ""),
    }
}

pub(crate) fn chart(lines: &[Line], across: Across) -> String {
    let last = lines.iter().flat_map(|line| &line.points).map(|[place, _]| *place).fold(1.0, f64::max);
    let (unit, unit_name) = unit_for(across, last);
    let horizontal_axis = Axis::covering(0.0, last / unit);
    let extremes = || lines.iter().flat_map(|line| line.range);
    let value_axis = Axis::covering(extremes().fold(f64::MAX, f64::min), extremes().fold(f64::MIN, f64::max));
    let x_of = |place: f64| LEFT_MARGIN + (WIDTH - LEFT_MARGIN - RIGHT_MARGIN) * horizontal_axis.share(place);
    let y_of = |value: f64| HEIGHT - BOTTOM_MARGIN - (HEIGHT - TOP_MARGIN - BOTTOM_MARGIN) * value_axis.share(value);

    let mut svg = format!(r#"<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img">"#);
    for &value in &value_axis.ticks {
        let y = y_of(value);
        svg += &format!(r#"<path class="grid" d="M{LEFT_MARGIN} {y:.1}H{}"/>"#, WIDTH - RIGHT_MARGIN);
        svg += &format!(r#"<text class="up" x="{}" y="{y:.1}">{}</text>"#, LEFT_MARGIN - LABEL_GAP, tick_label(value));
    }
    for &place in &horizontal_axis.ticks {
        let text = if place == 0.0 { format!("0 {unit_name}") } else { tick_label(place) };
        svg += &format!(r#"<text x="{:.1}" y="{}">{text}</text>"#, x_of(place), HEIGHT - LABEL_GAP);
    }
    for line in lines {
        let style = style_of(line.number);
        let coordinates = |&[place, value]: &[f64; 2]| format!("{:.1},{:.1}", x_of(place / unit), y_of(value));
        for &(place, [low, high]) in &line.intervals {
            let [from, to] = [[place, low], [place, high]].each_ref().map(coordinates);
            svg += &format!(r#"<path class="interval {style}" d="M{from}L{to}"/>"#);
        }
        let points: Vec<String> = line.points.iter().map(coordinates).collect();
        // The first point is there twice, so that a line of one is a dot.
        svg += &format!(r#"<polyline class="{style}" points="{} {}"/>"#, points[0], points.join(" "));
    }
    svg + "</svg>"
}
