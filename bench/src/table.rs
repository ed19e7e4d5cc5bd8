//! Printing results as Markdown, and drawing them.

use std::fmt::Write;

use crate::race::{Lap, Plan};

/// A table whose first column of figures is xactor's, and whose last compares it with the best of
/// the others.
pub struct Table<'a> {
    plan: &'a Plan,
    /// Printed with the first row, if there is one.
    header: Option<String>,
    is_wanted_whole: bool,
    columns: usize,
    compares: bool,
}

impl Plan {
    pub fn table(&self, title: &str, sides: &[&str]) -> Table<'_> {
        Table {
            compares: true,
            columns: sides.len(),
            ..self.plain_table(title, &[sides, &["Times as good"]].concat())
        }
    }

    /// A table with no comparison.
    pub fn plain_table(&self, title: &str, columns: &[&str]) -> Table<'_> {
        let header = format!(
            "\n| {title} | {} |\n|---|{}",
            columns.join(" | "),
            "--:|".repeat(columns.len())
        );
        Table {
            plan: self,
            header: Some(header),
            is_wanted_whole: self.wants(title),
            columns: columns.len(),
            compares: false,
        }
    }
}

impl Table<'_> {
    pub fn race(&mut self, name: &str, operations: u64, sides: &[&dyn Fn() -> Lap]) -> Option<f64> {
        let plan = self.plan;
        self.row(name, || plan.race(operations, sides))
    }

    /// Measures and prints a row, if it is wanted, and gives its ratio. Less is better in every
    /// figure, and NaN is none.
    pub fn row(&mut self, name: &str, measure: impl FnOnce() -> Vec<f64>) -> Option<f64> {
        let mut figures = (self.is_wanted_whole || self.plan.wants(name)).then(measure)?;
        figures.resize(self.columns, f64::NAN);
        let ratio = self
            .compares
            .then(|| figures[1..].iter().copied().fold(f64::NAN, f64::min) / figures[0]);
        self.plan.ratios.borrow_mut().extend(ratio.map(|ratio| (name.to_owned(), ratio)));
        self.header.take().iter().for_each(|header| println!("{header}"));
        println!(
            "| {name} | {} |",
            Vec::from_iter(figures.into_iter().chain(ratio).map(figure)).join(" | ")
        );
        ratio
    }
}

fn figure(value: f64) -> String {
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    if value.is_nan() { String::new() } else { format!("{value:.decimals$}") }
}

/// A bar for each ratio, on a logarithmic scale around 1.
pub fn svg(ratios: &[(String, f64)]) -> String {
    const EVEN: f64 = 430.0;
    let (height, x) =
        (ratios.len() * 20 + 56, |ratio: f64| EVEN + ratio.clamp(0.1, 64.0).log2() * 50.0);
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"780\" height=\"{height}\" font-family=\"sans-serif\" font-size=\"12\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n\
         <text x=\"{EVEN}\" y=\"16\" text-anchor=\"middle\" font-weight=\"bold\">xactor, times as good as the best other side</text>\n"
    );
    for tick in [0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0] {
        let (x, colour) = (x(tick), if tick == 1.0 { "#333" } else { "#ddd" });
        writeln!(svg, "<path d=\"M{x} 40V{height}\" stroke=\"{colour}\"/><text x=\"{x}\" y=\"35\" text-anchor=\"middle\">{tick}</text>").unwrap();
    }
    for ((name, ratio), y) in ratios.iter().zip((46..).step_by(20)) {
        let (left, right, colour) =
            if *ratio >= 1.0 { (EVEN, x(*ratio), "#2a7ab0") } else { (x(*ratio), EVEN, "#d0703c") };
        let (width, baseline, label) = (right - left, y + 11, right + 4.0);
        writeln!(
            svg,
            "<rect x=\"{left:.1}\" y=\"{y}\" width=\"{width:.1}\" height=\"14\" fill=\"{colour}\"/>"
        )
        .unwrap();
        writeln!(svg, "<text x=\"8\" y=\"{baseline}\">{name}</text><text x=\"{label:.1}\" y=\"{baseline}\">{}</text>", figure(*ratio)).unwrap();
    }
    svg + "</svg>\n"
}
