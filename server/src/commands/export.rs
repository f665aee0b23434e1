use anyhow::{Result, ensure};
use futures::TryStreamExt;
use medladder_core::run::{RunId, Status};
use medladder_runner::{ExportFormat, Lab};
use strum::VariantArray;

use crate::terminal::{FileWriter, is_stdout_terminal, print_status};

#[derive(clap::Args)]
pub struct Export {
    run: RunId,
    /// Results as jsonl (with every prompt and reply) or csv, scores as markdown or latex, the chart as svg or png, a report for outsiders as html, or the analyses as JSON
    #[arg(long, default_value = "jsonl", value_parser = super::one_of(ExportFormat::VARIANTS))]
    format: ExportFormat,
    /// Leave the run's other benchmarks out
    #[arg(long, value_name = "NAME")]
    benchmark: Option<String>,
}

pub async fn export(
    lab: &Lab,
    Export {
        run,
        format,
        benchmark,
    }: Export,
) -> Result<()> {
    ensure!(
        format != ExportFormat::Png || !is_stdout_terminal(),
        "A picture cannot be shown here. Add `> chart.png`."
    );
    let summary = lab.summary(run).await?;
    if summary.status != Status::Finished {
        print_status(&format!(
            "Run {run} is {}: this export has {} of its {} results.",
            summary.status, summary.results_done, summary.results_total
        ));
    }
    let mut output = FileWriter::new();
    let mut chunks = lab.export(run, format, benchmark.as_deref()).await?;
    while let Some(chunk) = chunks.try_next().await? {
        output.write_chunk(&chunk)?;
    }
    Ok(output.finish()?)
}
