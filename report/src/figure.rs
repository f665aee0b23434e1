//! The ablation bars as a picture that stands alone. The dashboard's own chart needs a browser.

use anyhow::{Context, Result};
use medladder_core::format::{accuracy, describe_total_lift, p_value, percent, points, rate};
use medladder_core::view::{BenchmarkReport, RunReport};
use minijinja::value::Serde;
use minijinja::{Environment, Value, context};
use resvg::{tiny_skia, usvg};

use crate::scores::{caveats, describe_gains, scope};

/// Sharp in print, unless that would make a huge picture.
const PNG_SCALE: f32 = 2.5;
const PNG_MAX_HEIGHT: f32 = 16_000.0;

/// XML has no way to write control characters, and a long name would run into the bars.
pub(crate) fn label(text: &str, most: usize) -> String {
    let printable = text.chars().map(|character| {
        if character.is_control() {
            ' '
        } else {
            character
        }
    });
    let mut label: String = printable.take(most).collect();
    if text.chars().count() > most {
        label.push('…');
    }
    label
}

/// One panel per benchmark.
pub fn svg(report: &RunReport) -> Result<String> {
    panels(report, &report.benchmarks)
}

pub(crate) fn panels(report: &RunReport, benchmarks: &[BenchmarkReport]) -> Result<String> {
    let panels = benchmarks.iter().map(|benchmark| {
        let rows = benchmark.scores.iter().map(|score| {
            context! {
                strategy => label(&score.strategy, 20),
                share => score.accuracy,
                interval => Serde(score.interval),
                beats_chance => score.beats_chance(benchmark.chance),
                accuracy => accuracy(score.accuracy),
                unanswered => rate(score.unanswered, score.total),
                gain => score.gain.as_ref().map(|gain| format!("{} ({})", points(gain.difference), p_value(gain.adjusted_p))),
            }
        });
        let gains = (benchmark.scores.len() > 1).then(|| describe_gains(benchmark));
        let notes = (gains.into_iter())
            .chain(benchmark.total_lift.as_ref().map(describe_total_lift))
            .chain(caveats(report, benchmark));
        context! {
            title => format!("{} on {}", label(&report.summary.model, 60), label(&benchmark.name, 30)),
            scope => scope(report, benchmark),
            notes => Value::from_iter(notes.map(|note| label(&note, 140))),
            chance => benchmark.chance,
            chance_label => percent(benchmark.chance),
            rows => Value::from_iter(rows),
        }
    });
    // The name's ending turns escaping on.
    Ok(Environment::new().render_named_str(
        "figure.xml",
        include_str!("../templates/figure.svg.jinja"),
        context! { panels => Value::from_iter(panels) },
    )?)
}

pub fn png(report: &RunReport) -> Result<Vec<u8>> {
    // Servers often have no fonts.
    let mut fonts = usvg::fontdb::Database::new();
    fonts.load_font_data(dejavu::sans::regular().to_vec());
    fonts.load_font_data(dejavu::sans::bold().to_vec());
    let fonts = usvg::FontdbResolver::new(|| fonts);
    let resolvers = usvg::Resolvers {
        font: &fonts,
        ..usvg::Resolvers::default()
    };
    let tree = usvg::Tree::from_str(&svg(report)?, &usvg::Options::default(), &resolvers)?;
    let scale = PNG_SCALE.min(PNG_MAX_HEIGHT / tree.size().height());
    let size = tree
        .size()
        .to_int_size()
        .scale_by(scale)
        .context("The figure is empty")?;
    let mut picture =
        tiny_skia::Pixmap::new(size.width(), size.height()).context("The figure is too large")?;
    resvg::render(
        &tree,
        tiny_skia::Transform::from_scale(scale, scale),
        &mut picture.as_mut(),
    );
    Ok(picture.encode_png()?)
}
