//! Listing, naming, tagging, archiving and deleting runs.

use anyhow::Result;
use medladder_core::format::rate;
use medladder_core::labels::{LabelChange, RunFilter, Shelf};
use medladder_core::run::RunId;
use medladder_core::spec::Split;
use medladder_core::view::{Headline, RunSummary};
use medladder_runner::Lab;

use crate::terminal::{print_row, print_text};

#[derive(clap::Args)]
pub struct Runs {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print one line per run, newest first: number, status, name, model, tags and scores
    List {
        /// Words in a run's number, status, name, model, benchmarks, strategies or tags
        words: Vec<String>,
        /// Only runs with this tag
        #[arg(long)]
        tag: Option<String>,
        /// current, archived or all
        #[arg(long, default_value_t)]
        shelf: Shelf,
        /// Print one JSON array
        #[arg(long)]
        json: bool,
    },
    /// Name a run; an empty name removes it
    Name { run: RunId, name: String },
    /// Add tags to a run
    Tag {
        run: RunId,
        #[arg(required = true, value_delimiter = ',')]
        tags: Vec<String>,
        /// Remove them instead
        #[arg(long)]
        remove: bool,
    },
    /// Leave a run out of lists and of the leaderboard
    Archive {
        run: RunId,
        /// Bring it back
        #[arg(long)]
        restore: bool,
    },
    /// Delete a stopped run for good, with its comments and share links
    Delete {
        run: RunId,
        /// The run's number again
        #[arg(long, value_name = "RUN")]
        confirm: String,
    },
}

pub async fn runs(lab: &Lab, Runs { action }: Runs) -> Result<()> {
    let mut change = LabelChange::default();
    let run = match action {
        Action::List {
            words,
            tag,
            shelf,
            json,
        } => {
            let search = words.join(" ");
            return list(lab, &RunFilter { search, tag, shelf }, json).await;
        }
        Action::Delete { run, confirm } => {
            lab.delete_run(run, &confirm).await?;
            return Ok(print_text(&format!("Run {run} is deleted."))?);
        }
        Action::Name { run, name } => {
            change.name = Some(name);
            run
        }
        Action::Tag { run, tags, remove } => {
            match remove {
                true => change.remove_tags = tags,
                false => change.add_tags = tags,
            }
            run
        }
        Action::Archive { run, restore } => {
            change.archived = Some(!restore);
            run
        }
    };
    lab.label(run, change).await?;
    Ok(print_run(&lab.summary(run).await?)?)
}

async fn list(lab: &Lab, filter: &RunFilter, json: bool) -> Result<()> {
    let first = lab.runs(filter, 1).await?;
    let mut runs = first.items;
    for page in 2..=first.pages {
        runs.extend(lab.runs(filter, page).await?.items);
    }
    if json {
        return Ok(print_text(&serde_json::to_string(&runs)?)?);
    }
    Ok(runs.iter().try_for_each(print_run)?)
}

fn print_run(run: &RunSummary) -> std::io::Result<()> {
    let score = |Headline {
                     benchmark,
                     strategy,
                     correct,
                     total,
                     ..
                 }: &Headline| {
        format!(
            "{benchmark} {strategy} {} of {total}",
            rate(*correct, *total)
        )
    };
    let archived = if run.archived { ", archived" } else { "" };
    let tuning = if run.split == Split::Dev {
        ", dev split"
    } else {
        ""
    };
    let cells = [
        run.id.to_string(),
        format!("{}{archived}{tuning}", run.status),
        run.name.clone().unwrap_or_default(),
        run.model.clone(),
        run.tags.join(","),
        Vec::from_iter(run.headlines.iter().map(score)).join("; "),
    ];
    print_row(&cells)
}
