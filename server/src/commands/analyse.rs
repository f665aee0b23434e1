use anyhow::Result;
use medladder_core::analysis::{Analysis, Ask, Block, Facet, Grouping, Presentation, Span};
use medladder_core::compare::Side;
use medladder_core::terminal::escape_line;
use medladder_report::Table;
use medladder_runner::Lab;
use strum::VariantArray;

use crate::terminal::print_text;

#[derive(clap::Args)]
pub struct Analyse {
    /// One run, or two to set side by side. Without a strategy, a run's last is taken
    #[arg(value_name = "RUN[:STRATEGY]", required = true, num_args = 1..=2)]
    sides: Vec<Side>,
    /// Needed where there are several
    #[arg(long, value_name = "NAME")]
    benchmark: Option<String>,
    /// Leave the others out
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = super::one_of(Analysis::VARIANTS))]
    analysis: Vec<Analysis>,
    /// What forms the strata: topic, order, difficulty, quartile or tag.NAME
    #[arg(long, value_name = "FACET")]
    by: Option<Facet>,
    /// Another of those, to cross it with
    #[arg(long, value_name = "FACET")]
    crossed: Option<Facet>,
    /// Print the numbers as one JSON object
    #[arg(long)]
    json: bool,
}

pub async fn analyse(lab: &Lab, options: Analyse) -> Result<()> {
    let benchmark = match options.benchmark {
        Some(benchmark) => benchmark,
        None => only_benchmark(lab, &options.sides).await?,
    };
    let sides = options
        .sides
        .into_iter()
        .map(|side| (side.run, side.strategy));
    let ask = Ask {
        grouping: Grouping {
            by: options.by,
            crossed: options.crossed,
        },
        ..Ask::new(benchmark, sides.collect())
    };
    let analyses = match &options.analysis[..] {
        [] => <Analysis as VariantArray>::VARIANTS,
        chosen => chosen,
    };
    let output = if options.json {
        serde_json::to_string(&lab.findings(&ask, analyses).await?)?
    } else {
        let presentations = lab.presentations(&ask, analyses).await?;
        Vec::from_iter(presentations.iter().map(text)).join("\n\n\n")
    };
    Ok(print_text(&output)?)
}

/// Of the first run, or of both if they have one in common.
async fn only_benchmark(lab: &Lab, sides: &[Side]) -> Result<String> {
    let mut names = lab.summary(sides[0].run).await?.benchmarks;
    for side in &sides[1..] {
        let others = lab.summary(side.run).await?.benchmarks;
        if names.iter().any(|name| others.contains(name)) {
            names.retain(|name| others.contains(name));
        }
    }
    anyhow::ensure!(
        names.len() == 1,
        "Choose a benchmark with --benchmark: {}.",
        names.join(", ")
    );
    Ok(names.remove(0))
}

fn text(presentation: &Presentation) -> String {
    let Presentation {
        title,
        reading,
        blocks,
        steps,
        ..
    } = presentation;
    let head = format!(
        "{title}\n{}\n{}",
        "=".repeat(title.len()),
        escape_line(reading)
    );
    let commands = steps
        .iter()
        .filter(|step| step.status.is_none())
        .map(|step| {
            format!(
                "{}: medladder probe {} {}",
                escape_line(&step.name),
                step.run,
                step.kind
            )
        });
    let parts = [head]
        .into_iter()
        .chain(blocks.iter().filter_map(block))
        .chain(commands);
    Vec::from_iter(parts).join(
        "

",
    )
}

fn block(block: &Block) -> Option<String> {
    let span = |span: &Span| match span.marked {
        true => format!("[{}]", span.text),
        false => span.text.clone(),
    };
    Some(match block {
        Block::Heading(text) | Block::Note(text) | Block::Lack(text) => escape_line(text),
        Block::Sentence(spans) | Block::Passage(spans) => {
            escape_line(&String::from_iter(spans.iter().map(span)))
        }
        Block::Table(grid) => {
            let table = Table {
                caption: grid.caption.clone(),
                header: grid.header.clone(),
                rows: (grid.rows.iter())
                    .map(|row| row.iter().map(span).collect())
                    .collect(),
                notes: Vec::new(),
            };
            table.text().trim_end().to_owned()
        }
        Block::Chart(_) => return None,
    })
}
