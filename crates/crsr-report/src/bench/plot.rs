//! A bar chart as SVG: a row for each strategy or policy, and a panel for each family of mutants.

use std::fmt::{self, Display, Formatter};

use crsr_analyse::experiment::Group;
use crsr_mutate::Family;
use crsr_xacml::xml::escape;

use super::{Measure, Row, percent, rows};

const MARGIN: f64 = 16.0;
/// From the top to the first row.
const HEAD: f64 = 88.0;
const FOOT: f64 = 34.0;
const ROW: f64 = 22.0;
/// The length of a bar of 100%.
const FULL: f64 = 170.0;
/// A bar, and its figure after it.
const PANEL: f64 = FULL + 66.0;
const REQUESTS: f64 = 84.0;
/// Generous for the 12-pixel font, whose real widths only the viewer knows.
const LETTER: f64 = 7.0;
const MIN_WIDTH: f64 = 640.0;
/// Okabe and Ito's colours, which people with colour blindness can tell apart.
const COLOURS: [&str; 3] = ["#56b4e9", "#e69f00", "#4dbf9d"];

/// The plot of `groups`.
pub fn plot(groups: &[Group], measure: Measure) -> impl Display {
    fmt::from_fn(move |f| {
        let (rows, families) = rows(groups);
        let longest = rows.iter().map(|row| row.label.chars().count()).max().unwrap_or_default();
        let left = MARGIN + longest as f64 * LETTER + REQUESTS;
        let (width, height) =
            ((left + families.len() as f64 * PANEL).max(MIN_WIDTH), top_of(rows.len()) + FOOT);
        let title = measure.title();
        writeln!(
            f,
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" font-family="sans-serif" font-size="12" fill="#222">
<title>{title}</title>
<rect width="100%" height="100%" fill="#fff"/>
<text x="{MARGIN}" y="26" font-size="15" font-weight="bold">{title}</text>
<text x="{MARGIN}" y="46" fill="#555">Bar: mean. Line: least to greatest. Diamond: mean of random suites of the same size.</text>"##
        )?;
        let requests_end = left - 18.0;
        label(f, requests_end, HEAD - ROW, "end", "requests")?;
        for (at, row) in rows.iter().enumerate() {
            label(f, MARGIN, top_of(at), "start", &row.label)?;
            label(f, requests_end, top_of(at), "end", &format!("{:.0}", row.requests))?;
        }
        for (at, &family) in families.iter().enumerate() {
            panel(f, &rows, family, measure, left + at as f64 * PANEL)?;
        }
        writeln!(f, "</svg>")
    })
}

fn top_of(row: usize) -> f64 {
    HEAD + row as f64 * ROW
}

/// Text in the row that starts at `top`.
fn label(f: &mut Formatter<'_>, x: f64, top: f64, anchor: &str, text: &str) -> fmt::Result {
    writeln!(f, r#"<text x="{x}" y="{}" text-anchor="{anchor}">{}</text>"#, top + 15.0, escape(text))
}

fn panel(
    f: &mut Formatter<'_>,
    rows: &[Row<'_>],
    family: Family,
    measure: Measure,
    left: f64,
) -> fmt::Result {
    let (x, bottom) = (|percent: f64| left + FULL * percent / 100.0, top_of(rows.len()));
    label(f, x(50.0), HEAD - ROW, "middle", &format!("{family} mutants"))?;
    for tick in [0.0, 25.0, 50.0, 75.0, 100.0] {
        writeln!(f, r##"<path d="M{} {HEAD}V{bottom}" stroke="#ddd"/>"##, x(tick))?;
        label(f, x(tick), bottom, "middle", &tick.to_string())?;
    }
    for (at, row) in rows.iter().enumerate() {
        let Some((own, random)) = row.spreads(family, measure) else { continue };
        let (middle, colour) = (top_of(at) + ROW / 2.0, COLOURS[family as usize]);
        let [mean, min, max, random] = [own.mean, own.min, own.max, random.mean].map(x);
        writeln!(
            f,
            r##"<path d="M{left} {middle}H{mean:.1}" stroke="{colour}" stroke-width="14"/>
<path d="M{min:.1} {middle}m0-3v6m0-3H{max:.1}m0-3v6" fill="none" stroke="#222"/>
<path d="M{random:.1} {middle}m-4.5 0l4.5-4.5 4.5 4.5-4.5 4.5z" fill="#fff" stroke="#222"/>"##
        )?;
        label(f, left + FULL + 44.0, top_of(at), "end", &percent(own.mean, 1))?;
    }
    Ok(())
}
