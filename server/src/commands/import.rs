mod options;
mod report;

use std::path::PathBuf;

use anyhow::{Result, bail};
use medladder_core::spec::validate_name;
use medladder_core::view::banks::{ImportSettings, OpenAnswer, PoolSource};
use medladder_runner::Lab;
use medladder_runner::banks::Files;
use options::{PoolFileOptions, ScoredFileOptions, options_for};

use crate::terminal::print_lines;

#[derive(clap::Args)]
pub struct Import {
    /// The name that runs will use
    name: String,
    /// The scored questions: CSV, TSV, xlsx, JSON, JSONL or Parquet, or a folder for PubMedQA and MMLU
    #[arg(long, value_name = "PATH")]
    test: PathBuf,
    /// The questions that examples are taken from
    #[arg(long, value_name = "PATH", group = "pool_source")]
    pool: Option<PathBuf>,
    /// Take this share of the questions as the pool, and score the rest
    #[arg(long, value_name = "PERCENT", group = "pool_source", value_parser = clap::value_parser!(u8).range(1..100))]
    pool_split: Option<u8>,
    /// The seed of --pool-split [default: 0]
    #[arg(long, requires = "pool_split")]
    seed: Option<u32>,
    /// Copy another bank's pool, or its questions if it has no pool
    #[arg(long, value_name = "NAME", group = "pool_source")]
    pool_bank: Option<String>,
    /// Who made the questions, and under which licence
    #[arg(long, value_name = "TEXT")]
    credit: Option<String>,
    /// Show what would be imported, and store nothing
    #[arg(long)]
    dry_run: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scored_file: ScoredFileOptions,
    #[command(flatten)]
    pool_file: PoolFileOptions,
}

pub async fn import(lab: &Lab, import: Import) -> Result<()> {
    validate_name("a benchmark", &import.name)?;
    let settings = ImportSettings {
        scored_file: import.scored_file.into(),
        pool_file: import.pool_file.into(),
        pool: match (import.pool_split, import.pool_bank) {
            (Some(percent), _) => PoolSource::Split {
                percent,
                seed: import.seed.unwrap_or(0),
            },
            (None, Some(name)) => PoolSource::Bank { name },
            (None, None) => PoolSource::Files,
        },
        credit: import.credit,
    };
    let files = Files {
        scored: import.test,
        pool: import.pool,
    };
    let how = |answer: &OpenAnswer, is_pool| {
        let (given, prefix) = if is_pool {
            (&settings.pool_file, "--pool-")
        } else {
            (&settings.scored_file, "--")
        };
        format!(
            "{}  {}",
            options_for(&answer.settings, given, prefix),
            answer.label
        )
    };
    if !import.dry_run {
        let imported = lab
            .import_files(&import.name, files, &settings, how)
            .await?;
        return Ok(print_lines(if import.json {
            vec![serde_json::to_string(&imported)?]
        } else {
            report::imported(&imported)
        })?);
    }
    let preview = lab.preview_files(files, &settings).await?;
    print_lines(if import.json {
        vec![serde_json::to_string(&preview)?]
    } else {
        report::preview(&preview)
    })?;
    if preview.bank.is_none() {
        bail!("This cannot be imported yet.\n{}", preview.obstacles(how));
    }
    Ok(())
}
